//! Callbacks.

use super::state::{Declaration, Reader};
use super::written;
use crate::document::rails::Callback;
use crate::ruby::Value;

/// What follows `before_`, `around_` or `after_` in the names of Active Record's callbacks.
pub(super) const EVENTS: [&str; 14] = [
    "validation",
    "save",
    "create",
    "update",
    "destroy",
    "commit",
    "rollback",
    "initialize",
    "find",
    "touch",
    "save_commit",
    "create_commit",
    "update_commit",
    "destroy_commit",
];

fn is_callback(method: &str) -> bool {
    matches!(method.split_once('_'), Some(("before" | "around" | "after", event)) if EVENTS.contains(&event))
}

impl Reader<'_> {
    /// Nothing if the call is about none.
    pub(super) fn declare_callbacks(&mut self, declaration: &mut Declaration) -> Option<()> {
        match declaration.message.method {
            "skip_callback" => {
                let skipped = self.callbacks_of_event(declaration)?;
                self.classes.all[declaration.class].behaviour.skipped_callbacks.extend(skipped);
            }
            "set_callback" => {
                let callbacks = self.callbacks_of_event(declaration)?;
                self.classes.all[declaration.class].behaviour.callbacks.extend(callbacks);
            }
            method if is_callback(method) => {
                let callbacks = self.callbacks(method, 0, declaration);
                self.classes.all[declaration.class].behaviour.callbacks.extend(callbacks);
            }
            _ => return None,
        }
        Some(())
    }

    /// One for each argument from the `first`, and one for the block.
    fn callbacks(&self, on: &str, first: usize, declaration: &mut Declaration) -> Vec<Callback> {
        let options = declaration.message.take_options();
        let message = &declaration.message;
        let callback = |action: &Value| Callback {
            conditional: declaration.is_conditional || written::has_condition(&options),
            r#macro: self.macro_of(declaration),
            method: if let Value::Symbol(method) = action { Some(method.to_string()) } else { None },
            on: on.into(),
            options: written::options(&options),
            source: self.source_of(declaration),
        };
        message.arguments.iter().skip(first).chain(&message.block).map(callback).collect()
    }

    /// Those of `set_callback :save, :before, :method`, or of `skip_callback`.
    fn callbacks_of_event(&self, declaration: &mut Declaration) -> Option<Vec<Callback>> {
        let (event, time) = (declaration.message.argument(0).text()?, declaration.message.argument(1).text());
        let time = time.filter(|time| matches!(*time, "before" | "around" | "after"));
        let (on, first) = (format!("{}_{event}", time.unwrap_or("before")), 1 + usize::from(time.is_some()));
        Some(self.callbacks(&on, first, declaration))
    }
}
