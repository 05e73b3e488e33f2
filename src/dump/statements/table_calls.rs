//! The methods of a table: `t.method …`, or `add_method table, …`.

use super::arguments::{Arguments, Understood, Value};
use super::table::TableBlock;
use super::types;
use crate::catalog::{Cause, Reason};
use crate::text::is_word_char;

/// What Rails' `add_…` statements add.
pub(super) const ADDED: &[&str] = &[
    "column",
    "index",
    "foreign_key",
    "check_constraint",
    "unique_constraint",
    "unique_key",
    "exclusion_constraint",
    "timestamps",
    "reference",
    "belongs_to",
];

impl TableBlock<'_> {
    pub(crate) fn call(&mut self, method: &str, mut arguments: Arguments, line: u32) -> Understood {
        self.line = line;
        let options = std::mem::take(&mut arguments.options);
        match method {
            "column" => self.declared_column(arguments.name(0)?, arguments.text(1)?, options),
            "index" => self.index_call(arguments.value(0), options),
            "foreign_key" => self.foreign_key(arguments.name(0)?, None, options),
            "check_constraint" => self.check_constraint(arguments.text(0)?, options),
            "unique_constraint" | "unique_key" => self.unique_constraint(arguments.value(0), options),
            "exclusion_constraint" => self.exclusion_constraint(arguments.text(0)?, options),
            "timestamps" => self.timestamps(&options),
            "primary_key" => self.key_column(arguments.name(0)?, arguments.text(1).unwrap_or(method), options),
            "references" | "belongs_to" | "reference" => arguments.names()?.into_iter().try_for_each(|name| {
                let options = self.copy(&options)?;
                self.reference(name, options)
            }),
            _ if ["remove", "rename", "change"].iter().any(|verb| method.starts_with(verb)) => {
                Err(Reason::OnlyInMigrations(method.into()))
            }
            _ => {
                if !types::is_known(method, self.context.engine) {
                    self.accept_unknown_type(method, &arguments)?;
                }
                if arguments.count() == 1 {
                    return self.declared_column(arguments.name(0)?, method, options);
                }
                arguments.names()?.into_iter().try_for_each(|name| {
                    let options = self.copy(&options)?;
                    self.declared_column(name, method, options)
                })
            }
        }
    }

    /// Gems add column types, and Rails dumps each as `t.type "name"`. A call of any other shape, or one that names
    /// a column which is already there, is something else.
    fn accept_unknown_type(&mut self, method: &str, arguments: &Arguments) -> Understood {
        let name = arguments.value(0).filter(|name| name.is_string() && arguments.count() == 1).and_then(Value::text);
        match name.filter(|name| self.creation.is_some() && !name.is_empty() && name.chars().all(is_word_char)) {
            Some(name) if !self.has_column(name)? => self.report(Cause::UnknownType(method.into())),
            _ => Err(Reason::unknown_method(method)),
        }
    }
}
