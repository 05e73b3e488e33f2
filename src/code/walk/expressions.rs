//! Variables, constants, literals and branches.

use super::members::add_to;
use super::state::Walk;
use crate::code::mention::{Owner, Role};
use crate::code::types::{Shape, Type};
use crate::ruby::demodulize;
use crate::ruby::tree::{Case, Expr, Jump, Logical, Node, Operator, Span};

impl<'a> Walk<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Node]) -> Type {
        let mut last = Type::Nothing;
        for statement in statements {
            let value = self.expression(statement);
            last = if matches!(statement.expr, Expr::Rescue(_)) { last.either(value) } else { value };
        }
        last
    }

    pub(super) fn expression(&mut self, node: &'a Node) -> Type {
        let value = self.type_of(node);
        self.meet(&value);
        value
    }

    fn type_of(&mut self, node: &'a Node) -> Type {
        match &node.expr {
            Expr::Call(call) => self.call(call, node.span),
            Expr::Name(name) => self.name(name, node.span),
            Expr::Constant(written) => self.constant(written, node.span),
            Expr::Itself => self.place.this.clone(),
            Expr::Nil => Type::Nothing,
            Expr::InstanceVariable(name) => {
                self.mention(name, node.span, Role::Variable { scope: None }, &Owner::Other);
                self.as_resource(name, self.variable(name).or_else(|| self.words.guess(name)))
            }
            Expr::Logical { left, operator, right } => {
                let (left, right) = (self.expression(left), self.expression(right));
                if *operator == Logical::And { right } else { left.either(right) }
            }
            Expr::If { condition, then, otherwise } => {
                self.expression(condition);
                self.statements(then).either(self.statements(otherwise))
            }
            Expr::Case(case) => self.case(case),
            Expr::Sequence(statements) | Expr::Rescue(statements) => self.statements(statements),
            Expr::Jump { kind, value } => {
                let value = value.as_ref().map_or(Type::Nothing, |value| self.expression(value));
                if *kind == Jump::Return {
                    self.returned = std::mem::take(&mut self.returned).either(value);
                }
                Type::Nothing
            }
            Expr::Symbol(_) | Expr::Str(_) | Expr::Interpolated { .. } | Expr::Hash(_) => {
                self.names_in(node, &Owner::Unknown, Role::Word);
                Type::Plain
            }
            _ => self.assignment(node).unwrap_or_else(|| {
                self.without_type(node);
                Type::Unknown
            }),
        }
    }

    fn assignment(&mut self, node: &'a Node) -> Option<Type> {
        Some(match &node.expr {
            Expr::AssignInstanceVariable { name, value } => {
                self.mention(name, node.span, Role::Variable { scope: None }, &Owner::Other);
                let held = self.expression(value);
                if self.is_first_pass() {
                    add_to(&mut self.members.variables, name, held.clone());
                }
                held
            }
            Expr::AssignLocal { name, value } => {
                self.mention_local(name, node.span);
                let held = self.expression(value);
                self.assign_local(name, held.clone());
                held
            }
            Expr::AssignEach { names, value } => {
                self.expression(value);
                for name in names {
                    self.mention_local(name, node.span);
                    self.assign_local(name, Type::Unknown);
                }
                Type::Unknown
            }
            Expr::Update { target, operator, value } => self.update(target, operator, value),
            _ => return None,
        })
    }

    fn update(&mut self, target: &'a Node, operator: &Operator, value: &'a Node) -> Type {
        if target.expr.call().is_some_and(|call| &*call.method == "ignored_columns") {
            self.ignored_columns(std::slice::from_ref(value));
            return Type::Unknown;
        }
        let local = if let Expr::Name(name) = &target.expr { Some(&**name) } else { None };
        if let Some(name) = local {
            self.assign_local(name, Type::Nothing);
        }
        let held = self.expression(target).either(self.expression(value));
        let held = if matches!(operator, Operator::Logical(_)) { held } else { held.guessed() };
        if let Some(name) = local {
            self.assign_local(name, held.clone());
        }
        held
    }

    fn without_type(&mut self, node: &'a Node) {
        match &node.expr {
            Expr::Definition(definition) => self.definition(definition),
            Expr::Method(method) => self.method(method),
            Expr::Singleton(body) => self.with_class_methods(|walk| _ = walk.statements(body)),
            // Whoever calls it may give it another `self`.
            Expr::Lambda(block) => {
                _ = self.with_self(self.place.this.guessed(), |walk| walk.block(block, &[], node.span));
            }
            Expr::AssignConstant { name, value } => {
                self.own_constants.insert(self.full_name(name));
                self.expression(value);
            }
            Expr::Splat(value) => _ = self.expression(value),
            Expr::Range(range) => range.low.iter().chain(&range.high).for_each(|end| _ = self.expression(end)),
            Expr::Array(_) => self.names_in(node, &self.owner_of_lists.clone(), Role::Word),
            Expr::Super(Some(nodes)) | Expr::Yield(nodes) | Expr::Other(nodes) => {
                self.statements(nodes);
            }
            _ => {}
        }
    }

    fn case(&mut self, case: &'a Case) -> Type {
        self.statements(case.subject.as_slice());
        let mut value = Type::Nothing;
        for when in &case.branches {
            self.statements(&when.patterns);
            value = value.either(self.statements(&when.body));
        }
        value.either(self.statements(&case.otherwise))
    }

    fn name(&mut self, name: &'a str, at: Span) -> Type {
        match self.local(name).cloned() {
            Some(held) => {
                self.mention_local(name, at);
                held.or_else(|| self.words.guess(name))
            }
            None => self.call_without_arguments(name, at),
        }
    }

    fn constant(&mut self, written: &str, at: Span) -> Type {
        let lexical = self.nesting.iter().rev().map(|nest| &*nest.name);
        let scopes = lexical.chain(self.nesting.last().and_then(|nest| nest.superclass.as_deref()));
        if let Some(model) = self.constants.model(self.models, written, scopes, &self.own_constants) {
            let class = self.models.class(model);
            self.mention(demodulize(written), at, Role::Constant, &Owner::of(&class));
            return class;
        }
        // `Order::STATES` uses `Order`.
        let outer = written.rfind(':').map(|colon| &written[..colon - 1]).filter(|outer| !outer.is_empty());
        let is_in_model = outer.is_some_and(|outer| self.constant(outer, at).is(Shape::Class));
        let is_class = demodulize(written).contains(char::is_lowercase);
        if is_class && !is_in_model { Type::Plain } else { Type::Unknown }
    }
}
