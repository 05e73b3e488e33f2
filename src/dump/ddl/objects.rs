//! `DROP`, and `ALTER` of what is not a table.

use crate::catalog::{Action, Algorithm, DropOptions, EnumChange, Kind, NewName, Object, Place};
use crate::sql::{Cursor, Parsed, Token, Type};

const KINDS: &[(&str, Kind)] = &[
    ("TABLE", Kind::Table),
    ("FOREIGN TABLE", Kind::Table),
    ("INDEX", Kind::Index),
    ("VIEW", Kind::View),
    ("MATERIALIZED VIEW", Kind::View),
    ("TYPE", Kind::Type),
    ("DOMAIN", Kind::Type),
    ("FUNCTION", Kind::Function),
    ("PROCEDURE", Kind::Function),
    ("AGGREGATE", Kind::Function),
    ("TRIGGER", Kind::Trigger),
    ("POLICY", Kind::Policy),
    ("RULE", Kind::Rule),
    ("EVENT TRIGGER", Kind::Event),
    ("EVENT", Kind::Event),
    ("EXTENSION", Kind::Extension),
    ("SCHEMA", Kind::Schema),
    ("SEQUENCE", Kind::Sequence),
];

/// Nothing for a kind of thing that we do not keep.
fn kind(cursor: &mut Cursor) -> Option<Kind> {
    KINDS.iter().find(|(words, _)| cursor.eat(words)).map(|(_, kind)| *kind)
}

fn object(cursor: &mut Cursor, kind: Kind) -> Parsed<Object> {
    let mut object = Object::new(kind, cursor.name()?);
    if kind == Kind::Function && cursor.at(&Token::LParen) {
        object.arguments = argument_types(cursor);
    }
    if matches!(kind, Kind::Index | Kind::Trigger | Kind::Policy | Kind::Rule) && cursor.eat("ON") {
        object.table = Some(cursor.name()?);
    }
    Ok(object)
}

/// Takes a function's arguments, and gives the types that tell it from others of its name, if they can be read.
pub(super) fn argument_types(cursor: &mut Cursor) -> Option<Vec<String>> {
    if !cursor.at_whole_group() {
        return None;
    }
    let arguments = cursor.group().ok()?.items().filter(|argument| !argument.at_any(&["OUT"]));
    arguments.map(argument_type).collect()
}

