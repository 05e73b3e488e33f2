//! Renaming, with all that names the thing and follows it in the database.

use super::default_names::{next_value, serial_default};
use super::named_list::Named;
use super::operation::{NewName, Object};
use super::parts::{Column, Constraint, Definition, Kind};
use super::position::{Located, Position};
use super::problem::Cause;
use super::state::{Catalog, RelationId};
use crate::sql::{self, Dialect, Name, Type};

/// The words after which a definition's SQL gives its own name.
const BEFORE_NAME: &[&str] =
    &["FUNCTION", "PROCEDURE", "AGGREGATE", "TRIGGER", "POLICY", "RULE", "TYPE", "DOMAIN", "TABLE"];

impl Catalog {
    pub(super) fn rename_object(&mut self, object: &Object, to: &NewName, at: &Position) -> Result<(), Cause> {
        let missing = || Cause::missing(object.kind, &object.name);
        match (object.kind, to) {
            (Kind::Table | Kind::View, _) => {
                if let Some(id) = self.find(&object.name)? {
                    return self.rename_relation(id, &self.renamed(&self.relation(id).name, to), at);
                }
                let (old, new) = (self.place(&object.name), self.renamed(&self.place(&object.name), to));
                for names in [&mut self.unread, &mut self.temporary] {
                    if names.remove(&old) {
                        names.insert(new);
                        return Ok(());
                    }
                }
                // PostgreSQL's `ALTER TABLE` renames these too.
                let kind = match self.dialect() {
                    Dialect::Postgres if self.index_owner(&object.name, None)?.is_some() => Kind::Index,
                    Dialect::Postgres if object.name.name.ends_with("_seq") => Kind::Sequence,
                    _ => Kind::VirtualTable,
                };
                self.rename_object(&Object { kind, ..object.clone() }, to, at).map_err(|cause| match cause {
                    Cause::Missing { .. } => missing(),
                    other => other,
                })
            }
            (Kind::Index, NewName::Name(to)) => {
                let id = self.index_owner(&object.name, object.table.as_ref())?.ok_or_else(missing)?;
                self.rename_index(id, &object.name.name, to)
            }
            (Kind::Schema, NewName::Name(to)) => self.rename_schema(&object.name.name, to, at),
            (Kind::Sequence, _) => self.rename_sequence(object, to),
            (Kind::Type, _) => {
                let name = self.resolve_type(&object.name)?;
                self.rename_type(&name, to)
            }
            _ => {
                let definition = self.take_definition(object)?.ok_or_else(missing)?;
                self.rename_definition(definition, to)
            }
        }
    }

    fn renamed(&self, name: &Name, to: &NewName) -> Name {
        match to {
            NewName::Name(new) => Name { schema: name.schema.clone(), name: new.clone() },
            NewName::Schema(schema) => self.in_schema(Some(schema), &name.name),
        }
    }

    fn rename_relation(&mut self, id: RelationId, new: &Name, at: &Position) -> Result<(), Cause> {
        if self.id(new).is_some_and(|other| other != id) {
            return Err(Cause::duplicate(self.relation(id).kind(), new));
        }
        let old = self.relation(id).name.clone();
        self.note_outdated_views(id, None, at)?;
        self.budget.work(self.relation(id).column_uses_work())?;
        if new.schema == old.schema {
            self.relation_mut(id).spell_out_sequences();
            if let Some(name) = self.relation_mut(id).spell_out_primary_key() {
                self.register_index(id, name);
            }
        }
        self.set_name(id, new.clone());
        if self.dialect() == Dialect::MySql {
            self.rename_numbered_keys(id, &old);
        }
        if new.schema != old.schema {
            self.register_indexes_anew(id, &old);
        }
        for child in self.children_of(id)? {
            self.budget.visit(self.relation(child).options.inherits.len())?;
            let parents = self.relation_mut(child).options.parents_mut();
            parents.filter(|parent| **parent == old).for_each(|parent| parent.clone_from(new));
        }
        self.retarget_foreign_keys(&old, new)?;
        for mut definition in self.take_definitions_on(&old) {
            let Definition { kind, table, sql, .. } = &mut definition.item;
            self.budget.work(sql.len())?;
            let before_table = if *kind == Kind::Rule { "TO" } else { "ON" };
            *sql = sql::with_name_after(sql, &[before_table], new, self.dialect());
            *table = Some(new.clone());
            self.add_definition(definition);
        }
        Ok(())
    }

