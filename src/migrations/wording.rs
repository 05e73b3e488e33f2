//! An action in a few words, as in "add the column email (text)".

use itertools::Itertools;

use crate::catalog::{Action, Change, Column, Constraint, EnumChange, NewName, Rule};
use crate::text::{clip, one_line};

/// Nothing for an action that changes no part of the schema.
pub(super) fn describe(action: &Action) -> Option<String> {
    let words = match action {
        Action::CreateTable(table) => format!("create the table {}", table.name),
        Action::AlterTable(alter) => alter.alterations.iter().filter_map(|one| describe_change(&one.change)).join(", "),
        Action::CreateView { name, .. } => format!("create the view {name}"),
        Action::CreateEnum { name, values } => format!("create the enum {name} ({})", values.join(", ")),
        Action::AlterEnum { name, change: EnumChange::AddValue { value, .. } } => {
            format!("add {value} to the enum {name}")
        }
        Action::AlterEnum { name, change: EnumChange::RenameValue { from, to } } => {
            format!("rename {from} to {to} in the enum {name}")
        }
        Action::Define { definition, .. } => format!("define the {} {}", definition.kind, definition.name),
        Action::CreateExtension(name) => format!("enable the extension {name}"),
        Action::CreateSchema(name) => format!("create the schema {name}"),
        Action::Drop { object, .. } => format!("drop the {} {}", object.kind, object.name),
        Action::Rename { object, to: NewName::Name(to), .. } => {
            format!("rename the {} {} to {to}", object.kind, object.name)
        }
        Action::Rename { object, to: NewName::Schema(to), .. } => {
            format!("move the {} {} to the schema {to}", object.kind, object.name)
        }
        Action::Comment { .. } => "change a comment".into(),
        _ => return None,
    };
    Some(clip(&one_line(&words), 300)).filter(|words| !words.is_empty())
}

fn describe_change(change: &Change) -> Option<String> {
    Some(match change {
        Change::AddColumn { column, .. } => format!("add the column {} ({})", column.name, definition(column)),
        Change::ReplaceColumn { name, column, .. } if *name != column.name => {
            format!("rename the column {name} to {} ({})", column.name, definition(column))
        }
        Change::ReplaceColumn { name, column, .. } => format!("change the column {name} ({})", definition(column)),
        Change::DropColumn { name, .. } => format!("drop the column {name}"),
        Change::RenameColumn { from, to } => format!("rename the column {from} to {to}"),
        Change::SetType { column, r#type, .. } => format!("change the type of {column} to {}", r#type.text()),
        Change::SetDefault { column, sql: Some(sql) } => format!("change the default of {column} to {sql}"),
        Change::SetDefault { column, sql: None } => format!("drop the default of {column}"),
        Change::SetNotNull { column, not_null: true } => format!("make {column} NOT NULL"),
        Change::SetNotNull { column, not_null: false } => format!("let {column} be null"),
        Change::AddIndex(index) => {
            let (name, parts) = (index.name.as_deref().unwrap_or_default(), index.parts.iter().map(|part| &part.text));
            format!("add the {}index {name} ({})", if index.unique { "unique " } else { "" }, parts.format(", "))
        }
        Change::DropIndex(name) => format!("drop the index {name}"),
        Change::RenameIndex { from, to } => format!("rename the index {from} to {to}"),
        Change::AddConstraint(constraint) => format!("add {}", describe_constraint(constraint)),
        Change::DropConstraint { name, .. } => format!("drop the constraint {name}"),
        Change::DropPrimaryKey => "drop the primary key".into(),
        Change::RenameConstraint { from, to } => format!("rename the constraint {from} to {to}"),
        Change::ValidateConstraint(name) => format!("validate the constraint {name}"),
        Change::Unread(_) => return None,
        _ => "change the table".into(),
    })
}

fn definition(column: &Column) -> String {
    let not_null = column.not_null.then(|| "not null".to_owned());
    let default = column.default.as_ref().map(|sql| format!("default {sql}"));
    [column.r#type.text()].into_iter().chain(not_null).chain(default).join(", ")
}

fn describe_constraint(constraint: &Constraint) -> String {
    match &constraint.rule {
        Rule::PrimaryKey(columns) => format!("a primary key ({})", columns.join(", ")),
        Rule::Unique(index) => {
            format!("a unique constraint ({})", index.parts.iter().map(|part| &part.text).join(", "))
        }
        Rule::ForeignKey(key) => format!("a foreign key from {} to {}", key.columns.join(", "), key.table),
        Rule::Check { expression, .. } => format!("a check ({expression})"),
        Rule::Exclusion(exclusion) => format!("an exclusion constraint ({})", exclusion.elements),
    }
}
