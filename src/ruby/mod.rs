//! Ruby source in, plain calls and values out. No syntax tree outlives its file.

mod evaluator;
mod guard;
mod inflector;
mod lower;
mod namespaces;
mod pieces;
mod prism;
mod strings;
mod syntax;
pub(crate) mod tree;
mod value;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{ParseOptions, ParseState, Parser, Range, Tree};

pub(crate) use evaluator::{Evaluator, Message, Vocabulary};
pub(crate) use inflector::{Inflections, Inflector, Pattern, demodulize, join_table_name};
pub(crate) use namespaces::{Autoloaded, Autoloader, Body, Defined, File, FullName, Methods, Namespaces, Scope};
pub(crate) use prism::{parse, with_stack};
pub(crate) use value::{Closure, Frame, Pairs, Value};
pub(crate) use syntax::{Block, Call, Definition, Expr, Method, Node, Parameter, ParameterKind};

use crate::error::{Result, error};
use crate::limits::PARSE_TIME;

pub(crate) struct Program {
    pub statements: Vec<Node>,
    /// The line of the first syntax error. The statements are then what the parser made of the rest.
    pub error: Option<u32>,
}

/// Like [`parse`], and quicker for a long `schema.rb`.
pub(crate) fn parse_schema(source: &str) -> Result<Program> {
    pieces::parse(source, "  create_table ").map_or_else(|| parse_part(source, 1, |_| false), Ok)
}

/// Reads text that starts at `first_line` of its file.
pub(crate) fn parse_part(source: &str, first_line: u32, irrelevant: fn(&str) -> bool) -> Result<Program> {
    lower::program(&tree(source, &[])?, source, first_line, irrelevant)
}

/// Of some ranges of the source, or of all of it if there are none.
fn tree(source: &str, ranges: &[Range]) -> Result<Tree> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new({
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_ruby::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
            parser
        });
    }
    let bytes = guard::defuse(source, ranges);
    let started = Instant::now();
    let mut on_time = |_: &ParseState| {
        if started.elapsed() < PARSE_TIME { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    PARSER.with_borrow_mut(|parser| {
        parser.set_included_ranges(ranges).expect("the ranges are in order");
        let options = ParseOptions::new().progress_callback(&mut on_time);
        let tree = parser.parse_with_options(&mut |at, _| bytes.get(at..).unwrap_or_default(), None, Some(options));
        tree.ok_or_else(|| {
            parser.reset();
            error!("takes longer than the limit of {} seconds to parse", PARSE_TIME.as_secs())
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> Result<Program> {
        parse_part(source, 1, |_| false)
    }

    fn value(source: &str) -> Expr {
        let mut program = parse(source).unwrap();
        assert_eq!(program.error, None, "{source}");
        program.statements.remove(0).expr
    }

    #[test]
    fn strings_are_decoded_as_ruby_decodes_them() {
        for (source, text) in [
            (r#""a\tb\e\s\101\x41\u00e9\u{1F600 21}\#{x}\q""#, "a\tb\u{1b} AAé😀!#{x}q"),
            (r#""\xC3\xA9 \ca\C-b""#, "é \u{1}\u{2}"),
            (r"'it\'s \n \\'", r"it's \n \"),
            (r"%q(a \) (b))", "a ) (b)"),
            (r#""a" 'b'"#, "ab"),
            ("\"a\\\nb\"", "ab"),
            ("<<~A\n    x\\t\n\n      y\n  A\n", "x\t\n\n  y\n"),
            ("<<-'A'\n  #{x}\\n\n  A\n", "  #{x}\\n\n"),
        ] {
            assert_eq!(value(source).text(), Some(text), "{source}");
        }
        assert!(matches!(value(r#""\xFF""#), Expr::Bytes(bytes) if bytes == [255]));
    }

    #[test]
    fn two_heredocs_on_a_line_each_get_their_own_text() {
        let Expr::Call(call) = value("f(<<A, <<B)\na\nA\nb\nB\n") else { panic!("a call") };
        assert_eq!(call.arguments.iter().map(|a| a.expr.text()).collect::<Vec<_>>(), [Some("a\n"), Some("b\n")]);
    }

    #[test]
    fn integers_are_read_in_every_base() {
        for (source, digits) in [("2026_01_02", "20260102"), ("-0x1F", "-31"), ("0o17", "15"), ("010", "8"), ("0", "0")]
        {
            assert!(matches!(value(source), Expr::Integer(found) if found == digits), "{source}");
        }
    }

    #[test]
    fn what_aborts_the_grammar_is_survived() {
        let long = "x".repeat(300);
        assert!(parse(&format!("a = <<~\"SQL\n{long}\nSQL\n")).is_ok());
        assert_eq!(parse(&format!("s <<\"{long}\"\n")).unwrap().error, None);
        assert!(parse(&format!("f({})\n{}", "<<HEREDOC, ".repeat(200), "HEREDOC\n".repeat(200))).is_ok());
        assert!(parse(&format!("{}{}", "<<HEREDOC\n#{".repeat(200), "}\nHEREDOC\n".repeat(200))).is_ok());
        assert_eq!(value(&format!("\"a <<'{long}\"")).text(), Some(&*format!("a <<'{long}")));
    }

    #[test]
    fn deep_nesting_is_refused_by_name() {
        let deep = format!("{}{}", "[".repeat(30_000), "]".repeat(30_000));
        assert!(parse(&deep).is_err_and(|error| error.0.contains("limit of 100")));
    }
}
