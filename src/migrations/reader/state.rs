//! What is known while one migration is evaluated.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::loader::Loader;
use crate::app::{App, Environment, Version};
use crate::catalog::Position;
use crate::dump::statements::Context;
use crate::migrations::command::Command;
use crate::migrations::gap::{Reach, Unfollowed};
use crate::migrations::migrator::{Manner, Migrator};
use crate::migrations::risks::Copying;
use crate::ruby::tree::Span;
use crate::ruby::{Evaluator, Frame, FullName, Methods, Value, Vocabulary};

/// What a command is sent to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Receiver {
    /// It keeps the defaults of its `Migration[x.y]`.
    Migration,
    /// Its `connection`, which has the defaults of the Rails that runs it.
    Connection,
    /// `ActiveRecord::Base.connection`, of which a rollback hears nothing.
    Direct,
}

/// A command, and how it was given.
#[derive(Clone)]
pub(super) struct Order {
    pub command: Command,
    pub receiver: Receiver,
    pub manner: Manner,
}

/// What a rollback makes of the code that is running.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rollback {
    /// It is in `change`, and each command is turned round.
    Inverts,
    /// The way down is written out, or left out on purpose.
    IsWritten,
}

pub(super) struct Reader<'a> {
    pub app: &'a App<'a>,
    pub loader: &'a Loader<'a>,
    pub migrator: Migrator,
    environment: Environment,
    /// The call in the migration's own file that was last made.
    pub at: Position,
    /// The x.y of its `Migration[x.y]`.
    pub rules: Version,
    pub has_transaction: bool,
    /// Its class body is being run, and not yet its `change` or `up`.
    pub is_loading: bool,
    pub rollback: Rollback,
    pub is_assured: bool,
    pub is_reverting: bool,
    /// Inside `revert`, the commands wait here, to be run last first.
    pub recorded: Option<Vec<Order>>,
    /// How many loops over rows the running code is in.
    pub row_loops: usize,
    /// The calls on the `t` of the `create_table` whose block is running.
    pub table_calls: Vec<Order>,
    /// Of each migration class that has been met, the sets of methods that it has, the one that wins first.
    pub methods: FxHashMap<FullName, Vec<Rc<Methods>>>,
    pub required: FxHashSet<String>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        app: &'a App<'a>,
        loader: &'a Loader<'a>,
        mut migrator: Migrator,
        path: &str,
        environment: Environment,
    ) -> Self {
        migrator.copying = Copying::of(&app.gems);
        Self {
            app,
            loader,
            migrator,
            environment,
            at: Position::start_of(path),
            rules: app.gems.rails_version().unwrap_or(Version::NEWEST_RAILS),
            has_transaction: true,
            is_loading: true,
            rollback: Rollback::IsWritten,
            is_assured: false,
            is_reverting: false,
            recorded: None,
            row_loops: 0,
            table_calls: Vec::new(),
            methods: FxHashMap::default(),
            required: FxHashSet::default(),
        }
    }

    /// What a helper in another file does is put down to the line that calls it.
    pub(super) fn reach_call(&mut self, span: Span, frame: &Frame) {
        if frame.scope.file.path == self.at.file && span != Span::default() {
            self.at.line = frame.line(span);
        }
    }

    pub(super) fn environment_word(&mut self, receiver: &Value, method: &str) -> Option<Value> {
        let answer = self.environment.answer(receiver, method)?;
        self.migrator.depends_on_environment = true;
        Some(answer)
    }

    pub(super) fn running_rails(&self) -> Version {
        self.app.gems.rails_version().unwrap_or(Version::NEWEST_RAILS.max(self.rules))
    }

    pub(super) fn context(&self, receiver: Receiver) -> Context<'a> {
        let rules = if receiver == Receiver::Migration { self.rules } else { self.running_rails() };
        let (engine, running) = (self.migrator.catalog.engine(), self.running_rails());
        Context { engine, config: &self.app.config, rules, states_rules: true, running, is_migration: true }
    }

    pub(super) fn lose(&mut self, cause: Unfollowed, reach: Reach) {
        self.migrator.lose(self.at.clone(), cause, reach);
    }
}

impl<'a> Evaluator<'_, Reader<'a>>
where
    Reader<'a>: Vocabulary,
{
    pub(super) fn manner(&self) -> Manner {
        let is_assured = self.vocabulary.is_assured;
        Manner { is_conditional: self.is_conditional(), is_assured, is_rescued: self.is_rescued(), is_made_safe: false }
    }
}
