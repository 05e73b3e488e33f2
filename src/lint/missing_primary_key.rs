//! A table whose rows cannot be told apart.

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use super::fixes::add_primary_key;
use crate::document::{Certainty, Column, Diagnostic, LintRule, Subject};

const RULE: LintRule = LintRule::MissingPrimaryKey;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let join_tables = context.join_tables();
    let needs_key = |table: &&AppTable| {
        !join_tables.contains(&table.id) && !looks_like_join_table(table) && !is_part_of_partitioning(table)
    };
    let without_key = context.app_tables().filter(|table| table.primary_key.is_empty());
    without_key.filter(needs_key).map(|table| report(context, table)).collect()
}

/// A table that inherits is a partition of the old kind.
fn is_part_of_partitioning(table: &AppTable) -> bool {
    table.rails().partition_by.is_some() || !table.rails().inherits.is_empty()
}

/// Two or more references, and nothing else but timestamps, a position and the type of a polymorphic one.
fn looks_like_join_table(table: &AppTable) -> bool {
    let (references, others): (Vec<&Column>, Vec<&Column>) = table.columns.iter().partition(|column| {
        column.name.ends_with("_id") || table.has_foreign_key_on(std::slice::from_ref(&column.name))
    });
    let is_incidental = |column: &Column| {
        column.name.ends_with("_type") || matches!(&*column.name, "created_at" | "updated_at" | "position")
    };
    references.len() >= 2 && others.into_iter().all(is_incidental)
}

fn report(context: &Context, table: &AppTable) -> Diagnostic {
    let name = table.full_name();
    let message = format!(
        "{name} has no primary key. Active Record cannot update or destroy one of its rows, and logical replication \
         needs one."
    );
    let models = context.models_of(table);
    let has_only_keyless_models = !models.is_empty() && models.iter().all(|model| model.primary_key.is_empty());
    let has_unique_key = table.unique_keys().next().is_some();
    finding(RULE, Subject::table(table), message)
        .certainty(table.dump_certainty.and(Certainty::certain_if(has_only_keyless_models && !has_unique_key)))
        .at(table.at(table.rails().place()))
        .fix(Some(add_primary_key::fix(table)))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    #[test]
    fn the_table_of_a_model() {
        let app = App::sql("CREATE TABLE notes (body text);").model("Note", "");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_primary_key]: notes has no primary key. Active Record cannot update or destroy one of its rows, and logical replication needs one.
         --> db/structure.sql:1:1
          |
        1 | CREATE TABLE notes (body text);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_column :notes, :id, :primary_key
        ");
    }

    #[test]
    fn a_table_without_a_model_is_only_likely() {
        let app = App::sql("CREATE TABLE scraps (id int, body text);");
        assert_snapshot!(lint(&app, RULE), @r#"
        warning[missing_primary_key, likely]: scraps has no primary key. Active Record cannot update or destroy one of its rows, and logical replication needs one.
         --> db/structure.sql:1:1
          |
        1 | CREATE TABLE scraps (id int, body text);
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: execute "ALTER TABLE \"scraps\" ADD PRIMARY KEY (\"id\")" # each row needs an id of its own first
        "#);
    }

    #[test]
    fn a_join_table() {
        let app = App::sql("CREATE TABLE posts_tags (post_id int, tag_id int);");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_partition() {
        let app = App::sql(
            "CREATE TABLE logs (day date PRIMARY KEY) PARTITION BY RANGE (day);
             CREATE TABLE logs_rest PARTITION OF logs DEFAULT;",
        );
        lint_ok(&app, RULE);
    }
}
