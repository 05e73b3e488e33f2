//! `app_packages`.

use super::answer::{Answer, Warning};
use super::bounds::{Omitted, bounded};
use crate::app::Files;
use crate::app::lockfile::Origin;
use crate::error::Result;
use crate::hide::Hiding;
use crate::packages::{self, Kind, Package};
use crate::text::casefold;

answers! {
    struct PackageList {
        ruby: Option<String>,
        rails: Option<String>,
        bundler: Option<String>,
        total: usize,
        packages: Vec<PackageRow>,
        ?
        warnings: Vec<Warning>,
        omitted: Omitted,
    }

    struct PackageRow {
        name: String,
        version: Option<String>,
        direct: bool,
        source: Origin,
        ?
        groups: Vec<String>,
        revision: Option<String>,
        local: Option<Kind>,
        folder: Option<String>,
        namespace: Option<String>,
        requirement: Option<String>,
        needs: Option<Vec<Link>>,
        needed_by: Option<Vec<Link>>,
    }

    /// The other end of a dependency, and the versions that the dependency allows.
    struct Link {
        name: String,
        ?
        requirement: Option<String>,
    }
}

/// The direct and local ones; or the one with that name, in full; or else all whose names have it.
pub(crate) fn packages(files: &Files, hiding: Option<&Hiding>, name: Option<&str>) -> Result<PackageList> {
    let mut read = packages::read(files)?;
    hiding.inspect(|hiding| hiding.apply_to_packages(&mut read));
    let (all, wanted) = (&read.all, name.map(casefold));
    let named = all.iter().find(|package| Some(casefold(&package.name)) == wanted);
    let is_listed = |package: &&Package| match &wanted {
        Some(part) => casefold(&package.name).contains(&**part),
        None => package.is_direct || package.local.is_some(),
    };
    Ok(PackageList {
        total: all.len(),
        packages: named.map_or_else(|| all.iter().filter(is_listed).map(row).collect(), |one| vec![full_row(one, all)]),
        warnings: read.problems.iter().map(|problem| Warning::at(&problem.source, problem.message())).collect(),
        ruby: read.ruby,
        rails: read.rails,
        bundler: read.bundler,
        omitted: Omitted::default(),
    })
}

fn row(package: &Package) -> PackageRow {
    let local = package.local.as_ref();
    PackageRow {
        name: package.name.clone(),
        version: package.version.clone(),
        direct: package.is_direct,
        source: package.origin,
        groups: package.groups.iter().cloned().collect(),
        revision: package.revision.clone(),
        local: local.map(|local| local.kind),
        folder: local.map(|local| local.folder.clone()),
        namespace: local.and_then(|local| local.namespace.clone()),
        ..PackageRow::default()
    }
}

fn full_row(package: &Package, all: &[Package]) -> PackageRow {
    let needs =
        package.needs.iter().map(|need| Link { name: need.name.clone(), requirement: need.requirement.clone() });
    let link_from = |other: &Package| {
        let need = other.needs.iter().find(|need| need.name == package.name)?;
        Some(Link { name: other.name.clone(), requirement: need.requirement.clone() })
    };
    PackageRow {
        requirement: package.requirement.clone(),
        needs: Some(needs.collect()),
        needed_by: Some(all.iter().filter_map(link_from).collect()),
        ..row(package)
    }
}

pub(crate) fn answer(list: PackageList) -> Answer {
    bounded(list, |list, budget| {
        for package in &mut list.packages {
            package.needs.iter_mut().for_each(|needs| list.omitted.cut("needs", needs, budget / 3));
            package.needed_by.iter_mut().for_each(|others| list.omitted.cut("needed_by", others, budget / 3));
        }
        list.omitted.cut("warnings", &mut list.warnings, budget / 8);
        list.omitted.cut("packages", &mut list.packages, budget);
    })
}
