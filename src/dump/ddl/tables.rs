//! `CREATE TABLE`.

use super::{columns, keys};
use crate::catalog::{Alteration, Cause, Change, Existing, Including, NewTable, Partition, TableOptions};
use crate::sql::{self, Cursor, Dialect, Name, Parsed, Token};
use crate::text::one_line;

/// What follows the table's name.
pub(super) fn create_table(cursor: &mut Cursor, name: Name) -> Parsed<NewTable> {
    let mut elements = Vec::new();
    let mut partition = None;
    if cursor.eat("PARTITION OF") {
        let parent = cursor.name()?;
        cursor.until(|ahead| ahead.at_any(&["FOR", "DEFAULT"]));
        let bound = one_line(cursor.until(|ahead| ahead.at_any(&["PARTITION BY"])).text());
        partition = Some(Partition { parent, bound });
    } else if cursor.at_any(&["LIKE"]) {
        element(cursor, &mut elements)?;
    } else {
        for item in cursor.group()?.items() {
            read_item(item, &mut elements, element);
        }
    }
    let options = TableOptions { partition, ..options(cursor)? };
    Ok(NewTable { name, options, existing: Existing::Conflicts, elements })
}

/// Reads what is between two commas. An item that cannot be read costs only itself.
pub(super) fn read_item(
    mut item: Cursor,
    found: &mut Vec<Alteration>,
    read: fn(&mut Cursor, &mut Vec<Alteration>) -> Parsed<()>,
) {
    let line = item.line();
    let count_before = found.len();
    if let Err(error) = read(&mut item, found).and_then(|()| item.finish()) {
        found.truncate(count_before);
        found.push(Alteration::new(line, Change::Unread(Cause::Part(error).into())));
    }
    found[count_before..].iter_mut().for_each(|alteration| alteration.line = line);
}

/// A column, an index or a constraint.
pub(super) fn element(cursor: &mut Cursor, found: &mut Vec<Alteration>) -> Parsed<()> {
    // Each of these would pass for a column and its type.
    if cursor.at_any(&["PERIOD FOR", "SYSTEM VERSIONING"]) {
        return cursor.expected("a column");
    }
    let line = cursor.line();
    if cursor.eat("LIKE") {
        found.push(Alteration::new(line, like(cursor)?));
        return Ok(());
    }
    // MariaDB's, which stands after the kind of key.
    let mut ahead = *cursor;
    let if_needed =
        cursor.dialect == Dialect::MySql && ahead.until(|at| at.at_any(&["IF NOT EXISTS"])).len() < cursor.len();
    match keys::table_key(cursor)? {
        Some(key) => found.push(Alteration { if_needed, ..Alteration::new(line, key) }),
        None => columns::column(cursor, found)?,
    }
    Ok(())
}

/// What follows `LIKE`.
fn like(cursor: &mut Cursor) -> Parsed<Change> {
    let table = cursor.name()?;
    let mut including = if cursor.dialect == Dialect::MySql { Including::ALL } else { Including::default() };
    while let Some(word) = cursor.eat_any(&["INCLUDING", "EXCLUDING"]) {
        let is_included = word == "INCLUDING";
        match &*cursor.identifier()?.to_ascii_uppercase() {
            "ALL" => including = if is_included { Including::ALL } else { Including::default() },
            "DEFAULTS" => including.defaults = is_included,
            "GENERATED" => including.generated = is_included,
            "IDENTITY" => including.identity = is_included,
            "COMMENTS" => including.comments = is_included,
            "CONSTRAINTS" => including.checks = is_included,
            "INDEXES" => including.indexes = is_included,
            _ => {}
        }
    }
    Ok(Change::Like { table, including })
}

/// What follows a table's columns, as `schema.rb` gives it in `options:`.
pub(in crate::dump) fn table_options(text: &str, dialect: Dialect) -> Parsed<TableOptions> {
    sql::read(text, dialect, options)
}

pub(super) fn options(cursor: &mut Cursor) -> Parsed<TableOptions> {
    const KNOWN: &[&str] = &[
        "INHERITS",
        "PARTITION BY",
        "CHARSET",
        "CHARACTER SET",
        "COLLATE",
        "COMMENT",
        "AUTO_INCREMENT",
        "DEFAULT",
        "WITHOUT OIDS",
        "CREATE",
        "ALTER",
        "AS",
    ];
    let mut options = TableOptions::default();
    while !cursor.is_empty() {
        let start = *cursor;
        let known = cursor.eat_any(KNOWN);
        cursor.eat_token(&Token::Eq);
        match known {
            Some("INHERITS") => {
                options.inherits = cursor.group()?.items().map(|mut item| item.name()).collect::<Parsed<_>>()?;
            }
            Some("PARTITION BY") => options.partition_by = Some(one_line(cursor.rest().text())),
            Some("CHARSET" | "CHARACTER SET") => options.charset = Some(cursor.identifier()?),
            Some("COLLATE") => options.collation = Some(cursor.identifier()?),
            Some("COMMENT") => options.comment = Some(cursor.string()?),
            Some("AUTO_INCREMENT") => _ = cursor.step(),
            Some("DEFAULT" | "WITHOUT OIDS") => {}
            Some(_) => return start.expected("the end"),
            None if cursor.eat_token(&Token::Comma) => {}
            None => {
                let takes_word = cursor.at_any(&["WITH", "WITHOUT", "USING", "TABLESPACE", "SERVER", "OPTIONS"]);
                cursor.step();
                if cursor.eat_token(&Token::Eq) || takes_word {
                    cursor.step();
                }
                let option = one_line(cursor.since(start).text());
                options.others.extend((!option.eq_ignore_ascii_case("ENGINE=InnoDB")).then_some(option));
            }
        }
    }
    Ok(options)
}
