//! A key that cannot hold, or cannot be compared with, the values of the column that it refers to.

use std::cell::LazyCell;
use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use super::fixes::change_column::{self, NewType, is_number_and_uuid};
use crate::document::{Certainty, Column, Diagnostic, Family, LintRule, Severity, Subject, TableId, TableRef};

const RULE: LintRule = LintRule::ForeignKeyTypeMismatch;
/// Without its sign.
const BITS_OF_AN_INTEGER: u32 = 31;

/// A foreign key, or the key of an association.
struct Reference<'a> {
    columns: &'a [String],
    target: &'a TableId,
    target_columns: &'a [String],
    is_polymorphic: bool,
    certainty: Certainty,
}

/// One column of a reference, and the one that it refers to.
struct Pair<'a> {
    reference: &'a Reference<'a>,
    column: &'a Column,
    target: &'a TableRef<'a>,
    target_column: &'a Column,
}

struct Mismatch {
    consequence: &'static str,
    severity: Severity,
    certainty: Certainty,
}

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    context.app_tables().flat_map(|table| check_table(context, table)).collect()
}

fn check_table(context: &Context, table: &AppTable) -> Vec<Diagnostic> {
    let keys_to_text = LazyCell::new(|| keys_that_refer_to_text(context, table));
    let mut findings = Vec::new();
    // Of one column's findings the first is kept, so the widest of the keys that it refers to comes first.
    for reference in references(table).sorted_by_key(|reference| Reverse(referenced_bits(context, reference))) {
        let Some(target) = context.tables.get(reference.target) else { continue };
        // Only a referenced key has values that the other side must be able to hold.
        if target.connection.driver.is_none() || !target.is_unique(reference.target_columns) {
            continue;
        }
        for (name, target_name) in reference.columns.iter().zip(reference.target_columns) {
            let (Some(column), Some(target_column)) = (table.column(name), target.column(target_name)) else {
                continue;
            };
            let pair = Pair { reference: &reference, column, target, target_column };
            let Some(mismatch) = mismatch(table, &pair) else { continue };
            // A column of text that also holds another table's names cannot become a number.
            let must_stay_text =
                table.connection.type_of(column).family().is_text() && keys_to_text.contains(reference.columns);
            if !must_stay_text {
                findings.push(report(context, table, &pair, &mismatch));
            }
        }
    }
    findings
}

fn references<'a>(table: &'a AppTable) -> impl Iterator<Item = Reference<'a>> {
    let enforced = table.foreign_keys.iter().map(|key| Reference {
        columns: &key.columns,
        target: &key.foreign_table,
        target_columns: &key.foreign_columns,
        is_polymorphic: false,
        certainty: table.dump_certainty,
    });
    let declared = table.keyed_here.iter().filter_map(|relationship| {
        let keys = relationship.keys.as_ref()?;
        Some(Reference {
            columns: &keys.from.columns,
            target: &keys.to.table,
            target_columns: &keys.to.columns,
            is_polymorphic: relationship.polymorphic.is_some(),
            certainty: table.certainty_with(relationship),
        })
    });
    enforced.chain(declared)
}

fn referenced_bits(context: &Context, reference: &Reference) -> Option<u32> {
    let target = context.tables.get(reference.target)?;
    match target.connection.type_of(target.column(reference.target_columns.first()?)?).family() {
        Family::Uuid => Some(u128::BITS),
        other => other.positive_bits(),
    }
}

fn keys_that_refer_to_text<'a>(context: &Context, table: &'a AppTable) -> FxHashSet<&'a [String]> {
    let mut found = FxHashSet::default();
    for keys in table.keyed_here.iter().filter_map(|relationship| relationship.keys.as_ref()) {
        if let Some(target) = context.tables.get(&keys.to.table)
            && let Some(column) = keys.to.columns.first().and_then(|name| target.column(name))
            && target.connection.type_of(column).family().is_text()
        {
            found.insert(&keys.from.columns[..]);
        }
    }
    found
}

