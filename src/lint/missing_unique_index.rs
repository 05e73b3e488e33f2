//! A uniqueness validation that the database does not enforce.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::enforcement::Enforcement;
use super::finding::finding;
use super::fixes::add_index::{self, Kind};
use crate::document::rails::Uniqueness;
use crate::document::{Certainty, Diagnostic, LintRule, Model, Relationship, Subject};

const RULE: LintRule = LintRule::MissingUniqueIndex;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    context.app_tables().flat_map(|table| check_table(context, table)).collect()
}

fn check_table(context: &Context, table: &AppTable) -> Vec<Diagnostic> {
    let enforcement = Enforcement::of(table);
    let unsure_columns = unsure_key_columns(table);
    let mut findings = Vec::new();
    // A subclass's validation holds for only some of its table's rows.
    let models = context.models_of(table).iter();
    for model in models.filter(|model| model.rails().gem.is_none() && !model.is_subclass_on_table()) {
        for validation in model.rails().uniqueness.iter().filter(|validation| !validation.conditional) {
            // The scope may name the attribute again, or an association and its key.
            let columns: Vec<String> = validation.columns.iter().unique().cloned().collect();
            if enforcement.lacks(&columns) {
                let holds_for_all_rows = !validation.allow_blank && !model.rails().default_scope;
                let has_sure_columns = !columns.iter().any(|column| unsure_columns.contains(column));
                let certainty = table.dump_certainty.and(Certainty::certain_if(holds_for_all_rows && has_sure_columns));
                findings.push(report(context, table, model, validation, &columns).certainty(certainty));
            }
        }
    }
    findings
}

/// A validation that names an association is on that association's key, which an option that we do not know may change.
fn unsure_key_columns<'a>(table: &AppTable<'a>) -> FxHashSet<&'a String> {
    let unsure = table.belongs_tos().filter(|belongs_to| belongs_to.rails().key_certainty() == Certainty::Likely);
    let in_table = unsure.flat_map(Relationship::columns).filter(|(holder, _)| **holder == table.id);
    in_table.map(|(_, column)| column).collect()
}

