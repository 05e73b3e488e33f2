//! The macros of gems: those that `grammars/gem_macros.tsv` describes, and those that it does not.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::state::{Declaration, GemCall, Reader};
use super::written;
use crate::app::Version;
use crate::models::gap::Cause;
use crate::models::gems;
use crate::ruby::{Closure, Evaluator, Value};
use crate::text::{is_word_char, rows};

static PLAIN_MACROS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    rows(include_str!("../../../grammars/plain_macros.tsv")).flat_map(|[_, names]| names.split(' ')).collect()
});

/// Whether a macro or a module is known to give a model no attribute or association beyond those that it names.
pub(super) fn adds_no_attributes(name: &str) -> bool {
    let name = name.trim_start_matches("::");
    let is_of_rails = ["ActionView::", "ActiveSupport::"].iter().any(|part| name.starts_with(part));
    PLAIN_MACROS.contains(name) || is_of_rails || name.ends_with(['=', '?']) || name.ends_with("url_helpers")
}

impl Evaluator<'_, Reader<'_>> {
    /// Nothing if no gem is known to have the macro.
    pub(super) fn gem_macro(&mut self, declaration: &mut Declaration) -> Option<Value> {
        let reader = &mut self.vocabulary;
        if declaration.message.method == "locked_since?" {
            let text = |position| declaration.message.argument(position).text();
            let (locked, since) = (reader.app.gems.version(text(0)?), Version::parse(text(1)?)?);
            return Some(Value::Bool(locked.is_none_or(|locked| locked >= since)));
        }
        if declaration.message.method == "has_other_attributes!" {
            reader.classes.all[declaration.class].has_foreign_macros = true;
            return Some(Value::Nil);
        }
        if declaration.message.method == "setting_of" && declaration.frame.scope.file.gem.is_some() {
            let (module, name) = (declaration.message.argument(0).name()?, declaration.message.argument(1).text()?);
            return Some(reader.module_settings.get(&(module.into(), name.into())).cloned().unwrap_or(Value::Nil));
        }
        let defined = gems::macro_named(declaration.message.method, &reader.app.gems)?;
        let call = GemCall { name: declaration.message.method.into(), source: reader.source_of(declaration) };
        let (this, outer) =
            (Value::Module(reader.classes.all[declaration.class].name.clone()), reader.gem_call.clone());
        // What one macro does through another is put down to the first.
        if outer.is_none() || declaration.frame.scope.file.gem.is_none() {
            reader.gem_call = Some(call);
        }
        self.invoke(&defined, this, std::mem::take(&mut declaration.message.arguments), None);
        self.vocabulary.gem_call = outer;
        Some(Value::Unknown)
    }

    /// The app's scope as it is written. In a gem's, which the reader cannot look up, variables are written out.
    pub(super) fn scope_text(&self, closure: &Closure) -> String {
        if closure.frame.scope.file.gem.is_none() {
            return closure.text().into();
        }
        let runs = closure.text().chars().chunk_by(|c| is_word_char(*c) || matches!(c, ':' | '.'));
        let written_out = |run: String| match self.captured(closure, &run) {
            Some(Value::Str(text) | Value::Symbol(text)) => crate::text::ruby_string(&text),
            Some(plain @ (Value::Nil | Value::Bool(_) | Value::Integer(_))) => written::ruby(&plain),
            _ => run,
        };
        runs.into_iter().map(|(_, run)| written_out(run.collect())).collect()
    }
}

impl Reader<'_> {
    /// Of a call in a class's body that is not Active Record's and not the app's.
    pub(super) fn note_foreign_macro(&mut self, declaration: &Declaration) {
        let class = &mut self.classes.all[declaration.class];
        let is_on_itself = declaration.frame.this == Value::Module(class.name.clone());
        let is_in_app = declaration.frame.scope.file.gem.is_none();
        class.has_foreign_macros |= is_on_itself && is_in_app && !adds_no_attributes(declaration.message.method);
    }

    pub(super) fn note_unknown_macro(&mut self, declaration: &Declaration) {
        let name = declaration.message.method;
        if ["acts_as_", "has_", "belongs_to_"].iter().any(|start| name.starts_with(start))
            && name.ends_with(is_word_char)
        {
            self.report(Cause::UnknownMacro { name: name.into() }, self.source_of(declaration));
        }
    }
}
