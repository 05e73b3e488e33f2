//! Haml and Slim, whose blocks end where their indentation does.

use super::syntax::Syntax;
use crate::text::is_word_char;

/// What the lines below one that is less indented are.
#[derive(Clone, Copy, PartialEq)]
enum Below {
    Markup,
    /// They need an `end`.
    Block,
    /// They need an `end`, which serves the branches too if those are indented.
    Case,
    Ruby,
    Text,
    Comment,
}

const OPENING: [&str; 7] = ["if", "unless", "case", "while", "until", "begin", "for"];
const CONTINUING: [&str; 6] = ["else", "elsif", "when", "in", "rescue", "ensure"];

pub(super) fn as_ruby(text: &str, syntax: Syntax) -> String {
    let mut ruby = String::new();
    // The indentation of each line that the present one is below.
    let mut open: Vec<(usize, Below)> = Vec::new();
    let mut lines = text.lines();
    while let Some(first) = lines.next() {
        let (indentation, mut line) = (first.len() - first.trim_start().len(), first.trim().to_owned());
        if !line.is_empty() {
            close(
                &mut open,
                indentation,
                first_word(line.trim_start_matches(['-', ' '])).filter(|_| line.starts_with('-')),
                &mut ruby,
            );
            match open.last().map_or(Below::Markup, |(_, below)| *below) {
                Below::Ruby => ruby += &line,
                Below::Text => ruby += &interpolations(&line),
                Below::Comment => {}
                Below::Markup | Below::Block | Below::Case => {
                    while goes_on(&line, syntax)
                        && let Some(next) = lines.next()
                    {
                        line = format!("{line}\n{next}");
                    }
                    let (code, below) = markup(&line, syntax);
                    ruby.extend([&*code, &"\n".repeat(line.matches('\n').count() - code.matches('\n').count())]);
                    let is_branch = below == Below::Block && matches!(open.last(), Some((_, Below::Case)));
                    open.push((indentation, if is_branch { Below::Markup } else { below }));
                }
            }
        }
        ruby.push('\n');
    }
    close(&mut open, 0, None, &mut ruby);
    ruby
}

fn first_word(code: &str) -> Option<&str> {
    code.split(|c| !is_word_char(c)).next()
}

/// Ends the blocks that a line is no longer in. One that it continues, as `else` does, stays open in Ruby.
fn close(open: &mut Vec<(usize, Below)>, indentation: usize, word: Option<&str>, ruby: &mut String) {
    let continues = word.is_some_and(|word| CONTINUING.contains(&word));
    while let Some((outer, below)) = open.pop_if(|(outer, _)| *outer >= indentation) {
        if matches!(below, Below::Block | Below::Case) && !(continues && outer == indentation) {
            ruby.push_str("end;");
        }
    }
}

/// Whether Ruby on a line goes on in the next.
fn goes_on(line: &str, syntax: Syntax) -> bool {
    let count = |signs: [char; 3]| line.matches(signs).count();
    let has_code = line.starts_with(['-', '=', '%', '.', '#', '!', '&'])
        || (syntax == Syntax::Slim && line.contains('=') && !line.starts_with(['|', '\'', '/']));
    let has_open_attributes = syntax == Syntax::Haml && line.starts_with(['%', '.', '#']) && !split_tag(line, syntax).1;
    let is_open = has_open_attributes && count(['{', '(', '[']) > count(['}', ')', ']']);
    has_code && !line.starts_with("-#") && (line.trim_end().ends_with([',', '\\']) || is_open)
}

/// The code of a line, and what the lines below it are.
fn markup(line: &str, syntax: Syntax) -> (String, Below) {
    let filter = if syntax == Syntax::Haml {
        line.strip_prefix(':')
    } else {
        line.strip_suffix(':').filter(|name| name.chars().all(is_word_char))
    };
    match filter {
        Some("ruby") => return (String::new(), Below::Ruby),
        Some(_) => return (String::new(), Below::Text),
        // It is a comment of HTML's, which Haml still fills in.
        None if syntax == Syntax::Haml && line.starts_with('/') => return (interpolations(line), Below::Markup),
        None if line.starts_with("-#") || line.starts_with('/') => return (String::new(), Below::Comment),
        None if syntax == Syntax::Slim && line.starts_with(['|', '\'']) => return (interpolations(line), Below::Text),
        None => {}
    }
    let (tag, rest) = line.split_at(split_tag(line, syntax).0);
    let attributes = attribute_code(tag, syntax);
    let rest = rest.trim_start_matches(['!', '&']);
    match rest.trim_start().strip_prefix(['=', '~']).or(line.strip_prefix('-')) {
        Some(code) => {
            let code = code.trim_start_matches(['=', '>', '<', '\'']).trim();
            let is_opening = first_word(code).is_some_and(|word| OPENING.contains(&word) || CONTINUING.contains(&word));
            let has_do = opens_do_block(code);
            let below = match first_word(code) {
                Some("case") => Below::Case,
                _ if is_opening || has_do => Below::Block,
                _ => Below::Markup,
            };
            (format!("{attributes}{code}"), below)
        }
        None => (attributes + &interpolations(rest), Below::Markup),
    }
}

/// The quotes and brackets that are open at a place in a tag.
#[derive(Default)]
struct Nesting {
    depth: usize,
    quote: Option<char>,
}

