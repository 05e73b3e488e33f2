//! Sends each call to the part of the reader that knows it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::class::Compatibility;
use super::setup::{MIGRATION, generators_word};
use super::sql::PartlyKnown;
use super::state::{Order, Reader, Receiver};
use crate::app::{Version, paths};
use crate::catalog::Reason;
use crate::migrations::command::Command;
use crate::migrations::gap::{Reach, Unfollowed};
use crate::migrations::statements;
use crate::ruby::{Body, Defined, Evaluator, Frame, FullName, Inflector, Message, Value, Vocabulary};
use crate::text::rows;

/// What `grammars/migration_methods.tsv` says that a method does.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Does {
    Nothing,
    Block,
    Assured,
    Unchecked,
}

static METHODS: LazyLock<FxHashMap<&str, Does>> = LazyLock::new(|| {
    let listed = rows(include_str!("../../../grammars/migration_methods.tsv"));
    listed.map(|[method, does]| (method, does.parse().expect("the grammar is tested"))).collect()
});

impl Vocabulary for Reader<'_> {
    /// The way up is the one on which nothing raises.
    const RUNS_RESCUE: bool = false;

    fn inflector(&self) -> &Inflector {
        &self.app.config.inflector
    }

    fn answer(ruby: &mut Evaluator<Self>, receiver: &Value, message: &mut Message, frame: &Frame) -> Option<Value> {
        ruby.vocabulary.reach_call(message.span, frame);
        paths::answer(ruby.vocabulary.app.files, receiver, message, frame)
            .or_else(|| ruby.vocabulary.environment_word(receiver, message.method))
            .or_else(|| ruby.loading_word(receiver, message, frame))
            .or_else(|| ruby.table_word(receiver, message))
            .or_else(|| statements::attribute(receiver, message.method))
    }

    /// Rails' own methods come last, since an app may override one and call `super`.
    fn answer_missing(
        ruby: &mut Evaluator<Self>,
        receiver: &Value,
        message: &mut Message,
        frame: &Frame,
    ) -> Option<Value> {
        if ruby.vocabulary.is_loading {
            return ruby.class_word(receiver, message);
        }
        if let Some(sent_to) = ruby.receiver_of_commands(receiver) {
            return ruby.migration_word(receiver, sent_to, message);
        }
        ruby.direction_word(receiver, message)
            .or_else(|| generators_word(&ruby.vocabulary.loader.setup, receiver, message.method))
            .or_else(|| ruby.vocabulary.text_word(receiver, message))
            .or_else(|| ruby.rows_word(receiver, message, frame))
    }

    fn find_methods(ruby: &mut Evaluator<Self>, owner: &FullName, name: &str) -> Vec<Defined> {
        ruby.methods_of(owner, name)
    }

    fn partly_known(parts: Vec<Value>) -> Value {
        PartlyKnown::of(&parts)
    }

    /// Only the migration's own class is run, and that once it is known to be one.
    fn enter(_: &mut Evaluator<Self>, _: &Body) {}
}

impl Evaluator<'_, Reader<'_>> {
    fn loading_word(&mut self, receiver: &Value, message: &Message, frame: &Frame) -> Option<Value> {
        // A subclass, the app's or a gem's, gives the same classes.
        let is_migration_class = matches!(receiver, Value::Module(name) if name.ends_with("Migration"));
        match (message.method, message.argument(0)) {
            ("[]", Value::Number(version) | Value::Str(version)) if is_migration_class => {
                Some(Value::object(Compatibility(Version::parse(version)?)))
            }
            ("current_version", _) if is_migration_class => {
                let Version(major, minor) = self.vocabulary.running_rails();
                Some(Value::Number(format!("{major}.{minor}").into()))
            }
            ("require" | "require_relative" | "require_dependency" | "load", written) if *receiver == frame.this => {
                self.require(message.method, written, frame);
                Some(Value::Nil)
            }
            _ => None,
        }
    }

