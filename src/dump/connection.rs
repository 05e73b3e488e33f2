//! A whole catalog as the document's connection: its real tables, what else it holds, and its coverage.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use strum::IntoEnumIterator;
use wildmatch::WildMatch;

use super::catalog::{self, Catalog};
use super::columns::Enums;
use super::problem::{Loss, Problem};
use super::{Read, tables};
use crate::app::{App, Database};
use crate::document::{
    Connection, Coverage, Coverages, Diagnostic, DiagnosticKind, Extensions, Feature, PartIds, Source, State, Subject,
    SubjectType, Table, rails,
};
use crate::sql::{DefinitionKind, Dialect, Name};
use crate::text::{clip, one_line};

/// What SQLite's modules add to a virtual table's name for the tables that hold its data.
const SHADOWS: [&str; 17] = [
    "data",
    "idx",
    "content",
    "docsize",
    "config",
    "segments",
    "segdir",
    "stat",
    "node",
    "parent",
    "rowid",
    "rowids",
    "info",
    "chunks",
    "auxiliary",
    "vector_chunks*",
    "metadata*",
];

pub(super) fn without_tables(database: &Database) -> Connection {
    let features = Feature::iter().map(|feature| (feature, State::Unavailable)).collect();
    Connection {
        coverage: Coverages { database: None, declared: Some(Coverage { complete: false, features, schemas: None }) },
        default_schema: None,
        driver: database.driver.map(Into::into),
        extensions: Extensions::default(),
        id: database.name.clone(),
        name: database.name.clone(),
        tables: Vec::new(),
    }
}

pub(super) fn build(
    mut catalog: Catalog,
    app: &App,
    database: &Database,
    path: &str,
    format: rails::Format,
    text: &str,
) -> Read {
    let (real, partitions) = take_tables(&mut catalog, app);
    let keys: FxHashMap<Name, Vec<String>> = real.iter().map(|t| (t.name.clone(), t.primary_key().to_vec())).collect();
    let builder = tables::Builder {
        connection: &database.name,
        dialect: catalog.dialect(),
        enums: &Enums::new(&catalog),
        gems: &app.gems,
        primary_key: &|name| keys.get(name).cloned().unwrap_or_default(),
    };
    let (mut tables, problems): (Vec<Table>, Vec<_>) =
        real.into_par_iter().with_min_len(64).map(|t| builder.table(t)).unzip();
    tables.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    catalog.problems.extend(problems.into_iter().flatten());
    let position =
        |tables: &[Table], name: &Name| tables.binary_search_by(|table| table.id.cmp(&builder.id(name))).ok();
    for (parent, partition) in partitions {
        if let Some(parent) = position(&tables, &parent) {
            list_partition(&mut tables[parent], partition, &builder);
        }
    }
    let mut connection = Connection { driver: catalog.driver.map(Into::into), ..without_tables(database) };
    let mut diagnostics = resolve_foreign_keys(&mut tables, &builder, path);
    let lines: Vec<&str> = if catalog.problems.is_empty() { Vec::new() } else { text.lines().collect() };
    for problem in &catalog.problems {
        let table = problem.table.as_ref().and_then(|name| position(&tables, name)).map(|at| &mut tables[at]);
        let subject = table.map_or(Subject::connection(&connection), |table| {
            table.extensions.rails.partial |= !matches!(problem.loss, Loss::Type | Loss::Comment);
            Subject::table(table)
        });
        let is_of_unread_table = |name: &&Name| catalog.unread.contains(name) && !keys.contains_key(name);
        let mut diagnostic = diagnostic(problem, subject, path, &lines);
        diagnostic.extensions.rails.unread_table =
            problem.table.as_ref().filter(is_of_unread_table).map(Name::to_string);
        diagnostics.push(diagnostic);
    }
    cover(&mut connection, &catalog, &tables);
    connection.tables = tables.into_iter().map(Arc::new).collect();
    catalog.unread.retain(|name| !keys.contains_key(name));
    connection.extensions.rails =
        rails::Connection { dump: Some(path.into()), format: Some(format), ..others(catalog, &builder) };
    Read { connection, diagnostics }
}

