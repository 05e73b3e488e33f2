//! What an agent must know before it trusts an answer.

use super::Selection;
use crate::document::{Category, Diagnostic, DiagnosticKind, Severity, SubjectType};
use crate::text::{clip, count, mentions};

pub(super) const BUDGET: usize = 6_000;

answers! {
    struct Warning {
        line: Option<u32>,
        statement: Option<String>,
        message: String,
        ?
        file: Option<String>,
    }
}

impl Selection<'_> {
    pub(super) fn warnings(&self) -> Vec<Warning> {
        let (rails, tables) = (self.connection.rails(), self.tables());
        let mut warnings = Vec::new();
        if let pending @ [_, ..] = &rails.pending_migrations().collect::<Vec<_>>()[..] {
            let names: Vec<&str> = pending.iter().filter_map(|path| path.rsplit('/').next()).collect();
            let which = if rails.skipped_versions.is_empty() { " newer than it" } else { "" };
            let message = format!("The dump lacks {}{which}: {}", count(pending.len(), "migration"), names.join(", "));
            warnings.push(Warning { message: clip(&message, 1_500), ..Warning::default() });
        }
        let is_fault = |d: &&Diagnostic| {
            d.category == Category::Extraction
                && (d.severity != Severity::Info || d.kind == DiagnosticKind::MissingDump)
        };
        let mut faults: Vec<&Diagnostic> = self.document.diagnostics.iter().filter(is_fault).collect();
        faults.sort_by_key(|fault| (fault.severity, fault.rails().locations.first()));
        let own: rustc_hash::FxHashSet<&str> = tables
            .iter()
            .filter(|_| !faults.is_empty())
            .flat_map(|(_, table)| table.part_ids().chain([&*table.id]))
            .collect();
        let is_on_them = |id: &str| {
            self.document
                .models
                .iter()
                .any(|model| *model.id == *id && model.tables.iter().any(|table| own.contains(&**table)))
        };
        for fault in faults {
            let id = fault.subject.id.as_deref().unwrap_or_default();
            // Damage anywhere may have taken a part of any table.
            let may_concern = || {
                fault.severity == Severity::Error
                    || fault
                        .rails()
                        .unread_table
                        .as_ref()
                        .is_none_or(|table| self.missing.iter().any(|name| mentions(table, name)))
            };
            let concerns = match fault.subject.r#type {
                SubjectType::Connection => id == self.connection.id && (self.named.is_none() || may_concern()),
                SubjectType::Model => self.named.is_some() && is_on_them(id),
                _ => fault.subject.is_in_table() && own.contains(id),
            };
            if concerns {
                let place = fault.rails().locations.first();
                warnings.push(Warning {
                    line: place.and_then(|place| place.line).map(Into::into),
                    statement: fault.rails().statement.clone(),
                    message: clip(&fault.message, 500),
                    file: place.map(|place| place.file.to_string()).filter(|file| Some(file) != rails.dump.as_ref()),
                });
            }
        }
        warnings
    }
}
