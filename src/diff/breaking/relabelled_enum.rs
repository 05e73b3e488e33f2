//! A value of a model's `enum` has lost its label, or a label stands for another value.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::changed_table::ChangedTable;
use crate::diff::difference::Difference;
use crate::document::rails::Stored;

pub(super) fn check(difference: &Difference, _: &ChangedTable) -> Option<String> {
    let labels = difference.changed_column()?.map(|column| &column.rails().labels);
    // Without any enum, the column reads as its plain values.
    if labels.target.is_empty() {
        return None;
    }
    // A value keeps its meaning under a new label, but not under one that stood for another value.
    let unmoved = labels.target.iter().filter(|(label, value)| labels.base.get(*label).is_none_or(|old| old == *value));
    let still_labelled: BTreeSet<&Stored> = unmoved.map(|(_, value)| value).collect();
    let changed = labels.base.iter().filter(|(label, value)| match labels.target.get(*label) {
        Some(now) => now != *value,
        None => !still_labelled.contains(value),
    });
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

    #[test]
    fn a_renamed_label() {
        not_breaking(&labelled("on off"), &labelled("on stopped"));
    }

    #[test]
    fn a_removed_label_whose_value_goes_to_the_next() {
        assert!(breaking(&labelled("on paused off"), &labelled("on off")).contains("off, paused lose or change"));
    }
}