/// The real tables, and each partition with the table at the top of its tree.
fn take_tables(catalog: &mut Catalog, app: &App) -> (Vec<catalog::Table>, Vec<(Name, catalog::Table)>) {
    let virtual_tables = catalog.definitions.iter().filter(|(_, found)| found.kind == DefinitionKind::VirtualTable);
    let virtual_tables: FxHashSet<&str> = virtual_tables.map(|(_, found)| &*found.name.name).collect();
    let is_internal = |name: &str| {
        let own = name
            .strip_prefix(&app.config.table_name_prefix)
            .and_then(|n| n.strip_suffix(&app.config.table_name_suffix));
        let is_shadow = |(at, _)| {
            virtual_tables.contains(&name[..at]) && SHADOWS.iter().any(|s| WildMatch::new(s).matches(&name[at + 1..]))
        };
        matches!(own.unwrap_or(name), "schema_migrations" | "ar_internal_metadata")
            || (catalog.driver == Some("sqlite")
                && (name.starts_with("sqlite_") || name.match_indices('_').any(is_shadow)))
    };
    let all = std::mem::take(&mut catalog.tables);
    let find = |name: &Name| catalog.positions.get(name).map(|position| &all[*position]);
    // Rails 8 dumps a partition as a table that inherits.
    let parent = |table: &catalog::Table| match &table.options.partition_of {
        Some((parent, _)) => find(parent),
        None => table.options.inherits.iter().filter_map(find).find(|parent| parent.options.partition_by.is_some()),
    };
    let top =
        |table| std::iter::successors(parent(table), |above| parent(above)).take(16).last().map(|t| t.name.clone());
    let tops: Vec<Option<Name>> = all.iter().map(top).collect();
    let (mut real, mut partitions) = (Vec::new(), Vec::new());
    for (position, (table, top)) in all.into_iter().zip(tops).enumerate() {
        match top {
            _ if catalog.positions.get(&table.name) != Some(&position) || is_internal(&table.name.name) => {}
            Some(top) => partitions.push((top, table)),
            None => real.push(table),
        }
    }
    partitions.sort_by(|(_, a), (_, b)| a.name.cmp(&b.name));
    (real, partitions)
}

fn list_partition(parent: &mut Table, partition: catalog::Table, builder: &tables::Builder) {
    let id = builder.id(&partition.name);
    let mut ids = PartIds::new(&id);
    let mut indexes: Vec<_> =
        partition.indexes.into_iter().map(|(line, index)| builder.index(index, line, &mut ids)).collect();
    indexes.retain(|own| {
        !parent.indexes.iter().any(|i| (&i.parts, i.unique, &i.predicate) == (&own.parts, own.unique, &own.predicate))
    });
    let bound = partition.options.partition_of.map(|(_, bound)| bound);
    parent.extensions.rails.partitions.push(rails::Partition { bound, indexes, name: partition.name.to_string() });
}

/// Reports the foreign keys whose target is not there.
fn resolve_foreign_keys(tables: &mut [Table], builder: &tables::Builder, path: &str) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for position in 0..tables.len() {
        let mut keys = std::mem::take(&mut tables[position].foreign_keys);
        for key in &mut keys {
            let target = tables.binary_search_by(|table| table.id.cmp(&key.foreign_table)).map(|at| &tables[at]);
            let name = key.foreign_table.name();
            let missing = match target.map(|target| builder.match_columns(target, &mut key.foreign_columns)) {
                Ok(Ok(())) => continue,
                Ok(Err(column)) => format!("the column {name}.{column}"),
                Err(_) => format!("the table {name}"),
            };
            let label = format!("{}.{}", tables[position].name, key.columns.join(", "));
            let message = format!("The foreign key on {label} refers to {missing}, which is not in the dump.");
            let subject = Subject::new(SubjectType::ForeignKey, &key.id, &label);
            let unresolved = Diagnostic::extraction(DiagnosticKind::UnresolvedForeignKey, subject, message);
            diagnostics.push(unresolved.at(Some(Source::new(path, key.extensions.rails.line))));
        }
        tables[position].foreign_keys = keys;
    }
    diagnostics
}

