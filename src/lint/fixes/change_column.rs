//! The migration that gives a key the type of the column that it refers to, and keeps all else about it.

use super::column_types::RubyType;
use super::migration::Migration;
use crate::document::{Column, ColumnType, DefaultKind, DefaultValue, Family};
use crate::lint::app_table::AppTable;
use crate::lint::context::Context;
use crate::sql::Literal;
use crate::text::{ruby_string, ruby_symbol};

const UUID_DIGITS: usize = 32;

#[derive(Clone, Copy)]
pub(in crate::lint) enum NewType<'a> {
    Like(ColumnType<'a>),
    /// For a polymorphic key, which must hold any kind of id.
    Text,
}

impl<'a> NewType<'a> {
    fn family(self) -> Family<'a> {
        match self {
            Self::Like(column_type) => column_type.family(),
            Self::Text => Family::Text { length: u64::MAX, ignores_case: false },
        }
    }

    fn in_ruby(self) -> RubyType {
        match self {
            Self::Like(column_type) => RubyType::of(column_type),
            Self::Text => RubyType::named("string"),
        }
    }
}

pub(in crate::lint) fn fix(context: &Context, table: &AppTable, column: &Column, new: NewType) -> Option<String> {
    let mut migration = Migration::default();
    write(&mut migration, context, table, column, new)?;
    Some(migration.to_string())
}

/// Nothing where one statement cannot make the change.
pub(super) fn write(
    migration: &mut Migration,
    context: &Context,
    table: &AppTable,
    column: &Column,
    new: NewType,
) -> Option<()> {
    let old = table.connection.type_of(column);
    let has_no_cast = table.connection.is_mysql() && is_number_and_uuid(old.family(), new.family());
    if column.generated.is_some() || table.is_partitioned_by(&column.name) || has_no_cast {
        return None;
    }
    let names = [table.symbol(), ruby_symbol(&column.name)];
    let mut arguments: Vec<String> = names.iter().cloned().chain(new.in_ruby().arguments()).collect();
    if let Some(cast) = cast(table, column, new) {
        arguments.push(format!("using: {}", ruby_string(&cast)));
        // `using:` does not apply to the default.
        if column.default.is_some() {
            migration.call("change_column_default", &[names.join(", "), "nil".into()]);
        }
    }
    arguments.extend(kept_options(table, column, new));
    migration.call("change_column", &arguments);

    match (old.family(), new.family()) {
        (Family::Uuid, Family::Integer { .. }) => {
            migration.caveat("first clear the stored UUIDs, which refer to no row");
        }
        (Family::Integer { .. }, Family::Uuid) => {
            migration.caveat("then set the stored keys anew: they refer to no row");
        }
        _ => {}
    }
    if table.connection.is_postgresql() && context.may_be_in_view(table, column) {
        migration.caveat("drop the views that use it first, and create them again after");
    }
    if table.avoids_locks {
        migration.caveat("rewrites the table, so it needs safety_assured");
    }
    Some(())
}

pub(in crate::lint) fn is_number_and_uuid(one: Family, other: Family) -> bool {
    matches!((one, other), (Family::Integer { .. }, Family::Uuid) | (Family::Uuid, Family::Integer { .. }))
}

/// PostgreSQL converts by itself only to text, and between types that it can compare.
fn cast(table: &AppTable, column: &Column, new: NewType) -> Option<String> {
    let (old, NewType::Like(new)) = (table.connection.type_of(column), new) else { return None };
    if !table.connection.is_postgresql() || new.family().is_text() || old.is_comparable_with(new) {
        return None;
    }
    let name = table.dialect().quote(&column.name);
    Some(match (old.family(), new.family()) {
        // Nothing is lost: the number is in the UUID's last digits.
        (Family::Integer { .. }, Family::Uuid) => format!("lpad(to_hex({name}::bigint), 32, '0')::uuid"),
        (Family::Text { .. }, _) => format!("{name}::{}", new.text),
        _ => format!("{name}::text::{}", new.text),
    })
}

/// MySQL's `change_column` defines the column anew, so what is not said may be lost.
fn kept_options(table: &AppTable, column: &Column, new: NewType) -> Vec<String> {
    let mut options = Vec::new();
    if !column.nullable {
        options.push("null: false".into());
    }
    if let Some(default) = column.default.as_ref().filter(|_| !column.is_numbered()) {
        options.push(format!("default: {}", ruby_default(table, column, default, new).unwrap_or("nil".into())));
    }
    if table.connection.is_mysql() && column.is_numbered() {
        options.push("auto_increment: true".into());
    }
    options
}

/// Nothing if the new type cannot hold it.
fn ruby_default(table: &AppTable, column: &Column, default: &DefaultValue, new: NewType) -> Option<String> {
    let old = table.connection.type_of(column).family();
    if default.kind != DefaultKind::Literal {
        let still_fits = std::mem::discriminant(&old) == std::mem::discriminant(&new.family());
        return still_fits.then(|| format!("-> {{ {} }}", ruby_string(&format!("({})", default.value))));
    }
    let (Literal::Number(value) | Literal::Text(value)) = Literal::parse(&default.value, table.dialect())? else {
        return None;
    };
    match new.family() {
        Family::Integer { .. } | Family::Decimal { .. } => value.parse::<i128>().ok().map(|number| number.to_string()),
        Family::Uuid if value.chars().filter(char::is_ascii_hexdigit).count() != UUID_DIGITS => None,
        _ => Some(ruby_string(&value)),
    }
}
