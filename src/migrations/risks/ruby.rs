//! The statements that fixes are made of.

use itertools::Itertools;

use crate::catalog::{Column, Constraint, ForeignKey, Index, KeyPart};
use crate::document::Action;
use crate::document::rails::Deferral;
use crate::dump::statements::{Context, index_name};
use crate::sql::{Dialect, Name};
use crate::text::{is_word_char, one_line, ruby_string, ruby_symbol, ruby_symbols};

pub(super) const WITHOUT_TRANSACTION: &str = "In a migration with `disable_ddl_transaction!`";
pub(super) const IN_BATCHES: &str = "in batches, in a later migration with `disable_ddl_transaction!`";

pub(super) fn table(name: &Name, context: &Context) -> String {
    context.config.table_symbol(&name.to_string())
}

/// SQL as a Ruby string, in the quotes that need no escapes.
pub(super) fn sql(text: &str) -> String {
    let text = if text.contains(['\'', '-']) { text.into() } else { one_line(text) };
    if text.contains('"') && !text.contains(['\'', '\\']) { format!("'{text}'") } else { ruby_string(&text) }
}

/// A column that may be null and has no default, which no database takes time to add.
pub(super) fn add_plain_column(table: &str, column: &Column) -> String {
    let r#type = column.r#type.text();
    let r#type = if r#type.chars().all(is_word_char) { ruby_symbol(&r#type) } else { ruby_string(&r#type) };
    format!("add_column {table}, {}, {type}", ruby_symbol(&column.name))
}

/// On PostgreSQL.
pub(super) fn add_index_concurrently(on: &Name, index: &Index, context: &Context) -> String {
    let are_columns = index.parts.iter().all(|part| *part == KeyPart::column(&part.text));
    let parts =
        if are_columns { ruby_symbols(&index.columns()) } else { sql(&index.parts.iter().map(index_part).join(", ")) };
    let is_usual = |name: &&String| are_columns && **name == index_name(on, &index.columns(), context.running);
    let options = [
        index.name.as_ref().filter(|name| !is_usual(name)).map(|name| format!("name: {}", ruby_string(name))),
        index.unique.then(|| "unique: true".into()),
        index.nulls_not_distinct.then(|| "nulls_not_distinct: true".into()),
        index
            .method
            .as_ref()
            .filter(|method| *method != "btree")
            .map(|method| format!("using: {}", ruby_symbol(method))),
        (!index.included.is_empty()).then(|| format!("include: {}", ruby_symbols(&index.included))),
        index.predicate.as_ref().map(|predicate| format!("where: {}", sql(predicate))),
        Some("algorithm: :concurrently".into()),
    ];
    format!("add_index {}, {parts}, {}", table(on, context), options.into_iter().flatten().join(", "))
}

fn index_part(part: &KeyPart) -> String {
    let quote = |name: &str| Dialect::Postgres.quote(name);
    let words = [
        Some(if part.is_expression { format!("({})", part.text) } else { quote(&part.text) }),
        part.collation.as_ref().map(|collation| format!("COLLATE {}", quote(collation))),
        part.opclass.clone(),
        part.descending.then(|| "DESC".into()),
        part.nulls_first.map(|is_first| if is_first { "NULLS FIRST" } else { "NULLS LAST" }.into()),
    ];
    words.into_iter().flatten().join(" ")
}

/// What tells a foreign key from the others of its table.
pub(super) fn key_arguments(from: &Name, key: &ForeignKey, context: &Context) -> String {
    format!("{}, {}, column: {}", table(from, context), table(&key.table, context), ruby_symbols(&key.columns))
}

pub(super) fn add_foreign_key(from: &Name, constraint: &Constraint, key: &ForeignKey, context: &Context) -> String {
    let action = |option: &str, action: Option<Action>| Some(format!("{option}: :{}", action?.rails_word()?));
    let is_to_id = key.references.is_empty() || key.references == ["id"];
    let arguments = [
        Some(key_arguments(from, key, context)),
        (!is_to_id).then(|| format!("primary_key: {}", ruby_symbols(&key.references))),
        own_name(constraint).map(|name| format!("name: {}", ruby_string(name))),
        action("on_delete", key.on_delete),
        action("on_update", key.on_update),
        deferrable(constraint),
    ];
    format!("add_foreign_key {}", arguments.into_iter().flatten().join(", "))
}

/// Unless Rails made it up.
pub(super) fn own_name(constraint: &Constraint) -> Option<&str> {
    constraint.name.as_deref().filter(|name| !crate::document::is_rails_name(name))
}

pub(super) fn deferrable(constraint: &Constraint) -> Option<String> {
    let when = if constraint.deferrable? == Deferral::Deferred { "deferred" } else { "immediate" };
    Some(format!("deferrable: :{when}"))
}

/// The statement that adds a check for new rows, and the one that then looks at the old rows.
pub(super) fn check_in_two_steps(table: &str, expression: &str, name: &str) -> [String; 2] {
    let name = ruby_string(name);
    [
        format!("add_check_constraint {table}, {}, name: {name}, validate: false", sql(expression)),
        format!("validate_check_constraint {table}, name: {name}"),
    ]
}

/// The way round any change of a column that would block its table.
pub(super) fn replace_column(table: &Name, column: &str) -> String {
    format!(
        "Add a column of the new kind beside {table}.{column}, and write to both. Copy the old values {IN_BATCHES}. \
         Then move the reads over, and drop the old column."
    )
}
