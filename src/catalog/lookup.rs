//! What a migration may ask of the database, and how far the catalog's answer can be trusted.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::operation::{AlterTable, Alteration, Change, NewTable};
use super::parts::{Definition, Kind};
use super::position::Position;
use super::problem::{Cause, Problem};
use super::relation::Relation;
use super::state::{Basis, Catalog, DefinitionKey};
use crate::app::Version;
use crate::sql::{Dialect, Name};

impl Catalog {
    /// The full names that a name in a statement can mean, in the order of the search path.
    fn meanings<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = Name> + 'a {
        let others = self.search_path.iter().skip(1).filter(|_| name.schema.is_none());
        std::iter::once(self.place(name)).chain(others.map(|schema| self.in_schema(Some(schema), &name.name)))
    }

    /// The table or view that stands in the way of a new one of this name.
    pub(crate) fn table_in_place_of(&self, name: &Name) -> Option<&Relation> {
        self.id(&self.place(name)).map(|id| self.relation(id))
    }

    /// Tables and views, in the order of their creation.
    pub(crate) fn relations(&self) -> impl Iterator<Item = &Relation> {
        self.relation_ids().map(|id| self.relation(id))
    }

    /// The table or view that has an index, or a key with an index, of this name.
    pub(crate) fn table_with_index(&self, index: &Name) -> Option<&Relation> {
        let owners =
            self.meanings(index).filter_map(|name| self.index_owners.get(&name)).filter(|id| self.exists(**id));
        let has_it =
            |table: &&Relation| table.indexes.get(&index.name).is_some() || table.constraint(&index.name).is_some();
        owners.map(|id| self.relation(*id)).find(has_it)
    }

    /// Whether `IF NOT EXISTS` or `IF EXISTS` leaves a change to a table with nothing to do.
    pub(crate) fn has_done(&self, table: &Relation, change: &Change) -> bool {
        match change {
            // Only MySQL lets two tables have indexes of one name.
            Change::AddIndex(index) if self.dialect() != Dialect::MySql => index.name.iter().any(|name| {
                self.table_with_index(&Name { schema: table.name.schema.clone(), name: name.clone() }).is_some()
            }),
            _ => table.has_done(change),
        }
    }

    /// Takes out the constraints that are written on a column which `IF NOT EXISTS` finds to be there.
    pub(crate) fn remove_skipped(&self, alter: &mut AlterTable) {
        if alter.alterations.iter().all(|alteration| alteration.skipped_with.is_none()) {
            return;
        }
        let Some(table) = self.table(&alter.table) else { return };
        let dropped_column = |alteration: &Alteration| match &alteration.change {
            Change::DropColumn { name, .. } => Some(name.clone()),
            _ => None,
        };
        let dropped: FxHashSet<String> = alter.alterations.iter().filter_map(dropped_column).collect();
        let is_there = |column: &str| table.columns.find(column).is_some() && !dropped.contains(column);
        alter.alterations.retain_mut(|alteration| !alteration.skipped_with.take().is_some_and(|own| is_there(&own)));
    }

    pub(crate) fn enum_names(&self) -> impl Iterator<Item = &Name> {
        self.enums.keys()
    }

    pub(crate) fn enum_values(&self, name: &Name) -> Option<&IndexSet<String>> {
        self.meanings(name).find_map(|name| self.enums.get(&name)).map(|values| &values.item)
    }

    /// Of a kind that is kept as its SQL, and belongs to no table.
    pub(crate) fn has_definition(&self, kind: Kind, name: &Name) -> bool {
        self.meanings(name).any(|name| self.definitions.contains_key(&DefinitionKey::new(kind, name, None)))
    }

    /// The same, with every function of that name, whatever its arguments.
    pub(crate) fn definitions_named(&self, kind: Kind, name: &Name) -> Vec<&Definition> {
        let keys = self.meanings(name).map(|name| DefinitionKey::new(kind, name, None));
        let alike = keys.flat_map(|key| {
            self.definitions.range(key.clone()..).take_while(move |(known, _)| known.has_name_of(&key))
        });
        alike.flat_map(|(_, definitions)| definitions).map(|definition| &definition.item).collect()
    }

    pub(crate) fn triggers_calling(&self, is_it: impl Fn(&Name) -> bool) -> impl Iterator<Item = &Definition> {
        let definitions = self.definitions.values().flatten().map(|definition| &definition.item);
        definitions.filter(move |own| own.function_called().is_some_and(|function| is_it(&function)))
    }

    pub(crate) fn partitions(&self, table: &Relation) -> impl Iterator<Item = &Relation> {
        let children = self.id(&table.name).and_then(|id| self.children.get(&id)).into_iter().flatten();
        children.filter(|id| self.exists(**id)).map(|id| self.relation(*id))
    }

    pub(crate) fn extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions.iter().map(String::as_str)
    }

    pub(crate) fn has_schema(&self, schema: &str) -> bool {
        Some(schema) == self.default_schema() || self.schemas.contains(schema)
    }

    pub(crate) fn checks_foreign_keys(&self) -> bool {
        !self.ignores_foreign_keys
    }

    pub(crate) fn is_from_empty_database(&self) -> bool {
        self.basis == Some(Basis::EmptyDatabase)
    }

    /// That leaves out the names that Rails made up, and without a gem all views, functions and domains.
    pub(crate) fn is_from_schema_rb(&self) -> bool {
        matches!(self.basis, Some(Basis::SchemaRb(_)))
    }

    /// Whether it holds a kind of thing that `schema.rb` has had since this Rails.
    pub(crate) fn shows_what_came_with(&self, rails: Version) -> bool {
        !matches!(self.basis, Some(Basis::SchemaRb(dumped_by)) if dumped_by < rails)
    }

    fn losses(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.cause.hides_something())
    }

    pub(crate) fn is_read_in_full(&self) -> bool {
        self.losses().next().is_none()
    }

    /// Whether all that could not be read is about a table that we can name.
    pub(crate) fn lists_every_table(&self) -> bool {
        self.losses().all(|loss| loss.table.is_some())
    }

    /// Damage to the dump may have cost any table a part.
    pub(crate) fn is_table_read_in_full(&self, table: &Name) -> bool {
        self.losses().all(|loss| match &loss.table {
            Some(lost) => lost.name != table.name,
            None => !matches!(loss.cause, Cause::Damage(_)),
        })
    }

    /// A new table without its elements, which is in no catalog.
    pub(crate) fn draft(&self, table: &NewTable) -> Relation {
        let mut draft = Relation::new(self.place(&table.name), Position::start_of(""), self.dialect());
        draft.options = table.options.clone();
        draft
    }

    /// Whether the database has a table of this name, of which the catalog knows nothing else.
    pub(crate) fn has_unlisted_table(&self, name: &Name) -> bool {
        self.meanings(name).any(|name| self.unread.contains(&name) || self.temporary.contains(&name))
            || self.has_definition(Kind::VirtualTable, name)
    }
}
