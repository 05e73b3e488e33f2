//! What one class declares that it does.

use crate::document::rails::{Attribute, Callback, Delegation, Scope, StateMachine, Validation};

/// Each list is in the order written.
#[derive(Default, Clone)]
pub(super) struct Behaviour {
    pub scopes: Vec<Scope>,
    pub default_scopes: Vec<Scope>,
    pub validations: Vec<Validation>,
    pub callbacks: Vec<Callback>,
    pub skipped_callbacks: Vec<Callback>,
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
    /// Adds what a subclass declares.
    pub(super) fn extend(&mut self, later: &Self) {
        self.scopes.extend_from_slice(&later.scopes);
        self.default_scopes.extend_from_slice(&later.default_scopes);
        self.validations.extend_from_slice(&later.validations);
        self.callbacks.extend_from_slice(&later.callbacks);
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
