//! How the app's Rails goes about copying an SQLite table.

use crate::app::{Gems, Version};

/// SQLite cannot turn foreign keys off inside a transaction.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::migrations) enum Copying {
    /// Rails turns them off, and then starts the copy's own transaction.
    #[default]
    KeysOffFirst,
    /// It starts that transaction first, so they stay on.
    TransactionFirst,
}

impl Copying {
    pub(in crate::migrations) fn of(gems: &Gems) -> Self {
        let mended_in = match gems.rails_version() {
            None | Some(Version(9.., _) | Version(8, 1..)) => return Self::KeysOffFirst,
            Some(Version(8, 0)) => "8.0.4",
            Some(_) => "7.2.3",
        };
        let is_mended = gems.has_since("activerecord", mended_in) || gems.has_since("rails", mended_in);
        if is_mended { Self::KeysOffFirst } else { Self::TransactionFirst }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::Files;

    fn copying_of(rails: &str) -> Copying {
        let lock = format!("GEM\n  specs:\n    activerecord ({rails})\n");
        Copying::of(&Gems::read(&Files::in_memory(&[("Gemfile.lock", lock.as_bytes())])))
    }

    #[test]
    fn rails_was_mended_in_three_lines_of_releases() {
        for rails in ["6.1.7.10", "7.1.6", "7.2.2.2", "8.0.0", "8.0.3"] {
            assert!(copying_of(rails) == Copying::TransactionFirst, "{rails}");
        }
        for rails in ["7.2.3", "8.0.4", "8.1.0", "9.0.0"] {
            assert!(copying_of(rails) == Copying::KeysOffFirst, "{rails}");
        }
    }
}
