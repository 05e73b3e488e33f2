//! `schema_get_table`.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::page::{Pager, fitting};
use crate::document::{Connection, DerivedLink, Diagnostic, Document, Link, Model, Relationship, Table};
use crate::query::choices::TableSection;
use crate::query::{Answer, Arguments};
use crate::text::clip;

/// What a document has about a table, outside the table itself.
struct Related<'a> {
    models: Vec<&'a Model>,
    relationships: Vec<&'a Relationship>,
    links: Vec<&'a Link>,
    derived_links: Vec<&'a DerivedLink>,
    diagnostics: Vec<&'a Diagnostic>,
}

impl<'a> Related<'a> {
    fn to(table: &Table, document: &'a Document) -> Self {
        let id = &table.id;
        let own_ids: FxHashSet<&str> = table.part_ids().chain([&**id]).collect();
        let is_about_table = |Diagnostic { subject, .. }: &&Diagnostic| {
            subject.is_in_table() && subject.id.as_deref().is_some_and(|id| own_ids.contains(id))
        };
        let touches_table = |link: &&DerivedLink| link.from == *id || link.to == *id || link.via.contains(id);
        Self {
            models: document.models.iter().filter(|model| model.tables.contains(id)).collect(),
            relationships: document.relationships.iter().filter(|relationship| relationship.touches(id)).collect(),
            links: document.links.iter().filter(|link| link.from.table == *id || link.to.table == *id).collect(),
            derived_links: document.derived_links.iter().filter(touches_table).collect(),
            diagnostics: document.diagnostics.iter().filter(is_about_table).collect(),
        }
    }
}

pub(super) fn answer(document: &Document, arguments: &Arguments, pager: &Pager) -> Result<Answer, String> {
    let (connection, table) = document
        .table_with_id(arguments.required("table")?)
        .ok_or("Unknown table ID; use schema_overview or schema_search")?;
    let section = match arguments.text("section")? {
        None => TableSection::Columns,
        Some(word) => word.parse().map_err(|_| format!("Unknown table section: {}", clip(word, 200)))?,
    };
    let related = Related::to(table, document);
    let context = json!({
        "table": table_header(table),
        "connection": connection_header(connection),
        "section": section,
        "counts": {
            "columns": table.columns.len(),
            "indexes": table.indexes.len(),
            "foreign_keys": table.foreign_keys.len(),
            "constraints": table.constraints.len(),
            "models": related.models.len(),
            "relationships": related.relationships.len(),
            "links": related.links.len(),
            "derived_links": related.derived_links.len(),
            "diagnostics": related.diagnostics.len(),
        },
    });
    match section {
        TableSection::Columns => pager.page(&context, &table.columns),
        TableSection::Indexes => pager.page(&context, &table.indexes),
        TableSection::ForeignKeys => pager.page(&context, &table.foreign_keys),
        TableSection::Constraints => pager.page(&context, &table.constraints),
        TableSection::Models => pager.page_of(&context, related.models, fitting),
        TableSection::Relationships => pager.page(&context, related.relationships),
        TableSection::Links => pager.page(&context, related.links),
        TableSection::DerivedLinks => pager.page(&context, related.derived_links),
        TableSection::Diagnostics => pager.page(&context, related.diagnostics),
    }
}

pub(super) fn connection_header(connection: &Connection) -> Value {
    json!({
        "id": connection.id,
        "name": connection.name,
        "driver": connection.driver,
        "defaultSchema": connection.default_schema,
    })
}

fn table_header(table: &Table) -> Value {
    let mut header = json!({
        "id": table.id,
        "name": table.name,
        "schema": table.schema,
        "comment": table.comment,
        "note": table.note,
        "owner": table.owner,
        "primaryKey": table.primary_key,
        "provenance": table.provenance,
    });
    if !table.drift.is_empty() {
        header["drift"] = json!(table.drift);
    }
    if !table.extensions.is_absent() {
        header["extensions"] = json!(table.extensions);
    }
    header
}
