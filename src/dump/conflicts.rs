//! Git's conflict markers. Neither side of a conflict is the schema, so both are set aside.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::problem::Problem;

pub(super) struct Conflict {
    pub lines: RangeInclusive<u32>,
    /// Both sides, without the markers.
    pub text: String,
}

impl Conflict {
    pub(super) fn problem(&self) -> Problem {
        let message =
            "The dump has a merge conflict, and neither side of it is read. Resolve it, or run `bin/rails db:migrate`";
        Problem::damage(*self.lines.start(), message)
    }

    pub(super) fn within<'a>(
        conflicts: &'a [Self],
        lines: &RangeInclusive<u32>,
    ) -> impl Iterator<Item = &'a Self> + use<'a> {
        let from = conflicts.partition_point(|conflict| conflict.lines.end() < lines.start());
        let last = *lines.end();
        conflicts[from..].iter().take_while(move |conflict| *conflict.lines.start() <= last)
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
    let (mut kept, mut conflicts, mut inside) = (String::with_capacity(text.len()), Vec::<Conflict>::new(), false);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let (opens, closes) = (is_marker(line, "<<<<<<<"), is_marker(line, ">>>>>>>"));
        if !inside && (opens || closes) {
            conflicts.push(Conflict { lines: number..=number, text: String::new() });
        }
        match conflicts.last_mut().filter(|_| inside || opens || closes) {
            Some(conflict) => {
                conflict.lines = *conflict.lines.start()..=number;
                conflict.text += if opens || closes || is_marker(line, "=======") { "" } else { line };
                kept.push('\n');
                inside = !closes;
            }
            None => kept += line,
        }
    }
    (Cow::Owned(kept), conflicts)
}
