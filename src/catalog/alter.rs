//! Creating a table, and changing its columns, indexes and constraints.

use super::budget::Cost;
use super::operation::{AlterTable, Alteration, Change, Existing, NewTable, Place};
use super::parts::{Column, Constraint, Kind, Partition, Rule};
use super::position::{Located, Position};
use super::problem::{Cause, Refusal};
use super::relation::Relation;
use super::state::{Catalog, RelationId};
use crate::sql::{Dialect, Name};

/// What a table that inherits gets of its parent's column.
fn inherited_column(column: &Column) -> Column {
    Column { identity: None, comment: None, inherited: true, ..column.clone() }
}

/// What a change does to the tables that inherit from its own, and to its partitions.
fn inherited_change(change: &Change) -> Option<Change> {
    match change {
        Change::AddColumn { column, .. } => {
            Some(Change::AddColumn { column: inherited_column(column).into(), place: None })
        }
        Change::AddConstraint(constraint) if constraint.is_inheritable() => Some(change.clone()),
        Change::DropColumn { .. }
        | Change::RenameColumn { .. }
        | Change::SetType { .. }
        | Change::SetDefault { .. }
        | Change::DropExpression(_)
        | Change::SetNotNull { .. }
        | Change::DropConstraint { .. }
        | Change::RenameConstraint { .. }
        | Change::ValidateConstraint(_) => Some(change.clone()),
        _ => None,
    }
}

