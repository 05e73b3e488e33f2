//! Tables that are made from another: by `LIKE`, or by Rails on SQLite.

use super::default_names::{serial_default, usual_name};
use super::operation::Including;
use super::parts::{Column, Constraint, Index, Kind, Rule};
use super::position::{Located, Position};
use super::problem::Cause;
use super::relation::Relation;
use super::state::{Catalog, RelationId};
use crate::sql::{Dialect, Name};

impl Catalog {
    pub(super) fn copy_like(
        &mut self,
        id: RelationId,
        source: &Name,
        including: Including,
        at: &Position,
    ) -> Result<(), Cause> {
        let found = self.find(source)?.filter(|found| self.relation(*found).lists_columns());
        let source = self.relation(found.ok_or_else(|| Cause::missing(Kind::Table, source))?).clone();
        let costs = source.columns.items().map(Column::cost).chain(source.indexes.items().map(Index::cost));
        self.budget.spend(costs.chain(source.constraints.items().map(Constraint::cost)).sum())?;
        let is_mysql = self.dialect() == Dialect::MySql;
        if is_mysql {
            self.relation_mut(id).options = source.options.clone();
        }
        for column in source.columns.items() {
            let item = copied_column(column, &source, including, is_mysql);
            self.relation_mut(id).add_column(Located { at: at.clone(), item }, None)?;
        }
        for constraint in source.constraints.items() {
            let name = match constraint.rule {
                Rule::Check { .. } if including.checks => constraint.name.clone(),
                Rule::PrimaryKey(_) | Rule::Unique(_) | Rule::Exclusion(_) if including.indexes => None,
                _ => continue,
            };
            self.add_constraint(id, Constraint { name, not_valid: false, ..constraint.clone() }, at)?;
        }
        for index in source.indexes.items().filter(|_| including.indexes) {
            // Only MySQL lets two tables have indexes of one name.
            self.add_index(id, Index { name: index.name.clone().filter(|_| is_mysql), ..index.clone() }, at)?;
        }
        Ok(())
    }

    /// The new table has no triggers, and only the constraints that Rails can read back.
    pub(super) fn recreate(&mut self, id: RelationId) -> Result<(), Cause> {
        self.budget.work(self.relation(id).column_uses_work())?;
        let name = self.relation(id).name.clone();
        self.take_definitions_on(&name);
        // In `schema.rb`, a check without a name has one that Rails made up.
        let is_unnamed_check_kept = self.is_from_schema_rb();
        let table = self.relation_mut(id);
        table.options.others.clear();
        table.constraints.retain(|constraint| match constraint.rule {
            Rule::Check { .. } => constraint.name.is_some() || is_unnamed_check_kept,
            Rule::Unique(_) => false,
            _ => true,
        });
        // SQLite does not tell Rails a foreign key's name, so Rails makes one up.
        let named_keys: Vec<String> = table.foreign_keys().filter_map(|(key, _)| key.name.clone()).collect();
        for old in named_keys {
            if let Some(slot) = table.constraints.find(&old) {
                table.constraints.edit(slot, |key| key.name = Some(usual_name(&name, &key.rule)));
            }
        }
        Ok(())
    }
}

fn copied_column(column: &Column, source: &Relation, including: Including, is_mysql: bool) -> Column {
    // A serial's copy draws on the same sequence.
    let is_serial = column.auto_increment && column.identity.is_none() && !is_mysql;
    let default = column.default.clone().or_else(|| is_serial.then(|| serial_default(&source.name, &column.name)));
    Column {
        not_null: column.not_null || source.primary_key().contains(&column.name),
        default: default.filter(|_| including.defaults),
        auto_increment: column.auto_increment && is_mysql,
        identity: column.identity.clone().filter(|_| including.identity),
        generated: column.generated.clone().filter(|_| including.generated),
        comment: column.comment.clone().filter(|_| including.comments),
        spelling: column.spelling.clone().filter(|_| including.defaults),
        inherited: false,
        ..column.clone()
    }
}
