//! Dropping, with what the database drops along.

use std::collections::BTreeSet;

use super::budget::Limit;
use super::named_list::Slot;
use super::operation::{DropOptions, Object};
use super::parts::{ForeignKey, Kind, Rule};
use super::position::Position;
use super::problem::Cause;
use super::relation::Relation;
use super::state::{Catalog, RelationId};
use crate::app::Version;
use crate::sql::{Dialect, Name, Type};

impl Catalog {
    pub(super) fn drop_object(&mut self, object: &Object, options: DropOptions, at: &Position) -> Result<(), Cause> {
        // MySQL accepts `CASCADE` and ignores it.
        let cascade = options.cascade && !matches!(self.dialect(), Dialect::MySql | Dialect::Sqlite);
        let was_there = match object.kind {
            Kind::Table | Kind::View => self.drop_named_relation(object, cascade, at)?,
            Kind::Index => match self.index_owner(&object.name, object.table.as_ref())? {
                Some(id) => self.drop_index_with_parts(id, &object.name.name)?,
                None => false,
            },
            // `schema.rb` leaves most of the other kinds out, so it says nothing that one is not there.
            _ => return self.drop_other(object, cascade, at),
        };
        // `pg_dump --clean` starts by dropping all that it goes on to create.
        if was_there || options.if_exists || self.is_new() {
            Ok(())
        } else {
            Err(Cause::missing(object.kind, &object.name))
        }
    }

    fn drop_other(&mut self, object: &Object, cascade: bool, at: &Position) -> Result<(), Cause> {
        match object.kind {
            Kind::Extension => {
                // Most that bring a type have its name.
                if self.extensions.remove(&object.name.name) && cascade {
                    self.drop_columns_of_type(&object.name, at)?;
                }
            }
            Kind::Schema => self.drop_schema(&object.name.name, cascade, at)?,
            Kind::Type => {
                let name = self.resolve_type(&object.name)?;
                self.take_definition(object)?;
                self.enums.remove(&name);
                if cascade {
                    self.drop_columns_of_type(&name, at)?;
                }
            }
            Kind::Function => {
                if self.take_definition(object)?.is_some() && cascade {
                    self.drop_triggers_calling(&object.name.name)?;
                }
            }
            _ => _ = self.take_definition(object)?,
        }
        Ok(())
    }

    fn drop_named_relation(&mut self, object: &Object, cascade: bool, at: &Position) -> Result<bool, Cause> {
        let name = self.resolve(&object.name)?;
        if self.temporary.remove(&name) {
            return Ok(true);
        }
        if let Some(id) = self.id(&name).filter(|id| self.relation(*id).kind() == object.kind) {
            self.drop_relation(id, cascade, at)?;
            return Ok(true);
        }
        let as_virtual_table = Object { kind: Kind::VirtualTable, ..object.clone() };
        Ok(self.unread.remove(&name) || self.take_definition(&as_virtual_table)?.is_some())
    }

    /// A table takes its triggers and partitions along. `cascade` adds the foreign keys to it, the tables that
    /// inherit from it and the views that use it.
    pub(super) fn drop_relation(&mut self, id: RelationId, cascade: bool, at: &Position) -> Result<(), Limit> {
        let mut waiting = vec![id];
        while let Some(id) = waiting.pop() {
            if !self.exists(id) {
                continue;
            }
            let name = self.relation(id).name.clone();
            let children = self.children_of(id)?;
            waiting
                .extend(children.iter().filter(|child| cascade || self.relation(**child).options.partition.is_some()));
            if cascade {
                waiting.extend(self.views_to_drop(id, None, at)?);
                self.drop_foreign_keys_to(&name, |_| true)?;
            }
            self.take_definitions_on(&name);
            self.forget(id);
        }
        Ok(())
    }

    pub(super) fn drop_column(
        &mut self,
        id: RelationId,
        name: &str,
        cascade: bool,
        at: &Position,
    ) -> Result<(), Cause> {
        self.budget.work(self.relation(id).column_uses_work())?;
        let mut names = vec![name.to_owned()];
        if cascade {
            // No generated column is computed from another.
            names.extend(self.relation(id).columns_generated_from(name));
        }
        for name in &names {
            self.budget.work(self.relation(id).column_uses_work())?;
            if cascade {
                self.drop_dependents_of_column(id, name, at)?;
            }
            self.relation_mut(id).drop_column_uses(name);
        }
        let relation = self.relation_mut(id);
        for name in &names {
            relation.columns.remove(relation.column_slot(name)?);
        }
        Ok(())
    }

    fn drop_dependents_of_column(&mut self, id: RelationId, column: &str, at: &Position) -> Result<(), Limit> {
        for view in self.views_to_drop(id, Some(column), at)? {
            self.drop_relation(view, true, at)?;
        }
        let dialect = self.dialect();
        let is_among = |names: &[String]| names.iter().any(|name| dialect.is_same_name(name, column));
        let is_in_primary_key = is_among(self.relation(id).primary_key());
        let table = self.relation(id).name.clone();
        self.drop_foreign_keys_to(&table, |key| {
            if key.references.is_empty() { is_in_primary_key } else { is_among(&key.references) }
        })
    }

    /// The index of a partitioned table takes its parts on the partitions along. Tells whether it was there.
    pub(super) fn drop_index_with_parts(&mut self, id: RelationId, name: &str) -> Result<bool, Limit> {
        let table = self.relation(id);
        if let Some(whole) = table.indexes.get(name).filter(|_| table.options.partition_by.is_some()).cloned() {
            for partition in self.descendants_of(id)? {
                self.budget.visit(self.relation(partition).indexes.extent())?;
                let indexes = &mut self.relation_mut(partition).indexes;
                indexes.find_by(|own| own.is_part_of(&whole)).and_then(|slot| indexes.remove(slot));
            }
        }
        Ok(self.drop_index(id, name))
    }

