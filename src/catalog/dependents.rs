//! What hangs on a table, and so may have to follow a change to it.

use std::collections::BTreeSet;

use super::budget::Limit;
use super::parts::{Definition, ForeignKey, Kind};
use super::position::{Located, Position};
use super::problem::Cause;
use super::relation::Relation;
use super::state::{Catalog, DefinitionKey, RelationId};
use crate::sql::{self, Name};
use crate::text::mentions;

/// Searching text for a name is this much quicker than parsing or copying it.
const SEARCH_DISCOUNT: usize = 8;

pub(super) struct DependentView {
    pub id: RelationId,
    /// Its query could be parsed. Otherwise its text only mentions the name.
    pub is_sure: bool,
}

impl Catalog {
    /// The tables that inherit directly from a table, and its partitions.
    pub(super) fn children_of(&mut self, id: RelationId) -> Result<Vec<RelationId>, Limit> {
        let Some(children) = self.children.get(&id) else { return Ok(Vec::new()) };
        self.budget.visit(children.len())?;
        Ok(children.iter().copied().filter(|child| self.exists(*child)).collect())
    }

    /// Its children, their children and so on, each once.
    pub(super) fn descendants_of(&mut self, id: RelationId) -> Result<BTreeSet<RelationId>, Limit> {
        let mut found = BTreeSet::new();
        let mut waiting = self.children_of(id)?;
        while let Some(next) = waiting.pop() {
            if next != id && found.insert(next) {
                waiting.extend(self.children_of(next)?);
            }
        }
        Ok(found)
    }

    /// The tables that may have a foreign key to a table. The caller goes through their constraints.
    pub(super) fn referrers_of(&mut self, table: &Name) -> Result<Vec<RelationId>, Limit> {
        let Some(referrers) = self.referrers.get(&self.key(table)) else { return Ok(Vec::new()) };
        let existing: Vec<RelationId> = referrers.iter().copied().filter(|id| self.exists(*id)).collect();
        self.budget.visit(referrers.len())?;
        for id in &existing {
            self.budget.work(self.relation(*id).constraints_work())?;
        }
        Ok(existing)
    }

    /// Takes out a table's triggers, policies and rules.
    pub(super) fn take_definitions_on(&mut self, table: &Name) -> Vec<Located<Definition>> {
        let first = DefinitionKey::new(Kind::Table, Name::default(), Some(table.clone()));
        let on_it = self.definitions.range(first..).take_while(|(key, _)| key.table.as_ref() == Some(table));
        let keys: Vec<DefinitionKey> = on_it.map(|(key, _)| key.clone()).collect();
        keys.iter().filter_map(|key| self.definitions.remove(key)).flatten().collect()
    }

    /// The views whose query uses a relation, or one of its columns.
    pub(super) fn views_using(&mut self, id: RelationId, column: Option<&str>) -> Result<Vec<DependentView>, Limit> {
        let mut found = Vec::new();
        self.budget.visit(self.views.len())?;
        for view in self.views.clone().into_iter().filter(|view| *view != id) {
            let length = self.query_of(view).len();
            self.budget.work(length / SEARCH_DISCOUNT)?;
            if mentions(self.query_of(view), &self.relation(id).name.name) {
                self.budget.work(length)?;
                found.extend(self.dependence(view, id, column));
            }
        }
        Ok(found)
    }

    /// Reports the views that a rename leaves with the old name.
    pub(super) fn note_outdated_views(
        &mut self,
        id: RelationId,
        column: Option<&str>,
        at: &Position,
    ) -> Result<(), Limit> {
        for view in self.views_using(id, column)? {
            self.note(at, Cause::OutdatedView(self.relation(view.id).name.clone()))?;
        }
        Ok(())
    }

    /// The views that surely use a table, or one of its columns.
    pub(crate) fn views_needing(&self, table: &Relation, column: Option<&str>) -> impl Iterator<Item = &Name> {
        let used = self.id(&table.name);
        let views = self
            .views
            .iter()
            .filter(move |view| Some(**view) != used && mentions(self.query_of(**view), &table.name.name));
        let dependents = views.filter_map(move |view| self.dependence(*view, used?, column));
        dependents.filter(|view| view.is_sure).map(|view| &self.relation(view.id).name)
    }

    /// The foreign keys to a table, each with its own table.
    pub(crate) fn keys_to<'a>(&'a self, table: &'a Name) -> impl Iterator<Item = (&'a Relation, &'a ForeignKey)> {
        let referrers = self.referrers.get(&self.key(table)).into_iter().flatten().filter(|id| self.exists(**id));
        referrers.map(|id| self.relation(*id)).flat_map(move |referrer| {
            referrer.foreign_keys().filter(move |(_, key)| key.table == *table).map(move |(_, key)| (referrer, key))
        })
    }

    fn query_of(&self, view: RelationId) -> &str {
        self.relation(view).view.as_ref().map_or("", |view| &view.query)
    }

    fn dependence(&self, view: RelationId, used: RelationId, column: Option<&str>) -> Option<DependentView> {
        let named = |written: &Name| self.id(&self.place(written));
        let has_column =
            |table: &Name, name: &str| named(table).is_some_and(|id| self.relation(id).columns.find(name).is_some());
        let Some(usage) = sql::usage(self.query_of(view), self.dialect(), &has_column) else {
            return Some(DependentView { id: view, is_sure: false });
        };
        let is_used = match column {
            None => usage.tables.iter().any(|table| named(table) == Some(used)),
            Some(wanted) => usage.columns.iter().any(|(table, name)| {
                named(table) == Some(used) && name.as_ref().is_none_or(|name| self.dialect().is_same_name(name, wanted))
            }),
        };
        is_used.then_some(DependentView { id: view, is_sure: true })
    }
}
