//! Local variables. They are kept here and not in frames, so that a lambda in a variable makes no cycle.

use rustc_hash::FxHashMap;

use super::flow::Flow;
use crate::ruby::value::{Label, LocalsId, Value};

struct Variable {
    value: Value,
    /// The stretch of code that first assigned it, if that may not run.
    branch: Option<Label>,
    /// Its value was not made for it, so another variable may hold the same one.
    is_borrowed: bool,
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
        self.0[id.0]
            .variables
            .insert(name.into(), Variable { value, branch: flow.innermost_branch(), is_borrowed: false });
    }

    pub(super) fn mark_borrowed(&mut self, id: LocalsId, name: &str) {
        if let Some(variable) = self.holder(id, name).and_then(|holder| self.0[holder.0].variables.get_mut(name)) {
            variable.is_borrowed = true;
        }
    }

    /// What is no variable is a method's result, which may be held anywhere.
    pub(super) fn is_borrowed(&self, id: LocalsId, name: &str) -> bool {
        self.visible_from(id).find_map(|id| self.0[id.0].variables.get(name)).is_none_or(|own| own.is_borrowed)
    }

    /// Makes unknown each variable that is picked by its value and by whether that is borrowed. Gives the number of sets.
    pub(super) fn forget(&mut self, is_picked: impl Fn(&Value, bool) -> bool) -> usize {
        let all = self.0.iter_mut().flat_map(|set| set.variables.values_mut());
        all.filter(|own| is_picked(&own.value, own.is_borrowed)).for_each(|own| own.value = Value::Unknown);
        self.0.len()
    }

    /// An assignment that may not run leaves the variable unknown, unless it changes nothing.
    pub(super) fn assign(&mut self, id: LocalsId, name: &str, value: Value, flow: &Flow) {
        let Some(variable) = self.holder(id, name).and_then(|holder| self.0[holder.0].variables.get_mut(name)) else {
            return self.declare(id, name, value, flow);
        };
        let branch = flow.innermost_branch();
        let is_left_over = variable.branch.is_some_and(|first| !flow.is_in(first));
        if variable.branch == branch || is_left_over {
            (variable.value, variable.branch) = (value, branch);
        } else if variable.value != value {
            variable.value = Value::Unknown;
        }
    }
}
