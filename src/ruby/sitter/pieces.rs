//! Parses a file that is one long `define` block in pieces: on every core, and with a small tree for each.
//!
//! Each piece is opened and closed as a block of its own. A cut inside a string, a heredoc or an inner block leaves
//! that block unbalanced, so pieces that all end at their own `end` are the whole file's statements.

use rayon::prelude::*;

use super::abridged::{self, Abridged, Run};
use super::parser::{self, Part};
use super::shapes::Shapes;
use crate::ruby::tree::{Block, Node};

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
    let shapes = Shapes::default();
    let pieces = bounds.par_windows(2).with_max_len(1).map(|bounds| piece(source, bounds[0], bounds[1], &shapes));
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

/// Where a line only looks like a statement, as in a view's SQL, the piece is parsed again with all its lines.
fn piece(source: &str, start: usize, end: usize, shapes: &Shapes) -> Option<Node> {
    let runs = abridged::runs(&source[start..end], start, shapes);
    let is_abridged = !runs.is_empty();
    without_runs(source, start, end, runs)
        .or_else(|| is_abridged.then(|| without_runs(source, start, end, Vec::new()))?)
}

fn without_runs(source: &str, start: usize, end: usize, runs: Vec<Run>) -> Option<Node> {
    let (opening, closing) = (if start == 0 { "" } else { OPENING }, if end == source.len() { "" } else { CLOSING });
    let abridged = Abridged::new(opening, source, start..end, closing, runs);
    // No line is reported from a piece, since an error in one has the whole file parsed.
    let part = parser::parse(&abridged.text, &abridged.offsets, 1).ok()?;
    let Part { statements, error: None } = part else { return None };
    let [mut only] = <[Node; 1]>::try_from(statements).ok()?;
    let is_restored = abridged.restore(block(&mut only)?);
    let is_closed_here = closing.is_empty() || only.span.end as usize == end + closing.len();
    (is_restored && is_closed_here).then_some(only)
}

/// The block of the file's `define`, or the one that a later piece was opened with.
fn block(node: &mut Node) -> Option<&mut Block> {
    let call = node.expr.call()?;
    let is_outermost = &*call.method == "define" || (&*call.method == "piece" && call.receiver.is_none());
    abridged::written_block(node).filter(|_| is_outermost)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::ruby::sitter::offsets::Offsets;

    fn dump(middle: &str) -> String {
        let tables = "  create_table :a do |t|\n    t.text :b\n  end\n\n".repeat(150);
        format!("# note\nSchema.define do\n{tables}{}end\n", middle.replace('*', &tables))
    }

    #[test]
    fn pieces_give_what_the_whole_gives() {
        let source = dump("*");
        let (pieces, whole) = (parse(&source).unwrap(), parser::parse(&source, &Offsets::default(), 1).unwrap());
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

    fn table(lines: &str) -> String {
        format!("Schema.define do\n  create_table \"a\" do |t|\n{lines}\n  end\n  add_index \"a\", [\"b\"]\nend\n")
    }

    /// How many runs were left out of a source, if its tree has a place for them. It must then be the whole source's.
    fn runs_left_out(source: &str) -> Option<usize> {
        let runs = abridged::runs(source, 0, &Shapes::default());
        let (count, abridged) = (runs.len(), without_runs(source, 0, source.len(), runs)?);
        let whole = parser::parse(source, &Offsets::default(), 1).unwrap();
        assert_eq!((format!("{:?}", [abridged]), None), (format!("{:?}", whole.statements), whole.error), "{source}");
        Some(count)
    }

    #[test]
    fn lines_of_one_shape_keep_their_own_strings_and_spans() {
        let lines = r#"    t.text "é", default: "", comment: "it's <<A {"
    t.text "b", default: "x", comment: "y"
    t.index ["b", "é"], order: { "b" => :desc, c: -1.5 }, unique: true, where: nil"#;
        assert_eq!(runs_left_out(&table(lines)), Some(2));
    }

    #[test]
    fn a_line_that_is_more_than_plain_literals_stays_in_the_text() {
        for line in [
            r#"t.a "b\n""#,
            r##"t.a "#{b}""##,
            r#"t.a "b" "c""#,
            r#"t.a :"b""#,
            r#"t.a '"b"'"#,
            r#"t.a %w["b"]"#,
            r#"t.a %"b""#,
            r#"t.a "b", c: -> { "d" }"#,
            "t.a \"b\", c:\n      1",
        ] {
            assert_eq!(runs_left_out(&table(&format!("    {line}"))), Some(1), "{line}");
        }
    }

    #[test]
    fn what_only_looks_like_a_statement_is_parsed_where_it_stands() {
        for around in ["x <<SQL\n*\nSQL", "x <<~t\n*\nt", "x '\n*\n'", "=begin\n*\n=end", "x 1,\n*", "*\n.y", "x =\n*"]
        {
            let source = table(&around.replace('*', r#"    t.a("b")"#));
            assert_eq!(runs_left_out(&source), None, "{source}");
            assert!(piece(&source, 0, source.len(), &Shapes::default()).is_some(), "{source}");
        }
    }

    fn lines() -> impl Strategy<Value = String> {
        let starts =
            select(&[r#"    t.a "b""#, r#"    t.c "dd", e: "f""#, r#"    t.a("b")"#, r#"  add_g "h""#, "x", ""]);
        let endings = select(&[
            r#", "i""#, ", j: 1", ", k:", ", :l", ", 1..", ", <<M", "M", ",", "\"", "'", " do", "end", ".n", "&.n",
            " +", " \\", ", [", "]", ";", " if o", " # p", "next", ", ?", ", %", ", /", ", *", ", &", ": 1", " => 1",
            " ",
        ]);
        let line = (starts, proptest::option::weighted(0.4, endings));
        let line = line.prop_map(|(start, ending)| [start, ending.unwrap_or("")].concat());
        proptest::collection::vec(line, 1..6).prop_map(|lines| lines.join("\n"))
    }

    proptest! {
        #[test]
        fn leaving_lines_out_never_changes_a_tree(lines in lines()) {
            runs_left_out(&table(&lines));
        }
    }
}
