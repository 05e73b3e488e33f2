//! `rails_diagnostics`: every diagnostic, whatever it is about.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::bounds::{checked, fit};
use super::{Answer, Arguments, Failure, TableFilter};
use crate::document::{Certainty, Diagnostic, Document, Severity};
use crate::limits::ANSWER_BYTES;
use crate::text::clip;

/// Kept free for the rest of a page.
const BYTES_BESIDE_ENTRIES: usize = 5_000;

answers! {
    struct Page {
        total: usize,
        kinds: BTreeMap<String, usize>,
        diagnostics: Vec<Entry>,
        ?
        next_offset: Option<usize>,
        hint: Option<String>,
        notes: Vec<String>,
    }

    /// A diagnostic as people and agents read it.
    struct Entry {
        id: String,
        kind: String,
        severity: &'static str,
        certainty: &'static str,
        message: String,
        ?
        subject: Option<String>,
        at: Vec<String>,
        fix: Option<String>,
    }
}

fn entry(diagnostic: &Diagnostic) -> Entry {
    Entry {
        id: diagnostic.id.clone(),
        kind: diagnostic.kind.to_string(),
        severity: diagnostic.severity.into_str(),
        certainty: diagnostic.certainty.into_str(),
        message: clip(&diagnostic.message, 1_000),
        subject: diagnostic.subject.id.clone(),
        at: diagnostic.rails().locations.iter().take(10).map(ToString::to_string).collect(),
        fix: diagnostic.rails().fix.clone(),
    }
}

/// Answers from `selected`, which are the document's diagnostics or the new ones among them. `notes` are on the base.
pub(crate) fn answer(
    document: &Document,
    mut selected: Vec<&Diagnostic>,
    notes: Vec<String>,
    arguments: &Arguments,
) -> Result<Answer, Failure> {
    let kind = arguments.filled("kind")?;
    let severity = arguments.choice::<Severity>("severity")?;
    let certainty = arguments.choice::<Certainty>("certainty")?;
    let (limit, offset) = (arguments.limit(50)?, arguments.offset()?);

    selected.retain(|diagnostic| kind.is_none_or(|kind| diagnostic.kind.as_ref() == kind));
    selected.retain(|diagnostic| severity.is_none_or(|severity| diagnostic.severity == severity));
    selected.retain(|diagnostic| certainty.is_none_or(|certainty| diagnostic.certainty == certainty));
    if let Some(name) = arguments.filled("table")? {
        let filter = TableFilter::new(document, &[name])?;
        selected.retain(|diagnostic| filter.keeps(diagnostic));
    }
    selected.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.certainty));

    let on_page = selected.iter().skip(offset).take(limit).map(|diagnostic| entry(diagnostic));
    let diagnostics = fit(on_page, ANSWER_BYTES - BYTES_BESIDE_ENTRIES);
    // An entry too large for any page is passed over.
    let next_offset = Some(offset.saturating_add(diagnostics.len().max(1))).filter(|next| *next < selected.len());
    let hint = (kind.is_some() && selected.is_empty())
        .then(|| format!("The kinds that this app has are: {}", count_kinds(&document.diagnostics).keys().join(", ")));
    Ok(checked(Page { total: selected.len(), kinds: count_kinds(selected), diagnostics, next_offset, hint, notes }))
}

pub(crate) fn count_kinds<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> BTreeMap<String, usize> {
    let counts = diagnostics.into_iter().counts_by(|diagnostic| &diagnostic.kind);
    counts.into_iter().map(|(kind, count)| (kind.to_string(), count)).collect()
}
