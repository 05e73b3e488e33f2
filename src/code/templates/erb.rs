//! ERB.

/// The code of its tags, with only the line ends of all else.
pub(super) fn as_ruby(text: &str) -> String {
    let (mut ruby, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("<%") {
        ruby.extend(before.matches('\n'));
        let (tag, next) = after.split_once("%>").unwrap_or((after, ""));
        let code = tag.trim_start_matches(['=', '-']).trim_end_matches('-');
        // A comment would run on into the next tag of its line.
        let is_comment = tag.starts_with(['#', '%']) || (code.trim_start().starts_with('#') && !code.contains('\n'));
        if is_comment {
            ruby.extend(tag.matches('\n'));
        } else {
            ruby.extend([code, ";"]);
        }
        rest = next;
    }
    ruby
}

#[cfg(test)]
mod tests {
    use super::as_ruby;

    #[test]
    fn code_keeps_its_lines_and_all_else_goes() {
        assert_eq!(
            as_ruby("a\n<%- if x -%>b<%= y %>\n<%# c\nd %><% # e %><%% f %><% end %>"),
            "\n if x ; y ;\n\n end ;"
        );
    }
}
