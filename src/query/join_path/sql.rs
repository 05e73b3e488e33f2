//! Writes a path as SQL, and as hops for people to read.

use itertools::Itertools;

use super::answer::Hop;
use super::associations::Associations;
use super::graph::Graph;
use super::step::{End, Ends, Step};
use crate::document::{Connection, Document, Model, TableRef};
use crate::query::join_condition::join_condition;
use crate::sql::{Dialect, quote_string};

/// One of a path's tables, with what its columns are qualified by.
struct Joined<'a> {
    table: &'a TableRef<'a>,
    alias: String,
}

/// One step, with its two tables.
struct Join<'a> {
    step: Step<'a>,
    holder: &'a Joined<'a>,
    referenced: &'a Joined<'a>,
}

impl<'a> Join<'a> {
    fn at(&self, end: End) -> &'a Joined<'a> {
        match end {
            End::Holder => self.holder,
            End::Referenced => self.referenced,
        }
    }
}

pub(super) struct Statement<'a> {
    graph: &'a Graph<'a>,
    steps: &'a [Step<'a>],
    /// One more than there are steps.
    tables: Vec<Joined<'a>>,
    dialect: Dialect,
}

impl<'a> Statement<'a> {
    pub(super) fn new(graph: &'a Graph<'a>, connection: &Connection, steps: &'a [Step<'a>]) -> Self {
        let start = steps.first().map(|step| graph.origin(*step));
        let mut tables: Vec<Joined> = Vec::new();
        for node in start.into_iter().chain(steps.iter().map(|step| graph.destination(*step))) {
            let table = graph.table(node);
            // A table that comes twice, or shares its name with one of another schema, needs an alias.
            let alias = match tables.iter().filter(|earlier| earlier.table.name == table.name).count() {
                0 => table.name.clone(),
                earlier => format!("{}_{}", table.name, earlier + 1),
            };
            tables.push(Joined { table, alias });
        }
        Self { graph, steps, tables, dialect: Dialect::of_driver(connection.driver_name()) }
    }

    pub(super) fn tables(&self) -> impl Iterator<Item = &TableRef<'a>> {
        self.tables.iter().map(|joined| joined.table)
    }

    fn joins(&self) -> impl Iterator<Item = Join<'_>> {
        self.steps.iter().zip(self.tables.iter().tuple_windows()).map(|(&step, (left, reached))| match step.towards {
            End::Referenced => Join { step, holder: left, referenced: reached },
            End::Holder => Join { step, holder: reached, referenced: left },
        })
    }

    pub(super) fn hops(&self) -> Vec<Hop> {
        self.joins().map(|join| self.hop(&join)).collect()
    }

    fn hop(&self, join: &Join) -> Hop {
        let link = self.graph.edge(join.step).link;
        let keys = join_condition(&join.holder.alias, &link.from.columns, &join.referenced.alias, &link.to.columns);
        let conditions = self.conditions(join, |joined, column| format!("{}.{column}", joined.alias));
        let foreign_key = join.holder.table.foreign_keys.iter().find(|key| Some(&key.id) == link.foreign_key.as_ref());
        Hop {
            to: join.at(join.step.towards).table.full_name().into(),
            on: std::iter::once(keys).chain(conditions).join(" AND "),
            multiplies_rows: self.graph.multiplies(join.step),
            unenforced: foreign_key.is_none_or(|key| key.extensions.rails.not_enforced),
        }
    }

    /// What a join asks besides equal keys: a polymorphic key's type, and the conditions of a scope.
    fn conditions(&self, join: &Join, write_column: impl Fn(&Joined, &str) -> String) -> Vec<String> {
        let mut written = Vec::new();
        for end in [End::Holder, End::Referenced] {
            for condition in self.graph.conditions(join.step, end) {
                let column = write_column(join.at(end), condition.column);
                written.push(format!("{column} = {}", quote_string(condition.value, self.dialect)));
            }
        }
        written
    }

    /// `FROM … JOIN …`. `named` are the models by which the two ends were named.
    pub(super) fn sql(&self, named: Ends<Option<&Model>>, document: &Document, associations: &Associations) -> String {
        let (Some(first), Some(last)) = (self.tables.first(), self.tables.last()) else { return String::new() };
        let mut sql = format!("FROM {}", self.table_with_alias(first));
        for join in self.joins() {
            sql += &format!(" JOIN {} ON {}", self.table_with_alias(join.at(join.step.towards)), self.on(&join));
        }
        let of_subclass = |model: Option<&Model>, joined| self.of_subclass(model?, joined, document, associations);
        let subclass_conditions =
            of_subclass(named.from, first).into_iter().chain(of_subclass(named.to, last)).join(" AND ");
        if !subclass_conditions.is_empty() {
            sql += &format!(" WHERE {subclass_conditions}");
        }
        sql
    }

    fn table_with_alias(&self, Joined { table, alias }: &Joined) -> String {
        let name = table.schema.iter().chain([&table.name]).map(|part| self.dialect.quote(part)).join(".");
        if *alias == table.name { name } else { format!("{name} {}", self.dialect.quote(alias)) }
    }

    fn column(&self, joined: &Joined, name: &str) -> String {
        format!("{}.{}", self.dialect.quote(&joined.alias), self.dialect.quote(name))
    }

    fn on(&self, join: &Join) -> String {
        let link = self.graph.edge(join.step).link;
        let pairs = link.from.columns.iter().zip(&link.to.columns);
        let keys = pairs.map(|(key, referenced)| self.equality(join, key, referenced));
        keys.chain(self.conditions(join, |joined, column| self.column(joined, column))).join(" AND ")
    }

    /// PostgreSQL refuses to compare, say, a polymorphic key of text with an integer.
    fn equality(&self, join: &Join, key: &str, referenced: &str) -> String {
        let connection = join.holder.table.connection;
        let (left, right) = (self.column(join.holder, key), self.column(join.referenced, referenced));
        if connection.is_postgresql()
            && let Some(key) = join.holder.table.column(key)
            && let Some(referenced) = join.referenced.table.column(referenced)
            && !connection.type_of(key).is_comparable_with(connection.type_of(referenced))
        {
            format!("CAST({left} AS text) = CAST({right} AS text)")
        } else {
            format!("{left} = {right}")
        }
    }

    /// The rows of a subclass are those of its own type and its descendants'.
    fn of_subclass(
        &self,
        model: &Model,
        joined: &Joined,
        document: &Document,
        associations: &Associations,
    ) -> Option<String> {
        let column = model.rails().inheritance_column.as_ref()?;
        let descends = |other: &Model| other.lineage(&associations.models).any(|ancestor| ancestor.id == model.id);
        let family = document.models.iter().filter(|other| other.tables == model.tables && descends(other));
        let stored_names = family.map(|member| member.rails().sti_name.as_ref().unwrap_or(&member.class_name));
        let listed = stored_names.map(|name| quote_string(name, self.dialect)).join(", ");
        Some(format!("{} IN ({listed})", self.column(joined, column)))
    }
}
