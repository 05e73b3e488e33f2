//! What depends on a table or a column, for a terminal.

use super::Width;
use super::terminal::{DIM, PLAIN, Screen, YELLOW, flag, listed};
use crate::code::{Code, Count, InTests, Use};
use crate::query::impact::{Dependent, Impact};
use crate::text::{clip, count};

const LONGEST_LINE: usize = 120;

/// `code` gives the text of the lines that use it.
pub(crate) fn render(mut impact: Impact, code: Option<&Code>, width: Width) -> String {
    let mut screen = Screen::new(width);
    let name = match &impact.column {
        Some(column) => format!("{}.{column}", impact.table),
        None => impact.table.clone(),
    };
    screen.line(DIM, &listed([Some(name), impact.at.clone()]));
    let has_dependents = impact.lists().iter().any(|(_, dependents)| !dependents.is_empty());
    for (key, dependents) in impact.lists() {
        screen.table(&heading(key), dependents.drain(..).map(row));
    }
    if !has_dependents {
        screen.line(PLAIN, "Nothing in the schema, and no association or enum, depends on it.");
    }
    if let Some(code) = code {
        screen.table("Code", impact.code.iter().flat_map(|own| lines(code, own, &own.certain)));
        screen.table("Code, likely", impact.code.iter().flat_map(|own| lines(code, own, &own.likely)));
        screen.list("Not searched, since they could not be read", &impact.unread);
    }
    screen.line(PLAIN, "");
    for sentence in counts(&impact).into_iter().flatten() {
        screen.paragraph(PLAIN, 0, &sentence);
    }
    if let Some(warning) = &impact.warning {
        screen.paragraph(YELLOW, 0, warning);
    }
    screen.paragraph(DIM, 0, impact.note);
    screen.into_text()
}

/// `Foreign keys` for `foreign_keys`.
fn heading(key: &str) -> String {
    let (initial, rest) = key.split_at(1);
    initial.to_uppercase() + &rest.replace('_', " ")
}

fn row(Dependent { name, how, at, likely }: Dependent) -> [String; 3] {
    let notes = listed([flag(likely, "likely"), Some(how).filter(|how| !how.is_empty())]);
    [name, notes, at.unwrap_or_default()]
}

fn lines(code: &Code, own: &Use, numbers: &[u32]) -> Vec<[String; 2]> {
    let row = |(number, text): (&u32, &str)| {
        [format!("{}:{number}", own.file), clip(&text.trim().replace('\t', " "), LONGEST_LINE)]
    };
    numbers.iter().zip(code.lines(&own.file, numbers)).map(row).collect()
}

fn counts(impact: &Impact) -> [Option<String>; 2] {
    let of_code = impact.ruled_out.map(|ruled_out| {
        let uses: usize = impact.code.iter().map(Use::line_count).sum();
        let undecided = impact.undecided;
        format!(
            "Of the lines of code that hold its names: {uses} listed, {ruled_out} ruled out, {undecided} undecided."
        )
    });
    let InTests { tests, factories, fixtures } = impact.in_tests;
    let part = |Count { files, lines }, kind| {
        (lines > 0).then(|| format!("{} in {} of {kind}", count(lines, "line"), count(files, "file")))
    };
    let in_tests = listed([part(tests, "tests"), part(factories, "factories"), part(fixtures, "fixtures")]);
    [of_code, (!in_tests.is_empty()).then(|| format!("Also named by {in_tests}."))]
}
