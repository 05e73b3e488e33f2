//! The rules for connections, tables and their parts.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::known::{Known, distinct};
use crate::document::provenance::Observer;
use crate::document::{
    BackingKind, Connection, Constraint, ConstraintKind, DiagnosticKind, Drift, Driver, ForeignKey, Index, IndexPart,
    Mode, Provenance, Table,
};
use crate::error::Result;

/// Other names for drivers, which the contract spells `postgresql` and `sqlsrv`.
const DRIVER_ALIASES: [&str; 4] = ["pgsql", "postgres", "mssql", "sqlserver"];

type ColumnNames<'a> = FxHashSet<&'a str>;

pub(super) fn check(known: &Known) -> Result<()> {
    let mode = known.document.source;
    for connection in &known.document.connections {
        check_connection(connection, mode)?;
        for table in &connection.tables {
            check_table(known, connection, table)?;
        }
    }
    Ok(())
}

fn check_connection(connection: &Connection, mode: Mode) -> Result<()> {
    let Connection { id, coverage, driver, .. } = connection;
    let is_alias = matches!(driver, Some(Driver::Other(name)) if DRIVER_ALIASES.contains(&&**name));
    require!(!is_alias, "connection {id} does not spell its driver as the contract does");
    let fits_mode = coverage.database.is_some() == (mode != Mode::Declared)
        && coverage.declared.is_some() == (mode != Mode::Database);
    require!(fits_mode, "the coverage of connection {id} does not fit a {mode} document");
    for entry in coverage.database.iter().chain(&coverage.declared) {
        let is_truthful = !entry.complete || entry.features.values().all(|state| state.is_whole());
        require!(is_truthful, "the coverage of connection {id} is complete, but not all its features are");
    }
    Ok(())
}

fn check_table(known: &Known, connection: &Connection, table: &Table) -> Result<()> {
    let (id, mode) = (&table.id, known.document.source);
    require!(!table.name.is_empty(), "table {id} has no name");
    let columns = distinct("column name", table.columns.iter().map(|column| &*column.name))?;
    require!(are_among(&table.primary_key, &columns), "the primary key of {id} names an unknown column");
    require!(could_be_observed(table, mode), "a provenance or drift in {id} is not possible in a {mode} document");
    let unique_constraints = LazyCell::new(|| unique_constraint_ids(table));
    for index in &table.indexes {
        check_index(index, &columns)?;
        let matches = matches_backed_key(index, table, |id| unique_constraints.contains(id));
        require!(matches, "index {} does not match the key that it backs", index.id);
    }
    for constraint in &table.constraints {
        check_constraint(constraint, &columns)?;
    }
    for key in &table.foreign_keys {
        check_foreign_key(known, connection, key, &columns)?;
    }
    Ok(())
}

fn are_among(names: &[String], columns: &ColumnNames) -> bool {
    names.iter().all(|name| columns.contains(&**name))
}

fn could_be_observed(table: &Table, mode: Mode) -> bool {
    let is_possible = |provenance: Provenance, drift: &[Drift]| {
        let (in_database, is_declared) = (provenance.has(Observer::Database), provenance.has(Observer::Declared));
        match mode {
            Mode::Declared => !in_database && drift.is_empty(),
            Mode::Database => !is_declared && drift.is_empty(),
            Mode::Combined => drift.is_empty() || (in_database && is_declared),
        }
    };
    is_possible(table.provenance, &table.drift)
        && table.columns.iter().all(|column| is_possible(column.provenance, &column.drift))
        && table.indexes.iter().all(|index| is_possible(index.provenance, &index.drift))
        && table.foreign_keys.iter().all(|key| is_possible(key.provenance, &key.drift))
        && table.constraints.iter().all(|constraint| is_possible(constraint.provenance, &constraint.drift))
}

fn check_index(index: &Index, columns: &ColumnNames) -> Result<()> {
    let id = &index.id;
    let is_valid = |part: &IndexPart| match (&part.column, &part.expression) {
        (Some(column), None) => columns.contains(&**column),
        (None, Some(expression)) => index.expression && !expression.is_empty(),
        _ => false,
    };
    let has_valid_parts = index.parts.iter().all(is_valid) && are_among(&index.included, columns);
    require!(has_valid_parts, "index {id} has a part that is no column or expression");
    require!(index.partial || index.predicate.is_none(), "index {id} has a predicate but is not partial");
    Ok(())
}

fn unique_constraint_ids(table: &Table) -> FxHashSet<&str> {
    let unique = table.constraints.iter().filter(|constraint| constraint.kind == ConstraintKind::Unique);
    unique.map(|constraint| &*constraint.id).collect()
}

fn matches_backed_key(index: &Index, table: &Table, is_unique_constraint: impl Fn(&str) -> bool) -> bool {
    let Some(backs) = &index.backs else { return true };
    let matches = match backs.kind {
        BackingKind::PrimaryKey => !index.expression && index.columns().eq(&table.primary_key),
        BackingKind::UniqueConstraint => backs.constraint.as_deref().is_none_or(is_unique_constraint),
    };
    index.unique && matches
}

fn check_constraint(constraint: &Constraint, columns: &ColumnNames) -> Result<()> {
    let is_on_something =
        constraint.kind == ConstraintKind::Check || !constraint.columns.is_empty() || constraint.expression.is_some();
    let is_valid = is_on_something && are_among(&constraint.columns, columns);
    require!(is_valid, "constraint {} names no known column", constraint.id);
    Ok(())
}

fn check_foreign_key(known: &Known, connection: &Connection, key: &ForeignKey, columns: &ColumnNames) -> Result<()> {
    let id = &key.id;
    let is_paired = !key.columns.is_empty() && key.columns.len() == key.foreign_columns.len();
    require!(is_paired && are_among(&key.columns, columns), "foreign key {id} does not pair known columns");
    let target = known.tables.get(&key.foreign_table);
    require!(target.is_none_or(|target| target.connection.id == connection.id), "foreign key {id} crosses connections");
    let resolves = target.is_some_and(|target| target.has_columns(&key.foreign_columns));
    let is_reported = || known.is_reported(&DiagnosticKind::UnresolvedForeignKey, id);
    require!(resolves || is_reported(), "foreign key {id} has an unknown target");
    Ok(())
}
