//! Collects the fields in which two things differ, and makes a difference of them.

use serde::Serialize;

use crate::document::comparison::{Difference, Field, Side};
use crate::document::{Both, Certainty, Change, Extensions, ObjectType, Severity, Table};

const COMMENT: &str = "comment";

pub(super) struct Fields {
    differing: Vec<Field>,
    /// Only likely once one of them was compared as normalized text.
    certainty: Certainty,
}

impl Fields {
    pub(super) fn new() -> Self {
        Self { differing: Vec::new(), certainty: Certainty::Certain }
    }

    /// Records a field that differs.
    pub(super) fn add<T: Serialize>(&mut self, field: &str, values: Both<T>, certainty: Certainty) {
        let Both { base, target } = values.map(|value| serde_json::to_value(value).unwrap_or_default());
        self.differing.push(Field { baseline: base, field: field.into(), target });
        self.certainty = self.certainty.and(certainty);
    }

    pub(super) fn exactly<T: Serialize + PartialEq>(&mut self, field: &str, values: Both<T>) {
        if values.differ() {
            self.add(field, values, Certainty::Certain);
        }
    }

    pub(super) fn comment(&mut self, comments: Both<&Option<String>>) {
        self.exactly(COMMENT, comments);
    }

    pub(super) fn when_both_known<T: Serialize + PartialEq>(&mut self, field: &str, values: Both<Option<T>>) {
        if let Some(values) = values.present() {
            self.exactly(field, values);
        }
    }

    pub(super) fn in_any_case(&mut self, field: &str, values: Both<Option<&str>>) {
        if values.present().is_some_and(|values| values.map(str::to_lowercase).differ()) {
            self.add(field, values, Certainty::Certain);
        }
    }

    /// Nothing if both sides have the thing and no field differs. Its id is given once its key is final.
    pub(super) fn into_difference(
        self,
        object_type: ObjectType,
        key: Vec<String>,
        sides: Both<Option<Side>>,
    ) -> Option<Difference> {
        let Self { differing: mut fields, certainty } = self;
        let change = match (&sides.base, &sides.target) {
            (Some(_), None) => Change::Missing,
            (None, Some(_)) => Change::Extra,
            _ if fields.is_empty() => return None,
            _ => Change::Changed,
        };
        fields.sort_by(|a, b| a.field.cmp(&b.field));
        Some(Difference {
            severity: severity(object_type, change, &fields),
            baseline: sides.base,
            certainty,
            change,
            extensions: Extensions::default(),
            fields,
            id: String::new(),
            key,
            object_type,
            target: sides.target,
        })
    }
}

fn severity(object_type: ObjectType, change: Change, fields: &[Field]) -> Severity {
    match object_type {
        ObjectType::Table | ObjectType::Column if change != Change::Changed => Severity::Error,
        ObjectType::Table | ObjectType::Column if fields.iter().all(|field| field.field == COMMENT) => Severity::Info,
        ObjectType::PrimaryKey => Severity::Error,
        _ => Severity::Warning,
    }
}

/// One side of a difference in a table. Its label is the table's name and then `suffix`.
pub(super) fn side(table: &Table, part_id: Option<&str>, suffix: &str) -> Side {
    let label = match table.schema.as_deref() {
        Some(schema) if !schema.is_empty() => format!("{schema}.{}{suffix}", table.name),
        _ => format!("{}{suffix}", table.name),
    };
    Side { id: part_id.map(Into::into), label, table: table.id.clone() }
}