    /// Tells whether it was there.
    pub(super) fn drop_index(&mut self, id: RelationId, name: &str) -> bool {
        let Relation { indexes, implicit_indexes, .. } = self.relation_mut(id);
        implicit_indexes.retain(|implicit| implicit != name);
        indexes.find(name).and_then(|slot| indexes.remove(slot)).is_some()
    }

    pub(super) fn drop_constraint(&mut self, id: RelationId, name: &str, cascade: bool) -> Result<(), Cause> {
        let table = self.relation(id);
        // MySQL has no unique constraints apart from its unique indexes, and neither has an older `schema.rb`.
        let is_unique_index = (self.dialect() == Dialect::MySql || !self.shows_what_came_with(Version(7, 1)))
            && table.constraints.find(name).is_none()
            && table.indexes.get(name).is_some_and(|index| index.unique);
        if is_unique_index {
            self.drop_index(id, name);
            return Ok(());
        }
        let slot = self.constraint_slot(id, name)?;
        self.remove_constraint(id, slot, cascade)
    }

    pub(super) fn drop_primary_key(&mut self, id: RelationId) -> Result<(), Cause> {
        self.budget.visit(self.relation(id).constraints.extent())?;
        let slot = self.relation(id).constraints.find_by(|constraint| matches!(constraint.rule, Rule::PrimaryKey(_)));
        self.remove_constraint(id, slot.ok_or_else(|| Cause::missing(Kind::Constraint, "PRIMARY"))?, false)
    }

    /// `cascade` takes along the foreign keys that refer to a key.
    fn remove_constraint(&mut self, id: RelationId, slot: Slot, cascade: bool) -> Result<(), Cause> {
        let table = self.relation_mut(id);
        let (columns, is_primary) = match table.constraints.remove(slot).map(|removed| removed.item.rule) {
            Some(Rule::PrimaryKey(columns)) => (columns, true),
            Some(Rule::Unique(index)) => (index.parts.into_iter().map(|part| part.text).collect(), false),
            _ => return Ok(()),
        };
        if is_primary {
            // It made its columns `NOT NULL`, and they stay so.
            for name in &columns {
                table.column_mut(name)?.not_null = true;
            }
        }
        if cascade {
            let name = table.name.clone();
            let of_key: BTreeSet<&String> = columns.iter().collect();
            self.drop_foreign_keys_to(&name, |key| {
                if key.references.is_empty() { is_primary } else { BTreeSet::from_iter(&key.references) == of_key }
            })?;
        }
        Ok(())
    }

    /// By its own name, or by the one that it gets for want of one.
    pub(super) fn constraint_slot(&mut self, id: RelationId, name: &str) -> Result<Slot, Cause> {
        if let Some(slot) = self.relation(id).constraints.find(name) {
            return Ok(slot);
        }
        self.budget.work(self.relation(id).constraints_work())?;
        self.relation(id).unnamed_constraint(name).ok_or_else(|| Cause::missing(Kind::Constraint, name))
    }

    /// The views that surely use it. Those that only may are reported.
    fn views_to_drop(&mut self, id: RelationId, column: Option<&str>, at: &Position) -> Result<Vec<RelationId>, Limit> {
        let mut sure = Vec::new();
        for view in self.views_using(id, column)? {
            if view.is_sure {
                sure.push(view.id);
            } else {
                self.note(at, Cause::OutdatedView(self.relation(view.id).name.clone()))?;
            }
        }
        Ok(sure)
    }

    fn drop_foreign_keys_to(&mut self, table: &Name, is_affected: impl Fn(&ForeignKey) -> bool) -> Result<(), Limit> {
        let goes = |rule: &Rule| matches!(rule, Rule::ForeignKey(key) if key.table == *table && is_affected(key));
        for referrer in self.referrers_of(table)? {
            self.relation_mut(referrer).constraints.retain(|constraint| !goes(&constraint.rule));
        }
        Ok(())
    }

    fn drop_columns_of_type(&mut self, name: &Name, at: &Position) -> Result<(), Cause> {
        for (id, column) in self.columns_of_type(&Type::name_text(name))? {
            // An earlier one may have taken it along.
            if self.relation(id).columns.find(&column).is_some() {
                self.drop_column(id, &column, true, at)?;
            }
        }
        Ok(())
    }

    fn drop_triggers_calling(&mut self, function: &str) -> Result<(), Limit> {
        let triggers = self.definitions.values().flatten().filter(|known| known.item.kind == Kind::Trigger);
        self.budget.work(triggers.map(|trigger| trigger.item.sql.len()).sum())?;
        self.budget.visit(self.definitions.len())?;
        self.definitions.retain(|_, same_name| {
            same_name.retain(|known| known.item.function_called().is_none_or(|name| name.name != function));
            !same_name.is_empty()
        });
        Ok(())
    }

    fn drop_schema(&mut self, schema: &str, cascade: bool, at: &Position) -> Result<(), Cause> {
        self.schemas.remove(schema);
        if !cascade {
            return Ok(());
        }
        let schema = self.in_schema(Some(schema), "").schema;
        for id in self.visit_relations()? {
            if self.relation(id).name.schema == schema {
                self.drop_relation(id, true, at)?;
            }
        }
        for name in self.types_in(schema.as_ref())? {
            self.enums.remove(&name);
            self.drop_columns_of_type(&name, at)?;
        }
        self.definitions.retain(|key, _| key.table.is_some() || key.name.schema != schema);
        Ok(())
    }
}
