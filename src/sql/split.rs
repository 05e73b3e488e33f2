//! Cuts a dump into statements, by bytes.

use super::dialect::Dialect;
use super::lexical::{comment_length, is_word_byte, line_length, quoted_length, starts_with_word};
use crate::text::{newlines, words};

/// MySQL's client takes no longer one.
const DELIMITER_BYTES: usize = 15;

/// One statement, without the comments before it and the delimiter after it.
#[derive(Debug, PartialEq)]
pub(crate) struct Piece<'a> {
    pub text: &'a str,
    /// Where it starts in the source, in bytes.
    pub start: usize,
    pub line: u32,
    /// False when the file ends inside it.
    pub terminated: bool,
    /// What follows a `COPY … FROM stdin`.
    pub rows: &'a str,
}

impl Piece<'_> {
    /// Where a later statement seems to start inside this one, as after a lost quote or semicolon.
    pub(crate) fn next_statement_inside(&self) -> Option<usize> {
        const STARTS: [&str; 4] = ["CREATE ", "ALTER TABLE ", "COMMENT ON ", "INSERT INTO "];
        let mut line_starts = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
        line_starts.find(|at| STARTS.iter().any(|start| self.text[*at..].starts_with(start)))
    }
}

pub(crate) fn split(source: &str, first_line: u32, dialect: Dialect) -> impl Iterator<Item = Piece<'_>> {
    Splitter { source, dialect, at: 0, line: first_line, counted: 0, delimiter: ";" }
}

struct Splitter<'a> {
    source: &'a str,
    dialect: Dialect,
    at: usize,
    /// The line of byte `counted`.
    line: u32,
    counted: usize,
    delimiter: &'a str,
}

/// Whether a statement can have a `BEGIN … END` body, or a list of statements in parentheses.
fn may_have_body(statement: &[u8]) -> bool {
    let is_one_of = |word: &[u8], any: &[&str]| any.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()));
    let is_modifier =
        |word: &[u8]| is_one_of(word, &["OR", "REPLACE", "TEMP", "TEMPORARY"]) || starts_with_word(word, "DEFINER");
    let opening = &statement[..statement.len().min(60)];
    let mut words = opening.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is_create = words.next().is_some_and(|word| is_one_of(word, &["CREATE"]));
    is_create
        && words
            .find(|word| !is_modifier(word))
            .is_some_and(|kind| is_one_of(kind, &["TRIGGER", "FUNCTION", "PROCEDURE", "RULE"]))
}

impl Splitter<'_> {
    /// Moves past blanks, comments and the lines that are for the client.
    fn skip_to_statement(&mut self) {
        let bytes = self.source.as_bytes();
        while let Some(rest @ [first, ..]) = bytes.get(self.at..) {
            self.at += if first.is_ascii_whitespace() || *first == b';' {
                1
            } else if *first == b'\\' {
                line_length(rest)
            } else if self.dialect == Dialect::MySql && starts_with_word(rest, "DELIMITER") {
                let line = &self.source[self.at..][..line_length(rest)];
                self.delimiter =
                    line.split_whitespace().nth(1).filter(|new| new.len() <= DELIMITER_BYTES).unwrap_or(";");
                line.len()
            } else {
                match comment_length(rest, self.dialect) {
                    Some(length) if length <= rest.len() => length,
                    _ => return,
                }
            };
        }
    }

    /// Where the delimiter of the statement at `self.at` is.
    fn end(&self) -> Option<usize> {
        let bytes = self.source.as_bytes();
        let delimiter = self.delimiter.as_bytes();
        let has_body = self.delimiter == ";" && may_have_body(&bytes[self.at..]);
        let mut at = self.at;
        let mut depth = 0_u32;
        loop {
            let byte = *bytes.get(at)?;
            at += match byte {
                _ if byte == delimiter[0] && depth == 0 && bytes[at..].starts_with(delimiter) => return Some(at),
                b'\'' | b'"' | b'`' | b'[' | b'$' => quoted_length(bytes, at, self.dialect).unwrap_or(1),
                b'-' | b'#' | b'/' => comment_length(&bytes[at..], self.dialect).unwrap_or(1),
                b'\\' if self.dialect == Dialect::MySql => 2,
                _ if has_body => {
                    let step = step_in_body(&bytes[at..]);
                    depth = depth.saturating_add_signed(step.depth);
                    step.length
                }
                _ => 1,
            };
        }
    }
}

/// The next word or sign of a statement that has a body.
struct Step {
    length: usize,
    /// 1 if it opens a level, and -1 if it closes one.
    depth: i32,
}

