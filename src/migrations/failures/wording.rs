//! A failure in words, and what to write instead.

use std::fmt;

use super::failure::{Dependent, Failure, Needed, Place, Sought};
use crate::app::Config;
use crate::catalog::{Kind, Mistake};
use crate::sql::Name;
use crate::text::{clip, meant, ruby_string, ruby_symbols};

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.table, self.column)
    }
}

/// `users.email`, or `users (team_id, email)`.
fn columns_of(table: &Name, columns: &[String]) -> String {
    match columns {
        [column] => format!("{table}.{column}"),
        several => format!("{table} ({})", several.join(", ")),
    }
}

/// `column users.email`, `index by_email on users`.
fn thing(kind: Kind, owner: Option<&Name>, name: &str) -> String {
    match (kind, owner) {
        (_, None) => format!("{kind} {name}"),
        (Kind::Column, Some(table)) => format!("column {table}.{name}"),
        (Kind::EnumValue, Some(r#enum)) => format!("value {name} of the enum {enum}"),
        (_, Some(table)) => format!("{kind} {name} on {table}"),
    }
}

fn call(table: Option<&Name>, column: Option<&str>) -> String {
    match (table, column) {
        (Some(table), Some(column)) => format!("The call for {table}.{column}"),
        (Some(table), None) => format!("The call on {table}"),
        (None, _) => "The call".into(),
    }
}

fn mistaken_for(kind: Kind) -> Kind {
    if kind == Kind::View { Kind::Table } else { Kind::View }
}

/// A whole sentence.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mistake { table, column, mistake } => {
                write!(f, "{} raises: {mistake}.", call(table.as_ref(), column.as_deref()))
            }
            Self::Missing { kind, owner, name, .. } => {
                write!(f, "The {} does not exist.", thing(*kind, owner.as_ref(), name))
            }
            Self::Duplicate { kind, owner, name } => {
                write!(f, "The {} already exists.", thing(*kind, owner.as_ref(), name))
            }
            Self::NameTooLong { kind, name, limit } => {
                write!(f, "The name of the {kind} {name} is longer than {limit} characters.")
            }
            Self::NoIndexOn { table, columns, .. } => write!(f, "There is no index on {}.", columns_of(table, columns)),
            Self::SeveralIndexes { table, columns, .. } => {
                write!(f, "There is more than one index on {}.", columns_of(table, columns))
            }
            Self::NoConstraint { table, kind, sought, .. } => write!(f, "The table {table} has no {kind}{sought}."),
            Self::WrongKind { name, is } => write!(f, "The {is} {name} cannot be dropped as a {}.", mistaken_for(*is)),
            Self::NoTruncate => f.write_str("SQLite has no `TRUNCATE`."),
            Self::UnknownType { column, name, .. } => write!(f, "The type {name} of {column} does not exist."),
            Self::NoExtension { column, name, extension } => {
                write!(f, "The type {name} of {column} needs the extension {extension}, which is not enabled.")
            }
            Self::NotEnabled { name, extension } => {
                write!(f, "There is no {name} without the extension {extension}, which is not enabled.")
            }
            Self::IndexTooLong { table, columns } => {
                write!(f, "An index on {} passes MySQL's limit of 3072 bytes.", columns_of(table, columns))
            }
            Self::NoCast { column, from, to, is_default } => {
                let what = if *is_default { "the default of " } else { "" };
                write!(f, "PostgreSQL does not convert {what}{column} from {from} to {to} by itself.")
            }
            Self::NullInPrimaryKey(column) => {
                write!(f, "The column {column} is in the primary key, and cannot allow null.")
            }
            Self::SecondPrimaryKey(table) => write!(f, "The table {table} already has a primary key."),
            Self::SecondForeignKey { table, columns } => {
                write!(f, "There already is a foreign key on {}.", columns_of(table, columns))
            }
            Self::IndexIsNoKey { table, name } => write!(
                f,
                "The index {name} on {table} is not a unique index on whole columns, and cannot become a constraint."
            ),
            Self::IndexWithoutLength(column) => {
                write!(f, "MySQL cannot index the whole of {column}, whose type has no length.")
            }
            Self::LiteralDefault(column) => {
                write!(f, "MySQL takes no plain value as the default of {column}, a text, blob or json column.")
            }
            Self::StringTooLong { column, most } => {
                write!(f, "The limit of {column} is over the {most} characters that MySQL allows it.")
            }
            Self::DefaultTooLong(column) => write!(f, "The default of {column} is longer than its limit."),
            Self::NotImmutable(function) => {
                write!(f, "PostgreSQL allows only immutable functions there, and {function} is not one.")
            }
            Self::NameTaken { name, holder } => write!(f, "The index {name} on {holder} already has that name."),
            Self::WordForNumber { column, word } => {
                write!(f, "PostgreSQL cannot read '{}' as a value of {column}, which is a number.", clip(word, 80))
            }
            Self::UncommittedValue { r#enum, value } => {
                let value = thing(Kind::EnumValue, Some(r#enum), value);
                write!(f, "PostgreSQL refuses the {value} until the transaction that adds it is committed.")
            }
            Self::ConcurrentlyOnPartitioned(table) => {
                write!(f, "PostgreSQL cannot build or drop an index concurrently on {table}, which is partitioned.")
            }
            Self::KeyLacksPartitionColumn { table, column } => {
                write!(f, "A unique key of {table} must have {column}, by which the table is partitioned.")
            }
            Self::UnvalidatedKeyOnPartitioned(table) => write!(
                f,
                "Before version 18, PostgreSQL cannot add a foreign key without validation to {table}, which is partitioned."
            ),
            Self::IndexOnJson(column) => write!(f, "PostgreSQL cannot index {column}, whose type is json."),
            Self::NoOperatorClass { column, .. } => {
                write!(f, "The index's method has no default operator class for the type of {column}.")
            }
            Self::ViewLosesColumn(column) => {
                write!(f, "PostgreSQL cannot replace a view with one that lacks {column}.")
            }
            Self::KeyTypes { column, r#type, target, target_type } => {
                write!(f, "A foreign key cannot join {column}, of type {type}, to {target}, of type {target_type}.")
            }
            Self::KeyTargetNotUnique { table, target, columns } if columns.is_empty() => {
                write!(f, "A foreign key of {table} refers to {target}, which has no primary key.")
            }
            Self::KeyTargetNotUnique { table, target, columns } => write!(
                f,
                "A foreign key of {table} refers to {}, which has no unique index.",
                columns_of(target, columns)
            ),
            Self::KeyNullifiesRequired(column) => {
                write!(f, "A foreign key would set {column} to null, which it does not allow.")
            }
            Self::Needed { what, by } => write!(f, "{what} while {by} needs it."),
        }
    }
}

