//! Join routes for a terminal.

use itertools::Itertools;

use super::terminal::{GREEN, PLAIN, Screen, YELLOW, flag, listed};
use crate::query::join_path::{Hop, Paths, Route};

pub(crate) fn render(paths: &Paths) -> String {
    let mut screen = Screen::default();
    if let Some(warning) = paths.warning {
        screen.line(YELLOW, warning);
    }
    if let Some(message) = &paths.message {
        screen.line(PLAIN, message);
    }
    for (number, route) in (1..).zip(&paths.routes) {
        screen.heading(&format!("{number}. {} → {}", paths.from, route.hops.iter().map(|hop| &hop.to).join(" → ")));
        describe(&mut screen, route);
    }
    screen.into_text()
}

fn describe(screen: &mut Screen, route: &Route) {
    screen.rows(route.hops.iter().map(row));
    if let Some(warning) = &route.warning {
        screen.line(YELLOW, &format!("  {warning}"));
    }
    if let Some(joins) = &route.active_record {
        screen.line(GREEN, &format!("  {joins}"));
    }
    screen.line(GREEN, &format!("  {}", route.sql));
}

fn row(hop: &Hop) -> [String; 2] {
    [hop.on.clone(), listed([flag(hop.multiplies_rows, "multiplies rows"), flag(hop.unenforced, "no foreign key")])]
}
