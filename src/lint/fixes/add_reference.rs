//! The migration that adds the columns which an association needs.

use super::add_index;
use super::column_types::RubyType;
use super::migration::Migration;
use crate::document::Relationship;
use crate::lint::app_table::AppTable;
use crate::lint::context::Context;
use crate::text::{ruby_symbol, ruby_symbols};

/// Nothing unless all that is missing is the association's key, and the key's type is known.
pub(in crate::lint) fn fix(context: &Context, relationship: &Relationship) -> Option<String> {
    let table = context.app_table(relationship.key_table()?)?;
    let rails = relationship.rails();
    let type_column = relationship.polymorphic.as_ref().map(|polymorphic| &polymorphic.type_column);
    let key: Vec<String> = type_column.into_iter().chain(&rails.foreign_key).cloned().collect();
    let absent: Vec<&String> = key.iter().filter(|name| table.column(name).is_none()).collect();
    if absent.len() != rails.missing.len() {
        return None;
    }
    let mut migration = Migration::default();
    if let Some(reference) = reference_name(&key).filter(|_| absent.len() == key.len()) {
        let key_type = key_type(context, table, relationship, key.last()?)?;
        add_reference(&mut migration, context, table, &key, reference, key_type);
    } else {
        for name in &absent {
            let is_type = Some(*name) == type_column;
            let new = if is_type { RubyType::named("string") } else { key_type(context, table, relationship, name)? };
            let arguments: Vec<String> =
                [table.symbol(), ruby_symbol(name)].into_iter().chain(new.arguments()).collect();
            migration.call("add_column", &arguments);
        }
        let mut arguments = vec![table.symbol(), ruby_symbols(&key)];
        arguments.extend(add_index::options(&mut migration, context, table, &key));
        migration.call("add_index", &arguments);
    }
    migration.caveat("or correct or remove the association");
    Some(migration.to_string())
}

/// `user` of `user_id`, and `owner` of `owner_type` and `owner_id`.
fn reference_name(key: &[String]) -> Option<&str> {
    match key {
        [id] => id.strip_suffix("_id"),
        [kind, id] => id.strip_suffix("_id").filter(|name| kind.strip_suffix("_type") == Some(name)),
        _ => None,
    }
}

/// The type of the column that a key's column refers to. A polymorphic `belongs_to` refers to no one table, so its
/// own table's id stands for the app's ids.
fn key_type(context: &Context, table: &AppTable, relationship: &Relationship, name: &String) -> Option<RubyType> {
    let rails = relationship.rails();
    let referenced = match relationship.referenced_table() {
        Some(target) => {
            let position = rails.foreign_key.iter().position(|column| column == name)?;
            context.tables.get(target)?.column(rails.primary_key.get(position)?)?
        }
        None if relationship.polymorphic.is_some() => table.column("id")?,
        None => return None,
    };
    Some(RubyType::of(table.connection.type_of(referenced)))
}

fn add_reference(
    migration: &mut Migration,
    context: &Context,
    table: &AppTable,
    key: &[String],
    reference: &str,
    key_type: RubyType,
) {
    let mut arguments = vec![table.symbol(), ruby_symbol(reference)];
    if key.len() == 2 {
        arguments.push("polymorphic: true".into());
    }
    if key_type.name != ":bigint" {
        arguments.push(format!("type: {}", key_type.name));
    }
    arguments.extend(key_type.options);
    let index = add_index::options(migration, context, table, key);
    if !index.is_empty() {
        arguments.push(format!("index: {{ {} }}", index.join(", ")));
    }
    migration.call("add_reference", &arguments);
}
