//! What could not be read or applied, what is lost with it, and the words for it.

use std::fmt;

use super::budget::Limit;
use super::mistake::Mistake;
use super::parts::Kind;
use super::position::Position;
use crate::document::Feature;
use crate::sql::{Name, SyntaxError};
use crate::text::clip;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Problem {
    pub at: Position,
    pub table: Option<Name>,
    pub cause: Cause,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cause {
    // What a reader finds.
    Damage(Damage),
    Statement(Reason),
    /// Of a table's block in Ruby.
    Line(Reason),
    /// Of a table's statement in SQL.
    Part(SyntaxError),
    UnknownOption(String),
    UnknownType(String),
    RunTimeDefault {
        column: String,
    },
    NotDumped {
        table: Name,
        why: Option<String>,
    },
    /// A call in a migration, on which Rails raises.
    Mistake {
        column: Option<String>,
        mistake: Box<Mistake>,
    },

    // What the catalog finds.
    Missing {
        kind: Kind,
        name: String,
    },
    Duplicate {
        kind: Kind,
        name: String,
    },
    Ambiguous {
        kind: Kind,
        name: String,
    },
    NoTable(Name),
    CommentWithoutColumn(String),
    IndexWithoutColumn(String),
    KeyWithoutColumn(String),
    ForeignKeyWithoutColumn(String),
    ForeignKeyWithoutTarget {
        columns: Vec<String>,
        table: Name,
    },
    /// The view uses something that is renamed or dropped, and we do not rewrite queries.
    OutdatedView(Name),

    /// Ends the job, and so is never a diagnostic.
    OverLimit(Limit),
}

/// How a file is not whole.
#[derive(Debug, Clone, Copy, PartialEq, strum::Display)]
pub(crate) enum Damage {
    #[strum(to_string = "The dump is empty. Run `bin/rails db:schema:dump`")]
    Empty,
    #[strum(to_string = "The dump defines no schema. Run `bin/rails db:schema:dump`")]
    NoSchema,
    #[strum(to_string = "The dump stops before its end. Run `bin/rails db:schema:dump`")]
    CutOff,
    #[strum(to_string = "The dump has a merge conflict, and neither side of it is read. Resolve it, or run \
                         `bin/rails db:migrate`")]
    Conflict,
    #[strum(to_string = "A statement lacks a closing quote, bracket or semicolon, and is not read")]
    Unclosed,
    #[strum(to_string = "A statement has a syntax error, and is not read")]
    Syntax,
    #[strum(to_string = "The table has no `end`, so it may have more than is read")]
    NoEnd,
}

/// Why a statement or a line is not understood.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reason {
    Sql(SyntaxError),
    NotACall,
    NotOnTheTable,
    UnknownMethod(String),
    OnlyInMigrations(String),
    /// The option's key.
    BadValue(&'static str),
    MissingOption(&'static str),
    RunTimeOptions,
    RunTimeName,
    RunTimeColumns,
    RunTimeValues,
    RunTimeSql,
    NoSql,
    OpenQuote,
    /// The statement finds its subject in the database, by something that a dump does not show.
    NotInTheDump(Kind),
    OverLimit(Limit),
}

/// Which features a problem leaves short.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Loss {
    Anything,
    Type,
    Default,
    Comment,
    Index,
    ForeignKey,
    Constraint,
    /// Nothing about a table.
    Nothing,
}

/// A limit that was passed, and where.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Refusal {
    pub at: Position,
    pub table: Option<Name>,
    pub limit: Limit,
}

impl From<Limit> for Cause {
    fn from(limit: Limit) -> Self {
        Self::OverLimit(limit)
    }
}

impl From<SyntaxError> for Reason {
    fn from(error: SyntaxError) -> Self {
        if error == SyntaxError::TooLong { Self::OverLimit(Limit::Statement) } else { Self::Sql(error) }
    }
}

impl From<Limit> for Reason {
    fn from(limit: Limit) -> Self {
        Self::OverLimit(limit)
    }
}

impl Reason {
    pub(crate) fn unknown_method(name: &str) -> Self {
        Self::UnknownMethod(clip(name, 80))
    }
}

impl Cause {
    pub(super) fn missing(kind: Kind, name: &(impl ToString + ?Sized)) -> Self {
        Self::Missing { kind, name: name.to_string() }
    }

    pub(super) fn duplicate(kind: Kind, name: &(impl ToString + ?Sized)) -> Self {
        Self::Duplicate { kind, name: name.to_string() }
    }

    pub(crate) fn unknown_option(key: &str) -> Self {
        Self::UnknownOption(clip(key, 80))
    }

    pub(crate) fn limit(&self) -> Option<Limit> {
        match self {
            Self::OverLimit(limit)
            | Self::Statement(Reason::OverLimit(limit))
            | Self::Line(Reason::OverLimit(limit)) => Some(*limit),
            _ => None,
        }
    }

    pub(super) fn loss(&self) -> Loss {
        match self {
            Self::UnknownType(_) => Loss::Type,
            Self::RunTimeDefault { .. } => Loss::Default,
            Self::CommentWithoutColumn(_) => Loss::Comment,
            Self::IndexWithoutColumn(_) => Loss::Index,
            Self::KeyWithoutColumn(_) => Loss::Constraint,
            Self::ForeignKeyWithoutColumn(_) | Self::ForeignKeyWithoutTarget { .. } => Loss::ForeignKey,
            Self::OutdatedView(_) | Self::Mistake { .. } => Loss::Nothing,
            _ => Loss::Anything,
        }
    }

