//! What a database holds, and how a name finds it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::budget::{Budget, Limit};
use super::operation::Object;
use super::parts::{Definition, Kind};
use super::position::{Located, Position};
use super::problem::{Cause, Problem, Refusal};
use super::relation::Relation;
use crate::app::Version;
use crate::limits::{PROBLEMS, TABLES};
use crate::sql::{Dialect, Engine, Name};
use crate::text::numeric;

/// A table or a view, whatever it is renamed to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct RelationId(usize);

/// The table comes first, so that all that is on one table is together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DefinitionKey {
    pub table: Option<Name>,
    pub name: Name,
    pub kind: Kind,
    pub arguments: Option<Vec<String>>,
}

impl DefinitionKey {
    /// Of what has no arguments. It comes right before the keys of the functions of its name.
    pub(super) fn new(kind: Kind, name: Name, table: Option<Name>) -> Self {
        Self { table, name, kind, arguments: None }
    }

    pub(super) fn has_name_of(&self, other: &Self) -> bool {
        self.kind == other.kind && self.name == other.name && self.table == other.table
    }

    pub(super) fn of(definition: &Definition) -> Self {
        let Definition { kind, name, table, arguments, .. } = definition;
        Self { table: table.clone(), name: name.clone(), kind: *kind, arguments: arguments.clone() }
    }
}

/// A database, as the operations so far have left it. A clone shares the tables that neither side changes.
#[derive(Clone, Default)]
pub(crate) struct Catalog {
    pub(super) engine: Option<Engine>,
    relations: Vec<Arc<Relation>>,
    /// A relation that was dropped stays in `relations`, and only this forgets it.
    ids: FxHashMap<Name, RelationId>,
    pub(super) views: BTreeSet<RelationId>,
    pub(super) enums: BTreeMap<Name, Located<IndexSet<String>>>,
    /// A key has several where they cannot be told apart, as with triggers that a gem leaves unnamed.
    pub(super) definitions: BTreeMap<DefinitionKey, Vec<Located<Definition>>>,
    pub(super) extensions: BTreeSet<String>,
    pub(super) schemas: BTreeSet<String>,
    pub(super) search_path: Vec<String>,

    /// The rows of `schema_migrations`, without leading zeros.
    pub(super) versions: BTreeSet<String>,
    /// Every migration up to this one counts as run, listed or not.
    pub(super) assumed_version: Option<String>,
    /// The newest of them all, as it is written.
    pub(super) version: Option<String>,

    // These four may still list what has since been dropped.
    pub(super) index_owners: FxHashMap<Name, RelationId>,
    trigger_tables: FxHashMap<Name, Name>,
    /// The tables that inherit directly from each, and its partitions.
    pub(super) children: FxHashMap<RelationId, BTreeSet<RelationId>>,
    /// The tables that have a foreign key to each name.
    pub(super) referrers: FxHashMap<Name, BTreeSet<RelationId>>,

    /// Tables that exist, and of which nothing could be read.
    pub(super) unread: BTreeSet<Name>,
    pub(super) temporary: BTreeSet<Name>,
    /// MySQL has been told not to check them.
    pub(super) ignores_foreign_keys: bool,
    pub(super) problems: Vec<Problem>,
    pub(super) budget: Budget,
    /// Nothing while a dump is being read. Migrations that come after it get the names that the database makes up.
    pub(super) basis: Option<Basis>,
}

/// What migrations are applied to, which decides what the catalog can be trusted to hold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Basis {
    EmptyDatabase,
    StructureSql,
    /// With the Rails that wrote it.
    SchemaRb(Version),
}

impl Catalog {
    pub(crate) fn new(engine: Option<Engine>) -> Self {
        Self { engine, ..Self::default() }
    }

    /// For migrations to be applied to.
    pub(crate) fn empty_database(engine: Option<Engine>) -> Self {
        Self { basis: Some(Basis::EmptyDatabase), ..Self::new(engine) }
    }

    /// Says that what is applied from now on comes from migrations.
    pub(crate) fn set_basis(&mut self, basis: Basis) {
        self.basis = Some(basis);
        self.ignores_foreign_keys = false;
    }

    /// Whether a migration is older than the newest that has run, and has not run itself.
    pub(crate) fn has_skipped(&self, version: &str) -> bool {
        let is_up_to = |last: &Option<String>| last.as_ref().is_some_and(|last| numeric(version) <= numeric(last));
        is_up_to(&self.version) && !is_up_to(&self.assumed_version) && !self.lists_version(version)
    }

    pub(crate) fn lists_version(&self, version: &str) -> bool {
        self.versions.contains(version.trim_start_matches('0'))
    }

    pub(crate) fn engine(&self) -> Option<Engine> {
        self.engine
    }

