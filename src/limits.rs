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
/// Of a statement that is tokenized, which takes up to 200 times its text.
pub(crate) const STATEMENT_BYTES: usize = 2 * 1024 * 1024;
/// Of a table, a column or the like. Ids and messages repeat it.
pub(crate) const NAME_BYTES: usize = 512;
pub(crate) const DATABASES: usize = 1000;
/// Of one database, views included.
pub(crate) const TABLES: usize = 100_000;
/// Of one database: columns, indexes, constraints, the columns that those list, enum values and versions.
pub(crate) const OBJECTS: usize = 1_000_000;
/// The bytes that one database's statements have copied, as by inheritance, or searched, as by a rename.
pub(crate) const WORK: usize = 100_000_000;
/// Of one database.
pub(crate) const PROBLEMS: usize = 10_000;
pub(crate) const ROUTES: usize = 100_000;
/// Of the path, verbs, name and target of one route together.
pub(crate) const ROUTE_BYTES: usize = 4096;
/// Of Ruby expressions, and of folders.
pub(crate) const NESTING: usize = 100;
/// How deep expressions, calls, mixins and superclasses may nest in all while Ruby is evaluated.
pub(crate) const EVALUATION_DEPTH: usize = 200;
/// Of one class or file.
pub(crate) const EVALUATION_STEPS: usize = 500_000;
/// What Prism may need for the deepest input that it accepts.
pub(crate) const PARSER_STACK_BYTES: usize = 16 << 20;
pub(crate) const PARSE_TIME: Duration = Duration::from_secs(10);
/// Of one answer of a `rails_*` tool.
pub(crate) const ANSWER_BYTES: usize = 60_000;
/// Of a statement for a database.
pub(crate) const QUERY_BYTES: usize = 100_000;
/// Of a statement that a person is asked to read and approve.
pub(crate) const PROPOSAL_CHARS: usize = 4_000;
pub(crate) const QUERY_TIME: Duration = Duration::from_secs(30);
/// For the catalog of a large database far away.
pub(crate) const DRIFT_TIME: Duration = Duration::from_mins(5);
#[cfg(feature = "live")]
pub(crate) const CONNECT_TIME: Duration = Duration::from_secs(10);
pub(crate) const APPROVAL_TIME: Duration = Duration::from_mins(5);
pub(crate) const USUAL_ROWS: usize = 200;
pub(crate) const ROWS: usize = 1_000;
/// Of one value in a row.
pub(crate) const VALUE_CHARS: usize = 2_000;
