//! Whether a line that holds one of the names uses the table or the column.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::app_code::Read;
use super::derived::{self, Receiver};
use super::finder::Occurrence;
use super::mention::{Claim, Defined, Mention, Owner, Role, without_sign};
use super::models::Models;
use super::names::{Meaning, Names};
use super::sources::File;
use super::templates::Syntax;
use super::types::{Ground, ModelIndex, Owners};
use crate::document::group;

const FEW_TABLES: usize = 3;

/// Of several on one line, the first here counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    /// Certain, and the name can go to the database.
    InQuery,
    Certain,
    Likely,
    Undecided,
    RuledOut,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    Uses,
    /// The column is gone, and an alias or a method of the model may have taken its place.
    Fails,
}

/// A file that holds one of the names.
pub(super) struct Walked<'a> {
    pub file: &'a File,
    pub occurrences: Vec<Occurrence<'a>>,
    /// The models that its path names.
    pub topics: Vec<Owners>,
    pub mentions: Vec<Mention>,
}

pub(super) struct Judge<'a> {
    read: &'a Read<'a>,
    models: &'a Models<'a>,
    names: &'a Names<'a>,
    question: Question,
    /// The methods of these names that the table's own models define.
    own_methods: FxHashSet<(&'a str, Defined)>,
    /// Nothing else in the app has the column's name.
    is_only_one: bool,
    /// The names of the tables that have a column of this name.
    tables_with_column: FxHashSet<&'a str>,
    /// It has several words, and few tables have it.
    is_rare: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(read: &'a Read<'a>, names: &'a Names<'a>, question: Question, files: &'a [Walked]) -> Self {
        let models = &read.known.models;
        let holders =
            models.tables.iter().filter(|table| names.subject.column.is_some_and(|own| table.column(own).is_some()));
        let tables_with_column = holders.map(|found| found.table.name.as_str()).collect();
        let mut judge = Self {
            read,
            tables_with_column,
            models,
            names,
            question,
            own_methods: FxHashSet::default(),
            is_only_one: false,
            is_rare: false,
        };
        let mut is_defined_elsewhere = false;
        for mention in files.iter().flat_map(|file| &file.mentions) {
            let Role::Defines(defined) = mention.role else { continue };
            if matches!(&mention.owner, Owner::Models(owners) if judge.are_on_table(owners)) {
                judge.own_methods.insert((&mention.name, defined));
            } else {
                is_defined_elsewhere |= Some(&*mention.name) == names.subject.column;
            }
        }
        judge.is_only_one = !is_defined_elsewhere && judge.is_only_one_in_document();
        let with_column = |column| models.tables.iter().filter(move |table| table.column(column).is_some());
        judge.is_rare = names
            .subject
            .column
            .is_some_and(|column| column.contains('_') && with_column(column).count() <= FEW_TABLES);
        judge
    }

    fn are_on_table(&self, owners: &Owners) -> bool {
        owners.models.iter().any(|model| self.names.on_table.contains(model))
    }

    /// A name of one word may always be a gem's or Ruby's.
    fn is_only_one_in_document(&self) -> bool {
        let Some(column) = self.names.subject.column.filter(|column| column.contains('_')) else { return false };
        let mut other_tables = self.models.tables.iter().filter(|table| table.full_name() != self.names.subject.table);
        let mut other_models = self.models.indexes().filter(|model| !self.names.on_table.contains(model));
        // `size_was` is also a method of every model that has `size`.
        other_tables.all(|table| derived::stems(column).all(|name| table.column(name).is_none()))
            && other_models.all(|model| !self.models.declares(model, column))
    }

    /// A line that holds only an association's or a label's name has a verdict only if it is a use, since such names
    /// are everywhere.
    pub(super) fn lines(&self, file: &Walked) -> BTreeMap<u32, Verdict> {
        let judged = file.mentions.iter().map(|mention| (mention, self.by_owner(mention)));
        let by_place = group(judged.map(|(mention, verdict)| ((mention.line, &*mention.name), (mention, verdict))));
        let is_use = |(mention, verdict): &(&Mention, Option<Verdict>)| {
            verdict.is_some_and(|verdict| verdict <= Verdict::Likely) && self.is_own(&mention.name)
        };
        let by_file = self.by_file(file, by_place.values().flatten().any(is_use));
        let mut lines: BTreeMap<u32, Verdict> = BTreeMap::new();
        for occurrence in &file.occurrences {
            let verdict = match by_place.get(&(occurrence.line, occurrence.word)) {
                Some(judged) => together(judged, by_file),
                None if self.is_own(occurrence.word) => self.outside_code(file, occurrence, by_file),
                None => continue,
            };
            if verdict <= Verdict::Likely || self.is_own(occurrence.word) {
                lines.entry(occurrence.line).and_modify(|known| *known = verdict.min(*known)).or_insert(verdict);
            }
        }
        for line in self.carrying_lines(file, &lines) {
            lines.entry(line).and_modify(|known| *known = Verdict::Likely.min(*known));
        }
        lines
    }

    /// The lines of each variable that has the column's name of several words and stands in a line that uses it. Such a
    /// variable takes its value from the column, or gives it one.
    fn carrying_lines(&self, file: &Walked, verdicts: &BTreeMap<u32, Verdict>) -> Vec<u32> {
        let column = self.names.subject.column.filter(|column| column.contains('_') && self.question == Question::Uses);
        let named = file.mentions.iter().filter(|mention| Some(&*mention.name) == column);
        let variables = group(named.filter_map(|mention| match mention.role {
            Role::Variable { scope } => Some((scope, mention.line)),
            _ => None,
        }));
        let is_use = |line: &u32| verdicts.get(line).is_some_and(|verdict| *verdict <= Verdict::Likely);
        variables.into_values().filter(|lines| lines.iter().any(is_use)).flatten().collect()
    }

    fn is_own(&self, name: &str) -> bool {
        self.names.meaning(name).is_some_and(|meaning| meaning.is_own)
    }

    /// A name in a comment, in a view's own text, or in Ruby that could not be parsed.
    fn outside_code(&self, file: &Walked, occurrence: &Occurrence, by_file: Verdict) -> Verdict {
        let source = &file.file.source;
        let is_comment = source.syntax == Syntax::Ruby && occurrence.before.trim_start().starts_with('#');
        // As in `name="order[total]"`.
        let is_field = occurrence.before.ends_with('[');
        if is_comment || (self.names.is_in_capitals(occurrence.word) && source.is_understood()) {
            Verdict::RuledOut
        } else if self.is_only_one {
            Verdict::Likely
        } else if is_field || !source.is_understood() {
            by_file
        } else {
            Verdict::RuledOut
        }
    }

    /// Nothing if its owner does not tell.
    fn by_owner(&self, mention: &Mention) -> Option<Verdict> {
        let meaning = self.names.meaning(&mention.name)?;
        let is_unique = self.is_only_one && meaning.is_own;
        let verdict = match (&mention.owner, mention.role) {
            (_, Role::Variable { .. }) => return Some(Verdict::RuledOut),
            (_, Role::Label) if !self.names.lost_labels.contains(&*mention.name) => return Some(Verdict::RuledOut),
            (_, role) if role != Role::Label && meaning.receiver == Receiver::Nothing => {
                return Some(Verdict::RuledOut);
            }
            (_, role) if role != Role::Sql && self.names.is_in_capitals(&mention.name) => {
                return Some(Verdict::RuledOut);
            }
            _ if self.question == Question::Fails && self.has_stand_in(mention) => return Some(Verdict::RuledOut),
            (_, Role::Prose) => return Some(if is_unique { Verdict::Likely } else { Verdict::RuledOut }),
            (Owner::Other, _) => Some(Verdict::RuledOut),
            (Owner::Tables(tables), _) => self.by_tables(tables, meaning),
            (Owner::Models(owners), _) => self.by_models(mention, owners, meaning),
            (Owner::Unknown, _) => None,
        };
        match verdict {
            None if !meaning.is_own => Some(Verdict::RuledOut),
            Some(Verdict::Certain) if meaning.is_own && mention.role.is_in_query() => Some(Verdict::InQuery),
            None | Some(Verdict::Likely) if is_unique && mention.role.is_in_query() => Some(Verdict::InQuery),
            // Such as a list of columns in a constant.
            None if is_unique && mention.role == Role::Word => Some(Verdict::InQuery),
            None | Some(Verdict::Likely) if is_unique && !matches!(mention.role, Role::Defines(_)) => {
                Some(Verdict::Certain)
            }
            verdict => verdict,
        }
    }

    /// Whether a model has an alias, an attribute or a method that does for this mention what the column did.
    fn has_stand_in(&self, mention: &Mention) -> bool {
        let Some(column) = self.names.subject.column else { return false };
        let on_table = || self.names.on_table.iter().copied();
        let aliases = |model| self.models.model(model).rails().aliases.iter();
        let is_aliased = on_table().flat_map(aliases).any(|alias| alias.name == column);
        let is_declared = self.is_own(&mention.name)
            && (is_aliased || !self.names.had_attribute)
            && on_table().any(|model| self.models.declares(model, column));
        let mut delegations = on_table().flat_map(|model| &self.models.model(model).rails().delegations);
        let is_delegated = delegations
            .any(|own| own.methods.iter().any(|method| without_sign(&own.own_name(method)) == &*mention.name));
        let has = |defined| is_declared || is_delegated || self.own_methods.contains(&(&*mention.name, defined));
        match mention.role {
            Role::Sql => false,
            Role::ArelColumn => is_aliased,
            Role::Defines(Defined::Reader | Defined::Writer) => true,
            Role::Claims { claim: Claim::Assignment, .. } => has(Defined::Writer),
            Role::Claims { claim, .. } if claim.is_of_column() => is_aliased,
            _ => has(Defined::Reader),
        }
    }

    fn by_tables(&self, tables: &[Box<str>], meaning: &Meaning) -> Option<Verdict> {
        let own = self.names.subject.table_name();
        let is_in_others = tables.iter().any(|table| **table != *own && self.tables_with_column.contains(&**table));
        if !meaning.is_own {
            None
        } else if tables.iter().any(|table| **table == *own) {
            Some(if is_in_others { Verdict::Likely } else { Verdict::Certain })
        } else {
            (is_in_others || tables.len() == 1).then_some(Verdict::RuledOut)
        }
    }

    fn by_models(&self, mention: &Mention, owners: &Owners, meaning: &Meaning) -> Option<Verdict> {
        if owners.models.iter().any(|model| meaning.is_on(*model, self.models)) {
            let by_ground = if owners.is_guessed() { Verdict::Likely } else { Verdict::Certain };
            return Some(match (mention.role, meaning.receiver) {
                // A scope that is named after the column is about it.
                (Role::QueryCall, Receiver::Record) if self.models.scoped(owners, &mention.name).is_some() => by_ground,
                // A method of the column's name may well replace it. A label as a symbol may be anything.
                (Role::Defines(_), _) | (Role::Word, Receiver::Either) => Verdict::Likely,
                // `Order.name` is the class's name.
                (Role::QueryCall, Receiver::Record) | (Role::Call, Receiver::Query) => Verdict::RuledOut,
                _ => by_ground,
            });
        }
        let name = self.names.subject.column.unwrap_or(&mention.name);
        if owners.ground == Ground::Doubtful {
            return None;
        }
        if self.have_their_own(owners, name) || matches!(mention.role, Role::Defines(_) | Role::QueryCall) {
            return Some(Verdict::RuledOut);
        }
        if owners.is_guessed() || self.names.subject.column.is_none() {
            return None;
        }
        // Without such a column of its own, a query may have joined ours, and a record may ask one of ours.
        let may_be_joined = matches!(mention.role, Role::Sql | Role::Word) && meaning.is_own;
        let may_be_forwarded = mention.role == Role::Call
            && meaning.is_own
            && owners.models.iter().any(|model| self.read.may_forward(*model, &mention.name));
        if (may_be_joined || may_be_forwarded) && owners.models.iter().any(|model| self.is_linked(*model)) {
            Some(Verdict::Likely)
        } else {
            (!self.is_only_one && !may_be_forwarded).then_some(Verdict::RuledOut)
        }
    }

    fn have_their_own(&self, owners: &Owners, name: &str) -> bool {
        derived::stems(name).any(|stem| owners.models.iter().any(|model| self.models.has(*model, stem)))
    }

    fn is_linked(&self, model: ModelIndex) -> bool {
        self.models.associations(model).any(|association| self.names.leads_here(association, self.models))
    }

    /// For a mention whose owner does not tell: by what the file is about, or else by whether it uses the name
    /// elsewhere or the name is rare.
    fn by_file(&self, file: &Walked, has_use: bool) -> Verdict {
        let is_about_it = file.topics.iter().any(|topic| self.are_on_table(topic));
        let has_its_own = |name| file.topics.iter().any(|topic| self.have_their_own(topic, name));
        let is_about_another = || self.names.subject.column.is_some_and(has_its_own);
        if is_about_it || ((has_use || self.is_rare) && !is_about_another()) {
            Verdict::Likely
        } else {
            Verdict::Undecided
        }
    }
}

/// The verdict on one name in one line. In `name: user.name`, the key is whatever the value is.
fn together(judged: &[(&Mention, Option<Verdict>)], by_file: Verdict) -> Verdict {
    let decided = judged.iter().filter_map(|(_, verdict)| *verdict).min();
    let has_decided_call = judged.iter().any(|(mention, verdict)| mention.role == Role::Call && verdict.is_some());
    let is_open = |(mention, verdict): &(&Mention, Option<Verdict>)| {
        verdict.is_none() && !(mention.role == Role::Word && has_decided_call)
    };
    decided.into_iter().chain(judged.iter().any(is_open).then_some(by_file)).min().unwrap_or(by_file)
}
