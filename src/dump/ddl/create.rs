//! `CREATE`: which kind of thing, and the kinds that are not tables or indexes.

use super::objects::argument_types;
use super::{keys, tables};
use crate::catalog::{Action, Definition, Existing, Index, Kind, View};
use crate::sql::{Cursor, Name, Parsed, Token, Type};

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

/// The words between `CREATE` and the kind of thing.
struct Modifiers(Vec<&'static str>);

impl Modifiers {
    fn read(cursor: &mut Cursor) -> Self {
        let mut modifiers = Vec::new();
        // Most statements have none, and are about one of these two.
        while !cursor.at_any(&["INDEX", "TABLE"])
            && let Some(modifier) = cursor.eat_any(MODIFIERS)
        {
            // MySQL's have values.
            if matches!(modifier, "ALGORITHM" | "DEFINER" | "SQL SECURITY") {
                cursor.until(|ahead| ahead.at_any(KINDS));
            }
            modifiers.push(modifier);
        }
        Self(modifiers)
    }

    fn has(&self, modifier: &str) -> bool {
        self.0.contains(&modifier)
    }
}

/// Whether a statement creates something of which we read no more than the name and the arguments.
pub(super) fn is_function(mut cursor: Cursor) -> bool {
    if !cursor.eat("CREATE") {
        return false;
    }
    Modifiers::read(&mut cursor);
    cursor.at_any(&["FUNCTION", "PROCEDURE", "AGGREGATE"])
}

/// What follows `CREATE`. Nothing for what we do not keep.
pub(super) fn create(cursor: &mut Cursor) -> Parsed<Option<Action>> {
    let modifiers = Modifiers::read(cursor);
    let from_kind = *cursor;
    let Some(kind) = cursor.eat_any(KINDS) else { return cursor.expected("a kind of object that laranex knows") };
    let is_temporary = modifiers.has("TEMPORARY") || modifiers.has("TEMP");
    if is_temporary && matches!(kind, "TABLE" | "VIEW") {
        cursor.eat("IF NOT EXISTS");
        return Ok(Some(Action::CreateTemporaryTable(cursor.name()?)));
    } else if is_temporary || kind == "SEQUENCE" {
        return Ok(None);
    }
    if kind == "INDEX" {
        let method = ["FULLTEXT", "SPATIAL"].into_iter().find(|method| modifiers.has(method)).map(str::to_lowercase);
        return keys::create_index(cursor, Index { unique: modifiers.has("UNIQUE"), method, ..Index::default() })
            .map(Some);
    }
    let if_not_exists = cursor.eat("IF NOT EXISTS");
    let name = cursor.name()?;
    Ok(Some(match kind {
        "TABLE" if modifiers.has("VIRTUAL") => {
            let sql = format!("CREATE VIRTUAL {}", from_kind.text());
            Action::Define { definition: Definition::new(Kind::VirtualTable, name, sql).into(), or_replace: false }
        }
        "TABLE" => {
            let mut table = tables::create_table(cursor, name)?;
            if if_not_exists {
                table.existing = Existing::Kept;
            } else if modifiers.has("OR REPLACE") {
                table.existing = Existing::Dropped { cascade: false };
            }
            table.options.others.extend(modifiers.has("UNLOGGED").then(|| "UNLOGGED".into()));
            Action::CreateTable(table.into())
        }
        "VIEW" => {
            cursor.until(|ahead| ahead.at_any(&["AS"]));
            cursor.expect("AS")?;
            Action::CreateView {
                name,
                view: View { materialized: modifiers.has("MATERIALIZED"), query: query(cursor)? },
                if_not_exists,
            }
        }
        // pg_dump before 10 makes a view that has a circular dependency out of a table and this rule.
        "RULE" if name.name == "_RETURN" => {
            let name = name_after(cursor, "TO")?;
            cursor.expect("DO INSTEAD")?;
            Action::CreateView { name, view: View { materialized: false, query: query(cursor)? }, if_not_exists }
        }
        "TYPE" if cursor.eat("AS ENUM") => {
            let values = cursor.group()?.items().map(|mut item| item.string()).collect::<Parsed<_>>()?;
            cursor.finish()?;
            Action::CreateEnum { name, values }
        }
        "EXTENSION" => Action::CreateExtension(name.name),
        "SCHEMA" => Action::CreateSchema(name.name),
        _ => {
            // Without the definer, who differs from one machine to the next.
            let opening = if modifiers.has("CONSTRAINT") { "CREATE CONSTRAINT " } else { "CREATE " };
            let sql = [opening, from_kind.source_to_end()].concat();
            let definition = definition(cursor, kind, name, sql)?.into();
            Action::Define { definition, or_replace: modifiers.has("OR REPLACE") }
        }
    }))
}

fn definition(cursor: &mut Cursor, keyword: &str, name: Name, sql: String) -> Parsed<Definition> {
    let new = |kind| Definition::new(kind, name, sql);
    Ok(match keyword {
        "FUNCTION" | "PROCEDURE" | "AGGREGATE" => {
            Definition { arguments: argument_types(cursor), ..new(Kind::Function) }
        }
        "TRIGGER" => Definition { table: Some(name_after(cursor, "ON")?), ..new(Kind::Trigger) },
        "POLICY" => Definition { table: Some(name_after(cursor, "ON")?), ..new(Kind::Policy) },
        "RULE" => Definition { table: Some(name_after(cursor, "TO")?), ..new(Kind::Rule) },
        "DOMAIN" => {
            const CLAUSES: &[&str] = &["COLLATE", "DEFAULT", "CONSTRAINT", "NOT", "NULL", "CHECK"];
            cursor.eat("AS");
            Definition { base: Some(Type::read(cursor, |ahead| ahead.at_any(CLAUSES))?), ..new(Kind::Type) }
        }
        "TYPE" => new(Kind::Type),
        _ => new(Kind::Event),
    })
}

fn name_after(cursor: &mut Cursor, keyword: &'static str) -> Parsed<Name> {
    cursor.until(|ahead| ahead.at_any(&[keyword]));
    cursor.expect(keyword)?;
    cursor.name()
}

fn query(cursor: &mut Cursor) -> Parsed<String> {
    let query =
        cursor.until(|ahead| ahead.at_any(&["WITH NO DATA", "WITH DATA", "CREATE"]) || ahead.at(&Token::SemiColon));
    cursor.eat_any(&["WITH NO DATA", "WITH DATA"]);
    cursor.finish().map(|()| query.text().into())
}
