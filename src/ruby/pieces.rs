//! Parses a file that is one long `define` block in pieces: on every core, and with a small tree for each.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Block, Expr, Node, Program, parse_part};

const PIECE_BYTES: usize = 4096;

/// Nothing unless every piece parses. It is cut before lines that start with `mark`.
///
/// Each piece is opened and closed as a block of its own. A cut inside a string, a heredoc or an inner block leaves
/// that block unbalanced, so pieces that all end at their own `end` are the whole file's statements.
pub(super) fn parse(source: &str, mark: &str) -> Option<Program> {
    let (mut starts, mut line) = (vec![(0, 1)], 1);
    for at in memchr::memmem::find_iter(source.as_bytes(), &format!("\n{mark}")).map(|at| at + 1) {
        let (last, _) = starts[starts.len() - 1];
        let follows_statement = || source[..at].trim_end().ends_with("\n  end");
        if at - last >= PIECE_BYTES && follows_statement() {
            line += crate::text::newlines(&source.as_bytes()[last..at]);
            starts.push((at, line));
        }
    }
    let piece = |(position, &(start, line)): (usize, &(usize, u32))| {
        let next = starts.get(position + 1).map(|next| next.0);
        let (open, close) = (if start == 0 { "" } else { "piece do " }, if next.is_some() { "end" } else { "" });
        let text = [open, &source[start..next.unwrap_or(source.len())], close].concat();
        let Program { statements, error: None } = parse_part(&text, line, |_| false).ok()? else { return None };
        let [mut only] = <[Node; 1]>::try_from(statements).ok()?;
        let last_line = block(&mut only)?.last_line;
        starts.get(position + 1).is_none_or(|next| next.1 == last_line).then_some(only)
    };
    let pieces = (starts.len() > 1).then(|| starts.par_iter().with_max_len(1).enumerate().map(piece))?;
    let mut pieces = pieces.collect::<Option<Vec<Node>>>()?.into_iter();
    let mut first = pieces.next()?;
    let whole = block(&mut first)?;
    for mut piece in pieces {
        let part = block(&mut piece)?;
        whole.body.append(&mut part.body);
        whole.last_line = part.last_line;
    }
    Some(Program { statements: vec![first], error: None })
}

/// The block of the file's `define`, or the one that a later piece was opened with.
fn block(node: &mut Node) -> Option<&mut Block> {
    let Expr::Call(call) = &mut node.expr else { return None };
    let is_outermost = call.method == "define" || (call.method == "piece" && call.receiver.is_none());
    Arc::get_mut(call.block.as_mut().filter(|_| is_outermost)?)
}

#[cfg(test)]
mod tests {
    fn dump(middle: &str) -> String {
        let tables = "  create_table :a do |t|\n    t.text :b\n  end\n\n".repeat(150);
        format!("# note\nSchema.define do\n{tables}{}end\n", middle.replace('*', &tables))
    }

    #[test]
    fn pieces_give_what_the_whole_gives() {
        let source = dump("*");
        let (pieces, whole) = (super::parse(&source, "  create_table").unwrap(), crate::ruby::parse(&source).unwrap());
        assert_eq!(format!("{:?}", pieces.statements), format!("{:?}", whole.statements));
    }

    #[test]
    fn a_cut_inside_something_is_noticed() {
        for middle in
            ["  execute <<SQL\n*SQL\n", "  x '\n*'\n", "=begin\n*=end\n", "  if x\n*  end\n", "end\n__END__\n*"]
        {
            assert!(super::parse(&dump(middle), "  create_table").is_none(), "{middle}");
        }
    }
}
