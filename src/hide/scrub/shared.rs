//! What several kinds of entity hold alike.

use std::sync::Arc;

use crate::document::rails::{Labels, Stored};
use crate::document::{Drift, Namespaces, Source, compact};
use crate::hide::secrets::Secrets;

/// Whether some text gives a hidden name away, where it stands.
pub(super) type Reveals<'a> = &'a dyn Fn(&str) -> bool;

pub(super) fn any_reveals<'a>(texts: impl IntoIterator<Item = &'a String>, reveals: Reveals) -> bool {
    texts.into_iter().any(|text| reveals(text))
}

/// Other producers' extensions, whose fields we do not know.
pub(super) fn drop_foreign(others: &mut Option<Namespaces>, reveals: Reveals) {
    others.take_if(|others| reveals(&compact(others)));
}

pub(super) fn scrub_drift(drift: &mut Vec<Drift>, reveals: Reveals) {
    drift.retain(|Drift { database, declared, field: _ }| !reveals(&compact(&(database, declared))));
}

pub(super) fn scrub_labels(labels: &mut Labels, reveals: Reveals) {
    labels.retain(|label, value| !reveals(label) && !matches!(value, Stored::Text(text) if reveals(text)));
}

pub(super) fn scrub_source(source: &mut Option<Source>, secrets: &Secrets) {
    source.take_if(|Source { file, line: _ }| secrets.are_in_path(file));
}

/// A migration's name tells what else it does, so the place of what it makes is not shown.
pub(super) fn scrub_place(file: &mut Option<Arc<str>>, line: &mut u32) {
    if file.take().is_some() {
        *line = 0;
    }
}
