//! What a step that works may still do to a database that is in use. One rule is one file.

use super::lineage::Lineage;
use super::risk::Finding;
use super::step::Step;
use crate::catalog::Catalog;
use crate::dump::statements::Context;

/// How things stand just before a step.
pub(super) struct Situation<'a> {
    pub context: &'a Context<'a>,
    pub catalog: &'a Catalog,
    pub lineage: &'a Lineage,
    /// The steps of this change so far, of all its migrations.
    pub earlier: &'a [Step],
    /// Those of them that are in the open transaction, if one is open.
    pub transaction: Option<&'a [Step]>,
}

pub(super) fn of_step(_step: &Step, _situation: &Situation) -> Vec<Finding> {
    Vec::new()
}
