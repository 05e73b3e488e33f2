//! Puts a connection together from its tables, what else it holds, and its problems.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::Enums;
use super::coverage::{self, without_tables};
use super::diagnostics::{diagnostic, resolve_foreign_keys};
use super::listing::Listing;
use super::others::others;
use super::tables::Builder;
use crate::app::{Config, Gems};
use crate::catalog::problem::{Loss, Problem, Refusal};
use crate::catalog::relation::Relation;
use crate::catalog::state::Catalog;
use crate::document::{Connection, Diagnostic, Index, Subject, Table, TableId, compact, rails};
use crate::sql::Name;

/// Whose catalog it is.
pub(crate) struct Origin<'a> {
    pub database: &'a str,
    pub config: &'a Config,
    pub gems: &'a Gems,
    /// The dump's path and its text, which diagnostics quote.
    pub file: &'a str,
    pub text: &'a str,
}

/// One database, and what could not be read of it.
#[derive(Clone)]
pub(crate) struct Converted {
    pub connection: Connection,
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) fn convert(catalog: &Catalog, origin: &Origin) -> Result<Converted, Refusal> {
    let listing = Listing::of(catalog, origin.config);
    let enums = Enums::of(catalog);
    check_enum_copies(catalog, &listing, &enums)?;
    let builder = Builder {
        connection: origin.database,
        dump: origin.file,
        dialect: catalog.dialect(),
        enums: &enums,
        gems: origin.gems,
        primary_keys: listing.tables.iter().map(|table| (&table.name, table.primary_key())).collect(),
    };
    let build = |source: &&Relation| {
        let (mut table, problems) = builder.table(source);
        if let Some(partitions) = listing.partitions.get(&source.name) {
            list_partitions(&mut table, partitions, &builder);
        }
        (table, problems)
    };
    let (mut tables, of_tables): (Vec<Table>, Vec<_>) = listing.tables.par_iter().with_min_len(64).map(build).unzip();
    let sources: FxHashMap<TableId, &Relation> =
        tables.iter().map(|table| table.id.clone()).zip(listing.tables.iter().copied()).collect();
    tables.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    let problems: Vec<Problem> = catalog.problems.iter().cloned().chain(of_tables.into_iter().flatten()).collect();

    let mut connection = without_tables(origin.database, catalog.engine);
    let mut diagnostics: Vec<Diagnostic> =
        tables.iter_mut().flat_map(|table| resolve_foreign_keys(table, &sources, origin.file)).collect();
    let lines = lines_of(&problems, origin);
    for problem in &problems {
        let id = problem.table.as_ref().map(|name| builder.id(name));
        let table = id.and_then(|id| tables.binary_search_by(|table| table.id.cmp(&id)).ok()).map(|at| &mut tables[at]);
        let unread_table = problem.table.as_ref().filter(|name| table.is_none() && catalog.unread.contains(name));
        let subject = table.map_or(Subject::connection(&connection), |table| {
            table.extensions.rails.partial |= !matches!(problem.cause.loss(), Loss::Type | Loss::Comment);
            Subject::table(table)
        });
        let line = lines.get(&problem.at.line).filter(|_| *problem.at.file == *origin.file);
        let mut diagnostic = diagnostic(problem, subject, line.unwrap_or(&""));
        diagnostic.extensions.rails.unread_table = unread_table.map(Name::to_string);
        diagnostics.push(diagnostic);
    }
    connection.tables = tables.into_iter().map(Arc::new).collect();
    connection.extensions.rails = others(catalog, &listing.views, &builder);
    coverage::set_features(&mut connection, catalog, &problems);
    coverage::set_schemas(&mut connection, catalog);
    Ok(Converted { connection, diagnostics })
}

/// Each enum column lists its type's values, so a long enum in many columns makes far more than was read.
fn check_enum_copies(catalog: &Catalog, listing: &Listing, enums: &Enums) -> Result<(), Refusal> {
    let mut budget = catalog.budget.clone();
    for table in listing.tables.iter().filter(|_| !catalog.enums.is_empty()) {
        let refusal = |limit| Refusal { at: table.at.clone(), table: Some(table.name.clone()), limit };
        budget.work(enums.work(table)).map_err(refusal)?;
    }
    Ok(())
}

/// The dump's lines that have a problem, by number.
fn lines_of<'a>(problems: &[Problem], origin: &Origin<'a>) -> FxHashMap<u32, &'a str> {
    let wanted: FxHashSet<u32> = problems.iter().map(|problem| problem.at.line).collect();
    let lines = (1..).zip(origin.text.lines()).filter(|(number, _)| wanted.contains(number));
    lines.take(wanted.len()).collect()
}

/// Lists each with the indexes that its parent does not have.
fn list_partitions(parent: &mut Table, partitions: &[&Relation], builder: &Builder) {
    let shape = |index: &Index| compact(&(&index.parts, index.unique, &index.predicate));
    let of_parent: FxHashSet<String> = parent.indexes.iter().map(shape).collect();
    for partition in partitions {
        let mut indexes = builder.unchecked_indexes(partition);
        indexes.retain(|index| !of_parent.contains(&shape(index)));
        let bound = partition.options.partition.as_ref().map(|partition| partition.bound.clone());
        parent.extensions.rails.partitions.push(rails::Partition { bound, indexes, name: partition.name.to_string() });
    }
}
