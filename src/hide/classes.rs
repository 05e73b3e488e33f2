//! Ties each model class in `hide:` to its table, or says why that cannot be done.

use std::fmt;

use itertools::Itertools;

use super::patterns::{TablePattern, other_relations, split_column};
use crate::app::HideSettings;
use crate::document::rails::Unmapped;
use crate::document::{Document, Model};

/// A class whose table is not known for sure.
#[derive(Debug)]
pub(crate) struct Untied {
    class: String,
    cause: Cause,
}

#[derive(Debug)]
enum Cause {
    NoSuchModel,
    /// A file that may decide the table was not read in full.
    BrokenFile(String),
    TableNameUnknown,
}

impl fmt::Display for Untied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hide lists {}, whose table is not known: ", self.class)?;
        match &self.cause {
            Cause::NoSuchModel => write!(f, "no model has that name"),
            Cause::BrokenFile(file) => write!(f, "{file} could not be read in full"),
            Cause::TableNameUnknown => write!(f, "its name is decided at run time"),
        }
    }
}

fn is_constant(name: &str) -> bool {
    let is_segment =
        |segment: &str| segment.starts_with(char::is_uppercase) && segment.chars().all(crate::text::is_word_char);
    name.split("::").all(is_segment)
}

/// The class that a pattern for tables may be.
pub(super) fn class_in(pattern: &str) -> Option<&str> {
    Some(pattern.trim_start_matches("::")).filter(|name| is_constant(name))
}

pub(super) fn named_in(settings: &HideSettings) -> impl Iterator<Item = &str> {
    let of_columns = settings.columns.iter().map(|pattern| split_column(pattern).0);
    settings.tables.iter().map(String::as_str).chain(of_columns).filter_map(class_in)
}

/// The settings, with each pattern that names a class repeated for the class's table in either document.
pub(super) fn with_their_tables(
    settings: &HideSettings,
    current: &Document,
    older: Option<&Document>,
) -> Result<HideSettings, Untied> {
    let tables_of = |pattern: &str| -> Result<Vec<String>, Untied> {
        let Some(class) = class_in(pattern) else { return Ok(Vec::new()) };
        let now = table_of(class, current)?;
        if now.is_none() && !is_table_name(class, current) {
            return Err(Untied { class: class.into(), cause: Cause::NoSuchModel });
        }
        // A class may well be newer than the older document.
        let before = older.map(|older| table_of(class, older)).transpose()?.flatten();
        Ok(now.into_iter().chain(before).collect())
    };
    let mut tied = settings.clone();
    for pattern in &settings.tables {
        tied.tables.extend(tables_of(pattern)?);
    }
    for (table, column) in settings.columns.iter().map(|pattern| split_column(pattern)) {
        tied.columns.extend(tables_of(table)?.iter().map(|table| format!("{table}.{column}")));
    }
    Ok(tied)
}

/// A table may be written in any case, so `Users` and `API_KEYS` need not be classes.
fn is_table_name(name: &str, document: &Document) -> bool {
    let pattern = TablePattern::new(name);
    name.contains('_')
        || document.tables().any(|(connection, table)| pattern.matches(connection, &connection.name_of(table)))
        || document.connections.iter().any(|c| other_relations(c).any(|name| pattern.matches(c, name)))
}

/// The pattern for a class's table. Nothing if there is surely no such class.
pub(super) fn table_of(class: &str, document: &Document) -> Result<Option<String>, Untied> {
    let untied = |cause| Untied { class: class.into(), cause };
    let model = document.models.iter().find(|model| model.class_name == class);
    if let Some(file) = broken_files(document).find(|file| may_decide(file, model, document)) {
        return Err(untied(Cause::BrokenFile(file.into())));
    }
    let Some(model) = model else { return Ok(None) };
    if let Some((connection, table)) = document.tables().find(|(_, table)| model.tables.first() == Some(&table.id)) {
        let schema = table.schema.as_ref().or(connection.default_schema.as_ref());
        let name = schema.into_iter().chain([&table.name]).join(".");
        return Ok(Some(format!("{}:{name}", connection.name)));
    }
    let rails = model.rails();
    let may_be_misnamed =
        rails.unmapped == Some(Unmapped::Missing) && document.diagnostics.iter().any(|d| d.rails().affects_table_names);
    let name = rails.view.clone().or(rails.table_name.clone()).filter(|_| !may_be_misnamed);
    name.map(Some).ok_or_else(|| untied(Cause::TableNameUnknown))
}

fn broken_files(document: &Document) -> impl Iterator<Item = &str> {
    let broken = document.diagnostics.iter().map(crate::document::Diagnostic::rails).filter(|rails| rails.broken_file);
    broken.flat_map(|rails| &rails.locations).map(|place| &*place.file)
}

fn is_defined_in(model: &Model, file: &str) -> bool {
    model.source.as_ref().is_some_and(|source| *source.file == *file)
}

/// A broken file may be a concern, a base class or a namespace. It is harmless only as the home of an unrelated model.
fn may_decide(file: &str, model: Option<&Model>, document: &Document) -> bool {
    let Some(model) = model else { return true };
    let is_around = |other: &Model| model.class_name.starts_with(&format!("{}::", other.class_name));
    let mut residents = document.models.iter().filter(|other| is_defined_in(other, file)).peekable();
    residents.peek().is_none()
        || residents.any(is_around)
        || model.lineage(&document.models_by_id()).any(|ancestor| is_defined_in(ancestor, file))
}
