//! `schema_search`.

use itertools::Itertools;
use memchr::memmem::Finder;
use serde::Serialize;
use serde_json::json;

use super::page::Pager;
use crate::document::{Connection, Document, SubjectType, Table, TableId};
use crate::query::{Answer, Arguments};
use crate::text::casefold;

#[derive(Serialize)]
struct Hit<'a> {
    kind: SubjectType,
    id: Option<&'a str>,
    table: Option<&'a TableId>,
    name: &'a str,
}

struct Search<'a> {
    /// Of the folded text.
    finder: Finder<'a>,
    hits: Vec<Hit<'a>>,
}

pub(super) fn answer(document: &Document, arguments: &Arguments, pager: &Pager) -> Result<Answer, String> {
    let query = arguments.required("query_text")?;
    if !(1..=200).contains(&query.chars().count()) {
        return Err("query must contain 1 to 200 characters".into());
    }
    let folded = casefold(query);
    let mut search = Search { finder: Finder::new(folded.as_bytes()), hits: Vec::new() };
    for (connection, table) in document.tables() {
        search.in_table(connection, table);
    }
    for model in &document.models {
        let name = &model.class_name;
        search.offer(name, Hit { kind: SubjectType::Model, id: Some(&model.id), table: None, name });
    }
    for relationship in &document.relationships {
        let (id, table, name) = (Some(&*relationship.id), Some(&relationship.table), &*relationship.name);
        search.offer(
            &[name, " ", &relationship.r#type].concat(),
            Hit { kind: SubjectType::Relationship, id, table, name },
        );
    }
    pager.page(&json!({ "query": query }), &search.hits)
}

impl<'a> Search<'a> {
    /// Keeps a hit if the query is in the text.
    fn offer(&mut self, text: &str, hit: Hit<'a>) {
        if self.finder.find(casefold(text).as_bytes()).is_some() {
            self.hits.push(hit);
        }
    }

    fn in_table(&mut self, connection: &Connection, table: &'a Table) {
        let qualifiers = std::iter::once(&connection.name).chain(&table.schema).filter(|part| !part.is_empty());
        let hit = |kind, id, name| Hit { kind, id, table: Some(&table.id), name };
        self.offer(&qualifiers.chain([&table.name]).join("."), hit(SubjectType::Table, Some(&table.id), &table.name));
        for column in &table.columns {
            self.offer(&column.name, hit(SubjectType::Column, None, &column.name));
        }
        let indexes = table.indexes.iter().map(|index| (SubjectType::Index, &index.id, &index.name));
        let keys = table.foreign_keys.iter().map(|key| (SubjectType::ForeignKey, &key.id, &key.name));
        let constraints = table.constraints.iter().map(|found| (SubjectType::Constraint, &found.id, &found.name));
        for (kind, id, name) in indexes.chain(keys).chain(constraints) {
            if let Some(name) = name {
                self.offer(name, hit(kind, Some(id), name));
            }
        }
    }
}
