//! A finished document: in order, with what follows by rule, and with its revision.

use super::{Document, diagnostic, inference, links, revision};

impl Document {
    /// Puts every list in the contract's order, and fills in what follows from the rest by rule.
    pub(crate) fn finish(&mut self) {
        self.connections.sort_by(|a, b| a.name.cmp(&b.name));
        for connection in &mut self.connections {
            connection.tables.sort_by(|a, b| a.id.cmp(&b.id));
        }
        self.models.sort_by(|a, b| a.id.cmp(&b.id));
        self.relationships.sort_by_cached_key(|relationship| relationship.id.clone());
        diagnostic::put_in_order(&mut self.diagnostics);
        self.links = links::links(self);
        self.derived_links = links::derived_links(self);
        self.inferred_associations = inference::infer(self);
    }
}

/// Its revision is computed when it is first asked for.
pub(crate) struct Snapshot {
    pub document: Document,
    revision: std::sync::OnceLock<String>,
}

impl Snapshot {
    pub(super) fn with_revision(document: Document, revision: String) -> Self {
        Self { document, revision: revision.into() }
    }

    pub(crate) fn revision(&self) -> &str {
        self.revision.get_or_init(|| revision::of_document(&self.document))
    }
}

impl From<Document> for Snapshot {
    fn from(document: Document) -> Self {
        Self { document, revision: std::sync::OnceLock::new() }
    }
}
