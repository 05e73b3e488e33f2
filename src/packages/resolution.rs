//! Puts together what the lock file, the Gemfile and the app's folders say.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::gemfile::{self, DEFAULT_GROUP, Declared, GEMFILES, Gemfile};
use super::package::{Need, Package, Packages};
use super::problem::{Cause, Problem};
use super::{local, ruby_version};
use crate::app::lockfile::{self, LOCK_FILES, Line, Origin};
use crate::app::{Files, Gems, Layout};
use crate::document::Source;
use crate::error::{Result, bail, error};

const REVISION_DIGITS: usize = 12;

#[derive(Default)]
struct Lock<'a> {
    gems: BTreeMap<String, Package>,
    ruby: Option<&'a str>,
    bundler: Option<&'a str>,
    has_conflict: bool,
}

pub(crate) fn read(files: &Files) -> Result<Packages> {
    let lock_path = LOCK_FILES.into_iter().find(|path| files.exists(path));
    let gemfile_path = GEMFILES.into_iter().find(|path| files.exists(path));
    let Some(first_path) = lock_path.or(gemfile_path) else {
        bail!("there is no Gemfile.lock or Gemfile; give the Rails app's folder with --root");
    };
    let text = lock_path.map(|path| files.read(path).map_err(|cause| error!("{path} {cause}"))).transpose()?;
    let gems = Gems::read(files);
    let (Gemfile { gems: declared, ruby, mut problems, mut unread }, layout) = rayon::join(
        || gemfile_path.map(|path| gemfile::read(files, path)).unwrap_or_default(),
        || Layout::with_controllers(files, &gems),
    );
    let mut lock = parse(files, text.as_deref().unwrap_or_default());
    let of_whole_file = |cause| Problem { source: Source::new(first_path, 0), cause };
    problems.extend(lock.has_conflict.then(|| of_whole_file(Cause::Conflict)));
    problems.extend(lock_path.is_none().then(|| of_whole_file(Cause::NoLockFile)));
    let unlocked = add_unlocked(files, &mut lock.gems, &declared, lock_path.is_some());
    problems.extend(unlocked.into_iter().filter(|_| lock_path.is_some()));
    add_groups(&mut lock.gems, &declared);
    let lacks_groups = lock.gems.values().any(|gem| gem.is_direct && gem.groups.is_empty());
    if lacks_groups && unread.is_empty() {
        unread.push(Source::new(gemfile_path.unwrap_or(first_path), 0));
    }
    // Without a lock file, nothing else would tell of a gem whose name is not known.
    if lacks_groups || lock_path.is_none() {
        let lines = unread.into_iter().unique_by(ToString::to_string);
        problems.extend(lines.map(|source| Problem { source, cause: Cause::UnknownGroups }));
    }

    let mut all: Vec<Package> = lock.gems.into_values().collect();
    let of_gems: BTreeSet<String> = all.iter().filter_map(|gem| Some(gem.local.as_ref()?.folder.clone())).collect();
    let is_locked = |folder: &str| of_gems.contains(folder) || gems.has_gem_in(folder);
    let packs = layout.parts().filter(|folder| files.is_folder(folder) && !is_locked(folder));
    all.extend(packs.map(|folder| local::pack(files, folder, &mut problems)));
    all.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(Packages {
        ruby: ruby_version::find(files, lock.ruby, ruby.as_deref()),
        rails: gems.rails().map(Into::into),
        bundler: lock.bundler.map(Into::into),
        all,
        problems,
    })
}

