//! What depends on a table or a column, for a terminal.

use super::terminal::{DIM, PLAIN, Screen, YELLOW, flag, listed};
use crate::query::impact::{Dependent, Impact};

pub(crate) fn render(mut impact: Impact) -> String {
    let mut screen = Screen::default();
    let name = match &impact.column {
        Some(column) => format!("{}.{column}", impact.table),
        None => impact.table.clone(),
    };
    screen.line(DIM, &listed([Some(name), impact.at.clone()]));
    let has_dependents = impact.lists().iter().any(|(_, dependents)| !dependents.is_empty());
    for (key, dependents) in impact.lists() {
        screen.table(&heading(key), dependents.drain(..).map(row));
    }
    screen.line(
        PLAIN,
        if has_dependents { "" } else { "Nothing in the schema, and no association or enum, depends on it." },
    );
    if let Some(warning) = impact.warning {
        screen.line(YELLOW, warning);
    }
    screen.line(DIM, impact.note);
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
