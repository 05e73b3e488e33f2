//! What the rules look things up in.

use rustc_hash::FxHashMap;

use crate::document::{
    Connection, Document, Feature, ForeignKey, Model, OwnerKind, Relationship, Severity, Source, SubjectType, Table,
    TablesById, group,
};
use crate::text::ruby_symbol;

pub(super) struct Context<'a> {
    pub document: &'a Document,
    pub tables: TablesById<'a>,
    pub models: crate::document::Models<'a>,
    models_by_table: FxHashMap<&'a crate::document::TableId, Vec<&'a Model>>,
    /// By the table that holds their key.
    relationships: FxHashMap<&'a str, Vec<&'a Relationship>>,
    /// The connections whose dump has a statement that was not read and that could be about any table.
    doubtful: Vec<&'a str>,
}

/// A table that the app owns and that was read in full.
#[derive(Clone, Copy)]
pub(super) struct Own<'a> {
    pub connection: &'a Connection,
    pub table: &'a Table,
    /// What the dump lacks, the database lacks: nothing in it went unread, and no migration is newer.
    pub is_whole: bool,
}

impl Own<'_> {
    pub(super) fn name(&self) -> String {
        self.connection.name_of(self.table).into()
    }

    pub(super) fn symbol(&self) -> String {
        ruby_symbol(&self.name())
    }

    /// `orders.user_id`, or `orders (shop_id, number)`.
    pub(super) fn columns(&self, columns: &[String]) -> String {
        if let [one] = columns {
            format!("{}.{one}", self.name())
        } else {
            format!("{} ({})", self.name(), columns.join(", "))
        }
    }

    pub(super) fn at(&self, line: u32) -> Option<Source> {
        self.connection.rails().at(line)
    }

    pub(super) fn at_column(&self, name: &str) -> Option<Source> {
        self.at(self.table.column(name)?.rails().line)
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        let unread = document
            .diagnostics
            .iter()
            .filter(|d| d.subject.r#type == SubjectType::Connection && d.severity != Severity::Info);
        let is_of_known_table =
            |d: &crate::document::Diagnostic| d.severity == Severity::Warning && d.rails().unread_table.is_some();
        Self {
            document,
            tables: document.tables_by_id(),
            models: document.models_by_id(),
            models_by_table: document.models_by_table(),
            relationships: group(document.relationships.iter().filter_map(|r| Some((&**r.key_table()?, r)))),
            doubtful: unread.filter(|d| !is_of_known_table(d)).filter_map(|d| d.subject.id.as_deref()).collect(),
        }
    }

    /// Whether a dump can be taken at its word for what it does not have.
    pub(super) fn is_trusted(&self, connection: &Connection) -> bool {
        !self.doubtful.contains(&&*connection.id)
    }

    fn as_own(&self, (connection, table): (&'a Connection, &'a Table)) -> Option<Own<'a>> {
        let is_read = self.is_trusted(connection) && !table.rails().partial;
        let is_whole = || connection.rails().pending_migrations().is_empty();
        (is_read && table.owner.kind == OwnerKind::Application).then(|| Own { connection, table, is_whole: is_whole() })
    }

    pub(super) fn own(&self, id: &str) -> Option<Own<'a>> {
        self.as_own(*self.tables.get(id)?)
    }

    pub(super) fn own_tables(&self) -> impl Iterator<Item = Own<'a>> {
        self.document.tables().filter_map(|held| self.as_own(held))
    }

    /// The app's models on its own tables.
    pub(super) fn own_models(&self) -> impl Iterator<Item = (&'a Model, Own<'a>)> {
        let models = self.document.models.iter().filter(|model| model.rails().gem.is_none());
        models.filter_map(|model| Some((model, self.own(model.tables.first()?)?)))
    }

    pub(super) fn models_of(&self, table: &Table) -> &[&'a Model] {
        self.models_by_table.get(&table.id).map_or(&[], Vec::as_slice)
    }

    /// The relationships whose key is in a table, and that surely exist.
    pub(super) fn keyed_in(&self, table: &Table) -> impl Iterator<Item = &'a Relationship> {
        self.relationships.get(&*table.id).into_iter().flatten().copied().filter(|r| !r.rails().conditional)
    }

    pub(super) fn knows_all_models(&self) -> bool {
        self.document.connections.iter().any(|connection| connection.covers(Feature::Models))
    }
}

pub(super) fn foreign_key_on<'a>(table: &'a Table, columns: &[String]) -> Option<&'a ForeignKey> {
    table.foreign_keys.iter().find(|key| columns.iter().all(|column| key.columns.contains(column)))
}
