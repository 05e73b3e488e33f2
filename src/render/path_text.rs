//! Join routes for a terminal.

use super::terminal::{GREEN, PLAIN, Screen, YELLOW, flag, listed};
use crate::query::join_path::Paths;

pub(crate) fn render(paths: &Paths) -> String {
    let mut screen = Screen::default();
    paths.warning.iter().for_each(|warning| screen.line(YELLOW, warning));
    paths.message.iter().for_each(|message| screen.line(PLAIN, message));
    for (number, route) in (1..).zip(&paths.routes) {
        let tables: Vec<&str> = std::iter::once(&*paths.from).chain(route.hops.iter().map(|hop| &*hop.to)).collect();
        screen.heading(&format!("{number}. {}", tables.join(" → ")));
        let notes =
            |multiplies, unenforced| listed([flag(multiplies, "multiplies rows"), flag(unenforced, "no foreign key")]);
        screen.table("", route.hops.iter().map(|hop| [hop.on.clone(), notes(hop.multiplies_rows, hop.unenforced)]));
        route.warning.iter().for_each(|warning| screen.line(YELLOW, &format!("  {warning}")));
        route.active_record.iter().chain([&route.sql]).for_each(|code| screen.line(GREEN, &format!("  {code}")));
    }
    screen.0
}
