//! Tells a record or a relation that is only named after a model by what it is asked for.

use itertools::Itertools;

use super::state::Walk;
use crate::code::mention::without_sign;
use crate::code::methods::Method;
use crate::code::types::{Ground, ModelIndex, Owners, Shape, Type};
use crate::ruby::tree::{Expr, Node};

/// One column or association may be shared by chance with something that is no model.
const FEWEST_SIGNS: usize = 2;

impl<'a> Walk<'a> {
    /// A surer type for a guessed `receiver`, which is `written` and on which `method` is called.
    pub(super) fn recognised(&mut self, written: &'a Node, method: &'a str, receiver: &Type) -> Option<Type> {
        let Type::Of(shape, owners) = receiver else { return None };
        let (&[model], true) = (&owners.models[..], owners.is_guessed()) else { return None };
        let is_recognised = match (&written.expr, shape) {
            (Expr::Name(name) | Expr::InstanceVariable(name), Shape::Record) => self.is_record_of(name, model, method),
            (Expr::Call(call), Shape::Relation) if owners.ground == Ground::Reached => {
                self.is_relation_of(&call.method, model, method)
            }
            _ => false,
        };
        is_recognised.then(|| Type::Of(*shape, Owners { ground: Ground::Recognised, ..owners.widened() }))
    }

    /// An `invoice` that is asked for its `fees` and its `due_on` is one, if no other model has both.
    fn is_record_of(&mut self, name: &'a str, model: ModelIndex, method: &'a str) -> bool {
        let member = without_sign(method);
        if !self.is_first_pass() {
            return self.asked.contains_key(&(name, model));
        }
        if self.models.has(model, member) {
            self.asked.entry((name, model)).or_default().push(member);
        }
        false
    }

    /// After the first pass, keeps only the variables that are recognised.
    pub(super) fn keep_recognised(&mut self) {
        let models = self.models;
        self.asked.retain(|(_, model), names| {
            let names = names.iter().copied().unique().collect_vec();
            names.len() >= FEWEST_SIGNS && models.is_only_one_with(*model, &names)
        });
    }

    /// Rails' scaffolds, and the gems that load a controller's record, keep an order in `@order` and a list of them in
    /// `@orders`, for `OrdersController` and its views.
    pub(super) fn as_resource(&self, variable: &str, held: Type) -> Type {
        let Some((folder, record)) = &self.around.resource else { return held };
        match held {
            Type::Of(shape, owners)
                if matches!(owners.ground, Ground::Reached | Ground::Guessed)
                    && (variable == record || variable == *folder) =>
            {
                let is_as_named = self.words.meaning(variable) == Some(Type::Of(shape, owners.widened().guessed()));
                Type::Of(shape, if is_as_named { Owners { ground: Ground::Recognised, ..owners } } else { owners })
            }
            other => other,
        }
    }

    /// In `user.posts.where(…)`, only Active Record has the last method. If every `posts` of the app's leads to
    /// one model, the query is that model's.
    fn is_relation_of(&self, association: &str, model: ModelIndex, method: &str) -> bool {
        Method::of(Shape::Relation, method).is_some_and(Method::is_only_of_rails)
            && self.models.only_model_of_collection(association) == Some(model)
    }
}
