//! Operations, the catalog that applies them as a database would, and its one conversion to a document's tables.
//!
//! ```text
//! Operation ──► Catalog::apply ──► Catalog ──► convert ──► Connection, diagnostics
//! ```

mod alter;
mod apply;
mod budget;
mod charsets;
mod convert;
mod copies;
mod default_names;
mod dependents;
mod drop;
mod enums;
mod keys;
mod lookup;
mod mistake;
mod named_list;
mod operation;
mod parts;
mod position;
mod problem;
mod relation;
mod rename;
mod state;

pub(crate) use budget::{Budget, Cost, Limit};
pub(crate) use convert::{Converted, Origin, convert, without_tables};
pub(crate) use default_names::{postgres_identifier, rails_name};
pub(crate) use mistake::Mistake;
pub(crate) use operation::{
    Action, Algorithm, AlterTable, Alteration, Change, CommentTarget, DropOptions, EnumChange, Existing, Including,
    NewName, NewTable, Object, Operation, Operations, Place,
};
pub(crate) use parts::{
    Column, Constraint, Definition, Exclusion, ForeignKey, Generated, Index, KeyPart, Kind, Partition, Rule,
    TableOptions, View,
};
pub(crate) use position::Position;
pub(crate) use problem::{Cause, Damage, Problem, Reason, Refusal};
pub(crate) use relation::Relation;
pub(crate) use state::{Basis, Catalog};
