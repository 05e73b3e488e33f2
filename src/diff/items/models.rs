//! Models and associations, without where they are written.

use itertools::Itertools;

use crate::diff::change::Object;
use crate::diff::field::Field;
use crate::diff::item::{Item, Value};
use crate::document::{Association, Document, Model, compact};

pub(in crate::diff) fn models_and_associations(document: &Document) -> Vec<Item<'static>> {
    document.models.iter().map(model).chain(document.associations().map(association)).collect()
}

fn json(value: &impl serde::Serialize) -> Value {
    Value::text(Some(compact(value)).filter(|text| !matches!(&**text, "null" | "[]" | "{}")))
}

fn model(model: &Model) -> Item<'static> {
    let rails = model.rails();
    let enums = rails.enums.iter().map(|declared| (&declared.column, &declared.labels)).sorted().collect_vec();
    let ignored_columns = rails.ignored_columns.iter().map(|ignored| &ignored.name).sorted().collect_vec();
    let table = model.tables.first().map(|table| &**table).or(rails.view.as_deref()).or(rails.table_name.as_deref());
    let fields = vec![
        (Field::Table, Value::text(table)),
        (Field::PrimaryKey, Value::list(&model.primary_key)),
        (Field::Parent, Value::text(rails.parent.as_ref())),
        (Field::Enums, json(&enums)),
        (Field::IgnoredColumns, json(&ignored_columns)),
    ];
    Item::named(Object::Model, &model.class_name, fields)
}

fn association(association: Association) -> Item<'static> {
    let mut fields = vec![
        (Field::Type, Value::Text(association.r#type.into())),
        (Field::Class, Value::text(association.related_model)),
        (Field::Options, json(association.details)),
    ];
    if let Some(relationship) = association.relationship {
        fields.extend([
            (Field::Keys, json(&relationship.keys)),
            (Field::JoinTable, json(&relationship.pivot)),
            (Field::Polymorphic, json(&relationship.polymorphic)),
            (Field::Through, json(&relationship.through)),
            (Field::Scope, Value::list(&relationship.constraints)),
            (Field::Inverse, Value::text(relationship.inverse.as_ref())),
        ]);
    }
    Item::named(Object::Association, &association.id(), fields)
}