    /// Whether the statement was read, and names something that is not there.
    pub(super) fn is_dangling(&self) -> bool {
        matches!(
            self,
            Self::NoTable(_)
                | Self::CommentWithoutColumn(_)
                | Self::IndexWithoutColumn(_)
                | Self::KeyWithoutColumn(_)
                | Self::ForeignKeyWithoutColumn(_)
                | Self::ForeignKeyWithoutTarget { .. }
        )
    }

    /// Whether the database may hold more than the catalog for it.
    pub(crate) fn hides_something(&self) -> bool {
        matches!(
            self,
            Self::Damage(_)
                | Self::Statement(_)
                | Self::Line(_)
                | Self::Part(_)
                | Self::UnknownOption(_)
                | Self::NotDumped { .. }
        )
    }

    /// Whether its own words say which table it is about.
    fn names_its_table(&self) -> bool {
        matches!(
            self,
            Self::NotDumped { .. }
                | Self::NoTable(_)
                | Self::Missing { kind: Kind::Table, .. }
                | Self::Duplicate { kind: Kind::Table, .. }
        )
    }
}

impl Loss {
    pub(super) fn includes(self, feature: Feature) -> bool {
        use Feature as F;
        match self {
            Self::Anything => !matches!(feature, F::Models | F::Relationships),
            Self::Type => feature == F::ColumnTypes,
            Self::Default => feature == F::Defaults,
            Self::Comment => feature == F::Comments,
            Self::Index => {
                matches!(feature, F::Indexes | F::IndexExpressions | F::IndexPredicates | F::IncludedColumns)
            }
            Self::ForeignKey => matches!(feature, F::ForeignKeys | F::ReferentialActions),
            Self::Constraint => matches!(feature, F::PrimaryKeys | F::UniqueConstraints | F::CheckConstraints),
            Self::Nothing => false,
        }
    }
}

/// A sentence without its full stop.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.table {
            Some(table) if !self.cause.names_its_table() => write!(f, "In {table}: {}", self.cause),
            _ => self.cause.fmt(f),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damage(damage) => damage.fmt(f),
            Self::Statement(reason) => write!(f, "A statement is not read: {reason}"),
            Self::Line(reason) => write!(f, "A line is not read: {reason}"),
            Self::Part(error) => write!(f, "A part of a table is not read: {error}"),
            Self::UnknownOption(key) => write!(f, "The option `{key}:` is not known, and is left out"),
            Self::UnknownType(name) => {
                write!(f, "The column type `{name}` is not one of Rails' own, and is kept as written")
            }
            Self::RunTimeDefault { column } => write!(f, "The default of {column} is only known at run time"),
            Self::NotDumped { table, why } => {
                let why = why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
                write!(f, "Rails could not dump the table {table}{why}. A structure.sql can hold it")
            }
            Self::Mistake { mistake, .. } => write!(f, "A call raises, since {mistake}"),
            Self::Missing { kind, name } => write!(f, "The {kind} {name} is not in the dump"),
            Self::Duplicate { kind, name } => write!(f, "The {kind} {name} is defined twice; the first is kept"),
            Self::Ambiguous { kind, name } => write!(f, "More than one {kind} is named {name}; all are kept"),
            Self::NoTable(table) => {
                write!(f, "A statement is about the table {table}, which the dump does not create")
            }
            Self::CommentWithoutColumn(column) => write!(f, "The column {column} is not in the dump"),
            Self::IndexWithoutColumn(column) => {
                write!(f, "An index is on the column {column}, which is not in the dump")
            }
            Self::KeyWithoutColumn(column) | Self::ForeignKeyWithoutColumn(column) => {
                write!(f, "A key is on the column {column}, which is not in the dump")
            }
            Self::ForeignKeyWithoutTarget { columns, table } => {
                let columns = columns.join(", ");
                write!(f, "A key is on the column that {columns} refers to in {table}, which is not in the dump")
            }
            Self::OutdatedView(view) => {
                write!(f, "The view {view} may use something that is later renamed or dropped, and is kept as written")
            }
            Self::OverLimit(limit) => write!(f, "The dump is over the limit of {limit}"),
        }
    }
}

/// The end of a sentence.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sql(error) => error.fmt(f),
            Self::NotACall => f.write_str("it is not a plain call"),
            Self::NotOnTheTable => f.write_str("it is not a plain call on the table"),
            Self::UnknownMethod(method) => write!(f, "`{method}` is not known"),
            Self::OnlyInMigrations(method) => write!(f, "`{method}` belongs in a migration"),
            Self::BadValue(key) => write!(f, "the value of `{key}:` is not understood"),
            Self::MissingOption(key) => write!(f, "it has no `{key}:`"),
            Self::RunTimeOptions => f.write_str("its options are only known at run time"),
            Self::RunTimeName => f.write_str("a name in it is missing, or only known at run time"),
            Self::RunTimeColumns => f.write_str("its columns are not plain names"),
            Self::RunTimeValues => f.write_str("its values are not plain strings"),
            Self::RunTimeSql => f.write_str("its SQL is only known at run time"),
            Self::NoSql => f.write_str("its SQL is not in the dump"),
            Self::NotInTheDump(kind) => write!(f, "the dump does not show which {kind} it means"),
            Self::OpenQuote => f.write_str("its SQL has a quote that is not closed"),
            Self::OverLimit(limit) => write!(f, "it is over the limit of {limit}"),
        }
    }
}

/// What follows the file's path in a message.
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "is over the limit of {} at line {}", self.limit, self.at.line)?;
        self.table.as_ref().map_or(Ok(()), |table| write!(f, ", in the table {table}"))
    }
}
