//! The contract's comparison algorithm, whose results `--compare` stores in a document.

mod fields;
mod normalize;
mod parts;
mod request;
mod scopes;
mod tables;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use request::Request;

use super::comparison::{Difference, Summary};
use super::{
    Both, Category, Change, Comparison, Diagnostic, DiagnosticKind, Document, Extensions, Scope, Subject, SubjectType,
};
use scopes::Scopes;

struct Outcome {
    comparison: Comparison,
    /// Why it is not complete.
    warning: Option<Diagnostic>,
}

impl Document {
    /// Stores the comparison of each baseline with its target, in place of any earlier one.
    /// Each lists at most `limit` differences.
    pub(crate) fn compare(&mut self, pairs: Vec<(Scope, Scope)>, limit: usize) {
        let pairs: BTreeSet<Both<Scope>> = pairs.into_iter().map(|(base, target)| Both { base, target }).collect();
        let scopes = Scopes::of(self);
        let outcomes: Vec<Outcome> = pairs.into_iter().filter_map(|pair| compare(self, &scopes, pair, limit)).collect();
        drop(scopes);
        let replaced: FxHashSet<&String> = outcomes.iter().map(|outcome| &outcome.comparison.id).collect();
        self.comparisons.retain(|stored| !replaced.contains(&stored.id));
        self.diagnostics.retain(|diagnostic| diagnostic.subject.id.as_ref().is_none_or(|id| !replaced.contains(id)));
        for Outcome { comparison, warning } in outcomes {
            self.comparisons.push(comparison);
            self.diagnostics.extend(warning);
        }
        self.comparisons.sort_by(|a, b| a.id.cmp(&b.id));
        super::diagnostic::put_in_order(&mut self.diagnostics);
    }
}

/// Nothing if a scope's connection is not in the document.
fn compare(document: &Document, scopes: &Scopes, pair: Both<Scope>, limit: usize) -> Option<Outcome> {
    let sides = pair.as_ref().map(|scope| scopes.side(scope)).present()?;
    let labels = pair.as_ref().map(|scope| document.scope_label(scope));
    let id = Comparison::id_for(&pair.base, &pair.target);

    let mut differences = tables::differences(sides.as_ref());
    number_repeated_keys(&mut differences);
    differences.sort_by(|a, b| (a.object_type, &a.key, a.change).cmp(&(b.object_type, &b.key, b.change)));
    let summary = summarize(&differences);
    let omitted = differences.len().saturating_sub(limit);
    differences.truncate(limit);
    for difference in &mut differences {
        difference.id = difference.expected_id(&id);
    }

    let mut gaps = Vec::new();
    for (side, label) in sides.iter().zip(labels.iter()) {
        let unread = side.unread();
        if !unread.is_empty() {
            gaps.push(format!("{label} was not read in full ({})", unread.join(", ")));
        }
    }
    if omitted > 0 {
        gaps.push(format!("{omitted} differences are past the limit of {limit}"));
    }
    let warning = (!gaps.is_empty()).then(|| incomplete(&id, &labels, &gaps));
    let comparison = Comparison {
        baseline: pair.base,
        complete: gaps.is_empty(),
        differences,
        extensions: Extensions::default(),
        id,
        omitted,
        summary,
        target: pair.target,
    };
    Some(Outcome { comparison, warning })
}

fn summarize(differences: &[Difference]) -> Summary {
    let count = |change| differences.iter().filter(|difference| difference.change == change).count();
    Summary { changed: count(Change::Changed), extra: count(Change::Extra), missing: count(Change::Missing) }
}

fn incomplete(id: &str, labels: &Both<String>, gaps: &[String]) -> Diagnostic {
    let label = format!("{}={}", labels.base, labels.target);
    let message = format!("The comparison {label} is incomplete: {}.", gaps.join("; "));
    let subject = Subject::new(SubjectType::Comparison, id, &label);
    Diagnostic::new(Category::Inspection, DiagnosticKind::ComparisonIncomplete, subject, message)
}

/// Unnamed duplicates have equal keys; all but the first get `#2`, `#3` and so on.
fn number_repeated_keys(differences: &mut [Difference]) {
    differences.sort_by_cached_key(|difference| {
        let side = difference.baseline.as_ref().or(difference.target.as_ref());
        (side.map(|side| side.id.clone()), difference.change)
    });
    let mut times_seen = FxHashMap::default();
    for difference in differences {
        let times = times_seen.entry((difference.object_type, difference.key.clone())).or_insert(0);
        *times += 1;
        if *times > 1 {
            difference.key.push(format!("#{times}"));
        }
    }
}
