//! A column that nothing in the app names.

use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use crate::document::{Certainty, Column, Connection, Diagnostic, LintRule, Subject, Uses};
use crate::text::{Patterns, words};

const RULE: LintRule = LintRule::UnusedColumn;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let Some(code) = context.code.as_ref().filter(|code| code.has_more_than_models()) else { return Vec::new() };
    let (of_gems, uses) = (context.columns_of_gems(), Uses::in_document(context.document));
    let of_gems = Patterns::new(&of_gems);
    let in_sql: FxHashSet<&str> = context.document.connections.iter().flat_map(words_in_sql).collect();
    let mut candidates: Vec<(&AppTable, &Column)> = Vec::new();
    // A table without a model is another rule's, or a gem's.
    for table in context.app_tables().filter(|table| context.has_only_app_models(table)) {
        let declared = declared_columns(context, table, &uses);
        let is_used = |name: &str| declared.contains(name) || in_sql.contains(name) || of_gems.match_name(name);
        candidates.extend(table.columns.iter().filter(|own| !is_used(&own.name)).map(|column| (table, column)));
    }
    let unnamed = code.unnamed(&candidates.iter().map(|(_, column)| &*column.name).collect());
    candidates.retain(|(_, column)| unnamed.contains(&*column.name));
    candidates.into_iter().map(|(table, column)| report(table, column)).collect()
}

/// Those of its views, functions, triggers and generated columns.
fn words_in_sql(connection: &Connection) -> impl Iterator<Item = &str> {
    let columns = connection.tables.iter().flat_map(|table| &table.columns);
    let generated = columns.filter_map(|column| Some(&*column.generated.as_ref()?.expression));
    connection.rails().own_sql().chain(generated).flat_map(words)
}

/// The columns that a key, an association or a model's declaration uses, perhaps under another name.
fn declared_columns<'a>(context: &Context<'a>, table: &AppTable<'a>, uses: &Uses<'a>) -> FxHashSet<&'a str> {
    let (of_table, own) = (uses.of_table(&table.id), table.table);
    let mut columns: FxHashSet<&str> = of_table.by_models.iter().filter_map(|found| found.column).collect();
    columns.extend(of_table.by_associations.iter().filter_map(|found| found.column));
    let keys = own.primary_key.iter();
    columns.extend(keys.chain(own.foreign_keys.iter().flat_map(|key| &key.columns)).map(String::as_str));
    columns.extend(own.rails().partition_by.iter().flat_map(|key| words(key)));
    for model in context.models_of(table).iter().map(|model| model.rails()) {
        let attributes = [&model.aliases, &model.stored, &model.encrypted].into_iter().flatten();
        columns.extend(attributes.filter_map(|attribute| attribute.column.as_deref()));
        columns.extend(model.state_machines.iter().map(|machine| &*machine.column));
    }
    columns
}

/// Only likely, since a name can be put together at run time, and `as_json` reads every column.
fn report(table: &AppTable, column: &Column) -> Diagnostic {
    let columns = std::slice::from_ref(&column.name);
    let message =
        format!("No code names {}. If nothing outside the app reads it, it is left over.", table.describe(columns));
    finding(RULE, Subject::columns(table, columns), message)
        .certainty(Certainty::Likely)
        .at(table.at_column(&column.name))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    const CONTROLLER: &str = "app/controllers/things_controller.rb";

    fn things(columns: &str) -> App {
        App::table(columns).model("Thing", "").with(CONTROLLER, "")
    }

    #[test]
    fn a_column_that_only_a_comment_and_a_test_name() {
        let app = things("t.text :fax").with("app/jobs/job.rb", "# fax :text").with("spec/thing_spec.rb", "fax");
        assert_snapshot!(lint(&app, RULE), @"
        info[unused_column, likely]: No code names things.fax. If nothing outside the app reads it, it is left over.
         --> db/schema.rb:2:1
          |
        2 | create_table(:things) { |t| t.text :fax }
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn a_repository_of_models_alone_has_its_users_elsewhere() {
        lint_ok(&App::table("t.text :fax").model("Thing", ""), RULE);
    }

    #[test]
    fn one_that_a_view_names_in_a_derived_form() {
        lint_ok(&things("t.text :fax").with("app/views/things/show.html.haml", "= thing.saved_change_to_fax?"), RULE);
    }

    #[test]
    fn timestamps_keys_and_counters() {
        let app = App::ruby(
            "create_table(:users) { |t| t.timestamps; t.integer :posts_count }\ncreate_table(:posts) { |t| t.bigint :user_id }",
        );
        lint_ok(
            &app.with(CONTROLLER, "").model("User", "").model("Post", "belongs_to :user, counter_cache: true"),
            RULE,
        );
    }

    #[test]
    fn one_of_a_gem_that_is_bundled() {
        let app = things("t.text :reset_password_token");
        lint(&app, RULE);
        lint_ok(&app.with("Gemfile.lock", "GEM\n  specs:\n    devise (4.9.4)\n"), RULE);
    }

    #[test]
    fn one_that_a_database_view_reads() {
        let app = App::sql("CREATE TABLE things (fax text); CREATE VIEW faxes AS SELECT fax FROM things;");
        lint_ok(&app.with(CONTROLLER, "").model("Thing", ""), RULE);
    }
}
