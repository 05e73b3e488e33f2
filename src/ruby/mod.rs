//! Ruby source in, one small tree out; and the one evaluator of that tree.
//!
//! tree-sitter (`sitter`) reads `schema.rb`, and `prism` all other Ruby. No parser's own tree outlives its file.

mod evaluator;
mod inflector;
mod namespaces;
mod prism;
mod sitter;
pub(crate) mod tree;
mod value;

pub(crate) use evaluator::{Choices, Evaluator, Message, Vocabulary};
pub(crate) use inflector::{Inflections, Inflector, Pattern, demodulize, join_table_name, plain_name};
pub(crate) use namespaces::{Autoloaded, Autoloader, Body, Defined, File, FullName, Methods, Namespaces, Scope};
pub(crate) use prism::{parse, parse_everything, with_stack};
pub(crate) use sitter::{parse_dump, parse_part_of_dump};
pub(crate) use value::{Closure, Frame, Pairs, Value};
