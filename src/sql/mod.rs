//! SQL text in; statements, key parts, types and the names that a query uses out.
//!
//! sqlparser's own grammar rejects much of a real dump, and printing its tree changes values. So statements are cut
//! by bytes, tokenized one at a time, and read by a small grammar that slices expressions from the source.

mod cursor;
mod ddl;
mod dialect;
mod equivalence;
mod grammar;
mod literal;
mod split;
mod types;
mod usage;

pub(crate) use ddl::{
    Change, Column, Constraint, Definition, DefinitionKind, Exclusion, ForeignKey, Index, KeyPart, Name, Rule,
    Statement, TableOptions, Target, Timing,
};
pub(crate) use dialect::Dialect;
pub(crate) use equivalence::equivalent;
pub(crate) use grammar::{key_parts, parse, table_options};
pub(crate) use literal::{Literal, plain_number, quote_string, unwrap_parentheses};
pub(crate) use split::{Piece, split};
pub(crate) use types::Type;
pub(crate) use usage::{Usage, names_column, usage};
