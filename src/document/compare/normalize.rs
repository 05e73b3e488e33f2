//! The loose spellings by which the contract compares SQL and types.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::document::Driver;
use crate::text::{one_line, rows};

static CAST: LazyLock<Regex> = LazyLock::new(|| pattern(r#"::[\w .\[\]"]+"#));
static SIGN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(unsigned|zerofill|signed)\b"));
static TYPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<name>[a-z_][\w ]*?)\s*(?:\((?<arguments>.*)\))?\s*(?<array>\[\])?\s*(?<zone>with(?:out)? time zone)?$",
    )
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Lower case, without the side's own schema, casts, spaces, parentheses and identifier quotes.
pub(super) fn sql(text: &str, schema: Option<&str>, driver: Option<&Driver>) -> String {
    let mut text = text.to_lowercase();
    if let Some(schema) = schema {
        text = without_qualifier(&text, &schema.to_lowercase());
    }
    if driver == Some(&Driver::Mariadb) {
        text = text.replace("octet_length(", "length(");
    }
    CAST.replace_all(&text, "").replace(|c: char| c.is_whitespace() || "()`\"".contains(c), "")
}

/// Takes out `schema.`, quoted or not, except where it is only the end of a longer name.
fn without_qualifier(text: &str, schema: &str) -> String {
    let text = text.replace(&format!("\"{schema}\"."), "").replace(&format!("`{schema}`."), "");
    let qualifier = format!("{schema}.");
    let ends_in_name = |before: &str| before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let mut kept = String::new();
    for piece in text.split_inclusive(&qualifier) {
        kept += piece.strip_suffix(&qualifier).filter(|before| !ends_in_name(before)).unwrap_or(piece);
    }
    kept
}

pub(super) fn type_text(text: &str) -> String {
    one_line(text).to_lowercase()
}

/// A type as it is compared across drivers.
pub(super) fn portable_type(text: &str, timezone: Option<bool>) -> String {
    let text = type_text(text);
    let without_sign = SIGN.replace_all(&text, "");
    let Some(captures) = TYPE.captures(without_sign.trim()) else { return text };
    let part = |name| captures.name(name).map_or("", |found| found.as_str());
    let written_name = format!("{} {}", part("name"), part("zone"));
    let arguments = part("arguments").replace(' ', "");
    let (name, arguments) = match (portable_name(written_name.trim()), &*arguments) {
        ("timestamp", arguments) if timezone == Some(true) => ("timestamptz", arguments),
        ("tinyint", "1") => ("boolean", ""),
        (name @ ("integer" | "bigint" | "smallint" | "tinyint"), _) | (name @ "double", "53") => (name, ""),
        other => other,
    };
    format!("{name}{}({arguments})", part("array"))
}

fn portable_name(written: &str) -> &str {
    let mut synonyms = rows(include_str!("../../../grammars/portable_types.tsv"));
    let row = synonyms.find(|[_, spellings]| spellings.split(',').any(|spelling| spelling == written));
    row.map_or(written, |[name, _]| name)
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
