//! A foreign key or an exclusion constraint is checked sooner than it was. A unique key has its own rule.

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;
use crate::diff::field::Field;
use crate::diff::item::Entity;

pub(super) const REASON: &str = "It is checked sooner, so running code that breaks it inside a transaction fails.";

pub(super) fn check(difference: &Difference, _: &ChangedTable) -> Option<String> {
    let deferrals = difference.items.as_ref().map(|item| match item.as_ref()?.entity {
        Entity::Deferrable(deferral) => Some(deferral),
        _ => None,
    });
    let deferrals = deferrals.present().filter(|_| difference.has_changed(Field::Deferrable))?;
    (deferrals.target < deferrals.base).then(|| REASON.into())
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn with_key(deferral: &str) -> App {
        App::sql(&format!("CREATE TABLE t (id int PRIMARY KEY, parent_id int REFERENCES t (id) {deferral});"))
    }

    #[test]
    fn a_foreign_key_that_is_no_longer_deferred() {
        assert_snapshot!(breaking(&with_key("DEFERRABLE INITIALLY DEFERRED"), &with_key("DEFERRABLE")), @"
        Breaking
          ~ foreign key t.parent_id
              deferrable: deferred → immediate
              It is checked sooner, so running code that breaks it inside a transaction fails.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn one_that_becomes_deferrable() {
        not_breaking(&with_key(""), &with_key("DEFERRABLE"));
    }
}
