//! A `belongs_to` that no foreign key backs, in an app that uses them.

use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use super::fixes::add_foreign_key;
use crate::document::{Connection, Diagnostic, Keys, LintRule, OwnerKind, Relationship, Subject, TableRef};

const RULE: LintRule = LintRule::RelationshipWithoutForeignKey;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let connections = context.document.connections.iter().filter(|connection| uses_foreign_keys(connection));
    let with_foreign_keys: FxHashSet<&String> = connections.map(|connection| &connection.id).collect();
    let mut findings = Vec::new();
    for table in context.app_tables().filter(|table| with_foreign_keys.contains(&table.connection.id)) {
        for relationship in table.belongs_tos() {
            if let Some(keys) = &relationship.keys
                && !table.has_foreign_key_on(&keys.from.columns)
                && let Some(target) = context.tables.get(&keys.to.table)
                && could_have_foreign_key(table, keys, target)
            {
                findings.push(report(context, table, relationship, keys, target));
            }
        }
    }
    findings
}

fn uses_foreign_keys(connection: &Connection) -> bool {
    connection.tables.iter().any(|table| table.owner.kind == OwnerKind::Application && !table.foreign_keys.is_empty())
}

/// The id of a polymorphic key refers to several tables, whatever else is declared on it.
fn could_have_foreign_key(table: &AppTable, keys: &Keys, target: &TableRef) -> bool {
    target.connection.id == table.connection.id
        && target.is_unique(&keys.to.columns)
        && !table.has_polymorphic_id_among(&keys.from.columns)
}

fn report(
    context: &Context,
    table: &AppTable,
    relationship: &Relationship,
    keys: &Keys,
    target: &TableRef,
) -> Diagnostic {
    let (columns, target_name) = (&keys.from.columns, target.full_name());
    let message = format!(
        "{} has no foreign key to {target_name}, so it can outlive the row that it refers to.",
        table.describe(columns)
    );
    finding(RULE, Subject::columns(table, columns), message)
        .certainty(table.certainty_with(relationship))
        .at(relationship.source.clone())
        .fix(add_foreign_key::fix(context, table, keys, target))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn post(association: &str) -> App {
        App::sql(
            "CREATE TABLE users (id int PRIMARY KEY);
             CREATE VIEW totals AS SELECT 1 AS id;
             CREATE TABLE posts (
               user_id int REFERENCES users, editor_id int, owner_id int, owner_type text, total_id int, log_id int
             );",
        )
        .model("User", "")
        .model("Post", association)
    }

    #[test]
    fn a_belongs_to() {
        let app = post("belongs_to :editor, class_name: 'User'");
        assert_snapshot!(lint(&app, RULE), @"
        info[relationship_without_foreign_key]: posts.editor_id has no foreign key to users, so it can outlive the row that it refers to.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :editor, class_name: 'User'
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_foreign_key :posts, :users, column: :editor_id
        ");
    }

    #[test]
    fn one_with_a_foreign_key() {
        let app = post("belongs_to :user");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_polymorphic_one() {
        let app = post("belongs_to :owner, polymorphic: true");
        lint_ok(&app, RULE);
    }

    #[test]
    fn one_to_a_view() {
        let app = post("belongs_to :total").model("Total", "self.primary_key = :id");
        lint_ok(&app, RULE);
    }

    #[test]
    fn one_to_another_database() {
        let app = post("belongs_to :log")
            .schema_at("db/logs_schema.rb", "create_table :logs")
            .model("Log", "connects_to database: { writing: :logs }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_database_without_any_foreign_key() {
        let app = App::sql("CREATE TABLE users (id int PRIMARY KEY); CREATE TABLE posts (user_id int);")
            .model("User", "")
            .model("Post", "belongs_to :user");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_unknown_option_makes_it_only_likely() {
        let app = post("belongs_to :editor, class_name: 'User', sharded: true");
        assert_snapshot!(lint(&app, RULE), @"
        info[relationship_without_foreign_key, likely]: posts.editor_id has no foreign key to users, so it can outlive the row that it refers to.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :editor, class_name: 'User', sharded: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_foreign_key :posts, :users, column: :editor_id
        ");
    }
}
