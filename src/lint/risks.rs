//! A migration's risks as findings.

use super::bundle::Bundle;
use crate::app::Gems;
use crate::document::{Category, Connection, Diagnostic, DiagnosticKind, RiskKind, Severity, Subject};
use crate::migrations::Risk;
use crate::text::Patterns;

/// `accepted` are the patterns of `diff.accept`.
pub(crate) fn of_risks(risks: &[Risk], connection: &Connection, gems: &Gems, accepted: &[String]) -> Vec<Diagnostic> {
    let (accepted, bundle) = (Patterns::new(accepted), Bundle::of(gems));
    let open = risks.iter().filter(|risk| !risk.is_accepted(&accepted, connection.name_unless_primary()));
    open.map(|risk| finding(risk, connection, bundle)).collect()
}

fn finding(risk: &Risk, connection: &Connection, bundle: Bundle) -> Diagnostic {
    let kind = risk.finding.kind;
    // Lost rows matter to every app. One that checks its migrations has said that locks matter to it.
    let severity = match kind {
        RiskKind::FailingMigration => Severity::Error,
        RiskKind::ForcedDrop | RiskKind::CascadingDelete => Severity::Warning,
        _ if bundle.checks_migrations => Severity::Warning,
        _ => Severity::Info,
    };
    Diagnostic::new(Category::Lint, DiagnosticKind::Risk(kind), subject(risk, connection), risk.finding.message.clone())
        .severity(severity)
        .at(Some(risk.at.clone()))
        .fix(risk.finding.fix.clone())
}

fn subject(risk: &Risk, connection: &Connection) -> Subject {
    let name = risk.table.as_ref();
    let table =
        name.and_then(|name| connection.tables.iter().find(|own| own.name == name.name && own.schema == name.schema));
    let Some(table) = table else { return Subject::connection(connection) };
    let columns: Vec<String> = risk.parts.iter().filter(|part| table.column(part).is_some()).cloned().collect();
    if columns.is_empty() { Subject::table(table) } else { Subject::columns(table, &columns) }
}
