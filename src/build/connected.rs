//! An app's live databases: where each is, and its document beside that of its dump.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::stages::{self, Built, Extent, Inputs, Live};
use crate::app::{Address, App, Files, Locator, Settings};
use crate::document::rails::{self, migration_version};
use crate::document::{Both, Connection, Document};
use crate::error::{Result, bail, error};
use crate::text::numeric;

/// One of the app's databases, and where it is.
pub(crate) struct Place {
    pub database: String,
    pub address: Address,
    /// The name of its `schema_migrations`.
    pub versions_table: String,
}

/// A database as its dump has it, which is the base, and as it is.
pub(crate) struct Drifting {
    pub documents: Both<Document>,
    /// The versions that the database has run, and that neither a file nor the dump has.
    pub applied_and_missing: Vec<String>,
    /// The paths of the migrations that it has not run.
    pub not_applied: Vec<String>,
}

/// By default the primary one. `url_env` names a variable with its URL.
pub(crate) fn locate(root: &Path, files: &Files, database: Option<&str>, url_env: Option<&str>) -> Result<Place> {
    let app = App::read(files);
    let position = match database {
        None => 0,
        Some(name) => app.databases.iter().position(|own| own.name == name).ok_or_else(|| {
            error!("the app has no such database; there are: {}", app.databases.iter().map(|own| &own.name).join(", "))
        })?,
    };
    let (database, locator) =
        (app.databases[position].name.clone(), Locator { root, files, variables: &|name| std::env::var(name).ok() });
    let address =
        url_env.map_or_else(|| locator.in_development(&database, position == 0), |name| locator.in_variable(name))?;
    let versions_table = format!("{}schema_migrations{}", app.config.table_name_prefix, app.config.table_name_suffix);
    Ok(Place { database, address, versions_table })
}

/// The app's document, with one database as it is.
pub(super) fn document(files: &Files, settings: &Settings, extent: &Extent, live: Live) -> Result<Document> {
    let mut document = stages::read(Inputs::read(files, extent).with_live(live), settings, extent)?.document;
    for connection in document.connections.iter_mut().filter(|own| own.name == live.database) {
        connection.extensions.rails.version = live.structure.versions.iter().max_by_key(|own| numeric(own)).cloned();
    }
    Ok(document)
}

/// With nothing hidden.
pub(crate) fn beside_dump(files: &Files, settings: &Settings, extent: &Extent, live: Live) -> Result<Drifting> {
    let (dumped, as_it_is) =
        rayon::join(|| stages::with_dump(files, settings, extent), || document(files, settings, extent, live));
    let Built { document: dumped, catalogs } = dumped?;
    let own = dumped.connections.iter().find(|own| own.name == live.database && own.rails().is_read());
    let Some(rails::Connection { migrations: paths, version: newest, .. }) = own.map(Connection::rails) else {
        bail!("the database {} has no dump to compare it with", live.database);
    };
    let applied: FxHashSet<_> = live.structure.versions.iter().map(|version| numeric(version)).collect();
    let present: FxHashSet<_> = paths.iter().map(|path| numeric(migration_version(path))).collect();
    // An app may delete its old migrations, and its dump still says that they have run.
    let is_listed = |version: &str| catalogs.get(live.database).is_some_and(|catalog| catalog.lists_version(version));
    let is_in_dump = |version: &str| newest.as_deref().map(numeric) == Some(numeric(version)) || is_listed(version);
    let missing = live.structure.versions.iter().filter(|own| !present.contains(&numeric(own)) && !is_in_dump(own));
    Ok(Drifting {
        applied_and_missing: missing.sorted_by_key(|version| numeric(version)).cloned().collect(),
        not_applied: paths
            .iter()
            .filter(|path| !applied.contains(&numeric(migration_version(path))))
            .cloned()
            .collect(),
        documents: Both { base: dumped, target: as_it_is? },
    })
}
