//! One table or view, and the changes that reach no further than it.

use super::budget::{Cost, Limit};
use super::default_names::{is_default_name, primary_key_name, serial_default, usual_name};
use super::named_list::{NamedList, Slot};
use super::operation::{Change, Place};
use super::parts::{Column, ColumnUses, Constraint, ForeignKey, Index, Kind, Rule, TableOptions, View};
use super::position::{Located, Position};
use super::problem::Cause;
use crate::limits::COLUMNS;
use crate::sql::{self, Charset, Dialect, Name};

/// Tables and views share their names, and both can have indexes and triggers.
#[derive(Clone)]
pub(crate) struct Relation {
    pub name: Name,
    pub at: Position,
    /// A view's columns are not known.
    pub view: Option<View>,
    pub options: TableOptions,
    pub columns: NamedList<Column>,
    pub indexes: NamedList<Index>,
    pub constraints: NamedList<Constraint>,
    /// The indexes that MySQL made for foreign keys, and drops when another can serve.
    pub(super) implicit_indexes: Vec<String>,
    dialect: Dialect,
}

impl Relation {
    pub(super) fn new(name: Name, at: Position, dialect: Dialect) -> Self {
        let ignores_case = dialect.ignores_case();
        Self {
            name,
            at,
            view: None,
            options: TableOptions::default(),
            columns: NamedList::new(ignores_case),
            indexes: NamedList::new(ignores_case),
            constraints: NamedList::new(ignores_case),
            implicit_indexes: Vec::new(),
            dialect,
        }
    }

    pub(crate) fn kind(&self) -> Kind {
        if self.view.is_some() { Kind::View } else { Kind::Table }
    }

    pub(crate) fn primary_key(&self) -> &[String] {
        let key = self.constraints.items().find_map(|constraint| match &constraint.rule {
            Rule::PrimaryKey(columns) => Some(&columns[..]),
            _ => None,
        });
        key.unwrap_or_default()
    }

    /// Each with the path of the file that defines it.
    pub(crate) fn columns_with_files(&self) -> impl Iterator<Item = (&Column, &str)> {
        self.columns.iter().map(|column| (&column.item, &*column.at.file))
    }

    /// On MySQL. Nothing if it is the database's.
    pub(crate) fn charset_of<'a>(&'a self, column: &'a Column) -> Option<Charset<'a>> {
        let named = || column.charset.as_deref().or(self.options.charset.as_deref()).map(Charset::named);
        column.collation.as_deref().and_then(Charset::of_collation).or_else(named)
    }

    pub(super) fn foreign_keys_mut(&mut self) -> impl Iterator<Item = &mut ForeignKey> {
        self.constraints.items_mut().filter_map(|constraint| match &mut constraint.rule {
            Rule::ForeignKey(key) => Some(key),
            _ => None,
        })
    }

    /// The work of going through its constraints.
    pub(super) fn constraints_work(&self) -> usize {
        self.constraints.extent() + self.constraints.items().map(Constraint::cost).sum::<Cost>().work()
    }

    /// The work of going through all that can name one of its columns.
    pub(super) fn column_uses_work(&self) -> usize {
        let generated = self.columns.items().filter(|column| column.generated.is_some()).map(Column::cost);
        let cost: Cost = self.indexes.items().map(Index::cost).chain(generated).sum();
        let partition_by = self.options.partition_by.as_ref().map_or(0, String::len);
        self.columns.extent() + self.indexes.extent() + cost.work() + partition_by + self.constraints_work()
    }

    pub(super) fn column_mut(&mut self, name: &str) -> Result<&mut Column, Cause> {
        self.columns.get_mut(name).map(|located| &mut located.item).ok_or_else(|| Cause::missing(Kind::Column, name))
    }

    pub(super) fn column_slot(&self, name: &str) -> Result<Slot, Cause> {
        self.columns.find(name).ok_or_else(|| Cause::missing(Kind::Column, name))
    }

