//! The blocks of `create_table` and `change_table`.

use super::state::{Order, Reader, Receiver};
use crate::catalog::Action;
use crate::dump::statements::{Arguments, TableBlock};
use crate::migrations::command::{Command, Sender};
use crate::migrations::gap::{Reach, Unfollowed};
use crate::migrations::statements;
use crate::ruby::{Evaluator, Message, Value};

/// The `t` of `create_table`.
struct NewTable {
    name: String,
}

/// The `t` of `change_table`.
struct ChangedTable {
    name: Value,
    receiver: Receiver,
    sender: Sender,
}

impl Evaluator<'_, Reader<'_>> {
    /// Nothing if it is no call on a `t`.
    pub(super) fn table_word(&mut self, receiver: &Value, message: &Message) -> Option<Value> {
        if !matches!(receiver, Value::Object(_)) || matches!(message.method, "send" | "public_send" | "with_options") {
            return None;
        }
        let command = || Command::of(message, self.vocabulary.at.clone());
        if let Some(table) = receiver.as_object::<NewTable>() {
            if message.method == "name" {
                return Some(Value::string(&table.name));
            }
            let call = Order { command: command(), receiver: Receiver::Migration, manner: self.manner() };
            self.vocabulary.table_calls.push(call);
            return Some(Value::Nil);
        }
        let table = receiver.as_object::<ChangedTable>()?;
        Some(if message.method == "name" { table.name.clone() } else { self.change_table_call(table, command()) })
    }

    /// Runs the block of a statement that creates a table, if it has one.
    pub(super) fn fill_table(&mut self, mut table: TableBlock, order: &Order) -> Action {
        let Some(Value::Proc(block)) = &order.command.block else { return table.finish() };
        let outer = std::mem::take(&mut self.vocabulary.table_calls);
        self.call_closure(block, None, vec![Value::object(NewTable { name: table.name.to_string() })]);
        for Order { command, manner, .. } in std::mem::replace(&mut self.vocabulary.table_calls, outer) {
            let lost = if manner.is_conditional && !order.manner.is_conditional {
                Some(Unfollowed::Conditional)
            } else {
                let made = Arguments::new(&command.arguments)
                    .and_then(|arguments| table.call(&command.method, arguments, command.at.line));
                made.err().map(Unfollowed::Statement)
            };
            if let Some(cause) = lost {
                self.vocabulary.migrator.lose(command.at, cause, Reach::of([&table.name.name]));
            }
        }
        table.finish()
    }

    pub(super) fn change_table(&mut self, command: &Command, receiver: Receiver) -> Option<Value> {
        let Some(Value::Proc(block)) = &command.block else { return None };
        let sender = if command.option("bulk").truth() == Some(true) { Sender::BulkTable } else { Sender::Table };
        let table = ChangedTable { name: command.arguments.first()?.clone(), receiver, sender };
        Some(self.call_closure(block, None, vec![Value::object(table)]))
    }

    fn change_table_call(&mut self, table: &ChangedTable, call: Command) -> Value {
        let commands = statements::of_table(&table.name, &Command { sender: table.sender, ..call });
        let mut last = Value::Nil;
        for command in commands {
            match self.ask(table.receiver, &command) {
                Some(answer) => last = answer,
                None => self.give(command, table.receiver),
            }
        }
        last
    }
}
