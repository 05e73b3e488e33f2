//! A model whose table is not in its database's dump.

use rustc_hash::FxHashSet;

use super::context::Context;
use super::finding::finding;
use crate::document::rails::{Format, Unmapped};
use crate::document::{Certainty, Connection, Diagnostic, LintRule, Model, ModelId, Subject};

const RULE: LintRule = LintRule::ModelWithoutTable;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let document = context.document;
    let (missing, others): (Vec<&Model>, Vec<&Model>) =
        document.models.iter().partition(|model| model.rails().unmapped == Some(Unmapped::Missing));
    // A class whose subclasses have tables of their own is abstract in all but name.
    let base_classes: FxHashSet<&ModelId> = others.iter().filter_map(|model| model.rails().parent.as_ref()).collect();
    let tables_anywhere: FxHashSet<&String> = document.tables().map(|(_, table)| &table.name).collect();
    let names_are_sure = !document.diagnostics.iter().any(|problem| problem.rails().affects_table_names);
    let mut findings = Vec::new();
    for model in missing {
        if model.rails().gem.is_some() || base_classes.contains(&model.id) || has_parents_table(context, model) {
            continue;
        }
        let (Some(connection), Some(table)) = (trusted_database(context, model), &model.rails().table_name) else {
            continue;
        };
        // A model's connection may be switched at run time, to a database that has the table.
        let may_be_elsewhere = tables_anywhere.contains(table) || may_be_undumped(connection, model, table);
        let is_sure = names_are_sure && !may_be_elsewhere && !model.rails().unknown_module;
        findings.push(report(model, table).certainty(Certainty::certain_if(is_sure)));
    }
    findings
}

/// Then the finding is the parent's.
fn has_parents_table(context: &Context, model: &Model) -> bool {
    let parent = model.rails().parent.as_ref().and_then(|parent| context.models.get(parent));
    parent.is_some_and(|parent| parent.rails().table_name == model.rails().table_name)
}

fn trusted_database<'a>(context: &Context<'a>, model: &Model) -> Option<&'a Connection> {
    let name = model.rails().database.as_ref()?;
    context.document.connections.iter().find(|connection| connection.name == *name && context.trusts(connection))
}

fn may_be_undumped(connection: &Connection, model: &Model, table: &str) -> bool {
    let dump = connection.rails();
    let may_be_view = model.rails().read_only || table.split('_').any(|word| word == "view");
    let is_in_other_schema = table.contains('.');
    // schema.rb shows neither views nor other schemas.
    (dump.format == Some(Format::Ruby) && (may_be_view || is_in_other_schema))
        || dump.may_omit
        || dump.has_pending_migrations()
}

fn report(model: &Model, table: &str) -> Diagnostic {
    let class = &model.class_name;
    let message = format!("{class} is on the table {table}, which is not in the dump. Any query through it fails.");
    finding(RULE, Subject::model(class), message)
        .at(model.source.clone())
        .fix(Some("self.abstract_class = true # or set self.table_name, create the table, or remove the model".into()))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn app() -> App {
        App::sql("CREATE TABLE users (id int); CREATE VIEW totals AS SELECT 1;").model("User", "")
    }

    #[test]
    fn a_model_and_not_its_subclass() {
        let app = app().model("Ghost", "").subclass("Wraith", "Ghost", "");
        assert_snapshot!(lint(&app, RULE), @"
        warning[model_without_table]: Ghost is on the table ghosts, which is not in the dump. Any query through it fails.
         --> app/models/ghost.rb:1:1
          |
        1 | class Ghost < ApplicationRecord
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: self.abstract_class = true # or set self.table_name, create the table, or remove the model
        ");
    }

    #[test]
    fn a_read_only_model_may_be_on_a_view() {
        let app = App::ruby("create_table :users").model("Total", "def readonly? = true");
        assert_snapshot!(lint(&app, RULE), @"
        warning[model_without_table, likely]: Total is on the table totals, which is not in the dump. Any query through it fails.
         --> app/models/total.rb:1:1
          |
        1 | class Total < ApplicationRecord
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: self.abstract_class = true # or set self.table_name, create the table, or remove the model
        ");
    }

    #[test]
    fn an_unread_inflection_makes_it_only_likely() {
        let app = App::ruby("create_table :staff")
            .with(
                "config/initializers/inflections.rb",
                "ActiveSupport::Inflector.inflections { |inflect| inflect.uncountable WORDS }",
            )
            .model("Staff", "")
            .expecting_problem("inflection");
        assert_snapshot!(lint(&app, RULE), @"
        warning[model_without_table, likely]: Staff is on the table staffs, which is not in the dump. Any query through it fails.
         --> app/models/staff.rb:1:1
          |
        1 | class Staff < ApplicationRecord
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: self.abstract_class = true # or set self.table_name, create the table, or remove the model
        ");
    }

    #[test]
    fn an_abstract_class() {
        let app = app().model("Base", "self.abstract_class = true");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_model_on_a_view() {
        let app = app().model("Total", "");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_model_on_a_database_without_a_dump() {
        let app = app().model("Far", "connects_to database: { writing: :far }");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_model_on_a_table_that_rails_does_not_dump() {
        let app = app().model("SchemaMigration", "");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_module_that_is_only_known_at_run_time_makes_it_only_likely() {
        let app = app().model("Hit", "include const_get(ENV.fetch('BACKEND'))");
        assert_snapshot!(lint(&app, RULE), @"
        warning[model_without_table, likely]: Hit is on the table hits, which is not in the dump. Any query through it fails.
         --> app/models/hit.rb:1:1
          |
        1 | class Hit < ApplicationRecord
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: self.abstract_class = true # or set self.table_name, create the table, or remove the model
        ");
    }

    #[test]
    fn a_module_of_a_gem_leaves_it_certain() {
        let app = app().model("Hit", "include Searchkick::Model");
        assert_snapshot!(lint(&app, RULE), @"
        warning[model_without_table]: Hit is on the table hits, which is not in the dump. Any query through it fails.
         --> app/models/hit.rb:1:1
          |
        1 | class Hit < ApplicationRecord
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: self.abstract_class = true # or set self.table_name, create the table, or remove the model
        ");
    }

    #[test]
    fn names_that_only_look_like_those_of_views() {
        let app = App::ruby("create_table :users")
            .with("db/migrate/20250101000000_add_views_to_users.rb", "add_column :users, :views, :integer")
            .model("Review", "");
        assert_snapshot!(lint(&app, RULE), @"
        warning[model_without_table]: Review is on the table reviews, which is not in the dump. Any query through it fails.
         --> app/models/review.rb:1:1
          |
        1 | class Review < ApplicationRecord
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: self.abstract_class = true # or set self.table_name, create the table, or remove the model
        ");
    }

    #[test]
    fn a_migration_that_makes_a_view_makes_it_only_likely() {
        let app = App::ruby("create_table :users")
            .with("db/migrate/20250101000000_add_totals_view.rb", "execute 'CREATE OR REPLACE VIEW totals AS SELECT 1'")
            .model("Total", "");
        assert_snapshot!(lint(&app, RULE), @"
        warning[model_without_table, likely]: Total is on the table totals, which is not in the dump. Any query through it fails.
         --> app/models/total.rb:1:1
          |
        1 | class Total < ApplicationRecord
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: self.abstract_class = true # or set self.table_name, create the table, or remove the model
        ");
    }
}
