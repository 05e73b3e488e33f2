//! A database's enum no longer allows a value.

use itertools::Itertools;

use super::changed_database::ChangedDatabase;
use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;
use crate::diff::field::Field;

pub(super) fn check_type(difference: &Difference, _: &ChangedDatabase) -> Option<String> {
    reason(difference)
}

fn reason(difference: &Difference) -> Option<String> {
    let removed = difference.removed_enum_values();
    (!removed.is_empty()).then(|| format!("Running code that writes {} fails.", removed.iter().join(", ")))
}

/// A column that keeps its named type is left out, since the type itself is reported.
pub(super) fn check_column(difference: &Difference, _: &ChangedTable) -> Option<String> {
    let has_other_values = difference.has_changed(Field::Type) || difference.has_changed(Field::Values);
    if has_other_values { reason(difference) } else { None }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn sizes(values: &str) -> App {
        App::ruby(&format!(
            "create_enum :size, %w[{values}]\ncreate_table(:things) {{ |t| t.enum :size, enum_type: :size }}"
        ))
        .model("Thing", "enum :size, { s: 's', m: 'm' }")
    }

    #[test]
    fn a_value_of_a_type_with_the_model_that_still_has_it() {
        let base = sizes("s m");
        let target = sizes("s l");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ enum size
              values: 's', 'm' → 's', 'l'
              Running code that writes m fails.
              Still used by Thing (enum size)

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_value_of_a_mysql_column() {
        let base = App::on("mysql2").structure("CREATE TABLE t (size enum('s','m'));");
        let target = App::on("mysql2").structure("CREATE TABLE t (size enum('s'));");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ column t.size
              values: 's', 'm' → 's'
              Running code that writes m fails.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_new_value() {
        let base = sizes("s m");
        let target = sizes("s m l");
        not_breaking(&base, &target);
    }
}
