//! The classes and modules that one file defines.

use crate::ruby::tree::{Definition, Expr, Node};

/// Visits each with its full name, the outer ones first.
pub(crate) fn each_definition(statements: &[Node], visit: &mut impl FnMut(&str, &Definition)) {
    visit_inside("", statements, visit);
}

fn visit_inside(outer: &str, statements: &[Node], visit: &mut impl FnMut(&str, &Definition)) {
    for statement in statements {
        let Expr::Definition(definition) = &statement.expr else {
            statement.expr.each_statement(|inner| visit_inside(outer, std::slice::from_ref(inner), visit));
            continue;
        };
        let name = format!("{outer}::{}", definition.name);
        let name = name.trim_start_matches("::");
        visit(name, definition);
        visit_inside(name, &definition.body, visit);
    }
}
