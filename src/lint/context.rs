//! What the rules look things up in.

use std::sync::OnceLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::app_table::AppTable;
use super::bundle::Bundle;
use crate::app::{App, Config, Gems};
use crate::code::Code;
use crate::document::{
    Association, Column, Connection, Diagnostic, Document, Model, ModelId, Models, OwnerKind, Severity, SubjectType,
    Table, TableId, Tables, group,
};
use crate::text::{rows, words};

pub(super) struct Context<'a> {
    pub document: &'a Document,
    pub tables: &'a Tables<'a>,
    pub models: Models<'a>,
    gems: &'a Gems,
    pub config: &'a Config,
    pub bundle: Bundle,
    pub code: Option<Code<'a>>,
    models_by_table: FxHashMap<&'a TableId, Vec<&'a Model>>,
    app_tables: IndexMap<&'a TableId, AppTable<'a>, FxBuildHasher>,
    /// The ids of the connections whose dump has a statement that was not read and that could be about any table.
    untrusted: FxHashSet<&'a str>,
    /// Each with its connection's id. Only a fix needs these two.
    index_names: OnceLock<FxHashSet<(&'a str, &'a str)>>,
    words_in_views: OnceLock<FxHashSet<(&'a str, &'a str)>>,
    /// Only the rules about code need these two.
    associations: OnceLock<FxHashMap<(&'a ModelId, &'a str), Association<'a>>>,
    emptied_through: OnceLock<FxHashSet<&'a TableId>>,
}

fn may_hide_any_table(problem: &Diagnostic) -> bool {
    problem.subject.r#type == SubjectType::Connection
        && match problem.severity {
            Severity::Error => true,
            Severity::Warning => problem.rails().unread_table.is_none(),
            Severity::Info => false,
        }
}

impl<'a> Context<'a> {
    pub(super) fn new(document: &'a Document, tables: &'a Tables<'a>, app: &'a App, code: Option<Code<'a>>) -> Self {
        let App { gems, config, .. } = app;
        let bundle = Bundle::of(gems);
        let problems = document.diagnostics.iter().filter(|problem| may_hide_any_table(problem));
        let mut context = Self {
            document,
            tables,
            models: document.models_by_id(),
            gems,
            config,
            bundle,
            code,
            associations: OnceLock::new(),
            emptied_through: OnceLock::new(),
            index_names: OnceLock::new(),
            words_in_views: OnceLock::new(),
            models_by_table: document.models_by_table(),
            app_tables: IndexMap::default(),
            untrusted: problems.filter_map(|problem| problem.subject.id.as_deref()).collect(),
        };
        let relationships = document.relationships.iter();
        let mut by_key_table =
            group(relationships.filter_map(|relationship| Some((relationship.key_table()?, relationship))));
        for table in tables.iter() {
            let is_read_in_full = context.trusts(table.connection) && !table.rails().partial;
            if is_read_in_full && table.owner.kind == OwnerKind::Application {
                let keyed_here = by_key_table.remove(&table.id).unwrap_or_default();
                context.app_tables.insert(&table.id, AppTable::new(table, keyed_here, bundle, config));
            }
        }
        context
    }

    /// Whether a dump can be taken at its word for what it does not have.
    pub(super) fn trusts(&self, connection: &Connection) -> bool {
        !self.untrusted.contains(&*connection.id)
    }

    pub(super) fn app_table(&self, id: &TableId) -> Option<&AppTable<'a>> {
        self.app_tables.get(id)
    }

    pub(super) fn app_tables(&self) -> impl Iterator<Item = &AppTable<'a>> {
        self.app_tables.values()
    }

    /// The app's own models on its own tables.
    pub(super) fn app_models(&self) -> impl Iterator<Item = (&'a Model, &AppTable<'a>)> {
        let models = self.document.models.iter().filter(|model| model.rails().gem.is_none());
        models.filter_map(|model| Some((model, self.app_table(model.tables.first()?)?)))
    }

    pub(super) fn models_of(&self, table: &Table) -> &[&'a Model] {
        self.models_by_table.get(&table.id).map_or(&[], Vec::as_slice)
    }

    /// Those on a table that are no subclass of another on it.
    pub(super) fn topmost_models(&self, table: &Table) -> Vec<&'a Model> {
        let parent = |model: &Model| self.models.get(model.rails().parent.as_ref()?);
        let is_topmost = |model: &&Model| !parent(model).is_some_and(|parent| parent.shares_place_with(model));
        self.models_of(table).iter().copied().filter(is_topmost).collect()
    }

    /// Whether a table has a model, and none of a gem's.
    pub(super) fn has_only_app_models(&self, table: &Table) -> bool {
        let models = self.models_of(table);
        !models.is_empty() && models.iter().all(|model| model.rails().gem.is_none())
    }

    /// Patterns of the columns that Rails and the bundled gems see to by themselves.
    pub(super) fn columns_of_gems(&self) -> Vec<String> {
        let all = rows(include_str!("../../grammars/gem_columns.tsv"));
        let bundled = all.filter(|[gem, _]| gem.is_empty() || self.gems.has(gem));
        bundled.flat_map(|[_, patterns]| patterns.split(' ')).map(Into::into).collect()
    }

    /// One that the model declares itself.
    pub(super) fn association(&self, model: &'a Model, name: &'a str) -> Option<Association<'a>> {
        let by_name = || self.document.associations().map(|found| ((found.model, found.name), found)).collect();
        self.associations.get_or_init(by_name).get(&(&model.id, name)).copied()
    }

    /// Whether an association with `dependent` goes through a table, and so deletes rows of it.
    pub(super) fn is_emptied_through(&self, table: &TableId) -> bool {
        let with_dependent = self.document.relationships.iter().filter(|own| own.rails().dependent.is_some());
        let tables = || with_dependent.filter_map(|own| own.through.as_ref()).flatten().collect();
        self.emptied_through.get_or_init(tables).contains(table)
    }

    /// On PostgreSQL and SQLite, the indexes of all tables share their names.
    pub(super) fn has_index_named(&self, table: &AppTable, name: &str) -> bool {
        let names = self.index_names.get_or_init(|| {
            let mut names = FxHashSet::default();
            for (connection, table) in self.document.tables() {
                names.extend(table.indexes.iter().filter_map(|index| Some((&*connection.id, index.name.as_deref()?))));
            }
            names
        });
        names.contains(&(&*table.connection.id, name))
    }

    /// Whether the database's views name both the table and the column.
    pub(super) fn may_be_in_view(&self, table: &AppTable, column: &Column) -> bool {
        let named = self.words_in_views.get_or_init(|| {
            let mut named = FxHashSet::default();
            for connection in &self.document.connections {
                let in_views = connection.rails().views.iter().flat_map(|view| words(&view.sql));
                named.extend(in_views.map(|word| (&*connection.id, word)));
            }
            named
        });
        [&table.name, &column.name].iter().all(|name| named.contains(&(&*table.connection.id, name.as_str())))
    }

    /// The tables that a `has_and_belongs_to_many` goes through.
    pub(super) fn join_tables(&self) -> FxHashSet<&'a TableId> {
        let pivots = self.document.relationships.iter().filter_map(|relationship| relationship.pivot.as_ref());
        pivots.map(|pivot| &pivot.table).collect()
    }
}
