//! A model, with what it adds to its table.

use std::collections::BTreeMap;

use super::columns::{Labels, labels};
use crate::document::rails::ModelEnum;
use crate::document::{self, TableRef};

answers! {
    struct Model {
        name: String,
        ?
        source: Option<String>,
        parent: Option<String>,
        inheritance_column: Option<String>,
        primary_key: Vec<String>,
        ignored_columns: Vec<String>,
        default_scope: bool,
        enums: BTreeMap<String, Labels>,
    }
}

impl Model {
    /// `table` is nothing for a model on a view.
    pub(super) fn of(model: &document::Model, table: Option<&TableRef>) -> Self {
        let rails = model.rails();
        let source = model.source.as_ref().map(ToString::to_string);
        let has_tables_key = table.is_some_and(|table| table.primary_key == model.primary_key);
        let enums = rails.enums.iter().filter(|declared| !declared.labels.is_empty() && !is_on_column(declared, table));
        Self {
            name: model.class_name.clone(),
            source: source.or_else(|| rails.gem.as_ref().map(|gem| format!("the {gem} gem"))),
            parent: rails.parent.as_ref().map(ToString::to_string),
            inheritance_column: rails.inheritance_column.clone().filter(|column| column != "type"),
            primary_key: if has_tables_key { Vec::new() } else { model.primary_key.clone() },
            ignored_columns: rails.ignored_columns.iter().map(|ignored| ignored.name.clone()).collect(),
            default_scope: rails.default_scope && rails.parent.is_none(),
            enums: enums.map(|declared| (declared.column.clone(), labels(&declared.labels))).collect(),
        }
    }
}

/// An enum is shown on its column, unless the table's models differ on it.
fn is_on_column(declared: &ModelEnum, table: Option<&TableRef>) -> bool {
    table.and_then(|table| table.column(&declared.column)).is_some_and(|column| !column.rails().labels.is_empty())
}
