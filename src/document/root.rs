//! The document itself, and the lookups that many answers start with.

use std::io;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::canonical::Member;
use super::{
    Comparison, Connection, DerivedLink, Diagnostic, Extensions, InferredAssociation, Link, Model, Models,
    Relationship, Scope, Table, TableId, Track, canonical, group, rails,
};

pub(super) const FORMAT: &str = "laranex-schema";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Mode {
    Declared,
    Database,
    Combined,
}

entities! {
    struct Document {
        comparisons: Vec<Comparison>,
        connections: Vec<Connection>,
        derived_links: Vec<DerivedLink>,
        diagnostics: Vec<Diagnostic>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::App>,
        format: String,
        generator: Generator,
        inferred_associations: Vec<InferredAssociation>,
        links: Vec<Link>,
        migrations: Vec<Track>,
        models: Vec<Model>,
        note: Option<String>,
        relationships: Vec<Relationship>,
        source: Mode,
        version: String,
    }

    struct Generator {
        name: String,
        orm: Option<String>,
    }
}

impl Document {
    pub(crate) fn new(app: rails::App) -> Self {
        Self {
            comparisons: Vec::new(),
            connections: Vec::new(),
            derived_links: Vec::new(),
            diagnostics: Vec::new(),
            extensions: app.into(),
            format: FORMAT.into(),
            generator: Generator { name: "laranex".into(), orm: Some("activerecord".into()) },
            inferred_associations: Vec::new(),
            links: Vec::new(),
            migrations: Vec::new(),
            models: Vec::new(),
            note: None,
            relationships: Vec::new(),
            source: Mode::Declared,
            version: "2.0".into(),
        }
    }

    /// The tables are about half of the bytes, and the rest is written beside them.
    pub(crate) fn write(&self, mut out: impl io::Write) -> io::Result<()> {
        let Self {
            comparisons,
            connections,
            derived_links,
            diagnostics,
            extensions,
            format,
            generator,
            inferred_associations,
            links,
            migrations,
            models,
            note,
            relationships,
            source,
            version,
        } = self;
        let mut later: Vec<Member> = vec![
            ("derivedLinks", derived_links),
            ("diagnostics", diagnostics),
            ("extensions", extensions),
            ("format", format),
            ("generator", generator),
            ("inferredAssociations", inferred_associations),
            ("links", links),
            ("migrations", migrations),
            ("models", models),
            ("note", note),
            ("relationships", relationships),
            ("source", source),
            ("version", version),
        ];
        later.retain(|(key, _)| *key != "extensions" || !extensions.is_absent());
        canonical::write_object(&[("comparisons", comparisons), ("connections", connections)], &later, &mut out)
    }

    pub(crate) fn forget_behaviour(&mut self) {
        self.extensions.rails.behaviour = false;
        self.models.iter_mut().for_each(|model| model.extensions.rails.forget_behaviour());
    }

    pub(crate) fn tables(&self) -> impl Iterator<Item = (&Connection, &Table)> {
        self.connections.iter().flat_map(|connection| connection.tables.iter().map(move |table| (connection, &**table)))
    }

    /// For one id that is only text, as in an argument. [`Tables`] is for many.
    pub(crate) fn table_with_id(&self, id: &str) -> Option<(&Connection, &Table)> {
        self.tables().find(|(_, table)| *table.id == *id)
    }

    pub(crate) fn models_by_id(&self) -> Models<'_> {
        self.models.iter().map(|model| (model.id.clone(), model)).collect()
    }

    pub(crate) fn models_by_table(&self) -> FxHashMap<&TableId, Vec<&Model>> {
        group(self.models.iter().flat_map(|model| model.tables.iter().map(move |table| (table, model))))
    }

    /// The database that a question is about when it names none.
    pub(crate) fn primary(&self) -> Option<&Connection> {
        let marked = self.connections.iter().find(|connection| connection.rails().primary);
        let named = || self.connections.iter().find(|connection| connection.name == "primary");
        marked.or_else(named).or(self.connections.first())
    }

    /// The errors that say that a dump is not whole.
    pub(crate) fn damage(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_damage())
    }
}

/// For comparisons.
impl Document {
    pub(super) fn connection_of(&self, scope: &Scope) -> Option<&Connection> {
        self.connections.iter().find(|connection| connection.id == scope.connection)
    }

    /// A scope as people write it: the connection's name, then `:schema`.
    pub(crate) fn scope_label(&self, scope: &Scope) -> String {
        let name = self.connection_of(scope).map_or(&scope.connection, |connection| &connection.name);
        scope.schema.as_ref().map_or_else(|| name.clone(), |schema| format!("{name}:{schema}"))
    }

    /// The scope that `CONNECTION` or `CONNECTION:SCHEMA` names, if the connection exists.
    pub(crate) fn scope_named(&self, label: &str) -> Option<Scope> {
        let (name, schema) = label.split_once(':').map_or((label, None), |(name, schema)| (name, Some(schema.into())));
        let connection = self.connections.iter().find(|connection| connection.name == name)?;
        Some(Scope { connection: connection.id.clone(), schema })
    }
}

#[cfg(test)]
mod tests {
    use crate::document::Extensions;
    use crate::testing::App;

    #[test]
    fn a_document_is_written_with_every_member_that_serde_gives_it() {
        let mut document = App::sql("CREATE TABLE posts (id int PRIMARY KEY);").model("Post", "").document();
        for rails_version in [Some("8.1.0".into()), None] {
            document.extensions = Extensions::default();
            document.extensions.rails.rails_version = rails_version;
            let mut written = Vec::new();
            document.write(&mut written).unwrap();
            assert_eq!(String::from_utf8(written).unwrap(), serde_json::to_string_pretty(&document).unwrap() + "\n");
        }
    }
}
