//! Counts the lines of tests, factories and fixtures that name a table or a column. They are not parsed.

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::app_code::Code;
use super::finder::Finder;
use super::names::{Names, Subject};
use super::sources::{FILES_AT_A_TIME, Sources};
use crate::document::is_default;
use crate::ruby::demodulize;
use crate::text::words;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct Count {
    pub files: usize,
    pub lines: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct InTests {
    #[serde(skip_serializing_if = "is_default")]
    pub tests: Count,
    #[serde(skip_serializing_if = "is_default")]
    pub factories: Count,
    #[serde(skip_serializing_if = "is_default")]
    pub fixtures: Count,
}

/// A server keeps it for the next question.
struct Text(String);

impl InTests {
    fn add(&mut self, path: &str, lines: usize) {
        let is_in = |folder| words(path).any(|word| word == folder);
        let count = if is_in("factories") || is_in("fabricators") {
            &mut self.factories
        } else if is_in("fixtures") {
            &mut self.fixtures
        } else {
            &mut self.tests
        };
        *count = Count { files: count.files + 1, lines: count.lines + lines };
    }
}

impl Code<'_> {
    /// A column's name counts only in a file that also names its table or a model on it.
    pub(super) fn count_in_tests(&self, subject: Subject) -> InTests {
        let read = self.read();
        let (models, table) = (&read.known.models, subject.table_name());
        let names = Names::of(subject, models, &read.inflector);
        let singular = read.inflector.singularize(table);
        let classes = names.on_table.iter().map(|model| demodulize(&models.model(*model).class_name));
        let of_table: Vec<&str> = classes.chain([table, &singular]).collect();
        let (table_finder, column_finder) = (Finder::new(of_table.iter().copied()), Finder::new(subject.column));
        let lines_in = |path: &String| {
            let Text(text) = &*self.files.made_of(path, Text).ok()?;
            let naming_table = || table_finder.find(text, |word| of_table.contains(&word));
            let is_of_column = |word: &str| names.meaning(word).is_some_and(|meaning| meaning.is_own);
            let lines = match subject.column {
                Some(_) => column_finder.find(text, is_of_column).map(|found| found.line).dedup().count(),
                None => naming_table().map(|found| found.line).dedup().count(),
            };
            let is_about_it = || path.contains(&singular) || path.contains(table) || naming_table().next().is_some();
            (lines > 0 && is_about_it()).then_some(lines)
        };
        let paths = Sources::paths_of_tests(self.files);
        let mut counts = InTests::default();
        let found = paths.par_iter().with_max_len(FILES_AT_A_TIME).filter_map(|path| Some((path, lines_in(path)?)));
        for (path, lines) in found.collect::<Vec<_>>() {
            counts.add(path, lines);
        }
        counts
    }
}
