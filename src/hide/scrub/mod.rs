//! Removes from each kind of entity whatever is hidden or names something hidden.
//!
//! Every struct is taken apart without `..`, so a new field does not compile until it is handled here. `field: _`
//! says that it can hold no name, or only a word of Rails or the database.

mod behaviour;
mod connections;
mod diagnostics;
mod models;
pub(super) mod replays;
mod shared;
mod tables;

use super::secrets::Secrets;
use crate::document::{Document, Extensions, Track, compact, rails};
use shared::drop_foreign;

pub(super) fn document(document: &mut Document, secrets: &Secrets) {
    let Document {
        comparisons,
        connections,
        diagnostics,
        extensions: Extensions { rails: rails::App { behaviour: _, rails_version: _ }, others },
        migrations,
        models,
        note,
        relationships,
        // These three are derived again from what is left.
        derived_links: _,
        inferred_associations: _,
        links: _,
        format: _,
        generator: _,
        source: _,
        version: _,
    } = document;
    let reveals = |text: &str| secrets.are_in(text);
    note.take_if(|note| reveals(note));
    drop_foreign(others, &reveals);
    let (stored_comparisons, all_diagnostics) = (std::mem::take(comparisons), std::mem::take(diagnostics));

    connections.retain(|connection| !secrets.patterns.hide_database(&connection.name));
    for connection in &mut *connections {
        connections::scrub(connection, secrets);
    }
    models.retain(|model| !secrets.hide_model(&model.id));
    for model in &mut *models {
        models::scrub_model(model, connections, secrets);
    }
    models::scrub_relationships(relationships, secrets);
    migrations.retain_mut(|track| {
        connections.iter().any(|connection| connection.id == track.connection) && keep_track(track, secrets)
    });

    document.diagnostics = diagnostics::scrubbed(all_diagnostics, document, secrets);
    for stored in stored_comparisons {
        let schemas = [&stored.baseline.schema, &stored.target.schema];
        if !schemas.into_iter().flatten().any(|schema| reveals(schema)) {
            let limit = if stored.omitted > 0 { stored.differences.len() } else { usize::MAX };
            document.compare(vec![(stored.baseline, stored.target)], limit);
        }
    }
}

/// Only other producers write tracks, so one is judged by all the values in it.
fn keep_track(track: &mut Track, secrets: &Secrets) -> bool {
    track
        .coverage
        .retain(|row| !row.table.as_ref().is_some_and(|table| secrets.hide_table(table)) && !secrets.are_in(&row.name));
    !track.version_table.as_ref().is_some_and(|table| secrets.hide_table(table)) && !secrets.are_in(&compact(track))
}
