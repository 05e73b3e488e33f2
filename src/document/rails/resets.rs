//! The calls that take back what a model has so far: `clear_validators!`, `reset_callbacks` and `default_scopes =`.

use super::behaviour::{Callback, Scope, Validation};

sparse! {
    struct Reset {
        /// The event of some callbacks, such as `save`; `validate` for validations; or `default_scopes`.
        chain: String,
        /// Only the running app knows what it takes back.
        conditional: bool,
    }
}

/// A declaration that a later call may take back.
pub(crate) trait Resettable {
    fn chain(&self) -> &str;
    fn make_conditional(&mut self);
}

impl Reset {
    pub(crate) const VALIDATIONS: &str = "validate";
    pub(crate) const DEFAULT_SCOPES: &str = "default_scopes";

    pub(crate) fn apply<T: Resettable>(&self, declared: &mut Vec<T>) {
        declared.retain(|own| self.conditional || own.chain() != self.chain);
        declared.iter_mut().filter(|own| own.chain() == self.chain).for_each(T::make_conditional);
    }
}

/// Adds what a subclass declares to what it leaves of the inherited.
pub(crate) fn inherit<T: Resettable + Clone>(inherited: &mut Vec<T>, resets: &[Reset], added: &[T]) {
    for reset in resets {
        reset.apply(inherited);
    }
    inherited.extend_from_slice(added);
}

impl Resettable for Callback {
    /// `after_create_commit` is one of `commit`.
    fn chain(&self) -> &str {
        let event = self.on.split_once('_').map_or("", |(_, event)| event);
        if event.ends_with("_commit") { "commit" } else { event }
    }

    fn make_conditional(&mut self) {
        self.conditional = true;
    }
}

impl Resettable for Validation {
    fn chain(&self) -> &str {
        Reset::VALIDATIONS
    }

    fn make_conditional(&mut self) {
        self.conditional = true;
    }
}

/// Of a default scope. A named one is never taken back.
impl Resettable for Scope {
    fn chain(&self) -> &str {
        Reset::DEFAULT_SCOPES
    }

    fn make_conditional(&mut self) {
        self.conditional = true;
    }
}
