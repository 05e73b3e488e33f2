//! What is gathered while two documents are compared.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::change::{Change, Object};
use crate::document::rails::migration_version;
use crate::document::{Both, Connection};

#[derive(Default)]
pub(super) struct Report {
    pub changes: Vec<Change>,
    pub migrations: IndexSet<String>,
    pub notes: IndexSet<String>,
    /// Something of the base's is not found, and may be in what could not be read.
    pub undecided: bool,
    /// Something could not be compared.
    pub has_gaps: bool,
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

    /// Lists the migrations that one database has gained, and notes where they and its dump do not go together.
    pub(super) fn add_migrations(&mut self, connections: Both<&Connection>, dump_has_changed: bool) {
        let Both { base, target } = connections.map(Connection::rails);
        let dump = target.dump.as_deref().unwrap_or_default();
        let old_versions: FxHashSet<&str> = base.migrations.iter().map(|path| migration_version(path)).collect();
        let is_added = |path: &String| !old_versions.contains(migration_version(path));
        let added: Vec<String> = target.migrations.iter().filter(|path| is_added(path)).cloned().collect();
        if dump_has_changed && added.is_empty() && !target.migrations.is_empty() {
            self.note(format!(
                "{dump} changed and no migration was added. That is how another branch's changes leak in."
            ));
        }
        if target.pending_migrations().any(is_added) {
            self.note(format!(
                "A new migration is newer than {dump}, so what it does is not shown. Run `bin/rails db:migrate`."
            ));
        }
        self.migrations.extend(added);
    }
}
