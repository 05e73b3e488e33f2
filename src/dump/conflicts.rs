//! Git's conflict markers. Neither side of a conflict is the schema, so both are set aside.

use std::borrow::Cow;
use std::ops::RangeInclusive;

pub(super) struct Conflict {
    pub lines: RangeInclusive<u32>,
    /// Both sides, without the markers.
    pub text: String,
}

impl Conflict {
    /// Those that reach into some lines.
    pub(super) fn within<'a>(conflicts: &'a [Self], lines: &RangeInclusive<u32>) -> &'a [Self] {
        let later = &conflicts[conflicts.partition_point(|conflict| conflict.lines.end() < lines.start())..];
        &later[..later.partition_point(|conflict| conflict.lines.start() <= lines.end())]
    }
}

fn is_marker(line: &str, sign: &str) -> bool {
    line.strip_prefix(sign).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\n']))
}

/// The text with the lines of each conflict emptied, and the conflicts.
pub(super) fn set_aside(text: &str) -> (Cow<'_, str>, Vec<Conflict>) {
    let has = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    if !has("<<<<<<<") && !has(">>>>>>>") {
        return (Cow::Borrowed(text), Vec::new());
    }
    let mut kept = String::with_capacity(text.len());
    let mut conflicts = Vec::new();
    let mut open: Option<Conflict> = None;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let is_start = is_marker(line, "<<<<<<<");
        let is_end = is_marker(line, ">>>>>>>");
        if open.is_none() && !is_start && !is_end {
            kept += line;
            continue;
        }
        kept.push('\n');
        let conflict = open.get_or_insert_with(|| Conflict { lines: number..=number, text: String::new() });
        conflict.lines = *conflict.lines.start()..=number;
        if is_end {
            conflicts.extend(open.take());
        } else if !is_start && !is_marker(line, "=======") {
            conflict.text += line;
        }
    }
    conflicts.extend(open);
    (Cow::Owned(kept), conflicts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_go_and_the_lines_stay_where_they_are() {
        let (text, conflicts) = set_aside("a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> other\nd\n<<<<<<< HEAD\ne");
        assert_eq!(text, "a\n\n\n\n\n\nd\n\n\n");
        let found: Vec<_> = conflicts.iter().map(|conflict| (conflict.lines.clone(), &*conflict.text)).collect();
        assert_eq!(found, [(2..=6, "b\nc\n"), (8..=9, "e")]);
    }
}
