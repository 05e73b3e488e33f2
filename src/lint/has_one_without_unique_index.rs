//! A `has_one` whose key may repeat. That is often meant, as when the association reads any one row of several.

use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::enforcement::Enforcement;
use super::finding::finding;
use super::fixes::add_index::{self, Kind};
use crate::document::{Cardinality, Certainty, Diagnostic, LintRule, Relationship, Subject};

const RULE: LintRule = LintRule::HasOneWithoutUniqueIndex;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for table in context.app_tables() {
        let mut has_ones = table.keyed_here.iter().filter(|relationship| is_plain_has_one(relationship)).peekable();
        if has_ones.peek().is_none() {
            continue;
        }
        let enforcement = Enforcement::of(table);
        let keys_of_many = keys_of_many_rows(table);
        findings.extend(has_ones.filter_map(|has_one| check_has_one(context, &enforcement, &keys_of_many, has_one)));
    }
    findings
}

fn is_plain_has_one(relationship: &Relationship) -> bool {
    relationship.cardinality == Cardinality::OneToOne
        && relationship.constraints.is_empty()
        && relationship.rails().r#macro.is_none()
}

/// The keys of a `has_many` or of an association with a scope. On such a key, a `has_one` picks one row of many.
fn keys_of_many_rows<'a>(table: &'a AppTable) -> FxHashSet<&'a [String]> {
    let of_many = table.keyed_here.iter().filter(|other| other.collection || !other.constraints.is_empty());
    of_many.filter_map(|other| Some(&other.keys.as_ref()?.from.columns[..])).collect()
}

fn check_has_one(
    context: &Context,
    enforcement: &Enforcement,
    keys_of_many: &FxHashSet<&[String]>,
    has_one: &Relationship,
) -> Option<Diagnostic> {
    let (table, keys) = (enforcement.table, has_one.keys.as_ref()?);
    let owner = context.models.get(&has_one.model)?;
    let related = context.models.get(has_one.related_model.as_ref()?)?;
    let starts_at_unique_key = context.tables.get(&keys.to.table)?.is_unique(&keys.to.columns);
    // Without `as:`, it reads an id that other tables' rows share.
    let is_on_shared_id = has_one.polymorphic.is_none() && table.has_polymorphic_id_among(&keys.from.columns);
    let is_of_some_rows = owner.is_subclass_on_table() || related.is_subclass_on_table();
    if !starts_at_unique_key || is_on_shared_id || is_of_some_rows || keys_of_many.contains(&keys.from.columns[..]) {
        return None;
    }
    let type_column = has_one.polymorphic.as_ref().map(|polymorphic| &polymorphic.type_column);
    let columns: Vec<String> = type_column.into_iter().chain(&keys.from.columns).cloned().collect();
    if !enforcement.lacks(&columns) {
        return None;
    }
    let message = format!(
        "{} is a has_one by {}, which has no unique index. Unless several rows are meant, a second can be written.",
        has_one.id,
        table.describe(&columns)
    );
    let finding = finding(RULE, Subject::columns(table, &columns), message)
        .certainty(table.certainty_with(has_one).and(Certainty::certain_if(!related.rails().default_scope)));
    Some(finding.at(has_one.source.clone()).fix(add_index::fix(context, table, &columns, Kind::Unique)))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    fn profiles() -> App {
        App::ruby(
            "create_table(:users) { |t| t.string :type }
             create_table(:profiles) { |t| t.references :user; t.references :item, polymorphic: true }",
        )
    }

    #[test]
    fn a_has_one_whose_key_has_a_plain_index() {
        let app = profiles().model("User", "has_one :profile").model("Profile", "");
        assert_snapshot!(lint(&app, RULE), @"
        info[has_one_without_unique_index]: User#profile is a has_one by profiles.user_id, which has no unique index. Unless several rows are meant, a second can be written.
         --> app/models/user.rb:2:1
          |
        2 | has_one :profile
          | ^^^^^^^^^^^^^^^^
          |
          = fix: add_index :profiles, :user_id, unique: true, name: :index_profiles_on_user_id_unique; remove_index :profiles, name: :index_profiles_on_user_id
        ");
    }

    #[test]
    fn a_has_one_with_a_scope() {
        let app = profiles().model("User", "has_one :profile, -> { order(:id) }").model("Profile", "");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_has_one_beside_a_has_many() {
        let app = profiles().model("User", "has_one :profile\nhas_many :profiles").model("Profile", "");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_has_one_on_a_polymorphic_id() {
        let app = profiles()
            .model("User", "has_one :profile, foreign_key: :item_id")
            .model("Profile", "belongs_to :item, polymorphic: true");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_has_one_of_a_subclass() {
        let app = profiles().model("User", "").model("Profile", "").subclass(
            "Admin",
            "User",
            "has_one :profile, foreign_key: :user_id",
        );
        lint_ok(&app, RULE);
    }

    #[test]
    fn an_unknown_option_makes_a_has_one_only_likely() {
        let app = profiles().model("User", "has_one :profile, sharded: true").model("Profile", "");
        assert_snapshot!(lint(&app, RULE), @"
        info[has_one_without_unique_index, likely]: User#profile is a has_one by profiles.user_id, which has no unique index. Unless several rows are meant, a second can be written.
         --> app/models/user.rb:2:1
          |
        2 | has_one :profile, sharded: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :profiles, :user_id, unique: true, name: :index_profiles_on_user_id_unique; remove_index :profiles, name: :index_profiles_on_user_id
        ");
    }

    #[test]
    fn the_owners_of_one_polymorphic_key_are_one_finding() {
        let app = profiles()
            .model("Profile", "")
            .model("User", "has_one :profile, as: :item")
            .model("Member", "self.table_name = :users\nhas_one :profile, as: :item");
        assert_snapshot!(lint(&app, RULE), @"
        info[has_one_without_unique_index]: Member#profile is a has_one by profiles (item_type, item_id), which has no unique index. Unless several rows are meant, a second can be written.
         --> app/models/member.rb:3:1
          |
        3 | has_one :profile, as: :item
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
         ::: app/models/user.rb:2:1
          |
        2 | has_one :profile, as: :item
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :profiles, [:item_type, :item_id], unique: true, name: :index_profiles_on_item_type_and_item_id_unique; remove_index :profiles, name: :index_profiles_on_item # rows with no :item_id can still repeat
        ");
    }

    #[test]
    fn a_validation_on_the_key_has_the_finding() {
        let app = profiles().model("User", "has_one :profile").model("Profile", "validates :user_id, uniqueness: true");
        lint_ok(&app, RULE);
    }
}
