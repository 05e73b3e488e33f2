//! Which different texts a collation or a type takes for equal. Under a unique key, those collide.

use itertools::Itertools;

use super::encoding::Encoding;
use crate::document::{Column, Connection, Family};
use crate::sql::Dialect;

/// The default takes no different values for equal.
#[derive(Clone, Default, PartialEq)]
pub(in crate::diff) struct Equality {
    /// A language's or a standard's own idea of which letters are one, as `ß` and `ss` are in some.
    alphabet: Option<String>,
    pub ignores_case: bool,
    ignores_accents: bool,
    ignores_trailing_spaces: bool,
}

impl Equality {
    pub(in crate::diff) fn of(column: &Column, encoding: Encoding, connection: &Connection) -> Self {
        let Family::Text { ignores_case, .. } = connection.type_of(column).element else { return Self::default() };
        let of_collation = match (Dialect::of_driver(connection.driver_name()), encoding.collation) {
            (Dialect::MySql, _) => Self::on_mysql(encoding),
            (_, Some(collation)) => Self::elsewhere(collation),
            (_, None) => Self::default(),
        };
        if ignores_case { of_collation.ignoring_case() } else { of_collation }
    }

    pub(in crate::diff) fn ignoring_case(self) -> Self {
        Self { ignores_case: true, ..self }
    }

    /// Whether any two values that `other` tells apart, it tells apart too.
    pub(in crate::diff) fn is_as_exact_as(&self, other: &Self) -> bool {
        (self.alphabet.is_none() || self.alphabet == other.alphabet)
            && (!self.ignores_case || other.ignores_case)
            && (!self.ignores_accents || other.ignores_accents)
            && (!self.ignores_trailing_spaces || other.ignores_trailing_spaces)
    }

    /// A name such as `utf8mb4_0900_ai_ci` says it all.
    fn on_mysql(Encoding { charset, collation }: Encoding) -> Self {
        let default = if charset.0 == "latin1" { "swedish_ci" } else { "general_ci" };
        let words: Vec<&str> = collation.unwrap_or(default).split('_').collect();
        let has = |word: &str| words.contains(&word);
        let is_of_alphabet =
            |word: &&&str| !matches!(**word, "utf8" | "ci" | "cs" | "ai" | "as" | "nopad") && **word != charset.0;
        let letters = if charset.is_utf8() { "utf8" } else { charset.0 };
        let alphabet = format!("{letters} {}", words.iter().filter(is_of_alphabet).join(" "));
        Self {
            alphabet: (!has("bin") && !has("binary")).then_some(alphabet),
            ignores_case: has("ci"),
            ignores_accents: has("ai") || (has("ci") && !has("as")),
            ignores_trailing_spaces: !has("nopad") && !has("0900") && !has("binary"),
        }
    }

    /// The collations that come with PostgreSQL only sort. One that the app has made may ignore anything.
    fn elsewhere(collation: &str) -> Self {
        match &*collation.to_lowercase() {
            "nocase" => Self::default().ignoring_case(),
            "rtrim" => Self { ignores_trailing_spaces: true, ..Self::default() },
            "binary" | "c" | "posix" | "default" | "unicode" | "ucs_basic" | "pg_c_utf8" | "pg_unicode_fast" => {
                Self::default()
            }
            _ if is_locale(collation) => Self::default(),
            own => Self { alphabet: Some(own.into()), ..Self::default() },
        }
    }
}

/// As in `en_US`, `C.utf8` and `de-x-icu`.
fn is_locale(name: &str) -> bool {
    let is_country = |text: &str| text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_uppercase());
    name.ends_with("-x-icu") || name.contains('.') || name.split_once('_').is_some_and(|(_, rest)| is_country(rest))
}
