//! What is gathered while two documents are compared.

use indexmap::IndexSet;

use super::change::{Change, Object};
use crate::document::{Both, Connection};
use crate::migrations::{self, Replay, added_migrations};

#[derive(Default)]
pub(super) struct Report {
    pub changes: Vec<Change>,
    /// Each with the name of its database, unless that is the primary one.
    pub risks: Vec<(migrations::Risk, Option<String>)>,
    pub migrations: IndexSet<String>,
    pub notes: IndexSet<String>,
    /// Something of the base's is not found, and may be in what could not be read.
    pub undecided: bool,
    /// Something could not be compared.
    pub has_gaps: bool,
    pub is_unreplayed: bool,
    pub expects_migrations: bool,
}

impl Report {
    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.notes.insert(note.into());
    }

    pub(super) fn leave_undecided(&mut self, object: Object, name: &str) {
        self.undecided = true;
        let noun = object.noun();
        self.note(format!("The {noun} {name} is not found, and may be in a statement that could not be read."));
    }

    /// Lists the migrations that one database has gained.
    pub(super) fn add_migrations(&mut self, connections: Both<&Connection>) {
        let Both { base, target } = connections.map(Connection::rails);
        self.migrations.extend(added_migrations(&base.migrations, &target.migrations));
        self.expects_migrations |= !target.migrations.is_empty();
    }

    pub(super) fn add_replay(&mut self, replay: &Replay, target: &Connection) {
        self.risks.extend(replay.risks.iter().map(|risk| (risk.clone(), target.name_unless_primary().map(Into::into))));
        self.has_gaps |= !replay.gaps.is_empty();
        for gap in &replay.gaps {
            self.note(format!("In {}: {}", gap.at.source(), gap.message()));
        }
    }

    /// With no migration added, none explains a change. Where some were, a side is a document, and nothing is known.
    pub(super) fn explain_without_replay(&mut self, connections: Both<&Connection>, changes: &mut [Change]) {
        let Both { base, target } = connections.map(Connection::rails);
        let dump = target.dump.as_deref().unwrap_or("The schema");
        if !added_migrations(&base.migrations, &target.migrations).is_empty() {
            self.is_unreplayed = true;
            self.note(
                "The added migrations are not replayed, since a side is a document. Give a revision or a folder.",
            );
            return;
        }
        let mut in_dump = changes.iter_mut().filter(|change| change.is_in_dump()).peekable();
        if in_dump.peek().is_some() && !target.migrations.is_empty() && !target.from_migrations {
            self.note(format!(
                "{dump} changed and no migration was added. That is how another branch's changes leak in."
            ));
        }
        in_dump.for_each(|change| change.unexplained = true);
    }
}
