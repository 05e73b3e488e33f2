//! Which diagnostics are about some tables.

use rustc_hash::FxHashSet;

use super::Failure;
use super::lookup::{Lookup, Named, Relation};
use crate::document::{Diagnostic, Document, Index, Model, SubjectTables, SubjectType};

pub(crate) struct TableFilter<'a> {
    subjects: SubjectTables<'a>,
    /// Of the tables; of the associations that need a column in one; and of the models whose table is missing.
    ids: FxHashSet<&'a str>,
    /// A view's index has no id. Its findings have the id of its connection, and its label.
    view_indexes: FxHashSet<(&'a str, String)>,
}

impl<'a> TableFilter<'a> {
    /// Each name is a table's, a view's or a model's, or that of a table which a model lacks.
    pub(crate) fn new(document: &'a Document, names: &[impl AsRef<str>]) -> Result<Self, Failure> {
        let lookup = Lookup::new(document, None)?;
        let mut filter =
            Self { subjects: document.subject_tables(), ids: FxHashSet::default(), view_indexes: FxHashSet::default() };
        for name in names.iter().map(AsRef::as_ref) {
            match lookup.find(name) {
                Some(Named { relation: Relation::Table(table), .. }) => filter.ids.extend([&*table.id]),
                Some(Named { relation: Relation::View(view), connection, .. }) => {
                    filter
                        .view_indexes
                        .extend(view.indexes.iter().map(Index::label).map(|label| (&*connection.id, label)));
                }
                Some(Named { relation: Relation::Virtual(_), .. }) => {}
                None => {
                    let mut models = document.models.iter().filter(|model| lacks_table(model, name)).peekable();
                    models.peek().ok_or_else(|| lookup.not_found(&[name]))?;
                    filter.ids.extend(models.map(|model| &*model.id));
                }
            }
        }
        for relationship in document.relationships.iter().filter(|found| !found.rails().missing.is_empty()) {
            if relationship.key_table().is_some_and(|table| filter.ids.contains(&**table)) {
                filter.ids.insert(&relationship.id);
            }
        }
        Ok(filter)
    }

    pub(crate) fn keeps(&self, diagnostic: &Diagnostic) -> bool {
        let subject = &diagnostic.subject;
        let Some(id) = subject.id.as_deref() else { return false };
        if subject.r#type == SubjectType::Connection {
            return subject.label.as_ref().is_some_and(|label| self.view_indexes.contains(&(id, label.clone())));
        }
        self.ids.contains(id) || self.subjects.table(subject).is_some_and(|(_, table)| self.ids.contains(&*table.id))
    }
}

fn lacks_table(model: &Model, name: &str) -> bool {
    model.tables.is_empty() && (model.class_name == name || model.rails().table_name.as_deref() == Some(name))
}
