//! Users' text inside Markdown.

use crate::text::printable;

/// A code span, in which nothing is a link, a mention or HTML.
pub(super) fn code(text: &str) -> String {
    let text = printable(text);
    let fence = "`".repeat(1 + text.split(|c| c != '`').map(str::len).max().unwrap_or(0));
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A code span in a table's cell, where a bar would end the cell even inside it.
pub(super) fn cell_code(text: &str) -> String {
    code(text).replace('|', "\\|")
}

/// Prose on one line. An underscore inside a word means nothing to Markdown, and stays as it is.
pub(super) fn prose(text: &str) -> String {
    let letters: Vec<char> = printable(&crate::text::one_line(text)).chars().collect();
    let is_word = |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(|c| c.is_alphanumeric());
    let escape = |(at, c): (usize, &char)| match c {
        '_' if is_word(at.checked_sub(1)) && is_word(Some(at + 1)) => "_".into(),
        // GitHub finds mentions, issue numbers and bare links after it has read the escapes.
        '@' | '#' | ':' | '.'
            if letters.get(at + 1).is_some_and(|next| !next.is_whitespace())
                && (*c != '.' || letters[..at].ends_with(&['w'; 3])) =>
        {
            format!("\\{c}&#8203;")
        }
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '#' | '$' | '!' => format!("\\{c}"),
        '-' | '+' | '=' if at == 0 => format!("\\{c}"),
        c => c.to_string(),
    };
    letters.iter().enumerate().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(code("a``b\n`"), "``` a``b\\n` ```");
        assert_eq!(prose("<b>user_id</b> [x](y) @me"), "\\<b\\>user_id\\</b\\> \\[x\\](y) \\@&#8203;me");
    }
}