fn mismatch(table: &AppTable, pair: &Pair) -> Option<Mismatch> {
    let own = table.connection.type_of(pair.column);
    let referenced = pair.target.connection.type_of(pair.target_column);
    let mismatch = |consequence, certainty| Some(Mismatch { consequence, severity: Severity::Warning, certainty });
    match (own.family(), referenced.family()) {
        // Every integer of SQLite has 64 bits.
        (Family::Integer { .. }, Family::Integer { .. }) if table.connection.is_sqlite() => None,
        (held @ Family::Integer { .. }, needed @ Family::Integer { .. })
            if held.positive_bits() < needed.positive_bits() =>
        {
            // Few tables ever count to two billion, and the files do not say which will.
            let is_roomy = held.positive_bits() >= Some(BITS_OF_AN_INTEGER);
            let severity = if is_roomy { Severity::Info } else { Severity::Warning };
            Some(Mismatch {
                consequence: "Writes fail once those values outgrow it",
                severity,
                certainty: Certainty::Certain,
            })
        }
        (held, needed) if is_number_and_uuid(held, needed) => {
            mismatch("Neither can hold the other's values", Certainty::Certain)
        }
        // A polymorphic key is text so that it can hold any kind of id.
        (Family::Text { .. }, _) if pair.reference.is_polymorphic => None,
        _ if own.is_array || own.is_comparable_with(referenced) => None,
        _ => mismatch("A join on them needs a cast, and cannot use an index", Certainty::Likely),
    }
}

