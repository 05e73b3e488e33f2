//! A foreign key or a `belongs_to` whose columns no index starts with.

use rustc_hash::FxHashMap;

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use super::fixes::add_index::{self, Kind};
use super::indexed_keys::{Indexed, Key, Lack};
use crate::document::{Cardinality, Certainty, Diagnostic, LintRule, Relationship, Severity, Subject};

const RULE: LintRule = LintRule::MissingIndex;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for table in context.app_tables() {
        let indexed = Indexed::of(table);
        for foreign_key in &table.foreign_keys {
            let key = Key { type_column: None, columns: &foreign_key.columns };
            if let Some(lack) = indexed.lack(key) {
                let referenced = foreign_key.foreign_table.name();
                let lookup = format!("Deleting a row of {referenced}, or finding the rows that refer to one,");
                findings.push(report(context, table, key, lack, "The foreign key on", &lookup));
            }
        }
        let readers = readers_by_key(context, table, &indexed);
        for relationship in table.belongs_tos() {
            let Some(key) = key_without_foreign_key(table, relationship) else { continue };
            let Some(lack) = indexed.lack(key) else { continue };
            // A `belongs_to` itself reads by the other table's key, so only traffic that we cannot see may need this.
            let (lookup, severity) = match readers.get(key.columns) {
                Some(reader) => (format!("Each use of {}", reader.id), Severity::Warning),
                None => ("Finding the rows that belong to a record".into(), Severity::Info),
            };
            let finding = report(context, table, key, lack, "The belongs_to key", &lookup);
            let certainty = finding.certainty.and(relationship.rails().key_certainty());
            findings.push(finding.severity(severity).certainty(certainty).at(relationship.source.clone()));
        }
    }
    findings
}

/// For each key, the first `has_many` or `has_one` that finds rows by it, and has no other way to them.
fn readers_by_key<'a>(
    context: &Context,
    table: &AppTable<'a>,
    indexed: &Indexed,
) -> FxHashMap<&'a [String], &'a Relationship> {
    let mut readers = FxHashMap::default();
    for reader in table.keyed_here.iter().filter(|found| found.cardinality != Cardinality::ManyToOne) {
        let Some(keys) = &reader.keys else { continue };
        let is_later_in_index = keys.from.columns.iter().any(|column| indexed.later_columns.contains(&**column));
        if !(is_later_in_index && has_more_conditions(context, reader)) {
            readers.entry(&keys.from.columns[..]).or_insert(*reader);
        }
    }
    readers
}

/// A scope, a default scope or a subclass's type may give the columns that an index has before the key.
fn has_more_conditions(context: &Context, reader: &Relationship) -> bool {
    let related = reader.related_model.as_ref().and_then(|id| context.models.get(id));
    !reader.constraints.is_empty()
        || related.is_some_and(|model| model.rails().default_scope || model.is_subclass_on_table())
}

/// The key of a `belongs_to`, if the table has it and no foreign key is checked for it already.
fn key_without_foreign_key<'a>(table: &AppTable<'a>, relationship: &'a Relationship) -> Option<Key<'a>> {
    if relationship.rails().through.is_some() || !relationship.rails().missing.is_empty() {
        return None;
    }
    let key = if let Some(keys) = &relationship.keys {
        // One that picks a single class from a polymorphic key is still looked up with the type.
        Key { type_column: table.type_column_of(&keys.from.columns), columns: &keys.from.columns }
    } else {
        let polymorphic = relationship.polymorphic.as_ref()?;
        Key { type_column: Some(&polymorphic.type_column), columns: std::slice::from_ref(&polymorphic.id_column) }
    };
    (table.has_columns(key.columns) && !table.has_foreign_key_on(key.columns)).then_some(key)
}

