//! Named scopes and default scopes.

use super::state::{Declaration, Reader};
use super::written;
use crate::document::rails::Scope;
use crate::ruby::{Evaluator, Value};

impl Evaluator<'_, Reader<'_>> {
    /// Nothing if the call declares none.
    pub(super) fn declare_scope(&mut self, declaration: &Declaration) -> Option<()> {
        let message = &declaration.message;
        match message.method {
            "scope" | "named_scope" => {
                let scope = self.scope(message.argument(0).text()?, message.argument(1), declaration);
                self.vocabulary.classes.all[declaration.class].behaviour.scopes.push(scope);
            }
            "default_scope" => {
                let scope = self.scope("", message.block.as_ref().unwrap_or(message.argument(0)), declaration);
                self.vocabulary.classes.all[declaration.class].behaviour.default_scopes.push(scope);
            }
            _ => return None,
        }
        Some(())
    }

    fn scope(&self, name: &str, body: &Value, declaration: &Declaration) -> Scope {
        Scope {
            body: match body {
                Value::Proc(closure) if closure.frame.scope.file.gem.is_some() => Some(self.scope_text(closure)),
                Value::Proc(closure) => Some(written::body(closure)),
                Value::Module(class) => Some(class.to_string()),
                _ => None,
            },
            conditional: declaration.is_conditional,
            r#macro: self.vocabulary.macro_of(declaration),
            name: name.into(),
            source: self.vocabulary.source_of(declaration),
        }
    }
}