impl fmt::Display for Sought {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write!(f, " named {name}"),
            Self::Expression(sql) => write!(f, " that Rails named after `{}`", clip(sql, 80)),
            Self::Key { columns, target } => {
                if !columns.is_empty() {
                    write!(f, " on {}", columns.join(", "))?;
                }
                target.as_ref().map_or(Ok(()), |target| write!(f, " to {target}"))
            }
        }
    }
}

impl fmt::Display for Needed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(table) => write!(f, "The table {table} cannot be dropped"),
            Self::RowsOf(table) => write!(f, "The table {table} cannot be truncated"),
            Self::Column(column) => write!(f, "The column {column} cannot be dropped"),
            Self::TypeOf(column) => write!(f, "The type of {column} cannot change"),
            Self::NameOf(column) => write!(f, "The column {column} cannot be renamed"),
            Self::Index { table, name } => write!(f, "The index {name} on {table} cannot be dropped"),
            Self::Enum(name) => write!(f, "The type {name} cannot be dropped"),
            Self::Extension(name) => write!(f, "The extension {name} cannot be dropped"),
            Self::Function(name) => write!(f, "The function {name} cannot be dropped"),
        }
    }
}

impl fmt::Display for Dependent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ForeignKey { table, columns } => write!(f, "the foreign key on {}", columns_of(table, columns)),
            Self::View(view) => write!(f, "the view {view}"),
            Self::Column(column) => write!(f, "the column {column}"),
            Self::Constraint(name) => write!(f, "the constraint {name}"),
            Self::Check(sql) => write!(f, "the check `{}`", clip(sql, 80)),
            Self::UniqueIndex(name) => write!(f, "the unique index {name}"),
            Self::Index { table, name } => write!(f, "the index {name} on {table}"),
            Self::Trigger { table, name } => write!(f, "the trigger {name} on {table}"),
            Self::PartitionKey => f.write_str("the table's partitioning"),
        }
    }
}

