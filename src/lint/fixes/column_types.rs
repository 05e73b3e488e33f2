//! A column's type in a migration's words.

use crate::document::{ColumnType, Family};
use crate::text::ruby_symbol;

pub(super) struct RubyType {
    /// A symbol.
    pub name: String,
    pub options: Vec<String>,
}

impl RubyType {
    pub(super) fn named(name: &str) -> Self {
        Self { name: ruby_symbol(name), options: Vec::new() }
    }

    /// Rails hands a name that it does not know to the database as it is.
    pub(super) fn of(column_type: ColumnType) -> Self {
        match column_type.family() {
            Family::Integer { bits, unsigned } => {
                let mut integer = Self::named(if bits == 64 { "bigint" } else { "integer" });
                integer.options.extend((bits < 32).then(|| format!("limit: {}", bits / 8)));
                integer.options.extend(unsigned.then(|| "unsigned: true".into()));
                integer
            }
            Family::Text { .. } if matches!(column_type.name, "character varying" | "varchar") => {
                let limit = column_type.size.map(|size| format!("limit: {size}"));
                Self { options: limit.into_iter().collect(), ..Self::named("string") }
            }
            _ => Self::named(column_type.text),
        }
    }

    /// What follows the column's name in `add_column` and `change_column`.
    pub(super) fn arguments(self) -> impl Iterator<Item = String> {
        std::iter::once(self.name).chain(self.options)
    }
}
