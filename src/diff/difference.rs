//! An item that one side lacks, or that differs.

use rustc_hash::FxHashSet;

use super::change::{Action, Change, Object};
use super::field::{Field, FieldChange};
use super::item::{Entity, Item};
use crate::document::{Both, Column};

pub(super) struct Difference<'a> {
    /// At least one side has it.
    pub items: Both<Option<Item<'a>>>,
    pub fields: Vec<FieldChange>,
}

impl<'a> Difference<'a> {
    /// As it is now, or as it last was.
    pub(super) fn item(&self) -> &Item<'a> {
        self.items.target.as_ref().or(self.items.base.as_ref()).expect("a difference has a side")
    }

    pub(super) fn object(&self) -> Object {
        self.item().object
    }

    pub(super) fn action(&self) -> Action {
        match (&self.items.base, &self.items.target) {
            (None, _) => Action::Added,
            (_, None) => Action::Removed,
            _ => Action::Changed,
        }
    }

    pub(super) fn has_changed(&self, field: Field) -> bool {
        self.fields.iter().any(|change| change.field == field)
    }

    fn columns(&self) -> Both<Option<&'a Column>> {
        self.items.as_ref().map(|item| match item.as_ref()?.entity {
            Entity::Column(column) => Some(column),
            _ => None,
        })
    }

    pub(super) fn added_column(&self) -> Option<&'a Column> {
        self.columns().target.filter(|_| self.action() == Action::Added)
    }

    pub(super) fn removed_column(&self) -> Option<&'a Column> {
        self.columns().base.filter(|_| self.action() == Action::Removed)
    }

    pub(super) fn changed_column(&self) -> Option<Both<&'a Column>> {
        self.columns().present()
    }

    /// The values that a changed enum type, or a changed column of an enum, no longer allows.
    pub(super) fn removed_enum_values(&self) -> Vec<&'a String> {
        let values = self.items.as_ref().map(|item| match item.as_ref()?.entity {
            Entity::EnumType(values) => Some(values),
            Entity::Column(column) => column.r#enum.as_ref().map(|allowed| &allowed.values[..]),
            _ => None,
        });
        let Some(values) = values.present() else { return Vec::new() };
        let kept: FxHashSet<&String> = values.target.iter().collect();
        values.base.iter().filter(|value| !kept.contains(value)).collect()
    }

    /// The change, before it is judged. `table` is the name of the table that the item is in.
    pub(super) fn to_change(&self, table: Option<&str>) -> Change {
        let (item, action) = (self.item(), self.action());
        Change {
            definition: if action == Action::Changed { String::new() } else { item.definition() },
            fields: self.fields.clone(),
            ..Change::new(action, item.object, table, item.label())
        }
    }
}
