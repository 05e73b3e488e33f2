//! What is known at a point in a file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::members::{Elsewhere, Members};
use crate::code::constants::Constants;
use crate::code::mention::{Interest, Mention, Owner, Role, without_sign};
use crate::code::models::Models;
use crate::code::telling_words::TellingWords;
use crate::code::types::{ModelIndex, Owners, Type};
use crate::ruby::tree::{Program, Span};
use crate::text::narrow;

/// What is known of the whole app.
pub(in crate::code) struct Known<'a> {
    pub models: Models<'a>,
    pub constants: Constants<'a>,
    pub words: TellingWords,
}

/// What a file has from outside itself.
#[derive(Default)]
pub(in crate::code) struct Surroundings<'a> {
    /// The models that it is about.
    pub topics: &'a [Owners],
    /// For a view, its controller's members and those that the controller inherits.
    pub inherited: Vec<&'a Members>,
    /// For a controller or its view, the plural and the singular of its name.
    pub resource: Option<(&'a str, String)>,
    /// For a partial, the local that has its record.
    pub local: Option<(&'a str, Type)>,
    /// Without it, the walk knows only what the file itself says, and so never waits for another.
    pub elsewhere: Option<&'a dyn Elsewhere>,
}

/// By the name of a variable or a method and the model that it is named after, the columns and associations of that
/// model which the file asks it for.
pub(super) type Asked<'a> = FxHashMap<(&'a str, ModelIndex), Vec<&'a str>>;

/// A class or a module around the code.
pub(super) struct Nest {
    pub name: String,
    /// As it is written.
    pub superclass: Option<String>,
}

/// What the innermost class or method makes of the code in it.
#[derive(Clone)]
pub(super) struct Place {
    pub this: Type,
    /// What `self` is in a `def`: a record, or the class inside `class << self`.
    pub in_methods: Type,
    /// The record that a serializer, a decorator or a policy is for.
    pub wrapped: Type,
    /// Whose methods are defined here.
    pub definer: Owner,
    /// Inside a class, and in no method.
    pub is_in_body: bool,
    /// Tells the locals of one method or lambda from another's.
    pub scope: u32,
}

pub(in crate::code) struct Walk<'a> {
    pub(super) models: &'a Models<'a>,
    pub(super) constants: &'a Constants<'a>,
    pub(super) words: &'a TellingWords,
    pub(super) program: &'a Program,
    pub(super) interest: Interest<'a>,
    pub(super) around: Surroundings<'a>,
    /// The innermost last, as are the locals.
    pub(super) nesting: Vec<Nest>,
    pub(super) place: Place,
    pub(super) locals: Vec<(&'a str, Type)>,
    /// The locals that come to hold something else, each by the place of its name where it is first assigned.
    unsteady: FxHashSet<*const u8>,
    /// What the method's `return`s have given so far.
    pub(super) returned: Type,
    /// Whose names the symbols of an array are, where nothing else tells.
    pub(super) owner_of_lists: Owner,
    pub(super) members: Members,
    pub(super) asked: Asked<'a>,
    /// Whether anything so far has been a model's for more than its name. Only then can the file make a claim.
    has_met_model: bool,
    /// How many methods and lambdas have begun.
    scopes: u32,
    /// The full names of the constants that the file defines.
    pub(super) own_constants: FxHashSet<String>,
    pub(super) mentions: Vec<Mention>,
}

impl<'a> Walk<'a> {
    pub(in crate::code) fn new(known: &'a Known<'a>, program: &'a Program, around: Surroundings<'a>) -> Self {
        let (this, in_methods, wrapped) = Default::default();
        Self {
            models: &known.models,
            constants: &known.constants,
            words: &known.words,
            program,
            interest: Interest::Types,
            locals: around.local.iter().cloned().collect(),
            around,
            nesting: Vec::new(),
            place: Place { this, in_methods, wrapped, definer: Owner::Unknown, is_in_body: false, scope: 0 },
            unsteady: FxHashSet::default(),
            returned: Type::Nothing,
            owner_of_lists: Owner::Unknown,
            members: Members::default(),
            asked: Asked::default(),
            has_met_model: false,
            scopes: 0,
            own_constants: FxHashSet::default(),
            mentions: Vec::new(),
        }
    }

