//! Reads Ruby with Prism, Ruby's own parser.

mod assignments;
mod calls;
mod literals;
mod lowering;
mod parts;

use super::tree::{Block, Method, Program};
use crate::error::{Result, bail};
use crate::limits::{NESTING, PARSER_STACK_BYTES};
use lowering::{Lowering, Reach};

/// Prism recurses up to 10,000 levels before it gives up, which takes more stack than a thread usually has.
/// Whoever parses many files does it all inside one call, which makes that stack once.
pub(crate) fn with_stack<T>(parse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(PARSER_STACK_BYTES / 2, PARSER_STACK_BYTES, parse)
}

/// A file with a syntax error gives what Prism recovers of it, and the error's line.
pub(crate) fn parse(text: &str) -> Result<Program> {
    parse_as_far_as(Reach::Runnable, text)
}

/// The same, with every expression of the file. The tree is for searching, and not for the evaluator.
pub(crate) fn parse_everything(text: &str) -> Result<Program> {
    parse_as_far_as(Reach::Everything, text)
}

fn parse_as_far_as(reach: Reach, text: &str) -> Result<Program> {
    with_stack(|| {
        let parsed = ruby_prism::parse(text.as_bytes());
        let mut lowering = Lowering::new(0, reach);
        let mut program = Program::new(text, lowering.body(Some(parsed.node())));
        if let Some(offset) = lowering.too_deep {
            bail!("nests deeper than the limit of {NESTING} at line {}", program.line(offset));
        }
        let first_error = parsed.errors().map(|error| error.location().start()).min();
        // An error at the very end of the file is on its last line.
        program.error = first_error.map(|offset| program.line(offset.min(crate::text::narrow(text.trim_end().len()))));
        Ok(program)
    })
}

/// The parameters and body of one of a program's methods. Nothing if they have a syntax error.
pub(super) fn code_of<'a>(method: &'a Method, program: &Program) -> Option<&'a Block> {
    let parse = || {
        let parsed = ruby_prism::parse(program.slice(method.span).as_bytes());
        let definition = parsed.node().as_program_node()?.statements().body().first()?.as_def_node()?;
        let mut lowering = Lowering::new(method.span.start, Reach::Runnable);
        let code = lowering.block(definition.parameters().map(|list| list.as_node()), definition.body());
        (parsed.is_success() && lowering.too_deep.is_none()).then_some(code)
    };
    method.code.get_or_init(|| with_stack(parse)).as_ref()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ruby::tree::{Expr, Node};

    fn calls(program: &Program) -> Vec<&str> {
        let mut calls = Vec::new();
        Node::each_call(&program.statements, &mut |call| calls.push(&*call.method));
        calls
    }

    #[test]
    fn indentation_says_nothing_about_where_a_method_ends() {
        for method in ["def a\n    if x\n      1\n  end\n  end", "def a\n    <<-X\n  end\n  has_one :c\n    X\n  end"] {
            let program = parse(&format!("class A\n  {method}\n  has_many :b\nend\n")).unwrap();
            assert_eq!((calls(&program), program.error), (vec!["has_many"], None));
        }
    }

    #[test]
    fn a_file_that_is_cut_off_keeps_what_came_before() {
        let program = parse("class A\n  has_many :b\n  def c\n    (1 +\n").unwrap();
        assert_eq!(calls(&program), ["has_many"]);
        assert!(program.error.is_some_and(|line| line <= 4));
    }

    #[test]
    fn spans_in_a_method_point_into_its_file() {
        let program = parse("# é\ndef a\n  b(1)\nend\n").unwrap();
        let Expr::Method(method) = &program.statements[0].expr else { panic!("a method") };
        let span = code_of(method, &program).unwrap().body[0].span;
        assert_eq!((program.slice(span), program.line(span.start)), ("b(1)", 3));
    }

    #[test]
    fn deep_nesting_and_long_chains_are_refused_by_name() {
        for deep in ["[".repeat(30_000), "a(".repeat(30_000), format!("a{}", ".b".repeat(100_000))] {
            assert!(parse(&deep).is_err_and(|error| error.0.contains("limit of 100")));
        }
    }
}
