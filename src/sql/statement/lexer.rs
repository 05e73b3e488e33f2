//! From text to a statement. It refuses whatever a server might cut into other words than it does.

use super::node::{Form, Node, Statement};
use super::refusal::Refusal;
use crate::limits::{NESTING, QUERY_BYTES};
use crate::sql::Dialect;
use crate::sql::lexical::{comment_length, is_word_byte, quoted_length};

/// PostgreSQL cuts a longer name, and then looks it up.
const POSTGRES_NAME_BYTES: usize = 63;
/// These start a query after the `AS` of `CREATE TABLE`.
const QUERY_STARTS: [&str; 4] = ["select", "table", "values", "with"];
/// In PostgreSQL's `xmlelement(NAME from)`, any word is a name.
const TAKING_A_NAME: [&str; 2] = ["xmlelement", "xmlpi"];

struct Lexer<'a> {
    source: &'a str,
    at: usize,
    dialect: Dialect,
    /// What has been read, as it will be sent.
    text: String,
}

impl Statement {
    pub(crate) fn parse(source: &str, dialect: Dialect) -> Result<Self, Refusal> {
        if source.len() > QUERY_BYTES {
            return Err(Refusal::TooLong);
        }
        if source.contains('\0') {
            return Err(Refusal::Character('\0'));
        }
        let source = source.trim_start_matches('\u{feff}');
        let mut lexer = Lexer { source, at: 0, dialect, text: String::new() };
        let nodes = lexer.nodes(None, 0)?;
        if nodes.is_empty() {
            return Err(Refusal::Empty);
        }
        Ok(Self { text: lexer.text.trim_end_matches(' ').into(), dialect, nodes })
    }
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        self.text += taken;
        taken
    }

    /// Up to the bracket that closes them, or to the end.
    fn nodes(&mut self, closer: Option<char>, depth: usize) -> Result<Vec<Node>, Refusal> {
        if depth > NESTING {
            return Err(Refusal::TooDeep);
        }
        let mut nodes: Vec<Node> = Vec::new();
        loop {
            let is_apart = self.skip_blanks()?;
            if is_apart && nodes.last().is_some_and(|last| last.is_sign('.')) {
                return Err(Refusal::Ambiguous("a space after a dot"));
            }
            let follows_text = nodes.last().is_some_and(|last| matches!(last.form, Form::Text(_)));
            if is_apart && follows_text && self.rest().starts_with('.') {
                return Err(Refusal::Ambiguous("a space between a string and a dot"));
            }
            let start = self.text.len();
            let form = match self.rest().chars().next() {
                next if next == closer => return Ok(nodes),
                Some(';') => return self.end(closer).map(|()| nodes),
                None | Some(')' | ']') => return Err(Refusal::Unclosed),
                Some('(') => self.group(')', depth)?,
                Some('[') if self.dialect == Dialect::Postgres => self.group(']', depth)?,
                Some(first) => self.token(first, nodes.last())?,
            };
            nodes.push(Node { form, span: start..self.text.len() });
            self.mark_label(&mut nodes, depth);
        }
    }

    /// Makes a name of the word that has just been read, if it stands where even a reserved word is one.
    fn mark_label(&self, nodes: &mut [Node], depth: usize) {
        let [.., previous, last] = nodes else { return };
        if previous.word() == "as" && !(depth == 0 && QUERY_STARTS.contains(&last.word())) {
            last.make_name();
        } else if self.dialect == Dialect::Postgres
            && TAKING_A_NAME.contains(&previous.word())
            && let Form::Group(arguments) = &mut last.form
            && let [first, label, ..] = &mut arguments[..]
            && first.word() == "name"
        {
            label.make_name();
        }
    }

    fn group(&mut self, closer: char, depth: usize) -> Result<Form, Refusal> {
        self.take(1);
        let inside = self.nodes(Some(closer), depth + 1)?;
        self.take(1);
        Ok(Form::Group(inside))
    }

    /// Only semicolons and comments may follow a semicolon.
    fn end(&mut self, closer: Option<char>) -> Result<(), Refusal> {
        while self.rest().starts_with(';') {
            self.at += 1;
            self.skip_blanks()?;
        }
        match (self.rest().is_empty(), closer) {
            (false, _) => Err(Refusal::SeveralStatements),
            (true, Some(_)) => Err(Refusal::Unclosed),
            (true, None) => Ok(()),
        }
    }

    /// Whether there were any.
    fn skip_blanks(&mut self) -> Result<bool, Refusal> {
        let start = self.at;
        loop {
            let rest = self.rest();
            let is_obeyed = ["/*!", "/*M!", "/*m!", "/*+"].iter().any(|opener| rest.starts_with(opener));
            if is_obeyed && self.dialect == Dialect::MySql {
                return Err(Refusal::ObeyedComment);
            }
            let blank = rest.starts_with(|c: char| c.is_ascii_whitespace()).then_some(1);
            match blank.or_else(|| comment_length(rest.as_bytes(), self.dialect)) {
                Some(length) if length > rest.len() => return Err(Refusal::Unclosed),
                Some(length) => self.at += length,
                None => break,
            }
        }
        if self.at > start && !self.text.is_empty() {
            self.text.push(' ');
        }
        Ok(self.at > start)
    }

    fn token(&mut self, first: char, previous: Option<&Node>) -> Result<Form, Refusal> {
        if first == '$' {
            return Err(Refusal::Ambiguous("$: put each value in its place, in plain quotes"));
        }
        if let Some(length) = quoted_length(self.source.as_bytes(), self.at, self.dialect) {
            return self.quoted(first, length, previous);
        }
        if first.is_ascii_digit() {
            return self.number();
        }
        if first.is_alphabetic() || first == '_' {
            return self.word(previous);
        }
        self.sign(first)
    }

    fn quoted(&mut self, opener: char, length: usize, previous: Option<&Node>) -> Result<Form, Refusal> {
        if length > self.rest().len() {
            return Err(Refusal::Unclosed);
        }
        if self.dialect == Dialect::Postgres && (self.text.ends_with("u&") || self.text.ends_with("U&")) {
            return Err(Refusal::Ambiguous("U& before a quote"));
        }
        let inside = &self.take(length)[1..length - 1];
        let value = if opener == '[' {
            inside.into()
        } else {
            inside.replace(&format!("{opener}{opener}"), &opener.to_string())
        };
        let is_text = opener == '\'' || (opener == '"' && self.dialect == Dialect::MySql);
        // SQLite takes a string beside a dot for a name.
        let is_in_path = self.rest().starts_with('.') || previous.is_some_and(|previous| previous.is_sign('.'));
        Ok(if is_text && !is_in_path { Form::Text(value) } else { Form::Name(self.as_looked_up(value)) })
    }

    /// Some servers end a number before a word that touches it, and others take both for a name.
    fn number(&mut self) -> Result<Form, Refusal> {
        let length = number_length(self.rest().as_bytes());
        self.take(length);
        if self.rest().bytes().next().is_some_and(is_word_byte) {
            return Err(Refusal::Ambiguous(
                "a word that touches a number; put a name that starts with a digit in quotes",
            ));
        }
        Ok(Form::Number)
    }

    fn word(&mut self, previous: Option<&Node>) -> Result<Form, Refusal> {
        let length = self.rest().bytes().take_while(|byte| is_word_byte(*byte)).count();
        let written = self.take(length);
        if let Some(odd) = written.chars().find(|c| !c.is_alphanumeric() && *c != '_') {
            return Err(Refusal::Character(odd));
        }
        let word = self.as_looked_up(written.to_ascii_lowercase());
        let follows_dot = previous.is_some_and(|previous| previous.is_sign('.'));
        // MySQL looks for no keyword where a dot and a word follow.
        let starts_path = matches!(self.rest().as_bytes(), [b'.', next, ..] if is_word_byte(*next));
        let is_name = follows_dot || (starts_path && self.dialect == Dialect::MySql);
        Ok(if is_name { Form::Name(word) } else { Form::Word(word) })
    }

    fn as_looked_up(&self, mut name: String) -> String {
        if self.dialect == Dialect::Postgres {
            name.truncate(name.floor_char_boundary(POSTGRES_NAME_BYTES));
        }
        name
    }

    fn sign(&mut self, sign: char) -> Result<Form, Refusal> {
        let is_setting = self.rest().strip_prefix("@@").is_some_and(|name| name.starts_with(char::is_alphabetic));
        match (sign, self.dialect) {
            ('-', _) if self.rest().starts_with("--") => return Err(Refusal::Ambiguous("-- that starts no comment")),
            ('@', Dialect::MySql) if is_setting => self.take(2),
            ('?' | ':' | '@' | '#', Dialect::MySql | Dialect::Sqlite) => {
                return Err(Refusal::Ambiguous("variables and placeholders: put each value in its place"));
            }
            _ if sign.is_ascii_punctuation() && !"\\{}[`".contains(sign) => self.take(1),
            _ => return Err(Refusal::Character(sign)),
        };
        Ok(Form::Sign(sign))
    }
}

