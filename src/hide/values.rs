//! Which tables and columns of a live database have values that must not leave it.

use std::sync::Arc;

use super::secrets::Secrets;
use crate::document::{Connection, Document, Model, without_schema};
use crate::text::casefold;

/// A column's name is searched for these without its underscores.
const SECRET_WORDS: [&str; 8] = ["password", "passwd", "pwd", "secret", "token", "apikey", "privatekey", "credential"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    Shown,
    /// Its name may be known, and its values may not.
    Masked,
    /// `hide:` names it, so it answers as if it did not exist.
    Absent,
}

pub(crate) struct HiddenValues {
    /// Only its name and its default schema count.
    connection: Connection,
    pub(super) secrets: Option<Arc<Secrets>>,
    encrypted: Vec<Encrypted>,
}

/// Both in lower case.
struct Encrypted {
    /// Nothing if the model's table is only known at run time.
    table: Option<String>,
    column: String,
}

pub(crate) fn is_named_like_a_secret(name: &str) -> bool {
    let letters = casefold(name).replace(['_', '-', ' '], "");
    SECRET_WORDS.iter().any(|word| letters.contains(word))
}

fn table_of(model: &Model, document: &Document) -> Option<String> {
    let in_dump =
        || document.tables().find(|(_, table)| model.tables.contains(&table.id)).map(|(_, table)| &table.name);
    let name = model.rails().table_name.as_ref().or(model.rails().view.as_ref()).or_else(in_dump)?;
    let is_in_doubt =
        model.rails().unknown_module || document.diagnostics.iter().any(|own| own.rails().affects_table_names);
    (!is_in_doubt).then(|| casefold(without_schema(&name.replace('"', ""))).into_owned())
}

fn encrypted_columns(document: &Document) -> Vec<Encrypted> {
    let (models, mut found) = (document.models_by_id(), Vec::new());
    for model in &document.models {
        for attribute in model.lineage(&models).flat_map(|own| &own.rails().encrypted) {
            let (table, column) = (table_of(model, document), attribute.column.as_ref().unwrap_or(&attribute.name));
            // With `ignore_case`, Rails keeps a second copy. The gems' migrations leave the plain column beside theirs.
            for name in [column, &format!("original_{column}"), &attribute.name] {
                found.push(Encrypted { table: table.clone(), column: casefold(name).into_owned() });
            }
        }
    }
    found
}

impl HiddenValues {
    /// `document` has nothing taken out. Nothing if it has no such database.
    pub(crate) fn new(document: &Document, database: &str) -> Option<Self> {
        let own = document.connections.iter().find(|connection| connection.name == database)?;
        Some(Self { connection: own.clone(), secrets: None, encrypted: encrypted_columns(document) })
    }

    /// Whether some names must not leave either.
    pub(crate) fn hide_names(&self) -> bool {
        self.secrets.is_some()
    }

    pub(crate) fn may_show(&self, text: &str) -> bool {
        self.secrets.as_ref().is_none_or(|secrets| !secrets.are_in(text))
    }

    pub(crate) fn hide_table(&self, schema: Option<&str>, table: &str) -> bool {
        let name = qualified(schema, table);
        self.secrets.as_ref().is_some_and(|secrets| secrets.patterns.hide_table(&self.connection, &name))
    }

    pub(crate) fn of_column(&self, schema: Option<&str>, table: &str, column: &str) -> Visibility {
        let is_named = |secrets: &Arc<Secrets>| {
            let patterns = secrets.patterns.for_columns_of(&self.connection, &qualified(schema, table));
            patterns.iter().any(|pattern| pattern.matches(column))
        };
        let is_encrypted = |own: &Encrypted| {
            own.column == casefold(column) && own.table.as_ref().is_none_or(|own| *own == casefold(table))
        };
        if self.secrets.as_ref().is_some_and(is_named) {
            Visibility::Absent
        } else if is_named_like_a_secret(column) || self.encrypted.iter().any(is_encrypted) {
            Visibility::Masked
        } else {
            Visibility::Shown
        }
    }
}

fn qualified(schema: Option<&str>, table: &str) -> String {
    schema.map_or_else(|| table.into(), |schema| format!("{schema}.{table}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_in_any_spelling() {
        for name in
            ["password_digest", "API_KEY", "apiKey", "otp_secret", "unlock_token", "sshPrivateKey", "credentials"]
        {
            assert!(is_named_like_a_secret(name), "{name}");
        }
        assert!(!is_named_like_a_secret("key") && !is_named_like_a_secret("passport"));
    }
}