fn report(context: &Context, table: &AppTable, pair: &Pair, mismatch: &Mismatch) -> Diagnostic {
    let Pair { reference, column, target, target_column } = pair;
    let columns = std::slice::from_ref(&column.name);
    let message = format!(
        "{} is {}, and {}.{}, which it refers to, is {}. {}.",
        table.describe(columns),
        column.r#type,
        target.full_name(),
        target_column.name,
        target_column.r#type,
        mismatch.consequence
    );
    let (own, referenced) = (table.connection.type_of(column), target.connection.type_of(target_column));
    let is_shared = table.has_polymorphic_id_among(columns) && !own.is_comparable_with(referenced);
    let new_type = if is_shared && !own.family().is_text() { NewType::Text } else { NewType::Like(referenced) };
    finding(RULE, Subject::columns(table, columns), message)
        .severity(mismatch.severity)
        .certainty(mismatch.certainty.and(reference.certainty))
        .at(table.at_column(&column.name))
        .fix(change_column::fix(context, table, column, new_type))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn posts_and_users(id_type: &str, key_type: &str) -> App {
        App::ruby(&format!("create_table :users, id: :{id_type}\ncreate_table(:posts) {{ |t| t.{key_type} :user_id }}"))
            .model("User", "")
    }

    #[test]
    fn a_foreign_key_that_is_narrower() {
        let app = App::ruby(
            "create_table :users\ncreate_table(:posts) { |t| t.integer :user_id }\nadd_foreign_key :posts, :users",
        );
        assert_snapshot!(lint(&app, RULE), @"
        info[foreign_key_type_mismatch]: posts.user_id is integer, and users.id, which it refers to, is bigint. Writes fail once those values outgrow it.
         --> db/schema.rb:3:1
          |
        3 | create_table(:posts) { |t| t.integer :user_id }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: change_column :posts, :user_id, :bigint
        ");
    }

    #[test]
    fn an_integer_that_refers_to_a_uuid() {
        let app = posts_and_users("uuid", "integer").model("Post", "belongs_to :user");
        assert_snapshot!(lint(&app, RULE), @r#"
        warning[foreign_key_type_mismatch]: posts.user_id is integer, and users.id, which it refers to, is uuid. Neither can hold the other's values.
         --> db/schema.rb:3:1
          |
        3 | create_table(:posts) { |t| t.integer :user_id }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: change_column :posts, :user_id, :uuid, using: "lpad(to_hex(\"user_id\"::bigint), 32, '0')::uuid" # then set the stored keys anew: they refer to no row
        "#);
    }

    #[test]
    fn text_that_refers_to_an_integer_is_only_likely() {
        let app = posts_and_users("bigint", "string").model("Post", "belongs_to :user");
        assert_snapshot!(lint(&app, RULE), @r#"
        warning[foreign_key_type_mismatch, likely]: posts.user_id is character varying, and users.id, which it refers to, is bigint. A join on them needs a cast, and cannot use an index.
         --> db/schema.rb:3:1
          |
        3 | create_table(:posts) { |t| t.string :user_id }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: change_column :posts, :user_id, :bigint, using: "\"user_id\"::bigint"
        "#);
    }

    #[test]
    fn a_wider_key() {
        let app = posts_and_users("integer", "bigint").model("Post", "belongs_to :user");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_polymorphic_key_of_text() {
        let app = App::ruby("create_table :users\ncreate_table(:posts) { |t| t.string :owner_id, :owner_type }")
            .model("User", "has_many :posts, as: :owner")
            .model("Post", "");
        lint_ok(&app, RULE);
    }

    #[test]
    fn text_that_also_refers_to_text() {
        let app =
            App::ruby("create_table(:tags) { |t| t.string :name }\ncreate_table(:links) { |t| t.string :target }")
                .model("Tag", "")
                .model(
                    "Link",
                    "belongs_to :tag, foreign_key: :target, primary_key: :name\nbelongs_to :link, foreign_key: :target",
                );
        lint_ok(&app, RULE);
    }

    #[test]
    fn integers_on_sqlite() {
        let app = App::on("sqlite3").schema(
            "create_table :users, id: :bigint, default: nil
             create_table(:posts) { |t| t.integer :user_id }
             add_foreign_key :posts, :users",
        );
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_unknown_option_makes_it_only_likely() {
        let app = posts_and_users("uuid", "integer").model("Post", "belongs_to :user, sharded: true");
        assert_snapshot!(lint(&app, RULE), @r#"
        warning[foreign_key_type_mismatch, likely]: posts.user_id is integer, and users.id, which it refers to, is uuid. Neither can hold the other's values.
         --> db/schema.rb:3:1
          |
        3 | create_table(:posts) { |t| t.integer :user_id }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: change_column :posts, :user_id, :uuid, using: "lpad(to_hex(\"user_id\"::bigint), 32, '0')::uuid" # then set the stored keys anew: they refer to no row
        "#);
    }

    #[test]
    fn the_fix_keeps_not_null_and_the_default() {
        let app = App::ruby(
            "create_table :users\ncreate_table(:posts) { |t| t.integer :user_id, limit: 2, null: false, default: 1 }",
        )
        .model("User", "")
        .model("Post", "belongs_to :user");
        assert_snapshot!(lint(&app, RULE), @"
        warning[foreign_key_type_mismatch]: posts.user_id is smallint, and users.id, which it refers to, is bigint. Writes fail once those values outgrow it.
         --> db/schema.rb:3:1
          |
        3 | create_table(:posts) { |t| t.integer :user_id, limit: 2, null: false, default: 1 }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: change_column :posts, :user_id, :bigint, null: false, default: 1
        ");
    }

    #[test]
    fn a_polymorphic_integer_that_also_refers_to_a_uuid_becomes_text() {
        let app = App::ruby("create_table :users\ncreate_table :teams, id: :uuid\ncreate_table(:posts) { |t| t.integer :owner_id; t.string :owner_type }").model("Post", "").model("User", "has_many :posts, as: :owner").model("Team", "has_many :posts, as: :owner");
        assert_snapshot!(lint(&app, RULE), @"
        warning[foreign_key_type_mismatch]: posts.owner_id is integer, and teams.id, which it refers to, is uuid. Neither can hold the other's values.
         --> db/schema.rb:4:1
          |
        4 | create_table(:posts) { |t| t.integer :owner_id; t.string :owner_type }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: change_column :posts, :owner_id, :string
        ");
    }

    #[test]
    fn the_fix_warns_of_a_view_on_the_column() {
        let app = App::sql(
            "CREATE TABLE users (id bigint PRIMARY KEY);\nCREATE TABLE posts (user_id smallint REFERENCES users);\nCREATE VIEW authors AS SELECT user_id FROM posts;",
        );
        assert_snapshot!(lint(&app, RULE), @"
        warning[foreign_key_type_mismatch]: posts.user_id is smallint, and users.id, which it refers to, is bigint. Writes fail once those values outgrow it.
         --> db/structure.sql:2:1
          |
        2 | CREATE TABLE posts (user_id smallint REFERENCES users);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: change_column :posts, :user_id, :bigint # drop the views that use it first, and create them again after
        ");
    }

    #[test]
    fn a_partition_key_has_no_fix() {
        let app = App::sql(
            "CREATE TABLE users (id bigint PRIMARY KEY);\nCREATE TABLE logs (user_id smallint REFERENCES users) PARTITION BY HASH (user_id);",
        );
        assert_snapshot!(lint(&app, RULE), @"
        warning[foreign_key_type_mismatch]: logs.user_id is smallint, and users.id, which it refers to, is bigint. Writes fail once those values outgrow it.
         --> db/structure.sql:2:1
          |
        2 | CREATE TABLE logs (user_id smallint REFERENCES users) PARTITION BY HASH (user_id);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }
}
