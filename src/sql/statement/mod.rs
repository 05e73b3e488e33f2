//! One statement that is meant for a real database: whether it only reads, and which names it uses.
//!
//! A parser that reads text otherwise than the server does can be talked round. So this goes by words and brackets
//! alone, refuses all that servers read in different ways, and gives the text to send without its comments.

mod kind;
mod lexer;
mod neighbours;
mod node;
mod outline;
mod refusal;
mod scanner;

pub(crate) use kind::{Change, Reading};
pub(crate) use node::Statement;
pub(crate) use outline::{Mention, Outline, Role, Source, Wildcard};
pub(crate) use refusal::Refusal;