fn parse<'a>(files: &Files, text: &'a str) -> Lock<'a> {
    let mut lock = Lock::default();
    let (mut origin, mut folder, mut revision, mut last_gem) = (Origin::Registry, None, None, "");
    for line in lockfile::lines(text) {
        match line {
            Line::Origin(next) => (origin, folder, revision) = (next, None, None),
            Line::Folder(path) => folder = Some(path),
            Line::Revision(commit) => {
                revision = commit.get(..REVISION_DIGITS).filter(|digits| hex::decode(digits).is_ok());
            }
            Line::Gem { name, version } => {
                last_gem = name;
                // A gem has a line for each platform.
                lock.gems.entry(name.into()).or_insert_with(|| Package {
                    name: name.into(),
                    version: version.split('-').next().map(Into::into),
                    origin,
                    revision: revision.map(Into::into),
                    local: folder.and_then(|folder| local::gem(files, name, folder)),
                    ..Package::default()
                });
            }
            Line::Need { name, requirement } => {
                if let Some(gem) =
                    lock.gems.get_mut(last_gem).filter(|gem| gem.needs.iter().all(|need| need.name != name))
                {
                    gem.needs.push(Need { name: name.into(), requirement: requirement.map(Into::into) });
                }
            }
            // A gem for a platform that is not locked has only this line.
            Line::Direct { name, requirement } => {
                let gem =
                    lock.gems.entry(name.into()).or_insert_with(|| Package { name: name.into(), ..Package::default() });
                (gem.is_direct, gem.requirement) = (true, requirement.map(Into::into));
            }
            Line::Ruby(version) => lock.ruby = Some(version),
            Line::Bundler(version) => lock.bundler = Some(version),
            Line::Conflict => lock.has_conflict = true,
        }
    }
    lock
}

/// Adds the Gemfile's gems that the lock file lacks. Where there is one, it has decided the Gemfile's conditions.
fn add_unlocked(
    files: &Files,
    gems: &mut BTreeMap<String, Package>,
    declared: &[Declared],
    has_lock: bool,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    for Declared { name, origin, folder, requirement, source, .. } in
        declared.iter().filter(|gem| !(has_lock && gem.is_conditional))
    {
        let unlocked = || {
            problems.push(Problem { source: source.clone(), cause: Cause::NotLocked(name.clone()) });
            Package { name: name.clone(), ..Package::default() }
        };
        let gem = gems.entry(name.clone()).or_insert_with(unlocked);
        if !gem.is_direct {
            (gem.is_direct, gem.requirement) = (true, requirement.clone());
        }
        if gem.version.is_none() {
            (gem.origin, gem.local) = (*origin, folder.as_ref().and_then(|folder| local::gem(files, name, folder)));
        }
    }
    problems
}

/// A direct gem has the groups that it is declared in, and any other those of the direct gems that lead to it.
fn add_groups(gems: &mut BTreeMap<String, Package>, declared: &[Declared]) {
    let is_direct = |name: &str| gems.get(name).is_some_and(|gem| gem.is_direct);
    let mut roots: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for gem in declared.iter().filter(|gem| is_direct(&gem.name)) {
        gem.groups.iter().flatten().for_each(|group| roots.entry(group).or_default().push(&gem.name));
    }
    let grouped: BTreeSet<&str> = roots.values().flatten().copied().collect();
    let ungrouped = gems.keys().map(String::as_str).filter(|name| is_direct(name) && !grouped.contains(name));
    let in_unknown_group = needed_by(gems, ungrouped.collect());
    let in_default_group = needed_by(gems, roots.get(DEFAULT_GROUP).cloned().unwrap_or_default());
    let mut memberships = Vec::new();
    for (group, members) in roots {
        // What is in the default group is always installed, so its other groups say nothing.
        let counts = |name: &&str| {
            group == DEFAULT_GROUP || !(in_default_group.contains(name) || in_unknown_group.contains(name))
        };
        let indirect = needed_by(gems, members.clone()).into_iter().filter(|name| !is_direct(name)).filter(counts);
        memberships.extend(members.into_iter().chain(indirect).map(|name| (name.to_owned(), group.to_owned())));
    }
    for (name, group) in memberships {
        gems.entry(name).and_modify(|gem| _ = gem.groups.insert(group));
    }
}

/// All that some gems need, at any depth.
fn needed_by<'a>(gems: &'a BTreeMap<String, Package>, mut waiting: Vec<&'a str>) -> BTreeSet<&'a str> {
    let mut found = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        let needs = gems.get(name).into_iter().flat_map(|gem| &gem.needs);
        waiting.extend(needs.map(|need| &*need.name).filter(|name| found.insert(*name)));
    }
    found
}
