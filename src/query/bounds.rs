//! Keeps answers under their byte limit.

use std::collections::BTreeMap;

use serde::Serialize;

use super::answer::{Answer, Failure};
use crate::document::compact;
use crate::limits::ANSWER_BYTES;

/// The budget of a terminal.
pub(super) const UNLIMITED: usize = usize::MAX;

/// The first items that fit in `budget` bytes as a JSON array. The rest are not even made.
pub(super) fn fit<T: Serialize>(items: impl IntoIterator<Item = T>, budget: usize) -> Vec<T> {
    if budget == UNLIMITED {
        return items.into_iter().collect();
    }
    let mut used = 0_usize;
    let fits = |item: &T| {
        used += compact(item).len() + 1;
        used <= budget
    };
    items.into_iter().take_while(fits).collect()
}

/// All the items, if they fit in `budget` bytes.
pub(super) fn all_if_they_fit<T: Serialize>(items: impl ExactSizeIterator<Item = T>, budget: usize) -> Option<Vec<T>> {
    let count = items.len();
    Some(fit(items, budget)).filter(|kept| kept.len() == count)
}

/// Cuts a list to `budget` bytes, and tells how many items that cost.
pub(super) fn cut<T: Serialize>(list: &mut Vec<T>, budget: usize) -> usize {
    let (before, kept) = (list.len(), fit(list.iter(), budget).len());
    list.truncate(kept);
    before - kept
}

/// How many items each list of an answer has lost.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Omitted(BTreeMap<&'static str, usize>);

impl Omitted {
    pub(super) fn cut<T: Serialize>(&mut self, name: &'static str, list: &mut Vec<T>, budget: usize) {
        let lost = cut(list, budget);
        if lost > 0 {
            *self.0.entry(name).or_default() += lost;
        }
    }
}

/// An answer whose lists have already been made to fit.
pub(super) fn checked(value: impl Serialize) -> Answer {
    let answer = Answer::of(&value);
    if answer.text.len() <= ANSWER_BYTES { answer } else { too_large() }
}

fn too_large() -> Answer {
    Failure::from(format!("The answer does not fit in {ANSWER_BYTES} bytes")).into()
}

/// The answer, with its lists cut to an ever smaller budget each until all of it fits.
pub(super) fn bounded<T: Serialize>(mut value: T, cut_lists: impl Fn(&mut T, usize)) -> Answer {
    let mut budget = ANSWER_BYTES;
    loop {
        let answer = Answer::of(&value);
        if answer.text.len() <= ANSWER_BYTES {
            return answer;
        }
        if budget == 0 {
            return too_large();
        }
        budget = budget * 3 / 4;
        cut_lists(&mut value, budget);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize)]
    struct Names {
        names: Vec<String>,
        omitted: Omitted,
    }

    #[test]
    fn a_list_is_cut_until_the_answer_fits_and_what_it_lost_is_counted() {
        let all = Names { names: vec!["x".repeat(100); 1_000], omitted: Omitted::default() };
        let answer = bounded(all, |all, budget| all.omitted.cut("names", &mut all.names, budget));
        assert!(!answer.is_error && answer.text.len() <= ANSWER_BYTES);
        let answer: serde_json::Value = serde_json::from_str(&answer.text).unwrap();
        let kept = answer["names"].as_array().unwrap().len();
        assert!(kept > 0);
        assert_eq!(answer["omitted"]["names"], 1_000 - kept);
    }

    #[test]
    fn what_cannot_be_cut_is_an_error() {
        let answer = bounded("x".repeat(ANSWER_BYTES), |_, _| {});
        assert!(answer.is_error);
        assert_eq!(answer.text, r#"{"error":"The answer does not fit in 60000 bytes"}"#);
    }
}
