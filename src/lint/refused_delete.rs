//! A `has_many` or `has_one` whose rows stay when their owner is deleted, so that a foreign key refuses the delete.

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use crate::document::{Action, Certainty, Diagnostic, ForeignKey, Keys, LintRule, Model, Relationship, Subject, group};

const RULE: LintRule = LintRule::RefusedDelete;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for table in context.app_tables().filter(|table| table.is_on_known_server()) {
        let owning = table.keyed_here.iter().copied().filter(|own| matches!(&*own.r#type, "has_many" | "has_one"));
        let by_key = group(owning.filter_map(|own| Some((&own.keys.as_ref()?.from.columns, own))));
        for key in table.foreign_keys.iter().filter(|key| refuses_deletes(key)) {
            let all = by_key.get(&key.columns).into_iter().flatten().copied();
            let over_key: Vec<&Relationship> = all.filter(|own| own.table == key.foreign_table).collect();
            // An option that restricts says that the refusal is meant.
            if let Some(first) = over_key.first().filter(|_| !over_key.iter().any(|own| sees_to_its_rows(own))) {
                findings.push(report(context, table, first));
            }
        }
    }
    findings
}

fn refuses_deletes(key: &ForeignKey) -> bool {
    matches!(key.on_delete, None | Some(Action::NoAction | Action::Restrict)) && !key.extensions.rails.not_enforced
}

/// `destroy_async` deletes them only after the owner.
fn sees_to_its_rows(relationship: &Relationship) -> bool {
    relationship.rails().dependent.as_deref().is_some_and(|action| action != "destroy_async")
}

/// Whether the rows may be gone in time after all: by a callback, by way of another owner, or since a gem only marks them.
fn may_be_deleted_otherwise(context: &Context, table: &AppTable, relationship: &Relationship) -> bool {
    let lineage = context.models.get(&relationship.model).into_iter().flat_map(|model| model.lineage(&context.models));
    let may_act = lineage.map(Model::rails).any(|model| {
        model.foreign_macros
            || model.own_destroy
            || model.callbacks.iter().any(|callback| matches!(&*callback.on, "before_destroy" | "around_destroy"))
    });
    may_act
        || table.keyed_here.iter().any(|other| other.r#type != "belongs_to" && sees_to_its_rows(other))
        || table.foreign_keys.iter().any(|key| key.on_delete == Some(Action::Cascade))
        || context.is_emptied_through(&table.id)
}

fn report(context: &Context, table: &AppTable, relationship: &Relationship) -> Diagnostic {
    let Keys { from, .. } = relationship.keys.as_ref().expect("it was found by its key");
    let leaves = if relationship.rails().dependent.is_some() {
        "deletes its rows only afterwards"
    } else {
        "has no dependent option"
    };
    let message = format!(
        "{} {leaves}, so the foreign key on {} refuses to delete an owner that has any.",
        relationship.id,
        table.describe(&from.columns)
    );
    let is_sure = !may_be_deleted_otherwise(context, table, relationship);
    finding(RULE, Subject::columns(table, &from.columns), message)
        .certainty(table.certainty_with(relationship).and(Certainty::certain_if(is_sure)))
        .at(relationship.source.clone())
        .fix(Some("# Give it dependent: :destroy, or dependent: :restrict_with_error if the refusal is meant.".into()))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn user(key: &str, body: &str) -> App {
        App::sql(&format!("CREATE TABLE users (id int PRIMARY KEY); CREATE TABLE posts (user_id int {key});"))
            .model("Post", "")
            .model("User", body)
    }

    #[test]
    fn a_has_many_without_dependent() {
        assert_snapshot!(lint(&user("REFERENCES users", "has_many :posts"), RULE), @"
        info[refused_delete]: User#posts has no dependent option, so the foreign key on posts.user_id refuses to delete an owner that has any.
         --> app/models/user.rb:2:1
          |
        2 | has_many :posts
          | ^^^^^^^^^^^^^^^
          |
          = fix: # Give it dependent: :destroy, or dependent: :restrict_with_error if the refusal is meant.
        ");
    }

    #[test]
    fn a_job_deletes_them_too_late() {
        assert!(
            lint(&user("REFERENCES users", "has_many :posts, dependent: :destroy_async"), RULE)
                .contains("only afterwards")
        );
    }

    #[test]
    fn a_callback_may_delete_them() {
        for body in ["has_many :posts\nbefore_destroy :clean", "has_many :posts\ndef destroy = clean && super"] {
            assert!(lint(&user("REFERENCES users", body), RULE).contains("likely"));
        }
    }

    #[test]
    fn another_association_on_the_key_sees_to_them() {
        lint_ok(&user("REFERENCES users", "has_one :post\nhas_many :posts, dependent: :restrict_with_error"), RULE);
    }

    #[test]
    fn a_key_that_cascades_or_none() {
        for key in ["REFERENCES users ON DELETE CASCADE", ""] {
            lint_ok(&user(key, "has_many :posts"), RULE);
        }
    }
}
