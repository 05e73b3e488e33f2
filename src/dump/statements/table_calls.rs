//! The methods of a table: `t.method …`, or `add_method table, …`.

use super::arguments::{Arguments, Understood, Value};
use super::table::TableBlock;
use super::types;
use crate::app::Version;
use crate::catalog::{Cause, Mistake, Reason};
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
        self.check_argument_count(method, &arguments)?;
        let options = std::mem::take(&mut arguments.options);
        match method {
            "column" => self.declared_column(arguments.name(0)?, arguments.text(1)?, options),
            "index" => self.index_call(arguments.value(0), options),
            "foreign_key" => self.foreign_key(arguments.name(0)?, None, options),
            "check_constraint" => self.check_constraint(arguments.text(0)?, options),
            "unique_constraint" | "unique_key" => self.unique_constraint(arguments.value(0), options),
            "exclusion_constraint" => self.exclusion_constraint(arguments.text(0)?, options),
            "timestamps" => self.timestamps(&options),
            "primary_key" => self.primary_key_call(arguments.name(0)?, arguments.text(1).unwrap_or(method), options),
            "references" | "belongs_to" => arguments.names()?.into_iter().try_for_each(|name| {
                let options = self.copy(&options)?;
                self.reference(name, options)
            }),
            _ if ["remove", "rename", "change"].iter().any(|verb| method.starts_with(verb)) => {
                Err(Reason::OnlyInMigrations(method.into()))
            }
            _ => {
                if let Some(mistake) = self.context.mistake_in_column_method(method) {
                    return self.refuse(arguments.name(0).ok(), mistake);
                } else if arguments.count() == 0 && self.context.is_strict() && types::is_column_method(method) {
                    // Before Rails 6, such a call adds nothing.
                    let mistake = Mistake::Arguments { takes: "the name of a column" };
                    return if self.context.running >= Version(6, 0) { self.refuse(None, mistake) } else { Ok(()) };
                } else if !types::is_known(method, self.context.engine) {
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

    /// `add_…`, which mostly does what the table's own method does.
    pub(super) fn add(&mut self, added: &str, mut arguments: Arguments, line: u32) -> Understood {
        if added == "column" && self.context.is_migration {
            self.check_argument_count(added, &arguments)?;
            // Only the table's method makes an index.
            let mut options = std::mem::take(&mut arguments.options);
            self.check_column_options(arguments.name(0)?, arguments.text(1)?, &mut options)?;
            return self.declared_column(arguments.name(0)?, arguments.text(1)?, options);
        }
        self.call(if added == "reference" { "references" } else { added }, arguments, line)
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
