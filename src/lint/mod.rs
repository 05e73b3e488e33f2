//! Advice that the files alone can give. One rule is one file; `docs/rules.md` explains each to users.
//!
//! A finding is certain only when the files prove it, and a rule is silent where something that it rests on could
//! not be read. Tables that Rails or a gem owns are not the user's to fix.

mod app_table;
mod bundle;
mod context;
mod declarations;
mod duplicate_index;
mod enforcement;
mod enum_mismatch;
mod exemptions;
mod finding;
mod fixes;
mod foreign_key_type_mismatch;
mod has_one_without_unique_index;
mod ignored_required_column;
mod indexed_keys;
mod indexes;
mod missing_index;
mod missing_not_null;
mod missing_presence_validation;
mod missing_primary_key;
mod missing_unique_index;
mod model_without_table;
mod pending;
mod problem;
mod redundant_index;
mod refused_delete;
mod relation;
mod relationship_without_column;
mod relationship_without_foreign_key;
mod renames;
mod risks;
mod since;
mod stale_dump;
mod stale_ignored_column;
mod table_without_model;
mod unknown_column;
mod unused_column;
mod validated;
mod validation_wider_than_column;

use rayon::prelude::*;
use strum::IntoEnumIterator;

pub(crate) use exemptions::Exemptions;
pub(crate) use risks::of_risks;
pub(crate) use since::since;

use crate::app::{App, Files};
use crate::code::Code;
use crate::document::{Diagnostic, DiagnosticKind, Document, LintRule, RiskKind, Tables};
use context::Context;

fn check(rule: LintRule, context: &Context) -> Vec<Diagnostic> {
    match rule {
        LintRule::DuplicateIndex => duplicate_index::check(context),
        LintRule::EnumMismatch => enum_mismatch::check(context),
        LintRule::ForeignKeyTypeMismatch => foreign_key_type_mismatch::check(context),
        LintRule::HasOneWithoutUniqueIndex => has_one_without_unique_index::check(context),
        LintRule::IgnoredRequiredColumn => ignored_required_column::check(context),
        LintRule::MissingIndex => missing_index::check(context),
        LintRule::MissingNotNull => missing_not_null::check(context),
        LintRule::MissingPresenceValidation => missing_presence_validation::check(context),
        LintRule::MissingPrimaryKey => missing_primary_key::check(context),
        LintRule::MissingUniqueIndex => missing_unique_index::check(context),
        LintRule::ModelWithoutTable => model_without_table::check(context),
        LintRule::RedundantIndex => redundant_index::check(context),
        LintRule::RefusedDelete => refused_delete::check(context),
        LintRule::RelationshipWithoutColumn => relationship_without_column::check(context),
        LintRule::RelationshipWithoutForeignKey => relationship_without_foreign_key::check(context),
        LintRule::StaleDump => stale_dump::check(context),
        LintRule::StaleIgnoredColumn => stale_ignored_column::check(context),
        LintRule::TableWithoutModel => table_without_model::check(context),
        LintRule::UnknownColumn => unknown_column::check(context),
        LintRule::UnusedColumn => unused_column::check(context),
        LintRule::ValidationWiderThanColumn => validation_wider_than_column::check(context),
    }
}

/// The names that settings may use: every rule's, and those of the warnings about what could not be read.
pub(crate) fn names() -> impl Iterator<Item = String> {
    let extraction = [
        DiagnosticKind::UnresolvedForeignKey,
        DiagnosticKind::UnresolvedRelationship,
        DiagnosticKind::UnsupportedMetadata,
    ];
    // Only a diff knows what the base used.
    let risks = RiskKind::iter().filter(|kind| *kind != RiskKind::DroppedTable).map(DiagnosticKind::Risk);
    LintRule::iter().map(DiagnosticKind::Finding).chain(risks).chain(extraction).map(|kind| kind.to_string())
}

/// A finding for each problem that a rule which is on sees, less the ignored ones; and the ignores that match nothing.
/// `risks` are those of the pending migrations. Without the files of the `code`, the rules about it do not run.
pub(crate) fn run(
    document: &Document,
    app: &App,
    code: Option<&Files>,
    mut risks: Vec<Diagnostic>,
    exemptions: &Exemptions,
) -> Vec<Diagnostic> {
    let tables = Tables::of(document);
    let context = Context::new(document, &tables, app, code.map(|files| Code::new(files, document)));
    let (rules, idle): (Vec<LintRule>, Vec<LintRule>) = LintRule::iter().partition(|rule| {
        !exemptions.disable(&DiagnosticKind::Finding(*rule)) && (code.is_some() || !rule.is_about_code())
    });
    if let Some(code) = context.code.as_ref().filter(|_| rules.iter().any(|rule| rule.is_about_code())) {
        code.read_now();
    }
    let mut findings: Vec<Diagnostic> =
        rules.into_par_iter().with_max_len(1).flat_map_iter(|rule| check(rule, &context)).collect();
    pending::point_at_migrations(&mut findings, document);
    risks.retain(|risk| !exemptions.disable(&risk.kind));
    findings.extend(risks);
    problem::merge(exemptions.apply_ignores(findings, &idle, document), document)
}