/// Of `[mode] [name] type [DEFAULT …]`.
fn argument_type(mut argument: Cursor) -> Option<String> {
    const TYPES_OF_SEVERAL_WORDS: &[&str] = &[
        "DOUBLE PRECISION",
        "CHARACTER VARYING",
        "BIT VARYING",
        "TIME WITH",
        "TIME WITHOUT",
        "TIMESTAMP WITH",
        "TIMESTAMP WITHOUT",
    ];
    argument.eat_any(&["IN", "INOUT", "VARIADIC"]);
    let mut declared = argument.until(|ahead| ahead.at_any(&["DEFAULT"]) || ahead.at(&Token::Eq));
    let mut after_first = declared;
    after_first.step();
    if matches!(after_first.peek(), Some(Token::Word(_))) && !declared.at_any(TYPES_OF_SEVERAL_WORDS) {
        declared = after_first;
    }
    let r#type = Type::read(&mut declared, |_| false).ok()?;
    Some(Type { arguments: None, ..r#type }.text())
}

/// What follows `DROP`.
pub(super) fn drop(cursor: &mut Cursor) -> Parsed<Vec<Action>> {
    cursor.eat("TEMPORARY");
    let Some(kind) = kind(cursor).filter(|kind| *kind != Kind::Sequence) else { return Ok(Vec::new()) };
    let algorithm = cursor.eat("CONCURRENTLY").then_some(Algorithm::Concurrently);
    let if_exists = cursor.eat("IF EXISTS");
    let mut objects = vec![object(cursor, kind)?];
    while cursor.eat_token(&Token::Comma) {
        objects.push(object(cursor, kind)?);
    }
    let cascade = cursor.eat_any(&["CASCADE", "RESTRICT"]) == Some("CASCADE");
    let algorithm = algorithm.or(mysql_algorithm(cursor));
    let options = DropOptions { if_exists, cascade, algorithm, among_others: objects.len() > 1 };
    cursor.finish()?;
    Ok(objects.into_iter().map(|object| Action::Drop { object: object.into(), options }).collect())
}

/// Takes MySQL's `ALGORITHM=…` and `LOCK=…`.
pub(super) fn mysql_algorithm(cursor: &mut Cursor) -> Option<Algorithm> {
    let mut algorithm = None;
    while let Some(option) = cursor.eat_any(&["ALGORITHM", "LOCK"]) {
        cursor.eat_token(&Token::Eq);
        let value = cursor.step().text();
        if option == "ALGORITHM" {
            algorithm = value.parse().ok();
        }
    }
    algorithm
}

/// What follows `ALTER`. Owners, settings and the like give nothing.
pub(super) fn alter(cursor: &mut Cursor) -> Parsed<Option<Action>> {
    let Some(kind) = kind(cursor) else {
        // MySQL's `ALTER ALGORITHM=… VIEW` gives a view another query.
        return if cursor.at_any(&["ALGORITHM", "DEFINER", "SQL SECURITY"]) {
            cursor.expected("a kind of object")
        } else {
            Ok(None)
        };
    };
    let if_exists = cursor.eat("IF EXISTS");
    let object = object(cursor, kind)?;
    let action = if let Some(to) = new_name(cursor)? {
        // The schema of an extension is not kept.
        (kind != Kind::Extension).then(|| Action::Rename { object: object.into(), to, if_exists })
    } else if let Some(change) = enum_change(cursor)? {
        Some(Action::AlterEnum { name: object.name, change })
    } else if cursor.at_any(&["RENAME", "AS"]) && kind != Kind::Sequence {
        return cursor.expected("a change that laranex knows");
    } else {
        cursor.rest();
        None
    };
    cursor.finish().map(|()| action)
}

/// `RENAME TO` or `SET SCHEMA`, if one is next.
pub(super) fn new_name(cursor: &mut Cursor) -> Parsed<Option<NewName>> {
    Ok(match cursor.eat_any(&["RENAME TO", "RENAME AS", "SET SCHEMA"]) {
        Some("SET SCHEMA") => Some(NewName::Schema(cursor.identifier()?)),
        Some(_) => Some(NewName::Name(cursor.name()?.name)),
        None => None,
    })
}

fn enum_change(cursor: &mut Cursor) -> Parsed<Option<EnumChange>> {
    if cursor.eat("ADD VALUE") {
        let if_not_exists = cursor.eat("IF NOT EXISTS");
        let value = cursor.string()?;
        let place = match cursor.eat_any(&["BEFORE", "AFTER"]) {
            Some("BEFORE") => Some(Place::Before(cursor.string()?)),
            Some(_) => Some(Place::After(cursor.string()?)),
            None => None,
        };
        Ok(Some(EnumChange::AddValue { value, place, if_not_exists }))
    } else if cursor.eat("RENAME VALUE") {
        let from = cursor.string()?;
        cursor.expect("TO")?;
        Ok(Some(EnumChange::RenameValue { from, to: cursor.string()? }))
    } else {
        Ok(None)
    }
}

/// What follows MySQL's `RENAME TABLE`.
pub(super) fn rename_tables(list: Cursor) -> Parsed<Vec<Action>> {
    let rename = |mut item: Cursor| {
        let object = Object::new(Kind::Table, item.name()?).into();
        item.expect("TO")?;
        let to = NewName::Name(item.name()?.name);
        item.finish().map(|()| Action::Rename { object, to, if_exists: false })
    };
    list.items().map(rename).collect()
}