fn report(
    context: &Context,
    table: &AppTable,
    model: &Model,
    validation: &Uniqueness,
    columns: &[String],
) -> Diagnostic {
    let message = format!(
        "{} validates the uniqueness of {}, which has no unique index. Two requests at once can both write a row.",
        model.class_name,
        table.describe(columns)
    );
    let kind = if validation.case_insensitive { Kind::UniqueInAnyCase } else { Kind::Unique };
    finding(RULE, Subject::columns(table, columns), message)
        .at(validation.source.clone())
        .fix(add_index::fix(context, table, columns, kind))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn users(index: &str, validation: &str) -> App {
        App::ruby(&format!(
            "create_table :teams\ncreate_table(:users) {{ |t| t.string :email; t.bigint :team_id; {index} }}"
        ))
        .model("Team", "")
        .model("User", &format!("belongs_to :team\n{validation}"))
    }

    #[test]
    fn a_validation() {
        let app = users("", "validates :email, uniqueness: true");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index]: User validates the uniqueness of users.email, which has no unique index. Two requests at once can both write a row.
         --> app/models/user.rb:3:1
          |
        3 | validates :email, uniqueness: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :users, :email, unique: true
        ");
    }

    #[test]
    fn a_validation_in_any_case_needs_an_index_on_lower() {
        let app = users("", "validates :email, uniqueness: { case_sensitive: false }");
        assert_snapshot!(lint(&app, RULE), @r#"
        warning[missing_unique_index]: User validates the uniqueness of users.email, which has no unique index. Two requests at once can both write a row.
         --> app/models/user.rb:3:1
          |
        3 | validates :email, uniqueness: { case_sensitive: false }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :users, 'lower("email")', unique: true, name: :index_users_on_email_unique
        "#);
    }

    #[test]
    fn a_scope_that_may_be_null() {
        let app = users("", "validates :email, uniqueness: { scope: :team }");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index]: User validates the uniqueness of users (email, team_id), which has no unique index. Two requests at once can both write a row.
         --> app/models/user.rb:3:1
          |
        3 | validates :email, uniqueness: { scope: :team }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :users, [:email, :team_id], unique: true # rows with no :team_id can still repeat
        ");
    }

    #[test]
    fn allow_blank_makes_it_only_likely() {
        let app = users("", "validates :email, uniqueness: true, allow_blank: true");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index, likely]: User validates the uniqueness of users.email, which has no unique index. Two requests at once can both write a row.
         --> app/models/user.rb:3:1
          |
        3 | validates :email, uniqueness: true, allow_blank: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :users, :email, unique: true
        ");
    }

    #[test]
    fn a_condition_beside_the_validation() {
        let app = users("", "validates :email, uniqueness: true, if: :active?");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_condition_inside_the_validation() {
        let app = users("", "validates :email, uniqueness: { unless: :guest? }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn conditions_on_the_other_rows() {
        let app = users("", "validates_uniqueness_of :email, conditions: -> { active }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_index_in_another_order() {
        let app =
            users("t.index [:team_id, :email], unique: true", "validates :email, uniqueness: { scope: :team_id }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_index_on_fewer_columns() {
        let app = users("t.index :email, unique: true", "validates :email, uniqueness: { scope: :team_id }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_index_on_lower() {
        let app =
            users("t.index 'lower(email)', unique: true", "validates :email, uniqueness: { case_sensitive: false }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_index_on_a_generated_column() {
        let app = users(
            "t.virtual :key, type: :string, as: 'lower(email)', stored: true; t.index :key, unique: true",
            "validates :email, uniqueness: true",
        );
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_scope_that_names_an_association() {
        let app = users("t.index [:email, :team_id], unique: true", "validates :email, uniqueness: { scope: :team }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_scope_whose_association_has_an_unknown_option_is_only_likely() {
        let app = users(
            "",
            "belongs_to :club, class_name: 'Team', foreign_key: :team_id, sharded: true\nvalidates :email, uniqueness: { scope: :club }",
        );
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index, likely]: User validates the uniqueness of users (email, team_id), which has no unique index. Two requests at once can both write a row.
         --> app/models/user.rb:4:1
          |
        4 | validates :email, uniqueness: { scope: :club }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :users, [:email, :team_id], unique: true # rows with no :team_id can still repeat
        ");
    }

    #[test]
    fn a_scope_that_names_a_column_twice() {
        let app = users("", "validates :team, uniqueness: { scope: [:email, :team_id] }");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index]: User validates the uniqueness of users (team_id, email), which has no unique index. Two requests at once can both write a row.
         --> app/models/user.rb:3:1
          |
        3 | validates :team, uniqueness: { scope: [:email, :team_id] }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :users, [:team_id, :email], unique: true # rows with no :email can still repeat
        ");
    }

    #[test]
    fn text_on_mysql_needs_a_prefix() {
        let app = App::on("mysql2")
            .schema("create_table(:posts) { |t| t.text :url }")
            .model("Post", "validates :url, uniqueness: true");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index]: Post validates the uniqueness of posts.url, which has no unique index. Two requests at once can both write a row.
         --> app/models/post.rb:2:1
          |
        2 | validates :url, uniqueness: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :posts, :url, unique: true, length: { :url => 768 } # values that differ only past that length count as equal
        ");
    }

    #[test]
    fn validations_on_the_same_columns_are_one_finding() {
        let app = users(
            "",
            "validates :email, uniqueness: { scope: :team }\nvalidates :team_id, uniqueness: { scope: :email }",
        );
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index]: User validates the uniqueness of users (email, team_id), which has no unique index. Two requests at once can both write a row.
         --> app/models/user.rb:3:1
          |
        3 | validates :email, uniqueness: { scope: :team }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
         ::: app/models/user.rb:4:1
          |
        4 | validates :team_id, uniqueness: { scope: :email }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :users, [:email, :team_id], unique: true # rows with no :team_id can still repeat
        ");
    }

    #[test]
    fn json_has_no_fix() {
        let app =
            App::ruby("create_table(:posts) { |t| t.json :body }").model("Post", "validates :body, uniqueness: true");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index]: Post validates the uniqueness of posts.body, which has no unique index. Two requests at once can both write a row.
         --> app/models/post.rb:2:1
          |
        2 | validates :body, uniqueness: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn uniqueness_across_partitions_has_no_fix() {
        let app = App::sql("CREATE TABLE logs (code text, day date) PARTITION BY RANGE (day);")
            .model("Log", "validates :code, uniqueness: true");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index]: Log validates the uniqueness of logs.code, which has no unique index. Two requests at once can both write a row.
         --> app/models/log.rb:2:1
          |
        2 | validates :code, uniqueness: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }
}
