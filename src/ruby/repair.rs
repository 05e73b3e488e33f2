//! Sets aside the methods that do not parse, so that the class around them does.
//!
//! The grammar rejects some valid modern Ruby, and its error can swallow a whole file. Indentation still shows where
//! each method ends.

use super::strings::Opener;

/// The source, with each method that `parses` rejects emptied. Lines keep their numbers.
pub(super) fn without_broken_methods(source: &str, parses: impl Fn(&str) -> bool) -> String {
    let lines: Vec<&str> = source.split_inclusive('\n').collect();
    let mut repaired = String::with_capacity(source.len());
    let mut at = 0;
    while at < lines.len() {
        let name = method_name(lines[at]);
        let length = if name.is_some() { extent(&lines[at..]) } else { 1 };
        let text = lines[at..at + length].concat();
        match name {
            // A body of `super` is one whose value is unknown.
            Some(name) if !parses(&text) => repaired += &format!("def {name}; super; end{}", "\n".repeat(length)),
            _ => repaired += &text,
        }
        at += length;
    }
    repaired
}

pub(super) fn method_name(line: &str) -> Option<&str> {
    let mut words =
        line.split_whitespace().skip_while(|w| matches!(*w, "private" | "protected" | "private_class_method"));
    words.next().filter(|word| *word == "def").and_then(|_| words.next()?.split(['(', ';']).next())
}

/// How many lines the method at the start of `lines` has.
fn extent(lines: &[&str]) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let margin = indent(lines[0]);
    let mut heredoc: Option<Opener> = None;
    for (at, line) in lines.iter().enumerate() {
        if heredoc.is_some() {
            heredoc.take_if(|open| open.is_closed_by(line));
            continue;
        }
        let code = line.trim();
        if at > 0 && !code.is_empty() && !code.starts_with('#') && indent(line) <= margin {
            match crate::text::words(code).next().filter(|_| indent(line) == margin) {
                Some("end") => return at + 1,
                Some("rescue" | "ensure" | "else") => {}
                _ if indent(line) == margin && code.starts_with([')', ']', '}']) => {}
                _ => return at,
            }
        }
        let opener = line.split_once("<<").and_then(|(_, rest)| Opener::read(rest));
        heredoc = opener.filter(|opener| opener.word.starts_with(char::is_uppercase));
    }
    lines.len()
}
