//! Takes out of a tree what servers and their versions print differently.

use std::ops::ControlFlow;

use sqlparser::ast::{
    ArrayElemTypeDef, DataType, DateTimeField, Expr, ExtractSyntax, FunctionArg, FunctionArgExpr, FunctionArguments,
    Ident, Query, Select, SelectItem, TableFactor, TrimWhereField, Value, VisitMut, VisitorMut,
};

use super::interval::{Interval, IntervalStyle};

pub(super) fn simplify(expr: &mut Expr) {
    let _ = expr.visit(&mut Simplifier::default());
}

/// The name and the arguments of a plain call of a function.
pub(super) fn call(expr: &Expr) -> Option<(&str, Vec<&Expr>)> {
    let Expr::Function(function) = expr else { return None };
    let name = &function.name.0.last()?.as_ident()?.value;
    let FunctionArguments::List(list) = &function.args else { return Some((name, Vec::new())) };
    let arguments = list.args.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(argument)) => Some(argument),
        _ => None,
    });
    Some((name, arguments.collect()))
}

#[derive(Default)]
struct Simplifier {
    /// For each query and select that is open, the name of its table if it has only one. PostgreSQL 16 stopped
    /// printing that name before a column.
    sole_tables: Vec<Option<String>>,
}

impl Simplifier {
    fn is_sole_table(&self, name: &Ident) -> bool {
        matches!(self.sole_tables.last(), Some(Some(table)) if *table == name.value)
    }
}

impl VisitorMut for Simplifier {
    type Break = ();

    fn pre_visit_query(&mut self, _: &mut Query) -> ControlFlow<()> {
        self.sole_tables.push(None);
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &mut Query) -> ControlFlow<()> {
        self.sole_tables.pop();
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<()> {
        self.sole_tables.push(sole_table(select));
        ControlFlow::Continue(())
    }

    fn post_visit_select(&mut self, select: &mut Select) -> ControlFlow<()> {
        select.projection.iter_mut().for_each(drop_needless_alias);
        // `ORDER BY` is visited after the select, and sees its table.
        let table = self.sole_tables.pop().flatten();
        if let Some(of_query) = self.sole_tables.last_mut() {
            *of_query = table;
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        match expr {
            Expr::Nested(inner) => *expr = take(inner),
            Expr::Cast { expr: inner, data_type, .. } if is_text(data_type) => *expr = take(inner),
            Expr::Cast { expr: inner, data_type: DataType::Interval { .. }, .. } => in_one_style(inner),
            Expr::CompoundIdentifier(path) if path.len() == 2 && self.is_sole_table(&path[0]) => {
                *expr = Expr::Identifier(path.remove(1));
            }
            Expr::Trim { trim_where, .. } => _ = trim_where.get_or_insert(TrimWhereField::Both),
            Expr::Substring { special, shorthand, .. } => (*special, *shorthand) = (false, false),
            Expr::Extract { field, .. } => *field = date_field(&field.to_string()),
            Expr::Function(_) => {
                if let Some(standard) = in_standard_syntax(expr) {
                    *expr = standard;
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn post_visit_ident(&mut self, ident: &mut Ident) -> ControlFlow<()> {
        ident.quote_style = None;
        ControlFlow::Continue(())
    }
}

fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::value(Value::Null))
}

/// PostgreSQL moves these casts about each time that a dump is loaded and dumped again.
fn is_text(data_type: &DataType) -> bool {
    match data_type {
        DataType::Array(ArrayElemTypeDef::SquareBracket(element, _)) => is_text(element),
        other => matches!(other, DataType::Text | DataType::CharacterVarying(None) | DataType::Varchar(None)),
    }
}

/// Rails has the server print an interval as `P30D`, and every other client as `30 days`.
fn in_one_style(interval: &mut Expr) {
    if let Expr::Value(literal) = interval
        && let Value::SingleQuotedString(text) = &mut literal.value
        && let Some(parsed) = Interval::parse(text)
    {
        *text = parsed.text(IntervalStyle::Iso8601);
    }
}

fn sole_table(select: &Select) -> Option<String> {
    let [from] = &select.from[..] else { return None };
    let name = match &from.relation {
        _ if !from.joins.is_empty() => return None,
        TableFactor::Table { alias: Some(alias), .. }
        | TableFactor::Derived { alias: Some(alias), .. }
        | TableFactor::Function { alias: Some(alias), .. }
        | TableFactor::UNNEST { alias: Some(alias), .. } => &alias.name,
        TableFactor::Table { name, .. } => name.0.last()?.as_ident()?,
        _ => return None,
    };
    Some(name.value.clone())
}

fn drop_needless_alias(item: &mut SelectItem) {
    let SelectItem::ExprWithAlias { expr, alias } = item else { return };
    if matches!(expr, Expr::Identifier(column) if column == alias) {
        *item = SelectItem::UnnamedExpr(take(expr));
    }
}

fn date_field(name: &str) -> DateTimeField {
    DateTimeField::Custom(Ident::new(name.to_lowercase()))
}

/// Before version 14, PostgreSQL printed the standard's own syntax as the function behind it.
fn in_standard_syntax(expr: &Expr) -> Option<Expr> {
    let (name, arguments) = call(expr)?;
    let argument = |position: usize| arguments.get(position).map(|argument| Box::new((*argument).clone()));
    let trim = |side| {
        Some(Expr::Trim { expr: argument(0)?, trim_where: Some(side), trim_what: argument(1), trim_characters: None })
    };
    match (name, &arguments[..]) {
        ("btrim", _) => trim(TrimWhereField::Both),
        ("ltrim", _) => trim(TrimWhereField::Leading),
        ("rtrim", _) => trim(TrimWhereField::Trailing),
        // So did MySQL before 8.0.
        ("isnull", [_]) => Some(Expr::IsNull(argument(0)?)),
        ("timezone", [_, _]) => Some(Expr::AtTimeZone { timestamp: argument(1)?, time_zone: argument(0)? }),
        ("substring", _) => Some(Expr::Substring {
            expr: argument(0)?,
            substring_from: argument(1),
            substring_for: argument(2),
            special: false,
            shorthand: false,
        }),
        ("date_part", [Expr::Value(field), _]) => {
            let field = date_field(&field.value.clone().into_string()?);
            Some(Expr::Extract { field, syntax: ExtractSyntax::From, expr: argument(1)? })
        }
        _ => None,
    }
}
