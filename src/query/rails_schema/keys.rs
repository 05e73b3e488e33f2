//! Indexes, foreign keys and constraints in Rails' own terms.

use serde::Serialize;

use super::Json;
use crate::document::rails::{self, Deferral};
use crate::document::{self, Action, Connection, IndexPart, Nulls, Order, Table, compact};

/// One name as a string, several as an array.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Names {
    One(String),
    Several(Vec<String>),
}

impl Default for Names {
    fn default() -> Self {
        Self::Several(Vec::new())
    }
}

impl Names {
    pub(super) fn of(names: &[String]) -> Self {
        if let [one] = names { Self::One(one.clone()) } else { Self::Several(names.to_vec()) }
    }
}

impl std::fmt::Display for Names {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::One(name) => f.write_str(name),
            Self::Several(names) => write!(f, "({})", names.join(", ")),
        }
    }
}

answers! {
    struct Index {
        table: String,
        name: Option<String>,
        columns: Vec<String>,
        unique: bool,
        ?
        r#where: Option<String>,
        using: Option<String>,
        order: Option<Json>,
        opclass: Option<Json>,
        include: Vec<String>,
        nulls_not_distinct: bool,
        length: Option<Json>,
        r#type: Option<String>,
        enabled: Option<bool>,
    }

    struct ForeignKey {
        from_table: String,
        to_table: String,
        column: Names,
        ?
        primary_key: Option<Names>,
        on_delete: Option<&'static str>,
        on_update: Option<&'static str>,
        name: Option<String>,
        deferrable: Option<Deferral>,
        validate: Option<bool>,
    }

    struct Constraint {
        ?
        expression: Option<String>,
        columns: Vec<String>,
        name: Option<String>,
        using: Option<String>,
        r#where: Option<String>,
        deferrable: Option<Deferral>,
        nulls_not_distinct: bool,
        validate: Option<bool>,
    }
}

/// As Rails dumps an option: alone when every part has the same, else in a hash by part.
fn per_part<T: Serialize + PartialEq>(parts: &[IndexPart], option: impl Fn(&IndexPart) -> Option<T>) -> Option<Json> {
    let set: Vec<(&str, T)> = parts.iter().filter_map(|part| Some((part.text(), option(part)?))).collect();
    let (_, first) = set.first()?;
    if set.len() == parts.len() && set.iter().all(|(_, value)| value == first) {
        return Some(Json(compact(first)));
    }
    let pairs: Vec<String> = set.iter().map(|(part, value)| format!("{}:{}", compact(part), compact(value))).collect();
    Some(Json(format!("{{{}}}", pairs.join(","))))
}

impl Index {
    pub(super) fn of(table: &str, index: &document::Index) -> Self {
        let method = index.method.clone().filter(|method| method != "btree");
        let is_kind = matches!(method.as_deref(), Some("fulltext" | "spatial"));
        let order = |part: &IndexPart| match (part.order == Some(Order::Desc), part.nulls) {
            (is_descending, None) => is_descending.then_some("desc"),
            (true, Some(nulls)) => Some(if nulls == Nulls::First { "desc" } else { "DESC NULLS LAST" }),
            (false, Some(nulls)) => (nulls == Nulls::First).then_some("NULLS FIRST"),
        };
        Self {
            table: table.into(),
            name: index.name.clone(),
            columns: index.parts.iter().map(|part| part.text().into()).collect(),
            unique: index.unique,
            r#where: index.predicate.clone(),
            using: method.clone().filter(|_| !is_kind),
            order: per_part(&index.parts, order),
            opclass: per_part(&index.parts, |part| part.opclass.clone()),
            include: index.included.clone(),
            nulls_not_distinct: index.extensions.rails.nulls_not_distinct,
            length: per_part(&index.parts, |part| part.length),
            r#type: method.filter(|_| is_kind),
            enabled: index.extensions.rails.invisible.then_some(false),
        }
    }
}

/// The name of the table that a foreign key refers to.
pub(super) fn target(connection: &Connection, key: &document::ForeignKey) -> String {
    let tables = &connection.tables;
    // Our own documents list tables by id; another producer's need not.
    let position = tables.binary_search_by(|table| table.id.cmp(&key.foreign_table)).ok();
    let table = position.map(|at| &tables[at]).or_else(|| tables.iter().find(|table| table.id == key.foreign_table));
    table.map_or_else(|| key.foreign_table.name().into(), |table| connection.name_of(table).into())
}

pub(super) fn foreign_key(connection: &Connection, table: &Table, key: &document::ForeignKey) -> ForeignKey {
    ForeignKey {
        from_table: connection.name_of(table).into(),
        to_table: target(connection, key),
        column: Names::of(&key.columns),
        primary_key: (key.foreign_columns != ["id"]).then(|| Names::of(&key.foreign_columns)),
        on_delete: key.on_delete.and_then(Action::rails_word),
        on_update: key.on_update.and_then(Action::rails_word),
        name: key.name.clone(),
        deferrable: key.deferral(),
        validate: key.extensions.rails.not_valid.then_some(false),
    }
}

impl Constraint {
    pub(super) fn of(found: &document::Constraint) -> Self {
        let rails = &found.extensions.rails;
        Self {
            expression: found.expression.clone(),
            columns: if found.expression.is_some() { Vec::new() } else { found.columns.clone() },
            name: found.name.clone(),
            deferrable: rails.deferrable,
            nulls_not_distinct: rails.nulls_not_distinct,
            validate: rails.not_valid.then_some(false),
            ..Self::default()
        }
    }

    pub(super) fn of_exclusion(found: &rails::Exclusion) -> Self {
        let rails::Exclusion { deferrable, expression, name, predicate, using, .. } = found.clone();
        Self { expression: Some(expression), name, using, r#where: predicate, deferrable, ..Self::default() }
    }
}
