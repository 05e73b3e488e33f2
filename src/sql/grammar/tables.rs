//! `CREATE TABLE` and `ALTER TABLE`.

use sqlparser::tokenizer::Token;

use super::{columns, keys};
use crate::sql::cursor::{Cursor, Parsed};
use crate::sql::{Change, Name, Statement, TableOptions};
use crate::text::one_line;

/// Reads each item between commas. One that cannot be read costs only itself.
fn each(list: Cursor, read: fn(&mut Cursor, &mut Vec<Change>) -> Parsed<()>) -> Vec<(u32, Change)> {
    let (mut changes, mut found) = (Vec::new(), Vec::new());
    for mut item in list.items() {
        let line = item.line();
        if let Err(reason) = read(&mut item, &mut found).and_then(|()| item.finish()) {
            found = vec![Change::Unreadable(reason)];
        }
        changes.extend(found.drain(..).map(|change| (line, change)));
    }
    changes
}

pub(super) fn create(cursor: &mut Cursor, name: Name, unlogged: bool) -> Parsed<Statement> {
    let (partition_of, changes) = if cursor.eat("PARTITION OF") {
        let parent = cursor.name()?;
        cursor.until(|ahead| ahead.at_any(&["FOR", "DEFAULT"]));
        (Some((parent, one_line(cursor.until(|ahead| ahead.at_any(&["PARTITION BY"])).text()))), Vec::new())
    } else {
        (None, each(cursor.group()?, element))
    };
    let mut options = TableOptions { partition_of, ..options(cursor)? };
    options.others.extend(unlogged.then(|| "UNLOGGED".into()));
    Ok(Statement::Table { name, options: options.into(), changes })
}

fn element(cursor: &mut Cursor, found: &mut Vec<Change>) -> Parsed<()> {
    if cursor.at_any(&["LIKE"]) {
        return cursor.expected("a column");
    }
    match keys::table_key(cursor)? {
        Some(key) => found.push(key),
        None => columns::column(cursor, found)?,
    }
    Ok(())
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
                options.inherits = cursor.group()?.items().map(|mut i| i.name()).collect::<Parsed<_>>()?;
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

pub(super) fn alter(cursor: &mut Cursor) -> Parsed<Statement> {
    cursor.eat("IF EXISTS");
    cursor.eat("ONLY");
    let table = cursor.name()?;
    let changes = each(cursor.rest(), action);
    // A lost semicolon shows as an action that does not end.
    match &changes[..] {
        [(_, Change::Unreadable(reason))] => Err(reason.clone()),
        _ => Ok(Statement::Alter { table, changes }),
    }
}

fn action(cursor: &mut Cursor, found: &mut Vec<Change>) -> Parsed<()> {
    const SILENT: &[&str] = &[
        "OWNER TO",
        "REPLICA IDENTITY",
        "CLUSTER ON",
        "ENABLE",
        "DISABLE",
        "FORCE ROW",
        "NO FORCE ROW",
        "SET WITH",
        "SET WITHOUT",
        "SET TABLESPACE",
        "SET ACCESS METHOD",
        "AUTO_INCREMENT",
    ];
    if cursor.eat("ADD") {
        let is_column = cursor.eat("COLUMN");
        cursor.eat("IF NOT EXISTS");
        return if is_column { columns::column(cursor, found) } else { element(cursor, found) };
    }
    found.extend(if cursor.eat("ALTER") {
        cursor.eat("COLUMN");
        columns::alteration(cursor)?
    } else if cursor.eat("ATTACH PARTITION") {
        Some(Change::Attach { partition: cursor.name()?, bound: one_line(cursor.rest().text()) })
    } else if cursor.eat("INHERIT") {
        Some(Change::Inherit(cursor.name()?))
    } else if cursor.eat("VALIDATE CONSTRAINT") {
        Some(Change::Validate(cursor.identifier()?))
    } else if cursor.eat("DROP") {
        while cursor.eat_any(&["CONSTRAINT", "COLUMN", "FOREIGN KEY", "INDEX", "IF EXISTS"]).is_some() {}
        Some(Change::Drop(cursor.rest().identifier()?))
    } else if cursor.at_any(SILENT) || (cursor.eat("SET") && cursor.at(&Token::LParen)) {
        cursor.until(|ahead| ahead.at_any(&["CREATE", "ALTER"]));
        None
    } else {
        return cursor.expected("an action that a dump takes");
    });
    Ok(())
}
