//! Some of a dump, without the lines whose trees are known from their shapes.
//!
//! Each run of such lines is cut down to its first letter. If the tree then has that letter as a statement of its own,
//! the lines are statements there too, and not part of a string, a heredoc or a longer expression.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::offsets::Offsets;
use super::shapes::{Misfit, Shapes};
use crate::ruby::tree::{Block, BlockArgument, Expr, Node};

/// How Rails starts the lines that there are most of.
const COMMON_STARTS: [&str; 2] = ["    t.", "  add_"];

pub(super) struct Abridged {
    pub text: String,
    pub offsets: Offsets,
    /// In the order written.
    runs: VecDeque<Run>,
}

/// Lines in a row, with their trees.
pub(super) struct Run {
    /// In the file, from its first letter to the end of its last line.
    bytes: Range<usize>,
    statements: Vec<Node>,
}

impl Abridged {
    /// The whole lines in a range of the source, between an opening and a closing, less the runs.
    pub(super) fn new(opening: &str, source: &str, range: Range<usize>, closing: &str, runs: Vec<Run>) -> Self {
        let (mut text, mut read) = (opening.to_owned(), range.start);
        let mut offsets = Offsets::starting_at(range.start - opening.len());
        for Run { bytes, .. } in &runs {
            text += &source[read..=bytes.start];
            offsets.leave_out(text.len(), bytes.len() - 1);
            read = bytes.end;
        }
        text.extend([&source[read..range.end], closing]);
        Self { text, offsets, runs: runs.into() }
    }

    /// Puts the lines back into the outermost block and its tables. False unless each run has its place there.
    pub(super) fn restore(mut self, outermost: &mut Block) -> bool {
        for statement in std::mem::take(&mut outermost.body) {
            let Some(mut statement) = self.expand(statement, &mut outermost.body) else { continue };
            if let Some(table) = written_block(&mut statement) {
                for inner in std::mem::take(&mut table.body) {
                    let kept = self.expand(inner, &mut table.body);
                    table.body.extend(kept);
                }
            }
            outermost.body.push(statement);
        }
        self.runs.is_empty()
    }

    /// Adds the next run to a body if the statement stands for it. Any other statement is given back.
    fn expand(&mut self, statement: Node, body: &mut Vec<Node>) -> Option<Node> {
        let Some(run) = self.runs.pop_front_if(|run| run.is_stood_for_by(&statement)) else { return Some(statement) };
        body.extend(run.statements);
        None
    }
}

pub(super) fn written_block(node: &mut Node) -> Option<&mut Block> {
    let Expr::Call(call) = &mut node.expr else { return None };
    let Some(BlockArgument::Written(block)) = &mut call.block else { return None };
    Arc::get_mut(block)
}

impl Run {
    fn is_stood_for_by(&self, statement: &Node) -> bool {
        let Node { expr, span } = statement;
        matches!(expr, Expr::Name(_)) && self.bytes == (span.start as usize..span.end as usize)
    }
}

/// Those in some text, which starts at that byte of its file.
pub(super) fn runs(text: &str, mut at: usize, shapes: &Shapes) -> Vec<Run> {
    let (mut runs, mut is_in_run) = (Vec::<Run>::new(), false);
    for line in text.split('\n') {
        let (code, end) = (line.trim_start_matches(' '), at + line.len());
        let start = end - code.len();
        let is_common = COMMON_STARTS.iter().any(|common| line.starts_with(common));
        let statement = if is_common { shapes.statement(code, start) } else { Err(Misfit::NotPlain) };
        let continues = std::mem::replace(&mut is_in_run, statement.is_ok());
        match (statement, runs.last_mut().filter(|_| continues)) {
            (Ok(statement), Some(run)) => {
                run.bytes.end = end;
                run.statements.push(statement);
            }
            (Ok(statement), None) => runs.push(Run { bytes: start..end, statements: vec![statement] }),
            (Err(Misfit::NotPlain), _) => {}
            // A syntax error takes the parser long, so a damaged dump is not tried line by line.
            (Err(Misfit::NotAStatement), _) => break,
        }
        at = end + 1;
    }
    runs
}