    fn require(&mut self, method: &str, written: &Value, frame: &Frame) -> Option<()> {
        let loader = self.vocabulary.loader;
        let path = match method {
            "require_relative" => loader.paths().required_relative(written.text()?, &frame.scope.file.path),
            _ => loader.paths().required(written.text()?),
        };
        let file = loader.open(&path.filter(|path| self.vocabulary.required.insert(path.clone()))?).ok()?;
        self.namespaces.add_files(std::slice::from_ref(&file));
        let was_loading = std::mem::replace(&mut self.vocabulary.is_loading, true);
        self.deeper(|ruby| ruby.run_file(&file));
        self.vocabulary.is_loading = was_loading;
        Some(())
    }

    /// A call in the migration's class body.
    fn class_word(&mut self, receiver: &Value, message: &Message) -> Option<Value> {
        self.receiver_of_commands(receiver)?;
        match message.method {
            "disable_ddl_transaction!" => self.vocabulary.has_transaction = false,
            "disable_ddl_transaction=" => self.vocabulary.has_transaction = message.argument(0).truth() == Some(false),
            "include" => message.arguments.iter().for_each(|module| self.include(receiver, module)),
            _ => {}
        }
        Some(Value::Unknown)
    }

    fn receiver_of_commands(&self, receiver: &Value) -> Option<Receiver> {
        match receiver {
            Value::Module(class) if self.vocabulary.methods.contains_key(class) => Some(Receiver::Migration),
            Value::Module(class) if &**class == MIGRATION => Some(Receiver::Direct),
            other => other.as_object::<Receiver>().copied(),
        }
    }

    /// A call on the migration or on a connection.
    fn migration_word(&mut self, this: &Value, receiver: Receiver, message: &Message) -> Option<Value> {
        let command = Command::of(message, self.vocabulary.at.clone());
        if let Some(answer) = self.flow_word(this, receiver, &command).or_else(|| self.ask(receiver, &command)) {
            return Some(answer);
        }
        // Rails does not record it, so it is never turned round.
        if message.method == "truncate" {
            let manner = self.manner();
            self.vocabulary.truncate(&Order { command, receiver, manner });
            return Some(Value::Unknown);
        }
        if Self::is_command(message.method) {
            self.give(command, receiver);
            return Some(Value::Unknown);
        }
        match (METHODS.get(message.method), message.closure()) {
            (Some(Does::Block), Some(block)) => Some(self.call_closure(block, None, Vec::new())),
            (Some(Does::Assured), Some(block)) => {
                let outer = std::mem::replace(&mut self.vocabulary.is_assured, true);
                let value = self.call_closure(block, None, Vec::new());
                self.vocabulary.is_assured = outer;
                Some(value)
            }
            (Some(Does::Unchecked), Some(block)) => {
                let outer = self.vocabulary.migrator.check_foreign_keys(false);
                let value = self.call_closure(block, None, Vec::new());
                self.vocabulary.migrator.check_foreign_keys(outer);
                Some(value)
            }
            (Some(_), _) => None,
            (None, _) => {
                self.lose_unknown_method(&command);
                None
            }
        }
    }

    pub(super) fn ask(&self, receiver: Receiver, command: &Command) -> Option<Value> {
        let reader = &self.vocabulary;
        let answer = statements::answer(&reader.context(receiver), &reader.migrator.catalog, command)?;
        let undecided = &reader.migrator.undecided;
        let subject = command.arguments.first().and_then(Value::text);
        let is_undecided = match &*command.method {
            "tables" | "data_sources" => *undecided != Reach::default(),
            method if method.starts_with("quote") || method == "index_name" => false,
            _ => subject.is_some_and(|name| undecided.includes(name)),
        };
        Some(if is_undecided { Value::Unknown } else { answer })
    }

    /// A question changes nothing, and a block's own calls speak for it.
    fn lose_unknown_method(&mut self, command: &Command) {
        let only_has_block = command.block.is_some() && command.arguments.is_empty();
        if !command.method.ends_with('?') && !only_has_block {
            let cause = Unfollowed::Statement(Reason::unknown_method(&command.method));
            self.vocabulary.lose(cause, command.reach());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_grammar_is_read() {
        assert!(matches!(METHODS.get("safety_assured"), Some(Does::Assured)));
    }
}
