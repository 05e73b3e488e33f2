//! `schema_compare`.

use serde_json::json;

use super::page::Pager;
use super::tally;
use crate::document::{Certainty, Change, Comparison, Document, ObjectType, Scope, Severity};
use crate::query::{Answer, Arguments};

fn scope(document: &Document, arguments: &Arguments, side: &str) -> Result<Option<Scope>, String> {
    let Some(given) = arguments.get(side) else { return Ok(None) };
    let label = given.as_str().filter(|label| label.split_once(':').is_none_or(|(_, schema)| !schema.is_empty()));
    let label = label.ok_or_else(|| format!("{side} must be CONNECTION or CONNECTION:SCHEMA"))?;
    document.scope_named(label).map(Some).ok_or_else(|| format!("Unknown {side} connection; use schema_overview"))
}

pub(super) fn compare(document: &Document, arguments: &Arguments, pager: &Pager) -> Result<Answer, String> {
    let section = arguments.text("section")?.unwrap_or("comparisons");
    if !matches!(section, "comparisons" | "differences") {
        return Err("section must be comparisons or differences".into());
    }
    let id = arguments.text("comparison")?;
    if id.is_some_and(|id| document.comparisons.iter().all(|stored| stored.id != id)) {
        return Err("Unknown comparison ID; use schema_compare".into());
    }
    let (baseline, target) = (scope(document, arguments, "baseline")?, scope(document, arguments, "target")?);
    let (object_type, change) = (arguments.word::<ObjectType>("object_type")?, arguments.word::<Change>("change")?);
    let (severity, certainty) = (arguments.word::<Severity>("severity")?, arguments.word::<Certainty>("certainty")?);
    let selected = document.comparisons.iter().filter(|stored| {
        id.is_none_or(|id| stored.id == id)
            && baseline.as_ref().is_none_or(|scope| stored.baseline == *scope)
            && target.as_ref().is_none_or(|scope| stored.target == *scope)
    });
    let filters = json!({
        "comparison": id, "baseline": arguments.get("baseline"), "target": arguments.get("target"),
        "objectType": object_type, "change": change, "severity": severity, "certainty": certainty,
    });
    let mut context = json!({ "section": section, "filters": filters });
    if section == "comparisons" {
        if (object_type, change, severity, certainty) != (None, None, None, None) {
            return Err(
                "object_type, change, severity and certainty filter differences; use section differences".into()
            );
        }
        return pager.page_of(&context, selected, |stored| summary(document, stored));
    }
    context["comparisons"] = selected.clone().count().into();
    context["omitted"] = selected.clone().fold(0_usize, |sum, stored| sum.saturating_add(stored.omitted)).into();
    let differences =
        selected.flat_map(|stored| stored.differences.iter().map(move |difference| (&stored.id, difference)));
    let differences = differences.filter(|(_, found)| {
        object_type.is_none_or(|wanted| found.object_type == wanted)
            && change.is_none_or(|wanted| found.change == wanted)
            && severity.is_none_or(|wanted| found.severity == wanted)
            && certainty.is_none_or(|wanted| found.certainty == wanted)
    });
    pager.page_of(&context, differences, |(id, difference)| json!({ "comparison": id, "difference": difference }))
}

fn summary(document: &Document, stored: &Comparison) -> serde_json::Value {
    let mut counts = tally(&stored.differences.iter().map(|difference| difference.severity));
    counts.extend(tally(&stored.differences.iter().map(|difference| difference.certainty)));
    counts.insert("differences".into(), stored.differences.len().into());
    let mut summary = json!({
        "id": stored.id, "baseline": stored.baseline, "target": stored.target, "complete": stored.complete,
        "omitted": stored.omitted, "summary": stored.summary, "counts": counts,
        "labels": { "baseline": document.scope_label(&stored.baseline), "target": document.scope_label(&stored.target) },
    });
    if !stored.extensions.is_absent() {
        summary["extensions"] = json!(stored.extensions);
    }
    summary
}
