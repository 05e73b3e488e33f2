//! The tables and columns that a query uses, with its aliases resolved.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use sqlparser::ast::{
    AccessExpr, Expr, Ident, JoinConstraint, JoinOperator, ObjectName, Query, Select, SelectItem,
    SelectItemQualifiedWildcardKind, TableFactor, TableWithJoins, Visit, Visitor,
};
use sqlparser::parser::Parser;

use super::dialect::Dialect;
use super::name::Name;
use super::tokens::Tokens;

/// A tree is dropped by recursion, so a longer query is not parsed.
const TREE_TOKENS: usize = 40_000;

#[derive(Debug, Default)]
pub(crate) struct Usage {
    pub tables: BTreeSet<Name>,
    /// `None` is all of a table's columns.
    pub columns: BTreeSet<(Name, Option<String>)>,
}

/// `has_column` tells whose column an unqualified name is. Nothing if the query cannot be parsed.
pub(crate) fn usage(query: &str, dialect: Dialect, has_column: &dyn Fn(&Name, &str) -> bool) -> Option<Usage> {
    let lexemes = Tokens::of(query, dialect).whole().filter(|lexemes| lexemes.len() <= TREE_TOKENS)?;
    let tokens = lexemes.into_iter().map(|lexeme| lexeme.token).collect();
    let mut parser = Parser::new(dialect.rules()).with_recursion_limit(200).with_tokens(tokens);
    let query = parser.parse_statements().ok()?;
    let mut resolver = Resolver { dialect, has_column, scopes: Vec::new(), usage: Usage::default() };
    let _ = query.visit(&mut resolver);
    Some(resolver.usage)
}

/// The names that one query or select brings in.
#[derive(Default)]
struct Scope {
    common_tables: Vec<String>,
    /// The common tables whose definitions are still to be visited, the next one last.
    undefined_yet: Vec<String>,
    /// Each alias, with its table unless it stands for a subquery or a function.
    sources: Vec<(String, Option<Name>)>,
}

struct Resolver<'a> {
    dialect: Dialect,
    has_column: &'a dyn Fn(&Name, &str) -> bool,
    scopes: Vec<Scope>,
    usage: Usage,
}

impl Resolver<'_> {
    fn text(&self, ident: &Ident) -> String {
        match ident.quote_style {
            None if self.dialect == Dialect::Postgres => ident.value.to_lowercase(),
            _ => ident.value.clone(),
        }
    }

    fn name(&self, name: &ObjectName) -> Name {
        let mut parts = name.0.iter().rev().filter_map(|part| part.as_ident()).map(|ident| self.text(ident));
        let name = parts.next().unwrap_or_default();
        Name { schema: parts.next().filter(|_| self.dialect.has_schemas()), name }
    }

    /// Whether a name means one of a `WITH`, and not a real table.
    fn is_common_table(&self, table: &Name) -> bool {
        table.schema.is_none() && self.scopes.iter().any(|scope| scope.common_tables.contains(&table.name))
    }

    /// Adds what a `FROM` names to the innermost scope, and gives the columns of its `USING` clauses.
    fn enter(&mut self, from: &TableWithJoins, joined_on: &mut Vec<String>) {
        for factor in std::iter::once(&from.relation).chain(from.joins.iter().map(|join| &join.relation)) {
            let (alias, table) = match factor {
                TableFactor::NestedJoin { table_with_joins, .. } => {
                    self.enter(table_with_joins, joined_on);
                    continue;
                }
                TableFactor::Table { name, alias, args: None, .. } => (alias, Some(self.name(name))),
                TableFactor::Table { alias, .. }
                | TableFactor::Derived { alias, .. }
                | TableFactor::Function { alias, .. }
                | TableFactor::UNNEST { alias, .. } => (alias, None),
                _ => continue,
            };
            let alias = alias.as_ref().map(|alias| self.text(&alias.name)).or_else(|| Some(table.clone()?.name));
            let table = table.filter(|table| !self.is_common_table(table));
            self.usage.tables.extend(table.clone());
            if let Some(scope) = self.scopes.last_mut() {
                scope.sources.push((alias.unwrap_or_default(), table));
            }
        }
        for join in &from.joins {
            use JoinOperator::{FullOuter, Inner, Join, Left, LeftOuter, Right, RightOuter};
            if let Join(on) | Inner(on) | Left(on) | LeftOuter(on) | Right(on) | RightOuter(on) | FullOuter(on) =
                &join.join_operator
                && let JoinConstraint::Using(columns) = on
            {
                joined_on.extend(columns.iter().map(|column| self.name(column).name));
            }
        }
    }

    fn enter_select(&mut self, select: &Select) {
        let mut joined_on = Vec::new();
        for from in &select.from {
            self.enter(from, &mut joined_on);
        }
        for column in joined_on {
            self.use_unqualified(&column);
        }
    }

    fn use_qualified(&mut self, alias: &str, column: Option<String>) {
        let mut sources = self.scopes.iter().rev().flat_map(|scope| &scope.sources);
        if let Some((_, Some(table))) = sources.find(|(known, _)| known.eq_ignore_ascii_case(alias)) {
            self.usage.columns.insert((table.clone(), column));
        }
    }

    fn use_unqualified(&mut self, column: &str) {
        for scope in self.scopes.iter().rev() {
            let tables = scope.sources.iter().filter_map(|(_, table)| table.as_ref());
            let owners: Vec<&Name> = tables.filter(|table| (self.has_column)(table, column)).collect();
            // A subquery's columns are not known here, and they hide the outer query's.
            let settled = !owners.is_empty() || scope.sources.iter().any(|(_, table)| table.is_none());
            self.usage.columns.extend(owners.into_iter().map(|table| (table.clone(), Some(column.into()))));
            if settled {
                return;
            }
        }
    }
}