    /// The constraint that has no name of its own, and that the database or Rails calls so.
    pub(super) fn unnamed_constraint(&self, name: &str) -> Option<Slot> {
        self.constraints.find_by(|constraint| is_default_name(name, &self.name, constraint))
    }

    /// Not those of a view, or of a partition that has only its parent's.
    pub(crate) fn lists_columns(&self) -> bool {
        self.view.is_none() && (self.options.partition.is_none() || self.columns.len() > 0)
    }

    /// By its own name, or by the one that it gets for want of one.
    pub(crate) fn constraint(&self, name: &str) -> Option<&Constraint> {
        let unnamed = || self.constraints.items().find(|constraint| is_default_name(name, &self.name, constraint));
        self.constraints.get(name).or_else(unnamed)
    }

    /// A name that finds one of its constraints.
    pub(crate) fn name_of(&self, constraint: &Constraint) -> String {
        constraint.name.clone().unwrap_or_else(|| usual_name(&self.name, &constraint.rule))
    }

    /// Takes what a change adds as it is, with none of what a database adds to that.
    pub(crate) fn sketch(&mut self, change: &Change) {
        let at = self.at.clone();
        match change {
            Change::AddColumn { column, .. } => self.columns.push(Located { at, item: (**column).clone() }),
            Change::AddIndex(index) => self.indexes.push(Located { at, item: (**index).clone() }),
            Change::AddConstraint(constraint) => self.constraints.push(Located { at, item: (**constraint).clone() }),
            _ => {}
        }
    }

    pub(crate) fn foreign_keys(&self) -> impl Iterator<Item = (&Constraint, &ForeignKey)> {
        self.constraints.items().filter_map(|constraint| match &constraint.rule {
            Rule::ForeignKey(key) => Some((constraint, key)),
            _ => None,
        })
    }

    pub(super) fn has_key_named(&self, name: &str) -> bool {
        self.indexes.find(name).is_some() || self.constraints.find(name).is_some()
    }

    /// With how many of its indexes, the primary key among them, MySQL can check a foreign key on some columns.
    pub(crate) fn indexes_serving(&self, columns: &[String]) -> usize {
        let primary_key = Index::on(self.primary_key());
        self.indexes.items().chain([&primary_key]).filter(|index| index.serves_key(columns)).count()
    }

    /// Whether it has what a change adds, or lacks what a change drops.
    pub(crate) fn has_done(&self, change: &Change) -> bool {
        match change {
            Change::AddColumn { column, .. } => self.columns.find(&column.name).is_some(),
            Change::AddIndex(index) => index.name.as_ref().is_some_and(|name| self.indexes.find(name).is_some()),
            Change::AddConstraint(new) => match &new.rule {
                // Rails knows a foreign key by what it joins.
                Rule::ForeignKey(new) => {
                    self.foreign_keys().any(|(_, key)| key.columns == new.columns && key.table.name == new.table.name)
                }
                _ => new.name.as_ref().is_some_and(|name| self.constraint(name).is_some()),
            },
            Change::DropColumn { name, .. } => self.columns.find(name).is_none(),
            Change::DropIndex(name) => self.indexes.find(name).is_none(),
            _ => false,
        }
    }

    pub(super) fn add_column(&mut self, mut new: Located<Column>, place: Option<&Place>) -> Result<(), Cause> {
        if let Some(known) = self.columns.get_mut(&new.item.name).filter(|known| known.item.name == new.item.name) {
            // A column that a table both inherits and defines is one column.
            if new.item.inherited {
                return Ok(());
            } else if !known.item.inherited {
                return Err(Cause::duplicate(Kind::Column, &new.item.name));
            }
            new.item.not_null |= known.item.not_null;
            new.item.default = new.item.default.or(known.item.default.take());
            *known = new;
            return Ok(());
        }
        if self.columns.len() >= COLUMNS {
            return Err(Limit::Columns.into());
        }
        match place {
            Some(Place::First) => self.columns.insert(None, new),
            Some(Place::After(other)) => self.columns.insert(Some(self.column_slot(other)?), new),
            Some(Place::Before(_)) | None => self.columns.push(new),
        }
        Ok(())
    }

