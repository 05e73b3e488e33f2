//! Finds what a finding was before its table or its column was renamed.

use itertools::Itertools;

use crate::document::{Diagnostic, Document, SubjectTables};
use crate::migrations::{Rename, Renamed, Replay};

pub(super) struct Renames<'a> {
    base: &'a Document,
    renames: Vec<&'a Rename>,
    /// Of the base, and of the later document. Nothing if there is no rename.
    subjects: Option<(SubjectTables<'a>, SubjectTables<'a>)>,
}

impl<'a> Renames<'a> {
    pub(super) fn new(base: &'a Document, document: &'a Document, replays: &'a [Replay]) -> Self {
        let renames: Vec<&Rename> = replays.iter().flat_map(|replay| &replay.renames).collect();
        let subjects = (!renames.is_empty()).then(|| (base.subject_tables(), document.subject_tables()));
        Self { base, renames, subjects }
    }

    fn old_name(&self, what: Renamed, table: Option<&str>, name: &str) -> String {
        let is_it = |rename: &&&Rename| {
            rename.what == what
                && rename.to.to_string() == name
                && rename.table.as_ref().map(ToString::to_string).as_deref() == table
        };
        self.renames.iter().find(is_it).map_or_else(|| name.into(), |rename| rename.from.to_string())
    }

    /// The base's findings of the same rule on the same columns. None unless one of the names is new.
    pub(super) fn under_old_names(&self, finding: &Diagnostic) -> Vec<&'a Diagnostic> {
        let Some((then, now)) = &self.subjects else { return Vec::new() };
        let Some(table) = &now.name(&finding.subject).map(String::from) else { return Vec::new() };
        let columns = |finding: &Diagnostic| finding.subject.columns.iter().flatten().cloned().sorted().collect_vec();
        let old_table = self.old_name(Renamed::Table, None, table);
        let old_column = |column: &String| self.old_name(Renamed::Column, Some(table), column);
        let old_columns = columns(finding).iter().map(old_column).sorted().collect_vec();
        let renames_an_index = |rename: &&Rename| {
            rename.what == Renamed::Index && rename.table.as_ref().is_some_and(|own| own.to_string() == *table)
        };
        // A finding about an index has its name, which follows that of its columns.
        let is_of_renamed_index = old_columns.is_empty() && self.renames.iter().any(renames_an_index);
        if old_table == *table && old_columns == columns(finding) && !is_of_renamed_index {
            return Vec::new();
        }
        let is_same = |older: &&Diagnostic| {
            older.kind == finding.kind
                && then.name(&older.subject).as_deref() == Some(&old_table)
                && columns(older) == old_columns
        };
        self.base.diagnostics.iter().filter(is_same).collect()
    }
}
