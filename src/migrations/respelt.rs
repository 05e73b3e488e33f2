//! The SQL that migrations have put into a PostgreSQL table, as the server will write it back into the dump.

use rustc_hash::FxHashMap;

use crate::document::rails::Format;
use crate::document::{Connection, DefaultKind, Table};
use crate::sql::{Deparser, Dialect, Interval, IntervalStyle, Literal, Parentheses};

/// What goes for all of a database's tables.
pub(super) struct Spelling {
    /// The app's types and functions, where the dump writes them with their schema.
    qualified: Vec<String>,
    intervals: IntervalStyle,
    of_checks: Parentheses,
}

impl Spelling {
    pub(super) fn of(connection: &Connection) -> Self {
        let rails = connection.rails();
        if rails.format == Some(Format::Ruby) {
            let intervals = if rails.rules < Some([6, 1]) { IntervalStyle::Postgres } else { IntervalStyle::Iso8601 };
            return Self { qualified: Vec::new(), intervals, of_checks: Parentheses::Few };
        }
        let functions = rails.functions.iter().map(|function| function.name.split('(').next().unwrap_or_default());
        let qualified = rails.enums.iter().map(|r#enum| &*r#enum.name).chain(functions).map(String::from).collect();
        Self { qualified, intervals: IntervalStyle::Postgres, of_checks: Parentheses::All }
    }

    /// `types` are those of its columns, by name.
    pub(super) fn respell(&self, table: &mut Table, types: &FxHashMap<String, String>) {
        let column_type = |name: &str| types.get(name).cloned();
        let schema_of = |name: &str| self.qualified.iter().any(|own| own == name).then(|| "public".into());
        let respell = |sql: &mut String, parentheses| {
            let server =
                Deparser { column_type: &column_type, schema_of: &schema_of, intervals: self.intervals, parentheses };
            if let Some(respelt) = server.rewrite(sql) {
                *sql = respelt;
            }
        };
        for index in table.indexes.iter_mut().filter(|index| index.extensions.rails.file.is_some()) {
            let parts = index.parts.iter_mut().filter_map(|part| part.expression.as_mut());
            parts.chain(&mut index.predicate).for_each(|sql| respell(sql, Parentheses::All));
        }
        for check in table.constraints.iter_mut().filter(|check| check.extensions.rails.file.is_some()) {
            check.expression.iter_mut().for_each(|sql| respell(sql, self.of_checks));
        }
        for column in table.columns.iter_mut().filter(|column| column.rails().file.is_some()) {
            column.generated.iter_mut().for_each(|generated| respell(&mut generated.expression, Parentheses::All));
            match &mut column.default {
                Some(default) if default.kind != DefaultKind::Literal => respell(&mut default.value, Parentheses::All),
                Some(default) if types[&column.name] == "interval" => self.respell_interval(&mut default.value),
                _ => {}
            }
        }
    }

    fn respell_interval(&self, sql: &mut String) {
        if let Some(Literal::Text(text)) = Literal::parse(sql, Dialect::Postgres)
            && let Some(interval) = Interval::parse(&text)
        {
            *sql = Literal::Text(interval.text(self.intervals)).sql(Dialect::Postgres);
        }
    }
}

/// Each without its size.
pub(super) fn column_types(connection: &Connection, table: &Table) -> FxHashMap<String, String> {
    let plain = |column| {
        let r#type = connection.type_of(column);
        format!("{}{}", r#type.name, if r#type.is_array { "[]" } else { "" })
    };
    table.columns.iter().map(|column| (column.name.clone(), plain(column))).collect()
}