fn did_you_mean(name: &str) -> String {
    format!("Did you mean {name}?")
}

impl Failure {
    /// Whole sentences.
    pub(in crate::migrations) fn fix(&self, config: &Config) -> Option<String> {
        Some(match self {
            Self::Mistake { mistake, .. } => fix_of_mistake(mistake)?,
            Self::Missing { meant, .. } | Self::UnknownType { meant, .. } => did_you_mean(meant.as_ref()?),
            Self::Duplicate { kind: Kind::Table, .. } => fix_of_twin("use `change_table`"),
            Self::Duplicate { kind: Kind::Column, .. } => fix_of_twin("use `change_column`"),
            Self::Duplicate { kind: Kind::Index, .. } => {
                fix_of_twin("give it another `name:`, or first remove that one")
            }
            Self::SecondForeignKey { .. } => fix_of_twin("first call `remove_foreign_key`"),
            Self::Duplicate { kind: Kind::EnumValue | Kind::Schema, .. } => {
                "Leave it out, or pass `if_not_exists: true` if some databases lack it.".into()
            }
            Self::Duplicate { .. } => "Leave it out, or give it another name.".into(),
            Self::NameTooLong { .. } => "Give it a shorter name.".into(),
            Self::NoIndexOn { columns, is_a_name: true, .. } => {
                format!("Pass it as `name: {}`.", ruby_string(columns.first()?))
            }
            Self::NoIndexOn { .. } => "Give the index's columns in their order, or its `name:`.".into(),
            Self::SeveralIndexes { names, .. } => format!("Say which with `name:`: {}.", names.join(" or ")),
            Self::NoConstraint { sought: Sought::Named(name), others, .. } => {
                did_you_mean(meant(name, others.iter().map(String::as_str))?)
            }
            Self::NoConstraint { sought: Sought::Expression(_), .. } => "Pass its `name:`.".into(),
            Self::NoConstraint { others, .. } if !others.is_empty() => {
                format!("Its foreign keys are on {}.", others.join("; "))
            }
            Self::NoExtension { extension, .. } | Self::NotEnabled { extension, .. } => {
                format!("First call `enable_extension {}`.", ruby_string(extension))
            }
            Self::NoCast { is_default: true, .. } => "Drop the default first, and set the new one afterwards.".into(),
            Self::NoCast { column, to, .. } => {
                format!("Say how, as with `using: {}`.", ruby_string(&format!("{}::{to}", column.column)))
            }
            Self::IndexWithoutLength(_) => "Give the index a `length:`, or make the column a `string`.".into(),
            Self::LiteralDefault(_) => {
                "Leave it out, or give an expression in parentheses: `default: -> { \"('…')\" }`.".into()
            }
            Self::NoOperatorClass { extension, .. } => {
                format!("Give `opclass:`, or first call `enable_extension \"{extension}\"`.")
            }
            Self::ViewLosesColumn(_) => "Drop the view and create it again, as scenic's `update_view` does.".into(),
            Self::IndexTooLong { .. } => "Give the index a `length:`.".into(),
            Self::StringTooLong { .. } => "Make it a `text`.".into(),
            Self::NotImmutable(_) => "Use a fixed value in place of the current time, and `||` to join strings.".into(),
            Self::NameTaken { .. } => "Give the new index another `name:`.".into(),
            Self::WordForNumber { .. } => {
                "If that is the name of an `enum`'s value, write the number that it stands for.".into()
            }
            Self::UncommittedValue { .. } => "Add the value in one migration, and use it in a later one.".into(),
            Self::ConcurrentlyOnPartitioned(_) => {
                "Leave `algorithm:` out. To block no writes, first build a new index concurrently on each partition."
                    .into()
            }
            Self::KeyLacksPartitionColumn { column, .. } => format!("Add {column} to the key."),
            Self::UnvalidatedKeyOnPartitioned(_) => {
                "Add and validate the key on each partition first. Then add it to the table, with validation.".into()
            }
            Self::IndexOnJson(_) => "Make it `jsonb`, or index an expression.".into(),
            Self::KeyTypes { column, target_type, .. } => fix_of_key_type(&column.column, target_type),
            Self::KeyTargetNotUnique { target, columns, .. } if !columns.is_empty() => {
                format!(
                    "First call `add_index {}, {}, unique: true`.",
                    config.table_symbol(&target.to_string()),
                    ruby_symbols(columns)
                )
            }
            Self::KeyNullifiesRequired(_) => "Allow null, or give the key another `on_delete:`.".into(),
            Self::NoTruncate | Self::Needed { what: Needed::RowsOf(_), .. } => {
                "Delete the rows with `delete_all` or `DELETE`, after those that refer to them.".into()
            }
            Self::Needed { what, by } => fix_of_needed(what, by, config),
            _ => return None,
        })
    }
}

