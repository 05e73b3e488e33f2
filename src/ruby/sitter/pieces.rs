//! Parses a file that is one long `define` block in pieces: on every core, and with a small tree for each.
//!
//! Each piece is opened and closed as a block of its own. A cut inside a string, a heredoc or an inner block leaves
//! that block unbalanced, so pieces that all end at their own `end` are the whole file's statements.

use std::sync::Arc;

use rayon::prelude::*;

use super::parser::{self, Part, Start};
use crate::ruby::tree::{Block, BlockArgument, Expr, Node};

const PIECE_BYTES: usize = 4096;
const OPENING: &str = "piece do ";
const CLOSING: &str = "end";

/// Nothing for a short file, or unless every piece parses.
pub(super) fn parse(source: &str) -> Option<Vec<Node>> {
    let mut bounds = cuts(source);
    if bounds.is_empty() {
        return None;
    }
    bounds.insert(0, 0);
    bounds.push(source.len());
    let pieces = bounds.par_windows(2).with_max_len(1).map(|bounds| piece(source, bounds[0], bounds[1]));
    let mut pieces = pieces.collect::<Option<Vec<Node>>>()?.into_iter();
    let mut whole = pieces.next()?;
    for mut piece in pieces {
        whole.span.end = piece.span.end;
        block(&mut whole)?.body.append(&mut block(&mut piece)?.body);
    }
    Some(vec![whole])
}

/// The starts of some of the lines on which one table follows another.
fn cuts(source: &str) -> Vec<usize> {
    let mut cuts = Vec::new();
    for at in memchr::memmem::find_iter(source.as_bytes(), "\n  create_table ").map(|at| at + 1) {
        if at - cuts.last().unwrap_or(&0) >= PIECE_BYTES && source[..at].trim_end().ends_with("\n  end") {
            cuts.push(at);
        }
    }
    cuts
}

fn piece(source: &str, start: usize, end: usize) -> Option<Node> {
    let (opening, closing) = (if start == 0 { "" } else { OPENING }, if end == source.len() { "" } else { CLOSING });
    let text = [opening, &source[start..end], closing].concat();
    // No line is reported from a piece, since an error in one has the whole file parsed.
    let start = Start { offset: start - opening.len(), ..Start::OF_FILE };
    let Part { statements, error: None } = parser::parse(&text, start).ok()? else { return None };
    let [mut only] = <[Node; 1]>::try_from(statements).ok()?;
    block(&mut only)?;
    (closing.is_empty() || only.span.end as usize == end + closing.len()).then_some(only)
}

/// The block of the file's `define`, or the one that a later piece was opened with.
fn block(node: &mut Node) -> Option<&mut Block> {
    let Expr::Call(call) = &mut node.expr else { return None };
    let is_outermost = &*call.method == "define" || (&*call.method == "piece" && call.receiver.is_none());
    let Some(BlockArgument::Written(block)) = call.block.as_mut().filter(|_| is_outermost) else { return None };
    Arc::get_mut(block)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dump(middle: &str) -> String {
        let tables = "  create_table :a do |t|\n    t.text :b\n  end\n\n".repeat(150);
        format!("# note\nSchema.define do\n{tables}{}end\n", middle.replace('*', &tables))
    }

    #[test]
    fn pieces_give_what_the_whole_gives() {
        let source = dump("*");
        let (pieces, whole) = (parse(&source).unwrap(), parser::parse(&source, Start::OF_FILE).unwrap());
        assert_eq!(format!("{pieces:?}"), format!("{:?}", whole.statements));
    }

    #[test]
    fn a_cut_inside_something_is_noticed() {
        for middle in
            ["  execute <<SQL\n*SQL\n", "  x '\n*'\n", "=begin\n*=end\n", "  if x\n*  end\n", "end\n__END__\n*"]
        {
            assert!(parse(&dump(middle)).is_none(), "{middle}");
        }
    }
}