    pub(super) fn add_constraint(&mut self, new: Located<Constraint>) {
        // A table's own copy of a check that it inherits is the same check.
        if !self.options.inherits.is_empty()
            && let Some(slot) = new.item.name.as_ref().and_then(|name| self.constraints.find(name))
        {
            self.constraints.remove(slot);
        }
        self.constraints.push(new);
    }

    /// A sequence keeps its name when its table or its column gets another.
    pub(super) fn spell_out_sequences(&mut self) {
        for column in self.columns.items_mut().filter(|_| self.dialect == Dialect::Postgres) {
            if column.auto_increment && column.default.is_none() && column.identity.is_none() {
                column.default = Some(serial_default(&self.name, &column.name));
            }
        }
    }

    /// A primary key keeps its name when its table gets another.
    pub(super) fn spell_out_primary_key(&mut self) -> Option<String> {
        let is_unnamed_key = |key: &Constraint| key.name.is_none() && matches!(key.rule, Rule::PrimaryKey(_));
        let slot = self.constraints.find_by(is_unnamed_key).filter(|_| self.dialect == Dialect::Postgres)?;
        let name = primary_key_name(&self.name);
        self.constraints.edit(slot, |key| key.name = Some(name.clone()));
        Some(name)
    }

    /// Puts the new name into its indexes, constraints and expressions.
    pub(super) fn rename_column_uses(&mut self, from: &str, to: &str) {
        let dialect = self.dialect;
        let generated = self.columns.items_mut().filter_map(|column| Some(&mut column.generated.as_mut()?.expression));
        let expressions = generated.chain(&mut self.options.partition_by).collect();
        let of_indexes = self.indexes.items_mut().map(Index::column_uses);
        let of_constraints = self.constraints.items_mut().map(Constraint::column_uses);
        for uses in of_indexes.chain(of_constraints).chain([ColumnUses { names: Vec::new(), expressions }]) {
            for name in uses.names.into_iter().filter(|name| dialect.is_same_name(name, from)) {
                to.clone_into(name);
            }
            for expression in uses.expressions {
                *expression = sql::rename_column(expression, from, to, dialect);
            }
        }
    }

    /// PostgreSQL drops every index and constraint that uses a dropped column. MySQL, and Rails on SQLite, take it
    /// out of an index or a key, and drop only one that has no other.
    pub(super) fn drop_column_uses(&mut self, column: &str) {
        let dialect = self.dialect;
        let shrinks = matches!(dialect, Dialect::MySql | Dialect::Sqlite);
        let is_it = |name: &str| dialect.is_same_name(name, column);
        let is_among = |uses: ColumnUses| {
            uses.names.iter().any(|name| is_it(name))
                || uses.expressions.iter().any(|expression| sql::names_column(expression, column, dialect))
        };
        let keeps_index = |index: &mut Index| {
            index.parts.retain(|part| !shrinks || part.is_expression || !is_it(&part.text));
            !index.parts.is_empty() && !is_among(index.column_uses())
        };
        self.indexes.retain(keeps_index);
        self.constraints.retain(|constraint| match &mut constraint.rule {
            Rule::Unique(index) => keeps_index(index),
            Rule::PrimaryKey(columns) if shrinks => {
                columns.retain(|name| !is_it(name));
                !columns.is_empty()
            }
            _ => !is_among(constraint.column_uses()),
        });
    }

    /// The generated columns that are computed from a column.
    pub(super) fn columns_generated_from(&self, name: &str) -> Vec<String> {
        let uses_it = |column: &&Column| {
            column.generated.as_ref().is_some_and(|how| sql::names_column(&how.expression, name, self.dialect))
        };
        self.columns.items().filter(uses_it).map(|column| column.name.clone()).collect()
    }
}

impl ForeignKey {
    /// The columns that it refers to in its table.
    pub(crate) fn targets<'a>(&'a self, target: &'a Relation) -> &'a [String] {
        if self.references.is_empty() { target.primary_key() } else { &self.references }
    }
}