/// `if_not_exists:` keeps the one that is there, however the new one differs.
fn fix_of_twin(to_change: &str) -> String {
    format!(
        "If it differs from the one that is there, {to_change}. If not, leave it out, or pass `if_not_exists: true` if some \
         databases lack it."
    )
}

fn fix_of_mistake(mistake: &Mistake) -> Option<String> {
    Some(match mistake {
        Mistake::UnknownOption { key, .. } if key == "index" || key == "unique" => {
            "Add the index with `add_index`.".into()
        }
        Mistake::UnknownOption { key, .. } if key == "foreign_key" => {
            "Use `add_reference` or `t.references`, or add it with `add_foreign_key`.".into()
        }
        Mistake::UnknownOption { key, known } if key.starts_with("concurrent") && known.contains(&"algorithm") => {
            did_you_mean("`algorithm: :concurrently`")
        }
        Mistake::UnknownOption { key, known } => match meant(key, known.iter().copied()) {
            Some(meant) => did_you_mean(&format!("`{meant}:`")),
            None => format!("Leave `{key}:` out."),
        },
        Mistake::Misspelt { meant, .. } => did_you_mean(&format!("`{meant}`")),
        Mistake::ConditionInBlock(_) => "Ask `t.column_exists?` or `t.index_exists?` instead.".into(),
        Mistake::NameTooLong { .. } => "Give it a shorter name; an index takes `name:`.".into(),
        _ => return None,
    })
}

fn fix_of_key_type(column: &str, target_type: &str) -> String {
    let options = match target_type {
        "uuid" => "type: :uuid",
        "int" | "integer" => "type: :integer",
        "bigint" => "type: :bigint",
        "int unsigned" => "type: :integer, unsigned: true",
        "bigint unsigned" => "type: :bigint, unsigned: true",
        text if text.contains("char") => "type: :string",
        other => return format!("Give {column} the type {other}."),
    };
    format!("Give {column} the type {target_type}: a reference takes `{options}`.")
}

fn fix_of_needed(what: &Needed, by: &Dependent, config: &Config) -> String {
    let again =
        if matches!(what, Needed::TypeOf(_) | Needed::NameOf(_)) { ", and add it again afterwards" } else { "" };
    match by {
        Dependent::ForeignKey { table, columns } => {
            let call = format!(
                "`remove_foreign_key {}, column: {}`",
                config.table_symbol(&table.to_string()),
                ruby_symbols(columns)
            );
            let other_way =
                if matches!(what, Needed::Index { .. }) { "add the index that replaces it, or " } else { "" };
            format!("First {other_way}call {call}{again}.")
        }
        Dependent::View(view) => format!("First drop or update the view {view}{again}."),
        Dependent::Column(column) => format!("First remove or change {column}{again}."),
        Dependent::Constraint(_) => "Remove the constraint instead, as with `remove_unique_constraint`.".into(),
        Dependent::Check(_) => "First call `remove_check_constraint`.".into(),
        Dependent::UniqueIndex(name) | Dependent::Index { name, .. } => format!("First remove the index {name}."),
        Dependent::Trigger { name, .. } => {
            format!("First drop the trigger {name}, or use `CREATE OR REPLACE FUNCTION`.")
        }
        Dependent::PartitionKey => "Make a new table, and move the rows to it.".into(),
    }
}
