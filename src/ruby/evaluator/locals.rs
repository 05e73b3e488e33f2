//! Local variables. They are kept here and not in frames, so that a lambda in a variable makes no cycle.

use rustc_hash::FxHashMap;

use super::flow::Flow;
use crate::ruby::value::{Label, LocalsId, Value};

struct Variable {
    value: Value,
    /// The stretch of code that first assigned it, if that may not run.
    branch: Option<Label>,
}

struct Set {
    variables: FxHashMap<Box<str>, Variable>,
    /// For a block, the variables around it.
    outer: Option<LocalsId>,
}

#[derive(Default)]
pub(super) struct Locals(Vec<Set>);

impl Locals {
    pub(super) fn open(&mut self, outer: Option<LocalsId>) -> LocalsId {
        self.0.push(Set { variables: FxHashMap::default(), outer });
        LocalsId(self.0.len() - 1)
    }

    /// A set and those around it, innermost first.
    fn visible_from(&self, id: LocalsId) -> impl Iterator<Item = LocalsId> {
        std::iter::successors(Some(id), |id| self.0[id.0].outer)
    }

    fn holder(&self, id: LocalsId, name: &str) -> Option<LocalsId> {
        self.visible_from(id).find(|id| self.0[id.0].variables.contains_key(name))
    }

    pub(super) fn has(&self, id: LocalsId, name: &str) -> bool {
        self.holder(id, name).is_some()
    }

    pub(super) fn has_any(&self, id: LocalsId) -> bool {
        self.visible_from(id).any(|id| !self.0[id.0].variables.is_empty())
    }

    /// After the branch that assigned it, it may as well be `nil`.
    pub(super) fn read(&self, id: LocalsId, name: &str, flow: &Flow) -> Option<Value> {
        let variable = self.visible_from(id).find_map(|id| self.0[id.0].variables.get(name))?;
        let is_sure = variable.branch.is_none_or(|branch| flow.is_in(branch));
        Some(if is_sure { variable.value.clone() } else { Value::Unknown })
    }

    /// Makes a variable of this very set, as a parameter does.
    pub(super) fn declare(&mut self, id: LocalsId, name: &str, value: Value, flow: &Flow) {
        self.0[id.0].variables.insert(name.into(), Variable { value, branch: flow.innermost_branch() });
    }

    /// An assignment that may not run leaves the variable unknown, unless it changes nothing.
    pub(super) fn assign(&mut self, id: LocalsId, name: &str, value: Value, flow: &Flow) {
        let Some(variable) = self.holder(id, name).and_then(|holder| self.0[holder.0].variables.get_mut(name)) else {
            return self.declare(id, name, value, flow);
        };
        let branch = flow.innermost_branch();
        let is_left_over = variable.branch.is_some_and(|first| !flow.is_in(first));
        if variable.branch == branch || is_left_over {
            *variable = Variable { value, branch };
        } else if variable.value != value {
            variable.value = Value::Unknown;
        }
    }
}
