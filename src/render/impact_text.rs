//! What depends on a table or a column, for a terminal.

use super::terminal::{DIM, PLAIN, Screen, YELLOW, flag, listed};
use crate::query::impact::Impact;

pub(crate) fn render(mut impact: Impact) -> String {
    let mut screen = Screen::default();
    let column = impact.column.as_ref().map(|column| format!(".{column}")).unwrap_or_default();
    screen.line(DIM, &listed([Some(format!("{}{column}", impact.table)), impact.at.clone()]));
    let mut is_alone = true;
    for (key, list) in impact.lists() {
        is_alone &= list.is_empty();
        let rows = list.drain(..).map(|found| {
            [
                found.name,
                listed([flag(found.likely, "likely"), Some(found.how).filter(|how| !how.is_empty())]),
                found.at.unwrap_or_default(),
            ]
        });
        screen.table(&(key[..1].to_uppercase() + &key[1..].replace('_', " ")), rows);
    }
    screen.line(PLAIN, if is_alone { "Nothing in the schema, and no association or enum, depends on it." } else { "" });
    impact.warning.into_iter().for_each(|warning| screen.line(YELLOW, warning));
    screen.line(DIM, impact.note);
    screen.0
}
