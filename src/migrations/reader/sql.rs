//! SQL that a migration runs, of which only parts may be known.

use super::state::{Order, Reader};
use crate::app::paths;
use crate::catalog::Reason;
use crate::dump::ddl;
use crate::migrations::gap::{Reach, Unfollowed};
use crate::migrations::risks::Emptied;
use crate::migrations::step::Write;
use crate::migrations::subject::Subject;
use crate::migrations::truncation::Truncate;
use crate::ruby::{Message, Value};
use crate::sql::{self, Cursor, Dialect, Name, Piece, Tokens};
use crate::text::{one_line, words};

/// Stands for a part of a string that is only known at run time. To SQL it is a name.
const HOLE: &str = "__run_time__";

const CHANGES_SCHEMA: [&str; 5] = ["CREATE", "ALTER", "DROP", "COMMENT", "RENAME"];
const ADDS_ROWS: [&str; 5] = ["INSERT", "MERGE", "COPY", "LOAD", "ATTACH"];
/// The functions of PostGIS that change a table.
const OF_POSTGIS: [&str; 4] = ["AddGeometryColumn", "DropGeometryColumn", "DropGeometryTable", "UpdateGeometrySRID"];

/// A string with holes.
pub(super) struct PartlyKnown(String);

impl PartlyKnown {
    pub(super) fn of(parts: &[Value]) -> Value {
        Value::object(Self(parts.iter().map(|part| part.to_s().unwrap_or_else(|| text_of(part))).collect()))
    }
}

fn text_of(value: &Value) -> String {
    let partly_known = value.as_object::<PartlyKnown>().map(|text| &*text.0);
    value.text().or(partly_known).unwrap_or(HOLE).into()
}

fn named_in(sql: &str) -> Reach {
    if sql.contains(HOLE) { Reach::Anything } else { Reach::of(words(sql)) }
}

/// Whether a method of a connection runs the SQL that it is given.
pub(super) fn takes_sql(method: &str) -> bool {
    matches!(method, "execute" | "query" | "query_value" | "query_values" | "select" | "insert" | "update" | "delete")
        || ["exec_", "select_"].iter().any(|start| method.starts_with(start))
}

