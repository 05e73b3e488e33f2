//! `ALTER TABLE`.

use super::objects::{mysql_algorithm, new_name};
use super::{columns, keys, tables};
use crate::catalog::{
    Action, AlterTable, Alteration, Cause, Change, CommentTarget, Kind, NewName, Object, Rule, TableOptions,
};
use crate::sql::{Cursor, Dialect, Parsed, Token, Type};
use crate::text::{mentions, one_line, words};

/// Actions that change nothing that we keep.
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

/// The words that start a MySQL table's options.
const MYSQL_OPTIONS: &[&str] = &[
    "CONVERT TO",
    "DEFAULT",
    "CHARACTER SET",
    "CHARSET",
    "COLLATE",
    "COMMENT",
    "ENGINE",
    "ROW_FORMAT",
    "KEY_BLOCK_SIZE",
];

/// The changes to the table, and then its new name if it gets one.
pub(super) fn alter_table(cursor: &mut Cursor) -> Parsed<Vec<Action>> {
    let if_exists = cursor.eat("IF EXISTS");
    let only = cursor.eat("ONLY");
    let table = cursor.name()?;
    let mut alterations = Vec::new();
    let mut algorithm = None;
    let mut renamed = None;
    let mut comment = None;
    for mut item in cursor.rest().items() {
        if item.at_any(&["ALGORITHM", "LOCK"]) {
            algorithm = mysql_algorithm(&mut item).or(algorithm);
        } else if let Some(to) = new_name(&mut item)?.or_else(|| bare_new_name(&mut item)) {
            item.finish()?;
            renamed = Some(Action::Rename { object: Object::new(Kind::Table, table.clone()).into(), to, if_exists });
        } else if item.dialect == Dialect::MySql && item.at_any(MYSQL_OPTIONS) {
            let text = set_options(&mut item, &mut alterations)?;
            comment = text
                .map(|text| Action::Comment { target: CommentTarget::Table(table.clone()), text: Some(text) })
                .or(comment);
        } else {
            tables::read_item(item, &mut alterations, action);
        }
    }
    // A lost semicolon shows as an action that does not end.
    if let [Alteration { change: Change::Unread(cause), .. }] = &alterations[..]
        && let Cause::Part(error) = &**cause
    {
        return Err(error.clone());
    }
    for alteration in &mut alterations {
        alteration.algorithm = algorithm;
    }
    alterations.sort_by_key(|alteration| Pass::of(&alteration.change, cursor.dialect));
    let altered = Action::AlterTable(AlterTable { table, if_exists, only, alterations });
    Ok([altered].into_iter().chain(comment).chain(renamed).collect())
}

/// A database makes the changes of one statement in this order, however they are written.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Pass {
    Drops,
    Types,
    Columns,
    Keys,
}

impl Pass {
    fn of(change: &Change, dialect: Dialect) -> Self {
        match change {
            Change::DropColumn { .. }
            | Change::DropIndex(_)
            | Change::DropConstraint { .. }
            | Change::DropPrimaryKey => Self::Drops,
            Change::SetDefault { sql: None, .. } if dialect == Dialect::Postgres => Self::Drops,
            Change::SetType { .. } => Self::Types,
            Change::AddIndex(_) | Change::AddConstraint(_) | Change::ValidateConstraint(_) => Self::Keys,
            _ => Self::Columns,
        }
    }
}

/// Takes MySQL's table options, and gives the comment among them.
fn set_options(cursor: &mut Cursor, found: &mut Vec<Alteration>) -> Parsed<Option<String>> {
    let line = cursor.line();
    let convert = cursor.eat("CONVERT TO");
    let sets_engine = mentions(cursor.text(), "ENGINE");
    let TableOptions { comment, charset, collation, others, .. } = tables::options(cursor)?;
    let mut changes = Vec::new();
    if charset.is_some() || collation.is_some() {
        changes.push(Change::SetCharset { charset, collation, convert });
    }
    // The usual engine is not among the others.
    if sets_engine && !others.iter().any(|option| mentions(option, "ENGINE")) {
        changes.push(Change::SetOption { key: "ENGINE".into(), text: None });
    }
    for text in others {
        let key = words(&text).next().unwrap_or_default().into();
        changes.push(Change::SetOption { key, text: Some(text) });
    }
    found.extend(changes.into_iter().map(|change| Alteration::new(line, change)));
    Ok(comment)
}

/// Takes MySQL's `RENAME name`, if that is all of an action.
fn bare_new_name(cursor: &mut Cursor) -> Option<NewName> {
    let is_next = cursor.dialect == Dialect::MySql && cursor.len() == 2 && cursor.eat("RENAME");
    is_next.then(|| cursor.identifier().ok()).flatten().map(NewName::Name)
}

