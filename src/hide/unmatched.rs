//! The patterns that hide nothing, which is how a slip of the pen shows.

use super::classes::{class_in, table_of};
use super::patterns::{Glob, TablePattern, other_relations, split_column};
use crate::app::HideSettings;
use crate::document::{Category, Document, Severity, SubjectType};
use crate::text::words;

pub(super) struct Unmatched {
    /// `databases`, `tables` or `columns`.
    list: &'static str,
    position: usize,
    pattern: String,
}

impl Unmatched {
    pub(super) fn message(&self) -> String {
        format!("hide lists {}, which matches nothing and so hides nothing.", self.pattern)
    }

    /// The pattern may be quite right, and its name in the part of the dump that was not read.
    pub(super) fn message_beside_answers(&self, document: &Document) -> String {
        let is_of_dump = |subject| matches!(subject, SubjectType::Connection | SubjectType::Table);
        let mut problems = document.diagnostics.iter().filter(|d| d.category == Category::Extraction);
        if !problems.any(|d| d.severity == Severity::Error && is_of_dump(d.subject.r#type)) {
            return self.message();
        }
        format!("Entry {} of hide.{} matches nothing in what could be read of the dump.", self.position + 1, self.list)
    }
}

pub(super) fn unmatched(settings: &HideSettings, document: &Document) -> Vec<Unmatched> {
    let mut found = Vec::new();
    let mut check = |list, patterns: &[String], matches: fn(&str, &Document) -> bool| {
        let idle = patterns.iter().enumerate().filter(|(_, pattern)| !matches(pattern, document));
        found.extend(idle.map(|(position, pattern)| Unmatched { list, position, pattern: pattern.clone() }));
    };
    check("databases", &settings.databases, matches_database);
    check("tables", &settings.tables, matches_table);
    check("columns", &settings.columns, matches_column);
    found
}

fn matches_database(pattern: &str, document: &Document) -> bool {
    let pattern = Glob::new(pattern);
    document.connections.iter().any(|connection| pattern.matches(&connection.name))
}

/// The pattern, and the one for its class's table. Nothing while that table is in doubt, which is reported apart.
fn table_patterns(pattern: &str, document: &Document) -> Option<Vec<TablePattern>> {
    let of_class = class_in(pattern).map(|class| table_of(class, document)).transpose().ok()?.flatten();
    Some(of_class.as_deref().into_iter().chain([pattern]).map(TablePattern::new).collect())
}

fn matches_table(pattern: &str, document: &Document) -> bool {
    let Some(patterns) = table_patterns(pattern, document) else { return true };
    document.connections.iter().any(|connection| {
        let matches = |name: &str| patterns.iter().any(|pattern| pattern.matches(connection, name));
        connection.tables.iter().any(|table| matches(&connection.name_of(table)))
            || other_relations(connection).any(|name| matches(name))
    })
}

fn matches_column(pattern: &str, document: &Document) -> bool {
    let (table, column) = split_column(pattern);
    let (Some(patterns), column) = (table_patterns(table, document), Glob::new(column)) else { return true };
    document.connections.iter().any(|connection| {
        let matches = |name: &str| patterns.iter().any(|pattern| pattern.matches(connection, name));
        let mut tables = connection.tables.iter().filter(|table| {
            matches(&connection.name_of(table))
                || table.rails().partitions.iter().any(|partition| matches(&partition.name))
        });
        // A view's columns are only known from its SQL.
        let rails = connection.rails();
        let mut queries = (rails.views.iter().map(|view| (&view.name, &view.sql)))
            .chain(rails.virtual_tables.iter().map(|table| (&table.name, &table.sql)));
        tables.any(|table| table.columns.iter().any(|found| column.matches(&found.name)))
            || queries.any(|(name, sql)| matches(name) && words(sql).any(|word| column.matches(word)))
    })
}
