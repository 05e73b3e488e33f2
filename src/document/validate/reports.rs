//! The rules for diagnostics and stored comparisons.

use super::known::Known;
use crate::document::comparison::Difference;
use crate::document::{Change, Comparison, Diagnostic, DiagnosticKind, Subject, SubjectType};
use crate::error::Result;

pub(super) fn check(known: &Known) -> Result<()> {
    known.document.diagnostics.iter().try_for_each(|diagnostic| check_diagnostic(known, diagnostic))?;
    known.document.comparisons.iter().try_for_each(|comparison| check_comparison(known, comparison))
}

fn check_diagnostic(known: &Known, diagnostic: &Diagnostic) -> Result<()> {
    let Diagnostic { id, subject, kind, .. } = diagnostic;
    require!(*id == diagnostic.expected_id(), "diagnostic {id} does not have the id of its content");
    let may_name_the_missing =
        matches!(kind, DiagnosticKind::UnresolvedForeignKey | DiagnosticKind::UnresolvedRelationship);
    require!(may_name_the_missing || subject_exists(known, subject), "diagnostic {id} has an unknown subject");
    Ok(())
}

fn subject_exists(known: &Known, subject: &Subject) -> bool {
    let id = subject.id.as_deref();
    match subject.r#type {
        SubjectType::Document => id.is_none(),
        SubjectType::Column => {
            let columns = subject.columns.as_deref().unwrap_or_default();
            let has_columns = |id| known.tables.with_id(id).is_some_and(|table| table.has_columns(columns));
            !columns.is_empty() && id.is_none_or(has_columns)
        }
        other => id.is_none_or(|id| known.has(other, id)),
    }
}

fn check_comparison(known: &Known, comparison: &Comparison) -> Result<()> {
    let Comparison { id, baseline, target, .. } = comparison;
    let has_scopes = known.has(SubjectType::Connection, &baseline.connection)
        && known.has(SubjectType::Connection, &target.connection);
    require!(has_scopes && baseline != target, "comparison {id} does not have two known scopes");
    require!(*id == Comparison::id_for(baseline, target), "comparison {id} does not have the id of its scopes");
    require!(counts_agree(comparison), "comparison {id} miscounts its differences");
    for difference in &comparison.differences {
        let is_valid = is_valid_difference(known, id, difference);
        require!(is_valid, "difference {} does not match its id, change or tables", difference.id);
    }
    Ok(())
}

fn counts_agree(comparison: &Comparison) -> bool {
    let Comparison { summary, differences, omitted, complete, .. } = comparison;
    let summed = summary.missing.checked_add(summary.extra).and_then(|sum| sum.checked_add(summary.changed));
    summed == differences.len().checked_add(*omitted) && !(*complete && *omitted > 0)
}

fn is_valid_difference(known: &Known, comparison_id: &str, difference: &Difference) -> bool {
    let Difference { id, baseline, target, fields, change, .. } = difference;
    *id == difference.expected_id(comparison_id)
        && baseline.is_some() == (*change != Change::Extra)
        && target.is_some() == (*change != Change::Missing)
        && fields.is_empty() == (*change != Change::Changed)
        && known.has_tables(baseline.iter().chain(target).map(|side| &side.table))
}