fn action(cursor: &mut Cursor, found: &mut Vec<Alteration>) -> Parsed<()> {
    const VERBS: &[&str] = &[
        "ADD",
        "ALTER CONSTRAINT",
        "ALTER",
        "ATTACH PARTITION",
        "DETACH PARTITION",
        "DROP",
        "RENAME",
        "VALIDATE CONSTRAINT",
        "INHERIT",
        "NO INHERIT",
        "MODIFY",
        "CHANGE",
        "SET LOGGED",
        "SET UNLOGGED",
    ];
    let line = cursor.line();
    let change = match cursor.eat_any(VERBS) {
        Some("ADD") => return add(cursor, found),
        Some("DROP") => {
            found.push(drop(cursor, line)?);
            return Ok(());
        }
        Some(verb @ ("MODIFY" | "CHANGE")) => return replace_column(cursor, verb == "CHANGE", found),
        Some("ALTER CONSTRAINT") => {
            let constraint = cursor.identifier()?;
            Some(Change::SetDeferrable { constraint, deferrable: keys::deferral(cursor) })
        }
        Some("ALTER") if cursor.dialect == Dialect::MySql && cursor.eat_any(&["INDEX", "KEY"]).is_some() => {
            Some(set_visibility(cursor)?)
        }
        Some("ALTER") => alter_column(cursor)?,
        Some("RENAME") => Some(rename(cursor)?),
        Some("ATTACH PARTITION") => {
            Some(Change::AttachPartition { partition: cursor.name()?, bound: one_line(cursor.rest().text()) })
        }
        Some("DETACH PARTITION") => {
            let partition = cursor.name()?;
            cursor.eat_any(&["CONCURRENTLY", "FINALIZE"]);
            Some(Change::DetachPartition(partition))
        }
        Some(verb @ ("SET LOGGED" | "SET UNLOGGED")) => Some(Change::SetOption {
            key: "UNLOGGED".into(),
            text: (verb == "SET UNLOGGED").then(|| "UNLOGGED".into()),
        }),
        Some("NO INHERIT") => Some(Change::Disinherit(cursor.name()?)),
        Some("INHERIT") => Some(Change::Inherit(cursor.name()?)),
        Some(_) => Some(Change::ValidateConstraint(cursor.identifier()?)),
        None if cursor.at_any(SILENT) || eat_storage_settings(cursor) => {
            cursor.until(|ahead| ahead.at_any(&["CREATE", "ALTER"]));
            None
        }
        None => return cursor.expected("an action that laranex knows"),
    };
    found.extend(change.map(|change| Alteration::new(line, change)));
    Ok(())
}

fn set_visibility(cursor: &mut Cursor) -> Parsed<Change> {
    let index = cursor.identifier()?;
    match cursor.eat_any(&["VISIBLE", "NOT IGNORED", "INVISIBLE", "IGNORED"]) {
        Some(word) => Ok(Change::SetIndexVisible { index, visible: matches!(word, "VISIBLE" | "NOT IGNORED") }),
        None => cursor.expected("VISIBLE or INVISIBLE"),
    }
}

/// Takes `SET (…)` or `RESET (…)`, if one is next.
fn eat_storage_settings(cursor: &mut Cursor) -> bool {
    let mut ahead = *cursor;
    let is_next = ahead.eat_any(&["SET", "RESET"]).is_some() && ahead.group().is_ok();
    if is_next {
        *cursor = ahead;
    }
    is_next
}

fn add(cursor: &mut Cursor, found: &mut Vec<Alteration>) -> Parsed<()> {
    let is_column = cursor.eat("COLUMN");
    let if_not_exists = cursor.eat("IF NOT EXISTS");
    let first = found.len();
    if cursor.at(&Token::LParen) {
        // MySQL's list of columns.
        cursor
            .group()?
            .items()
            .try_for_each(|mut item| tables::element(&mut item, found).and_then(|()| item.finish()))?;
    } else if is_column {
        columns::column(cursor, found)?;
    } else if cursor.dialect == Dialect::MySql && cursor.at_any(&["PARTITION"]) {
        return cursor.expected("a column");
    } else {
        tables::element(cursor, found)?;
    }
    if if_not_exists {
        make_conditional(&mut found[first..], cursor.dialect);
    }
    Ok(())
}

/// Where the column exists, PostgreSQL skips all that is written on it. MariaDB still adds its keys.
fn make_conditional(added: &mut [Alteration], dialect: Dialect) {
    let mut latest_column = None;
    for alteration in added {
        alteration.if_needed = true;
        match &alteration.change {
            Change::AddColumn { column, .. } => latest_column = Some(Box::from(&*column.name)),
            Change::AddConstraint(own) if dialect != Dialect::MySql || matches!(own.rule, Rule::Check { .. }) => {
                alteration.skipped_with.clone_from(&latest_column);
            }
            _ => {}
        }
    }
}

