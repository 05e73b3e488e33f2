//! Runs tree-sitter, for a limited time.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use tree_sitter::{Node as Syntax, ParseOptions, ParseState, Parser, Tree};

use super::guard;
use super::lowering::Lowering;
use super::offsets::Offsets;
use crate::error::{Result, bail, error};
use crate::limits::{NESTING, PARSE_TIME};
use crate::ruby::tree::Node;
use crate::text::narrow;

pub(super) struct Part {
    pub statements: Vec<Node>,
    /// The line of the first syntax error.
    pub error: Option<u32>,
}

/// A limit on this thread's own work, which a busy or suspended machine does not use up.
struct Deadline {
    limit: Duration,
    on_the_clock: Instant,
    of_the_thread: ThreadTime,
}

impl Deadline {
    fn after(limit: Duration) -> Self {
        Self { limit, on_the_clock: Instant::now(), of_the_thread: ThreadTime::now() }
    }

    /// The clock is far quicker to ask, and is never behind.
    fn has_passed(&self) -> bool {
        self.on_the_clock.elapsed() > self.limit && self.of_the_thread.elapsed() > self.limit
    }
}

/// Lines are counted in `text` itself, from `first_line`.
pub(super) fn parse(text: &str, offsets: &Offsets, first_line: u32) -> Result<Part> {
    let line_of = |syntax: Syntax| first_line + narrow(syntax.start_position().row);
    let tree = tree(text)?;
    let mut lowering = Lowering::new(&tree, text, offsets);
    let statements = lowering.children();
    if let Some(syntax) = lowering.too_deep {
        bail!("nests deeper than the limit of {NESTING} at line {}", line_of(syntax));
    }
    Ok(Part { statements, error: first_error(&tree).map(line_of) })
}

fn tree(text: &str) -> Result<Tree> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new({
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_ruby::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
            parser
        });
    }
    let (bytes, deadline) = (guard::defuse(text), Deadline::after(PARSE_TIME));
    let mut on_time =
        |_: &ParseState| if deadline.has_passed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    PARSER.with_borrow_mut(|parser| {
        let options = ParseOptions::new().progress_callback(&mut on_time);
        let tree = parser.parse_with_options(&mut |at, _| bytes.get(at..).unwrap_or_default(), None, Some(options));
        tree.ok_or_else(|| {
            parser.reset();
            error!("takes longer than the limit of {} seconds to parse", PARSE_TIME.as_secs())
        })
    })
}

fn first_error(tree: &Tree) -> Option<Syntax<'_>> {
    let mut node = Some(tree.root_node()).filter(Syntax::has_error)?;
    let mut cursor = tree.walk();
    for _ in 0..NESTING {
        let Some(inner) = node.children(&mut cursor).find(Syntax::has_error) else { break };
        node = inner;
    }
    Some(node)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_work_uses_up_a_deadline() {
        let deadline = Deadline::after(Duration::from_millis(40));
        std::thread::sleep(Duration::from_millis(60));
        assert!(!deadline.has_passed());
        while deadline.of_the_thread.elapsed() <= deadline.limit {}
        assert!(deadline.has_passed());
    }
}
