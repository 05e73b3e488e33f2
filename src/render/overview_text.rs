//! The tables of a database, with those first from which a person would start.

use std::cmp::Reverse;

use itertools::Itertools;

use super::terminal::{DIM, PLAIN, Screen, labelled_names, listed};
use crate::document::{Document, Model, OwnerKind, Table, Tables};
use crate::query::rails_schema::{Overview, PrimaryKey, Summary, referrers};
use crate::text::count;

const HINT: &str = "`laranex schema TABLE` shows one in full, and `--search TEXT` finds tables and columns.";

/// A table of the overview, with what only the whole document knows.
struct Row<'a> {
    summary: &'a Summary,
    model: Option<&'a Model>,
    referrers: usize,
    /// Rails or the gem, unless it is the app's own.
    owner: Option<&'a str>,
}

pub(super) fn show_tables(screen: &mut Screen, overview: &Overview, document: &Document) {
    let (own, others): (Vec<Row>, Vec<Row>) = rows(overview, document).into_iter().partition(|row| row.owner.is_none());
    let is_ranked = own.iter().any(|row| row.referrers > 0);
    let heading = if is_ranked {
        "Tables (← how many others refer to it, → those that it has foreign keys to)"
    } else {
        "Tables"
    };
    screen.table(heading, own.iter().sorted_by_key(|row| Reverse(row.referrers)).map(cells));
    let by_owner = others.iter().sorted_by_key(|row| row.owner).chunk_by(|row| row.owner.unwrap_or_default());
    let folded = by_owner.into_iter().map(|(owner, rows)| [owner.into(), rows.map(|row| &row.summary.name).join(", ")]);
    screen.table("Tables of Rails and gems", folded);
}

pub(super) fn show_hint(screen: &mut Screen) {
    screen.line(PLAIN, "");
    screen.paragraph(DIM, 0, HINT);
}

fn rows<'a>(overview: &'a Overview, document: &'a Document) -> Vec<Row<'a>> {
    let (referrers, models, tables) = (referrers(document), document.models_by_table(), Tables::of(document));
    let row = |(summary, id)| Row {
        summary,
        model: models.get(id).and_then(|all| main_model(all)),
        referrers: referrers.get(id).copied().unwrap_or(0),
        owner: tables.get(id).and_then(|found| owner(found.table)),
    };
    overview.body.tables.iter().zip(&overview.table_ids).map(row).collect()
}

/// Of several, the base class with the plainest name.
fn main_model<'a>(on_table: &[&'a Model]) -> Option<&'a Model> {
    on_table.iter().copied().filter(|model| !model.is_subclass_on_table()).min_by_key(|model| model.class_name.len())
}

fn owner(table: &Table) -> Option<&str> {
    table.owner.package.as_deref().filter(|_| table.owner.kind != OwnerKind::Application)
}

fn cells(row: &Row) -> [String; 5] {
    let table = row.summary;
    let key = table.primary_key.as_ref().map(|key| match key {
        PrimaryKey::None => "no primary key".into(),
        PrimaryKey::Columns(names) => format!("key {names}"),
    });
    [
        table.name.clone(),
        row.model.map(|model| model.class_name.clone()).unwrap_or_default(),
        format!("{:>11}", count(table.columns, "column")),
        if row.referrers == 0 { String::new() } else { format!("← {}", row.referrers) },
        listed([key, labelled_names("→", &table.references)]),
    ]
}
