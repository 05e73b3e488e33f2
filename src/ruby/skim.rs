//! Keeps the bodies of methods from the parser. They are most of a model's text, and are seldom needed.
//!
//! Indentation proposes each body, and only where it is regular throughout. The tree must then confirm them all.

use tree_sitter::{Point, Range, Tree};

use super::repair::method_name;

/// tree-sitter searches its ranges from the first for each token.
const MOST_RANGES: usize = 400;

/// The stretches of the source that lie outside the bodies.
pub(super) fn outside_bodies(source: &str) -> Vec<Range> {
    let lines: Vec<&str> = source.split_inclusive('\n').collect();
    let (mut ranges, mut from, mut byte, mut row) = (Vec::new(), (0, 0), 0, 0);
    let range = |(start_byte, first): (usize, usize), end_byte, last| Range {
        start_byte,
        end_byte,
        start_point: Point::new(first, 0),
        end_point: Point::new(last, 0),
    };
    while row < lines.len() {
        let body = &lines[row + 1..][..body_length(&lines[row..]).unwrap_or(0)];
        (byte, row) = (byte + lines[row].len(), row + 1);
        if !body.is_empty() && ranges.len() < MOST_RANGES {
            ranges.push(range(from, byte, row));
            (byte, row) = (byte + body.iter().map(|line| line.len()).sum::<usize>(), row + body.len());
            from = (byte, row);
        }
    }
    ranges.push(range(from, byte, row));
    ranges
}

/// Whether the tree has no error, and each gap between the ranges lies directly in a method.
pub(super) fn is_confirmed(tree: &Tree, ranges: &[Range]) -> bool {
    let root = tree.root_node();
    !root.has_error()
        && ranges.windows(2).all(|pair| {
            let around = root.descendant_for_byte_range(pair[0].end_byte, pair[1].start_byte);
            around.is_some_and(|node| matches!(node.kind(), "method" | "singleton_method"))
        })
}

/// How many lines lie between a `def` on the first line and its `end`.
fn body_length(lines: &[&str]) -> Option<usize> {
    let head = lines[0].trim_ascii();
    let is_whole = || {
        let count = |sign: u8| head.bytes().filter(|byte| *byte == sign).count();
        count(b'(') == count(b')') && !head.ends_with([',', '\\', '=']) && !head.contains([';']) && !head.contains("<<")
    };
    if !head.starts_with(['d', 'p']) || method_name(head).is_none() || !is_whole() {
        return None;
    }
    let margin = indent(lines[0]);
    let (mut first, mut previous) = (None, margin);
    for (length, line) in lines[1..].iter().enumerate() {
        let (code, depth) = (line.trim_ascii(), indent(line));
        if code.is_empty() || code.starts_with('#') {
            continue;
        }
        match code.split(|c| !crate::text::is_word_char(c)).next()? {
            "end" if depth == margin => return Some(length),
            "rescue" | "ensure" | "else" if depth == margin => {}
            // An `end` that is not left of the line before it may be the method's own, badly indented.
            "end" if depth >= previous => return None,
            "def" | "class" | "module" => return None,
            _ if depth <= margin || depth < *first.get_or_insert(depth) => return None,
            _ => {}
        }
        previous = depth;
    }
    None
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

#[cfg(test)]
mod tests {
    use crate::ruby::{Node, parse_classes};

    fn calls(source: &str) -> Vec<String> {
        let mut calls = Vec::new();
        let statements = parse_classes(source, |_| false).unwrap().statements;
        Node::each_call(&statements, &mut |call, line| calls.push(format!("{} {line}", call.method)));
        calls
    }

    #[test]
    fn a_regular_body_is_passed_over_and_lines_keep_their_numbers() {
        let source = "class A\n  def a\n    if x\n      y\n    end\n  rescue\n    z\n  end\n  has_many :b\nend\n";
        let ranges = super::outside_bodies(source);
        assert_eq!(&source[ranges[0].end_byte..ranges[1].start_byte], "    if x\n      y\n    end\n  rescue\n    z\n");
        assert!(super::is_confirmed(&crate::ruby::tree(source, &ranges).unwrap(), &ranges));
        assert_eq!(calls(source), ["has_many 9"]);
    }

    #[test]
    fn misleading_indentation_hides_no_declaration() {
        for source in [
            "class A\n  def a\n    1\n    end\n    has_many :b\n    def c\n  end\nend\n",
            "class A\n  def a\n    1\n    end\n    has_many :b do\n  end\nend\n",
            "class A\n  def a = x(\n    1\n    )\n    has_many :b do\n  end\nend\n",
            "class A\n  def a = 1\n\n\n    has_many :b do\n  end\nend\n",
            "class A\n  X = '\n  def a\n    '\n    has_many :b, '\n  end'\nend\n",
            "class A\n  def a\n    '\n  end' end\n  has_many :b\nend\n",
        ] {
            assert_eq!(calls(source), ["has_many 5"], "{source}");
        }
    }
}
