//! PostgreSQL lets no statement use a value that the open transaction has added to an enum.

use std::collections::BTreeSet;

use super::failure::Failure;
use crate::catalog::{Action, Catalog, Column, EnumChange, Kind};
use crate::dump::statements::Context;
use crate::sql::Name;

#[derive(Clone, Default)]
pub(in crate::migrations) struct NewEnumValues {
    /// Each with its enum's full name.
    added: BTreeSet<(Name, String)>,
    /// Since version 17, the values of an enum that the same transaction has created can be used.
    new_enums: BTreeSet<Name>,
}

impl NewEnumValues {
    /// Takes note of an action that is about to be applied to `catalog` inside a transaction.
    pub(in crate::migrations) fn follow(&mut self, action: &Action, catalog: &Catalog) {
        match action {
            Action::CreateEnum { name, .. } => _ = self.new_enums.insert(catalog.full_name(name)),
            Action::AlterEnum { name, change: EnumChange::AddValue { value, .. } } => {
                let is_new = catalog.enum_values(name).is_some_and(|values| !values.contains(value));
                let name = catalog.full_name(name);
                if is_new && !self.new_enums.contains(&name) {
                    self.added.insert((name, value.clone()));
                }
            }
            // The name may come to mean another value, or another enum.
            Action::AlterEnum { change: EnumChange::RenameValue { from, .. }, .. } => {
                self.added.retain(|(_, value)| value != from);
            }
            Action::Drop { object, .. } | Action::Rename { object, .. } if object.kind == Kind::Type => {
                self.added.retain(|(name, _)| name.name != object.name.name);
            }
            _ => {}
        }
    }

    /// Of a string that is read as a value of a column.
    pub(super) fn use_in(
        &self,
        column: &Column,
        string: &str,
        context: &Context,
        catalog: &Catalog,
    ) -> Option<Failure> {
        let used = (catalog.full_name(&context.name(&column.r#type.base)), string.to_owned());
        let (r#enum, value) = self.added.get(&used).filter(|_| column.r#type.dimensions == 0)?.clone();
        Some(Failure::UncommittedValue { r#enum, value })
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    const CREATE: &str = "create_enum :tier, %w[low]\nadd_column :orders, :tier, :enum, enum_type: :tier";
    const ADD: &str = "add_enum_value :tier, 'high'";
    const USE: &str = "change_column_default :orders, :tier, 'high'";

    #[test]
    fn in_the_migration_that_adds_it() {
        assert_snapshot!(POSTGRESQL.risks(&format!("{CREATE} >> {ADD}\n{USE}")), @r"
        failing_migration: PostgreSQL refuses the value high of the enum tier until the transaction that adds it is committed.
        fix: Add the value in one migration, and use it in a later one.
        ");
    }

    #[test]
    fn once_it_is_committed() {
        POSTGRESQL.is_safe(&format!("{CREATE} >> {ADD} >> {USE}"));
        POSTGRESQL.is_safe(&format!("{CREATE} >> disable_ddl_transaction!\n{ADD}\n{USE}"));
    }

    #[test]
    fn of_an_enum_that_is_new_as_well() {
        POSTGRESQL.is_safe(&format!("{CREATE}\n{ADD}\n{USE}"));
    }
}