/// What kind of statement some SQL is.
enum Purpose {
    Begin,
    Commit,
    /// SQLite's `PRAGMA foreign_keys = …`.
    CheckForeignKeys(bool),
    Write(Option<Name>),
    /// A few listed rows, which take no time.
    WriteFew(Option<Name>),
    /// A `DELETE` with no condition.
    DeleteAll(Name),
    Truncate(Truncate),
    /// `DO`, `CALL`, or a `SELECT` from no table.
    Program,
    /// Upkeep that PostgreSQL refuses in a transaction, in words.
    OutsideTransaction(&'static str),
    Nothing,
    Schema,
}

fn purpose(piece: &Piece, dialect: Dialect) -> Purpose {
    let tokens = Tokens::opening(piece.text, dialect);
    let mut cursor = Cursor::new(&tokens, piece.line);
    let has_word = |wanted: &str| words(piece.text).any(|word| word.eq_ignore_ascii_case(wanted));
    if cursor.at_any(&["WITH"]) {
        return if has_word("UPDATE") || has_word("DELETE") { Purpose::Write(None) } else { Purpose::Nothing };
    }
    if cursor.eat("PRAGMA foreign_keys") && !cursor.is_empty() {
        return Purpose::CheckForeignKeys(!["0", "OFF", "NO", "FALSE"].into_iter().any(has_word));
    }
    let writes = ["UPDATE", "DELETE FROM", "DELETE", "MERGE INTO", "INSERT INTO", "INSERT IGNORE INTO", "REPLACE INTO"];
    match cursor.eat_any(&writes) {
        Some(verb) => {
            let spares_children = cursor.eat("ONLY");
            let lists_rows = verb.ends_with("INTO") && verb != "MERGE INTO" && !has_word("SELECT");
            match cursor.name().ok().filter(|table| !table.name.contains(HOLE)) {
                table if lists_rows => Purpose::WriteFew(table),
                Some(table) if verb == "DELETE FROM" && !spares_children && ends_with_table(piece, dialect) => {
                    Purpose::DeleteAll(table)
                }
                table => Purpose::Write(table),
            }
        }
        None if cursor.at_any(&["TRUNCATE"]) && !piece.text.contains(HOLE) => {
            Truncate::parse(piece.text, dialect).map_or(Purpose::Nothing, Purpose::Truncate)
        }
        None if cursor.at_any(&["BEGIN", "START TRANSACTION"]) => Purpose::Begin,
        None if cursor.at_any(&["COMMIT", "END"]) => Purpose::Commit,
        None if cursor.at_any(&["VACUUM"]) => Purpose::OutsideTransaction("vacuum"),
        None if cursor.at_any(&["REINDEX"]) && has_word("CONCURRENTLY") => {
            Purpose::OutsideTransaction("reindex concurrently")
        }
        None if cursor.at_any(&["DO", "CALL"]) => Purpose::Program,
        None if cursor.at_any(&["SELECT"]) && !has_word("FROM") => Purpose::Program,
        None if cursor.at_any(&["SELECT", "SHOW", "EXPLAIN", "REINDEX", "CLUSTER", "OPTIMIZE", "SET LOCAL", "("]) => {
            Purpose::Nothing
        }
        None if cursor.at_any(&["SET", "CREATE SEQUENCE", "ALTER SEQUENCE"]) && piece.text.contains(HOLE) => {
            Purpose::Nothing
        }
        None => Purpose::Schema,
    }
}

/// Of a `DELETE`, whose opening tokens may not be all of it.
fn ends_with_table(piece: &Piece, dialect: Dialect) -> bool {
    sql::read(piece.text, dialect, |cursor| cursor.expect("DELETE FROM").and_then(|()| cursor.name())).is_ok()
}

/// Of SQL that is not taken for a write, such as `WITH … INSERT` and SQLite's `INSERT OR IGNORE`.
fn may_add_rows(sql: &str) -> bool {
    words(sql).any(|word| ADDS_ROWS.iter().any(|verb| word.eq_ignore_ascii_case(verb)))
}

/// Of a program that defines nothing, since `ON UPDATE` and a function's body write no row.
fn writes_rows(program: &str) -> bool {
    let has_word = |wanted: &str| words(program).any(|word| word.eq_ignore_ascii_case(wanted));
    let writes = (has_word("UPDATE") && has_word("SET")) || (has_word("DELETE") && has_word("FROM"));
    has_word("DO") && writes && !CHANGES_SCHEMA.into_iter().any(has_word)
}

impl Reader<'_> {
    /// The calls that make or keep a string of SQL. Nothing for any other.
    pub(super) fn text_word(&self, receiver: &Value, message: &Message) -> Option<Value> {
        let is_class = |name: &str| matches!(receiver, Value::Module(class) if &**class == name);
        match (message.method, message.argument(0)) {
            ("squish" | "strip" | "strip_heredoc" | "chomp" | "freeze" | "dup" | "to_s", _) => {
                receiver.as_object::<PartlyKnown>().map(|_| receiver.clone())
            }
            ("+" | "<<", other) if receiver.text().is_some() || receiver.as_object::<PartlyKnown>().is_some() => {
                Some(PartlyKnown::of(&[receiver.clone(), other.clone()]))
            }
            ("read", Value::Str(path)) if is_class("File") || is_class("IO") => self.file_text(path),
            ("read", Value::Nil) => self.file_text(receiver.text()?),
            ("gsub", Value::Regex(spaces)) if spaces.source == r"\s+" && message.argument(1).text() == Some(" ") => {
                Some(receiver.text().map_or_else(|| receiver.clone(), |text| Value::string(&one_line(text))))
            }
            ("sql", sql) if is_class("Arel") => Some(sql.clone()),
            (method, Value::Array(items)) if method.starts_with("sanitize_sql") => {
                Some(Value::object(PartlyKnown(text_of(items.first()?).replace('?', HOLE) + " " + HOLE)))
            }
            (method, sql) if method.starts_with("sanitize_sql") => Some(sql.clone()),
            _ => None,
        }
    }

    fn file_text(&self, path: &str) -> Option<Value> {
        let text = self.app.files.read(&paths::from_root(path)?).ok()?;
        Some(Value::string(&text))
    }

    pub(super) fn execute(&mut self, order: &Order) {
        let text = text_of(order.command.arguments.first().unwrap_or(&Value::Unknown));
        // Only `execute` is used for changes of the schema when nothing else is known.
        if text != HOLE || order.command.method == "execute" {
            self.run_sql(&text, order);
        }
    }

    /// Every statement is put down to the line of the call.
    pub(super) fn run_sql(&mut self, text: &str, order: &Order) {
        let (context, at) = (self.context(order.receiver), &order.command.at);
        let script = format!("{text}\n;");
        let mut pieces: Vec<Piece> = sql::split(&script, at.line, context.dialect()).collect();
        if context.dialect() == Dialect::Sqlite && pieces.len() > 1 {
            pieces.truncate(1);
            self.migrator.lose(at.clone(), Unfollowed::AfterFirstStatement, Reach::default());
        }
        let are_one_transaction = context.dialect() == Dialect::Postgres && pieces.len() > 1;
        self.migrator.is_among_statements = are_one_transaction;
        let mut ends_with_text = false;
        for piece in pieces {
            if are_one_transaction && !self.migrator.is_in_transaction {
                self.migrator.begin();
                ends_with_text = true;
            }
            let purpose = purpose(&piece, context.dialect());
            ends_with_text &= !matches!(purpose, Purpose::Begin);
            self.run_statement(&piece, purpose, order);
        }
        self.migrator.is_among_statements = false;
        if ends_with_text {
            self.migrator.commit();
        }
    }

