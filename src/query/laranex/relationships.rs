//! `schema_get_model` and `schema_get_relationships`.

use serde_json::json;

use super::page::{Pager, fitting};
use crate::document::{Document, TableId};
use crate::query::choices::RelationshipKind;
use crate::query::{Answer, Arguments};

pub(super) fn of_model(document: &Document, arguments: &Arguments, pager: &Pager) -> Result<Answer, String> {
    let id = arguments.required("model")?;
    let model = document.models.iter().find(|model| *model.id == *id).ok_or("Unknown model ID; use schema_search")?;
    let relationships = document.relationships.iter().filter(|relationship| relationship.model == model.id);
    pager.page(&json!({ "model": fitting(model) }), relationships)
}

/// Of one table, or with none of all.
pub(super) fn of_table(document: &Document, arguments: &Arguments, pager: &Pager) -> Result<Answer, String> {
    let wanted: Option<&TableId> = match arguments.text("table")? {
        None => None,
        Some(id) => Some(document.table_with_id(id).map(|(_, table)| &table.id).ok_or("Unknown table ID")?),
    };
    let kind = match arguments.text("kind")? {
        None => RelationshipKind::Orm,
        Some(word) => word.parse().or(Err("kind must be orm or foreign_key"))?,
    };
    let context = json!({ "kind": kind, "table": wanted });
    match kind {
        RelationshipKind::Orm => {
            let all = document.relationships.iter();
            pager.page(&context, all.filter(|relationship| wanted.is_none_or(|id| relationship.touches(id))))
        }
        RelationshipKind::ForeignKey => {
            let all = document.tables().flat_map(|(_, table)| table.foreign_keys.iter().map(|key| (&table.id, key)));
            let keys = all.filter(|(table, key)| wanted.is_none_or(|id| id == *table || *id == key.foreign_table));
            pager.page_of(&context, keys, |(table, key)| json!({ "table": table, "foreignKey": key }))
        }
    }
}
