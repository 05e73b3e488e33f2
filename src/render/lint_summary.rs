//! The last lines of `lint`: how many findings each rule has, and how many are not shown.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;

use crate::text::{count, printable};

pub(crate) struct Summary<'a> {
    /// Of the findings that are shown.
    pub by_rule: BTreeMap<String, usize>,
    pub below_thresholds: usize,
    pub older: usize,
    pub since: Option<&'a str>,
}

impl Summary<'_> {
    /// A line for each rule, the most frequent first.
    pub(crate) fn counts(&self) -> String {
        let width = self.by_rule.values().max().map_or(0, |most| most.to_string().len());
        let in_order = self.by_rule.iter().sorted_by_key(|(_, findings)| Reverse(**findings));
        in_order.map(|(rule, findings)| format!("{findings:>width$} {}\n", printable(rule))).join("")
    }

    pub(crate) fn sentence(&self) -> String {
        let mut sentences = match self.by_rule.values().sum() {
            0 => vec!["No findings.".into()],
            shown => vec![format!("{}.", count(shown, "finding"))],
        };
        if self.below_thresholds > 0 {
            sentences.push(format!("{} more with --severity info --certainty likely.", self.below_thresholds));
        }
        if let Some(revision) = self.since.filter(|_| self.older > 0) {
            let were = if self.older == 1 { "was" } else { "were" };
            sentences.push(format!("{} {were} already there at {}.", self.older, printable(revision)));
        }
        sentences.join(" ")
    }
}
