//! `rails_diff`.

use serde::Serialize;

use super::Answer;
use super::bounds::{Omitted, bounded};
use crate::diff::Diff;
pub(crate) use crate::diff::{Labelled, Migrations, between, drift, including_models};
use crate::document::is_default;

#[derive(Serialize)]
struct DiffAnswer {
    #[serde(flatten)]
    diff: Diff,
    #[serde(skip_serializing_if = "is_default")]
    omitted: Omitted,
    #[serde(skip_serializing_if = "is_default")]
    error: Option<String>,
}

pub(crate) fn answer(mut diff: Diff) -> Answer {
    for field in diff.changes.iter_mut().flat_map(|change| &mut change.fields) {
        *field = field.excerpt();
    }
    let is_damaged = !diff.damage.is_empty();
    let error = is_damaged.then(|| diff.summary.clone());
    let answer = bounded(DiffAnswer { diff, omitted: Omitted::default(), error }, cut_lists);
    Answer { is_error: is_damaged || answer.is_error, ..answer }
}

/// The changes themselves get most of the room.
fn cut_lists(DiffAnswer { diff, omitted, .. }: &mut DiffAnswer, budget: usize) {
    for change in &mut diff.changes {
        omitted.cut("contents", &mut change.contents, budget / 100);
        omitted.cut("used_by", &mut change.used_by, budget / 20);
        omitted.cut("code", &mut change.code, budget / 5);
    }
    omitted.cut("changes", &mut diff.changes, budget);
    omitted.cut("risks", &mut diff.risks, budget / 2);
    omitted.cut("migrations", &mut diff.migrations, budget / 10);
    omitted.cut("applied_and_missing", &mut diff.applied_and_missing, budget / 10);
    omitted.cut("not_applied", &mut diff.not_applied, budget / 10);
    omitted.cut("notes", &mut diff.notes, budget / 10);
    omitted.cut("damage", &mut diff.damage, budget / 10);
}
