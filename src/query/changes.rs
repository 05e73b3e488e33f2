//! `rails_diff`, and the diff as every interface asks for it.

use serde::Serialize;

use super::Answer;
use super::bounds::{Omitted, bounded};
use crate::diff::{self, Diff};
use crate::document::is_default;
use crate::sql::{self, Dialect};

pub(crate) use crate::diff::Labelled;

/// What changed in the schema. `accepted` are the patterns of `diff.accept`.
pub(crate) fn between(base: Labelled, target: Labelled, accepted: &[String]) -> Diff {
    compare([base, target], accepted, false)
}

/// What changed in the schema, the models and the associations.
pub(crate) fn including_models(base: Labelled, target: Labelled) -> Diff {
    compare([base, target], &[], true)
}

fn compare([base, target]: [Labelled; 2], accepted: &[String], models: bool) -> Diff {
    let same_sql = |a: &str, b: &str, driver: Option<&str>| sql::equivalent(a, b, Dialect::of_driver(driver));
    let labels = [base.label.into(), target.label.into()];
    diff::between(base.document, target.document, &diff::Options { labels, accepted, models, same_sql })
}

#[derive(Serialize)]
struct Cut {
    #[serde(flatten)]
    diff: Diff,
    #[serde(skip_serializing_if = "is_default")]
    omitted: Omitted,
    #[serde(skip_serializing_if = "is_default")]
    error: Option<String>,
}

pub(crate) fn answer(mut diff: Diff) -> Answer {
    for field in diff.changes.iter_mut().flat_map(|change| &mut change.fields) {
        [field.from, field.to] = field.excerpt();
    }
    let error = (!diff.damage.is_empty()).then(|| diff.summary.clone());
    let is_error = error.is_some();
    let answer = bounded(Cut { diff, omitted: Omitted::default(), error }, |Cut { diff, omitted, .. }, budget| {
        for change in &mut diff.changes {
            omitted.cut("contents", &mut change.contents, budget / 100);
            omitted.cut("used_by", &mut change.used_by, budget / 20);
        }
        omitted.cut("changes", &mut diff.changes, budget);
        omitted.cut("migrations", &mut diff.migrations, budget / 10);
        omitted.cut("notes", &mut diff.notes, budget / 10);
        omitted.cut("damage", &mut diff.damage, budget / 10);
    });
    Answer { is_error: is_error || answer.is_error, ..answer }
}
