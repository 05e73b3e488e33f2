//! A uniqueness validation or a `has_one` that the database does not enforce.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use super::fixes::add_index::{self, Kind};
use crate::document::rails::Uniqueness;
use crate::document::{
    Cardinality, Certainty, ColumnSets, Diagnostic, Index, LintRule, Model, Relationship, Subject, TableId,
};
use crate::text::Mentions;

const RULE: LintRule = LintRule::MissingUniqueIndex;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let mut enforcements: FxHashMap<&TableId, Enforcement> = FxHashMap::default();
    // A subclass's validation holds for only some of its table's rows.
    for (model, table) in context.app_models().filter(|(model, _)| !model.is_subclass_on_table()) {
        for validation in model.rails().uniqueness.iter().filter(|validation| !validation.conditional) {
            let enforcement = enforcements.entry(&table.id).or_insert_with(|| Enforcement::of(table));
            findings.extend(check_validation(context, enforcement, model, validation));
        }
    }
    for table in context.app_tables() {
        let mut has_ones = table.keyed_here.iter().filter(|relationship| is_plain_has_one(relationship)).peekable();
        if has_ones.peek().is_none() {
            continue;
        }
        let enforcement = enforcements.entry(&table.id).or_insert_with(|| Enforcement::of(table));
        let keys_of_many = keys_of_many_rows(table);
        findings.extend(has_ones.filter_map(|has_one| check_has_one(context, enforcement, &keys_of_many, has_one)));
    }
    findings
}

fn check_validation(
    context: &Context,
    enforcement: &Enforcement,
    model: &Model,
    validation: &Uniqueness,
) -> Option<Diagnostic> {
    let table = enforcement.table;
    // The scope may name the attribute again, or an association and its key.
    let columns: &[String] = &validation.columns.iter().unique().cloned().collect_vec();
    if !enforcement.lacks(columns) {
        return None;
    }
    let holds_for_all_rows = !validation.allow_blank && !model.rails().default_scope;
    // A validation that names an association is on that association's key.
    let has_sure_columns = !columns.iter().any(|column| enforcement.unsure_key_columns.contains(column));
    let kind = if validation.case_insensitive { Kind::UniqueInAnyCase } else { Kind::Unique };
    let finding = report(table, columns, &format!("{} validates the uniqueness of", model.class_name))
        .certainty(table.dump_certainty.and(Certainty::certain_if(holds_for_all_rows && has_sure_columns)));
    Some(finding.at(validation.source.clone()).fix(add_index::fix(context, table, columns, kind)))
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
    let finding = report(table, &columns, &format!("{} is a has_one by", has_one.id))
        .certainty(table.certainty_with(has_one).and(Certainty::certain_if(!related.rails().default_scope)));
    Some(finding.at(has_one.source.clone()).fix(add_index::fix(context, table, &columns, Kind::Unique)))
}

/// `declaration` starts the message, and the columns follow it.
fn report(table: &AppTable, columns: &[String], declaration: &str) -> Diagnostic {
    let message = format!(
        "{declaration} {}, which has no unique index. Two requests at once can both write a row.",
        table.describe(columns)
    );
    finding(RULE, Subject::columns(table, columns), message)
}

/// What the database keeps unique in one table.
struct Enforcement<'a> {
    table: &'a AppTable<'a>,
    /// The key columns of the associations that have an option which we do not know.
    unsure_key_columns: FxHashSet<&'a String>,
    /// The columns that each unique index depends on. Most validations have a plain key, and do not need these.
    under_unique_indexes: OnceCell<ColumnSets>,
}

impl<'a> Enforcement<'a> {
    fn of(table: &'a AppTable<'a>) -> Self {
        let unsure = table.belongs_tos().filter(|belongs_to| belongs_to.rails().key_certainty() == Certainty::Likely);
        let unsure_columns = unsure.flat_map(Relationship::columns).filter(|(holder, _)| **holder == table.id);
        let unsure_key_columns = unsure_columns.map(|(_, column)| column).collect();
        Self { table, unsure_key_columns, under_unique_indexes: OnceCell::new() }
    }

    /// Whether the table has the columns, and nothing keeps them unique. `lower(email)` enforces more than `email`,
    /// and a partial index is how soft deletion keeps a value unique, so any unique index on only them counts.
    fn lacks(&self, columns: &[String]) -> bool {
        let table = self.table;
        if !table.has_columns(columns) || table.is_unique(columns) {
            return false;
        }
        let under_unique_indexes = self.under_unique_indexes.get_or_init(|| columns_under_unique_indexes(table));
        !under_unique_indexes.any_within(&table.positions(columns))
    }
}

fn columns_under_unique_indexes(table: &AppTable) -> ColumnSets {
    let columns = Mentions::of(table.columns.iter().enumerate().map(|(position, column)| (&*column.name, position)));
    let mut sets = Vec::new();
    for index in table.indexes.iter().filter(|index| index.unique) {
        sets.push(index.parts.iter().flat_map(|part| columns.found_in(part.text())).collect());
        if !index.expression {
            sets.push(through_generated_columns(table, index).flat_map(|sql| columns.found_in(sql)).collect());
        }
    }
    sets.into_iter().collect()
}

/// An index's columns, with each generated one replaced by its expression.
fn through_generated_columns<'a>(table: &'a AppTable, index: &'a Index) -> impl Iterator<Item = &'a str> {
    index.columns().map(|name| {
        let generated = table.column(name).and_then(|column| column.generated.as_ref());
        generated.map_or(name, |generated| &generated.expression)
    })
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

    fn profiles() -> App {
        App::ruby(
            "create_table(:users) { |t| t.string :type }
             create_table(:profiles) { |t| t.references :user; t.references :item, polymorphic: true }",
        )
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
    fn a_has_one_whose_key_has_a_plain_index() {
        let app = profiles().model("User", "has_one :profile").model("Profile", "");
        assert_snapshot!(lint(&app, RULE), @"
        warning[missing_unique_index]: User#profile is a has_one by profiles.user_id, which has no unique index. Two requests at once can both write a row.
         --> app/models/user.rb:2:1
          |
        2 | has_one :profile
          | ^^^^^^^^^^^^^^^^
          |
          = fix: add_index :profiles, :user_id, unique: true, name: :index_profiles_on_user_id_unique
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
        warning[missing_unique_index, likely]: User#profile is a has_one by profiles.user_id, which has no unique index. Two requests at once can both write a row.
         --> app/models/user.rb:2:1
          |
        2 | has_one :profile, sharded: true
          | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = fix: add_index :profiles, :user_id, unique: true, name: :index_profiles_on_user_id_unique
        ");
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
        assert_snapshot!(lint(&app, RULE), @"");
    }

    #[test]
    fn text_on_mysql_needs_a_prefix() {
        let app = App::on("mysql2")
            .schema("create_table(:posts) { |t| t.text :url }")
            .model("Post", "validates :url, uniqueness: true");
        assert_snapshot!(lint(&app, RULE), @"");
    }
}
