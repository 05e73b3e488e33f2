//! An expression over one table's columns: a part of an index, or a generated column.

use std::collections::BTreeSet;

use sqlparser::ast::Expr;

use super::dialect::Dialect;
use super::simplify::call;
use super::{nulls, tree};

/// Two are equal if they mean the same. Columns' names go in and out as [`Dialect::fold`] gives them.
#[derive(PartialEq)]
pub(crate) struct Expression(Expr);

impl Expression {
    pub(crate) fn parse(sql: &str, dialect: Dialect) -> Option<Self> {
        tree::parse(sql, dialect).map(Self)
    }

    pub(crate) fn columns(&self) -> BTreeSet<String> {
        nulls::columns(&self.0)
    }

    /// The column, if it is nothing else.
    pub(crate) fn as_column(&self) -> Option<&str> {
        column_name(&self.0)
    }

    /// The column of `lower(column)` or `upper(column)`.
    pub(crate) fn as_column_in_one_case(&self) -> Option<&str> {
        match call(&self.0)? {
            ("lower" | "upper", arguments) => column_name(arguments.first()?),
            _ => None,
        }
    }

    /// The columns of which any one, by being null, makes it null.
    pub(crate) fn nulling_columns(&self) -> BTreeSet<String> {
        nulls::nulling_columns(&self.0)
    }

    pub(crate) fn may_be_null(&self, is_nullable: &dyn Fn(&str) -> bool) -> bool {
        nulls::may_be_null(&self.0, is_nullable)
    }
}

fn column_name(expr: &Expr) -> Option<&str> {
    let Expr::Identifier(name) = expr else { return None };
    Some(&name.value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn may_be_null(sql: &str) -> bool {
        Expression::parse(sql, Dialect::Postgres).unwrap().may_be_null(&|column| column == "optional")
    }

    #[test]
    fn what_may_be_null() {
        for sql in ["optional + 1", "f(optional)", "nullif(a, 0)", "a ->> 'b'", "CASE WHEN a THEN 1 END"] {
            assert!(may_be_null(sql), "{sql}");
        }
    }

    #[test]
    fn what_is_never_null() {
        for sql in ["a * 4", "f(coalesce(optional, a))", "optional IS NULL", "CASE WHEN optional THEN 1 ELSE a END"] {
            assert!(!may_be_null(sql), "{sql}");
        }
    }
}
