//! A column is gone, and the running code does not ignore it yet.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let column = difference.removed_column()?;
    if table.ignored_columns.contains(&*column.name) {
        return None;
    }
    let first = if column.is_required() { "lets it be null and " } else { "" };
    Some(format!("Running code still reads and writes it, until an earlier deploy {first}lists it in ignored_columns."))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn with_counter(column: &str) -> App {
        App::ruby(&format!(
            "create_table(:users) {{ |t| {column} }}\ncreate_table(:writings) {{ |t| t.bigint :user_id }}"
        ))
        .model("User", "")
        .model("Post", "self.table_name = 'writings'\nbelongs_to :user, counter_cache: true")
    }

    #[test]
    fn a_column() {
        let base = App::table("t.text :a, :b");
        let target = App::table("t.text :a");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          - column things.b: text
              Running code still reads and writes it, until an earlier deploy lists it in ignored_columns.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_required_column_must_first_allow_null() {
        assert!(
            breaking(&App::table("t.text :a, null: false"), &App::table("")).contains("lets it be null and lists it")
        );
    }

    #[test]
    fn a_counter_that_is_still_written() {
        let base = with_counter("t.integer :posts_count");
        let target = with_counter("");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          - column users.posts_count: integer
              Running code still reads and writes it, until an earlier deploy lists it in ignored_columns.
              Still used by Post#user (counter_cache)

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_column_that_a_gem_still_needs() {
        let listed = |column| App::table(column).model("Thing", "acts_as_list column: :rank");
        assert!(breaking(&listed("t.integer :rank"), &listed("")).contains("Still used by Thing (acts_as_list)"));
    }

    fn is_needed(column: &str, declaration: &str, initializer: &str) -> bool {
        let app = |columns: &str| {
            App::table(columns).model("Thing", declaration).with("config/initializers/gems.rb", initializer)
        };
        breaking(&app(&format!("t.string :{column}")), &app("")).contains("Still used by Thing")
    }

    #[test]
    fn devise_needs_the_columns_of_its_lock_strategies() {
        for column in ["failed_attempts", "unlock_token", "locked_at"] {
            assert!(is_needed(column, "devise :lockable", ""));
        }
        assert!(!is_needed("failed_attempts", "devise :lockable, lock_strategy: :none", ""));
        let by_time = "Devise.setup { |config| config.unlock_strategy = :time }";
        assert!(!is_needed("unlock_token", "devise :lockable", by_time));
        assert!(is_needed("unlock_token", "devise :lockable, unlock_strategy: :email", by_time));
    }

    #[test]
    fn friendly_id_needs_its_slug() {
        assert!(is_needed("slug", "friendly_id :name, use: [:slugged, :finders]", ""));
        assert!(is_needed("handle", "friendly_id :name, use: :history, slug_column: :handle", ""));
        assert!(!is_needed("slug", "friendly_id :name", ""));
        assert!(!is_needed("slug", "friendly_id :name, use: [:slugged, :simple_i18n]", ""));
    }

    #[test]
    fn a_column_that_the_base_ignores() {
        let base = App::table("t.text :a, :b").model("Thing", "self.ignored_columns = %w[b]");
        let target = App::table("t.text :a");
        not_breaking(&base, &target);
    }

    fn with_subclass(parent: &str, child: &str) -> App {
        App::table("t.string :type; t.text :b").model("Thing", parent).subclass("Gadget", "Thing", child)
    }

    #[test]
    fn a_column_that_only_a_subclass_ignores() {
        let base = with_subclass("", "self.ignored_columns += %w[b]");
        assert!(breaking(&base, &App::table("t.string :type")).contains("- column things.b"));
    }

    #[test]
    fn a_column_that_a_subclass_ignores_through_its_parent() {
        not_breaking(&with_subclass("self.ignored_columns += %w[b]", ""), &App::table("t.string :type"));
    }

    #[test]
    fn a_column_that_a_second_model_on_the_table_still_reads() {
        let base = App::table("t.text :a, :b").model("Thing", "self.ignored_columns = %w[b]");
        let base = base.model("Report", "self.table_name = 'things'");
        assert!(breaking(&base, &App::table("t.text :a")).contains("- column things.b"));
    }
}
