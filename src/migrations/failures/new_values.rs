//! PostgreSQL lets no statement use a value that the open transaction has added to an enum.

use std::collections::BTreeSet;

use super::failure::Failure;
use crate::catalog::{Action, Catalog, Change, Column, EnumChange, Kind, Rule};
use crate::dump::statements::Context;
use crate::sql::{self, Dialect, Literal, Name, Pairing};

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

    pub(in crate::migrations) fn is_empty(&self) -> bool {
        self.added.is_empty()
    }

    /// In a default, an index's predicate or a check.
    pub(in crate::migrations) fn use_by(
        &self,
        action: &Action,
        context: &Context,
        catalog: &Catalog,
    ) -> Option<Failure> {
        let (table, alterations) = match action {
            _ if self.is_empty() => return None,
            Action::CreateTable(new) => (&new.name, &new.elements),
            Action::AlterTable(alter) => (&alter.table, &alter.alterations),
            _ => return None,
        };
        let changes = || alterations.iter().map(|alteration| &alteration.change);
        changes().flat_map(|change| pairings_of(change, table)).find_map(|Pairing { column, string }| {
            let added = changes().find_map(|change| column_added_by(change, &column));
            let column = added.or_else(|| catalog.table(table)?.columns.get(&column))?;
            self.use_in(column, string, context, catalog)
        })
    }

    /// Of a string that is read as a value of a column.
    pub(in crate::migrations) fn use_in(
        &self,
        column: &Column,
        string: String,
        context: &Context,
        catalog: &Catalog,
    ) -> Option<Failure> {
        let used = (catalog.full_name(&context.name(&column.r#type.base)), string);
        let (r#enum, value) = self.added.get(&used).filter(|_| column.r#type.dimensions == 0)?.clone();
        Some(Failure::UncommittedValue { r#enum, value })
    }
}

fn column_added_by<'a>(change: &'a Change, name: &str) -> Option<&'a Column> {
    let Change::AddColumn { column, .. } = change else { return None };
    (column.name == name).then_some(column)
}

fn pairings_of(change: &Change, table: &Name) -> Vec<Pairing> {
    let of_condition = |sql: &String| sql::pairings(sql, &table.name, Dialect::Postgres);
    match change {
        Change::AddColumn { column, .. } => of_default(&column.name, column.default.as_deref()).into_iter().collect(),
        Change::SetDefault { column, sql } => of_default(column, sql.as_deref()).into_iter().collect(),
        Change::AddIndex(index) => index.predicate.iter().flat_map(of_condition).collect(),
        Change::AddConstraint(constraint) => match &constraint.rule {
            Rule::Check { expression, .. } => of_condition(expression),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn of_default(column: &str, sql: Option<&str>) -> Option<Pairing> {
    let Literal::Text(string) = Literal::parse(sql?, Dialect::Postgres)? else { return None };
    Some(Pairing { column: column.into(), string })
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
