//! Indexes, foreign keys and constraints in Rails' own terms.

use std::num::NonZeroU32;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use crate::document::rails::{self, Deferral};
use crate::document::{self, Action, IndexPart, Nulls, Order, TableRef, Tables};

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

/// An option of an index as Rails dumps it: alone when every part has the same, else in a hash by part.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum PerPart<T> {
    All(T),
    Each(IndexMap<String, T>),
}

impl<T: PartialEq> PerPart<T> {
    /// Nothing if no part has the option.
    fn of(parts: &[IndexPart], option: impl Fn(&IndexPart) -> Option<T>) -> Option<Self> {
        match parts.iter().map(&option).all_equal_value() {
            Ok(shared) => shared.map(Self::All),
            Err(_) if parts.is_empty() => None,
            Err(_) => {
                Some(Self::Each(parts.iter().filter_map(|part| Some((part.text().into(), option(part)?))).collect()))
            }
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
        order: Option<PerPart<&'static str>>,
        opclass: Option<PerPart<String>>,
        include: Vec<String>,
        nulls_not_distinct: bool,
        length: Option<PerPart<NonZeroU32>>,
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

/// Nothing for the default: ascending, with nulls last.
fn order(part: &IndexPart) -> Option<&'static str> {
    match (part.order, part.nulls) {
        (Some(Order::Desc), Some(Nulls::Last)) => Some("DESC NULLS LAST"),
        (Some(Order::Desc), _) => Some("desc"),
        (_, Some(Nulls::First)) => Some("NULLS FIRST"),
        _ => None,
    }
}

impl Index {
    pub(super) fn of(table: &str, index: &document::Index) -> Self {
        let (using, r#type) = match index.method.as_deref() {
            None | Some("btree") => (None, None),
            Some(r#type @ ("fulltext" | "spatial")) => (None, Some(r#type.into())),
            Some(method) => (Some(method.into()), None),
        };
        Self {
            table: table.into(),
            name: index.name.clone(),
            columns: index.parts.iter().map(|part| part.text().into()).collect(),
            unique: index.unique,
            r#where: index.predicate.clone(),
            using,
            order: PerPart::of(&index.parts, order),
            opclass: PerPart::of(&index.parts, |part| part.opclass.clone()),
            include: index.included.clone(),
            nulls_not_distinct: index.extensions.rails.nulls_not_distinct,
            length: PerPart::of(&index.parts, |part| part.length),
            r#type,
            enabled: index.extensions.rails.invisible.then_some(false),
        }
    }
}

/// The name of the table that a foreign key refers to, also when that is not in the dump.
pub(super) fn referenced_name(tables: &Tables, key: &document::ForeignKey) -> String {
    tables.get(&key.foreign_table).map_or_else(|| key.foreign_table.name().into(), |table| table.full_name().into())
}

impl ForeignKey {
    pub(super) fn of(tables: &Tables, table: &TableRef, key: &document::ForeignKey) -> Self {
        Self {
            from_table: table.full_name().into(),
            to_table: referenced_name(tables, key),
            column: Names::of(&key.columns),
            primary_key: (key.foreign_columns != ["id"]).then(|| Names::of(&key.foreign_columns)),
            on_delete: key.on_delete.and_then(Action::rails_word),
            on_update: key.on_update.and_then(Action::rails_word),
            name: key.name.clone(),
            deferrable: key.deferral(),
            validate: key.extensions.rails.not_valid.then_some(false),
        }
    }
}

impl Constraint {
    pub(super) fn of(constraint: &document::Constraint) -> Self {
        let rails = &constraint.extensions.rails;
        Self {
            expression: constraint.expression.clone(),
            columns: if constraint.expression.is_some() { Vec::new() } else { constraint.columns.clone() },
            name: constraint.name.clone(),
            deferrable: rails.deferrable,
            nulls_not_distinct: rails.nulls_not_distinct,
            validate: rails.not_valid.then_some(false),
            ..Self::default()
        }
    }

    pub(super) fn of_exclusion(exclusion: &rails::Exclusion) -> Self {
        let rails::Exclusion { deferrable, expression, name, predicate, using, .. } = exclusion.clone();
        Self { expression: Some(expression), name, using, r#where: predicate, deferrable, ..Self::default() }
    }
}
