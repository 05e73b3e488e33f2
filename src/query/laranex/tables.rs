//! `schema_get_table` and `schema_get_relationships`.

use serde::Serialize;
use serde_json::{Value, json};
use strum::{EnumString, VariantNames};

use super::page::Pager;
use crate::document::{Connection, Document, Relationship, Table};
use crate::query::{Answer, Arguments};
use crate::text::clip;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Section {
    Columns,
    Indexes,
    ForeignKeys,
    Constraints,
    Models,
    Relationships,
    Links,
    DerivedLinks,
    Diagnostics,
}

pub(super) fn connection(connection: &Connection) -> Value {
    json!({ "id": connection.id, "name": connection.name, "driver": connection.driver, "defaultSchema": connection.default_schema })
}

/// How many of a table and its parts carry drift.
pub(super) fn drift(table: &Table) -> usize {
    let parts = (table.columns.iter().map(|part| &part.drift))
        .chain(table.indexes.iter().map(|part| &part.drift))
        .chain(table.foreign_keys.iter().map(|part| &part.drift))
        .chain(table.constraints.iter().map(|part| &part.drift));
    parts.chain([&table.drift]).filter(|drift| !drift.is_empty()).count()
}

fn touches(relationship: &Relationship, table: &str) -> bool {
    relationship.tables().any(|id| **id == *table)
}

pub(super) fn table(document: &Document, arguments: &Arguments, pager: &Pager) -> Result<Answer, String> {
    let id = arguments.required("table")?;
    let found = document.tables().find(|(_, table)| *table.id == *id);
    let (home, table) = found.ok_or("Unknown table ID; use schema_overview or schema_search")?;
    let section = arguments.text("section")?.unwrap_or("columns");
    let section = section.parse::<Section>().map_err(|_| format!("Unknown table section: {}", clip(section, 200)))?;
    let own: rustc_hash::FxHashSet<&str> = table.part_ids().chain([id]).collect();
    let models: Vec<_> = document.models.iter().filter(|model| model.tables.contains(&table.id)).collect();
    let relationships: Vec<_> = document.relationships.iter().filter(|found| touches(found, id)).collect();
    let links: Vec<_> =
        document.links.iter().filter(|link| link.from.table == table.id || link.to.table == table.id).collect();
    let derived = document
        .derived_links
        .iter()
        .filter(|link| link.via.iter().chain([&link.from, &link.to]).any(|end| *end == table.id));
    let diagnostics = document
        .diagnostics
        .iter()
        .filter(|d| d.subject.is_in_table() && d.subject.id.as_deref().is_some_and(|id| own.contains(id)));
    let (derived, diagnostics): (Vec<_>, Vec<_>) = (derived.collect(), diagnostics.collect());
    let mut header = json!({
        "id": table.id, "name": table.name, "schema": table.schema, "comment": table.comment, "note": table.note,
        "owner": table.owner, "primaryKey": table.primary_key, "provenance": table.provenance,
    });
    if !table.drift.is_empty() {
        header["drift"] = json!(table.drift);
    }
    if !table.extensions.is_absent() {
        header["extensions"] = json!(table.extensions);
    }
    let counts = json!({
        "columns": table.columns.len(), "indexes": table.indexes.len(), "foreign_keys": table.foreign_keys.len(),
        "constraints": table.constraints.len(), "models": models.len(), "relationships": relationships.len(),
        "links": links.len(), "derived_links": derived.len(), "diagnostics": diagnostics.len(),
    });
    let context = json!({ "table": header, "connection": connection(home), "section": section, "counts": counts });
    match section {
        Section::Columns => pager.page(&context, table.columns.iter()),
        Section::Indexes => pager.page(&context, table.indexes.iter()),
        Section::ForeignKeys => pager.page(&context, table.foreign_keys.iter()),
        Section::Constraints => pager.page(&context, table.constraints.iter()),
        Section::Models => pager.page(&context, models.iter()),
        Section::Relationships => pager.page(&context, relationships.iter()),
        Section::Links => pager.page(&context, links.iter()),
        Section::DerivedLinks => pager.page(&context, derived.iter()),
        Section::Diagnostics => pager.page(&context, diagnostics.iter()),
    }
}

pub(super) fn relationships(document: &Document, arguments: &Arguments, pager: &Pager) -> Result<Answer, String> {
    let id = arguments.text("table")?;
    if id.is_some_and(|id| !document.tables().any(|(_, table)| *table.id == *id)) {
        return Err("Unknown table ID".into());
    }
    let kind = arguments.text("kind")?.unwrap_or("orm");
    let context = json!({ "kind": kind, "table": id });
    match kind {
        "orm" => {
            pager.page(&context, document.relationships.iter().filter(|found| id.is_none_or(|id| touches(found, id))))
        }
        "foreign_key" => {
            let keys =
                document.tables().flat_map(|(_, table)| table.foreign_keys.iter().map(move |key| (&table.id, key)));
            let keys = keys.filter(|(table, key)| id.is_none_or(|id| ***table == *id || *key.foreign_table == *id));
            pager.page_of(&context, keys, |(table, key)| json!({ "table": table, "foreignKey": key }))
        }
        _ => Err("kind must be orm or foreign_key".into()),
    }
}
