//! A table that no model or association uses.

use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use crate::document::{Certainty, Diagnostic, Document, Feature, LintRule, Subject};

const RULE: LintRule = LintRule::TableWithoutModel;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    // Where no table has a model of the app's, the models are somewhere that we do not see.
    if context.document.models.iter().all(|model| model.rails().gem.is_some()) {
        return Vec::new();
    }
    let with_models = context.tables.iter().filter(|table| !context.models_of(table).is_empty());
    let databases_with_models: FxHashSet<&String> = with_models.map(|table| &table.connection.id).collect();
    let join_tables = context.join_tables();
    let certainty = Certainty::certain_if(knows_every_use(context.document));
    let mut findings = Vec::new();
    for table in context.app_tables().filter(|table| databases_with_models.contains(&table.connection.id)) {
        // A table that inherits is read through its parent.
        let is_used = !context.models_of(table).is_empty()
            || join_tables.contains(&table.id)
            || !table.rails().inherits.is_empty();
        if !is_used {
            findings.push(report(table).certainty(certainty));
        }
    }
    findings
}

/// An option that we do not know may give a `has_and_belongs_to_many` another join table.
fn knows_every_use(document: &Document) -> bool {
    let mut with_join_table =
        document.relationships.iter().filter(|relationship| relationship.r#type == "has_and_belongs_to_many");
    document.connections.iter().any(|connection| connection.covers(Feature::Models))
        && with_join_table.all(|relationship| relationship.rails().key_certainty() == Certainty::Certain)
}

fn report(table: &AppTable) -> Diagnostic {
    let message =
        format!("No model or association uses {}. If no SQL or gem does either, it is left over.", table.full_name());
    finding(RULE, Subject::table(table), message).at(table.at(table.rails().place()))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    #[test]
    fn a_leftover_table() {
        let app = App::ruby("create_table :users\ncreate_table :leftovers").model("User", "");
        assert_snapshot!(lint(&app, RULE), @"
        info[table_without_model]: No model or association uses leftovers. If no SQL or gem does either, it is left over.
         --> db/schema.rb:3:1
          |
        3 | create_table :leftovers
          | ^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }

    #[test]
    fn a_table_of_a_gem() {
        let app = App::ruby("create_table :users\ncreate_table :flipper_gates").model("User", "");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_join_table() {
        let app = App::ruby(
            "create_table :users\ncreate_table :tags\ncreate_table(:tags_users) { |t| t.bigint :tag_id, :user_id }",
        )
        .model("User", "has_and_belongs_to_many :tags")
        .model("Tag", "");
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_app_without_models() {
        let app = App::ruby("create_table :users");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_join_table_with_an_unknown_option_makes_it_only_likely() {
        let app = App::ruby("create_table :users\ncreate_table :tags\ncreate_table :labellings")
            .model("User", "has_and_belongs_to_many :tags, via: :labellings")
            .model("Tag", "");
        assert_snapshot!(lint(&app, RULE), @"
        info[table_without_model, likely]: No model or association uses labellings. If no SQL or gem does either, it is left over.
         --> db/schema.rb:4:1
          |
        4 | create_table :labellings
          | ^^^^^^^^^^^^^^^^^^^^^^^^
        ");
    }
}
