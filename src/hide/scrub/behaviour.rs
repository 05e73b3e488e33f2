//! A visible model's scopes, validations, callbacks and attributes.

use super::shared::{Reveals, any_reveals, scrub_source};
use crate::document::rails::{Attribute, Callback, Delegation, Options, Scope, StateMachine, Stored, Validation};
use crate::hide::secrets::Secrets;

pub(super) struct Judge<'a> {
    /// For the names of its table's own parts.
    pub in_names: Reveals<'a>,
    pub secrets: &'a Secrets,
}

impl Judge<'_> {
    /// Ruby may speak of any table.
    pub(super) fn in_code(&self, text: &str) -> bool {
        (self.in_names)(text) || self.secrets.are_in(text)
    }

    fn scrub_options(&self, options: &mut Options) {
        options.retain(|key, _| !self.in_code(key));
        // Without its `scope:` or its `if:`, a validation would seem to say more than it does.
        for value in options.values_mut().filter(|value| matches!(value, Stored::Text(ruby) if self.in_code(ruby))) {
            *value = Stored::Text("…".into());
        }
    }

    /// One whose body tells something keeps its name, so that nobody takes the model for unscoped.
    pub(super) fn keep_scope(&self, Scope { body, name, source, conditional: _, r#macro: _ }: &mut Scope) -> bool {
        body.take_if(|body| self.in_code(body));
        scrub_source(source, self.secrets);
        !self.in_code(name)
    }

    pub(super) fn keep_validation(&self, validation: &mut Validation) -> bool {
        let Validation { attributes, kind, method, options, source, conditional: _, r#macro: _ } = validation;
        let had_attributes = !attributes.is_empty();
        attributes.retain(|name| !(self.in_names)(name));
        self.scrub_options(options);
        scrub_source(source, self.secrets);
        (!had_attributes || !attributes.is_empty())
            && !any_reveals(method.iter().chain([&*kind]), &|text| self.in_code(text))
    }

    pub(super) fn keep_callback(&self, callback: &mut Callback) -> bool {
        let Callback { method, options, source, conditional: _, r#macro: _, on: _ } = callback;
        self.scrub_options(options);
        scrub_source(source, self.secrets);
        !any_reveals(&*method, &|text| self.in_code(text))
    }

    pub(super) fn keep_attribute(&self, Attribute { column, name, source, r#macro: _ }: &mut Attribute) -> bool {
        scrub_source(source, self.secrets);
        !any_reveals(column.iter().chain([&*name]), self.in_names)
    }

    pub(super) fn keep_delegation(&self, Delegation { methods, prefix, source, to }: &mut Delegation) -> bool {
        methods.retain(|method| !self.in_code(&format!("{to} {method}")));
        scrub_source(source, self.secrets);
        !methods.is_empty() && !any_reveals(&*prefix, &|text| self.in_code(text))
    }

    pub(super) fn keep_state_machine(&self, machine: &mut StateMachine) -> bool {
        let StateMachine { column, events, initial, source, states, r#macro: _, partial: _ } = machine;
        for names in [events, states] {
            names.retain(|name| !self.in_code(name));
        }
        initial.take_if(|name| self.in_code(name));
        scrub_source(source, self.secrets);
        !(self.in_names)(column)
    }
}