    /// MySQL renames the foreign keys that it named after their table.
    fn rename_numbered_keys(&mut self, id: RelationId, old: &Name) {
        let table = self.relation_mut(id);
        let prefix = format!("{}_ibfk_", old.name);
        let names = table.constraints.items().filter_map(|key| key.name.clone());
        for name in names.filter(|name| name.starts_with(&prefix)).collect::<Vec<_>>() {
            let new = format!("{}_ibfk_{}", table.name.name, &name[prefix.len()..]);
            if let Some(slot) = table.constraints.find(&name) {
                table.constraints.edit(slot, |key| key.name = Some(new));
            }
        }
    }

    /// It is no problem if no column uses the sequence.
    fn rename_sequence(&mut self, sequence: &Object, to: &NewName) -> Result<(), Cause> {
        let old = self.place(&sequence.name);
        let (old_default, new_default) = (next_value(&old), next_value(&self.renamed(&old, to)));
        let tables = match &sequence.table {
            Some(table) => self.find(table)?.into_iter().collect(),
            None => self.visit_relations()?,
        };
        for id in tables {
            let table = self.relation(id);
            let uses_it = |column: &&Column| match &column.default {
                Some(default) => {
                    default.starts_with("nextval(") && default.replacen("('public.", "('", 1) == old_default
                }
                None => column.auto_increment && serial_default(&table.name, &column.name) == old_default,
            };
            let users: Vec<String> = table.columns.items().filter(uses_it).map(|column| column.name.clone()).collect();
            self.budget.visit(table.columns.extent())?;
            for name in users {
                self.relation_mut(id).column_mut(&name)?.default = Some(new_default.clone());
            }
        }
        Ok(())
    }

    /// Indexes move to another schema with their table.
    fn register_indexes_anew(&mut self, id: RelationId, old: &Name) {
        let relation = self.relation(id);
        let names = relation.indexes.items().map(Named::name).chain(relation.constraints.items().map(Named::name));
        let names: Vec<String> = names.flatten().map(Into::into).collect();
        for name in names {
            if self.index_owners.remove(&Name { schema: old.schema.clone(), name: name.clone() }).is_some() {
                self.register_index(id, name);
            }
        }
    }

    fn retarget_foreign_keys(&mut self, old: &Name, new: &Name) -> Result<(), Cause> {
        let referrers = self.referrers_of(old)?;
        for referrer in &referrers {
            let keys = self.relation_mut(*referrer).foreign_keys_mut();
            keys.filter(|key| key.table == *old).for_each(|key| key.table = new.clone());
        }
        let [old, new] = [old, new].map(|name| self.key(name).into_owned());
        self.referrers.remove(&old);
        self.referrers.entry(new).or_default().extend(referrers);
        Ok(())
    }

    pub(super) fn rename_column(&mut self, id: RelationId, from: &str, to: &str, at: &Position) -> Result<(), Cause> {
        let slot = self.relation(id).columns.find(from);
        if self.relation(id).columns.find(to).is_some_and(|other| Some(other) != slot) {
            return Err(Cause::duplicate(Kind::Column, to));
        }
        self.note_outdated_views(id, Some(from), at)?;
        self.budget.work(self.relation(id).column_uses_work())?;
        // A partition may have indexes, though we do not list its columns.
        self.relation_mut(id).rename_column_uses(from, to);
        // A long name in many places makes much text.
        self.budget.work(self.relation(id).column_uses_work())?;
        let slot = slot.ok_or_else(|| Cause::missing(Kind::Column, from))?;
        // MariaDB goes on telling Rails the check's old name.
        let own_check = self.own_check(id, from).filter(|_| !self.is_from_schema_rb());
        let relation = self.relation_mut(id);
        if let Some(check) = own_check {
            relation.constraints.edit(check, |check| check.name = Some(to.into()));
        }
        relation.spell_out_sequences();
        relation.columns.edit(slot, |column| column.name = to.into());
        let (table, dialect) = (relation.name.clone(), self.dialect());
        for referrer in self.referrers_of(&table)? {
            let keys = self.relation_mut(referrer).foreign_keys_mut().filter(|key| key.table == table);
            for name in keys.flat_map(|key| &mut key.references).filter(|name| dialect.is_same_name(name, from)) {
                to.clone_into(name);
            }
        }
        Ok(())
    }

