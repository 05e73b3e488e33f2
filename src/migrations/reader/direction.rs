//! The calls that say when and which way commands run: `reversible`, `revert`, `up_only` and `transaction`.

use super::state::{Reader, Receiver, Rollback};
use crate::migrations::command::Command;
use crate::ruby::tree::Span;
use crate::ruby::{Evaluator, Message, Value};

/// What `reversible` gives its block.
struct Direction {
    is_up: bool,
}

impl Evaluator<'_, Reader<'_>> {
    /// Nothing if the command is not one of them.
    pub(super) fn flow_word(&mut self, this: &Value, receiver: Receiver, command: &Command) -> Option<Value> {
        match &*command.method {
            "connection" if receiver == Receiver::Migration => return Some(Value::object(Receiver::Connection)),
            "connection" | "class" | "new" => return Some(this.clone()),
            "reverting?" => {
                // It looks after the way down itself.
                self.vocabulary.rollback = Rollback::IsWritten;
                return Some(Value::Bool(self.vocabulary.is_reverting));
            }
            "reversible" | "up_only" => {
                let arguments = vec![Value::Bool(!self.vocabulary.is_reverting)];
                self.give_block(Command { arguments, ..command.clone() });
            }
            "change_table" => return self.change_table(command, receiver),
            "revert" => self.revert(command),
            "run" => command.arguments.iter().for_each(|class| self.run_other(class)),
            "migrate" if command.arguments.first()?.text() == Some("down") => self.reverting(|ruby| ruby.go_up(this)),
            "migrate" => self.go_up(this),
            "transaction" => self.transaction(command.block.as_ref()),
            "commit_db_transaction" => self.vocabulary.migrator.commit(),
            "begin_db_transaction" => self.vocabulary.migrator.begin(),
            _ => return None,
        }
        Some(Value::Unknown)
    }

    /// `dir.up`, `dir.down`, and a call on another migration's class.
    pub(super) fn direction_word(&mut self, receiver: &Value, message: &mut Message) -> Option<Value> {
        if let Some(direction) = receiver.as_object::<Direction>() {
            if direction.is_up == (message.method == "up") {
                self.call_closure(message.closure()?, None, Vec::new());
            }
            return Some(Value::Nil);
        }
        let Value::Module(class) = receiver else { return None };
        if !matches!(message.method, "new" | "migrate" | "up" | "down") || !self.load_other(class) {
            return None;
        }
        let command = Command::of(message, self.vocabulary.at.clone());
        self.own_method(receiver, message).or_else(|| self.flow_word(receiver, Receiver::Migration, &command))
    }

    /// Runs the block of `reversible` or `up_only`, when its turn has come.
    pub(super) fn run_directed_block(&mut self, command: &Command) {
        let Some(Value::Proc(block)) = &command.block else { return };
        let is_up = command.arguments.first() == Some(&Value::Bool(true));
        self.as_written(|ruby| match &*command.method {
            "reversible" => _ = ruby.call_closure(block, None, vec![Value::object(Direction { is_up })]),
            _ if is_up => _ = ruby.call_closure(block, None, Vec::new()),
            _ => {}
        });
    }

    /// For a migration with no `change`.
    pub(super) fn run_written_direction(&mut self, this: &Value) {
        let method = if self.vocabulary.is_reverting { "down" } else { "up" };
        self.as_written(|ruby| _ = ruby.own_method(this, &mut Message::new(method, Vec::new(), Span::default())));
    }

    /// Runs code whose commands are not turned round, either now or by a rollback.
    fn as_written(&mut self, run: impl FnOnce(&mut Self)) {
        let reader = &mut self.vocabulary;
        let rollback = std::mem::replace(&mut reader.rollback, Rollback::IsWritten);
        let is_reverting = std::mem::replace(&mut reader.is_reverting, false);
        let recorded = reader.recorded.take();
        run(self);
        let reader = &mut self.vocabulary;
        (reader.rollback, reader.is_reverting, reader.recorded) = (rollback, is_reverting, recorded);
    }

    fn revert(&mut self, command: &Command) {
        for class in command.arguments.iter().rev() {
            self.reverting(|ruby| ruby.run_other(class));
        }
        if let Some(Value::Proc(block)) = &command.block {
            self.reverting(|ruby| _ = ruby.call_closure(block, None, Vec::new()));
        }
    }

    /// Gathers the commands that some code gives, each turned round, and then runs them last first.
    fn reverting(&mut self, run: impl FnOnce(&mut Self)) {
        let reader = &mut self.vocabulary;
        reader.is_reverting = !reader.is_reverting;
        let outer = reader.recorded.replace(Vec::new());
        run(self);
        let reader = &mut self.vocabulary;
        reader.is_reverting = !reader.is_reverting;
        let recorded = std::mem::replace(&mut reader.recorded, outer).unwrap_or_default();
        recorded.into_iter().rev().for_each(|order| self.carry_out_in_turn(order));
    }

    fn run_other(&mut self, class: &Value) {
        match class {
            Value::Module(name) if self.load_other(name) => self.go_up(class),
            Value::Hash(_) => {}
            other => self.vocabulary.lose_other_code(other.name().unwrap_or("another migration")),
        }
    }

    pub(super) fn transaction(&mut self, block: Option<&Value>) {
        let Some(Value::Proc(block)) = block else { return };
        let was_open = self.vocabulary.migrator.is_in_transaction;
        self.vocabulary.migrator.begin();
        self.call_closure(block, None, Vec::new());
        if !was_open {
            self.vocabulary.migrator.commit();
        }
    }
}
