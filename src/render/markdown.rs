//! Users' text inside Markdown.

use crate::text::{one_line, printable};

/// Between a sign and what follows, it keeps GitHub from reading the two together.
const ZERO_WIDTH_SPACE: &str = "&#8203;";

/// A code span, in which nothing is a link, a mention or HTML.
pub(super) fn code(text: &str) -> String {
    let text = printable(text);
    let longest_run_of_backticks = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run_of_backticks + 1);
    let needs_padding = text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let padding = if needs_padding { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A code span in a table's cell, where a bar would end the cell even inside it.
pub(super) fn cell_code(text: &str) -> String {
    code(text).replace('|', "\\|")
}

/// Prose on one line.
pub(super) fn prose(text: &str) -> String {
    escaped(&printable(&one_line(text)))
}

/// A sentence of ours, with the code that it quotes in backticks. A user's backtick only moves where code starts.
pub(super) fn sentence(text: &str) -> String {
    let line = one_line(text);
    let line = printable(&line);
    // Every second part stands between two backticks.
    line.split('`').enumerate().map(|(at, part)| if at % 2 == 1 { code(part) } else { escaped(part) }).collect()
}

fn escaped(line: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        if starts_reference(before, c, after) {
            escaped += &format!("\\{c}{ZERO_WIDTH_SPACE}");
        } else if is_markup(before, c, after) {
            escaped.extend(['\\', c]);
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// GitHub finds mentions, issue numbers and bare links after it has read the escapes.
fn starts_reference(before: &str, c: char, after: &str) -> bool {
    let is_sign = matches!(c, '@' | '#' | ':') || (c == '.' && before.ends_with("www"));
    is_sign && after.starts_with(|next: char| !next.is_whitespace())
}

fn is_markup(before: &str, c: char, after: &str) -> bool {
    match c {
        // Inside a word, an underscore means nothing.
        '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
        '-' | '+' | '=' => before.is_empty(),
        other => "\\`*[]<>&|~#$!".contains(other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(code("a``b\n`"), "``` a``b\\n` ```");
        assert_eq!(prose("<b>user_id</b> [x](y) @me"), "\\<b\\>user_id\\</b\\> \\[x\\](y) \\@&#8203;me");
    }

    #[test]
    fn a_sentence_keeps_its_code_and_nothing_else_of_markup() {
        assert_eq!(sentence("Write `add_index :users` for <b>"), "Write `add_index :users` for \\<b\\>");
        assert_eq!(sentence("The table a`@me does not exist."), "The table a`@me does not exist.`");
    }
}
