//! `schema_compare`.

use serde_json::{Value, json};

use super::counts::by_variant;
use super::page::Pager;
use crate::document::{Certainty, Change, Comparison, Difference, Document, ObjectType, Scope, Severity};
use crate::query::choices::CompareSection;
use crate::query::{Answer, Arguments};

pub(super) fn answer(document: &Document, arguments: &Arguments, pager: &Pager) -> Result<Answer, String> {
    let section = match arguments.text("section")? {
        None => CompareSection::Comparisons,
        Some(word) => word.parse().or(Err("section must be comparisons or differences"))?,
    };
    let comparisons = selected_comparisons(document, arguments)?;
    let filter = DifferenceFilter::new(arguments)?;
    let mut context = json!({
        "section": section,
        "filters": {
            "comparison": arguments.get("comparison"),
            "baseline": arguments.get("baseline"),
            "target": arguments.get("target"),
            "objectType": filter.object_type,
            "change": filter.change,
            "severity": filter.severity,
            "certainty": filter.certainty,
        },
    });
    match section {
        CompareSection::Comparisons if filter != DifferenceFilter::default() => {
            Err("object_type, change, severity and certainty filter differences; use section differences".into())
        }
        CompareSection::Comparisons => pager.page_of(&context, comparisons, |comparison| summary(document, comparison)),
        CompareSection::Differences => {
            let omitted = comparisons.iter().map(|comparison| comparison.omitted).fold(0, usize::saturating_add);
            context["comparisons"] = comparisons.len().into();
            context["omitted"] = omitted.into();
            let differences = comparisons.into_iter().flat_map(|comparison| {
                let kept = comparison.differences.iter().filter(|difference| filter.keeps(difference));
                kept.map(|difference| (&comparison.id, difference))
            });
            pager.page_of(
                &context,
                differences,
                |(id, difference)| json!({ "comparison": id, "difference": difference }),
            )
        }
    }
}

fn selected_comparisons<'a>(document: &'a Document, arguments: &Arguments) -> Result<Vec<&'a Comparison>, String> {
    let mut selected: Vec<&Comparison> = document.comparisons.iter().collect();
    if let Some(id) = arguments.text("comparison")? {
        selected.retain(|comparison| comparison.id == id);
        if selected.is_empty() {
            return Err("Unknown comparison ID; use schema_compare".into());
        }
    }
    if let Some(scope) = scope(document, arguments, "baseline")? {
        selected.retain(|comparison| comparison.baseline == scope);
    }
    if let Some(scope) = scope(document, arguments, "target")? {
        selected.retain(|comparison| comparison.target == scope);
    }
    Ok(selected)
}

/// `side` is the argument's name.
fn scope(document: &Document, arguments: &Arguments, side: &str) -> Result<Option<Scope>, String> {
    let Some(given) = arguments.get(side) else { return Ok(None) };
    let is_well_formed = |label: &&str| label.split_once(':').is_none_or(|(_, schema)| !schema.is_empty());
    let Some(label) = given.as_str().filter(is_well_formed) else {
        return Err(format!("{side} must be CONNECTION or CONNECTION:SCHEMA"));
    };
    document.scope_named(label).map(Some).ok_or_else(|| format!("Unknown {side} connection; use schema_overview"))
}

#[derive(Default, PartialEq)]
struct DifferenceFilter {
    object_type: Option<ObjectType>,
    change: Option<Change>,
    severity: Option<Severity>,
    certainty: Option<Certainty>,
}

impl DifferenceFilter {
    fn new(arguments: &Arguments) -> Result<Self, String> {
        Ok(Self {
            object_type: arguments.choice("object_type")?,
            change: arguments.choice("change")?,
            severity: arguments.choice("severity")?,
            certainty: arguments.choice("certainty")?,
        })
    }

    fn keeps(&self, difference: &Difference) -> bool {
        self.object_type.is_none_or(|wanted| difference.object_type == wanted)
            && self.change.is_none_or(|wanted| difference.change == wanted)
            && self.severity.is_none_or(|wanted| difference.severity == wanted)
            && self.certainty.is_none_or(|wanted| difference.certainty == wanted)
    }
}

fn summary(document: &Document, comparison: &Comparison) -> Value {
    let Comparison { id, baseline, target, complete, omitted, summary, differences, extensions } = comparison;
    let mut counts = by_variant(differences.iter().map(|difference| difference.severity));
    counts.extend(by_variant(differences.iter().map(|difference| difference.certainty)));
    counts.insert("differences".into(), differences.len().into());
    let mut described = json!({
        "id": id,
        "baseline": baseline,
        "target": target,
        "complete": complete,
        "omitted": omitted,
        "summary": summary,
        "counts": counts,
        "labels": { "baseline": document.scope_label(baseline), "target": document.scope_label(target) },
    });
    if !extensions.is_absent() {
        described["extensions"] = json!(extensions);
    }
    described
}
