//! Rails' schema statements, such as `create_table`, `add_index` and `t.string`: a call in, actions on a catalog out.
//!
//! Nothing here knows the file that a call is in. Only `arguments` and `defaults` know how Ruby's values are held.

mod arguments;
mod calls;
mod columns;
mod context;
mod defaults;
mod keys;
mod table;
mod table_calls;
mod types;

pub(crate) use arguments::{Arguments, Understood};
pub(crate) use calls::{Statement, statement};
pub(crate) use context::Context;
pub(crate) use table::TableBlock;