    /// The table or view that a statement means by a name.
    pub(crate) fn table(&self, name: &Name) -> Option<&Relation> {
        let on_path = self.search_path.iter().filter(|_| name.schema.is_none());
        let others = on_path.skip(1).map(|schema| self.in_schema(Some(schema), &name.name));
        let mut candidates = std::iter::once(self.place(name)).chain(others);
        candidates.find_map(|candidate| self.id(&candidate)).map(|id| self.relation(id))
    }

    /// The table or view of an index that a statement names.
    pub(crate) fn table_of_index(&self, index: &Object) -> Option<&Relation> {
        match &index.table {
            Some(table) => self.table(table),
            None => self.index_owners.get(&self.place(&index.name)).map(|id| self.relation(*id)),
        }
    }

    /// The name that a table has, or would get, as the document writes it.
    pub(crate) fn full_name(&self, name: &Name) -> Name {
        self.table(name).map_or_else(|| self.place(name), |table| table.name.clone())
    }

    pub(super) fn dialect(&self) -> Dialect {
        Dialect::of(self.engine)
    }

    pub(super) fn default_schema(&self) -> Option<&'static str> {
        match self.engine {
            // Without a driver, a dump that names `public` still means the default schema by it.
            Some(Engine::Postgres) | None => Some("public"),
            Some(Engine::SqlServer) => Some("dbo"),
            Some(_) => None,
        }
    }

    /// A full name. The default schema is no schema.
    pub(super) fn in_schema(&self, schema: Option<&str>, name: &str) -> Name {
        Name {
            schema: schema.filter(|schema| Some(*schema) != self.default_schema()).map(Into::into),
            name: name.into(),
        }
    }

    /// The full name of something new.
    pub(super) fn place(&self, name: &Name) -> Name {
        self.in_schema(name.schema.as_ref().or(self.search_path.first()).map(String::as_str), &name.name)
    }

    /// The full name of something that a statement refers to: the first on the search path that exists.
    pub(super) fn search(&mut self, name: &Name, exists: impl Fn(&Self, &Name) -> bool) -> Result<Name, Limit> {
        let placed = self.place(name);
        if name.schema.is_some() || self.search_path.len() < 2 || exists(self, &placed) {
            return Ok(placed);
        }
        self.budget.work(self.search_path.iter().map(|schema| schema.len() + name.name.len()).sum())?;
        let mut candidates = self.search_path.iter().map(|schema| self.in_schema(Some(schema), &name.name));
        Ok(candidates.find(|candidate| exists(self, candidate)).unwrap_or(placed))
    }

    /// The full name of a table or view that a statement refers to, which need not exist.
    pub(super) fn resolve(&mut self, name: &Name) -> Result<Name, Limit> {
        let found = self.search(name, |catalog, name| catalog.id(name).is_some())?;
        let in_own_case = self.id(&found).filter(|_| self.dialect() == Dialect::Sqlite);
        Ok(in_own_case.map_or(found, |id| self.relation(id).name.clone()))
    }

    /// SQLite alone ignores the case of a table's name.
    pub(super) fn key<'a>(&self, name: &'a Name) -> Cow<'a, Name> {
        if self.dialect() == Dialect::Sqlite && name.name.contains(|c: char| c.is_ascii_uppercase()) {
            Cow::Owned(Name::bare(&name.name.to_ascii_lowercase()))
        } else {
            Cow::Borrowed(name)
        }
    }

    /// Of a full name.
    pub(super) fn id(&self, name: &Name) -> Option<RelationId> {
        self.ids.get(&self.key(name)).copied()
    }

    /// Of a name as a statement writes it.
    pub(super) fn find(&mut self, name: &Name) -> Result<Option<RelationId>, Limit> {
        let name = self.resolve(name)?;
        Ok(self.id(&name))
    }

    pub(super) fn exists(&self, id: RelationId) -> bool {
        self.id(&self.relation(id).name) == Some(id)
    }

    /// Whether no table or view has been created so far.
    pub(super) fn is_new(&self) -> bool {
        self.relations.is_empty()
    }

    /// In the order of their creation.
    pub(super) fn relation_ids(&self) -> impl Iterator<Item = RelationId> {
        (0..self.relations.len()).map(RelationId).filter(|id| self.exists(*id))
    }

    /// All relations, for a change that has to look at each.
    pub(super) fn visit_relations(&mut self) -> Result<Vec<RelationId>, Limit> {
        self.budget.visit(self.relations.len())?;
        Ok(self.relation_ids().collect())
    }

    pub(super) fn relation(&self, RelationId(at): RelationId) -> &Relation {
        &self.relations[at]
    }

    pub(super) fn relation_mut(&mut self, RelationId(at): RelationId) -> &mut Relation {
        Arc::make_mut(&mut self.relations[at])
    }

    /// It takes the place of any other of its name.
    pub(super) fn insert(&mut self, relation: Relation) -> Result<RelationId, Limit> {
        if self.relations.len() >= TABLES {
            return Err(Limit::Tables);
        }
        let id = RelationId(self.relations.len());
        if let Some(replaced) = self.ids.insert(self.key(&relation.name).into_owned(), id) {
            self.views.remove(&replaced);
        }
        if relation.view.is_some() {
            self.views.insert(id);
        }
        self.relations.push(Arc::new(relation));
        Ok(id)
    }

    pub(super) fn forget(&mut self, id: RelationId) {
        let key = self.key(&self.relation(id).name).into_owned();
        self.ids.remove(&key);
        self.views.remove(&id);
    }

    pub(super) fn set_name(&mut self, id: RelationId, name: Name) {
        let old_key = self.key(&self.relation(id).name).into_owned();
        self.ids.remove(&old_key);
        self.ids.insert(self.key(&name).into_owned(), id);
        self.relation_mut(id).name = name;
    }

    /// An index is in its table's schema.
    pub(super) fn register_index(&mut self, id: RelationId, name: String) {
        self.index_owners.insert(Name { schema: self.relation(id).name.schema.clone(), name }, id);
    }

    /// The table or view of an index, by the table if the statement names one.
    pub(super) fn index_owner(&mut self, index: &Name, table: Option<&Name>) -> Result<Option<RelationId>, Limit> {
        if let Some(table) = table {
            return self.find(table);
        }
        let name = self.search(index, |catalog, name| catalog.index_owners.contains_key(name))?;
        Ok(self.index_owners.get(&name).copied().filter(|id| self.exists(*id)))
    }

    pub(super) fn add_definition(&mut self, definition: Located<Definition>) {
        if let Definition { kind: Kind::Trigger, name, table: Some(table), .. } = &definition.item {
            self.trigger_tables.insert(name.clone(), table.clone());
        }
        self.definitions.entry(DefinitionKey::of(&definition.item)).or_default().push(definition);
    }

    /// Takes out the definition that a statement names.
    pub(super) fn take_definition(&mut self, object: &Object) -> Result<Option<Located<Definition>>, Cause> {
        let mut key = self.definition_key(object)?;
        let ambiguous = || Cause::Ambiguous { kind: object.kind, name: object.name.to_string() };
        key.arguments = if object.arguments.is_some() {
            object.arguments.clone()
        } else {
            // A function that is the only one of its name may be named without its arguments.
            let only = self.keys_named(&key).at_most_one().map_err(|_| ambiguous())?;
            only.and_then(|only| only.arguments.clone())
        };
        if self.definitions.get(&key).is_some_and(|alike| alike.len() > 1) {
            return Err(ambiguous());
        }
        Ok(self.definitions.remove(&key).and_then(|mut only| only.pop()))
    }

    /// The keys that differ from one without arguments in those alone.
    fn keys_named<'a>(&'a self, key: &'a DefinitionKey) -> impl Iterator<Item = &'a DefinitionKey> {
        self.definitions.range(key..).map(|(known, _)| known).take_while(|known| known.has_name_of(key))
    }

    /// Without arguments.
    fn definition_key(&mut self, object: &Object) -> Result<DefinitionKey, Limit> {
        let key = |name: &Name, table| DefinitionKey::new(object.kind, name.clone(), table);
        if let Some(table) = &object.table {
            return Ok(key(&object.name, Some(self.resolve(table)?)));
        }
        // MySQL and SQLite name a trigger without its table.
        if object.kind == Kind::Trigger {
            return Ok(key(&object.name, self.trigger_tables.get(&object.name).cloned()));
        }
        let name = self.search(&object.name, |catalog, name| catalog.keys_named(&key(name, None)).next().is_some())?;
        Ok(key(&name, None))
    }

    /// Keeps a problem for the diagnostics, unless it ends the job.
    pub(super) fn report(&mut self, at: Position, table: Option<Name>, cause: Cause) -> Result<(), Refusal> {
        match cause.limit() {
            Some(limit) => Err(Refusal { at, table, limit }),
            None if self.problems.len() >= PROBLEMS => Err(Refusal { at, table: None, limit: Limit::Problems }),
            None => {
                self.problems.push(Problem { at, table, cause });
                Ok(())
            }
        }
    }

    /// Keeps a problem that does not stop the change which it comes with.
    pub(super) fn note(&mut self, at: &Position, cause: Cause) -> Result<(), Limit> {
        self.report(at.clone(), None, cause).map_err(|refusal| refusal.limit)
    }
}
