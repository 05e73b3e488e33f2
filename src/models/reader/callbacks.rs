//! Callbacks and scopes.

use super::state::{Declaration, Reader};
use super::written;
use crate::document::rails::{Callback, Scope};
use crate::ruby::Value;

/// What follows `before_`, `around_` or `after_` in the names of Active Record's callbacks.
const EVENTS: [&str; 14] = [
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
    /// Nothing if the call declares neither.
    pub(super) fn declare_callbacks_or_scope(&mut self, declaration: &mut Declaration) -> Option<()> {
        match declaration.message.method {
            "scope" | "named_scope" => self.declare_scope(declaration)?,
            "default_scope" => {
                let scope = self.scope(
                    "",
                    declaration.message.block.as_ref().unwrap_or(declaration.message.argument(0)),
                    declaration,
                );
                self.classes.all[declaration.class].behaviour.default_scopes.push(scope);
            }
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

    fn scope(&self, name: &str, body: &Value, declaration: &Declaration) -> Scope {
        Scope {
            body: match body {
                Value::Proc(closure) => Some(written::body(closure)),
                Value::Module(class) => Some(class.to_string()),
                _ => None,
            },
            conditional: declaration.is_conditional,
            r#macro: self.macro_of(declaration),
            name: name.into(),
            source: self.source_of(declaration),
        }
    }

    fn declare_scope(&mut self, declaration: &Declaration) -> Option<()> {
        let name = declaration.message.argument(0).text()?;
        let scope = self.scope(name, declaration.message.argument(1), declaration);
        self.classes.all[declaration.class].behaviour.scopes.push(scope);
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
