//! Reads `structure.sql`, as pg_dump, mysqldump, mariadb-dump and sqlite3 write it.

use rayon::prelude::*;

use super::catalog::Catalog;
use super::conflicts::Conflict;
use super::problem::{CUT_OFF, Problem};
use crate::sql::{self, Dialect, Piece, Statement};
use crate::text::{narrow, newlines};

/// Each new start costs a pass over the rest of the file.
const RESTARTS: usize = 20;

pub(super) fn read(text: &str, conflicts: &[Conflict], configured: Option<&'static str>) -> Catalog {
    let mut catalog = Catalog::new(driver(text, configured));
    let statements = load(&mut catalog, text, 1, conflicts);
    let last_line = narrow(text.lines().count());
    if statements == 0 {
        catalog.report(Problem::damage(1, "The dump is empty. Run `bin/rails db:schema:dump`"));
    } else if catalog.version.is_none() && lacks_its_ending(text) && !catalog.is_damaged() {
        catalog.report(Problem::damage(last_line, CUT_OFF));
    }
    catalog
}

/// Applies the statements of `text`, and counts them.
pub(super) fn load(catalog: &mut Catalog, mut text: &str, mut line: u32, conflicts: &[Conflict]) -> usize {
    let (dialect, mut count) = (catalog.grammar(), 0);
    'restart: for restarts in 0.. {
        let mut pieces = sql::split(text, line, dialect).peekable();
        // In batches, so that the statements of a huge dump are not all held at once.
        while pieces.peek().is_some() {
            let batch: Vec<Piece> = pieces.by_ref().take(4096).collect();
            let parsed: Vec<Statement> = batch.par_iter().with_min_len(128).map(|p| sql::parse(p, dialect)).collect();
            for (piece, statement) in batch.iter().zip(parsed) {
                count += 1;
                let lost = matches!(statement, Statement::Unreadable { .. }) || !piece.terminated;
                let Some(next) = lost.then(|| piece.swallowed()).flatten().filter(|_| restarts < RESTARTS) else {
                    apply(catalog, piece, statement, conflicts);
                    continue;
                };
                let broken = Piece { text: &piece.text[..next], ..*piece };
                let message = "A statement lacks a closing quote, bracket or semicolon, and is not read";
                catalog.lose(Problem::damage(piece.line, message).on(broken.table(dialect).as_ref()));
                line = piece.line + newlines(broken.text.as_bytes());
                text = &text[piece.text.as_ptr().addr() - text.as_ptr().addr() + next..];
                continue 'restart;
            }
        }
        break;
    }
    count
}

fn apply(catalog: &mut Catalog, piece: &Piece, statement: Statement, conflicts: &[Conflict]) {
    let table = || piece.table(catalog.grammar());
    if !piece.terminated {
        return catalog.lose(Problem::damage(piece.line, CUT_OFF).on(table().as_ref()));
    }
    let lines = || piece.line..=piece.line + newlines(piece.text.as_bytes());
    let Some(conflict) = (!conflicts.is_empty()).then(|| Conflict::within(conflicts, &lines()).next()).flatten() else {
        return catalog.apply(statement, piece.line);
    };
    let problem = conflict.problem().on(table().as_ref());
    // Where a conflict ends one statement and starts another, what follows it belongs to the other.
    let is_one_table = Conflict::within(conflicts, &lines()).all(|conflict| !conflict.text.contains(';'));
    if is_one_table && matches!(statement, Statement::Table { .. }) {
        catalog.apply(statement, piece.line);
    }
    if problem.table.is_some() {
        catalog.lose(problem);
    }
}

/// Whether the text opens as a dump tool opens it, and has none of the ways in which they or Rails close it.
fn lacks_its_ending(text: &str) -> bool {
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(4096))..];
    let closes = ["SET search_path TO", "dump complete", "=@OLD_", "INSERT INTO"].iter().any(|end| tail.contains(end));
    !closes && (text.contains("SET statement_timeout") || text.contains("SET @OLD_"))
}

/// The database that wrote a dump. Its own text outweighs the configuration.
fn driver(text: &str, configured: Option<&'static str>) -> Option<&'static str> {
    const SURE: [(&str, &[&str]); 3] = [
        ("mysql", &["/*!4", "/*m!", ") engine=", "auto_increment"]),
        (
            "postgresql",
            &["set statement_timeout", "set client_encoding", "search_path", "create extension", " public."],
        ),
        ("sqlite", &[" autoincrement", "sqlite_sequence", "create virtual table", "without rowid"]),
    ];
    const LIKELY: [(&str, &[&str]); 3] = [
        ("mysql", &["create table `"]),
        ("postgresql", &["character varying", "serial", "::"]),
        ("sqlite", &["create table \"", "create table if not exists \""]),
    ];
    let start = text[..text.floor_char_boundary(16 * 1024)].to_ascii_lowercase();
    let earliest = |signs: [(&'static str, &[&str]); 3]| {
        let found = signs
            .iter()
            .filter_map(|(driver, signs)| Some((signs.iter().filter_map(|s| start.find(s)).min()?, *driver)));
        found.min().map(|(_, driver)| driver)
    };
    let is_mariadb =
        configured == Some("mariadb") || ["/*m!", "mariadb dump", "_uca1400"].iter().any(|s| start.contains(s));
    match earliest(SURE).or(configured).or_else(|| earliest(LIKELY))? {
        "mysql" if is_mariadb => Some("mariadb"),
        driver => Some(driver),
    }
}

/// The newest migration that a dump lists, without reading the rest of it.
pub(super) fn version(text: &str) -> Option<String> {
    let mut catalog = Catalog::new(driver(text, None));
    let dialect: Dialect = catalog.grammar();
    let is_insert = |piece: &Piece| piece.text.get(..6).is_some_and(|word| word.eq_ignore_ascii_case("INSERT"));
    for piece in sql::split(&super::conflicts::set_aside(text).0, 1, dialect).filter(is_insert) {
        catalog.apply(sql::parse(&piece, dialect), piece.line);
    }
    catalog.version
}
