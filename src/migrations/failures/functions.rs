//! PostgreSQL's functions: those that an index may call, and what keeps one from being dropped.

use super::failure::{Dependent, Failure, Needed, Place};
use super::scene::{Scene, Verdict};
use crate::catalog::{Column, Definition, Index, Kind, Object, Relation};
use crate::sql::{self, Dialect, Name};

/// Those of PostgreSQL's own that are commonly tried in an index, and are immutable for no arguments.
const NOT_IMMUTABLE: [&str; 10] = [
    "array_to_string",
    "clock_timestamp",
    "concat",
    "concat_ws",
    "format",
    "now",
    "random",
    "statement_timestamp",
    "to_char",
    "transaction_timestamp",
];
/// The same, without brackets.
const CURRENT_TIME: [&str; 3] = ["current_date", "current_timestamp", "localtimestamp"];

fn expressions_of(index: &Index) -> impl Iterator<Item = &String> {
    index.parts.iter().filter(|part| part.is_expression).map(|part| &part.text).chain(&index.predicate)
}

impl Scene<'_> {
    pub(super) fn check_index_is_immutable(self, index: &Index) -> Verdict {
        expressions_of(index).try_for_each(|sql| self.check_is_immutable(sql))
    }

    pub(super) fn check_is_immutable(self, expression: &str) -> Verdict {
        if !self.is_on(Dialect::Postgres) {
            return Ok(());
        }
        let is_built_in = |function: &Name| {
            function.schema.is_none() && self.catalog.definitions_named(Kind::Function, function).is_empty()
        };
        let mut called = sql::functions_called(expression, Dialect::Postgres).into_iter().filter(is_built_in);
        let function = called.find(|own| NOT_IMMUTABLE.contains(&&*own.name)).map(|own| own.name);
        let word = || CURRENT_TIME.into_iter().find(|word| sql::has_keyword(expression, word, Dialect::Postgres));
        self.fails_if(function.or_else(|| word().map(String::from)).map(Failure::NotImmutable))
    }

    /// Of several functions of one name, we cannot say which is called.
    pub(super) fn drop_function(self, object: &Object) -> Verdict {
        let [function] = self.catalog.definitions_named(Kind::Function, &object.name)[..] else { return Ok(()) };
        if !self.is_on(Dialect::Postgres) || (object.arguments.is_some() && object.arguments != function.arguments) {
            return Ok(());
        }
        let is_it = |called: &Name| self.catalog.full_name(called) == function.name;
        let as_dependent = |trigger: &Definition| {
            Some(Dependent::Trigger { table: trigger.table.clone()?, name: trigger.name.name.clone() })
        };
        let by = self.catalog.triggers_calling(is_it).find_map(as_dependent).or_else(|| self.caller(is_it));
        self.fails_if(by.map(|by| Failure::Needed { what: Needed::Function(function.name.clone()), by }))
    }

    /// A column or an index that calls a function.
    pub(super) fn caller(self, is_it: impl Fn(&Name) -> bool) -> Option<Dependent> {
        let calls_it = |sql: &String| sql::functions_called(sql, Dialect::Postgres).iter().any(&is_it);
        let computes_with_it = |column: &&Column| {
            column.default.iter().chain(column.generated.as_ref().map(|how| &how.expression)).any(calls_it)
        };
        let column_of = |table: &Relation| {
            table.columns.items().find(computes_with_it).map(|column| Dependent::Column(Place::of(table, &column.name)))
        };
        self.catalog
            .relations()
            .find_map(column_of)
            .or_else(|| self.index_with(|index| expressions_of(index).any(calls_it)))
    }

    pub(super) fn index_with(self, is_it: impl Fn(&Index) -> bool) -> Option<Dependent> {
        self.catalog.relations().find_map(|table| {
            let name = table.indexes.items().find(|index| is_it(index))?.name.clone()?;
            Some(Dependent::Index { table: table.name.clone(), name })
        })
    }
}