    fn run_statement(&mut self, piece: &Piece, purpose: Purpose, order: &Order) {
        let (context, at) = (self.context(order.receiver), &order.command.at);
        if matches!(purpose, Purpose::Nothing | Purpose::Schema) && may_add_rows(piece.text) {
            self.migrator.write_few(None);
        }
        match purpose {
            _ if !piece.terminated => self.lose_sql(piece, Reason::OpenQuote, order),
            Purpose::Begin => self.migrator.begin(),
            Purpose::CheckForeignKeys(checks) => _ = self.migrator.check_foreign_keys(checks),
            Purpose::Commit => self.migrator.commit(),
            Purpose::Write(table) => {
                if let Some(table) = &table {
                    let mut pairings = sql::pairings(piece.text, &table.name, context.dialect());
                    pairings.retain(|pairing| !pairing.string.contains(HOLE));
                    self.migrator.check_written(table, &pairings, at, &context, order.manner);
                }
                self.migrator.write(Write { table, columns: named_in(piece.text) }, at.clone(), &context, order.manner);
            }
            Purpose::WriteFew(table) => self.migrator.write_few(table.as_ref()),
            Purpose::DeleteAll(table) => self.delete_all(&table, order),
            Purpose::Truncate(statement) => self.migrator.truncate(&statement, at, &context, order.manner),
            Purpose::Program => {
                if writes_rows(piece.text) {
                    self.migrator.write(
                        Write { table: None, columns: named_in(piece.text) },
                        at.clone(),
                        &context,
                        order.manner,
                    );
                }
                self.lose_program(piece, order);
            }
            Purpose::OutsideTransaction(work) => {
                if let Some(finding) = self.migrator.refusal_in_transaction(work, &context) {
                    self.migrator.raise(finding, at, Subject::default(), &[], order.manner);
                }
            }
            Purpose::Nothing => {}
            Purpose::Schema if piece.text.contains(HOLE) => self.lose_sql(piece, Reason::RunTimeSql, order),
            Purpose::Schema => match ddl::actions(&Piece { line: at.line, ..*piece }, context.dialect()) {
                Ok(actions) => self.migrator.change(actions, at, &context, order.manner),
                Err(error) => self.lose_sql(piece, error.into(), order),
            },
        }
    }

    /// Rails' `truncate`, which is a `DELETE` on SQLite.
    pub(super) fn truncate(&mut self, order: &Order) {
        let Order { command, receiver, manner } = order;
        let Some(written) = command.arguments.first().and_then(Value::text) else { return };
        let context = self.context(*receiver);
        let table = context.table_name(written);
        if context.dialect() == Dialect::Sqlite {
            self.delete_all(&table, order);
        } else {
            self.migrator.truncate(&Truncate { tables: vec![table], cascade: false }, &command.at, &context, *manner);
        }
    }

    fn delete_all(&mut self, table: &Name, order: &Order) {
        let write = Write { table: Some(table.clone()), columns: Reach::default() };
        self.migrator.write(write, order.command.at.clone(), &self.context(order.receiver), order.manner);
        self.migrator.empty(table, Emptied::Deleted, order.manner);
    }

    fn lose_sql(&mut self, piece: &Piece, reason: Reason, order: &Order) {
        let reach = match ddl::subject(piece.text, self.context(order.receiver).dialect()) {
            Some(table) if !table.name.contains(HOLE) => Reach::of([table.name]),
            _ => named_in(piece.text),
        };
        self.migrator.lose(order.command.at.clone(), Unfollowed::Statement(reason), reach);
    }

    /// A program that changes the schema could change what it names, and so could a function that is given a table.
    fn lose_program(&mut self, piece: &Piece, order: &Order) {
        self.migrator.earlier.forget_rows();
        let is_one_of = |word: &str, listed: &[&str]| listed.iter().any(|other| word.eq_ignore_ascii_case(other));
        let changes_schema =
            |word: &str| is_one_of(word, &OF_POSTGIS) || word.split('_').any(|part| is_one_of(part, &CHANGES_SCHEMA));
        if words(piece.text).any(changes_schema) {
            let makes_names =
                words(piece.text).any(|word| is_one_of(word, &["EXECUTE"])) && piece.text.contains(['%', '|']);
            let reach = if makes_names { Reach::Anything } else { named_in(piece.text) };
            self.migrator.lose(order.command.at.clone(), Unfollowed::Procedure, reach);
        }
    }
}
