//! A call of a migration's, with its arguments evaluated.

use super::gap::Reach;
use crate::catalog::Position;
use crate::ruby::{Message, Pairs, Value};

#[derive(Clone)]
pub(super) struct Command {
    pub method: String,
    /// The options are a hash at the end.
    pub arguments: Vec<Value>,
    pub block: Option<Value>,
    pub at: Position,
    pub sender: Sender,
}

/// What sends a command to the connection.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sender {
    Migration,
    /// The `t` of `change_table`.
    Table,
    /// The same with `bulk: true`, which makes one statement of its commands.
    BulkTable,
}

impl Command {
    pub(super) fn of(message: &Message, at: Position) -> Self {
        let Message { method, arguments, block, .. } = message;
        Self {
            method: (*method).into(),
            arguments: arguments.clone(),
            block: block.clone(),
            at,
            sender: Sender::Migration,
        }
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

    pub(super) fn options(&self) -> Pairs {
        if let Some(Value::Hash(options)) = self.arguments.last() { options.clone() } else { Pairs::default() }
    }

    /// `nil` for one that is not given.
    pub(super) fn option(&self, key: &str) -> &Value {
        match self.arguments.last() {
            Some(Value::Hash(options)) => options.option(key),
            _ => &Value::Nil,
        }
    }
}
