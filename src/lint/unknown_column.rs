//! A query, a validation or an assignment that names what its model does not have.

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use crate::code::{Claim, UnknownName};
use crate::document::{Certainty, Diagnostic, LintRule, Subject};
use crate::text::meant;

const RULE: LintRule = LintRule::UnknownColumn;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let Some(code) = &context.code else { return Vec::new() };
    // A file that could not be read may give any model a method or an association, but no column.
    let has_broken_file = context.document.diagnostics.iter().any(|problem| problem.rails().broken_file);
    let of_name = |unknown: UnknownName| {
        let table = context.app_table(unknown.model.tables.first()?)?;
        let may_be_unread = has_broken_file && !unknown.claim.is_of_column();
        let certainty = unknown.certainty.and(table.dump_certainty).and(Certainty::certain_if(!may_be_unread));
        Some(report(context, &unknown, table).certainty(certainty))
    };
    code.unknown_names().into_iter().filter_map(of_name).collect()
}

fn report(context: &Context, unknown: &UnknownName, table: &AppTable) -> Diagnostic {
    let (model, name) = (&unknown.model.class_name, &unknown.name);
    let message = match unknown.claim {
        Claim::Condition | Claim::Selection | Claim::Ordering => {
            format!("A query of {model} names {name}, which is no column of {}.", table.full_name())
        }
        Claim::Association => format!("A query of {model} joins or loads {name}, which is none of its associations."),
        Claim::Assignment => {
            format!("{name} is assigned to {model}, which has no column, association or writer of that name.")
        }
        Claim::Validation => {
            format!("{model} validates {name}, but has no column, association or method of that name.")
        }
    };
    // Findings with one message are one, and a likely place must not pass for a certain one.
    let doubt = if unknown.certainty == Certainty::Likely {
        " It may come from something that cannot be seen here."
    } else {
        ""
    };
    let subject = Subject { columns: Some(vec![name.clone()]), ..Subject::model(model) };
    finding(RULE, subject, message + doubt).at(Some(unknown.at.clone())).fix(hint(context, unknown, table))
}

fn hint(context: &Context, unknown: &UnknownName, table: &AppTable) -> Option<String> {
    let lineage = || unknown.model.lineage(&context.models);
    let mut stored = lineage().flat_map(|model| &model.rails().stored);
    if let Some(column) = stored.find(|own| own.name == unknown.name).and_then(|own| own.column.as_ref()) {
        return Some(format!("# It is stored in the column {column}."));
    }
    let associations = context.document.associations().filter(|own| lineage().any(|model| model.id == *own.model));
    let columns = table.columns.iter().map(|column| &*column.name).filter(|_| unknown.claim != Claim::Association);
    let nearest = meant(&unknown.name, columns.chain(associations.map(|own| own.name)))?;
    Some(format!("# Did you mean {nearest}?"))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn users(body: &str) -> App {
        App::ruby("create_table(:users) { |t| t.text :email; t.json :settings }").model("User", body)
    }

    fn running(ruby: &str, app: App) -> App {
        app.with("app/jobs/job.rb", ruby)
    }

    #[test]
    fn a_misspelt_column() {
        assert_snapshot!(lint(&running("User.where(emial: 1)", users("")), RULE), @"
        warning[unknown_column]: A query of User names emial, which is no column of users.
         --> app/jobs/job.rb:1:1
          |
        1 | User.where(emial: 1)
          | ^^^^^^^^^^^^^^^^^^^^
          |
          = fix: # Did you mean email?
        ");
    }

    #[test]
    fn a_stored_attribute_in_a_query() {
        let app = running("User.find_by(theme: 1)", users("store_accessor :settings, :theme"));
        assert_snapshot!(lint(&app, RULE), @"
        warning[unknown_column]: A query of User names theme, which is no column of users.
         --> app/jobs/job.rb:1:1
          |
        1 | User.find_by(theme: 1)
          | ^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: # It is stored in the column settings.
        ");
    }

    #[test]
    fn a_validation_an_assignment_and_a_join() {
        let app = running("User.new(age: 1)\nUser.joins(:posts)", users("validates :name, presence: true"));
        assert_snapshot!(lint(&app, RULE), @"
        warning[unknown_column]: A query of User joins or loads posts, which is none of its associations.
         --> app/jobs/job.rb:2:1
          |
        2 | User.joins(:posts)
          | ^^^^^^^^^^^^^^^^^^

        warning[unknown_column]: User validates name, but has no column, association or method of that name.
         --> app/models/user.rb:2:1
          |
        2 | validates :name, presence: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

        warning[unknown_column]: age is assigned to User, which has no column, association or writer of that name.
         --> app/jobs/job.rb:1:1
          |
        1 | User.new(age: 1)
          | ^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn in_a_view_by_what_its_controller_assigns() {
        let app = users("")
            .with("app/controllers/home_controller.rb", "class HomeController\ndef show = @all = User.all\nend")
            .with("app/views/home/show.html.erb", "<p>\n<%= @all.where(name: 1).count %>");
        assert!(lint(&app, RULE).contains("app/views/home/show.html.erb:2"));
    }

    #[test]
    fn a_gem_that_we_do_not_know_may_add_any_writer_but_no_column() {
        lint_ok(&running("User.new(rank: 1)", users("ranks_high")), RULE);
        lint(&running("User.where(rank: 1)", users("ranks_high")), RULE);
    }

    #[test]
    fn the_writers_of_devise_are_known_but_not_those_of_its_extensions() {
        lint_ok(&running("User.new(password: 1)", users("devise :registerable")), RULE);
        lint(&running("User.new(otp: 1)", users("devise :registerable")), RULE);
        lint_ok(&running("User.new(otp: 1)", users("devise :two_factor_authenticatable")), RULE);
    }

    #[test]
    fn an_order_is_only_likely_since_the_query_may_go_on() {
        assert!(lint(&running("User.order(:rank)", users("")), RULE).starts_with("warning[unknown_column, likely]"));
    }

    #[test]
    fn what_a_macro_that_we_do_not_know_is_given() {
        lint_ok(&running("User.where(title: 1).new(title: 1)", users("translates :title")), RULE);
    }

    #[test]
    fn a_variable_that_is_only_named_like_a_model() {
        lint_ok(&running("def run(user) = user.update(age: 1)", users("")), RULE);
    }

    #[test]
    fn a_class_of_the_same_name_in_a_namespace() {
        let app = running("module Api\nclass Job\ndef run = User.new(age: 1)\nend\nend", users(""));
        lint(&app, RULE);
        lint_ok(&app.with("app/clients/api/user.rb", ""), RULE);
    }

    #[test]
    fn a_concern_that_is_right_for_one_of_its_models() {
        let app = App::ruby("create_table(:users) { |t| t.text :email }\ncreate_table :robots")
            .model("Robot", "include Mailed")
            .with("app/models/concerns/mailed.rb", "module Mailed\ndef forget = update(email: nil)\nend");
        lint(&app, RULE);
        lint_ok(&app.model("User", "include Mailed"), RULE);
    }

    #[test]
    fn a_name_that_the_code_asks_for_first() {
        lint_ok(&running("User.where(age: 1) if User.column_names.include?('age')", users("")), RULE);
    }
}
