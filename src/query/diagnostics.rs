//! `rails_diagnostics`: every diagnostic, whatever it is about.

use std::collections::BTreeMap;

use super::bounds::{bounded, fit};
use super::lookup::Lookup;
use super::{Answer, Arguments, Failure};
use crate::document::{Certainty, Diagnostic, Document, Severity};
use crate::limits::ANSWER_BYTES;
use crate::text::clip;

answers! {
    struct Page {
        total: usize,
        kinds: BTreeMap<String, usize>,
        diagnostics: Vec<Entry>,
        ?
        next_offset: Option<usize>,
        hint: Option<String>,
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

pub(crate) fn answer(document: &Document, arguments: &Arguments) -> Result<Answer, Failure> {
    let (kind, severity, certainty) =
        (arguments.filled("kind")?, arguments.word::<Severity>("severity")?, arguments.word::<Certainty>("certainty")?);
    let (limit, offset) = (arguments.limit(50)?, arguments.offset()?);
    let mut found: Vec<&Diagnostic> = document.diagnostics.iter().collect();
    found.retain(|d| {
        kind.is_none_or(|k| d.kind.as_ref() == k)
            && severity.is_none_or(|s| d.severity == s)
            && certainty.is_none_or(|c| d.certainty == c)
    });
    if let Some(name) = arguments.filled("table")? {
        let (subjects, table) = (document.subject_tables(), Lookup::new(document, None)?.table(name)?.table);
        found.retain(|diagnostic| subjects.table(&diagnostic.subject).is_some_and(|(_, own)| own.id == table.id));
    }
    found.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.certainty));
    let count_kinds = |all: &mut dyn Iterator<Item = &Diagnostic>| {
        let mut kinds: BTreeMap<&str, usize> = BTreeMap::new();
        all.for_each(|diagnostic| *kinds.entry(diagnostic.kind.as_ref()).or_default() += 1);
        kinds.into_iter().map(|(kind, count)| (kind.to_owned(), count)).collect::<BTreeMap<_, _>>()
    };
    let diagnostics =
        fit(found.iter().skip(offset).take(limit).map(|diagnostic| entry(diagnostic)), ANSWER_BYTES - 5_000);
    let hint = kind.filter(|_| found.is_empty()).map(|_| {
        format!(
            "The kinds that this app has are: {}",
            count_kinds(&mut document.diagnostics.iter()).into_keys().collect::<Vec<_>>().join(", ")
        )
    });
    let next_offset = Some(offset.saturating_add(diagnostics.len().max(1))).filter(|next| *next < found.len());
    let page =
        Page { total: found.len(), kinds: count_kinds(&mut found.iter().copied()), diagnostics, next_offset, hint };
    Ok(bounded(page, |_, _| {}))
}
