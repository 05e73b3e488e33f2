//! Strings that PostgreSQL cannot read as values of the columns that they are given to, or compared with.

use super::failure::{Failure, Place};
use super::new_values::NewEnumValues;
use crate::catalog::{Action, Catalog, Change, Column, Kind, Rule};
use crate::dump::statements::Context;
use crate::sql::{self, Dialect, Literal, Name, Pairing};

/// The words that a floating-point number or a `numeric` can be.
const NUMBER_WORDS: [&str; 3] = ["nan", "inf", "infinity"];

pub(in crate::migrations) struct Strings<'a> {
    pub context: &'a Context<'a>,
    pub catalog: &'a Catalog,
    pub new_enum_values: &'a NewEnumValues,
}

impl Strings<'_> {
    /// In a default, an index's predicate or a check.
    pub(in crate::migrations) fn in_action(&self, action: &Action) -> Option<Failure> {
        let (table, alterations) = match action {
            _ if self.context.dialect() != Dialect::Postgres => return None,
            Action::CreateTable(new) => (&new.name, &new.elements),
            Action::AlterTable(alter) => (&alter.table, &alter.alterations),
            _ => return None,
        };
        let changes = || alterations.iter().map(|alteration| &alteration.change);
        changes().flat_map(|change| pairings_of(change, table)).find_map(|pairing| {
            let added = changes().find_map(|change| column_added_by(change, &pairing.column));
            let column = added.or_else(|| self.catalog.table(table)?.columns.get(&pairing.column))?;
            self.failure(table, column, &pairing)
        })
    }

    pub(in crate::migrations) fn in_write(&self, table: &Name, pairings: &[Pairing]) -> Option<Failure> {
        let table = self.catalog.table(table).filter(|_| self.context.dialect() == Dialect::Postgres)?;
        pairings.iter().find_map(|pairing| self.failure(&table.name, table.columns.get(&pairing.column)?, pairing))
    }

    fn failure(&self, table: &Name, column: &Column, pairing: &Pairing) -> Option<Failure> {
        let Pairing { string, is_converted, .. } = pairing;
        let uncommitted = self.new_enum_values.use_in(column, string, self.context, self.catalog);
        if uncommitted.is_some() || *is_converted || column.r#type.dimensions > 0 {
            return uncommitted;
        }
        if column.r#type.is_number() && is_no_number(string) {
            let column = Place { table: table.clone(), column: column.name.clone() };
            return Some(Failure::WordForNumber { column, word: string.clone() });
        }
        let r#enum = self.catalog.full_name(&self.context.name(&column.r#type.base));
        let values = self.catalog.enum_values(&r#enum).filter(|values| !values.contains(string))?;
        Some(Failure::missing(Kind::EnumValue, Some(&r#enum), string, values.iter().map(String::as_str)))
    }
}

/// Only a word is judged, since the ways to write a number differ between types and versions.
fn is_no_number(string: &str) -> bool {
    string.starts_with(char::is_alphabetic) && !NUMBER_WORDS.iter().any(|word| string.trim().eq_ignore_ascii_case(word))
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
    Some(Pairing { column: column.into(), string, is_converted: false })
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::{MYSQL, POSTGRESQL};

    const TIER: &str = "create_enum :tier, %w[low high]\nadd_column :orders, :tier, :enum, enum_type: :tier";

    #[test]
    fn the_name_of_a_rails_enums_value_in_sql() {
        const UPDATE: &str = r#"execute "UPDATE orders SET quantity = 'many'""#;
        assert_snapshot!(POSTGRESQL.risks(UPDATE), @"
        failing_migration: PostgreSQL cannot read 'many' as a value of orders.quantity, which is a number.
        fix: If that is the name of an `enum`'s value, write the number that it stands for.
        ");
        MYSQL.is_safe(UPDATE);
    }

    #[test]
    fn a_misspelt_label() {
        assert_snapshot!(POSTGRESQL.risks(&format!("{TIER} >> change_column_default :orders, :tier, 'hihg'")), @"
        failing_migration: The value hihg of the enum tier does not exist.
        fix: Did you mean high?
        ");
    }

    #[test]
    fn a_model_may_give_its_values_other_names() {
        POSTGRESQL.is_safe(&format!("{TIER} >> Order.update_all(tier: 'gold', quantity: 'many')"));
    }

    #[test]
    fn a_string_that_is_only_known_at_run_time() {
        POSTGRESQL.is_safe(&format!(r#"{TIER} >> execute "UPDATE orders SET tier = 'h#{{ENV['REST']}}'""#));
    }

    #[test]
    fn a_label_that_may_have_been_added() {
        let uses = ["change_column_default :orders, :tier, 'top'", r#"execute "UPDATE orders SET tier = 'top'""#];
        for r#use in uses {
            let migrations = format!("{TIER} >> add_enum_value :tier, 'top' if ENV['TOP'] >> {use}");
            assert_eq!(POSTGRESQL.risks_despite_gaps(&migrations), "", "{use}");
        }
    }
}
