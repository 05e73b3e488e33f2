//! An association that names a column or a join table which the dump does not have.

use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::declarations::broken_everywhere;
use super::finding::finding;
use super::fixes::add_reference;
use crate::document::rails::Missing;
use crate::document::{Diagnostic, LintRule, Relationship, Subject};
use crate::text::mentions;

const RULE: LintRule = LintRule::RelationshipWithoutColumn;

/// With one of these, a scope throws the association's own condition away.
const UNSCOPING_METHODS: [&str; 4] = ["unscope", "rewhere", "except", "none"];

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut unread_tables = FxHashSet::default();
    for connection in &context.document.connections {
        unread_tables.extend(connection.rails().unread.iter().map(|table| (&connection.id, table)));
    }
    let shared = broken_everywhere(context.document);
    let mut findings = Vec::new();
    for relationship in &context.document.relationships {
        if let Some(missing) = relationship.rails().missing.first()
            && is_written_by_app(relationship)
            && !drops_own_condition(relationship)
            && let Some(table) = lacking_table(context, relationship, missing)
            && !unread_tables.contains(&(&table.connection.id, &missing.table))
        {
            let finding = match shared.get(&*relationship.id) {
                Some(tables) => report_declaration(relationship, missing, *tables),
                None => report(context, relationship, missing),
            };
            findings.push(finding.at(relationship.source.clone()).certainty(table.certainty_with(relationship)));
        }
    }
    findings
}

/// Neither by a macro, nor under a condition that may not hold.
fn is_written_by_app(relationship: &Relationship) -> bool {
    let rails = relationship.rails();
    relationship.source.is_some() && rails.r#macro.is_none() && !rails.conditional
}

fn drops_own_condition(relationship: &Relationship) -> bool {
    relationship.constraints.iter().any(|scope| UNSCOPING_METHODS.iter().any(|method| mentions(scope, method)))
}

/// The table that lacks the column; for a join table, the association's own.
fn lacking_table<'a>(context: &'a Context, relationship: &Relationship, missing: &Missing) -> Option<&'a AppTable<'a>> {
    let named = relationship.tables().filter_map(|id| context.tables.get(id)).find(|table| table.name == missing.table);
    context.app_table(named.map_or(&relationship.table, |table| &table.id))
}

fn report(context: &Context, relationship: &Relationship, missing: &Missing) -> Diagnostic {
    let message = format!("{}. Using it fails, or always gives nothing.", lack(relationship, missing));
    finding(RULE, subject(relationship, missing), message).fix(add_reference::fix(context, relationship))
}

/// No one migration mends it.
fn report_declaration(relationship: &Relationship, missing: &Missing, tables: usize) -> Diagnostic {
    let lack = lack(relationship, missing);
    let message = format!("{lack}. It is declared once for {tables} tables, and works on none of them.");
    finding(RULE, subject(relationship, missing), message)
}

fn lack(relationship: &Relationship, Missing { table, column }: &Missing) -> String {
    let needed = match column {
        Some(column) => format!("the column {table}.{column}"),
        None => format!("the join table {table}"),
    };
    format!("{} needs {needed}, which is not in the dump", relationship.id)
}

fn subject(relationship: &Relationship, missing: &Missing) -> Subject {
    Subject { columns: missing.column.clone().map(|column| vec![column]), ..Subject::relationship(&relationship.id) }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn user(body: &str) -> App {
        App::ruby("create_table :users\ncreate_table :posts").model("Post", "").model("User", body)
    }

    #[test]
    fn a_missing_key() {
        let app = user("has_many :posts");
        assert_snapshot!(lint(&app, RULE), @"
        warning[relationship_without_column]: User#posts needs the column posts.user_id, which is not in the dump. Using it fails, or always gives nothing.
         --> app/models/user.rb:2:1
          |
        2 | has_many :posts
          | ^^^^^^^^^^^^^^^
          |
          = fix: add_reference :posts, :user # or correct or remove the association
        ");
    }

    #[test]
    fn a_missing_join_table() {
        let app = user("has_and_belongs_to_many :posts");
        assert_snapshot!(lint(&app, RULE), @"
        warning[relationship_without_column]: User#posts needs the join table posts_users, which is not in the dump. Using it fails, or always gives nothing.
         --> app/models/user.rb:2:1
          |
        2 | has_and_belongs_to_many :posts
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn a_scope_that_drops_the_condition() {
        let app = user("has_many :posts, -> { unscope(:where) }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_attribute_of_that_name() {
        let app = user("belongs_to :post\nattribute :post_id");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_association_under_a_condition() {
        let app = user("belongs_to :post if ENV['POSTS']");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_unknown_option_makes_it_only_likely() {
        let app = user("has_many :posts, array: true");
        assert_snapshot!(lint(&app, RULE), @"
        warning[relationship_without_column, likely]: User#posts needs the column posts.user_id, which is not in the dump. Using it fails, or always gives nothing.
         --> app/models/user.rb:2:1
          |
        2 | has_many :posts, array: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_reference :posts, :user # or correct or remove the association
        ");
    }

    #[test]
    fn the_fix_takes_the_type_of_the_referenced_key() {
        let app = App::ruby("create_table :users, id: :uuid\ncreate_table :posts")
            .model("User", "")
            .model("Post", "belongs_to :user");
        assert_snapshot!(lint(&app, RULE), @"
        warning[relationship_without_column]: Post#user needs the column posts.user_id, which is not in the dump. Using it fails, or always gives nothing.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :user
          | ^^^^^^^^^^^^^^^^
          |
          = fix: add_reference :posts, :user, type: :uuid # or correct or remove the association
        ");
    }

    #[test]
    fn both_sides_of_a_missing_key_are_one_finding() {
        let app = App::ruby("create_table :users\ncreate_table :posts")
            .model("User", "has_many :posts")
            .model("Post", "belongs_to :user");
        assert_snapshot!(lint(&app, RULE), @"
        warning[relationship_without_column]: Post#user needs the column posts.user_id, which is not in the dump. Using it fails, or always gives nothing.
         --> app/models/post.rb:2:1
          |
        2 | belongs_to :user
          | ^^^^^^^^^^^^^^^^
          |
         ::: app/models/user.rb:2:1
          |
        2 | has_many :posts
          | ^^^^^^^^^^^^^^^
          |
          = fix: add_reference :posts, :user # or correct or remove the association
        ");
    }

    #[test]
    fn a_declaration_that_works_on_no_table_is_one_finding() {
        let app = App::ruby("create_table :users\ncreate_table :posts\ncreate_table :pages")
            .model("User", "")
            .model("Base", "self.abstract_class = true\nbelongs_to :user")
            .subclass("Post", "Base", "")
            .subclass("Page", "Base", "");
        assert_snapshot!(lint(&app, RULE), @"
        warning[relationship_without_column]: Page#user needs the column pages.user_id, which is not in the dump. It is declared once for 2 tables, and works on none of them.
         --> app/models/base.rb:3:1
          |
        3 | belongs_to :user
          | ^^^^^^^^^^^^^^^^
        ");
    }
}
