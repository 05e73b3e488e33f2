//! SQL statements to operations, in `structure.sql` or in an `execute`.

use rayon::prelude::*;

use super::conflicts::Conflict;
use super::ddl;
use crate::catalog::{Action, Cause, Damage, Operations, Position};
use crate::limits::STATEMENT_BYTES;
use crate::sql::{self, Dialect, Parsed, Piece};
use crate::text::newlines;

/// Each new start costs a pass over the rest of the file.
const RESTARTS: usize = 20;
const BATCH_STATEMENTS: usize = 4096;

pub(super) struct Script<'a> {
    pub text: &'a str,
    pub start: Position,
    pub dialect: Dialect,
    pub conflicts: &'a [Conflict],
}

/// Where reading goes on after a statement that ran into the next.
struct Restart {
    byte: usize,
    line: u32,
}

impl Script<'_> {
    pub(super) fn read_into(&self, operations: &mut Operations) {
        let mut from = Restart { byte: 0, line: self.start.line };
        for restarts in 0.. {
            match self.read_from(&from, restarts < RESTARTS, operations) {
                Some(next) => from = next,
                None => return,
            }
        }
    }

    fn read_from(&self, from: &Restart, may_restart: bool, operations: &mut Operations) -> Option<Restart> {
        let mut pieces = sql::split(&self.text[from.byte..], from.line, self.dialect);
        loop {
            let batch = next_batch(&mut pieces);
            if batch.is_empty() || operations.is_full() {
                return None;
            }
            let parsed: Vec<_> = batch
                .par_iter()
                .with_min_len(64)
                .with_max_len(128)
                .map(|piece| ddl::actions(piece, self.dialect))
                .collect();
            for (piece, actions) in batch.iter().zip(parsed) {
                let is_lost = actions.is_err() || !piece.terminated;
                if is_lost
                    && may_restart
                    && let Some(next) = piece.next_statement_inside()
                {
                    let broken = &piece.text[..next];
                    self.lose(broken, piece.line, Cause::Damage(Damage::Unclosed), operations);
                    let line = piece.line + newlines(broken.as_bytes());
                    return Some(Restart { byte: from.byte + piece.start + next, line });
                }
                self.add(piece, actions, operations);
            }
        }
    }

    fn add(&self, piece: &Piece, actions: Parsed<Vec<Action>>, operations: &mut Operations) {
        if !piece.terminated {
            return self.lose(piece.text, piece.line, Cause::Damage(Damage::CutOff), operations);
        }
        match (self.conflicts_in(piece), actions) {
            ([], Ok(actions)) => {
                for action in actions {
                    operations.push(self.start.on_line(piece.line), action);
                }
            }
            ([], Err(error)) => self.lose(piece.text, piece.line, Cause::Statement(error.into()), operations),
            (conflicts @ [first, ..], actions) => {
                // Where a conflict ends one statement and starts another, what follows it belongs to the other.
                let is_one_statement = conflicts.iter().all(|conflict| !conflict.text.contains(';'));
                for action in actions.unwrap_or_default() {
                    if is_one_statement && matches!(action, Action::CreateTable(_)) {
                        operations.push(self.start.on_line(piece.line), action);
                    }
                }
                // The conflict itself is reported anyway; this says which table it is in.
                if ddl::subject(piece.text, self.dialect).is_some() {
                    self.lose(piece.text, *first.lines.start(), Cause::Damage(Damage::Conflict), operations);
                }
            }
        }
    }

    fn conflicts_in(&self, piece: &Piece) -> &[Conflict] {
        if self.conflicts.is_empty() {
            return &[];
        }
        Conflict::within(self.conflicts, &(piece.line..=piece.line + newlines(piece.text.as_bytes())))
    }

    fn lose(&self, statement: &str, line: u32, cause: Cause, operations: &mut Operations) {
        operations
            .push(self.start.on_line(line), Action::Unread { table: ddl::subject(statement, self.dialect), cause });
    }
}

/// Statements are parsed on all cores, so a batch bounds how many tokens there are at once.
fn next_batch<'a>(pieces: &mut impl Iterator<Item = Piece<'a>>) -> Vec<Piece<'a>> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while batch.len() < BATCH_STATEMENTS
        && bytes < STATEMENT_BYTES
        && let Some(piece) = pieces.next()
    {
        bytes += piece.text.len();
        batch.push(piece);
    }
    batch
}
