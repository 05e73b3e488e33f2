//! Finds a migration's class, with its `Migration[x.y]` and its methods, and runs its way up.

use std::rc::Rc;

use super::setup::MIGRATION;
use super::state::{Reader, Rollback};
use crate::app::Version;
use crate::document::RiskKind;
use crate::limits::{EVALUATION_STEPS, NESTING};
use crate::migrations::gap::{Reach, Unfollowed};
use crate::migrations::history::name_in_path;
use crate::migrations::risk::Finding;
use crate::migrations::subject::Subject;
use crate::ruby::tree::{Expr, Side, Span};
use crate::ruby::{Body, Defined, Evaluator, File, FullName, Message, Methods, Value};
use crate::text::words;

const WAYS_UP: [&str; 2] = ["change", "up"];
const MIXING_IN: [&str; 3] = ["include", "extend", "prepend"];

/// What `ActiveRecord::Migration[x.y]` gives.
pub(super) struct Compatibility(pub Version);

/// What a class inherits from, at the top of the app's own classes.
enum Base {
    Versioned(Version),
    /// `ActiveRecord::Migration` itself.
    Bare,
}

impl Evaluator<'_, Reader<'_>> {
    pub(super) fn migrate(&mut self) {
        let reader = &mut self.vocabulary;
        let file = match reader.loader.open(&reader.at.file) {
            Ok(file) => file,
            Err(error) => return reader.lose(Unfollowed::UnreadableFile(error), Reach::Anything),
        };
        if let Some(line) = file.program.error {
            reader.at.line = line;
            reader.raise("The file has a syntax error.".into(), None);
            return reader.lose(Unfollowed::SyntaxError, Reach::of(words(file.program.text())));
        }
        self.namespaces.add_files(&reader.loader.setup.files);
        self.namespaces.add_files(std::slice::from_ref(&file));
        if self.afresh(EVALUATION_STEPS, |ruby| ruby.load_and_run(&file)).passed_limit {
            self.vocabulary.lose(Unfollowed::PassesLimit, Reach::Anything);
        }
        self.vocabulary.migrator.commit();
    }

    fn load_and_run(&mut self, file: &Rc<File>) {
        self.run_file(file);
        self.vocabulary.at.line = 1;
        let Some(class) = self.class_of(file) else { return };
        self.reach_class(&class);
        let base = self.base_of(&class);
        match &base {
            Some(base) => self.vocabulary.take_rules(base),
            None => self.vocabulary.lose(Unfollowed::UnknownSuperclass, Reach::of(words(file.program.text()))),
        }
        self.load(&class);
        let this = Value::Module(class.clone());
        self.vocabulary.is_loading = false;
        let own_answer =
            self.own_method(&this, &mut Message::new("disable_ddl_transaction", Vec::new(), Span::default()));
        let wants_one = own_answer.map_or(self.vocabulary.has_transaction, |answer| answer.truth() == Some(false));
        if wants_one && self.vocabulary.loader.setup.has_transactions {
            self.vocabulary.migrator.begin();
        }
        let has_way_up = WAYS_UP.into_iter().any(|method| !self.methods_of(&class, method).is_empty());
        // Rails calls `migrate`, which a class may have of its own.
        let mut migrate = Message::new("migrate", vec![Value::symbol("up")], Span::default());
        if has_way_up {
            self.go_up(&this);
        } else if self.own_method(&this, &mut migrate).is_none()
            && base.is_some()
            && self.has_idle_methods(&class, file)
        {
            self.vocabulary.lose(Unfollowed::NoWayUp, Reach::default());
        }
    }

    /// Of a class with no way up that we know of. An empty one, or one with only `down`, is no slip.
    fn has_idle_methods(&mut self, class: &FullName, file: &File) -> bool {
        let may_get_one = words(file.program.text()).any(|word| WAYS_UP.contains(&word) || MIXING_IN.contains(&word));
        let has_methods =
            |side| self.namespaces.methods(class, side).is_some_and(|methods| methods.has_other_than("down"));
        !may_get_one && [Side::Instance, Side::Singleton].into_iter().any(has_methods)
    }

    /// Runs `change`, or else `up`, or `down` when it is being reverted.
    pub(super) fn go_up(&mut self, this: &Value) {
        let outer = std::mem::replace(&mut self.vocabulary.rollback, Rollback::Inverts);
        if self.own_method(this, &mut Message::new("change", Vec::new(), Span::default())).is_none() {
            self.vocabulary.rollback = Rollback::IsWritten;
            self.run_written_direction(this);
        }
        self.vocabulary.rollback = outer;
    }

    /// The class that Rails takes for the file's name.
    fn class_of(&mut self, file: &File) -> Option<FullName> {
        let app = self.vocabulary.app;
        let expected = app.config.inflector.camelize(name_in_path(&file.path));
        let own: Vec<FullName> = self.namespaces.subclasses().to_vec();
        let is_here = |ruby: &Self, name: &str| {
            ruby.namespaces.defining_body(name).is_some_and(|body| body.scope.file.path == file.path)
        };
        if let Some(class) = own.iter().find(|name| ***name == *expected && is_here(self, name)) {
            return Some(class.clone());
        }
        let other = own.into_iter().find(|name| is_here(self, name) && self.base_of(name).is_some());
        // An inflection that we could not read may be what gives it that name.
        let may_be_inflected = other.as_ref().is_some_and(|other| other.eq_ignore_ascii_case(&expected));
        if !may_be_inflected || app.unread.is_empty() {
            if let Some(class) = &other {
                self.reach_class(class);
            }
            let message = format!("The file does not define the class {expected}, which Rails takes from its name.");
            self.vocabulary.raise(message, Some(format!("Name the class {expected}, or rename the file.")));
        }
        other
    }

