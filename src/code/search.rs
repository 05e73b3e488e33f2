//! Finds the lines that use a table or a column, and counts those that only hold its name.

use itertools::Itertools;
use rayon::prelude::*;

use super::app_code::Code;
use super::found::{Found, Use};
use super::judge::{Judge, Question, Verdict, Walked};
use super::mention::Interest;
use super::models::Models;
use super::names::{Names, Subject};
use super::test_files::InTests;
use crate::document::Document;

impl Code<'_> {
    pub(crate) fn uses(&self, subject: Subject) -> Found {
        let read = self.read();
        self.search(&Names::of(subject, &read.known.models, &read.inflector), Question::Uses)
    }

    /// The same, with how often tests name it.
    pub(crate) fn uses_and_tests(&self, subject: Subject) -> (Found, InTests) {
        self.read_now();
        rayon::join(|| self.uses(subject), || self.count_in_tests(subject))
    }

    /// The uses that fail once the subject is gone. `base` is a document that still has it.
    pub(crate) fn failing_uses(&self, subject: Subject, base: &Document) -> Found {
        let (read, then) = (self.read(), Models::of(base));
        let mut names = Names::of(subject, &read.known.models, &read.inflector);
        if subject.column.is_some() {
            names.add_former(&Names::of(subject, &then, &read.inflector), &then, &read.known.models);
        }
        self.search(&names, Question::Fails)
    }

    /// The uses of the labels and methods that a column's enum had in `base`, and has no longer.
    pub(crate) fn uses_of_lost_labels(&self, subject: Subject, base: &Document) -> Found {
        let (read, then) = (self.read(), Models::of(base));
        let (now, inflector) = (&read.known.models, &read.inflector);
        let names = Names::of(subject, now, inflector).lost_since(&Names::of(subject, &then, inflector), &then, now);
        self.search(&names, Question::Fails)
    }

    /// Only the files that hold one of the names are parsed.
    fn search(&self, names: &Names, question: Question) -> Found {
        let (read, finder) = (self.read(), names.finder());
        let is_wanted = |name: &str| names.meaning(name).is_some();
        let enum_column = names.subject.column.filter(|_| !names.lost_labels.is_empty());
        let walked = read.each_file(|file| {
            let occurrences = finder.find(&file.source.text, is_wanted).collect_vec();
            if occurrences.is_empty() {
                return None;
            }
            let lines: Vec<u32> = occurrences.iter().map(|occurrence| occurrence.line).collect();
            let interest = Interest::Names {
                is_wanted: &is_wanted,
                table: names.subject.table_name(),
                enum_column,
                lines: &lines,
            };
            let topics = read.known.words.topics(&file.path);
            Some(Walked { mentions: read.mentions(file, &topics, interest), file, occurrences, topics })
        });
        let judge = Judge::new(read, names, question, &walked);
        let unread = read.sources.unread.iter().filter(|path| self.shows_path(path)).cloned().collect();
        let mut found = Found { unread, ..Found::default() };
        for (file, verdicts) in walked.par_iter().map(|file| (file, judge.lines(file))).collect::<Vec<_>>() {
            let lines = |wanted: &[Verdict]| -> Vec<u32> {
                verdicts.iter().filter(|(_, own)| wanted.contains(own)).map(|(line, _)| *line).collect()
            };
            let (certain, likely) = (lines(&[Verdict::InQuery, Verdict::Certain]), lines(&[Verdict::Likely]));
            let own = Use { file: file.file.path.clone(), certain, likely };
            found.is_in_query |= !lines(&[Verdict::InQuery]).is_empty();
            found.ruled_out += lines(&[Verdict::RuledOut]).len();
            found.undecided += lines(&[Verdict::Undecided]).len();
            if !self.shows_path(&own.file) {
                found.undecided += own.line_count();
            } else if own.line_count() > 0 {
                found.uses.push(own);
            }
        }
        found.uses.sort_by_key(|own| own.certain.is_empty());
        found
    }
}
