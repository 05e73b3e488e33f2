//! The models and associations of the target that still use what it no longer has.

use std::borrow::Cow;
use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::change::{Action, Object};
use super::difference::Difference;
use crate::document::rails::Stored;
use crate::document::{AssociationRole, Document, ModelRole, TableId, TableRef, TableUses, Tables, Uses, group};

/// Most diffs remove nothing, so each index is made when it is first needed.
pub(super) struct Users<'a> {
    target: &'a Document,
    uses: OnceCell<Uses<'a>>,
    table_ids: OnceCell<FxHashMap<Cow<'a, str>, &'a TableId>>,
    /// By an enum type's name and one of its values.
    by_enum_value: OnceCell<FxHashMap<(String, String), Vec<String>>>,
}

/// The users of each column of one table.
pub(super) struct ColumnUsers<'a>(FxHashMap<&'a str, Vec<String>>);

fn in_order(users: impl IntoIterator<Item = String>) -> Vec<String> {
    users.into_iter().sorted().dedup().collect()
}

impl<'a> Users<'a> {
    pub(super) fn new(target: &'a Document) -> Self {
        Self { target, uses: OnceCell::new(), table_ids: OnceCell::new(), by_enum_value: OnceCell::new() }
    }

    fn uses(&self) -> &Uses<'a> {
        self.uses.get_or_init(|| Uses::in_document(self.target))
    }

    /// Of a table or a view that was removed, or of the values that an enum type has lost.
    pub(super) fn of_object(&self, difference: &Difference) -> Vec<String> {
        let name = difference.item().label();
        match (difference.object(), difference.action()) {
            (Object::Table | Object::View, Action::Removed) => self.of_table(name),
            (Object::Enum, Action::Changed) => {
                let by_value = self.by_enum_value.get_or_init(|| self.by_enum_value());
                let values = difference.removed_enum_values().into_iter();
                in_order(values.filter_map(|value| by_value.get(&(name.into(), value.clone()))).flatten().cloned())
            }
            _ => Vec::new(),
        }
    }

    /// The target's dump still has a table whose drop is pending.
    pub(super) fn of_table(&self, name: &str) -> Vec<String> {
        let ids = self.table_ids.get_or_init(|| {
            self.target.tables().map(|(connection, table)| (connection.name_of(table), &table.id)).collect()
        });
        let uses = ids.get(name).map(|id| self.uses().of_table(id)).into_iter();
        in_order(uses.chain([self.uses().of_name(name)]).flat_map(of_whole_table))
    }

    pub(super) fn of_columns(&self, table: &TableRef) -> ColumnUsers<'a> {
        let uses = [self.uses().of_table(&table.id), self.uses().of_name(&table.full_name())];
        ColumnUsers(group(uses.into_iter().flat_map(failing_without_column)))
    }

    fn by_enum_value(&self) -> FxHashMap<(String, String), Vec<String>> {
        let mut users = Vec::new();
        for table in Tables::of(self.target).iter() {
            for model_use in &self.uses().of_table(&table.id).by_models {
                let ModelRole::Enum(declared) = model_use.role else { continue };
                let Some(enum_type) = table.column(&declared.column).and_then(|column| column.enum_name()) else {
                    continue;
                };
                let user = format!("{} (enum {})", model_use.model.class_name, declared.column);
                for value in declared.labels.values() {
                    if let Stored::Text(value) = value {
                        users.push(((enum_type.to_owned(), value.clone()), user.clone()));
                    }
                }
            }
        }
        group(users)
    }
}

impl ColumnUsers<'_> {
    pub(super) fn of(&self, column: &str) -> Vec<String> {
        in_order(self.0.get(column).into_iter().flatten().cloned())
    }
}

fn of_whole_table(uses: &TableUses) -> impl Iterator<Item = String> {
    let models = uses.by_models.iter().map(|found| found.model.class_name.clone());
    let associations = uses.by_associations.iter().filter(|found| found.role == AssociationRole::Table);
    models.chain(associations.map(|found| found.association.id().into()))
}

/// Each column, with a user that fails if the column is gone.
fn failing_without_column<'a>(uses: &TableUses<'a>) -> Vec<(&'a str, String)> {
    let by_models = uses.by_models.iter().filter_map(|found| {
        let how = match found.role {
            ModelRole::Enum(_) => "enum",
            ModelRole::Uniqueness => "validation",
            ModelRole::NeededBy(name) => name,
            _ => return None,
        };
        Some((found.column?, format!("{} ({how})", found.model.class_name)))
    });
    let by_associations = uses.by_associations.iter().filter_map(|found| match found.role {
        AssociationRole::Key | AssociationRole::MissingKey => Some((found.column?, found.association.id().into())),
        AssociationRole::Writes(option) => Some((found.column?, format!("{} ({option})", found.association.id()))),
        AssociationRole::Table => None,
    });
    by_models.chain(by_associations).collect()
}
