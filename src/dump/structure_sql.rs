//! Reads `structure.sql`, as pg_dump, mysqldump, mariadb-dump and sqlite3 write it.

use super::conflicts::{self, Conflict};
use super::script::Script;
use super::{adapter, ddl};
use crate::app::Adapter;
use crate::catalog::{Action, Cause, Damage, Operations, Position};
use crate::sql::{self, Dialect, Piece};
use crate::text::{narrow, numeric, words};

pub(super) fn read(text: &str, start: &Position, conflicts: &[Conflict], dialect: Dialect) -> Operations {
    let mut operations = Operations::default();
    Script { text, start: start.clone(), dialect, conflicts }.read_into(&mut operations);
    let damage = |damage| Action::Unread { table: None, cause: Cause::Damage(damage) };
    if sql::split(text, 1, dialect).next().is_none() {
        operations.push(start.clone(), damage(Damage::Empty));
    } else if !operations.actions().any(records_a_version) && lacks_its_ending(text) && !operations.has_damage() {
        operations.push(start.on_line(narrow(text.lines().count())), damage(Damage::CutOff));
    }
    operations
}

fn records_a_version(action: &Action) -> bool {
    matches!(action, Action::RecordVersions(versions) if !versions.is_empty())
}

/// Whether the text opens as a dump tool opens it, and has none of the ways in which they or Rails close it.
fn lacks_its_ending(text: &str) -> bool {
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(4096))..];
    let closes = ["SET search_path TO", "dump complete", "=@OLD_", "INSERT INTO"].iter().any(|end| tail.contains(end));
    !closes && (text.contains("SET statement_timeout") || text.contains("SET @OLD_"))
}

/// The newest migration that a dump lists, without reading the rest of it.
pub(super) fn version(text: &str) -> Option<String> {
    let dialect = Dialect::of(adapter::of_sql(text, Adapter::Unstated));
    let (text, _) = conflicts::set_aside(text);
    let adds_rows = |piece: &Piece| {
        words(piece.text)
            .next()
            .is_some_and(|word| word.eq_ignore_ascii_case("INSERT") || word.eq_ignore_ascii_case("COPY"))
    };
    let actions =
        sql::split(&text, 1, dialect).filter(adds_rows).flat_map(|piece| ddl::actions(&piece, dialect)).flatten();
    let versions = actions.flat_map(|action| match action {
        Action::RecordVersions(versions) => versions,
        _ => Vec::new(),
    });
    versions.max_by(|a, b| numeric(a).cmp(&numeric(b)))
}
