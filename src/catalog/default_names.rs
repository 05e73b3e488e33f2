//! The names that PostgreSQL and Rails make up for what a statement leaves unnamed.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::parts::{Constraint, Index, Rule};
use crate::document::is_rails_name;
use crate::sql::{self, Dialect, Name, Type};
use crate::text::is_word_char;

const POSTGRES_NAME_BYTES: usize = 63;
/// With more of one name than this, the next stays unnamed.
const TRIES: usize = 64;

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

/// PostgreSQL cuts a longer name short, and says nothing.
pub(crate) fn postgres_identifier(name: &str) -> &str {
    &name[..name.floor_char_boundary(POSTGRES_NAME_BYTES)]
}

/// `prefix_rails_`, and a digest of `table_subject_suffix`.
pub(crate) fn rails_name(prefix: &str, table: &Name, subject: &str, suffix: &str) -> String {
    let digest = Sha256::digest(format!("{table}_{subject}_{suffix}"));
    format!("{prefix}_rails_{}", hex::encode(&digest[..5]))
}

/// The default of a serial column.
pub(super) fn serial_default(table: &Name, column: &str) -> String {
    next_value(&Name { schema: table.schema.clone(), name: postgres_name(&table.name, column, "seq") })
}

pub(super) fn next_value(sequence: &Name) -> String {
    format!("nextval({}::regclass)", sql::quote_string(&Type::name_text(sequence), Dialect::Postgres))
}

pub(super) fn primary_key_name(table: &Name) -> String {
    postgres_name(&table.name, "", "pkey")
}

/// The first of the names that PostgreSQL tries, by a number after the label, that is not taken.
fn free_postgres_name(table: &Name, columns: &str, label: &str, is_taken: impl Fn(&str) -> bool) -> Option<String> {
    let labels = std::iter::once(label.to_owned()).chain((1..=TRIES).map(|number| format!("{label}{number}")));
    labels.map(|label| postgres_name(&table.name, columns, &label)).find(|name| !is_taken(name))
}

/// PostgreSQL calls an expression by its function, or else `expr`.
fn column_words(index: &Index) -> String {
    let words = index.parts.iter().map(|part| match part.text.split_once('(') {
        _ if !part.is_expression => &part.text,
        Some((function, _)) if !function.is_empty() && function.chars().all(is_word_char) => function,
        _ => "expr",
    });
    words.chain(index.included.iter().map(String::as_str)).join("_")
}

/// What the database calls an index that SQL leaves unnamed.
pub(super) fn index_name(
    table: &Name,
    index: &Index,
    dialect: Dialect,
    is_taken: impl Fn(&str) -> bool,
) -> Option<String> {
    match dialect {
        Dialect::Postgres => free_postgres_name(table, &column_words(index), "idx", is_taken),
        Dialect::MySql => {
            let first = &index.parts.first().filter(|part| !part.is_expression)?.text;
            let numbered = (2..=TRIES).map(|number| format!("{first}_{number}"));
            std::iter::once(first.clone()).chain(numbered).find(|name| !is_taken(name))
        }
        Dialect::Sqlite | Dialect::Unknown => None,
    }
}

/// What the database calls a constraint that SQL leaves unnamed, where that is sure.
pub(super) fn constraint_name(
    table: &Name,
    rule: &Rule,
    dialect: Dialect,
    is_taken: impl Fn(&str) -> bool,
) -> Option<String> {
    match (dialect, rule) {
        (Dialect::Postgres, Rule::Unique(index)) => free_postgres_name(table, &column_words(index), "key", is_taken),
        (Dialect::Postgres, Rule::ForeignKey(key)) => {
            free_postgres_name(table, &key.columns.join("_"), "fkey", is_taken)
        }
        (Dialect::Postgres, Rule::Check { expression, .. }) => {
            let columns = sql::Expression::parse(expression, dialect)?.columns();
            free_postgres_name(table, columns.iter().exactly_one().map_or("", String::as_str), "check", is_taken)
        }
        (Dialect::MySql, Rule::ForeignKey(_)) => {
            (1..=TRIES).map(|number| format!("{}_ibfk_{number}", table.name)).find(|name| !is_taken(name))
        }
        _ => None,
    }
}

/// What a constraint is called that a call of Rails' leaves unnamed.
pub(super) fn usual_name(table: &Name, rule: &Rule) -> String {
    match rule {
        Rule::PrimaryKey(_) => primary_key_name(table),
        Rule::Unique(index) => rails_name("uniq", table, &index.columns().join("_and_"), "unique"),
        Rule::ForeignKey(key) => rails_name("fk", table, &key.columns.join("_and_"), "fk"),
        Rule::Check { expression, .. } => rails_name("chk", table, expression, "chk"),
        Rule::Exclusion(exclusion) => rails_name("excl", table, &exclusion.elements, "excl"),
    }
}

/// Whether a constraint that has no name of its own gets this one, from Rails or from PostgreSQL.
pub(super) fn is_default_name(name: &str, table: &Name, constraint: &Constraint) -> bool {
    match &constraint.rule {
        _ if constraint.name.is_some() => false,
        Rule::Unique(index) if name.ends_with("_key") => {
            name == postgres_name(&table.name, &index.columns().join("_"), "key")
        }
        Rule::ForeignKey(key) if name.ends_with("_fkey") => {
            name == postgres_name(&table.name, &key.columns.join("_"), "fkey")
        }
        rule => (is_rails_name(name) || name.ends_with("_pkey")) && name == usual_name(table, rule),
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
