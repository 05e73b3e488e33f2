//! The six tools that every laranex server has. Their answers are fixed by the protocol, to the byte.

mod comparisons;
mod page;
mod tables;

use serde_json::json;
use strum::IntoEnumIterator;

pub(super) use tables::Section;

use super::{Answer, Arguments, Tool};
use crate::document::{Category, Certainty, Document, Severity, Snapshot};
use crate::text::casefold;
use page::Pager;

pub(crate) fn call(snapshot: &Snapshot, tool: Tool, arguments: &Arguments) -> Result<Answer, String> {
    let (document, pager) = (&snapshot.document, Pager { snapshot, arguments });
    match tool {
        Tool::SchemaSearch => search(document, arguments, &pager),
        Tool::SchemaGetTable => tables::table(document, arguments, &pager),
        Tool::SchemaGetRelationships => tables::relationships(document, arguments, &pager),
        Tool::SchemaCompare => comparisons::compare(document, arguments, &pager),
        Tool::SchemaGetModel => {
            let id = arguments.required("model")?;
            let model =
                document.models.iter().find(|model| *model.id == *id).ok_or("Unknown model ID; use schema_search")?;
            pager
                .page(&json!({ "model": model }), document.relationships.iter().filter(|found| found.model == model.id))
        }
        _ => overview(document, &pager),
    }
}

/// How many of some words are each word of their vocabulary.
fn tally<T: IntoEnumIterator + Into<&'static str> + Copy + PartialEq>(
    words: &(impl Iterator<Item = T> + Clone),
) -> serde_json::Map<String, serde_json::Value> {
    T::iter()
        .map(|known| (known.into().to_owned(), words.clone().filter(|word| *word == known).count().into()))
        .collect()
}

fn overview(document: &Document, pager: &Pager) -> Result<Answer, String> {
    let sum =
        |count: fn(&crate::document::Table) -> usize| document.tables().map(|(_, table)| count(table)).sum::<usize>();
    let connections = document.connections.iter().map(|connection| {
        let mut summary = tables::connection(connection);
        (summary["coverage"], summary["tables"]) = (json!(connection.coverage), connection.tables.len().into());
        summary
    });
    let diagnostics = || document.diagnostics.iter();
    let context = json!({
        "version": document.version,
        "source": document.source,
        "generator": document.generator,
        "note": document.note,
        "connections": connections.collect::<Vec<_>>(),
        "counts": {
            "connections": document.connections.len(),
            "tables": sum(|_| 1),
            "columns": sum(|table| table.columns.len()),
            "indexes": sum(|table| table.indexes.len()),
            "foreignKeys": sum(|table| table.foreign_keys.len()),
            "constraints": sum(|table| table.constraints.len()),
            "models": document.models.len(),
            "relationships": document.relationships.len(),
            "links": document.links.len(),
            "derivedLinks": document.derived_links.len(),
            "diagnostics": document.diagnostics.len(),
            "drift": sum(tables::drift),
            "comparisons": document.comparisons.len(),
            "migrations": document.migrations.len(),
            "inferredAssociations": document.inferred_associations.len(),
        },
        "diagnosticCounts": {
            "category": tally::<Category>(&diagnostics().map(|diagnostic| diagnostic.category)),
            "severity": tally::<Severity>(&diagnostics().map(|diagnostic| diagnostic.severity)),
            "certainty": tally::<Certainty>(&diagnostics().map(|diagnostic| diagnostic.certainty)),
        },
    });
    let by_subject = crate::document::group(
        diagnostics().filter(|d| d.subject.is_in_table()).filter_map(|d| Some((d.subject.id.as_deref()?, ()))),
    );
    pager.page_of(&context, document.tables(), |(connection, table)| {
        let mut own: Vec<&str> = table.part_ids().chain([&*table.id]).collect();
        own.sort_unstable();
        own.dedup();
        json!({
            "id": table.id,
            "connection": connection.id,
            "name": table.name,
            "schema": table.schema,
            "provenance": table.provenance,
            "counts": {
                "columns": table.columns.len(),
                "indexes": table.indexes.len(),
                "foreignKeys": table.foreign_keys.len(),
                "constraints": table.constraints.len(),
                "drift": tables::drift(table),
                "diagnostics": own.iter().filter_map(|id| by_subject.get(id)).map(Vec::len).sum::<usize>(),
            },
        })
    })
}

#[derive(serde::Serialize)]
struct Hit<'a> {
    kind: &'static str,
    id: Option<&'a str>,
    table: Option<&'a str>,
    name: &'a str,
}

fn search(document: &Document, arguments: &Arguments, pager: &Pager) -> Result<Answer, String> {
    let query = arguments.required("query_text")?;
    if !(1..=200).contains(&query.chars().count()) {
        return Err("query must contain 1 to 200 characters".into());
    }
    let (needle, mut hits) = (casefold(query), Vec::new());
    let finder = memchr::memmem::Finder::new(needle.as_bytes());
    let matches = |text: &str| finder.find(casefold(text).as_bytes()).is_some();
    for (connection, table) in document.tables() {
        let qualified: Vec<&str> = [Some(&*connection.name), table.schema.as_deref(), Some(&table.name)]
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty())
            .collect();
        let hit = |kind, id, name| Hit { kind, id, table: Some(&table.id), name };
        hits.extend(matches(&qualified.join(".")).then(|| hit("table", Some(&table.id), &table.name)));
        let named = (table.columns.iter().map(|column| ("column", None, Some(&column.name))))
            .chain(table.indexes.iter().map(|index| ("index", Some(&*index.id), index.name.as_ref())))
            .chain(table.foreign_keys.iter().map(|key| ("foreignKey", Some(&*key.id), key.name.as_ref())))
            .chain(table.constraints.iter().map(|found| ("constraint", Some(&*found.id), found.name.as_ref())));
        hits.extend(named.filter_map(|(kind, id, name)| Some(hit(kind, id, name.filter(|name| matches(name))?))));
    }
    let models = document.models.iter().filter(|model| matches(&model.class_name));
    hits.extend(models.map(|model| Hit { kind: "model", id: Some(&model.id), table: None, name: &model.class_name }));
    let relationships =
        document.relationships.iter().filter(|found| matches(&[&*found.name, " ", &found.r#type].concat()));
    hits.extend(relationships.map(|r| Hit {
        kind: "relationship",
        id: Some(&r.id),
        table: Some(&r.table),
        name: &r.name,
    }));
    pager.page(&json!({ "query": query }), hits.iter())
}
