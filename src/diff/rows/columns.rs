//! A changed table's columns, and what the rows have in each.

use rustc_hash::FxHashMap;

use crate::diff::types::Encoding;
use crate::document::{Both, Column, Connection, Constraint, DefaultKind, Table};
use crate::sql::{Condition, Dialect, Expression};
use crate::text::words;

/// From the most lenient to the strictest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::diff) enum Nulls {
    #[default]
    Allowed,
    /// By a check that is not validated, so older rows may still have them.
    RefusedInWrites,
    Refused,
}

impl Nulls {
    pub(in crate::diff) fn under_check(check: &Constraint) -> Self {
        if check.extensions.rails.not_valid { Self::RefusedInWrites } else { Self::Refused }
    }
}

/// What rows have in a column that the running code does not know.
pub(super) enum Filling<'a> {
    Null,
    /// A literal, or an expression such as `now()` that gives all existing rows one value.
    Same(&'a str),
    Distinct,
    Generated(&'a str),
}

/// A name may be in any case that the database takes.
pub(in crate::diff) struct Columns<'a> {
    pub connection: &'a Connection,
    pub dialect: Dialect,
    by_name: FxHashMap<String, Entry<'a>>,
    table_encodings: Both<Encoding<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Entry<'a> {
    columns: Both<Option<&'a Column>>,
    nulls: Both<Nulls>,
}

impl<'a> Columns<'a> {
    pub(in crate::diff) fn new(connection: &'a Connection, tables: Both<&'a Table>) -> Self {
        let dialect = Dialect::of_driver(connection.driver_name());
        let nulls = tables.map(|table| nulls_by_column(table, dialect));
        let named = tables.map(|table| table.columns.iter().map(|column| (dialect.fold(&column.name), column)));
        let entries = named.by_key().into_iter().map(|(name, columns)| {
            let nulls = nulls.as_ref().map(|nulls| nulls.get(&name).copied().unwrap_or_default());
            (name, Entry { columns, nulls })
        });
        Self { connection, dialect, by_name: entries.collect(), table_encodings: Encoding::of_tables(tables) }
    }

    fn entry(&self, name: &str) -> Entry<'a> {
        self.by_name.get(&self.dialect.fold(name)).copied().unwrap_or_default()
    }

    pub(in crate::diff) fn get(&self, name: &str) -> Both<Option<&'a Column>> {
        self.entry(name).columns
    }

    pub(in crate::diff) fn nulls(&self, name: &str) -> Both<Nulls> {
        self.entry(name).nulls
    }

    pub(in crate::diff) fn encodings(&self, columns: Both<&'a Column>) -> Both<Encoding<'a>> {
        self.table_encodings.zip_with(columns, |table, column| table.of_column(column, self.connection.is_mysql()))
    }

    /// Whether a row may have null in it after the change. If it has become NOT NULL, that is reported by itself.
    pub(in crate::diff) fn may_be_null(&self, name: &str) -> bool {
        let Entry { columns, nulls } = self.entry(name);
        match (columns.base, columns.target) {
            (_, Some(column)) if !column.nullable => false,
            (None, Some(added)) => added.default.is_none(),
            (Some(old), Some(new)) if old.fills_itself() && !new.fills_itself() => true,
            _ => nulls.base != Nulls::Refused,
        }
    }

    /// Whether it is generated, and can come to null.
    pub(in crate::diff) fn may_generate_null(&self, column: &Column) -> bool {
        let expression = column.generated.as_ref().and_then(|found| Expression::parse(&found.expression, self.dialect));
        expression.is_some_and(|expression| expression.may_be_null(&|name| self.may_be_null(name)))
    }

    /// Nothing unless the column is new.
    pub(super) fn filling(&self, name: &str) -> Option<Filling<'a>> {
        let Both { base: None, target: Some(added) } = self.get(name) else { return None };
        Some(match (&added.generated, &added.default) {
            (Some(generated), _) => Filling::Generated(&generated.expression),
            _ if added.is_numbered() => Filling::Distinct,
            (_, Some(default)) if default.kind == DefaultKind::Literal || is_one_value(&default.value) => {
                Filling::Same(&default.value)
            }
            (_, Some(_)) => Filling::Distinct,
            (_, None) => Filling::Null,
        })
    }
}

/// It calls no function, or only asks for the time. Any other function is taken to make a token or an id.
fn is_one_value(default: &str) -> bool {
    let default = default.to_lowercase();
    let asks_for_time = words(&default).any(|word| word == "now" || word.starts_with("current_"));
    let differs_by_row = ["rand", "uuid", "nextval"].iter().any(|part| default.contains(part));
    (!default.contains('(') || asks_for_time) && !differs_by_row
}

fn nulls_by_column(table: &Table, dialect: Dialect) -> FxHashMap<String, Nulls> {
    let not_null = table.columns.iter().filter(|column| !column.nullable);
    let mut nulls: FxHashMap<String, Nulls> =
        not_null.map(|column| (dialect.fold(&column.name), Nulls::Refused)).collect();
    for check in &table.constraints {
        let Some(expression) = &check.expression else { continue };
        for column in Condition::of(expression, dialect).columns_refusing_null() {
            let strictest = nulls.entry(column).or_default();
            *strictest = Nulls::under_check(check).max(*strictest);
        }
    }
    nulls
}
