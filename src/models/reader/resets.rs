//! The calls that take back earlier declarations.

use super::callbacks::EVENTS;
use super::state::{Declaration, Reader};
use crate::document::rails::Reset;
use crate::ruby::Value;

impl Reader<'_> {
    /// Nothing if the call takes nothing back.
    pub(super) fn reset(&mut self, declaration: &Declaration) -> Option<()> {
        let first = declaration.message.argument(0);
        let (chain, takes_all) = match declaration.message.method {
            "clear_validators!" => (Reset::VALIDATIONS, true),
            "reset_callbacks" => (first.text().filter(|own| EVENTS.contains(own) || *own == Reset::VALIDATIONS)?, true),
            "default_scopes=" => (Reset::DEFAULT_SCOPES, matches!(first, Value::Array(kept) if kept.is_empty())),
            _ => return None,
        };
        let reset = Reset { chain: chain.into(), conditional: declaration.is_conditional || !takes_all };
        self.classes.all[declaration.class].behaviour.reset(reset);
        Some(())
    }
}
