//! Writes a path as SQL, and as hops for people to read.

use itertools::Itertools;

use super::answer::Hop;
use super::graph::Graph;
use super::simple_scope::{Restriction, Test};
use super::step::{End, Step};
use crate::document::rails::Stored;
use crate::document::{Connection, TableRef};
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

    pub(super) fn tables(&self) -> Vec<&'a TableRef<'a>> {
        self.tables.iter().map(|joined| joined.table).collect()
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

    /// `FROM …`, each `JOIN …` and perhaps `WHERE …`. `restrictions` are those of each table.
    pub(super) fn clauses(&self, restrictions: &[Vec<Restriction>]) -> Vec<String> {
        let Some((first, of_first)) = self.tables.first().zip(restrictions.first()) else { return Vec::new() };
        let mut clauses = vec![format!("FROM {}", self.table_with_alias(first))];
        for (join, own) in self.joins().zip(&restrictions[1..]) {
            let reached = join.at(join.step.towards);
            let on = std::iter::once(self.on(&join)).chain(self.restrictions(reached, own));
            clauses.push(format!("JOIN {} ON {}", self.table_with_alias(reached), on.format(" AND ")));
        }
        let of_first = self.restrictions(first, of_first);
        if !of_first.is_empty() {
            clauses.push(format!("WHERE {}", of_first.join(" AND ")));
        }
        clauses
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

    fn restrictions(&self, joined: &Joined, restrictions: &[Restriction]) -> Vec<String> {
        let written = |Restriction { column, test }: &Restriction| {
            Some(format!("{} {}", self.column(joined, column), self.test(test)?))
        };
        restrictions.iter().filter_map(written).collect()
    }

    fn test(&self, test: &Test) -> Option<String> {
        let (values, not, operator) = match test {
            Test::OneOf(values) => (values, "", "="),
            Test::NoneOf(values) => (values, "NOT ", "<>"),
            Test::Any => return None,
        };
        Some(match &values[..] {
            [Stored::Null] => format!("IS {not}NULL"),
            [one] => format!("{operator} {}", self.literal(one)),
            several => format!("{not}IN ({})", several.iter().map(|value| self.literal(value)).join(", ")),
        })
    }

    fn literal(&self, value: &Stored) -> String {
        match value {
            Stored::Text(text) => quote_string(text, self.dialect),
            // SQL Server has no TRUE, and takes it as a string, as the standard's casts do.
            Stored::Boolean(flag) if self.dialect == Dialect::Unknown => format!("'{flag}'"),
            other => other.to_string().to_uppercase(),
        }
    }
}
