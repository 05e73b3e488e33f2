//! Every stated limit, in one place. `docs/reading.md` lists them for users.

use std::time::Duration;

pub(crate) const MIB: u64 = 1024 * 1024;

/// A syntax tree takes up to 55 times its source.
pub(crate) const TEXT_BYTES: u64 = 8 * MIB;
pub(crate) const SQL_BYTES: u64 = 64 * MIB;
/// What every laranex reader accepts.
pub(crate) const DOCUMENT_BYTES: u64 = 32 * MIB;
pub(crate) const MODEL_FILES: usize = 50_000;
/// Of one table; no database allows more.
pub(crate) const COLUMNS: usize = 4096;
/// Of Ruby expressions, and of folders.
pub(crate) const NESTING: usize = 100;
pub(crate) const PARSE_TIME: Duration = Duration::from_secs(10);
/// Of one answer of a `rails_*` tool.
pub(crate) const ANSWER_BYTES: usize = 60_000;
