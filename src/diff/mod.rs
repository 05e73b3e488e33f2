//! What changed between two documents, and whether it breaks running code. `docs/ci.md` describes the result.

mod breaking;
mod databases;
mod facts;
mod items;
mod matching;

use serde::Serialize;
use strum::Display;
use wildmatch::WildMatch;

use crate::document::{Document, is_default};
use crate::text::{clip, count, one_line};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Object {
    Database,
    Schema,
    Extension,
    Enum,
    Table,
    Column,
    PrimaryKey,
    Index,
    ForeignKey,
    Check,
    Exclusion,
    Partition,
    View,
    VirtualTable,
    Function,
    Trigger,
    Definition,
    Model,
    Association,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Action {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Diff {
    pub base: String,
    pub target: String,
    pub summary: String,
    /// Why the two cannot be compared. There are then no changes.
    #[serde(skip_serializing_if = "is_default")]
    pub damage: Vec<String>,
    /// Something of the base's is not found, and may be in what could not be read.
    #[serde(skip_serializing_if = "is_default")]
    pub undecided: bool,
    /// The breaking ones first.
    pub changes: Vec<Change>,
    pub migrations: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Change {
    pub action: Action,
    pub object: Object,
    /// What `diff.accept` matches: `users`, `users.email`, `users.index_users_on_email`.
    pub name: String,
    /// Set outside the primary database.
    #[serde(skip_serializing_if = "is_default")]
    pub database: Option<String>,
    /// What was added or removed, in short.
    #[serde(skip_serializing_if = "is_default")]
    pub definition: String,
    /// What an added table holds.
    #[serde(skip_serializing_if = "is_default")]
    pub contents: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub fields: Vec<Field>,
    /// Why it breaks running code.
    #[serde(skip_serializing_if = "is_default")]
    pub breaking: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub accepted: bool,
    /// The models and associations that still use what was removed.
    #[serde(skip_serializing_if = "is_default")]
    pub used_by: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Field {
    pub field: &'static str,
    pub from: Option<String>,
    pub to: Option<String>,
}

/// One side of a diff, and what to call it.
#[derive(Clone, Copy)]
pub(crate) struct Labelled<'a> {
    pub document: &'a Document,
    pub label: &'a str,
}

pub(crate) struct Options<'a> {
    /// What to call the base and the target.
    pub labels: [String; 2],
    pub accepted: &'a [String],
    /// Whether models and associations are compared too.
    pub models: bool,
    /// Whether two pieces of SQL say the same on a driver.
    pub same_sql: fn(&str, &str, Option<&str>) -> bool,
}

pub(crate) fn between(base: &Document, target: &Document, options: &Options) -> Diff {
    let [base_label, target_label] = options.labels.clone();
    let mut diff = Diff { base: base_label, target: target_label, ..Diff::default() };
    for (document, label) in [base, target].into_iter().zip(&options.labels) {
        diff.damage.extend(document.damage().map(|damage| located(label, damage)));
    }
    let is_whole = diff.damage.is_empty() && databases::compare([base, target], options, &mut diff);
    for change in &mut diff.changes {
        let names = [change.name.clone(), change.full_name()];
        change.accepted =
            options.accepted.iter().any(|pattern| names.iter().any(|name| WildMatch::new(pattern).matches(name)));
    }
    diff.changes.sort_by_key(|change| !change.breaks());
    diff.summary = match (diff.changes.len(), diff.changes.iter().filter(|change| change.breaks()).count()) {
        _ if !diff.damage.is_empty() => "Not compared: a dump is damaged.".into(),
        (0, _) if is_whole => "No schema changes.".into(),
        (0, _) => "No changes in what could be read.".into(),
        (changes, 0) => format!("{}, none breaking.", count(changes, "change")),
        (changes, breaking) => format!("{}, {breaking} breaking.", count(changes, "change")),
    };
    diff
}

fn located(label: &str, problem: &crate::document::Diagnostic) -> String {
    let place = problem.rails().locations.first().map(|place| format!(", {place}")).unwrap_or_default();
    format!("In {label}{place}: {}", problem.message)
}

impl Object {
    pub(crate) fn noun(self) -> String {
        self.to_string().replace('_', " ")
    }
}

impl Change {
    pub(crate) fn breaks(&self) -> bool {
        self.breaking.is_some() && !self.accepted
    }

    pub(crate) fn full_name(&self) -> String {
        self.database.as_ref().map_or_else(|| self.name.clone(), |database| format!("{database}:{}", self.name))
    }
}

impl Field {
    /// Both values on one line each; of long ones, only the stretch in which they differ.
    pub(crate) fn excerpt(&self) -> [Option<String>; 2] {
        const SHORT: usize = 160;
        const CONTEXT: usize = 4;
        let (Some(from), Some(to)) = (&self.from, &self.to) else {
            return [&self.from, &self.to].map(|value| Some(clip(value.as_ref()?, SHORT)));
        };
        if from.len().max(to.len()) <= SHORT || one_line(from) == one_line(to) {
            return [from, to].map(|value| Some(clip(value, SHORT)));
        }
        let [from, to]: [Vec<&str>; 2] = [from, to].map(|value| value.split_whitespace().collect());
        let head = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let tail = from[head..].iter().rev().zip(to[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (head, tail) = (head.saturating_sub(CONTEXT), tail.saturating_sub(CONTEXT));
        let dots = |cut: usize| if cut > 0 { "…" } else { "" };
        [from, to].map(|words| {
            Some(clip(&[dots(head), &words[head..words.len() - tail].join(" "), dots(tail)].concat(), 2 * SHORT))
        })
    }
}