fn drop(cursor: &mut Cursor, line: u32) -> Parsed<Alteration> {
    // `key` and `index` are not reserved everywhere, and may name a column.
    let kinds: &[&str] = if cursor.dialect == Dialect::MySql {
        &["COLUMN", "CONSTRAINT", "FOREIGN KEY", "CHECK", "INDEX", "KEY", "PRIMARY KEY"]
    } else {
        &["COLUMN", "CONSTRAINT"]
    };
    let kind = cursor.eat_any(kinds).unwrap_or("COLUMN");
    if kind == "PRIMARY KEY" {
        return Ok(Alteration::new(line, Change::DropPrimaryKey));
    }
    let if_needed = cursor.eat("IF EXISTS");
    let name = cursor.identifier()?;
    let cascade = cursor.eat_any(&["CASCADE", "RESTRICT"]) == Some("CASCADE");
    let change = match kind {
        "COLUMN" => Change::DropColumn { name, cascade },
        "INDEX" | "KEY" => Change::DropIndex(name),
        _ => Change::DropConstraint { name, cascade },
    };
    Ok(Alteration { if_needed, ..Alteration::new(line, change) })
}

fn rename(cursor: &mut Cursor) -> Parsed<Change> {
    let kinds: &[&str] =
        if cursor.dialect == Dialect::MySql { &["COLUMN", "INDEX", "KEY"] } else { &["COLUMN", "CONSTRAINT"] };
    let kind = cursor.eat_any(kinds).unwrap_or("COLUMN");
    let from = cursor.identifier()?;
    cursor.expect("TO")?;
    let to = cursor.identifier()?;
    Ok(match kind {
        "COLUMN" => Change::RenameColumn { from, to },
        "CONSTRAINT" => Change::RenameConstraint { from, to },
        _ => Change::RenameIndex { from, to },
    })
}

/// MySQL's `MODIFY`, or its `CHANGE`, which gives the old name first.
fn replace_column(cursor: &mut Cursor, has_old_name: bool, found: &mut Vec<Alteration>) -> Parsed<()> {
    cursor.eat("COLUMN");
    let old_name = if has_old_name { Some(cursor.identifier()?) } else { None };
    let mut defined = Vec::new();
    columns::column(cursor, &mut defined)?;
    for mut alteration in defined {
        if let Change::AddColumn { column, place } = alteration.change {
            let name = old_name.clone().unwrap_or_else(|| column.name.clone());
            alteration.change = Change::ReplaceColumn { name, column, place };
        }
        found.push(alteration);
    }
    Ok(())
}

/// What follows `ALTER`. Nothing for a setting that we do not keep.
fn alter_column(cursor: &mut Cursor) -> Parsed<Option<Change>> {
    const CHANGES: &[&str] = &[
        "SET DEFAULT",
        "DROP DEFAULT",
        "SET NOT NULL",
        "DROP NOT NULL",
        "ADD GENERATED",
        "DROP IDENTITY",
        "DROP EXPRESSION",
        "SET GENERATED ALWAYS",
        "SET GENERATED BY DEFAULT",
        "RESTART",
        "TYPE",
        "SET DATA TYPE",
        "SET STATISTICS",
        "SET STORAGE",
        "SET COMPRESSION",
        "OPTIONS",
    ];
    cursor.eat("COLUMN");
    let column = cursor.identifier()?;
    Ok(Some(match cursor.eat_any(CHANGES) {
        Some("SET DEFAULT") => Change::SetDefault { column, sql: Some(columns::expression(cursor)?) },
        Some("DROP DEFAULT") => Change::SetDefault { column, sql: None },
        Some("SET NOT NULL") => Change::SetNotNull { column, not_null: true },
        Some("DROP NOT NULL") => Change::SetNotNull { column, not_null: false },
        Some("ADD GENERATED") => {
            let Some(sql) = columns::identity(cursor) else { return cursor.expected("AS IDENTITY") };
            Change::SetIdentity { column, sql: Some(sql) }
        }
        Some("DROP IDENTITY") => {
            cursor.eat("IF EXISTS");
            Change::SetIdentity { column, sql: None }
        }
        Some("DROP EXPRESSION") => {
            cursor.eat("IF EXISTS");
            Change::DropExpression(column)
        }
        Some(words @ ("SET GENERATED ALWAYS" | "SET GENERATED BY DEFAULT")) => {
            Change::SetIdentity { column, sql: Some(format!("{} AS IDENTITY", words.trim_start_matches("SET "))) }
        }
        Some("RESTART") => {
            cursor.rest();
            return Ok(None);
        }
        Some("TYPE" | "SET DATA TYPE") => set_type(cursor, column)?,
        Some(_) => {
            cursor.eat_token(&Token::Minus);
            cursor.step();
            return Ok(None);
        }
        None if eat_storage_settings(cursor) => return Ok(None),
        None => return cursor.expected("a change to a column that laranex knows"),
    }))
}

fn set_type(cursor: &mut Cursor, column: String) -> Parsed<Change> {
    let r#type = Type::read(cursor, |ahead| ahead.at_any(&["COLLATE", "USING"]))?;
    if r#type.base.is_empty() {
        return cursor.expected("a type");
    }
    let collation = if cursor.eat("COLLATE") { Some(cursor.name()?.name) } else { None };
    let using = cursor.eat("USING").then(|| cursor.until(|ahead| ahead.at_any(&["CREATE", "ALTER"])).text().into());
    Ok(Change::SetType { column, r#type: r#type.into(), collation, using })
}
