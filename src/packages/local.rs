//! The gems, engines and packs whose code is in the app's repository.

use itertools::Itertools;
use serde::Deserialize;

use super::package::{Kind, Local, Need, Package};
use super::problem::{Cause, Problem};
use crate::app::lockfile::Origin;
use crate::app::{Engine, Files, each_definition, join, paths};
use crate::document::Source;
use crate::ruby;

/// The folders of `app` whose files are not named after constants.
const WITHOUT_CONSTANTS: [&str; 3] = ["assets", "javascript", "views"];

/// Packwerk's `package.yml`.
#[derive(Deserialize)]
struct Manifest {
    dependencies: Option<Vec<String>>,
}

/// A gem that is locked to a path. Nothing if that is not a folder of the repository.
pub(super) fn gem(files: &Files, name: &str, written: &str) -> Option<Local> {
    let folder = paths::from_root(written).filter(|folder| folder.is_empty() || files.is_folder(folder))?;
    // Bundler's `path` block gives a folder that holds several gems.
    let folder = Some(join(&folder, name)).filter(|inner| files.is_folder(&join(inner, "lib"))).unwrap_or(folder);
    let of_main_file = |stem: &str| namespace_in(files, &join(&folder, &format!("lib/{stem}.rb")), name);
    engine(files, &folder).or_else(|| {
        let namespace = of_main_file(name).or_else(|| of_main_file(&name.replace('-', "/")));
        Some(Local { kind: Kind::Gem, folder: if folder.is_empty() { ".".into() } else { folder.clone() }, namespace })
    })
}

fn engine(files: &Files, folder: &str) -> Option<Local> {
    let engine = Engine::all_in(files, folder).into_iter().next().filter(|_| !folder.is_empty())?;
    let around = engine.class.rsplit_once("::").map(|(outer, _)| outer.into());
    Some(Local { kind: Kind::Engine, folder: folder.into(), namespace: engine.isolated_namespace.or(around) })
}

/// A folder of code that is no gem.
pub(super) fn pack(files: &Files, folder: &str, problems: &mut Vec<Problem>) -> Package {
    let as_pack = || Local { kind: Kind::Pack, folder: folder.into(), namespace: namespace_of_pack(files, folder) };
    let manifest = join(folder, "package.yml");
    let needs = if files.exists(&manifest) { dependencies(files, &manifest) } else { Some(Vec::new()) };
    problems.extend(needs.is_none().then(|| Problem { source: Source::new(manifest, 0), cause: Cause::PartlyRead }));
    Package {
        name: folder.into(),
        origin: Origin::Path,
        local: Some(engine(files, folder).unwrap_or_else(as_pack)),
        needs: needs.into_iter().flatten().map(|name| Need { name, requirement: None }).collect(),
        ..Package::default()
    }
}

fn dependencies(files: &Files, path: &str) -> Option<Vec<String>> {
    let manifest: Option<Manifest> = serde_saphyr::from_str(&files.read(path).ok()?).ok()?;
    Some(manifest.and_then(|manifest| manifest.dependencies).unwrap_or_default())
}

/// The one module that all of a pack's constants are in, if there is one.
fn namespace_of_pack(files: &Files, folder: &str) -> Option<String> {
    let app = join(folder, "app");
    let roots = files.folders(&app).into_iter().filter(|name| !WITHOUT_CONSTANTS.contains(&&**name));
    let roots = roots.flat_map(|name| [join(&app, &format!("{name}/concerns")), join(&app, &name)]).collect_vec();
    let entries = roots.iter().flat_map(|root| files.folders(root).into_iter().chain(files.files(root)));
    let stems = entries.map(|entry| entry.trim_end_matches(".rb").to_owned()).filter(|stem| stem != "concerns");
    let stem = stems.unique().exactly_one().ok()?;
    let first_file = roots.iter().find_map(|root| files.ruby_files(&join(root, &stem)).into_iter().next())?;
    namespace_in(files, &first_file, &stem)
}

/// The module that a file defines, or defines something in, and that is spelt like a gem's or a folder's name.
fn namespace_in(files: &Files, path: &str, name: &str) -> Option<String> {
    let letters = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    let mut found = None;
    each_definition(&files.parsed(path, 0, ruby::parse).ok()?.statements, &mut |defined, _| {
        let mut around = defined.match_indices("::").map(|(at, _)| &defined[..at]).chain([defined]);
        found = found.take().or_else(|| around.find(|module| letters(module) == letters(name)).map(Into::into));
    });
    found
}
