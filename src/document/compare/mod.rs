//! The contract's comparison algorithm, and the requests that choose what it runs on.

mod normalize;
mod tables;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use super::comparison::{Difference, Summary};
use super::{
    Category, Change, Comparison, Connection, Diagnostic, DiagnosticKind, Document, Extensions, Feature, Scope,
    Subject, SubjectType, digest,
};
use crate::error::{Error, Result, bail, error};

/// `BASELINE=TARGET`, each side a database or `DATABASE:SCHEMA`. The target's database or schema may be `*`.
#[derive(Debug, Clone)]
pub(crate) struct Request {
    baseline: String,
    target: String,
}

impl std::str::FromStr for Request {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_scope = |side: &str| !side.is_empty() && !side.ends_with(':');
        match text.split_once('=') {
            Some((baseline, target)) if is_scope(baseline) && is_scope(target) => {
                Ok(Self { baseline: baseline.into(), target: target.into() })
            }
            _ => bail!("write BASELINE=TARGET, such as primary=shard_two or primary:template=primary:*"),
        }
    }
}

impl Request {
    /// The pairs of scopes that it stands for.
    pub(crate) fn expand(&self, document: &Document) -> Result<Vec<(Scope, Scope)>> {
        let problem = |what: String| error!("--compare {}={}: {what}", self.baseline, self.target);
        let find = |label: &str| {
            let names = || document.connections.iter().map(|c| &*c.name).collect::<Vec<_>>().join(", ");
            let scope = document.scope_named(label);
            let scope = scope.ok_or_else(|| problem(format!("{label} names no database; there are: {}", names())))?;
            match (&scope.schema, schemas(document, &scope)) {
                (Some(schema), known) if schema != "*" && !known.contains(schema) => {
                    Err(problem(format!("{label} names no schema; there are: {}", known.join(", "))))
                }
                _ => Ok(scope),
            }
        };
        let baseline = find(&self.baseline)?;
        let mut targets = if self.target == "*" {
            document.connections.iter().map(|c| Scope { connection: c.id.clone(), schema: None }).collect()
        } else {
            match find(&self.target)? {
                every if every.schema.as_deref() == Some("*") => {
                    let scope = |schema: &String| Scope { schema: Some(schema.clone()), ..every.clone() };
                    schemas(document, &every).iter().map(scope).collect()
                }
                one => vec![one],
            }
        };
        let place = |scope: &Scope| {
            let default = || connection(document, scope)?.default_schema.clone();
            (scope.connection.clone(), scope.schema.clone().or_else(default))
        };
        targets.retain(|target| place(target) != place(&baseline));
        if targets.is_empty() {
            return Err(problem("the target matches nothing but the baseline itself".into()));
        }
        Ok(targets.into_iter().map(|target| (baseline.clone(), target)).collect())
    }
}

fn connection<'a>(document: &'a Document, scope: &Scope) -> Option<&'a Connection> {
    document.connections.iter().find(|connection| connection.id == scope.connection)
}

fn schemas<'a>(document: &'a Document, scope: &Scope) -> &'a [String] {
    connection(document, scope).and_then(|c| c.coverage()?.schemas.as_deref()).unwrap_or_default()
}

pub(super) fn id(baseline: &Scope, target: &Scope) -> String {
    digest("c", &("comparison", &baseline.connection, &baseline.schema, &target.connection, &target.schema))
}

impl Document {
    /// Stores the comparison of each pair, with at most `limit` differences, in place of any earlier one.
    pub(crate) fn compare(&mut self, pairs: Vec<(Scope, Scope)>, limit: usize) {
        for (baseline, target) in pairs.into_iter().collect::<BTreeSet<_>>() {
            let Some((comparison, gaps)) = compare(self, baseline, target, limit) else { continue };
            self.comparisons.retain(|stored| stored.id != comparison.id);
            self.diagnostics.retain(|diagnostic| diagnostic.subject.id.as_ref() != Some(&comparison.id));
            if !gaps.is_empty() {
                let label = [&comparison.baseline, &comparison.target].map(|scope| self.scope_label(scope)).join("=");
                let subject = Subject::new(SubjectType::Comparison, &comparison.id, &label);
                let message = format!("The comparison {label} is incomplete: {}.", gaps.join("; "));
                self.diagnostics.push(Diagnostic::new(
                    Category::Inspection,
                    DiagnosticKind::ComparisonIncomplete,
                    subject,
                    message,
                ));
            }
            self.comparisons.push(comparison);
        }
        self.comparisons.sort_by(|a, b| a.id.cmp(&b.id));
        super::diagnostic::put_in_order(&mut self.diagnostics);
    }
}