    pub(in crate::code) fn members(mut self) -> Members {
        self.statements(&self.program.statements);
        self.members
    }

    /// A method may use what a later one assigns or gives, so the file is gone through for the types first. Claims come
    /// with the definitions.
    pub(in crate::code) fn mentions(mut self, interest: Interest<'a>) -> Vec<Mention> {
        let wants_claims = matches!(interest, Interest::Claims);
        self.interest = if wants_claims { Interest::Definitions } else { Interest::Types };
        self.statements(&self.program.statements);
        self.keep_recognised();
        if !wants_claims || self.has_met_model || !self.asked.is_empty() {
            self.interest = interest;
            self.locals = self.around.local.iter().cloned().collect();
            self.statements(&self.program.statements);
        }
        self.mentions
    }

    pub(super) fn is_first_pass(&self) -> bool {
        matches!(self.interest, Interest::Types | Interest::Definitions)
    }

    pub(super) fn meet(&mut self, value: &Type) {
        self.has_met_model |= value.owners().is_some_and(|owners| !owners.is_guessed());
    }

    /// Notes a name on the first line within `at` that has it.
    pub(super) fn mention(&mut self, name: &str, at: Span, role: Role, owner: &Owner) {
        if self.interest.wants(name, role) {
            let name = without_sign(name);
            let offset = self.program.slice(at).find(name).unwrap_or(0);
            let line = self.program.line(at.start + narrow(offset));
            self.mentions.push(Mention { name: name.into(), line, role, owner: owner.clone() });
        }
    }

    /// What an instance variable holds, by this file or else by one that it inherits from.
    pub(super) fn variable(&self, name: &str) -> Type {
        let mut all = std::iter::once(&self.members).chain(self.around.inherited.iter().copied());
        all.find_map(|members| members.variables.get(name)).cloned().unwrap_or_default()
    }

    /// What an inherited method gives.
    pub(super) fn inherited_result(&self, method: &str) -> Type {
        self.around.inherited.iter().find_map(|members| members.result(method)).unwrap_or_default()
    }

    pub(super) fn mention_local(&mut self, name: &str, at: Span) {
        self.mention(name, at, Role::Variable { scope: Some(self.place.scope) }, &Owner::Other);
    }

    pub(super) fn local(&self, name: &str) -> Option<&Type> {
        self.locals.iter().rfind(|(own, _)| *own == name).map(|(_, held)| held)
    }

    /// A second assignment may be in a branch, so the variable holds the one or the other. It may be in a loop too, so
    /// one that changes its model is never sure.
    pub(super) fn assign_local(&mut self, name: &'a str, value: Type) {
        let Some((first, held)) = self.locals.iter_mut().rfind(|(own, _)| *own == name) else {
            let is_unsteady = self.unsteady.contains(&name.as_ptr());
            return self.locals.push((name, if is_unsteady { value.guessed() } else { value }));
        };
        let was_sure = held.owners().is_some_and(|owners| !owners.is_guessed());
        *held = std::mem::take(held).either(value);
        if was_sure && held.owners().is_none_or(Owners::is_guessed) {
            self.unsteady.insert(first.as_ptr());
        }
    }

    /// Runs code that has another `self`, and is no class body.
    pub(super) fn with_self<T>(&mut self, this: Type, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer_self = std::mem::replace(&mut self.place.this, this);
        let was_in_body = std::mem::replace(&mut self.place.is_in_body, false);
        self.scopes += 1;
        let outer_scope = std::mem::replace(&mut self.place.scope, self.scopes);
        let result = run(self);
        (self.place.this, self.place.is_in_body, self.place.scope) = (outer_self, was_in_body, outer_scope);
        result
    }
}
