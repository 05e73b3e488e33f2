//! What the rules know of the database that a change is in.

use rustc_hash::FxHashMap;

use crate::document::Model;
use crate::sql::Dialect;

pub(in crate::diff) struct ChangedDatabase<'a> {
    pub dialect: Dialect,
    /// The models of the running code, by the name of the view that they are on.
    pub view_models: &'a FxHashMap<&'a str, Vec<&'a Model>>,
}