/// Of `12`, `1.`, `1.5e-3`, `0x1F` or `0b01`.
fn number_length(text: &[u8]) -> usize {
    let run = |from: usize, is_digit: fn(&u8) -> bool| text.iter().skip(from).take_while(|byte| is_digit(byte)).count();
    match text {
        [b'0', b'x', next, ..] if next.is_ascii_hexdigit() => return 2 + run(2, u8::is_ascii_hexdigit),
        [b'0', b'b', b'0' | b'1', ..] => return 2 + run(2, u8::is_ascii_digit),
        _ => {}
    }
    let mut length = run(0, u8::is_ascii_digit);
    if text.get(length) == Some(&b'.') {
        length += 1 + run(length + 1, u8::is_ascii_digit);
    }
    let exponent_start = match &text[length..] {
        [b'e' | b'E', b'+' | b'-', digit, ..] if digit.is_ascii_digit() => length + 2,
        [b'e' | b'E', digit, ..] if digit.is_ascii_digit() => length + 1,
        _ => return length,
    };
    exponent_start + run(exponent_start, u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn sent(source: &str, dialect: Dialect) -> Result<String, Refusal> {
        Statement::parse(source, dialect).map(|statement| statement.text)
    }

    #[test]
    fn comments_and_the_last_semicolon_are_not_sent() {
        let source = "\u{feff}/* a /* b */ */ SELECT\r\n  'a  --b', -- c\n1.5e-3; ; -- d";
        assert_eq!(sent(source, Dialect::Postgres).unwrap(), "SELECT 'a  --b', 1.5e-3");
    }

    #[test]
    fn a_backslash_escapes_only_where_the_server_says_so() {
        for (source, dialect, names) in [
            (r"SELECT '\', a, '\'", Dialect::Postgres, &["select", "a"][..]),
            (r"SELECT E'\', a, \''", Dialect::Postgres, &["select", "e"]),
            (r#"SELECT e"\", a, "\""#, Dialect::Postgres, &["select", "e", "\\", "a", "\\"]),
            (r"SELECT '\', a, \''", Dialect::MySql, &["select"]),
        ] {
            assert_eq!(Statement::parse(source, dialect).unwrap().names(), names, "{source}");
        }
    }

    #[test]
    fn what_servers_read_in_different_ways_is_refused() {
        for (source, dialect) in [
            ("SELECT 1.0INTO x", Dialect::MySql),
            ("SELECT load_file 1.e('x')", Dialect::MySql),
            ("SELECT 1 --/**/ x", Dialect::MySql),
            ("SELECT 1 /*M!100100 x */", Dialect::MySql),
            ("SELECT @a := 1", Dialect::MySql),
            ("SELECT 1 FROM { OJ a }", Dialect::MySql),
            (r#"SELECT U&"\0061""#, Dialect::Postgres),
            ("SELECT $a$ x $a$", Dialect::Postgres),
            ("SELECT a$b$", Dialect::Postgres),
            ("SELECT a. where", Dialect::Postgres),
            ("SELECT 'a\0'", Dialect::Postgres),
            ("SELECT :a(')", Dialect::Sqlite),
            ("SELECT \u{feff}a", Dialect::Sqlite),
        ] {
            assert!(sent(source, dialect).is_err(), "{source}");
        }
    }

    #[test]
    fn input_past_a_limit_is_refused() {
        assert_eq!(sent(&"(".repeat(1_000), Dialect::Sqlite), Err(Refusal::TooDeep));
        assert_eq!(sent(&" ".repeat(QUERY_BYTES + 1), Dialect::Sqlite), Err(Refusal::TooLong));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3_000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_text_that_is_sent_reads_as_the_text_that_was_checked(
            pieces in prop::collection::vec(
                prop::sample::select(vec![
                    "a", "e", "é", " ", "\n", "'", "''", "\"", "`", "\\", "-", "--", "/", "*", "/*", "*/", "/**/", "#", "1", ".",
                    "(", ")", "[", "]", ";", "'x'", "u&",
                ]),
                1..9,
            ),
            dialect in prop::sample::select(vec![Dialect::Postgres, Dialect::MySql, Dialect::Sqlite]),
        ) {
            if let Ok(checked) = Statement::parse(&pieces.concat(), dialect) {
                let sent = Statement::parse(&checked.text, dialect).unwrap();
                prop_assert_eq!((sent.text, sent.nodes), (checked.text, checked.nodes));
            }
        }
    }
}
