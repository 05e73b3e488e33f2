//! A call of a migration's, with its arguments evaluated.

use super::gap::Reach;
use crate::catalog::Position;
use crate::ruby::{Message, Value};

#[derive(Clone)]
pub(super) struct Command {
    pub method: String,
    /// The options are a hash at the end.
    pub arguments: Vec<Value>,
    pub block: Option<Value>,
    pub at: Position,
}

impl Command {
    pub(super) fn of(message: &Message, at: Position) -> Self {
        Self { method: message.method.into(), arguments: message.arguments.clone(), block: message.block.clone(), at }
    }

    /// What it could change, going by the names that it is given.
    pub(super) fn reach(&self) -> Reach {
        match self.arguments.first().and_then(Value::texts) {
            Some(_) => Reach::of(self.names()),
            None => Reach::Anything,
        }
    }

    /// The strings and symbols among its arguments.
    pub(super) fn names(&self) -> Vec<String> {
        self.arguments.iter().filter_map(Value::texts).flatten().collect()
    }

    /// `nil` for one that is not given.
    pub(super) fn option(&self, key: &str) -> &Value {
        match self.arguments.last() {
            Some(Value::Hash(options)) => options.option(key),
            _ => &Value::Nil,
        }
    }
}
