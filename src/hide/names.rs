//! Tells whether free text gives away one of some names.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::patterns::Glob;
use crate::ruby::Inflector;
use crate::text::{casefold, is_word_char, words};

/// No database takes a longer name, and the search stays linear.
const LONGEST_NAME: usize = 128;

static INFLECTOR: LazyLock<Inflector> = LazyLock::new(Inflector::default);

/// Case does not count, since SQL and people write names in any.
#[derive(Default)]
pub(super) struct Names {
    plain: FxHashSet<String>,
    /// Those with a space or a sign in them, which are found as substrings.
    odd: FxHashSet<String>,
    globs: Vec<Glob>,
}

/// `api_key`, for the table `api_keys`.
pub(super) fn singular(table: &str) -> String {
    INFLECTOR.singularize(table)
}

/// `api_key`, for the class `ApiKey`.
pub(super) fn underscored(text: &str) -> String {
    INFLECTOR.underscore(text)
}

fn has_humps(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_alphanumeric() && pair[1].is_ascii_uppercase())
}

impl Names {
    pub(super) fn insert(&mut self, name: &str) {
        let name = casefold(name).into_owned();
        if name.chars().all(is_word_char) {
            self.plain.extend((!name.is_empty()).then_some(name));
        } else {
            // Quoting doubles a quote.
            self.odd.extend(['"', '`', '\''].map(|quote| name.replace(quote, &format!("{quote}{quote}"))));
            self.odd.insert(name);
        }
    }

    pub(super) fn insert_pattern(&mut self, pattern: &str) {
        if !pattern.contains(['*', '?']) {
            return self.insert(pattern);
        }
        let glob = Glob::new(pattern);
        if self.globs.iter().all(|known| known.text != glob.text) {
            self.globs.push(glob);
        }
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        let name = casefold(name);
        self.plain.contains(&*name) || self.odd.contains(&*name) || self.globs.iter().any(|glob| glob.matches(&name))
    }

    /// Whether one of these names stands in `text`: alone, between underscores as in `index_users_on_ssn`, or between
    /// humps as in `AddSsnToUsers`. It does not count inside a longer name that is `visible`, as in `admin_users`.
    pub(super) fn occur_in(&self, text: &str, visible: &Self) -> bool {
        if self.plain.is_empty() && self.odd.is_empty() && self.globs.is_empty() {
            return false;
        }
        let is_hidden_word = |word: &str| {
            self.occur_in_word(&casefold(word), visible)
                || (has_humps(word) && !visible.contains(word) && self.occur_in_word(&underscored(word), visible))
        };
        let folded = casefold(text);
        #[expect(clippy::iter_over_hash_type, reason = "any order gives the same answer")]
        for name in &self.odd {
            if folded.contains(name) {
                return true;
            }
        }
        words(text).any(is_hidden_word)
    }

    fn occur_in_word(&self, word: &str, visible: &Self) -> bool {
        if self.plain.contains(word) {
            return true;
        }
        // How far the visible names that have started so far reach.
        let mut covered = 0;
        for stretch in stretches(word) {
            let name = &word[stretch.clone()];
            let is_visible = visible.plain.contains(name);
            let is_hidden = || self.plain.contains(name) || (!is_visible && self.is_least_match(name));
            if stretch.end > covered && is_hidden() {
                return true;
            }
            if is_visible {
                covered = covered.max(stretch.end);
            }
        }
        false
    }

    /// `api_*` matches all of `api_version_and_id` too, but the name in it is `api_version`, which may be visible.
    fn is_least_match(&self, name: &str) -> bool {
        let shorter = [name.split_once('_').map(|(_, rest)| rest), name.rsplit_once('_').map(|(rest, _)| rest)];
        self.globs.iter().any(|glob| glob.matches(name) && !shorter.iter().flatten().any(|part| glob.matches(part)))
    }
}

/// Each stretch of a word that starts and ends at an underscore or an end: from the left, and the longest first.
fn stretches(word: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::once(0).chain(word.match_indices('_').map(|(at, _)| at + 1));
    starts.flat_map(move |start| {
        let reach = word.floor_char_boundary(start + LONGEST_NAME);
        let inner_ends = word[start..reach].rmatch_indices('_').map(move |(at, _)| start + at);
        (reach == word.len()).then_some(reach).into_iter().chain(inner_ends).map(move |end| start..end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn occurs(pattern: &str, visible_name: &str, text: &str) -> bool {
        let (mut hidden, mut visible) = (Names::default(), Names::default());
        hidden.insert_pattern(pattern);
        visible.insert(visible_name);
        hidden.occur_in(text, &visible)
    }

    #[test]
    fn a_name_is_found_between_underscores_and_humps() {
        assert!(occurs("users", "", "index_USERS_on_x"));
        assert!(occurs("api_keys", "", "class CreateApiKeys"));
        assert!(!occurs("users", "", "abusers"));
    }

    #[test]
    fn a_name_does_not_count_inside_a_visible_one() {
        assert!(!occurs("users", "admin_users", "index_admin_users_on_x"));
        assert!(!occurs("users", "admin_users", "AdminUsers"));
        assert!(occurs("users", "admin_users", "admin_users_users"));
    }

    #[test]
    fn a_name_with_signs_is_found_as_it_is_quoted() {
        assert!(occurs("it's odd", "", "'IT''S ODD'"));
    }

    #[test]
    fn a_glob_finds_names_that_no_dump_has_and_spares_visible_ones() {
        assert!(occurs("api_*", "users", "20250101_create_api_users"));
        assert!(occurs("*_token", "users", "add_reset_token_to_users"));
        assert!(!occurs("api_*", "api_rate_limit", "index_on_api_rate_limit_and_id"));
        assert!(!occurs("*_token", "reset_token", "index_on_reset_token"));
    }
}
