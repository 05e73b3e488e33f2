//! `CREATE`: which kind of thing, and the kinds that are not tables or indexes.

use sqlparser::tokenizer::Token;

use super::{keys, tables};
use crate::sql::cursor::{Cursor, Parsed};
use crate::sql::{Definition, DefinitionKind, Name, Statement, Type};

pub(super) fn create(cursor: &mut Cursor) -> Parsed<Statement> {
    const MODIFIERS: &[&str] = &[
        "OR REPLACE",
        "UNLOGGED",
        "FOREIGN",
        "UNIQUE",
        "FULLTEXT",
        "SPATIAL",
        "MATERIALIZED",
        "RECURSIVE",
        "VIRTUAL",
        "CONSTRAINT",
        "TEMPORARY",
        "TEMP",
        "ALGORITHM",
        "DEFINER",
        "SQL SECURITY",
    ];
    const KINDS: &[&str] = &[
        "INDEX",
        "TABLE",
        "VIEW",
        "TYPE",
        "DOMAIN",
        "EXTENSION",
        "SCHEMA",
        "FUNCTION",
        "PROCEDURE",
        "AGGREGATE",
        "TRIGGER",
        "EVENT TRIGGER",
        "EVENT",
        "RULE",
        "POLICY",
        "SEQUENCE",
    ];
    let mut modifiers = Vec::new();
    while !cursor.at_any(&KINDS[..2])
        && let Some(modifier) = cursor.eat_any(MODIFIERS)
    {
        if matches!(modifier, "ALGORITHM" | "DEFINER" | "SQL SECURITY") {
            cursor.until(|ahead| ahead.at_any(KINDS));
        }
        modifiers.push(modifier);
    }
    let has = |modifier| modifiers.contains(&modifier);
    let after_modifiers = *cursor;
    let Some(kind) = cursor.eat_any(KINDS) else { return cursor.expected("something that a dump creates") };
    if has("TEMPORARY") || has("TEMP") || kind == "SEQUENCE" {
        return Ok(Statement::Silent);
    }
    if kind == "INDEX" {
        let method = modifiers.iter().find(|m| matches!(**m, "FULLTEXT" | "SPATIAL")).map(|m| m.to_lowercase());
        return keys::create_index(cursor, has("UNIQUE"), method);
    }
    cursor.eat("IF NOT EXISTS");
    let name = cursor.name()?;
    // Without the definer, who differs from one machine to the next.
    let sql = || {
        let kept = modifiers.iter().filter(|m| matches!(**m, "VIRTUAL" | "CONSTRAINT")).map(|m| format!("{m} "));
        format!("CREATE {}{}", kept.collect::<String>(), after_modifiers.source_to_end())
    };
    let define = |kind, name, table| Ok(Statement::Definition(Definition { kind, name, table, sql: sql() }));
    let table_after = |cursor: &mut Cursor, word: &'static str| {
        cursor.until(|ahead| ahead.at_any(&[word]));
        cursor.expect(word).and_then(|()| cursor.name())
    };
    match kind {
        "TABLE" if has("VIRTUAL") => {
            let sql = format!("CREATE VIRTUAL {}", after_modifiers.text());
            Ok(Statement::Definition(Definition { kind: DefinitionKind::VirtualTable, name, table: None, sql }))
        }
        "TABLE" => tables::create(cursor, name, has("UNLOGGED")),
        "VIEW" => {
            cursor.until(|ahead| ahead.at_any(&["AS"]));
            cursor.expect("AS")?;
            view(cursor, name, has("MATERIALIZED"))
        }
        "TYPE" if cursor.eat("AS ENUM") => {
            let values = cursor.group()?.items().map(|mut item| item.string()).collect::<Parsed<_>>()?;
            cursor.finish().map(|()| Statement::Enum { name, values })
        }
        "DOMAIN" => {
            cursor.eat("AS");
            let base = Type::read(cursor, |ahead| {
                ahead.at_any(&["COLLATE", "DEFAULT", "CONSTRAINT", "NOT", "NULL", "CHECK"])
            })?;
            Ok(Statement::Domain { name, base, sql: sql() })
        }
        "EXTENSION" => Ok(Statement::Extension(name.name)),
        "SCHEMA" => Ok(Statement::Schema(name.name)),
        "FUNCTION" | "PROCEDURE" | "AGGREGATE" => define(DefinitionKind::Function, name, None),
        "TRIGGER" => define(DefinitionKind::Trigger, name, Some(table_after(cursor, "ON")?)),
        "POLICY" => define(DefinitionKind::Other, name, Some(table_after(cursor, "ON")?)),
        // pg_dump before 10 makes a view that has a circular dependency out of a table and this rule.
        "RULE" if name.name == "_RETURN" => {
            let name = table_after(cursor, "TO")?;
            cursor.expect("DO INSTEAD")?;
            view(cursor, name, false)
        }
        "RULE" => define(DefinitionKind::Other, name, Some(table_after(cursor, "TO")?)),
        _ => define(DefinitionKind::Other, name, None),
    }
}

fn view(cursor: &mut Cursor, name: Name, materialized: bool) -> Parsed<Statement> {
    let query =
        cursor.until(|ahead| ahead.at_any(&["WITH NO DATA", "WITH DATA", "CREATE"]) || ahead.at(&Token::SemiColon));
    cursor.eat_any(&["WITH NO DATA", "WITH DATA"]);
    cursor.finish().map(|()| Statement::View { name, materialized, query: query.text().into() })
}