impl Visitor for Resolver<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        // A common table's name means the real table inside its own definition, unless it is recursive.
        let mut scope = Scope::default();
        if let Some(with) = &query.with {
            scope.undefined_yet = with.cte_tables.iter().rev().map(|table| self.text(&table.alias.name)).collect();
            if with.recursive {
                scope.common_tables = std::mem::take(&mut scope.undefined_yet);
            }
        }
        self.scopes.push(scope);
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.scopes.pop();
        if let Some(outer) = self.scopes.last_mut() {
            outer.common_tables.extend(outer.undefined_yet.pop());
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        self.scopes.push(Scope::default());
        self.enter_select(select);
        for item in &select.projection {
            match item {
                SelectItem::Wildcard(_) => {
                    let tables = self.scopes.last().into_iter().flat_map(|scope| &scope.sources);
                    self.usage.columns.extend(tables.filter_map(|(_, table)| Some((table.clone()?, None))));
                }
                SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(alias), _) => {
                    self.use_qualified(&self.name(alias).name, None);
                }
                _ => {}
            }
        }
        ControlFlow::Continue(())
    }

    fn post_visit_select(&mut self, _: &Select) -> ControlFlow<()> {
        // `ORDER BY` is visited after the select, and sees its tables.
        let sources = self.scopes.pop().map(|scope| scope.sources).unwrap_or_default();
        if let Some(query) = self.scopes.last_mut() {
            query.sources = sources;
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        match expr {
            Expr::Identifier(column) => self.use_unqualified(&self.text(column)),
            Expr::CompoundIdentifier(path) => {
                if let [.., alias, column] = &path[..] {
                    self.use_qualified(&self.text(alias), Some(self.text(column)));
                }
            }
            Expr::CompoundFieldAccess { root, access_chain } => {
                if let (Expr::Identifier(alias), Some(AccessExpr::Dot(Expr::Identifier(column)))) =
                    (&**root, access_chain.first())
                {
                    self.use_qualified(&self.text(alias), Some(self.text(column)));
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn columns(query: &str) -> Vec<String> {
        let found = usage(query, Dialect::Postgres, &|table, column| column == "id" || table.name == "a").unwrap();
        found.columns.iter().map(|(table, column)| format!("{table}.{}", column.as_deref().unwrap_or("*"))).collect()
    }

    #[test]
    fn an_alias_stands_for_its_own_table() {
        assert_eq!(columns("SELECT b.x, y FROM a b JOIN b a ON a.id = 1 ORDER BY b.z"), ["a.x", "a.y", "a.z", "b.id"]);
    }

    #[test]
    fn a_common_table_hides_the_real_one_after_its_definition() {
        assert_eq!(columns("WITH a AS (SELECT a.x FROM a) SELECT a.y, b.* FROM a, b"), ["a.x", "b.*"]);
    }
}