fn diagnostic(problem: &Problem, subject: Subject, path: &str, lines: &[&str]) -> Diagnostic {
    let Problem { kind, severity, line, table, message, .. } = problem;
    let message = match table.as_ref().filter(|table| !message.contains(&table.to_string())) {
        Some(table) => format!("In {table}: {message}."),
        None => format!("{message}."),
    };
    let mut diagnostic =
        Diagnostic::extraction(kind.clone(), subject, message).severity(*severity).at(Some(Source::new(path, *line)));
    let written = lines.get((*line as usize).saturating_sub(1)).map(|line| one_line(&clip(line.trim(), 120)));
    diagnostic.extensions.rails.dangling = problem.dangling;
    diagnostic.extensions.rails.statement = written.filter(|line| !line.is_empty());
    diagnostic
}

fn cover(connection: &mut Connection, catalog: &Catalog, tables: &[Table]) {
    use Feature::{ColumnTypes, Comments, IncludedColumns, IndexPredicates, Models, Relationships};
    for feature in Feature::iter() {
        let state = match (catalog.dialect(), feature) {
            (_, Models | Relationships) => State::Unavailable,
            (Some(Dialect::Sqlite), Comments | IncludedColumns)
            | (Some(Dialect::MySql), IncludedColumns | IndexPredicates) => State::NotApplicable,
            (None, ColumnTypes) => State::Partial,
            _ if catalog.problems.iter().any(|problem| problem.loss.includes(feature)) => State::Partial,
            _ => State::Complete,
        };
        connection.set_coverage(feature, state);
    }
    let named = catalog.schemas.iter().chain(tables.iter().filter_map(|table| table.schema.as_ref()));
    let mut schemas: BTreeSet<String> = named.cloned().collect();
    if catalog.dialect() == Some(Dialect::Postgres) || !schemas.is_empty() {
        connection.default_schema = Some("public".into());
        schemas.insert("public".into());
        connection
            .coverage
            .declared
            .iter_mut()
            .for_each(|coverage| coverage.schemas = Some(schemas.iter().cloned().collect()));
    }
}

/// Everything but the tables.
fn others(catalog: Catalog, builder: &tables::Builder) -> rails::Connection {
    let view = |(name, view): (Name, catalog::View)| {
        let id = builder.id(&name);
        let mut ids = PartIds::new(&id);
        let indexes = view.indexes.into_iter().map(|(line, index)| builder.index(index, line, &mut ids)).collect();
        rails::View {
            indexes,
            line: view.line,
            materialized: view.materialized,
            name: name.to_string(),
            sql: view.query,
        }
    };
    let enum_type = |(name, (line, values)): (Name, _)| rails::EnumType { line, name: name.to_string(), values };
    let mut rails = rails::Connection {
        enums: catalog.enums.into_iter().map(enum_type).collect(),
        extensions: catalog.extensions.into_iter().collect(),
        schemas: catalog.schemas.into_iter().collect(),
        search_path: Some(catalog.search_path).filter(|path| *path != ["public"]).unwrap_or_default(),
        rules: catalog.rules.map(|version| [version.0, version.1]),
        unread: catalog.unread.iter().map(Name::to_string).collect(),
        version: catalog.version,
        views: catalog.views.into_iter().map(view).collect(),
        ..rails::Connection::default()
    };
    let mut definitions = catalog.definitions;
    definitions.sort_by(|(_, a), (_, b)| (&a.name, &a.table).cmp(&(&b.name, &b.table)));
    for (line, found) in definitions {
        let list = match found.kind {
            DefinitionKind::Function => &mut rails.functions,
            DefinitionKind::Trigger => &mut rails.triggers,
            DefinitionKind::VirtualTable => &mut rails.virtual_tables,
            DefinitionKind::Other => &mut rails.others,
        };
        let table = found.table.as_ref().map(Name::to_string);
        list.push(rails::Definition { line, name: found.name.to_string(), sql: found.sql, table });
    }
    rails
}
