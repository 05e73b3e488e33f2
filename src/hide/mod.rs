//! What may be shown: takes databases, tables and columns out of documents, with all that would give their names away.
//!
//! It fails closed. It goes by the patterns, whether or not a dump has the name, and gives up while a class that
//! stands for a table cannot be tied to that table.

mod classes;
mod names;
mod packages;
mod patterns;
mod routes;
mod scrub;
mod secrets;
mod unmatched;
mod values;

use std::sync::Arc;

use crate::app::HideSettings;
use crate::document::Document;
use crate::migrations::Replay;
use classes::Untied;
use patterns::Patterns;
use secrets::Secrets;
use unmatched::{Unmatched, unmatched};
pub(crate) use values::{HiddenValues, Visibility, is_named_like_a_secret};

/// The settings, as they apply to one document and perhaps an older one that it is compared with.
pub(crate) struct Hiding(Arc<Secrets>);

impl Hiding {
    /// A name that is hidden in either document is hidden in both.
    pub(crate) fn new(
        settings: &HideSettings,
        current: &Document,
        older: Option<&Document>,
        replays: &[Replay],
    ) -> Result<Self, Untied> {
        let patterns = Patterns::new(&classes::with_their_tables(settings, current, older)?);
        let documents: Vec<&Document> = std::iter::once(current).chain(older).collect();
        Ok(Self(Arc::new(Secrets::new(patterns, &documents, replays))))
    }

    /// The document comes out finished, with links and comparisons for what is left.
    pub(crate) fn apply(&self, document: &mut Document) {
        scrub::document(document, &self.0);
        document.finish();
    }

    pub(crate) fn apply_to_replays(&self, replays: &mut Vec<Replay>) {
        replays.retain(|replay| !self.0.patterns.hide_database(&replay.database));
        for replay in replays {
            scrub::replays::scrub(replay, &self.0);
        }
    }

    /// Adds what the settings name to the values that are always hidden.
    pub(crate) fn add_to(&self, values: &mut HiddenValues) {
        values.secrets = Some(self.0.clone());
    }

    pub(crate) fn may_show_path(&self, path: &str) -> bool {
        !self.0.are_in_path(path)
    }

    pub(crate) fn may_show(&self, message: &str) -> bool {
        !self.0.are_in(message)
    }
}

pub(crate) fn may_show_database(settings: &HideSettings, name: &str) -> bool {
    !Patterns::new(settings).hide_database(name)
}

/// Whether the reason why an app cannot be read may be shown. Without a document, the tables of a hidden class or
/// database are not known.
pub(crate) fn may_show_failure(settings: &HideSettings, message: &str) -> bool {
    settings.databases.is_empty()
        && classes::named_in(settings).next().is_none()
        && !Secrets::new(Patterns::new(settings), &[], &[]).are_in(message)
}

/// What is wrong with the settings, for someone who may see everything.
pub(crate) fn faults(settings: &HideSettings, document: &Document) -> Vec<String> {
    let untied = classes::with_their_tables(settings, document, None).err();
    let untied = untied.map(|untied| format!("{untied}. Until it is, the tools answer nothing."));
    unmatched(settings, document).iter().map(Unmatched::message).chain(untied).collect()
}

/// A warning for each pattern that hides nothing, to be given beside the answers.
pub(crate) fn warnings(settings: &HideSettings, document: &Document) -> Vec<String> {
    unmatched(settings, document).iter().map(|unmatched| unmatched.message_beside_answers(document)).collect()
}
