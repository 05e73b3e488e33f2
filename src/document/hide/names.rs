//! Tells whether free text gives away a hidden name.

use rustc_hash::FxHashSet;

use crate::text::{is_word_char, words};

/// Names in lower case, since SQL and people write them in any.
#[derive(Default)]
pub(super) struct Names {
    plain: FxHashSet<String>,
    /// Those with a space or a sign in them, which are found as substrings.
    odd: Vec<String>,
}

impl Names {
    pub(super) fn insert(&mut self, name: &str) {
        let name = name.to_lowercase();
        if name.chars().all(is_word_char) {
            self.plain.insert(name);
        } else {
            // Quoting doubles a quote.
            self.odd.extend(['"', '`', '\''].map(|q| name.replace(q, &format!("{q}{q}"))));
            self.odd.push(name);
            self.odd.dedup();
        }
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.plain.contains(&name) || self.odd.contains(&name)
    }

    /// Whether one of these names stands in `text`, alone or between underscores as in `index_users_on_ssn`.
    /// It does not count inside a longer name that is `visible`, as `users` is in `admin_users`.
    pub(super) fn occur_in(&self, text: &str, visible: &Self) -> bool {
        if self.plain.is_empty() && self.odd.is_empty() {
            return false;
        }
        let text = text.to_lowercase();
        self.odd.iter().any(|name| text.contains(name)) || words(&text).any(|word| self.occur_in_word(word, visible))
    }

    fn occur_in_word(&self, word: &str, visible: &Self) -> bool {
        /// No database takes a longer name, and the search stays linear.
        const LONGEST: usize = 128;
        let gaps = || word.match_indices('_').map(|(at, _)| at);
        let ends: Vec<usize> = gaps().chain([word.len()]).collect();
        let starts = [0].into_iter().chain(gaps().map(|at| at + 1));
        let mut covered = 0;
        for (position, start) in starts.enumerate() {
            let reach = position + ends[position..].partition_point(|end| end - start <= LONGEST);
            for &end in ends[position..reach].iter().rev() {
                if end > covered && self.plain.contains(&word[start..end]) {
                    return true;
                }
                if visible.plain.contains(&word[start..end]) {
                    covered = covered.max(end);
                }
            }
        }
        self.plain.contains(word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_between_underscores_but_not_inside_a_visible_one() {
        let (mut hidden, mut visible) = (Names::default(), Names::default());
        hidden.insert("users");
        hidden.insert("Odd Name");
        visible.insert("admin_users");
        assert!(hidden.occur_in("index_USERS_on_x", &visible));
        assert!(hidden.occur_in(r#"FROM "Odd Name""#, &visible));
        assert!(!hidden.occur_in("index_admin_users_on_x, abusers", &visible));
    }
}
