//! Pairs the items of two sides, and finds the facts in which a pair differs.

use super::facts::{Entity, Fact, Item};
use super::{Action, Change, Field, Object};
use crate::document::{Both, Column};

pub(super) type SameSql<'a> = &'a dyn Fn(&str, &str) -> bool;

/// An item that one side lacks, or that differs.
pub(super) struct Difference<'a> {
    pub base: Option<Item<'a>>,
    pub target: Option<Item<'a>>,
    pub fields: Vec<Field>,
}

pub(super) fn differences<'a>([base, target]: [Vec<Item<'a>>; 2], same_sql: SameSql) -> Vec<Difference<'a>> {
    let mut unmatched = Both { base, target };
    let said = |item: &Item| item.facts.iter().map(|(_, fact)| fact.value().map(str::to_owned)).collect::<Vec<_>>();
    // Overloaded functions share a name, so those that are quite the same are taken out first.
    unmatched.take_pairs(|item| {
        matches!(item.object, Object::Function | Object::ForeignKey).then(|| (item.label().to_owned(), said(item)))
    });
    let mut pairs = unmatched.take_pairs(|item| Some((item.object, item.name.clone()?)));
    let is_key = |item: &Item| matches!(item.entity, Entity::Key(_));
    let predicate = |item: &Item| {
        item.facts.iter().find(|(field, _)| *field == "where").and_then(|(_, fact)| fact.value().map(str::to_owned))
    };
    pairs.extend(
        unmatched.take_pairs(|item| Some((item.object, item.signature.clone()?, is_key(item), predicate(item)))),
    );
    let Both { mut base, mut target } = unmatched;
    // An unnamed expression may be spelled another way on each side.
    for item in base.extract_if(.., |item| matches!(item.object, Object::Check | Object::Exclusion)).collect::<Vec<_>>()
    {
        let is_same = |other: &Item| other.object == item.object && same(&item.facts[0].1, &other.facts[0].1, same_sql);
        match target.iter().position(is_same) {
            Some(position) => pairs.push(Both { base: item, target: target.remove(position) }),
            None => base.push(item),
        }
    }
    let changed = pairs.into_iter().filter_map(|Both { base, target }| {
        let fields = fields(&base, &target, same_sql);
        (!fields.is_empty()).then_some(Difference { base: Some(base), target: Some(target), fields })
    });
    let mut all: Vec<Difference> = changed.collect();
    all.extend(base.into_iter().map(|item| Difference { base: Some(item), target: None, fields: Vec::new() }));
    all.extend(target.into_iter().map(|item| Difference { base: None, target: Some(item), fields: Vec::new() }));
    all.sort_by_cached_key(|difference| (difference.item().object, difference.item().label().to_owned()));
    all
}

fn same(a: &Fact, b: &Fact, same_sql: SameSql) -> bool {
    match (a, b) {
        (Fact::Unsaid, _) | (_, Fact::Unsaid) => true,
        (Fact::Sql(a), Fact::Sql(b)) => same_sql(a, b),
        _ => a.value() == b.value(),
    }
}

fn fields(base: &Item, target: &Item, same_sql: SameSql) -> Vec<Field> {
    let is_noise = |field: &str| match (&base.entity, &target.entity) {
        (Entity::Column(a), Entity::Column(b)) => field == "type" && (only_implied(a, b) || only_implied(b, a)),
        _ => false,
    };
    let both =
        base.facts.iter().zip(&target.facts).filter(|((field, a), (_, b))| !same(a, b, same_sql) && !is_noise(field));
    both.map(|((field, a), (_, b))| Field { field, from: a.shown(), to: b.shown() }).collect()
}

/// Whether the types differ only by a precision that a newer Rails reads into an older dump.
fn only_implied(column: &Column, other: &Column) -> bool {
    column.rails().spelling.as_ref().is_some_and(|spelling| spelling.implied_precision)
        && column.r#type.replace("(6)", "") == other.r#type
}

impl<'a> Difference<'a> {
    /// As it is now, or as it last was.
    pub(super) fn item(&self) -> &Item<'a> {
        self.target.as_ref().or(self.base.as_ref()).expect("a difference has a side")
    }

    pub(super) fn action(&self) -> Action {
        match (&self.base, &self.target) {
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ => Action::Changed,
        }
    }

    /// `table` is the name of the table that the item is in.
    pub(super) fn change(&self, database: Option<&str>, table: Option<&str>) -> Change {
        let (item, action) = (self.item(), self.action());
        let name: Vec<&str> = table.into_iter().chain([item.label()]).filter(|part| !part.is_empty()).collect();
        Change {
            action,
            object: item.object,
            name: name.join("."),
            database: database.map(Into::into),
            definition: if action == Action::Changed { String::new() } else { item.definition() },
            contents: Vec::new(),
            fields: self.fields.clone(),
            breaking: None,
            accepted: false,
            used_by: Vec::new(),
        }
    }
}
