//! Which texts a type holds.

use crate::document::{Column, ColumnType, Driver, Family};
use crate::sql::Charset;

/// The texts that a column can have in it.
#[derive(Clone, Copy)]
pub(super) struct Texts<'a> {
    pub charset: Charset<'a>,
    length: Length,
    /// `char(n)` pads with spaces, and so cannot tell `'a '` from `'a'`.
    is_padded: bool,
    may_end_in_space: bool,
}

#[derive(Clone, Copy)]
enum Length {
    Characters(u64),
    /// MySQL's `text` types.
    Bytes(u64),
}

impl<'a> Texts<'a> {
    /// Nothing if it is no string, and no enum, which Rails reads as a string.
    pub(super) fn of(column: &Column, charset: Charset<'a>, driver: &Driver) -> Option<Self> {
        if let Some(allowed) = &column.r#enum {
            return Some(Self::of_labels(&allowed.values, charset, driver));
        }
        let r#type = ColumnType::of(column, Some(driver));
        let Family::Text { length, .. } = r#type.element else { return None };
        let counts_bytes = driver.is_mysql() && r#type.name.ends_with("text");
        let length = if counts_bytes { Length::Bytes(length) } else { Length::Characters(length) };
        let is_padded = r#type.has_fixed_length();
        Some(Self { charset, length, is_padded, may_end_in_space: !is_padded })
    }

    fn of_labels(labels: &[String], charset: Charset<'a>, driver: &Driver) -> Self {
        let longest = labels.iter().map(|label| label.chars().count()).max().unwrap_or_default();
        Self {
            charset: if labels.iter().all(|label| label.is_ascii()) { Charset::ASCII } else { charset },
            length: Length::Characters(longest as u64),
            is_padded: false,
            // PostgreSQL gives a `char(n)` back with its padding, which is then no label.
            may_end_in_space: !driver.is_mysql(),
        }
    }

    /// Whether every text of `old` fits, given that the character set has its characters.
    pub(super) fn has_room_for(self, old: Self) -> bool {
        let keeps_bytes = self.charset == old.charset || (self.charset.is_utf8() && old.charset.is_utf8());
        let is_long_enough = match (self.length, old.length) {
            (Length::Bytes(room), Length::Bytes(bytes)) if keeps_bytes => room >= bytes,
            (Length::Bytes(room), _) => {
                room >= old.most_characters().saturating_mul(self.charset.most_bytes_for(old.charset))
            }
            (Length::Characters(room), _) => room >= old.most_characters(),
        };
        is_long_enough && !(self.is_padded && old.may_end_in_space)
    }

    fn most_characters(self) -> u64 {
        match self.length {
            Length::Characters(count) => count,
            Length::Bytes(count) => count / self.charset.most_bytes_for(Charset::ASCII),
        }
    }
}
