//! A new column has the name of one of Active Record's own methods.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;

/// `fixtures/servers/attributes/record` tries each on Rails.
const RESERVED: &str = include_str!("../../../grammars/reserved_columns.txt");

pub(super) fn check(difference: &Difference, table: &ChangedTable) -> Option<String> {
    let name = &*difference.added_column()?.name;
    let is_read = table.has_models && !table.ignored_columns.contains(name);
    (is_read && RESERVED.lines().any(|reserved| reserved == name))
        .then(|| "Active Record has a method of that name, so the model raises DangerousAttributeError.".into())
}

#[cfg(test)]
mod tests {
    use super::RESERVED;
    use crate::testing::{App, breaking, not_breaking};

    fn things(columns: &str, body: &str) -> App {
        App::table(columns).model("Thing", body)
    }

    #[test]
    fn the_names_are_those_on_which_rails_raises() {
        let recorded = include_str!("../../../fixtures/servers/attributes/results.tsv").lines();
        assert!(recorded.filter_map(|line| line.strip_suffix("\traises")).eq(RESERVED.lines()));
    }

    #[test]
    fn a_column_that_a_model_reads() {
        assert!(breaking(&things("", ""), &things("t.text :errors", "")).contains("DangerousAttributeError"));
    }

    #[test]
    fn one_that_no_model_reads() {
        let ignoring = "self.ignored_columns += %w[errors]";
        not_breaking(&things("", ignoring), &things("t.text :errors", ignoring));
        not_breaking(&App::table(""), &App::table("t.text :errors"));
    }
}