fn step_in_body(text: &[u8]) -> Step {
    let word_length = |text: &[u8]| text.iter().take_while(|byte| is_word_byte(**byte)).count();
    match text[0] {
        b'(' => Step { length: 1, depth: 1 },
        b')' => Step { length: 1, depth: -1 },
        // `new.end` is a column.
        b'.' => Step { length: 1 + word_length(&text[1..]), depth: 0 },
        _ if starts_with_word(text, "BEGIN") || starts_with_word(text, "CASE") => {
            Step { length: word_length(text), depth: 1 }
        }
        _ if starts_with_word(text, "END") => step_over_end(text),
        _ => Step { length: word_length(text).max(1), depth: 0 },
    }
}

fn step_over_end(text: &[u8]) -> Step {
    let after = text["END".len()..].trim_ascii_start();
    if starts_with_word(after, "CASE") {
        Step { length: text.len() - after.len() + "CASE".len(), depth: -1 }
    } else if ["IF", "LOOP", "WHILE", "REPEAT"].iter().any(|word| starts_with_word(after, word)) {
        // The words that open these are not counted either.
        Step { length: "END".len(), depth: 0 }
    } else {
        Step { length: "END".len(), depth: -1 }
    }
}

fn is_followed_by_rows(statement: &str) -> bool {
    starts_with_word(statement.as_bytes(), "COPY") && words(statement).any(|word| word.eq_ignore_ascii_case("stdin"))
}

impl<'a> Iterator for Splitter<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        self.skip_to_statement();
        let start = Some(self.at).filter(|start| *start < self.source.len())?;
        self.line += newlines(&self.source.as_bytes()[self.counted..start]);
        self.counted = start;
        let end = self.end();
        self.at = end.map_or(self.source.len(), |end| end + self.delimiter.len());
        let text = &self.source[start..end.unwrap_or(self.source.len())];
        let mut piece = Piece { text, start, line: self.line, terminated: end.is_some(), rows: "" };
        if is_followed_by_rows(text) {
            let rest = &self.source[self.at..];
            // The line that ends them starts with a backslash, and so is skipped as one for the client.
            let length = rest.find("\n\\.\n").or_else(|| rest.strip_suffix("\n\\.").map(str::len));
            piece.terminated &= length.is_some();
            piece.rows = &rest[..length.unwrap_or(rest.len())];
            self.at += piece.rows.len();
        }
        Some(piece)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(source: &str, dialect: Dialect) -> Vec<&str> {
        split(source, 1, dialect).map(|piece| piece.text).collect()
    }

    #[test]
    fn semicolons_in_quotes_and_bodies_do_not_cut() {
        for (dialect, statement) in [
            (Dialect::Postgres, r#"SELECT 'a;\', "b;", E'c\';', $x$ $$; $x$ /* ; /* ; */ ; */"#),
            (Dialect::Postgres, "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END"),
            (Dialect::Postgres, "CREATE RULE r AS ON DELETE TO t DO (DELETE FROM a; DELETE FROM b;)"),
            (Dialect::MySql, r"SELECT 'a\';', `b;`"),
            (Dialect::Sqlite, "CREATE TRIGGER t AFTER INSERT ON a BEGIN UPDATE [b;] SET c = new.end; END"),
        ] {
            assert_eq!(texts(&format!("-- x;\n{statement};\nNEXT;"), dialect), [statement, "NEXT"]);
        }
    }

    #[test]
    fn lines_for_the_client_are_not_statements() {
        assert_eq!(texts("\\restrict a'b\nA;\n\\unrestrict a'b\n", Dialect::Postgres), ["A"]);
        let dump = "/*M!999999\\- enable the sandbox mode */\nDELIMITER ;;\nA; B;;\nDELIMITER ;\nC;";
        assert_eq!(texts(dump, Dialect::MySql), ["A; B", "C"]);
    }

    #[test]
    fn a_cut_off_statement_is_marked() {
        let last = split("A;\n\nCREATE TABLE t (a 'b", 1, Dialect::Postgres).last();
        assert_eq!(last, Some(Piece { text: "CREATE TABLE t (a 'b", start: 4, line: 3, terminated: false, rows: "" }));
    }

    #[test]
    fn the_rows_of_a_copy_are_not_statements() {
        let dump = "COPY t (a) FROM stdin;\nit's; here\n\\.\nCOPY u FROM stdin;\n\\.\nNEXT;";
        let pieces: Vec<_> = split(dump, 1, Dialect::Postgres).map(|piece| (piece.line, piece.rows)).collect();
        assert_eq!(pieces, [(1, "\nit's; here"), (4, ""), (6, "")]);
    }
}
