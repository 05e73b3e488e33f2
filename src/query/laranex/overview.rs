//! `schema_overview`.

use itertools::Itertools;
use serde_json::{Value, json};

use super::counts::by_variant;
use super::page::Pager;
use super::table::connection_header;
use crate::document::{Connection, Document, Table};
use crate::query::Answer;

pub(super) fn answer(document: &Document, pager: &Pager) -> Result<Answer, String> {
    let diagnostics = || document.diagnostics.iter();
    let context = json!({
        "version": document.version,
        "source": document.source,
        "generator": document.generator,
        "note": document.note,
        "connections": document.connections.iter().map(connection_summary).collect_vec(),
        "counts": document_counts(document),
        "diagnosticCounts": {
            "category": by_variant(diagnostics().map(|diagnostic| diagnostic.category)),
            "severity": by_variant(diagnostics().map(|diagnostic| diagnostic.severity)),
            "certainty": by_variant(diagnostics().map(|diagnostic| diagnostic.certainty)),
        },
    });
    let subjects_in_tables =
        diagnostics().map(|diagnostic| &diagnostic.subject).filter(|subject| subject.is_in_table());
    let diagnostics_by_subject = subjects_in_tables.filter_map(|subject| subject.id.as_deref()).counts();
    pager.page_of(&context, document.tables(), |(connection, table)| {
        let ids = table.part_ids().chain([&*table.id]).unique();
        table_summary(connection, table, ids.filter_map(|id| diagnostics_by_subject.get(id)).sum())
    })
}

fn connection_summary(connection: &Connection) -> Value {
    let mut summary = connection_header(connection);
    summary["coverage"] = json!(connection.coverage);
    summary["tables"] = connection.tables.len().into();
    summary
}

fn document_counts(document: &Document) -> Value {
    let in_all_tables = |count: fn(&Table) -> usize| document.tables().map(|(_, table)| count(table)).sum::<usize>();
    json!({
        "connections": document.connections.len(),
        "tables": document.tables().count(),
        "columns": in_all_tables(|table| table.columns.len()),
        "indexes": in_all_tables(|table| table.indexes.len()),
        "foreignKeys": in_all_tables(|table| table.foreign_keys.len()),
        "constraints": in_all_tables(|table| table.constraints.len()),
        "models": document.models.len(),
        "relationships": document.relationships.len(),
        "links": document.links.len(),
        "derivedLinks": document.derived_links.len(),
        "diagnostics": document.diagnostics.len(),
        "drift": in_all_tables(parts_with_drift),
        "comparisons": document.comparisons.len(),
        "migrations": document.migrations.len(),
        "inferredAssociations": document.inferred_associations.len(),
    })
}

fn table_summary(connection: &Connection, table: &Table, diagnostics: usize) -> Value {
    json!({
        "id": table.id,
        "connection": connection.id,
        "name": table.name,
        "schema": table.schema,
        "provenance": table.provenance,
        "counts": {
            "columns": table.columns.len(),
            "indexes": table.indexes.len(),
            "foreignKeys": table.foreign_keys.len(),
            "constraints": table.constraints.len(),
            "drift": parts_with_drift(table),
            "diagnostics": diagnostics,
        },
    })
}

/// The table itself counts as one.
fn parts_with_drift(table: &Table) -> usize {
    let drifts = std::iter::once(&table.drift)
        .chain(table.columns.iter().map(|column| &column.drift))
        .chain(table.indexes.iter().map(|index| &index.drift))
        .chain(table.foreign_keys.iter().map(|key| &key.drift))
        .chain(table.constraints.iter().map(|constraint| &constraint.drift));
    drifts.filter(|drift| !drift.is_empty()).count()
}
