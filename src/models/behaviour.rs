//! What one class declares that it does.

use crate::document::rails::{
    Attribute, Callback, Delegation, Reset, Scope, StateMachine, Uniqueness, Validation, inherit,
};

/// Each list is in the order written.
#[derive(Default, Clone)]
pub(super) struct Behaviour {
    pub scopes: Vec<Scope>,
    pub default_scopes: Vec<Scope>,
    pub validations: Vec<Validation>,
    pub uniqueness: Vec<Uniqueness>,
    pub callbacks: Vec<Callback>,
    pub skipped_callbacks: Vec<Callback>,
    pub resets: Vec<Reset>,
    pub aliases: Vec<Attribute>,
    pub stored: Vec<Attribute>,
    pub encrypted: Vec<Attribute>,
    pub attachments: Vec<Attribute>,
    pub needed_columns: Vec<Attribute>,
    pub delegations: Vec<Delegation>,
    pub filled_in: Vec<String>,
    pub state_machines: Vec<StateMachine>,
}

impl Behaviour {
    pub(super) fn reset(&mut self, reset: Reset) {
        reset.apply(&mut self.default_scopes);
        reset.apply(&mut self.validations);
        reset.apply(&mut self.uniqueness);
        reset.apply(&mut self.callbacks);
        self.resets.push(reset);
    }

    /// Adds what a subclass declares.
    pub(super) fn extend(&mut self, later: &Self) {
        self.scopes.extend_from_slice(&later.scopes);
        inherit(&mut self.default_scopes, &later.resets, &later.default_scopes);
        inherit(&mut self.validations, &later.resets, &later.validations);
        inherit(&mut self.uniqueness, &later.resets, &later.uniqueness);
        inherit(&mut self.callbacks, &later.resets, &later.callbacks);
        self.resets.extend_from_slice(&later.resets);
        self.skipped_callbacks.extend_from_slice(&later.skipped_callbacks);
        self.aliases.extend_from_slice(&later.aliases);
        self.stored.extend_from_slice(&later.stored);
        self.encrypted.extend_from_slice(&later.encrypted);
        self.attachments.extend_from_slice(&later.attachments);
        self.needed_columns.extend_from_slice(&later.needed_columns);
        self.delegations.extend_from_slice(&later.delegations);
        self.filled_in.extend_from_slice(&later.filled_in);
        self.state_machines.extend_from_slice(&later.state_machines);
    }
}
