//! `include` and `extend`, with concerns and with plain hooks.

use std::rc::Rc;

use super::{Evaluator, Frame};
use crate::models::registry::{Methods, Scope};
use crate::models::value::Value;
use crate::ruby::{Call, Node};

impl Evaluator<'_> {
    pub(super) fn include(&mut self, class: usize, module: &Rc<str>, conditional: bool) {
        if self.classes.lineage(class).any(|class| class.included.contains(module)) {
            return;
        }
        self.classes.all[class].included.push(module.clone());
        let bodies = self.registry.bodies(module);
        for (definition, scope) in &bodies {
            self.concern_parts(
                class,
                &definition.body,
                &mut Frame::new(module.clone(), scope.clone(), conditional),
                false,
            );
        }
        if let Some(name) = self.registry.exists(&format!("{module}::ClassMethods")) {
            self.gain_methods(class, &name);
        }
        for (definition, scope) in &bodies {
            self.concern_parts(
                class,
                &definition.body,
                &mut Frame::new(module.clone(), scope.clone(), conditional),
                true,
            );
        }
        self.classes.all[class].instance_methods.extend(self.registry.methods(module, false).cloned());
        self.hook(module, "included", class, conditional);
        self.hook(module, "prepended", class, conditional);
    }

    /// A concern first brings in the concerns that it includes and its class methods, and then runs its `included`.
    pub(super) fn concern_parts(&mut self, class: usize, body: &[Node], frame: &mut Frame, included: bool) {
        let on_module = |call: &&Call| call.receiver.is_none();
        for call in body.iter().filter_map(|node| node.expr.call()).filter(on_module) {
            match (&*call.method, &call.block, included) {
                ("include" | "prepend", _, false) => {
                    for dependency in self.list(&call.arguments, frame).into_iter().flatten().rev() {
                        if let Value::Module(dependency) = dependency {
                            self.deeper(|this| this.include(class, &dependency, frame.conditional));
                        }
                    }
                }
                ("class_methods", Some(block), false) => self.gain_defined(class, &block.body, false, &frame.scope),
                ("included" | "prepended", Some(block), true) => {
                    let name = self.classes.all[class].name.clone();
                    self.gain_defined(class, &block.body, true, &frame.scope);
                    let mut inner = Frame::new(name.clone(), frame.scope.clone(), frame.conditional);
                    self.run_block(block, vec![Value::Module(name)], &mut inner);
                }
                _ => {}
            }
        }
    }

    pub(super) fn extend(&mut self, class: usize, module: &Rc<str>, conditional: bool) {
        self.gain_methods(class, module);
        self.hook(module, "extended", class, conditional);
    }

    /// Makes a module's methods class methods.
    fn gain_methods(&mut self, class: usize, module: &Rc<str>) {
        for owner in self.registry.ancestors(module).iter().rev().chain([module]) {
            self.classes.all[class].extended.extend(self.registry.methods(owner, false).cloned());
        }
    }

    /// Makes the methods that a block defines class methods.
    pub(super) fn gain_defined(&mut self, class: usize, body: &[Node], singleton: bool, scope: &Rc<Scope>) {
        let mut methods = Methods::default();
        methods.add(body, singleton, scope);
        self.classes.all[class].extended.extend((!methods.is_empty()).then(|| Rc::new(methods)));
    }
}
