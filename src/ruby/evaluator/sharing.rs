//! Values are copied, where Ruby shares them. So when one is changed, whatever else may hold it becomes unknown.

use super::{Evaluator, Vocabulary};
use crate::ruby::tree::{Expr, Node};
use crate::ruby::value::{Frame, Value};

/// The methods that give a value of their own making, and never one that they were given.
const MAKING_NEW: [&str; 12] =
    ["+", "-", "|", "clone", "deep_dup", "dup", "except", "map", "merge", "reject", "select", "slice"];

/// Looking through this many sets of variables counts as one step.
const SETS_PER_STEP: usize = 16;

fn is_new(node: &Node) -> bool {
    match &node.expr {
        Expr::Array(_) | Expr::Hash(_) | Expr::Str(_) | Expr::Interpolated { .. } => true,
        Expr::Call(call) => MAKING_NEW.contains(&&*call.method),
        _ => false,
    }
}

fn has_inside(outer: &Value, wanted: &Value) -> bool {
    let is_or_has = |inner: &Value| inner == wanted || has_inside(inner, wanted);
    match outer {
        Value::Array(items) => items.iter().any(is_or_has),
        Value::Hash(pairs) => pairs.values().any(is_or_has),
        _ => false,
    }
}

impl<V: Vocabulary> Evaluator<'_, V> {
    /// Notes where a variable's value is from. Nothing stands for an argument.
    pub(super) fn note_origin(&mut self, name: &str, origin: Option<&Node>, frame: &Frame) {
        if V::MINDS_SHARING && !origin.is_some_and(is_new) {
            self.locals.mark_borrowed(frame.locals, name);
        }
    }

    /// `old` has been changed at the place that is `written`.
    pub(super) fn forget_sharers(&mut self, old: &Value, written: &Node, frame: &Frame) {
        let is_borrowed = match &written.expr {
            Expr::Name(name) => self.locals.is_borrowed(frame.locals, name),
            Expr::Constant(_) => false,
            _ => !is_new(written),
        };
        // Two equal values that were each made anew are not the same one.
        let may_share = |value: &Value, is_other_borrowed: bool| {
            (value == old && (is_borrowed || is_other_borrowed)) || has_inside(value, old)
        };
        let sets = self.locals.forget(may_share);
        self.constants.values_mut().filter(|value| may_share(value, false)).for_each(|value| *value = Value::Unknown);
        self.steps_left = self.steps_left.saturating_sub((sets + self.constants.len()) / SETS_PER_STEP);
    }
}
