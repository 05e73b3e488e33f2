//! A label of a model's `enum` is gone, or stands for another value.

use itertools::Itertools;

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;

pub(super) fn check(difference: &Difference, _: &ChangedTable) -> Option<String> {
    let labels = difference.changed_column()?.map(|column| &column.rails().labels);
    // Without any enum, the column reads as its plain values.
    if labels.target.is_empty() {
        return None;
    }
    let changed = labels.base.iter().filter(|(label, value)| labels.target.get(*label) != Some(value));
    let changed = changed.map(|(label, _)| label).join(", ");
    (!changed.is_empty()).then(|| format!("Stored values of {changed} lose or change their meaning."))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, breaking, not_breaking};

    fn labelled(labels: &str) -> App {
        App::table("t.integer :state").model("Thing", &format!("enum :state, %i[{labels}]"))
    }

    #[test]
    fn a_label_put_in_between() {
        let base = labelled("on off");
        let target = labelled("on paused off");
        assert_snapshot!(breaking(&base, &target), @"
        Breaking
          ~ column things.state
              model enum: on: 0, off: 1 → on: 0, paused: 1, off: 2
              Stored values of off lose or change their meaning.

        1 change, 1 breaking.
        ");
    }

    #[test]
    fn a_label_at_the_end() {
        let base = labelled("on off");
        let target = labelled("on off paused");
        not_breaking(&base, &target);
    }
}
