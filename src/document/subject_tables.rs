//! Finds the table that a diagnostic is about, also by way of a model or a relationship.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Connection, Document, Models, Subject, SubjectType, Table, TableId};

pub(crate) struct SubjectTables<'a> {
    /// By a table's id, and by the id of each of its indexes, foreign keys and constraints.
    tables: FxHashMap<&'a str, (&'a Connection, &'a Table)>,
    models: Models<'a>,
    /// By a relationship's id.
    relationship_tables: FxHashMap<&'a str, &'a TableId>,
}

impl Document {
    pub(crate) fn subject_tables(&self) -> SubjectTables<'_> {
        let mut tables = FxHashMap::default();
        for (connection, table) in self.tables() {
            tables.extend(table.part_ids().chain([&*table.id]).map(|id| (id, (connection, table))));
        }
        let relationship_tables =
            self.relationships.iter().map(|relationship| (&*relationship.id, &relationship.table)).collect();
        SubjectTables { tables, models: self.models_by_id(), relationship_tables }
    }
}

impl<'a> SubjectTables<'a> {
    pub(crate) fn table(&self, subject: &Subject) -> Option<(&'a Connection, &'a Table)> {
        let id = subject.id.as_deref()?;
        let id: &str = match subject.r#type {
            SubjectType::Model => self.models.get(id)?.tables.first()?,
            SubjectType::Relationship => self.relationship_tables.get(id)?,
            _ if subject.is_in_table() => id,
            _ => return None,
        };
        self.tables.get(id).copied()
    }

    /// The table's name; for a model without one, the name that it looks for.
    pub(crate) fn name(&self, subject: &Subject) -> Option<Cow<'a, str>> {
        if let Some((connection, table)) = self.table(subject) {
            return Some(connection.name_of(table));
        }
        let model = self.models.get(subject.id.as_deref()?)?;
        model.rails().table_name.as_deref().map(Cow::Borrowed)
    }
}
