//! The server's log, on standard error.

use std::io::Write;
use std::time::Instant;

use serde_json::{Map, Value};

use crate::document::compact;
use crate::limits::QUERY_BYTES;
use crate::query::Answer;
use crate::text::{clip, printable};

const NAME_CHARS: usize = 80;
const ARGUMENT_CHARS: usize = 200;

pub(crate) fn log(line: &str) {
    let _ = std::io::stderr().write_all(format!("laranex: {}\n", printable(line)).as_bytes());
}

/// What is logged of one call.
pub(super) struct Entry {
    pub name: String,
    started: Instant,
    /// Of a call that uses a database.
    pub connection: Option<String>,
    pub rows: Option<u64>,
    /// In place of `ok` or `error`.
    pub outcome: Option<String>,
}

impl Entry {
    pub(super) fn start(name: &str) -> Self {
        Self { name: clip(name, NAME_CHARS), started: Instant::now(), connection: None, rows: None, outcome: None }
    }

    /// A statement is logged whole.
    pub(super) fn write(self, arguments: &Map<String, Value>, answer: Option<&Answer>) {
        let outcome = self.outcome.as_deref().unwrap_or(match answer {
            None => "unknown",
            Some(Answer { is_error: true, .. }) => "error",
            Some(_) => "ok",
        });
        let arguments =
            clip(&compact(arguments), if arguments.contains_key("sql") { QUERY_BYTES } else { ARGUMENT_CHARS });
        let connection = self.connection.map(|name| format!(" on {name}")).unwrap_or_default();
        let rows = self.rows.map(|rows| format!(" {rows} rows")).unwrap_or_default();
        let (bytes, time) = (answer.map_or(0, |answer| answer.text.len()), self.started.elapsed().as_secs_f64() * 1e3);
        log(&format!("{}{connection} {arguments} {outcome}{rows} {bytes} bytes {time:.1} ms", self.name));
    }
}
