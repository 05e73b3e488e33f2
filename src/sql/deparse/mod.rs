//! An expression as PostgreSQL writes it back, with the parentheses and the casts that it adds. That is what a dump
//! will hold of the SQL in a migration. The meaning never changes, and what is not known here gives nothing.

mod functions;
mod operators;
mod term;
mod writer;

use super::interval::IntervalStyle;

use super::dialect::Dialect;
use super::literal::unwrap_parentheses;
use super::tree;

/// A tree is written by recursion, so a longer expression is left as it is.
const TOKENS: usize = 300;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Parentheses {
    /// Around every operation.
    All,
    /// What the server calls pretty.
    Few,
}

/// What the server knows as it writes.
pub(crate) struct Deparser<'a> {
    /// A column's type without its size, as in `character varying` or `text[]`.
    pub column_type: &'a dyn Fn(&str) -> Option<String>,
    /// The schema to write before the name of one of the app's own types or functions.
    pub schema_of: &'a dyn Fn(&str) -> Option<String>,
    pub intervals: IntervalStyle,
    pub parentheses: Parentheses,
}

impl Deparser<'_> {
    /// With no parentheses around the whole.
    pub(crate) fn rewrite(&self, sql: &str) -> Option<String> {
        let tokens = tree::tokens(sql, Dialect::Postgres).filter(|tokens| tokens.len() <= TOKENS)?;
        let expr = tree::as_written(tokens, Dialect::Postgres)?;
        Some(unwrap_parentheses(&self.term(&expr)?.text).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::rows;

    fn column_type(name: &str) -> Option<String> {
        let columns = include_str!("../../../fixtures/servers/deparsed/table.sql").lines();
        let mut columns = columns.filter_map(|line| line.trim().trim_end_matches(',').split_once(' '));
        columns.find(|(column, _)| column.trim_matches('"') == name).map(|(_, r#type)| r#type.into())
    }

    fn for_pg_dump(sql: &str) -> Option<String> {
        let schema_of = |name: &str| ["mood", "lower"].contains(&name).then(|| "public".into());
        let (intervals, parentheses) = (IntervalStyle::Postgres, Parentheses::All);
        Deparser { column_type: &column_type, schema_of: &schema_of, intervals, parentheses }.rewrite(sql)
    }

    fn for_rails(sql: &str) -> Option<String> {
        let (intervals, parentheses) = (IntervalStyle::Iso8601, Parentheses::Few);
        Deparser { column_type: &column_type, schema_of: &|_| None, intervals, parentheses }.rewrite(sql)
    }

    fn recorded() -> impl Iterator<Item = [&'static str; 3]> {
        rows(include_str!("../../../fixtures/servers/deparsed/results.tsv"))
    }

    #[test]
    fn it_writes_what_a_real_server_wrote() {
        assert!(recorded().count() > 60);
        for [given, plain, pretty] in recorded() {
            assert_eq!(for_pg_dump(given).as_deref(), Some(unwrap_parentheses(plain).trim()), "{given}");
            assert_eq!(for_rails(given).as_deref(), Some(pretty.trim()), "{given}");
        }
    }

    #[test]
    fn what_the_server_wrote_is_not_changed() {
        for [_, plain, _] in recorded() {
            let plain = unwrap_parentheses(plain).trim();
            assert_eq!(for_pg_dump(plain).as_deref().unwrap_or(plain), plain);
        }
    }

    #[test]
    fn what_is_not_known_gives_nothing() {
        for sql in ["other > 0", "f(count) = 'a'", "f('a')", "count IN (SELECT 1)", "name COLLATE \"C\"", "1 +"] {
            assert_eq!(for_pg_dump(sql), None, "{sql}");
        }
    }
}
