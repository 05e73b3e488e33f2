//! Takes the ERB out of `database.yml` without running it.

use crate::app::store::fingerprint;
use crate::text::words;

/// What stands for the output of a tag, before a fingerprint of its code.
pub(super) const COMPUTED: &str = "erb-output-";

pub(super) struct Template {
    /// Each line is where it was.
    pub yaml: String,
    /// Some of it is only there under a condition, and every branch has been kept.
    pub has_branches: bool,
}

/// Whether a part of a value is the output of a tag.
pub(super) fn is_computed(text: &str) -> bool {
    text.contains(COMPUTED)
}

/// The text before the next tag, the tag's code, and the text after it.
pub(super) fn next_tag(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("<%")?;
    let (code, after) = rest.split_once("%>").unwrap_or((rest, ""));
    Some((before, code, after))
}

pub(super) fn strip(mut text: &str) -> Template {
    let mut yaml = String::with_capacity(text.len());
    let mut has_branches = false;
    let mut is_line_blank = true;
    while let Some((before, code, after)) = next_tag(text) {
        yaml += before;
        is_line_blank = match before.rsplit_once('\n') {
            Some((_, last_line)) => last_line.trim().is_empty(),
            None => is_line_blank && before.trim().is_empty(),
        };
        // A tag that has a line to itself writes whole lines, which no placeholder can stand for.
        let ends_line = matches!(after.trim_start_matches([' ', '\t']).chars().next(), None | Some('\n'));
        if code.starts_with('=') && !(is_line_blank && ends_line) {
            yaml += &format!("{COMPUTED}{:x}", fingerprint(&code));
            is_line_blank = false;
        }
        has_branches |= matches!(words(code).next(), Some("if" | "unless" | "case")) && !code.starts_with(['=', '#']);
        yaml.extend(code.matches('\n'));
        is_line_blank |= code.contains('\n');
        text = after;
    }
    Template { yaml: yaml + text, has_branches }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_goes_and_lines_stay() {
        let template = strip("<% if a\n %>\nb: 1\n  <%= more %>\n<% end %>");
        assert_eq!((&*template.yaml, template.has_branches), ("\n\nb: 1\n  \n", true));
    }

    #[test]
    fn output_inside_a_line_is_marked() {
        let template = strip("url: <%= ENV['URL'] if x %>");
        assert!(is_computed(&template.yaml) && !template.has_branches);
    }
}
