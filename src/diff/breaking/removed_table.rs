//! A table, or anything else that queries name, is gone.

use super::changed_database::ChangedDatabase;
use crate::diff::change::{Action, Object};
use crate::diff::difference::Difference;

pub(super) fn check(difference: &Difference, _: &ChangedDatabase) -> Option<String> {
    let is_named_by_queries = matches!(
        difference.object(),
        Object::Table | Object::View | Object::VirtualTable | Object::Database | Object::Schema
    );
    (is_named_by_queries && difference.action() == Action::Removed).then(|| "Running code that uses it fails.".into())
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn with_models(tables: &str) -> App {
        App::ruby(tables).model("User", "has_many :posts").model("Post", "")
    }

    #[test]
    fn a_table_with_the_model_and_association_that_still_use_it() {
        let base = with_models("create_table :users\ncreate_table(:posts) { |t| t.bigint :user_id }");
        let target = with_models("create_table :users");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          - table posts
              Running code that uses it fails.
              Still used by Post, User#posts
              Still used at app/models/post.rb:1
              Still used at app/models/user.rb:2

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_view() {
        let base = App::sql("CREATE TABLE t (a int); CREATE VIEW v AS SELECT a FROM t;");
        let target = App::sql("CREATE TABLE t (a int);");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          - view v: SELECT a FROM t
              Running code that uses it fails.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_new_table_with_a_required_unique_column() {
        let base = App::ruby("");
        let target = App::ruby("create_table(:fresh) { |t| t.text :a, null: false, index: { unique: true } }");
        not_breaking(&base, &target);
    }
}
