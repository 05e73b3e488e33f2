//! The unique keys that inserts name, in `unique_by:` or `ON CONFLICT`.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::app_code::Code;
use super::finder::Finder;
use super::mention::{Interest, Mention, Owner};
use super::models::Models;
use super::sources::File;
use crate::text::{newlines, words};

/// An `INSERT` with its table, unless that is interpolated; or an `ON CONFLICT`, which belongs to the last one.
static IN_SQL: LazyLock<Regex> = LazyLock::new(|| {
    let insert = r#"insert\s+into\s+(?:"?\w+"?\.)?"?(?<table>\w*)"#;
    let conflict = r#"\bon\s+conflict\s*(?:\((?<columns>[\w\s,"]+)\)|on\s+constraint\s+"?(?<constraint>\w+))"#;
    Regex::new(&format!("(?i){insert}|{conflict}")).expect("a valid pattern")
});

/// An insert that raises unless its table has a unique key of this name, or on just these columns.
pub(crate) struct Upsert {
    pub file: String,
    pub line: u32,
    /// Without its schema. Nothing if the code does not say.
    pub table: Option<String>,
    pub key: Vec<String>,
}

impl Code<'_> {
    pub(crate) fn upserts(&self) -> Vec<Upsert> {
        let (read, finder) = (self.read(), Finder::new(["unique_by", "CONFLICT", "conflict"]));
        let of_file = |file: &File| {
            finder.find(&file.source.text, |_| true).next().filter(|_| self.shows_path(&file.path))?;
            let in_ruby = read.mentions(file, &[], Interest::UniqueKeys).into_iter();
            Some(in_ruby.map(|own| of_mention(file, &own, &read.known.models)).chain(in_sql(file)).collect::<Vec<_>>())
        };
        read.each_file(of_file).into_iter().flatten().collect()
    }
}

fn of_mention(file: &File, mention: &Mention, models: &Models) -> Upsert {
    let table = match &mention.owner {
        Owner::Models(owners) if owners.models.len() == 1 && !owners.is_guessed() => models.table_of(owners.models[0]),
        _ => None,
    };
    Upsert {
        file: file.path.clone(),
        line: mention.line,
        table: table.map(|table| table.name.clone()),
        key: mention.name.split(' ').map(Into::into).collect(),
    }
}

fn in_sql(file: &File) -> Vec<Upsert> {
    let text = &file.source.text;
    let (mut found, mut table, mut line, mut counted) = (Vec::new(), None, 1, 0);
    for matched in IN_SQL.captures_iter(text) {
        let start = matched.get(0).map_or(counted, |whole| whole.start());
        (line, counted) = (line + newlines(&text.as_bytes()[counted..start]), start);
        let is_comment = text[..start].rsplit('\n').next().is_some_and(|own| own.trim_start().starts_with("# "));
        match matched.name("columns").or(matched.name("constraint")) {
            _ if is_comment => {}
            Some(key) => {
                let key = words(key.as_str()).map(Into::into).collect();
                found.push(Upsert { file: file.path.clone(), line, table: table.take(), key });
            }
            None => table = matched.name("table").map(|own| own.as_str().to_owned()).filter(|own| !own.is_empty()),
        }
    }
    found
}