/// `schema.rb` writes a type of fixed length as one of varying length, so that is what the next dump will show.
fn as_schema_rb_has_it(change: &mut Change) {
    let base = match change {
        Change::AddColumn { column, .. } | Change::ReplaceColumn { column, .. } => &mut column.r#type.base,
        Change::SetType { r#type, .. } => &mut r#type.base,
        _ => return,
    };
    *base = match &**base {
        "character" => "character varying".into(),
        "char" | "binary" => format!("var{base}"),
        _ => return,
    };
}

impl Catalog {
    pub(super) fn create_table(&mut self, table: NewTable, at: &Position) -> Result<(), Refusal> {
        let NewTable { name, options, existing, elements } = table;
        let mut relation = Relation::new(self.place(&name), at.clone(), self.dialect());
        relation.options = options;
        match self.add_table(relation, existing) {
            Ok(Some(id)) => elements.into_iter().try_for_each(|element| self.alter(id, element, true, at)),
            Ok(None) if self.dialect() == Dialect::MySql => Ok(()),
            // Elsewhere, Rails adds each index by a statement of its own, which the table that is kept gets too.
            Ok(None) => {
                let indexes = elements.into_iter().filter(|element| matches!(element.change, Change::AddIndex(_)));
                let alterations = indexes.map(|index| Alteration { if_needed: true, ..index }).collect();
                self.alter_table(AlterTable { table: name, if_exists: true, only: true, alterations }, at)
            }
            Err(cause) => self.report(at.clone(), Some(self.place(&name)), cause),
        }
    }

    /// Adds a table with what it inherits. Nothing if one of its name is to be kept instead.
    fn add_table(&mut self, mut table: Relation, existing: Existing) -> Result<Option<RelationId>, Cause> {
        let at = table.at.clone();
        match (self.id(&table.name), existing) {
            (None, _) => {}
            (Some(_), Existing::Kept) => return Ok(None),
            (Some(_), Existing::Conflicts) => return Err(Cause::duplicate(Kind::Table, &table.name)),
            (Some(old), Existing::Dropped { cascade }) => self.drop_relation(old, cascade, &at)?,
        }
        let mut parents = Vec::new();
        for parent in table.options.parents_mut() {
            *parent = self.resolve(parent)?;
            parents.extend(self.id(parent));
        }
        // A partition is listed on its parent, and needs no copy of the columns.
        if table.options.partition.is_none() {
            parents.iter().try_for_each(|parent| self.inherit(&mut table, *parent))?;
        }
        let id = self.insert(table)?;
        for parent in parents {
            self.children.entry(parent).or_default().insert(id);
        }
        Ok(Some(id))
    }

    fn inherit(&mut self, table: &mut Relation, parent: RelationId) -> Result<(), Cause> {
        let checks = || self.relation(parent).constraints.items().filter(|constraint| constraint.is_inheritable());
        let columns = || self.relation(parent).columns.items();
        let cost: Cost = columns().map(Column::cost).chain(checks().map(Constraint::cost)).sum();
        for column in columns() {
            table.add_column(Located { at: table.at.clone(), item: inherited_column(column) }, None)?;
        }
        for check in checks() {
            table.add_constraint(Located { at: table.at.clone(), item: check.clone() });
        }
        self.budget.work(self.relation(parent).columns.extent() + self.relation(parent).constraints.extent())?;
        Ok(self.budget.spend(cost)?)
    }

    pub(super) fn alter_table(&mut self, mut alter: AlterTable, at: &Position) -> Result<(), Refusal> {
        self.remove_skipped(&mut alter);
        let name = match self.resolve(&alter.table) {
            Ok(name) => name,
            Err(limit) => return self.report(at.clone(), None, limit.into()),
        };
        for alteration in alter.alterations {
            match (self.id(&name), alteration.change) {
                (Some(id), change) => self.alter(id, Alteration { change, ..alteration }, alter.only, at)?,
                (None, Change::Unread(cause)) if cause.limit().is_some() => {
                    self.report(at.on_line(alteration.line), Some(name.clone()), *cause)?;
                }
                // `pg_dump --clean` starts with these, before it creates any table.
                (None, Change::DropConstraint { .. } | Change::SetDefault { sql: None, .. }) if self.is_new() => {}
                (None, _) if alter.if_exists || self.unread.contains(&name) || self.temporary.contains(&name) => {}
                (None, _) => {
                    self.report(at.on_line(alteration.line), Some(name.clone()), Cause::NoTable(name.clone()))?;
                }
            }
        }
        Ok(())
    }

    /// Makes one change, and reports it if it cannot be made.
    fn alter(
        &mut self,
        id: RelationId,
        alteration: Alteration,
        only: bool,
        statement: &Position,
    ) -> Result<(), Refusal> {
        let at = statement.on_line(alteration.line);
        let Alteration { change, if_needed, .. } = alteration;
        // Of a view we keep only the indexes.
        let concerns_us = self.relation(id).view.is_none()
            || matches!(change, Change::AddIndex(_) | Change::DropIndex(_) | Change::RenameIndex { .. })
            || matches!(&change, Change::Unread(cause) if cause.limit().is_some());
        if if_needed
            && matches!(change, Change::AddConstraint(_))
            && let Err(limit) = self.budget.work(self.relation(id).constraints_work())
        {
            return self.report(at, None, limit.into());
        }
        if !concerns_us || (if_needed && self.has_done(self.relation(id), &change)) {
            return Ok(());
        }
        // A check reaches the tables that inherit it, whatever the statement says.
        let reaches_children = self.children.contains_key(&id) && (!only || matches!(change, Change::AddConstraint(_)));
        let for_children = if reaches_children { inherited_change(&change) } else { None };
        let made = self.change(id, change, &at).and_then(|()| match for_children {
            Some(change) => self.change_descendants(id, &change, &at),
            None => Ok(()),
        });
        match made {
            Ok(()) => Ok(()),
            Err(Cause::Missing { kind: Kind::Constraint, .. }) if if_needed && !self.may_have_unknown_name(id) => {
                Ok(())
            }
            Err(cause) => self.report(at, Some(self.relation(id).name.clone()), cause),
        }
    }

    /// The database makes up a check's name from the columns that it finds in it, which we do not follow.
    fn may_have_unknown_name(&self, id: RelationId) -> bool {
        let mut unnamed = self.relation(id).constraints.items().filter(|constraint| constraint.name.is_none());
        unnamed.any(|constraint| matches!(constraint.rule, Rule::Check { .. } | Rule::Exclusion(_)))
    }

    fn change_descendants(&mut self, id: RelationId, change: &Change, at: &Position) -> Result<(), Cause> {
        for descendant in self.descendants_of(id)? {
            let table = self.relation(descendant);
            let is_untouched = match change {
                Change::AddColumn { .. } | Change::AddConstraint(_) => table.options.partition.is_some(),
                // A column that the table also defines itself stays.
                Change::DropColumn { name, .. } => {
                    table.options.partition.is_none() && table.columns.get(name).is_some_and(|column| !column.inherited)
                }
                // Only checks are inherited; another constraint of the name is the table's own.
                Change::DropConstraint { name, .. } | Change::RenameConstraint { from: name, .. } => {
                    !table.constraints.get(name).is_some_and(Constraint::is_inheritable)
                }
                _ => false,
            };
            if is_untouched {
                continue;
            }
            self.budget.work(change.cost().work())?;
            match self.change(descendant, change.clone(), at) {
                Err(cause) if cause.limit().is_some() => return Err(cause),
                _ => {}
            }
        }
        Ok(())
    }

    fn change(&mut self, id: RelationId, mut change: Change, at: &Position) -> Result<(), Cause> {
        self.budget.spend(Cost::of_object([]))?;
        if self.is_from_schema_rb() {
            as_schema_rb_has_it(&mut change);
        }
        match change {
            Change::AddColumn { column, place } => self.add_column(id, *column, place.as_ref(), at)?,
            Change::ReplaceColumn { name, column, place } => {
                let new_name = column.name.clone();
                self.replace_column(id, &name, *column, place.as_ref(), at)?;
                self.shorten_indexes(id, &new_name)?;
            }
            Change::DropColumn { name, cascade } => {
                self.drop_column(id, &name, cascade && self.dialect() != Dialect::MySql, at)?;
            }
            Change::RenameColumn { from, to } => self.rename_column(id, &from, &to, at)?,
            Change::SetType { column, r#type, collation, .. } => {
                let column = self.relation_mut(id).column_mut(&column)?;
                column.r#type = *r#type;
                column.collation = collation;
                column.spelling = None;
            }
            Change::SetDefault { column, sql } => {
                let is_postgres = self.dialect() == Dialect::Postgres;
                let column = self.relation_mut(id).column_mut(&column)?;
                // A serial is numbered by its default alone.
                column.auto_increment &= !is_postgres;
                column.default = sql;
                column.spelling.iter_mut().for_each(|spelling| spelling.default = None);
            }
            Change::SetNotNull { column, not_null } => self.relation_mut(id).column_mut(&column)?.not_null = not_null,
            Change::SetIdentity { column, sql } => self.relation_mut(id).column_mut(&column)?.identity = sql,
            Change::DropExpression(column) => self.relation_mut(id).column_mut(&column)?.generated = None,
            Change::AddIndex(index) => self.add_index(id, *index, at)?,
            Change::SetIndexVisible { index, visible } => {
                let found = self.relation_mut(id).indexes.get_mut(&index);
                found.ok_or_else(|| Cause::missing(Kind::Index, &index))?.item.invisible = !visible;
            }
            Change::DropIndex(name) if self.drop_index_with_parts(id, &name)? => {}
            Change::DropIndex(name) => return Err(Cause::missing(Kind::Index, &name)),
            Change::RenameIndex { from, to } => self.rename_index(id, &from, &to)?,
            Change::AddConstraint(constraint) => self.add_constraint(id, *constraint, at)?,
            Change::AdoptIndex { index, constraint } => self.adopt_index(id, &index, *constraint, at)?,
            Change::SetDeferrable { constraint, deferrable } => {
                let slot = self.constraint_slot(id, &constraint)?;
                self.relation_mut(id).constraints.edit(slot, |constraint| constraint.deferrable = deferrable);
            }
            Change::DropConstraint { name, cascade } => self.drop_constraint(id, &name, cascade)?,
            Change::DropPrimaryKey => self.drop_primary_key(id)?,
            Change::RenameConstraint { from, to } => self.rename_constraint(id, &from, &to)?,
            Change::ValidateConstraint(name) => {
                let slot = self.constraint_slot(id, &name)?;
                self.relation_mut(id).constraints.edit(slot, |constraint| constraint.not_valid = false);
            }
            Change::AttachPartition { partition, bound } => self.attach(id, &partition, bound)?,
            Change::Inherit(parent) => {
                let parent = self.resolve(&parent)?;
                if let Some(parent) = self.id(&parent) {
                    self.children.entry(parent).or_default().insert(id);
                }
                self.relation_mut(id).options.inherits.push(parent);
            }
            Change::DetachPartition(partition) => self.detach(id, &partition)?,
            Change::Disinherit(parent) => self.disinherit(id, &parent)?,
            Change::SetCharset { charset, collation, convert } => self.set_charset(id, charset, collation, convert)?,
            Change::SetOption { key, text } => self.relation_mut(id).options.set_other(&key, text),
            Change::Like { table, including } => self.copy_like(id, &table, including, at)?,
            Change::Recreate => self.recreate(id)?,
            Change::Unread(cause) => return Err(*cause),
        }
        Ok(())
    }

    fn add_column(
        &mut self,
        id: RelationId,
        column: Column,
        place: Option<&Place>,
        at: &Position,
    ) -> Result<(), Cause> {
        if place.is_some() {
            self.budget.visit(self.relation(id).columns.extent())?;
        }
        self.relation_mut(id).add_column(Located { at: at.clone(), item: column }, place)
    }

    fn replace_column(
        &mut self,
        id: RelationId,
        name: &str,
        column: Column,
        place: Option<&Place>,
        at: &Position,
    ) -> Result<(), Cause> {
        if column.name != name {
            self.rename_column(id, name, &column.name, at)?;
        }
        if let Some(check) = self.own_check(id, &column.name) {
            self.relation_mut(id).constraints.remove(check);
        }
        let table = self.relation_mut(id);
        let slot = table.column_slot(&column.name)?;
        if let Some(Place::After(other)) = place {
            table.column_slot(other)?;
        }
        if place.is_some() {
            table.columns.remove(slot);
            return self.add_column(id, column, place, at);
        }
        table.columns.edit(slot, |known| *known = column);
        Ok(())
    }

    fn attach(&mut self, parent: RelationId, partition: &Name, bound: String) -> Result<(), Cause> {
        if let Some(id) = self.find(partition)? {
            self.children.entry(parent).or_default().insert(id);
            let parent = self.relation(parent).name.clone();
            self.relation_mut(id).options.partition = Some(Partition { parent, bound });
        }
        Ok(())
    }

    /// The partition becomes a table, with the columns that it had from its parent.
    fn detach(&mut self, parent: RelationId, partition: &Name) -> Result<(), Cause> {
        let id = self.find(partition)?.ok_or_else(|| Cause::missing(Kind::Table, partition))?;
        self.children.entry(parent).or_default().remove(&id);
        self.budget.spend(self.relation(parent).columns.items().map(Column::cost).sum())?;
        let columns = self.relation(parent).columns.clone();
        let table = self.relation_mut(id);
        table.options.partition = None;
        table.spell_out_sequences();
        if table.columns.len() == 0 {
            table.columns = columns;
        }
        Ok(())
    }

    fn disinherit(&mut self, id: RelationId, parent: &Name) -> Result<(), Cause> {
        let parent = self.resolve(parent)?;
        if let Some(parent) = self.id(&parent) {
            self.children.entry(parent).or_default().remove(&id);
        }
        self.budget.visit(self.relation(id).columns.extent() + self.relation(id).options.inherits.len())?;
        let table = self.relation_mut(id);
        table.options.inherits.retain(|known| *known != parent);
        if table.options.inherits.is_empty() {
            table.columns.items_mut().for_each(|column| column.inherited = false);
        }
        Ok(())
    }
}
