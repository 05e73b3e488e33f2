//! Whether two pieces of SQL say the same, however a server or a dump tool spelled them.

use sqlparser::ast::Expr;
use sqlparser::tokenizer::Token;

use super::dialect::Dialect;
use super::tree::{tokens, tree};

/// Layout, the case of keywords, needless quotes and parentheses, the default schema, casts between string types and
/// what versions of PostgreSQL print differently do not count. The case of a literal does. Text past the limit for a
/// statement is only equivalent to itself.
pub(crate) fn equivalent(a: &str, b: &str, dialect: Dialect) -> bool {
    if a == b {
        return true;
    }
    let (Some(a), Some(b)) = (tokens(a, dialect), tokens(b, dialect)) else { return false };
    a == b || tree(a, dialect).is_some_and(|a| Some(a) == tree(b, dialect))
}

/// SQL in a form that is equal exactly where the text is [`equivalent`], so that many pieces can be matched at once.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    Tree(Box<Expr>),
    Tokens(Vec<Token>),
    Text(String),
}

impl Meaning {
    pub(crate) fn of(sql: &str, dialect: Dialect) -> Self {
        let Some(tokens) = tokens(sql, dialect) else { return Self::Text(sql.into()) };
        tree(tokens.clone(), dialect).map_or(Self::Tokens(tokens), |tree| Self::Tree(Box::new(tree)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_count() {
        for (a, b) in [
            ("((a > 0) AND ((b)::text <> ''::text))", "a > 0 and \"b\"::text <> ''::text"),
            ("s = ANY ((ARRAY['a'::character varying])::text[])", "s = ANY (ARRAY[('a'::character varying)::text])"),
            ("SELECT id\n FROM public.users;", "select id from users"),
        ] {
            assert!(equivalent(a, b, Dialect::Postgres), "{a}");
        }
    }

    #[test]
    fn the_version_of_postgresql_does_not_count() {
        for (older, newer) in [
            (
                "SELECT u.id, lower(u.a) AS a FROM users u ORDER BY u.b",
                "SELECT id, lower(a) AS a FROM users u ORDER BY b",
            ),
            (
                "SELECT t.a, (SELECT u.b FROM u WHERE u.a = t.a) FROM t",
                "SELECT a, (SELECT u.b FROM u WHERE u.a = t.a) FROM t",
            ),
            ("SELECT s.a FROM (SELECT t.a FROM t) s GROUP BY s.a", "SELECT a FROM (SELECT t.a FROM t) s GROUP BY a"),
            ("SELECT t.a AS a FROM t", "SELECT a FROM t"),
            ("timezone('UTC'::text, a)", "(a AT TIME ZONE 'UTC'::text)"),
            ("btrim(a) || ltrim(b, '0'::text)", "TRIM(BOTH FROM a) || TRIM(LEADING '0'::text FROM b)"),
            ("\"substring\"(a, 1, 2)", "SUBSTRING(a FROM 1 FOR 2)"),
            ("date_part('year'::text, a)", "EXTRACT(year FROM a)"),
        ] {
            assert!(equivalent(older, newer, Dialect::Postgres), "{older}");
        }
    }

    #[test]
    fn nor_does_the_style_of_an_interval_or_the_version_of_mysql() {
        assert!(equivalent("a - 'P1DT2H'::interval", "a - '1 day 02:00:00'::interval", Dialect::Postgres));
        assert!(!equivalent("a - 'P1D'::interval", "a - '24:00:00'::interval", Dialect::Postgres));
        assert!(equivalent("(isnull(`a`) or b)", "`a` is null or b", Dialect::MySql));
    }

    #[test]
    fn a_table_before_a_column_counts_where_there_are_two() {
        for (a, b) in [
            ("SELECT t.a FROM t, u", "SELECT u.a FROM t, u"),
            ("SELECT t.a FROM t JOIN u ON true", "SELECT a FROM t JOIN u ON true"),
            ("SELECT (SELECT t.a FROM u) FROM t", "SELECT (SELECT u.a FROM u) FROM t"),
        ] {
            assert!(!equivalent(a, b, Dialect::Postgres), "{a}");
        }
    }

    #[test]
    fn text_past_the_limit_is_compared_as_text() {
        let long = "1,".repeat(crate::limits::STATEMENT_BYTES);
        assert!(equivalent(&long, &long, Dialect::Postgres));
        assert!(!equivalent(&long, &format!(" {long}"), Dialect::Postgres));
    }

    #[test]
    fn meaning_does() {
        for (a, b) in [("s = 'Draft'", "s = 'draft'"), ("(a OR b) AND c", "a OR (b AND c)"), ("a::int", "a::bigint")] {
            assert!(!equivalent(a, b, Dialect::Postgres), "{a}");
        }
    }
}