    fn reach_class(&mut self, class: &str) {
        if let Some(Body { definition, scope }) = self.namespaces.defining_body(class) {
            self.vocabulary.at.line = scope.file.program.line(definition.span.start);
        }
    }

    fn base_of(&mut self, class: &FullName) -> Option<Base> {
        let mut class = class.clone();
        for _ in 0..NESTING {
            let Body { definition, scope } = self.namespaces.defining_body(&class)?;
            let frame = self.frame(Value::Main, scope.outer_scope());
            class = match self.evaluate(definition.superclass.as_ref()?, &frame) {
                Value::Module(name) if &*name == MIGRATION => return Some(Base::Bare),
                Value::Module(name) if &*name == "ActiveRecord::Migration::Current" => {
                    return Some(Base::Versioned(self.vocabulary.running_rails()));
                }
                Value::Module(name) => name,
                other => return other.as_object::<Compatibility>().map(|versioned| Base::Versioned(versioned.0)),
            };
        }
        None
    }

    /// Makes it a migration, if it is one, so that it can be run or reverted by another.
    pub(super) fn load_other(&mut self, class: &FullName) -> bool {
        if !self.vocabulary.methods.contains_key(class) {
            if self.base_of(class).is_none() {
                return false;
            }
            self.gather_methods(class);
        }
        true
    }

    /// Runs its class body.
    fn load(&mut self, class: &FullName) {
        self.gather_methods(class);
        for body in self.namespaces.bodies(class) {
            self.run_body(&body);
        }
    }

    /// Rails sends a migration's class methods to its instance and back, so both kinds are found on one object.
    fn gather_methods(&mut self, class: &FullName) {
        let mut owners = vec![class.clone()];
        owners.extend(self.namespaces.ancestors(class).iter().cloned());
        let of_all = self.vocabulary.loader.setup.mixins.iter().map(String::as_str).chain([MIGRATION]);
        for written in of_all {
            owners.extend(self.namespaces.find(written.trim_start_matches("::")));
        }
        let mut sets = Vec::new();
        for owner in &owners {
            sets.push(Rc::new(self.methods_given_on_inclusion(owner)));
            let sides = [Side::Instance, Side::Singleton];
            sets.extend(sides.into_iter().filter_map(|side| self.namespaces.methods(owner, side).cloned()));
        }
        self.vocabulary.methods.insert(class.clone(), sets);
    }

    fn methods_given_on_inclusion(&self, module: &str) -> Methods {
        let mut methods = Methods::default();
        for Body { definition, scope } in self.namespaces.bodies(module) {
            let calls = definition.body.iter().filter_map(|statement| statement.expr.call());
            for block in calls.filter(|call| &*call.method == "included").filter_map(|call| call.written_block()) {
                methods.add(&block.body, Side::Instance, &scope);
            }
        }
        methods
    }

    /// Runs a concern's `included` blocks on the migration.
    pub(super) fn include(&mut self, this: &Value, module: &Value) {
        let Value::Module(module) = module else { return };
        for Body { definition, scope } in self.namespaces.bodies(module) {
            let frame = self.frame(this.clone(), scope);
            for statement in &definition.body {
                let Expr::Call(call) = &statement.expr else { continue };
                if let Some(block) = call.written_block().filter(|_| &*call.method == "included") {
                    self.run_block(block, &frame, Vec::new());
                }
            }
        }
    }

    pub(super) fn methods_of(&mut self, owner: &FullName, name: &str) -> Vec<Defined> {
        match self.vocabulary.methods.get(owner) {
            Some(sets) => sets.iter().filter_map(|methods| methods.get(name).cloned()).collect(),
            None => self.namespaces.singleton_methods(owner, name),
        }
    }
}

impl Reader<'_> {
    fn take_rules(&mut self, base: &Base) {
        let locked = self.app.gems.rails_version();
        match (base, locked) {
            (Base::Versioned(version @ Version(major, minor)), Some(locked)) if *version > locked => {
                let message = format!("The app's Rails is older than {major}.{minor}, and has no such migrations.");
                self.raise(message, Some(format!("Inherit from {MIGRATION}[{}.{}].", locked.0, locked.1)));
            }
            (Base::Versioned(version), _) => self.rules = *version,
            (Base::Bare, Some(locked)) if locked >= Version(5, 1) => {
                let message = format!("Rails refuses a migration that inherits from {MIGRATION} with no version.");
                self.raise(message, Some(format!("Inherit from {MIGRATION}[4.2], or the Rails it was written for.")));
                self.rules = Version(4, 2);
            }
            (Base::Bare, _) => self.rules = self.rules.min(Version(4, 2)),
        }
    }

    /// Says that the migration as a whole raises.
    pub(super) fn raise(&mut self, message: String, fix: Option<String>) {
        let finding = Finding { kind: RiskKind::FailingMigration, message, fix };
        self.migrator.report(finding, &self.at, Subject::default(), false);
    }
}
