//! A call whose arguments are evaluated.

use crate::ruby::tree::{Node, Span};
use crate::ruby::value::{Closure, Pairs, Value};

pub(crate) struct Message<'a> {
    pub method: &'a str,
    pub arguments: Vec<Value>,
    /// A proc, the symbol of `&:name`, or something unknown.
    pub block: Option<Value>,
    pub span: Span,
    /// The arguments as they are written, to show one whose value is unknown. Empty for a call that is passed on.
    pub written: &'a [Node],
}

impl<'a> Message<'a> {
    pub(crate) fn new(method: &'a str, arguments: Vec<Value>, span: Span) -> Self {
        Self { method, arguments, block: None, span, written: &[] }
    }

    /// Takes the keyword arguments off the end.
    pub(crate) fn take_options(&mut self) -> Pairs {
        match self.arguments.pop_if(|last| matches!(last, Value::Hash(_))) {
            Some(Value::Hash(options)) => options,
            _ => Pairs::default(),
        }
    }

    /// `nil` for one that is not given.
    pub(crate) fn argument(&self, position: usize) -> &Value {
        self.arguments.get(position).unwrap_or(&Value::Nil)
    }

    pub(crate) fn closure(&self) -> Option<&Closure> {
        if let Some(Value::Proc(closure)) = &self.block { Some(closure) } else { None }
    }
}
