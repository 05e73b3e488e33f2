//! What the steps so far tell of the rows that were there before them.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::{Action, Catalog, Change, Column, Constraint, Position, Relation, Rule};
use crate::migrations::step::{Effect, Step};
use crate::sql::{Condition, Dialect, Literal, Name};

/// What all those rows have in a new column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Values {
    Null,
    /// One value, which is not null.
    Constant,
}

#[derive(Clone)]
pub(super) struct NewColumn {
    pub values: Values,
    pub at: Position,
}

#[derive(Clone, Default)]
pub(super) struct Contents {
    new_columns: BTreeMap<Name, BTreeMap<String, NewColumn>>,
    /// The columns out of which a check kept null until it was dropped.
    once_checked: BTreeSet<(Name, String)>,
    written: BTreeSet<Name>,
    has_written_unknown_table: bool,
}

impl Values {
    /// Nothing if they are computed.
    pub(super) fn of_new(column: &Column, dialect: Dialect) -> Option<Self> {
        if column.auto_increment || column.identity.is_some() || column.generated.is_some() {
            return None;
        }
        match column.default.as_ref().map_or(Some(Literal::Null), |sql| Literal::parse(sql, dialect))? {
            // MySQL gives them the type's zero.
            Literal::Null if column.not_null && dialect == Dialect::MySql => Some(Self::Constant),
            Literal::Null => Some(Self::Null),
            _ => Some(Self::Constant),
        }
    }
}

impl Contents {
    pub(super) fn new_column(&self, table: &Name, column: &str) -> Option<&NewColumn> {
        self.new_columns.get(table)?.get(column)
    }

    /// Whether the migrations may have mended a table's rows.
    pub(super) fn may_have_written(&self, table: &Name) -> bool {
        self.has_written_unknown_table || self.written.contains(table)
    }

    /// Whether a valid check keeps null out of a column, or did so before these migrations.
    pub(super) fn has_no_null(&self, table: &Relation, column: &str) -> bool {
        self.once_checked.contains(&(table.name.clone(), column.into()))
            || table.constraints.items().any(|constraint| columns_without_null(constraint).contains(column))
    }

    pub(super) fn follow(&mut self, step: &Step, catalog: &Catalog) {
        match &step.effect {
            Effect::Write(Some(table)) => {
                self.new_columns.remove(table);
                self.written.insert(table.clone());
            }
            Effect::Write(None) => self.forget(),
            Effect::Schema(Action::AlterTable(alter)) => {
                let Some(table) = catalog.table(&alter.table) else { return };
                let columns = self.new_columns.entry(table.name.clone()).or_default();
                for alteration in alter.alterations.iter().filter(|one| !table.has_done(&one.change)) {
                    if let Change::DropConstraint { name, .. } = &alteration.change {
                        let checked = table.constraint(name).into_iter().flat_map(columns_without_null);
                        self.once_checked.extend(checked.map(|column| (table.name.clone(), column)));
                    }
                    follow_change(columns, &alteration.change, &step.at, Dialect::of(catalog.engine()));
                }
            }
            Effect::Schema(Action::Drop { object, .. } | Action::Rename { object, .. }) => {
                self.new_columns.remove(&catalog.full_name(&object.name));
            }
            Effect::Schema(_) => {}
        }
    }

    /// After something that may have written to any table.
    pub(super) fn forget(&mut self) {
        self.new_columns.clear();
        self.has_written_unknown_table = true;
    }
}

/// Only PostgreSQL's rules ask.
fn columns_without_null(constraint: &Constraint) -> BTreeSet<String> {
    match &constraint.rule {
        Rule::Check { expression, .. } if !constraint.not_valid => {
            Condition::of(expression, Dialect::Postgres).columns_refusing_null()
        }
        _ => BTreeSet::new(),
    }
}

fn follow_change(columns: &mut BTreeMap<String, NewColumn>, change: &Change, at: &Position, dialect: Dialect) {
    match change {
        Change::AddColumn { column, .. } => {
            let new = Values::of_new(column, dialect).map(|values| NewColumn { values, at: at.clone() });
            columns.extend(new.map(|new| (column.name.clone(), new)));
        }
        Change::DropColumn { name, .. } | Change::SetType { column: name, using: Some(_), .. } => {
            columns.remove(name);
        }
        Change::RenameColumn { from, to } => rename(columns, from, to),
        Change::ReplaceColumn { name, column, .. } => rename(columns, name, &column.name),
        _ => {}
    }
}

fn rename(columns: &mut BTreeMap<String, NewColumn>, from: &str, to: &str) {
    if let Some(new) = columns.remove(from) {
        columns.insert(to.into(), new);
    }
}