    pub(super) fn rename_index(&mut self, id: RelationId, from: &str, to: &str) -> Result<(), Cause> {
        let to = self.identifier(to);
        self.relation_mut(id).implicit_indexes.retain(|name| name != from);
        let indexes = &mut self.relation_mut(id).indexes;
        match indexes.find(from) {
            Some(slot) => indexes.edit(slot, |index| index.name = Some(to.into())),
            // A key and the index behind it have one name.
            None => self.rename_constraint(id, from, to).map_err(|cause| match cause {
                Cause::Missing { .. } => Cause::missing(Kind::Index, from),
                other => other,
            })?,
        }
        self.register_index(id, to.into());
        Ok(())
    }

    pub(super) fn rename_constraint(&mut self, id: RelationId, from: &str, to: &str) -> Result<(), Cause> {
        let (slot, to) = (self.constraint_slot(id, from)?, self.identifier(to));
        self.relation_mut(id).constraints.edit(slot, |constraint| constraint.name = Some(to.into()));
        // A key and the index behind it have one name.
        if self.relation(id).constraints.get(to).is_some_and(Constraint::has_index) {
            self.register_index(id, to.into());
        }
        Ok(())
    }

    fn rename_definition(&mut self, mut definition: Located<Definition>, to: &NewName) -> Result<(), Cause> {
        let Definition { name, sql, .. } = &mut definition.item;
        self.budget.work(sql.len())?;
        *name = self.renamed(name, to);
        *sql = sql::with_name_after(sql, BEFORE_NAME, name, self.dialect());
        self.add_definition(definition);
        Ok(())
    }

    fn rename_type(&mut self, old: &Name, to: &NewName) -> Result<(), Cause> {
        let new = self.renamed(old, to);
        if self.has_type(&new) {
            return Err(Cause::duplicate(Kind::Type, &new));
        }
        if let Some(values) = self.enums.remove(old) {
            self.enums.insert(new.clone(), values);
        } else {
            let schema = old.schema.as_deref().or(self.default_schema()).map(Into::into);
            let definition = self.take_definition(&Object::new(Kind::Type, Name { schema, ..old.clone() }))?;
            self.rename_definition(definition.ok_or_else(|| Cause::missing(Kind::Type, old))?, to)?;
        }
        let (old_base, new_base) = (Type::name_text(old), Type::name_text(&new));
        for (id, name) in self.columns_of_type(&old_base)? {
            let column = self.relation_mut(id).column_mut(&name)?;
            column.r#type.base.clone_from(&new_base);
            column.spelling = None;
        }
        self.budget.visit(self.definitions.len())?;
        let bases = self.definitions.values_mut().flatten().filter_map(|domain| domain.item.base.as_mut());
        bases.filter(|base| base.base == old_base).for_each(|base| base.base.clone_from(&new_base));
        Ok(())
    }

    fn rename_schema(&mut self, from: &str, to: &str, at: &Position) -> Result<(), Cause> {
        self.schemas.remove(from);
        self.schemas.extend(self.in_schema(Some(to), "").schema);
        let old = self.in_schema(Some(from), "").schema;
        let moved = NewName::Schema(to.into());
        for id in self.visit_relations()? {
            if self.relation(id).name.schema == old {
                self.rename_relation(id, &self.renamed(&self.relation(id).name, &moved), at)?;
            }
        }
        for name in self.types_in(old.as_ref())? {
            self.rename_type(&name, &moved)?;
        }
        let functions = self.definitions.extract_if(.., |key, _| key.kind == Kind::Function && key.name.schema == old);
        let functions: Vec<_> = functions.flat_map(|(_, same_name)| same_name).collect();
        functions.into_iter().try_for_each(|function| self.rename_definition(function, &moved))
    }
}
