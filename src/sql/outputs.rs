//! The columns that a view's query gives.

use sqlparser::ast::{Expr, Query, SelectItem, SetExpr};

use super::dialect::Dialect;
use super::simplify::call;
use super::tree;

pub(crate) struct Outputs {
    /// As [`Dialect::fold`] gives them.
    pub names: Vec<String>,
    /// With those that have no name.
    pub count: usize,
    /// It has a `*`, which stands for columns that are not listed.
    pub has_others: bool,
}

impl Outputs {
    /// Nothing if the query cannot be parsed.
    pub(crate) fn of(query: &str, dialect: Dialect) -> Option<Self> {
        let Expr::Subquery(query) = tree::parse(query, dialect)? else { return None };
        let items = first_projection(&query)?;
        let mut outputs = Self { names: Vec::new(), count: items.len(), has_others: false };
        for item in items {
            match item {
                SelectItem::ExprWithAlias { alias, .. } => outputs.names.push(alias.value.clone()),
                SelectItem::UnnamedExpr(expr) => outputs.names.extend(implied_name(expr).map(Into::into)),
                _ => outputs.has_others = true,
            }
        }
        Some(outputs)
    }
}

/// A union's columns are named by its first select.
fn first_projection(query: &Query) -> Option<&[SelectItem]> {
    let mut body = &*query.body;
    loop {
        body = match body {
            SetExpr::Select(select) => return Some(&select.projection),
            SetExpr::Query(inner) => &inner.body,
            SetExpr::SetOperation { left, .. } => left,
            _ => return None,
        };
    }
}

fn implied_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Identifier(column) => Some(&column.value),
        Expr::CompoundIdentifier(path) => path.last().map(|column| &*column.value),
        Expr::Cast { expr, .. } => implied_name(expr),
        _ => call(expr).map(|(function, _)| function),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_select_names_the_columns() {
        let query =
            "WITH w AS (SELECT x FROM t) SELECT w.a, b::int, 1 AS \"C\", count(*) FROM w, t UNION SELECT * FROM t;";
        let outputs = Outputs::of(query, Dialect::Postgres).unwrap();
        assert_eq!(outputs.names, ["a", "b", "C", "count"]);
        assert!(!outputs.has_others);
    }
}
