//! Adding indexes and constraints, with the names and the indexes that the database adds by itself.

use super::budget::Limit;
use super::default_names::{self, postgres_identifier};
use super::named_list::Slot;
use super::parts::{Column, Constraint, Index, Kind, Rule};
use super::position::{Located, Position};
use super::problem::Cause;
use super::relation::Relation;
use super::state::{Catalog, RelationId};
use crate::sql::{Charset, Dialect, Engine};

impl Catalog {
    /// A new name as the database keeps it.
    pub(super) fn identifier<'a>(&self, name: &'a str) -> &'a str {
        if self.basis.is_some() && self.dialect() == Dialect::Postgres { postgres_identifier(name) } else { name }
    }

    pub(super) fn add_index(&mut self, id: RelationId, mut index: Index, at: &Position) -> Result<(), Limit> {
        let table = self.relation(id);
        index.name = match &index.name {
            Some(name) => Some(self.identifier(name).into()),
            None if self.basis.is_none() => None,
            None => default_names::index_name(&table.name, &index, self.dialect(), |name| table.has_key_named(name)),
        };
        if let [part] = &mut index.parts[..]
            && let Some(column) = table.columns.get(&part.text)
        {
            part.length =
                part.length.or(self.implied_length(table, column).filter(|_| !index.unique && index.method.is_none()));
        }
        self.drop_implicit_indexes(id, &index)?;
        if let Some(name) = &index.name {
            self.register_index(id, name.clone());
        }
        self.relation_mut(id).indexes.push(Located { at: at.clone(), item: index });
        Ok(())
    }

    /// MariaDB indexes as much of a lone `text` or `blob` as an index can hold.
    fn implied_length(&self, table: &Relation, column: &Column) -> Option<u32> {
        const INDEX_BYTES: u64 = 3072;
        let is_large = column.r#type.is_large() && !column.r#type.base.starts_with("tiny");
        if !is_large || self.basis.is_none() || self.engine != Some(Engine::MariaDb) {
            return None;
        }
        let charset = table.charset_of(column).unwrap_or(Charset::UTF8MB4);
        let bytes = if column.r#type.has_charset() { charset.most_bytes_for(charset) } else { 1 };
        (INDEX_BYTES / bytes).try_into().ok()
    }

    /// The same, for the indexes of a column that has just got its type.
    pub(super) fn shorten_indexes(&mut self, id: RelationId, column: &str) -> Result<(), Limit> {
        let table = self.relation(id);
        let Some(length) = table.columns.get(column).and_then(|column| self.implied_length(table, column)) else {
            return Ok(());
        };
        self.budget.visit(self.relation(id).indexes.extent())?;
        for index in self.relation_mut(id).indexes.items_mut().filter(|index| !index.unique && index.method.is_none()) {
            if let [part] = &mut index.parts[..]
                && part.text == column
            {
                part.length.get_or_insert(length);
            }
        }
        Ok(())
    }

    /// Drops the indexes that MySQL made for the foreign keys which a new index serves.
    fn drop_implicit_indexes(&mut self, id: RelationId, new: &Index) -> Result<(), Limit> {
        self.budget.visit(self.relation(id).implicit_indexes.len())?;
        for name in self.relation(id).implicit_indexes.clone() {
            if self.relation(id).indexes.get(&name).is_none_or(|implicit| new.serves_key(&implicit.columns())) {
                self.drop_index(id, &name);
            }
        }
        Ok(())
    }

    pub(super) fn add_constraint(&mut self, id: RelationId, mut new: Constraint, at: &Position) -> Result<(), Cause> {
        let (table, given_name) = (self.relation(id), new.name.take());
        new.name = match &given_name {
            Some(name) => Some(self.identifier(name).into()),
            None if self.basis.is_none() => None,
            None => {
                default_names::constraint_name(&table.name, &new.rule, self.dialect(), |name| table.has_key_named(name))
            }
        };
        match (&mut new.rule, &new.name) {
            (Rule::ForeignKey(key), _) => {
                // The search path may be another by the end of the file, and the target need not exist yet.
                key.table = self.resolve(&key.table)?;
                self.referrers.entry(self.key(&key.table).into_owned()).or_default().insert(id);
                if self.basis.is_some() && self.dialect() == Dialect::MySql {
                    self.index_foreign_key(id, Index { name: given_name, ..Index::on(&key.columns) }, at)?;
                }
            }
            (Rule::PrimaryKey(columns), None) => {
                self.drop_implicit_indexes(id, &Index::on(columns))?;
                if self.dialect() == Dialect::Postgres {
                    self.register_index(id, default_names::primary_key_name(&self.relation(id).name));
                }
            }
            (Rule::PrimaryKey(_) | Rule::Unique(_) | Rule::Exclusion(_), Some(name)) => {
                self.register_index(id, name.clone());
            }
            _ => {}
        }
        self.relation_mut(id).add_constraint(Located { at: at.clone(), item: new });
        Ok(())
    }

    /// MySQL indexes a foreign key that no index serves. That index outlives the key.
    fn index_foreign_key(&mut self, id: RelationId, index: Index, at: &Position) -> Result<(), Limit> {
        self.budget.work(self.relation(id).column_uses_work())?;
        // It replaces an earlier one that was made for the same columns.
        self.drop_implicit_indexes(id, &index)?;
        if self.relation(id).indexes_serving(&index.columns()) == 0 {
            self.add_index(id, index, at)?;
            let table = self.relation_mut(id);
            table.implicit_indexes.extend(table.indexes.items().last().and_then(|added| added.name.clone()));
        }
        Ok(())
    }

    pub(super) fn adopt_index(
        &mut self,
        id: RelationId,
        index: &str,
        mut constraint: Constraint,
        at: &Position,
    ) -> Result<(), Cause> {
        let indexes = &mut self.relation_mut(id).indexes;
        let adopted = indexes.find(index).and_then(|slot| indexes.remove(slot));
        let adopted = adopted.ok_or_else(|| Cause::missing(Kind::Index, index))?.item;
        constraint.name = constraint.name.or(adopted.name.clone());
        constraint.rule = match constraint.rule {
            Rule::PrimaryKey(_) => Rule::PrimaryKey(adopted.columns()),
            _ => Rule::Unique(Index { name: None, method: None, ..adopted }),
        };
        self.add_constraint(id, constraint, at)
    }

    /// MariaDB's check on one column, such as that of JSON, is a part of the column and has its name.
    pub(super) fn own_check(&self, id: RelationId, column: &str) -> Option<Slot> {
        let constraints = &self.relation(id).constraints;
        let is_check = constraints.get(column).is_some_and(|found| matches!(found.rule, Rule::Check { .. }));
        constraints.find(column).filter(|_| is_check && self.engine == Some(Engine::MariaDb))
    }
}