/// The comparison, and why it is not complete.
fn compare(document: &Document, baseline: Scope, target: Scope, limit: usize) -> Option<(Comparison, Vec<String>)> {
    let side = |scope| Some(tables::Scoped::new(document, connection(document, scope)?, scope));
    let mut differences = tables::differences(&[side(&baseline)?, side(&target)?]);
    let id = id(&baseline, &target);
    number_repeated_keys(&mut differences);
    differences.sort_by(|a, b| (a.object_type, &a.key, a.change).cmp(&(b.object_type, &b.key, b.change)));
    let count = |change| differences.iter().filter(|difference| difference.change == change).count();
    let summary =
        Summary { changed: count(Change::Changed), extra: count(Change::Extra), missing: count(Change::Missing) };
    let omitted = differences.len().saturating_sub(limit);
    differences.truncate(limit);
    for difference in &mut differences {
        difference.id = digest("x", &("difference", &id, difference.object_type, &difference.key));
    }
    let mut gaps: Vec<String> = [&baseline, &target].into_iter().filter_map(|scope| gap(document, scope)).collect();
    if omitted > 0 {
        gaps.push(format!("{omitted} differences are past the limit of {limit}"));
    }
    let (complete, extensions) = (gaps.is_empty(), Extensions::default());
    Some((Comparison { baseline, complete, differences, extensions, id, omitted, summary, target }, gaps))
}

fn gap(document: &Document, scope: &Scope) -> Option<String> {
    let connection = connection(document, scope)?;
    let read =
        |feature: &Feature| !matches!(feature, Feature::IncludedColumns | Feature::Models | Feature::Relationships);
    let mut unread: Vec<&str> =
        Feature::iter().filter(read).filter(|f| !connection.covers(*f)).map(<&str>::from).collect();
    let schema = scope.schema.as_ref().or(connection.default_schema.as_ref());
    if let (Some(schema), Some(schemas)) = (schema, connection.coverage().and_then(|c| c.schemas.as_ref()))
        && !schemas.contains(schema)
    {
        unread.push("its schema");
    }
    (!unread.is_empty())
        .then(|| format!("{} was not read in full ({})", document.scope_label(scope), unread.join(", ")))
}

/// Unnamed duplicates have equal keys; all but the first get `#2`, `#3` and so on.
fn number_repeated_keys(differences: &mut [Difference]) {
    differences
        .sort_by_cached_key(|d| (d.baseline.as_ref().or(d.target.as_ref()).map(|side| side.id.clone()), d.change));
    let mut seen = BTreeMap::new();
    for difference in differences {
        let times = seen.entry((difference.object_type, difference.key.clone())).or_insert(0);
        *times += 1;
        if *times > 1 {
            difference.key.push(format!("#{times}"));
        }
    }
}

/// Takes out of both lists the pairs with an equal identity, in their order. What has no identity stays.
pub(crate) fn pair_up<T, K: std::hash::Hash + Eq>(
    left: &mut Vec<T>,
    right: &mut Vec<T>,
    identity: impl Fn(&T) -> Option<K>,
) -> Vec<(T, T)> {
    if left.is_empty() || right.is_empty() {
        return Vec::new();
    }
    let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
    for (position, item) in right.iter().enumerate() {
        if let Some(key) = identity(item) {
            waiting.entry(key).or_default().push_back(position);
        }
    }
    let mut partners: Vec<Option<T>> = right.drain(..).map(Some).collect();
    let mut pairs = Vec::new();
    for item in std::mem::take(left) {
        match identity(&item).and_then(|key| partners[waiting.get_mut(&key)?.pop_front()?].take()) {
            Some(partner) => pairs.push((item, partner)),
            None => left.push(item),
        }
    }
    right.extend(partners.into_iter().flatten());
    pairs
}
