//! The fields in which a thing can change.

use serde::Serialize;
use strum::Display;

use crate::document::Both;
use crate::text::{clip, one_line};

/// `items` says which kinds of thing have each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Field {
    AutoIncrement,
    Bound,
    Charset,
    Class,
    Collation,
    Columns,
    Comment,
    Constraint,
    Default,
    Deferrable,
    Driver,
    Enums,
    Expression,
    Generated,
    IgnoredColumns,
    Include,
    Inherits,
    Inverse,
    Invisible,
    JoinTable,
    Keys,
    Length,
    Materialized,
    ModelEnum,
    Name,
    NotEnforced,
    NotNull,
    NotValid,
    Nulls,
    NullsNotDistinct,
    OnDelete,
    OnUpdate,
    Opclass,
    Options,
    Order,
    Parent,
    PartitionBy,
    Polymorphic,
    PrimaryKey,
    References,
    Scope,
    SetColumns,
    Sql,
    Storage,
    Table,
    Through,
    Type,
    Unique,
    Using,
    Values,
    Where,
    With,
}

impl Field {
    /// As people read it: `not null`.
    pub(crate) fn words(self) -> String {
        self.to_string().replace('_', " ")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct FieldChange {
    pub field: Field,
    pub from: Option<String>,
    pub to: Option<String>,
    /// Both are SQL, which may be one thing in other words.
    #[serde(skip)]
    pub is_sql: bool,
}

/// A value up to this long is shown whole.
const SHORT: usize = 160;
/// How many equal words are shown on each side of those that differ.
const CONTEXT_WORDS: usize = 4;

impl FieldChange {
    /// The same change with short values: of long ones, only the stretch in which they differ.
    pub(crate) fn excerpt(&self) -> Self {
        let values = Both { base: self.from.as_deref(), target: self.to.as_deref() };
        let shown = match values.present() {
            Some(texts) if texts.iter().any(|text| text.len() > SHORT) && texts.map(one_line).differ() => {
                differing_stretch(texts).map(Some)
            }
            _ => values.map(|value| value.map(|text| clip(text, SHORT))),
        };
        Self { from: shown.base, to: shown.target, ..*self }
    }
}

fn differing_stretch(texts: Both<&str>) -> Both<String> {
    let words = texts.map(|text| text.split_whitespace().collect::<Vec<_>>());
    let equal_at_start = words.base.iter().zip(&words.target).take_while(|(a, b)| a == b).count();
    let backwards = words.as_ref().map(|words| words[equal_at_start..].iter().rev());
    let equal_at_end = backwards.base.zip(backwards.target).take_while(|(a, b)| a == b).count();
    let cut_at_start = equal_at_start.saturating_sub(CONTEXT_WORDS);
    let cut_at_end = equal_at_end.saturating_sub(CONTEXT_WORDS);
    let ellipsis = |cut: usize| if cut > 0 { "…" } else { "" };
    words.map(|words| {
        let kept = words[cut_at_start..words.len() - cut_at_end].join(" ");
        clip(&format!("{}{kept}{}", ellipsis(cut_at_start), ellipsis(cut_at_end)), 2 * SHORT)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_values_are_cut_to_where_they_differ() {
        let sql = |word: &str| Some(format!("{}a b c d {word} e f g h{}", "start ".repeat(30), " end".repeat(30)));
        let excerpt = FieldChange { field: Field::Sql, from: sql("old"), to: sql("new"), is_sql: true }.excerpt();
        assert_eq!(excerpt.from.unwrap(), "…a b c d old e f g h…");
        assert_eq!(excerpt.to.unwrap(), "…a b c d new e f g h…");
    }
}
