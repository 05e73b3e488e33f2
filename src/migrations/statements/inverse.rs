//! The command that undoes another, as Rails' `CommandRecorder` works it out.

use std::fmt;

use super::call::is_from_and_to;
use crate::app::Version;
use crate::migrations::command::Command;
use crate::ruby::{Pairs, Value};

/// Each undoes the other, with the same arguments.
const OPPOSITES: [(&str, &str); 17] = [
    ("create_table", "drop_table"),
    ("create_join_table", "drop_join_table"),
    ("add_column", "remove_column"),
    ("add_columns", "remove_columns"),
    ("add_index", "remove_index"),
    ("add_timestamps", "remove_timestamps"),
    ("add_reference", "remove_reference"),
    ("add_belongs_to", "remove_belongs_to"),
    ("add_foreign_key", "remove_foreign_key"),
    ("add_check_constraint", "remove_check_constraint"),
    ("add_exclusion_constraint", "remove_exclusion_constraint"),
    ("add_unique_constraint", "remove_unique_constraint"),
    ("enable_extension", "disable_extension"),
    ("enable_index", "disable_index"),
    ("create_enum", "drop_enum"),
    ("create_schema", "drop_schema"),
    ("create_virtual_table", "drop_virtual_table"),
];

/// Why Rails cannot undo a command.
pub(in crate::migrations) struct Irreversible {
    method: String,
    /// What it could be undone with, if anything.
    lacks: Option<&'static str>,
}

/// What the recorder does not know, such as `validate_foreign_key`, is run as it is in both directions.
pub(in crate::migrations) fn inverse(mut command: Command, rules: Version) -> Result<Command, Irreversible> {
    let mut options = command.options();
    // Something unknown may be just what it lacks.
    if command.arguments.iter().all(Value::is_known) && options.is_closed() || is_never_undone(&command) {
        check(&command, &options, rules)?;
    }
    let has_options = matches!(command.arguments.last(), Some(Value::Hash(_)));
    let Command { method, arguments, .. } = &mut command;
    arguments.truncate(arguments.len() - usize::from(has_options));
    turn_round(method, arguments, &mut options);
    if !options.is_empty() || (has_options && method.starts_with("change_")) {
        arguments.push(Value::Hash(options));
    }
    *method = opposite(method).into();
    Ok(command)
}

fn opposite(method: &str) -> &str {
    let mut both_ways = OPPOSITES.iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    both_ways.find(|(from, _)| **from == method).map_or(method, |(_, to)| to)
}

fn is_never_undone(command: &Command) -> bool {
    matches!(&*command.method, "execute" | "change_column" | "add_enum_value")
}

fn check(command: &Command, options: &Pairs, rules: Version) -> Result<(), Irreversible> {
    let given = command.arguments.iter().filter(|argument| !matches!(argument, Value::Hash(_) | Value::Nil)).count();
    let has = |key| !options.option(key).is_nil();
    let has_from_and_to = command.arguments.last().is_some_and(is_from_and_to);
    let has_options = options.keys().any(|key| key.text() != Some("if_exists"));
    let lacks = match &*command.method {
        _ if is_never_undone(command) => None,
        "add_unique_constraint" if has("using_index") => None,
        "drop_table" if given > 1 => Some("one table at a time"),
        "drop_table" if command.block.is_none() && !has_options => Some("a block with the table's columns"),
        "remove_column" if given < 3 => Some("the column's type"),
        "remove_columns" if !has("type") => Some("`type:`"),
        "remove_index" if given < 2 && !has("column") => Some("the index's columns"),
        "remove_foreign_key" if given < 2 && !has("to_table") => Some("the table that it refers to"),
        "remove_check_constraint" | "remove_exclusion_constraint" if given < 2 => Some("the expression"),
        "remove_unique_constraint" if given < 2 => Some("the columns"),
        "drop_enum" if given < 2 => Some("the enum's values"),
        "drop_virtual_table" if given < 2 => Some("the module and its arguments"),
        "change_column_comment" | "change_table_comment" if rules < Version(6, 0) => return Ok(()),
        "change_column_default" | "change_column_comment" | "change_table_comment" | "rename_enum_value"
            if !has_from_and_to =>
        {
            Some("`from:` and `to:`")
        }
        _ => return Ok(()),
    };
    Err(Irreversible { method: command.method.clone(), lacks })
}

fn turn_round(method: &str, arguments: &mut Vec<Value>, options: &mut Pairs) {
    let mut take = |key: &str| options.shift_remove(&Value::symbol(key));
    match (method, &mut arguments[..]) {
        ("create_table", _) => _ = take("if_not_exists"),
        ("drop_table", _) | ("remove_index", [_, _, ..]) => _ = take("if_exists"),
        ("remove_index", _) => {
            take("if_exists");
            arguments.extend(take("column"));
        }
        ("add_foreign_key", _) => _ = take("validate"),
        ("remove_foreign_key", [_]) => arguments.extend(take("to_table")),
        ("rename_enum", [_]) => {
            arguments.extend(take("to"));
            arguments.reverse();
        }
        ("rename_table" | "rename_enum", [old, new]) | ("rename_column" | "rename_index", [_, old, new]) => {
            std::mem::swap(old, new);
        }
        ("change_column_null", [_, _, may_be_null, ..]) => {
            *may_be_null = may_be_null.truth().map_or(Value::Unknown, |may| Value::Bool(!may));
        }
        ("add_check_constraint" | "remove_check_constraint", _) => {
            take("validate");
            swap_keys(options, "if_exists", "if_not_exists");
        }
        ("change_column_default" | "change_column_comment" | "change_table_comment" | "rename_enum_value", _) => {
            swap_keys(options, "from", "to");
        }
        _ => {}
    }
}

fn swap_keys(options: &mut Pairs, one: &str, other: &str) {
    let [of_one, of_other] = [one, other].map(|key| options.shift_remove(&Value::symbol(key)));
    options.extend(of_other.map(|value| (Value::symbol(one), value)));
    options.extend(of_one.map(|value| (Value::symbol(other), value)));
}

impl Irreversible {
    pub(in crate::migrations) fn fix(&self) -> String {
        match self.lacks {
            Some(lacks) => format!("Give `{}` {lacks}.", self.method),
            None => "Write `up` and `down` in place of `change`, or put it in `reversible` or `up_only`.".into(),
        }
    }
}

/// A whole sentence.
impl fmt::Display for Irreversible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lacks {
            Some(lacks) => write!(f, "Rails cannot undo `{}` unless it is given {lacks}.", self.method),
            None => write!(f, "Rails cannot undo `{}`.", self.method),
        }
    }
}
