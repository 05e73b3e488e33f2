//! Join paths for a terminal.

use itertools::Itertools;

use super::Width;
use super::terminal::{DIM, GREEN, PLAIN, Screen, YELLOW, flag, labelled_names, listed};
use crate::query::join_path::{Hop, JoinPath, Paths};

pub(crate) fn render(paths: &Paths, width: Width) -> String {
    let mut screen = Screen::new(width);
    if let Some(warning) = paths.warning {
        screen.line(YELLOW, warning);
    }
    if let Some(message) = &paths.message {
        screen.line(PLAIN, message);
    }
    for (number, path) in (1..).zip(&paths.routes) {
        screen.heading(&format!("{number}. {} → {}", paths.from, path.hops.iter().map(|hop| &hop.to).join(" → ")));
        describe(&mut screen, path);
    }
    screen.into_text()
}

fn describe(screen: &mut Screen, path: &JoinPath) {
    screen.rows(path.hops.iter().map(row));
    if let Some(warning) = &path.warning {
        screen.line(YELLOW, &format!("  {warning}"));
    }
    if let Some(joins) = &path.active_record {
        screen.line(GREEN, &format!("  {joins}"));
    }
    for clause in &path.sql.clauses {
        screen.line(GREEN, &format!("  {clause}"));
    }
    if let Some(note) = labelled_names("  With the default scope of", &path.default_scopes) {
        screen.line(DIM, &note);
    }
}

fn row(hop: &Hop) -> [String; 2] {
    [hop.on.clone(), listed([flag(hop.multiplies_rows, "multiplies rows"), flag(hop.unenforced, "no foreign key")])]
}