impl Nesting {
    /// Tells whether the next character is one of them, or is inside one.
    fn pass(&mut self, c: char) -> bool {
        match c {
            _ if self.quote == Some(c) => self.quote = None,
            _ if self.quote.is_some() => {}
            '"' | '\'' => self.quote = Some(c),
            '{' | '(' | '[' => self.depth += 1,
            '}' | ')' | ']' => self.depth = self.depth.saturating_sub(1),
            _ => return self.depth > 0,
        }
        true
    }
}

/// Where a line's tag ends, with its attributes, and whether those are closed.
fn split_tag(line: &str, syntax: Syntax) -> (usize, bool) {
    let starts_tag = |c: char| matches!(c, '%' | '.' | '#') || (syntax == Syntax::Slim && c.is_alphabetic());
    if !line.starts_with(starts_tag) || line.starts_with("#{") {
        return (0, true);
    }
    let mut nesting = Nesting::default();
    for (at, c) in line.char_indices() {
        let rest = &line[at + c.len_utf8()..];
        let is_attribute = |text: &str| {
            text.split_once('=')
                .is_some_and(|(name, value)| !name.is_empty() && !name.contains(' ') && !value.starts_with(' '))
        };
        match c {
            _ if nesting.pass(c) => {}
            // Slim's attributes stand after spaces.
            ' ' if syntax == Syntax::Slim && is_attribute(rest) => {}
            '=' if syntax == Syntax::Slim && line[..at].contains(' ') && !rest.starts_with(' ') => {}
            ' ' | '=' | '~' | '!' | '&' => return (at, true),
            _ => {}
        }
    }
    (line.len(), nesting.depth == 0)
}

/// Haml's hashes as arguments, and each value that follows a `=` outside them.
fn attribute_code(tag: &str, syntax: Syntax) -> String {
    let values = |text: &str| text.split('=').skip(1).map(value_code).collect::<String>();
    if syntax == Syntax::Slim {
        return values(tag);
    }
    let code = |group: &str| {
        if group.starts_with('{') { format!("attributes({group});") } else { values(&group[1..group.len() - 1]) }
    };
    groups(tag).into_iter().map(code).collect()
}

/// What stands in a tag's outermost brackets, with them.
fn groups(tag: &str) -> Vec<&str> {
    let (mut groups, mut start, mut nesting) = (Vec::new(), 0, Nesting::default());
    for (at, c) in tag.char_indices() {
        let was_outside = nesting.depth == 0;
        nesting.pass(c);
        match (was_outside, nesting.depth == 0) {
            (true, false) => start = at,
            (false, true) => groups.push(&tag[start..=at]),
            _ => {}
        }
    }
    groups
}

/// Of all that follows an attribute's `=`.
fn value_code(value: &str) -> String {
    if let Some(text) = value.strip_prefix(['"', '\'']) {
        return interpolations(text);
    }
    let code = value.split([' ', '\n']).next().unwrap_or_default();
    let is_balanced = code.matches(['(', '[']).count() == code.matches([')', ']']).count();
    if is_balanced { format!("{code};") } else { String::new() }
}

/// The code of each `#{…}`.
fn interpolations(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some((_, inside)) = rest.split_once("#{") {
        let mut depth = 1;
        let end = inside.find(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        });
        let Some(end) = end else { break };
        code.extend([&inside[..end], ";"]);
        rest = &inside[end..];
    }
    code
}

/// Whether a `do` is followed by nothing, by parameters or by a comment.
fn opens_do_block(code: &str) -> bool {
    let mut after_each = code.split(" do").skip(1).map(str::trim_start);
    after_each.any(|after| after.is_empty() || after.starts_with('|') || after.starts_with("# "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_gives(syntax: Syntax, view: &str, ruby: &str) {
        assert_eq!(as_ruby(view, syntax), ruby);
        assert_eq!(crate::ruby::parse(ruby).unwrap().error, None);
    }

    #[test]
    fn a_block_ends_with_its_indentation() {
        let view = "- a.each do |b|\n  - if b\n    %p= b.c\n  - else\n    text #{d}\n%p e";
        assert_gives(Syntax::Haml, view, "a.each do |b|\nif b\nb.c\nelse\nd;\nend;end;\n");
    }

    #[test]
    fn hamls_attributes_and_filters() {
        let view = "%a.b{ href: c,\n  id: d }= e\n-# f\n  = g\n:ruby\n  h\n:css\n  = i #{j}";
        assert_gives(Syntax::Haml, view, "attributes({ href: c,\n  id: d });e\n\n\n\nh\n\nj;\n");
    }

    #[test]
    fn hamls_two_kinds_of_attributes_in_any_order_and_its_comments() {
        let view = "%a{t: 1}(href=\"#{z}\") hi\n%a(href=y){t: x}\n/ #{w}";
        assert_gives(Syntax::Haml, view, "attributes({t: 1});z;\ny;attributes({t: x});\nw;\n");
    }

    #[test]
    fn slims_attributes_and_text() {
        let view = "a.b href=c.d title=\"e #{f}\" = g\n| h = #{i}\n  = j\np k #{l}\n/ m\n  = n";
        assert_gives(Syntax::Slim, view, "c.d;f;g\ni;\n\nl;\n\n\n");
    }
}
