//! SQL text in; statements, tokens, types and the names that a query uses out.
//!
//! sqlparser's own grammar rejects much of a real dump, and printing its tree changes values. So statements are cut
//! by bytes and tokenized one at a time, and a grammar steps over the tokens and slices expressions from the source.

mod charset;
mod comparison;
mod condition;
mod cursor;
mod deparse;
mod dialect;
mod equivalence;
mod error;
mod expression;
mod interval;
mod lexical;
mod literal;
mod name;
mod nulls;
mod outputs;
mod pairing;
mod rename;
mod simplify;
mod split;
pub(crate) mod statement;
mod tokens;
mod tree;
mod types;
mod usage;

pub(crate) use sqlparser::tokenizer::Token;

pub(crate) use charset::Charset;
pub(crate) use condition::Condition;
pub(crate) use cursor::{Cursor, read};
pub(crate) use deparse::{Deparser, Parentheses};
pub(crate) use dialect::{Dialect, Engine, quote_string};
pub(crate) use equivalence::{Meaning, equivalent};
pub(crate) use error::{Parsed, SyntaxError};
pub(crate) use expression::Expression;
pub(crate) use interval::{Interval, IntervalStyle};
pub(crate) use lexical::as_executed;
pub(crate) use literal::{Literal, plain_number, unwrap_parentheses};
pub(crate) use name::Name;
pub(crate) use outputs::Outputs;
pub(crate) use pairing::{Pairing, pairings};
pub(crate) use rename::{functions_called, has_keyword, name_after, names_column, rename_column, with_name_after};
pub(crate) use split::{Piece, split};
pub(crate) use tokens::{OPENING_BYTES, Tokens};
pub(crate) use types::Type;
pub(crate) use usage::{Usage, usage};
