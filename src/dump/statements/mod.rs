//! Rails' schema statements, such as `create_table`, `add_index` and `t.string`: a call in, actions on a catalog out.
//!
//! Nothing here knows the file that a call is in.

mod arguments;
mod calls;
mod casts;
mod columns;
mod context;
mod defaults;
mod keys;
mod names;
mod strict;
mod table;
mod table_calls;
mod types;

pub(crate) use arguments::{Arguments, Options, Understood, Value};
pub(crate) use calls::{Statement, statement};
pub(crate) use context::Context;
pub(crate) use names::index_name;
pub(crate) use table::TableBlock;
pub(crate) use types::{COMMON_TYPES, is_column_method};
