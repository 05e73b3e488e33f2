//! Where commands write: standard output, standard error and files.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::outcome::Outcome;
use crate::app::Files;
use crate::code::is_code;
use crate::document::{Diagnostic, Source};
use crate::error::{Result, error};
use crate::query::{Answer, Failure};
use crate::render::{Width, snippets};
use crate::text::printable;

/// A command ends with its process, and freeing a large document piece by piece would only delay that.
pub(super) fn keep<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

/// A reader that has had enough, such as `head`, is no failure.
pub(super) fn printed(result: io::Result<()>) -> Result<()> {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(error!("the output cannot be written: {cause}")),
        _ => Ok(()),
    }
}

pub(super) fn raw(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    printed(out.write_all(bytes).and_then(|()| out.flush()))
}

/// Colours are kept only on a terminal, and not under `NO_COLOR`.
pub(super) fn styled(text: &str) -> Result<()> {
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => raw(anstream::adapter::strip_str(text).to_string().as_bytes()),
        _ => printed(anstream::stdout().write_all(text.as_bytes())),
    }
}

/// That of `COLUMNS`, or else of the terminal that standard output is.
pub(super) fn width() -> Width {
    let of_terminal =
        || terminal_size::terminal_size_of(io::stdout()).map(|(terminal_size::Width(columns), _)| columns);
    let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    stated.or_else(of_terminal).filter(|columns| *columns > 0).map_or(Width::UNLIMITED, Width::of)
}

pub(super) fn json(value: &impl serde::Serialize) -> Result<()> {
    raw((serde_json::to_string_pretty(value).expect("our types have only string keys") + "\n").as_bytes())
}

/// One line on standard error.
pub(super) fn note(line: &str) {
    styled_note(&format!("{}\n", printable(line)));
}

pub(super) fn warning(line: &str) {
    note(&format!("warning: {line}"));
}

pub(super) fn styled_note(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Prints exactly what the MCP tool answers.
pub(super) fn answer(answer: Result<Answer, Failure>) -> Result<Outcome> {
    let Answer { text, is_error } = answer.unwrap_or_else(Answer::from);
    raw((text + "\n").as_bytes()).map(|()| if is_error { Outcome::Failed } else { Outcome::Clean })
}

/// Prints a tool's answer for a person, or turns its failure into the command's error.
pub(super) fn rendered(text: Result<String, Failure>) -> Result<Outcome> {
    styled(&text?).map(|()| Outcome::Clean)
}

impl From<Failure> for crate::Error {
    fn from(failure: Failure) -> Self {
        let nearest: Vec<&str> = failure.available_tables.iter().take(5).map(String::as_str).collect();
        let warnings: String = failure.warnings.iter().take(3).flat_map(|warning| [" ", &warning.message]).collect();
        if nearest.is_empty() {
            Self(failure.error + &warnings)
        } else {
            error!("{}. The nearest are: {}.{warnings}", failure.error, nearest.join(", "))
        }
    }
}

/// Diagnostics with their lines of source. Only code is quoted: `database.yml` holds passwords.
pub(super) fn with_snippets(diagnostics: &[&Diagnostic], files: Option<&Files>) -> String {
    let mut texts: FxHashMap<String, Vec<String>> = FxHashMap::default();
    snippets::render(diagnostics, width(), &mut |place: &Source| {
        let files = files.filter(|_| is_code(&place.file) && !place.file.starts_with("config/database"))?;
        let read = || files.read(&place.file).map(|text| text.lines().map(Into::into).collect()).unwrap_or_default();
        let lines = texts.entry(place.file.to_string()).or_insert_with(read);
        lines.get(place.line?.get() as usize - 1).cloned()
    })
}
