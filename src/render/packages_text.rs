//! Gems and packs for a terminal.

use super::Width;
use super::terminal::{BOLD, PLAIN, Screen, flag, labelled, listed};
use crate::query::packages::{Link, PackageList, PackageRow};

pub(crate) fn render(list: &PackageList, width: Width) -> String {
    let mut screen = Screen::new(width);
    let versions = [("Ruby", &list.ruby), ("Rails", &list.rails), ("Bundler", &list.bundler)];
    let count = format!("{} of {}", list.packages.len(), crate::text::count(list.total, "package"));
    screen.line(
        BOLD,
        &listed(versions.map(|(name, version)| labelled(name, version.as_ref())).into_iter().chain([Some(count)])),
    );
    if list.packages.is_empty() {
        screen.line(PLAIN, "No package was found.");
    }
    let (local, others): (Vec<_>, Vec<_>) = list.packages.iter().partition(|package| package.local.is_some());
    screen.table("The app's own", local.into_iter().map(cells));
    screen.table("Gems", others.into_iter().map(cells));
    for package in &list.packages {
        let link = |link: &Link| [link.name.clone(), link.requirement.clone().unwrap_or_default()];
        let of_gemfile = package
            .needed_by
            .as_ref()
            .filter(|_| package.direct)
            .map(|_| Link { name: "the Gemfile".into(), requirement: package.requirement.clone() });
        screen.table("Needs", package.needs.iter().flatten().map(link));
        screen.table("Needed by", of_gemfile.iter().chain(package.needed_by.iter().flatten()).map(link));
    }
    screen.warnings(&list.warnings);
    screen.into_text()
}

fn cells(package: &PackageRow) -> [String; 4] {
    let origin = match (package.local, &package.folder) {
        (Some(kind), Some(folder)) if *folder == package.name => kind.to_string(),
        (Some(kind), Some(folder)) => format!("{kind} in {folder}"),
        _ => itertools::join([package.source.to_string()].iter().chain(&package.revision), " "),
    };
    let is_indirect_gem = !package.direct && package.version.is_some();
    let about = listed([Some(origin), package.namespace.clone(), flag(is_indirect_gem, "indirect")]);
    [package.name.clone(), package.version.clone().unwrap_or_default(), package.groups.join(", "), about]
}
