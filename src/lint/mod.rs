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
mod indexed_keys;
mod indexes;
mod missing_index;
mod missing_primary_key;
mod missing_unique_index;
mod model_without_table;
mod pending;
mod problem;
mod redundant_index;
mod relation;
mod relationship_without_column;
mod relationship_without_foreign_key;
mod renames;
mod risks;
mod since;
mod stale_dump;
mod stale_ignored_column;
mod table_without_model;

use rayon::prelude::*;
use strum::IntoEnumIterator;

pub(crate) use exemptions::Exemptions;
pub(crate) use risks::of_risks;
pub(crate) use since::since;

use crate::app::Gems;
use crate::document::{Diagnostic, DiagnosticKind, Document, LintRule, RiskKind, Tables};
use bundle::Bundle;
use context::Context;

fn check(rule: LintRule, context: &Context) -> Vec<Diagnostic> {
    match rule {
        LintRule::DuplicateIndex => duplicate_index::check(context),
        LintRule::EnumMismatch => enum_mismatch::check(context),
        LintRule::ForeignKeyTypeMismatch => foreign_key_type_mismatch::check(context),
        LintRule::HasOneWithoutUniqueIndex => has_one_without_unique_index::check(context),
        LintRule::MissingIndex => missing_index::check(context),
        LintRule::MissingPrimaryKey => missing_primary_key::check(context),
        LintRule::MissingUniqueIndex => missing_unique_index::check(context),
        LintRule::ModelWithoutTable => model_without_table::check(context),
        LintRule::RedundantIndex => redundant_index::check(context),
        LintRule::RelationshipWithoutColumn => relationship_without_column::check(context),
        LintRule::RelationshipWithoutForeignKey => relationship_without_foreign_key::check(context),
        LintRule::StaleDump => stale_dump::check(context),
        LintRule::StaleIgnoredColumn => stale_ignored_column::check(context),
        LintRule::TableWithoutModel => table_without_model::check(context),
    }
}

/// The names that settings may use: every rule's, and those of the warnings about what could not be read.
pub(crate) fn names() -> impl Iterator<Item = String> {
    let extraction = [
        DiagnosticKind::UnresolvedForeignKey,
        DiagnosticKind::UnresolvedRelationship,
        DiagnosticKind::UnsupportedMetadata,
    ];
    let risks = RiskKind::iter().map(DiagnosticKind::Risk);
    LintRule::iter().map(DiagnosticKind::Finding).chain(risks).chain(extraction).map(|kind| kind.to_string())
}

/// A finding for each problem that a rule which is on sees, less the ignored ones; and the ignores that match nothing.
/// `risks` are those of the pending migrations.
pub(crate) fn run(
    document: &Document,
    gems: &Gems,
    mut risks: Vec<Diagnostic>,
    exemptions: &Exemptions,
) -> Vec<Diagnostic> {
    let tables = Tables::of(document);
    let context = Context::new(document, &tables, Bundle::of(gems));
    let rules: Vec<LintRule> =
        LintRule::iter().filter(|rule| !exemptions.disable(&DiagnosticKind::Finding(*rule))).collect();
    let mut findings: Vec<Diagnostic> = rules.into_par_iter().flat_map_iter(|rule| check(rule, &context)).collect();
    pending::point_at_migrations(&mut findings, document);
    risks.retain(|risk| !exemptions.disable(&risk.kind));
    findings.extend(risks);
    problem::merge(exemptions.apply_ignores(findings, document), document)
}
