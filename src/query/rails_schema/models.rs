//! A table's models, and their associations with the columns that join them.

use std::collections::BTreeMap;

use super::Json;
use super::columns::labels;
use crate::document::{self, Cardinality, Connection, Document, Relationship, Table, TablesById, rails};
use crate::sql::{Dialect, quote_string};
use crate::text::clip;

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
        enums: BTreeMap<String, Json>,
    }

    struct Association {
        name: String,
        r#type: String,
        ?
        model: Option<String>,
        class: Option<String>,
        on: Option<String>,
        through: Option<String>,
        polymorphic: Option<String>,
        types: Vec<document::ModelId>,
        scope: Option<String>,
        dependent: Option<String>,
        optional: Option<bool>,
        conditional: bool,
        problem: Option<String>,
    }
}

pub(super) struct Describer<'a> {
    document: &'a Document,
    tables: TablesById<'a>,
}

/// `orders.user_id = users.id`, with `AND` between the pairs of a composite key.
pub(crate) fn condition(from: (&str, &[String]), to: (&str, &[String])) -> String {
    let pairs: Vec<String> = from.1.iter().zip(to.1).map(|(a, b)| format!("{}.{a} = {}.{b}", from.0, to.0)).collect();
    pairs.join(" AND ")
}

fn base(name: &str, r#type: &str, class: Option<&document::ModelId>, details: &rails::Relationship) -> Association {
    Association {
        name: name.into(),
        r#type: r#type.into(),
        class: class.map(ToString::to_string),
        through: details.through.clone(),
        types: details.types.clone(),
        dependent: details.dependent.clone(),
        optional: details.optional,
        conditional: details.conditional,
        ..Association::default()
    }
}

impl<'a> Describer<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, tables: document.tables_by_id() }
    }

    fn name(&self, table: &str) -> String {
        self.tables.get(table).map_or_else(|| table.into(), |(connection, table)| connection.name_of(table).into())
    }

    pub(super) fn of_table(&self, table: &Table) -> (Vec<Model>, Vec<Association>) {
        let models: Vec<Model> = self
            .document
            .models
            .iter()
            .filter(|m| m.tables.contains(&table.id))
            .map(|m| model(m, Some(table)))
            .collect();
        let own = self.document.relationships.iter().filter(|relationship| relationship.table == table.id);
        let associations = own
            .map(|found| Association {
                model: (models.len() > 1).then(|| found.model.to_string()),
                ..self.association(found)
            })
            .collect();
        (models, associations)
    }

    pub(super) fn of_view(&self, connection: &Connection, name: &str) -> (Vec<Model>, Vec<Association>) {
        let is_on_it = |m: &&document::Model| {
            m.rails().view.as_deref() == Some(name) && m.rails().database.as_ref() == Some(&connection.name)
        };
        let models: Vec<_> = self.document.models.iter().filter(is_on_it).collect();
        let associations = models.iter().flat_map(|owner| {
            owner.rails().associations.iter().map(|found| {
                let (details, related) = (&found.details, found.related_table.as_ref().map(|table| self.name(table)));
                let on = related.filter(|_| !details.primary_key.is_empty()).map(|related| {
                    let (from, to) = if found.r#type == "belongs_to" { (name, &*related) } else { (&*related, name) };
                    condition((from, &details.foreign_key), (to, &details.primary_key))
                });
                let model = (models.len() > 1).then(|| owner.class_name.clone());
                Association { model, on, ..base(&found.name, &found.r#type, found.related_model.as_ref(), details) }
            })
        });
        let associations = associations.collect();
        (models.iter().map(|found| model(found, None)).collect(), associations)
    }

    fn association(&self, found: &Relationship) -> Association {
        let details = found.rails();
        // The related side of a table's join with itself has the alias that a route would give it.
        let own = self.name(&found.table);
        let related = found
            .related_table
            .as_ref()
            .map(|table| format!("{}{}", self.name(table), if *table == found.table { "_2" } else { "" }));
        let [holder, target] = match [own.clone(), related.clone().unwrap_or_default()] {
            ends if found.cardinality == Cardinality::ManyToOne => ends,
            [own, related] => [related, own],
        };
        let mut on =
            found.keys.as_ref().map(|keys| condition((&holder, &keys.from.columns), (&target, &keys.to.columns)));
        if let (Some(pivot), Some(related)) = (&found.pivot, related) {
            let join = self.name(&pivot.table);
            let first = condition((&join, &pivot.parent_pivot_columns), (&own, &pivot.parent_columns));
            on = Some(format!(
                "{first} AND {}",
                condition((&join, &pivot.related_pivot_columns), (&related, &pivot.related_columns))
            ));
        }
        let mut polymorphic = None;
        match (&found.polymorphic, &mut on, &found.keys) {
            (Some(by), Some(on), Some(_)) => {
                let class = by.type_value.iter().map(|class| quote_string(class, Dialect::Postgres));
                on.extend(class.map(|class| format!(" AND {holder}.{} = {class}", by.type_column)));
            }
            (Some(by), ..) => polymorphic = Some(format!("{}, {}", by.type_column, by.id_column)),
            _ => {}
        }
        let problem = match details.missing.first() {
            Some(missing) => Some(format!(
                "{} is not in the dump",
                missing.column.as_ref().map_or(missing.table.clone(), |c| format!("{}.{c}", missing.table))
            )),
            None if found.related_model.is_none() && found.polymorphic.is_none() => {
                let reason = self.document.diagnostics.iter().find(|d| d.subject.id.as_deref() == Some(&found.id));
                let message = reason.map_or("not resolved", |reason| &reason.message);
                Some(message.strip_prefix(&format!("{} is ", found.id)).unwrap_or(message).into())
            }
            None => None,
        };
        let scope = found.constraints.first().map(|scope| clip(scope, 200));
        Association {
            on,
            polymorphic,
            scope,
            problem,
            ..base(&found.name, &found.r#type, found.related_model.as_ref(), details)
        }
    }
}

fn model(model: &document::Model, table: Option<&Table>) -> Model {
    let rails = model.rails();
    // An enum is shown on its column, unless the table's models differ on it.
    let is_elsewhere = |found: &&rails::ModelEnum| {
        table.and_then(|table| table.column(&found.column)).is_some_and(|c| !c.rails().labels.is_empty())
    };
    Model {
        name: model.class_name.clone(),
        source: model
            .source
            .as_ref()
            .map(ToString::to_string)
            .or_else(|| rails.gem.as_ref().map(|gem| format!("the {gem} gem"))),
        parent: rails.parent.as_ref().map(ToString::to_string),
        inheritance_column: rails.inheritance_column.clone().filter(|column| column != "type"),
        primary_key: if table.is_some_and(|table| table.primary_key == model.primary_key) {
            Vec::new()
        } else {
            model.primary_key.clone()
        },
        ignored_columns: rails.ignored_columns.iter().map(|ignored| ignored.name.clone()).collect(),
        default_scope: rails.default_scope && rails.parent.is_none(),
        enums: rails
            .enums
            .iter()
            .filter(|found| !is_elsewhere(found))
            .filter_map(|found| Some((found.column.clone(), labels(&found.labels)?)))
            .collect(),
    }
}
