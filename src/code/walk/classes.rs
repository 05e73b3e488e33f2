//! Classes, modules and methods.

use super::members::{Members, add_to};
use super::state::{Nest, Place, Walk};
use crate::code::mention::{Interest, Owner, Role};
use crate::code::types::{Ground, Owners, Shape, Type};
use crate::ruby::demodulize;
use crate::ruby::tree::{Definition, Expr, Method, Side, Span};

/// A class whose name ends so is for the model that the rest names.
const WRAPPERS: [&str; 8] =
    ["Serializer", "Decorator", "Presenter", "Policy", "Blueprint", "Resource", "Type", "Entity"];

impl<'a> Walk<'a> {
    /// Of a constant that is defined here.
    pub(super) fn full_name(&self, written: &str) -> String {
        match (written.strip_prefix("::"), self.nesting.last()) {
            (None, Some(outer)) => format!("{}::{written}", outer.name),
            (absolute, _) => absolute.unwrap_or(written).into(),
        }
    }

    pub(super) fn definition(&mut self, definition: &'a Definition) {
        self.statements(definition.superclass.as_slice());
        let name = self.full_name(&definition.name);
        let superclass = definition.superclass.as_ref().and_then(|node| match &node.expr {
            Expr::Constant(written) => Some(written.trim_start_matches("::").to_owned()),
            _ => None,
        });
        if let Some(written) = &superclass {
            self.inherit(written);
        }
        let inside = self.place_inside(&name, definition);
        self.meet(&inside.this);
        self.meet(&inside.wrapped);
        if self.models.with_class(&name).is_some() {
            self.mention(demodulize(&name), definition.span, Role::Constant, &inside.definer);
        }
        let (outer_place, outer_locals) =
            (std::mem::replace(&mut self.place, inside), std::mem::take(&mut self.locals));
        self.own_constants.insert(name.clone());
        self.nesting.push(Nest { name, superclass });
        self.statements(&definition.body);
        self.nesting.pop();
        (self.place, self.locals) = (outer_place, outer_locals);
    }

    /// Takes note of a superclass or a module.
    pub(super) fn inherit(&mut self, written: &str) {
        if !self.is_first_pass() {
            return;
        }
        let nested = self.nesting.iter().rev().map(|nest| format!("{}::{written}", nest.name));
        let names: Vec<String> = nested.chain([written.trim_start_matches("::").into()]).collect();
        let own = Members { ancestors: vec![names], ..Members::default() };
        self.around.inherited.extend(self.around.elsewhere.into_iter().flat_map(|elsewhere| own.inherited(elsewhere)));
        self.members.ancestors.extend(own.ancestors);
    }

    fn place_inside(&self, name: &str, definition: &Definition) -> Place {
        let of_class_methods = || {
            let concern = name.strip_suffix("::ClassMethods").and_then(|concern| self.models.including(concern));
            concern.or_else(|| self.models.extending(name))
        };
        let model = || self.models.with_class(name).map(|model| Owners::of(&[model]));
        let of_records = model().or_else(|| self.models.including(name)).map(|owners| (Shape::Record, owners));
        let Some((shape, owners)) = of_records.or_else(|| Some((Shape::Class, of_class_methods()?))) else {
            let (wrapped, definer) = if definition.is_class {
                (self.wrapped_by(name), Owner::Other)
            } else {
                (Type::Unknown, Owner::Unknown)
            };
            return Place {
                this: Type::Unknown,
                in_methods: Type::Unknown,
                wrapped,
                definer,
                is_in_body: true,
                scope: 0,
            };
        };
        // What the base class of many models says of an attribute is often meant for only some of them.
        let is_base_class = definition.is_class && model().is_none() && owners.models.len() > 1;
        let of_self = if is_base_class { owners.guessed() } else { owners.clone() };
        Place {
            this: Type::Of(Shape::Class, of_self.clone()),
            in_methods: Type::Of(shape, of_self),
            wrapped: Type::Unknown,
            definer: Owner::Models(owners),
            is_in_body: true,
            scope: 0,
        }
    }

    /// `Api::OrderSerializer` is for orders. Any other class may be for what its file is about.
    fn wrapped_by(&self, class: &str) -> Type {
        let subject = WRAPPERS.iter().find_map(|ending| class.strip_suffix(ending)).unwrap_or_default();
        let mut endings = std::iter::once(subject).chain(subject.match_indices("::").map(|(at, _)| &subject[at + 2..]));
        let named = endings
            .find_map(|name| self.models.with_class(name))
            .map(|model| Owners::of(&[model]).no_surer_than(Ground::Recognised));
        named
            .or_else(|| self.around.topics.last().cloned())
            .map_or(Type::Unknown, |owners| Type::Of(Shape::Record, owners))
    }

    pub(super) fn with_class_methods(&mut self, run: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.place.in_methods, self.place.this.clone());
        run(self);
        self.place.in_methods = outer;
    }

    pub(super) fn method(&mut self, method: &'a Method) {
        self.note_method(method);
        let Some(code) = method.code().filter(|_| self.may_be_of_interest(method.span)) else { return };
        let this = match method.side {
            // A concern's own methods are not its models'.
            Side::Singleton if self.is_in_module() => Type::Unknown,
            Side::Singleton => self.place.this.as_a(Shape::Class),
            Side::Instance => self.place.in_methods.clone(),
        };
        let is_class_method = this.is_query();
        let outer = (std::mem::take(&mut self.locals), std::mem::replace(&mut self.returned, Type::Nothing));
        // Pundit asks a policy for the names that its record's form may send.
        let lists = if method.name.starts_with("permitted_attributes") {
            Owner::of(&self.place.wrapped)
        } else {
            Owner::Unknown
        };
        let outer_lists = std::mem::replace(&mut self.owner_of_lists, lists);
        let last = self.with_self(this, |walk| walk.block(code, &[], method.span));
        let result = last.either(std::mem::take(&mut self.returned));
        (self.locals, self.returned) = outer;
        self.owner_of_lists = outer_lists;
        if self.is_first_pass() {
            let methods = if is_class_method { &mut self.members.class_methods } else { &mut self.members.methods };
            add_to(methods, &method.name, result);
        }
    }

    /// The heredoc of a method of one line is below it.
    fn may_be_of_interest(&self, code: Span) -> bool {
        let Interest::Names { lines, .. } = self.interest else { return true };
        let (first, last) = (self.program.line(code.start), self.program.line(code.end));
        let next = lines.get(lines.partition_point(|line| *line < first));
        next.is_some_and(|line| *line <= last || first == last)
    }

    fn is_in_module(&self) -> bool {
        self.nesting
            .last()
            .is_some_and(|nest| nest.superclass.is_none() && self.models.with_class(&nest.name).is_none())
    }
}
