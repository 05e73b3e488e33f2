//! Reads the recorded grids, and compares verdicts with them.

use std::fmt::Write;

use crate::diff::{self, Diff, Labelled};
use crate::document::Document;
use crate::testing::App;

#[derive(Debug, Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Server {
    Postgresql,
    Mariadb,
    Sqlite,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Dump {
    SchemaRb,
    StructureSql,
}

/// A line of a `.tsv` file, with the server's answers for it.
pub(super) struct Row {
    pub fields: Vec<String>,
    /// For each cell, whether the server accepted it and lost nothing.
    pub passed: Vec<bool>,
}

impl Server {
    pub(super) fn rows(self, subject: &str) -> Vec<Row> {
        let read = |ending| std::fs::read_to_string(format!("fixtures/servers/matrix/{self}/{subject}.{ending}"));
        let (questions, grid) = (read("tsv").unwrap(), read("txt").unwrap());
        let questions = questions.lines().filter(|line| !line.starts_with('#'));
        let row = |(question, answers): (&str, &str)| {
            let fields: Vec<String> = question.split('\t').map(Into::into).collect();
            let (cells, label) = answers.split_once("  ").unwrap();
            assert!(label.starts_with(&fields[0]), "{self}/{subject}.txt is stale at {label}");
            Row { fields, passed: cells.chars().map(|cell| cell == '.').collect() }
        };
        itertools::zip_eq(questions, grid.lines()).map(row).collect()
    }

    /// An app whose one table, `t`, has these columns. `later` is SQL that follows the table.
    pub(super) fn app(self, dump: Dump, columns: &str, later: &str) -> Document {
        let (adapter, ruby_options, sql_options) = match self {
            Self::Postgresql => ("postgresql", "", ""),
            Self::Mariadb => ("mysql2", ", charset: 'utf8mb4'", " DEFAULT CHARSET=utf8mb4"),
            Self::Sqlite => ("sqlite3", "", ""),
        };
        let (ruby_types, sql_types) = match self {
            Self::Postgresql => {
                ("create_enum :mood, %w[sad overwhelmed]", "CREATE TYPE mood AS ENUM ('sad', 'overwhelmed');")
            }
            Self::Mariadb | Self::Sqlite => ("", ""),
        };
        let app = App::on(adapter);
        match dump {
            Dump::SchemaRb => {
                app.schema(&format!("{ruby_types}\ncreate_table :t, id: false{ruby_options} do |t|\n{columns}\nend"))
            }
            Dump::StructureSql => {
                app.structure(&format!("{sql_types}\nCREATE TABLE t ({columns}){sql_options};\n{later}"))
            }
        }
        .document()
    }
}

pub(super) fn compare(base: &Document, target: &Document) -> Diff {
    diff::between(Labelled::new(base, "base"), Labelled::new(target, "target"), &[], &[])
}

/// Gathers the cells on which `diff` is wrong, so that a failure shows them all.
#[derive(Default)]
pub(super) struct Tally {
    cells: usize,
    wrong: String,
}

impl Tally {
    pub(super) fn add(&mut self, from: &str, to: &str, should_break: bool, is_called_breaking: bool) {
        self.cells += 1;
        if should_break != is_called_breaking {
            let error = if should_break { "breaking, called safe" } else { "safe, called breaking" };
            writeln!(self.wrong, "{error}: {from}  →  {to}").unwrap();
        }
    }

    #[track_caller]
    pub(super) fn assert_all_agree(self, dump: Dump) {
        assert!(self.cells > 0, "no cell was tried");
        assert!(self.wrong.is_empty(), "of {} cells in {dump:?}:\n{}", self.cells, self.wrong);
    }
}
