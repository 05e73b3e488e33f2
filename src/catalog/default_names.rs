//! The names that PostgreSQL and Rails make up for what a statement leaves unnamed.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::parts::{Constraint, Rule};
use crate::sql::{self, Dialect, Name, Type};

const POSTGRES_NAME_BYTES: usize = 63;

/// `table_columns_label`. PostgreSQL shortens the longer of the first two until the whole fits.
fn postgres_name(table: &str, columns: &str, label: &str) -> String {
    let separators = if columns.is_empty() { 1 } else { 2 };
    let room = POSTGRES_NAME_BYTES - label.len() - separators;
    let [mut table, mut columns] = [table, columns].map(|part| &part[..part.floor_char_boundary(room)]);
    while table.len() + columns.len() > room {
        let longer = if table.len() > columns.len() { &mut table } else { &mut columns };
        *longer = &longer[..longer.floor_char_boundary(longer.len() - 1)];
    }
    [table, columns, label].into_iter().filter(|part| !part.is_empty()).join("_")
}

fn rails_name(prefix: &str, table: &Name, subject: &str, suffix: &str) -> String {
    let digest = Sha256::digest(format!("{table}_{subject}_{suffix}"));
    format!("{prefix}_rails_{}", hex::encode(&digest[..5]))
}

/// The default of a serial column.
pub(super) fn serial_default(table: &Name, column: &str) -> String {
    let sequence = Name { schema: table.schema.clone(), name: postgres_name(&table.name, column, "seq") };
    format!("nextval({}::regclass)", sql::quote_string(&Type::name_text(&sequence), Dialect::Postgres))
}

/// Whether a constraint that has no name of its own gets this one.
pub(super) fn is_default_name(name: &str, table: &Name, constraint: &Constraint) -> bool {
    match &constraint.rule {
        _ if constraint.name.is_some() => false,
        Rule::PrimaryKey(_) => name == postgres_name(&table.name, "", "pkey"),
        Rule::Unique(index) => {
            let columns = || index.parts.iter().map(|part| &part.text);
            name == postgres_name(&table.name, &columns().join("_"), "key")
                || name == rails_name("uniq", table, &columns().join("_and_"), "unique")
        }
        Rule::ForeignKey(key) => {
            name == postgres_name(&table.name, &key.columns.join("_"), "fkey")
                || name == rails_name("fk", table, &key.columns.join("_and_"), "fk")
        }
        Rule::Check { expression, .. } => name == rails_name("chk", table, expression, "chk"),
        Rule::Exclusion(exclusion) => name == rails_name("excl", table, &exclusion.elements, "excl"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rails_names_a_foreign_key_by_a_digest() {
        assert_eq!(rails_name("fk", &Name::bare("moorings"), "ship_id", "fk"), "fk_rails_5714885a9c");
    }

    #[test]
    fn postgres_shortens_the_longer_part() {
        assert_eq!(postgres_name("users", "", "pkey"), "users_pkey");
        assert_eq!(postgres_name(&"t".repeat(70), "id", "seq"), format!("{}_id_seq", "t".repeat(56)));
    }
}
