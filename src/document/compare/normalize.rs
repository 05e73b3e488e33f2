//! The loose spellings by which the contract compares SQL and types.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::document::Driver;
use crate::text::{one_line, rows};

fn is_ascii_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Lower case, without the side's own schema, casts, spaces, parentheses and identifier quotes.
pub(super) fn sql(text: &str, schema: Option<&str>, driver: Option<&Driver>) -> String {
    static CAST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"::[\w .\[\]"]+"#).expect("a valid pattern"));
    let mut text = text.to_lowercase();
    if let Some(schema) = schema.map(str::to_lowercase) {
        text = text.replace(&format!("\"{schema}\"."), "").replace(&format!("`{schema}`."), "");
        let (bare, mut kept) = (format!("{schema}."), String::new());
        for piece in text.split_inclusive(&bare) {
            kept += piece.strip_suffix(&bare).filter(|before| !before.ends_with(is_ascii_word)).unwrap_or(piece);
        }
        text = kept;
    }
    if driver == Some(&Driver::Mariadb) {
        text = text.replace("octet_length(", "length(");
    }
    CAST.replace_all(&text, "").replace(|c: char| c.is_whitespace() || "()`\"".contains(c), "")
}

pub(super) fn type_text(text: &str) -> String {
    one_line(text).to_lowercase()
}

/// A type as it is compared across drivers.
pub(super) fn portable_type(text: &str, timezone: Option<bool>) -> String {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"\b(unsigned|zerofill|signed)\b", r"^([a-z_][\w ]*?)\s*(?:\((.*)\))?\s*(\[\])?\s*(with(?:out)? time zone)?$"]
            .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let [signedness, shape] = &*PATTERNS;
    let text = type_text(text);
    let unsigned = signedness.replace_all(&text, "");
    let Some(parts) = shape.captures(unsigned.trim()) else { return text };
    let part = |number| parts.get(number).map_or("", |found| found.as_str());
    let written = format!("{} {}", part(1), part(4));
    let synonym = rows(include_str!("../../../grammars/portable_types.tsv"))
        .find_map(|[name, spellings]| spellings.split(',').any(|s| s == written.trim()).then_some(name));
    let arguments = part(2).replace(' ', "");
    let (name, arguments) = match (synonym.unwrap_or(written.trim()), &*arguments) {
        ("timestamp", arguments) if timezone == Some(true) => ("timestamptz", arguments),
        ("tinyint", "1") => ("boolean", ""),
        (name @ ("integer" | "bigint" | "smallint" | "tinyint"), _) | (name @ "double", "53") => (name, ""),
        other => other,
    };
    format!("{name}{}({arguments})", part(3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_own_schema_is_removed() {
        assert_eq!(sql(r#"A.f("a".x, ba.y)::text"#, Some("a"), None), "fx,ba.y");
    }

    #[test]
    fn synonyms_are_one_type() {
        assert_eq!(portable_type("character varying(40)", None), portable_type("VARCHAR(40)", None));
        assert_eq!(portable_type("timestamp(6) without time zone", None), portable_type("datetime(6)", None));
        assert_eq!(portable_type("int(10) unsigned", None), "integer()");
    }
}
