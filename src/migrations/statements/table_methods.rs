//! The `t` of `change_table`, which sends each call on with its table's name.

use crate::catalog::Mistake;
use crate::dump::statements::{Context, is_column_method};
use crate::migrations::command::Command;
use crate::ruby::Value;

/// What stands before the name of a method that a table does not have, so that it is taken for no other.
pub(super) const NO_TABLE_METHOD: &str = "t.";

/// A table's methods, and the connection's that take the same arguments after the table.
const COUNTERPARTS: [(&str, &str); 12] = [
    ("column", "add_column"),
    ("index", "add_index"),
    ("timestamps", "add_timestamps"),
    ("foreign_key", "add_foreign_key"),
    ("check_constraint", "add_check_constraint"),
    ("unique_constraint", "add_unique_constraint"),
    ("exclusion_constraint", "add_exclusion_constraint"),
    ("change", "change_column"),
    ("change_default", "change_column_default"),
    ("change_null", "change_column_null"),
    ("remove", "remove_columns"),
    ("rename", "rename_column"),
];

/// The same, for those that have one name on both.
const NAMESAKES: [&str; 15] = [
    "rename_index",
    "remove_index",
    "enable_index",
    "disable_index",
    "remove_timestamps",
    "remove_foreign_key",
    "remove_check_constraint",
    "remove_unique_constraint",
    "remove_exclusion_constraint",
    "validate_constraint",
    "validate_check_constraint",
    "column_exists?",
    "index_exists?",
    "foreign_key_exists?",
    "check_constraint_exists?",
];

pub(in crate::migrations) fn of_table(table: &Value, command: &Command) -> Vec<Command> {
    let send = |method: &str, arguments: &[Value]| Command {
        method: method.into(),
        arguments: std::iter::once(table).chain(arguments).cloned().collect(),
        ..command.clone()
    };
    let (names, options) = match &command.arguments[..] {
        [names @ .., options @ (Value::Hash(_) | Value::Unknown)] if !names.is_empty() => (names, Some(options)),
        names => (names, None),
    };
    let for_each_name = |method: &str| {
        let with_options = |name: &Value| send(method, &[name].into_iter().chain(options).cloned().collect::<Vec<_>>());
        names.iter().map(with_options).collect()
    };
    let column = |name: &Value, r#type: &Value, is_key: bool| {
        let mut options = command.options();
        let index = options.shift_remove(&Value::symbol("index")).filter(|index| index.truth() != Some(false));
        options.extend(is_key.then(|| (Value::symbol("primary_key"), Value::Bool(true))));
        let of_index = index.map(|index| match index {
            Value::Hash(_) | Value::Unknown => send("add_index", &[name.clone(), index]),
            _ => send("add_index", std::slice::from_ref(name)),
        });
        [send("add_column", &[name.clone(), r#type.clone(), Value::Hash(options)])].into_iter().chain(of_index)
    };
    match (&*command.method, names) {
        ("column", [name, r#type]) => column(name, r#type, false).collect(),
        ("primary_key", [name]) => column(name, &Value::symbol("primary_key"), true).collect(),
        ("primary_key", [name, r#type]) => column(name, r#type, true).collect(),
        ("references" | "belongs_to", _) => for_each_name("add_reference"),
        ("remove_references" | "remove_belongs_to", _) => for_each_name("remove_reference"),
        (method, _) if is_column_method(method) => {
            names.iter().flat_map(|name| column(name, &Value::symbol(method), false)).collect()
        }
        (method, _) if NAMESAKES.contains(&method) => vec![send(method, &command.arguments)],
        (method, _) => match COUNTERPARTS.iter().find(|(own, _)| *own == method) {
            Some((_, counterpart)) => vec![send(counterpart, &command.arguments)],
            None => vec![send(&[NO_TABLE_METHOD, method].concat(), &command.arguments)],
        },
    }
}

/// For a method that a table lacks.
pub(super) fn mistake_in_table_method(context: &Context, method: &str) -> Option<Mistake> {
    let of_connection = COUNTERPARTS.iter().find(|(_, counterpart)| *counterpart == method).map(|(own, _)| *own);
    match of_connection.or((method == "remove_column").then_some("remove")) {
        Some(meant) => Some(Mistake::Misspelt { method: method.into(), meant }),
        None => context.mistake_in_column_method(method),
    }
}