/// `kind_of_key` starts the message's first sentence, and `lookup` its second.
fn report(context: &Context, table: &AppTable, key: Key, lack: Lack, kind_of_key: &str, lookup: &str) -> Diagnostic {
    let columns: Vec<String> = key.type_column.into_iter().chain(key.columns).cloned().collect();
    let name = table.describe(&columns);
    let (message, certainty) = match lack {
        Lack::NoIndex => {
            (format!("{kind_of_key} {name} has no index. {lookup} scans the whole table."), table.dump_certainty)
        }
        Lack::OnlyPartialIndex => (
            format!("{kind_of_key} {name} has only a partial index. {lookup} may scan the whole table."),
            Certainty::Likely,
        ),
    };
    finding(RULE, Subject::columns(table, &columns), message)
        .certainty(certainty)
        .at(columns.last().and_then(|column| table.at_column(column)))
        .fix(add_index::fix(context, table, &columns, Kind::Plain))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    const FOREIGN_KEY: &str = "t.references :user, foreign_key: true, index: false";

    fn posts(columns: &str) -> App {
        App::ruby(&format!("create_table :users\ncreate_table :posts do |t|\n{columns}\nend")).model("User", "")
    }

    #[test]
    fn a_foreign_key() {
        let app = posts(FOREIGN_KEY);
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_index]: The foreign key on posts.user_id has no index. Deleting a row of users, or finding the rows that refer to one, scans the whole table.
         --> db/schema.rb:4:1
          |
        4 | t.references :user, foreign_key: true, index: false
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id
        ");
    }

    #[test]
    fn a_belongs_to() {
        let app = posts("t.bigint :user_id").model("Post", "belongs_to :user");
        assert_snapshot!(lint(&app, RULE), @"
        info[missing_index]: The belongs_to key posts.user_id has no index. Finding the rows that belong to a record scans the whole table.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :user
          | ^^^^^^^^^^^^^^^^
          |
         ::: db/schema.rb:4:1
          |
        4 | t.bigint :user_id
          | ^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id
        ");
    }

    #[test]
    fn a_polymorphic_belongs_to() {
        let app =
            posts("t.bigint :owner_id; t.string :owner_type").model("Post", "belongs_to :owner, polymorphic: true");
        assert_snapshot!(lint(&app, RULE), @"
        info[missing_index]: The belongs_to key posts (owner_type, owner_id) has no index. Finding the rows that belong to a record scans the whole table.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :owner, polymorphic: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
         ::: db/schema.rb:4:1
          |
        4 | t.bigint :owner_id; t.string :owner_type
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, [:owner_type, :owner_id]
        ");
    }

    #[test]
    fn the_second_column_of_an_index() {
        let app = posts(&format!("{FOREIGN_KEY}\nt.integer :number\nt.index [:number, :user_id]"));
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_index]: The foreign key on posts.user_id has no index. Deleting a row of users, or finding the rows that refer to one, scans the whole table.
         --> db/schema.rb:4:1
          |
        4 | t.references :user, foreign_key: true, index: false
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id
        ");
    }

    #[test]
    fn a_partial_index_makes_it_only_likely() {
        let app = posts(&format!("{FOREIGN_KEY}\nt.index :user_id, where: 'id > 0'"));
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_index, likely]: The foreign key on posts.user_id has only a partial index. Deleting a row of users, or finding the rows that refer to one, may scan the whole table.
         --> db/schema.rb:4:1
          |
        4 | t.references :user, foreign_key: true, index: false
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id, name: :index_posts_on_user_id_all
        ");
    }

    #[test]
    fn a_newer_migration_makes_it_only_likely() {
        let app = posts(FOREIGN_KEY).with("db/migrate/20270101000000_new.rb", "");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_index, likely]: The foreign key on posts.user_id has no index. Deleting a row of users, or finding the rows that refer to one, scans the whole table.
         --> db/schema.rb:4:1
          |
        4 | t.references :user, foreign_key: true, index: false
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id
        ");
    }

    #[test]
    fn a_fix_whose_derived_name_is_too_long() {
        let app =
            posts(&format!("t.references :{}, foreign_key: {{ to_table: :users }}, index: false", "a".repeat(46)));
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_index]: The foreign key on posts.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_id has no index. Deleting a row of users, or finding the rows that refer to one, scans the whole table.
         --> db/schema.rb:4:1
          |
        4 | t.references :aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, foreign_key: { to_table: :users }, index: false
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_id, name: :index_posts_on_aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa_4a8b544ca6
        ");
    }

    #[test]
    fn a_table_that_was_not_dumped_hides_no_other() {
        let app = App::ruby(&format!(
            "create_table :users
             create_table(:posts) {{ |t| {FOREIGN_KEY} }}\n\
             # Could not dump table \"places\" because of following StandardError"
        ))
        .expecting_problem("places");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_index]: The foreign key on posts.user_id has no index. Deleting a row of users, or finding the rows that refer to one, scans the whole table.
         --> db/schema.rb:3:1
          |
        3 | create_table(:posts) { |t| t.references :user, foreign_key: true, index: false }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id
        ");
    }

    #[test]
    fn the_first_column_of_the_primary_key() {
        let app = App::ruby(
            "create_table :users
             create_table(:posts, primary_key: [:user_id, :number]) { |t| t.bigint :user_id, :number }
             add_foreign_key :posts, :users",
        );
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_index_on_the_type_and_the_id() {
        let app = posts("t.bigint :owner_id; t.string :owner_type; t.index [:owner_type, :owner_id]")
            .model("Post", "belongs_to :owner, polymorphic: true");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_column_that_is_merely_named_like_a_key() {
        let app = posts("t.string :stripe_id").model("Post", "");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_table_of_a_gem() {
        let app = App::ruby(&format!("create_table :users\ncreate_table(:solid_queue_jobs) {{ |t| {FOREIGN_KEY} }}"));
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_index_on_a_partitioned_table() {
        let app = App::sql(
            "CREATE TABLE users (id int PRIMARY KEY);
             CREATE TABLE logs (user_id int REFERENCES users) PARTITION BY HASH (user_id);
             CREATE INDEX logs_user ON ONLY logs (user_id);",
        );
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_table_that_was_not_read_in_full() {
        let app = posts(&format!("{FOREIGN_KEY}\nt.index columns")).expecting_problem("posts");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_unknown_option_makes_it_only_likely() {
        let app = posts("t.bigint :user_id").model("Post", "belongs_to :user, sharded: true");
        assert_snapshot!(lint(&app, RULE), @"
        info[missing_index, likely]: The belongs_to key posts.user_id has no index. Finding the rows that belong to a record scans the whole table.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :user, sharded: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
         ::: db/schema.rb:4:1
          |
        4 | t.bigint :user_id
          | ^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id
        ");
    }

    #[test]
    fn an_invisible_index() {
        let app = App::on("mysql2").schema("create_table :users\ncreate_table(:posts) { |t| t.bigint :user_id; t.index :user_id, unique: true, enabled: false }").model("User", "").model("Post", "belongs_to :user");
        assert_snapshot!(lint(&app, RULE), @"
        info[missing_index]: The belongs_to key posts.user_id has no index. Finding the rows that belong to a record scans the whole table.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :user
          | ^^^^^^^^^^^^^^^^
          |
         ::: db/schema.rb:3:1
          |
        3 | create_table(:posts) { |t| t.bigint :user_id; t.index :user_id, unique: true, enabled: false }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id, name: :index_posts_on_user_id_all
        ");
    }

    #[test]
    fn an_index_that_leaves_out_only_null_keys() {
        let app = posts(&format!("{FOREIGN_KEY}\nt.index :user_id, where: '(user_id IS NOT NULL)'"));
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_index_that_leaves_out_only_null_polymorphic_keys() {
        let app = posts("t.bigint :owner_id; t.string :owner_type\nt.index [:owner_type, :owner_id], where: '((owner_type IS NOT NULL) AND (owner_id IS NOT NULL))'").model("Post", "belongs_to :owner, polymorphic: true");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_index_that_leaves_out_the_nulls_of_another_column() {
        let app = posts(&format!("{FOREIGN_KEY}\nt.date :day; t.index [:user_id, :day], where: 'day IS NOT NULL'"));
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_index, likely]: The foreign key on posts.user_id has only a partial index. Deleting a row of users, or finding the rows that refer to one, may scan the whole table.
         --> db/schema.rb:4:1
          |
        4 | t.references :user, foreign_key: true, index: false
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id
        ");
    }

    #[test]
    fn the_fix_does_not_block_writes_where_a_gem_forbids_that() {
        let app = posts(FOREIGN_KEY).with("Gemfile.lock", "GEM\n  specs:\n    strong_migrations (2.0.0)\n");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_index]: The foreign key on posts.user_id has no index. Deleting a row of users, or finding the rows that refer to one, scans the whole table.
         --> db/schema.rb:4:1
          |
        4 | t.references :user, foreign_key: true, index: false
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id, algorithm: :concurrently # in a migration with disable_ddl_transaction!
        ");
    }

    #[test]
    fn a_belongs_to_that_a_has_many_reads_is_a_warning() {
        let app = App::ruby("create_table :users\ncreate_table(:posts) { |t| t.bigint :user_id }")
            .model("User", "has_many :posts")
            .model("Post", "belongs_to :user");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_index]: The belongs_to key posts.user_id has no index. Each use of User#posts scans the whole table.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :user
          | ^^^^^^^^^^^^^^^^
          |
         ::: db/schema.rb:3:1
          |
        3 | create_table(:posts) { |t| t.bigint :user_id }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id
        ");
    }

    #[test]
    fn a_plain_belongs_to_on_a_polymorphic_id() {
        let app = posts("t.references :owner, polymorphic: true")
            .model("Post", "belongs_to :owner, polymorphic: true\nbelongs_to :user, foreign_key: :owner_id");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_has_many_whose_scope_may_lead_to_another_index_is_no_warning() {
        let app = App::ruby("create_table :users\ncreate_table(:posts) { |t| t.bigint :user_id; t.string :kind; t.index [:kind, :user_id] }").model("User", "has_many :posts, -> { where(kind: 'news') }").model("Post", "belongs_to :user");
        assert_snapshot!(lint(&app, RULE), @"
        info[missing_index]: The belongs_to key posts.user_id has no index. Finding the rows that belong to a record scans the whole table.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :user
          | ^^^^^^^^^^^^^^^^
          |
         ::: db/schema.rb:3:1
          |
        3 | create_table(:posts) { |t| t.bigint :user_id; t.string :kind; t.index [:kind, :user_id] }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :user_id
        ");
    }
}
