//! Finds the options of `export` that make a diagram small enough, by trying them.

use std::cmp::Reverse;

use itertools::Itertools;

use super::diagram::{Columns, Diagram, Part};
use crate::document::Table;
use crate::text::is_word_char;

/// Leaving out more would leave out the schema.
const MOST_EXCLUDED: usize = 3;
/// Further than this, a neighbourhood is nearly all of a schema.
const DEEPEST: usize = 4;

/// Each is what to add to the command.
pub(super) fn options(diagram: &Diagram, fits: impl Fn(&Diagram) -> bool) -> Vec<String> {
    let (document, part) = (diagram.document, diagram.part);
    // With as many columns as fit.
    let with = |option: String, smaller: Part| {
        let mut choices =
            [Columns::All, Columns::Keys, Columns::None].into_iter().skip_while(|own| *own != part.columns);
        let columns = choices.find(|&columns| fits(&Diagram::of(document, Part { columns, ..smaller })))?;
        Some(if columns == part.columns { option } else { format!("{option} --columns {columns}").trim().into() })
    };
    let mut found = Vec::from_iter(with(String::new(), part));
    let busiest = busiest(diagram);
    let name = |table: &Table| diagram.table(&table.id).full_name().into_owned();
    if found.is_empty() {
        found.extend((1..=busiest.len()).find_map(|count| {
            let names = busiest[..count].iter().map(|table| name(table)).collect_vec();
            let option = names.iter().map(|own| format!("--exclude {own}")).join(" ");
            with(option, Part { excluded: &[part.excluded, &names].concat(), ..part })
        }));
    }
    if !part.centres.is_empty() {
        found.extend(
            (0..part.depth.min(DEEPEST + 1))
                .rev()
                .find_map(|depth| with(format!("--depth {depth}"), Part { depth, ..part })),
        );
        return found;
    }
    if part.database.is_none() && document.connections.iter().filter(|own| !own.tables.is_empty()).count() > 1 {
        let databases = document.connections.iter().filter(|own| !own.tables.is_empty() && is_plain(&own.name));
        found.extend(
            databases.filter_map(|own| with(format!("--database {}", own.name), Part { database: Some(own), ..part })),
        );
    }
    let around =
        |table: &&Table| with(format!("--table {}", name(table)), Part { centres: &[table], depth: 1, ..part });
    found.extend(busiest.iter().find_map(around));
    found
}

/// The tables with the most links.
fn busiest<'a>(diagram: &Diagram<'a>) -> Vec<&'a Table> {
    let is_centre = |table: &Table| diagram.part.centres.iter().any(|centre| centre.id == table.id);
    let others = diagram
        .tables
        .iter()
        .copied()
        .filter(|table| !is_centre(table) && is_plain(&diagram.table(&table.id).full_name()));
    others.sorted_by_cached_key(|table| Reverse(diagram.links_of(&table.id).len())).take(MOST_EXCLUDED).collect()
}

/// Whether a shell takes a name as it is.
fn is_plain(name: &str) -> bool {
    name.chars().all(|c| is_word_char(c) || c == '.')
}
