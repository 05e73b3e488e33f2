//! Tells statements apart.

use super::{alter, create, objects};
use crate::catalog::{Action, CommentTarget};
use crate::sql::{self, Cursor, Dialect, Name, OPENING_BYTES, Parsed, Piece, SyntaxError, Token, Tokens};

/// Statements that say nothing about what we keep, by their first words.
const SILENT: &[&str] = &[
    "SELECT",
    "CREATE SEQUENCE",
    "CREATE UNLOGGED SEQUENCE",
    "GRANT",
    "REVOKE",
    "BEGIN",
    "COMMIT",
    "END",
    "START TRANSACTION",
    "USE",
    "LOCK",
    "UNLOCK",
    "PRAGMA",
    "ANALYZE",
    "VACUUM",
    "REFRESH",
    "DELETE",
    "UPDATE",
    "REPLACE",
    "TRUNCATE",
    "MERGE",
    "WITH",
    "REINDEX",
    "CLUSTER",
    "OPTIMIZE",
    "SAVEPOINT",
    "RELEASE",
    "CHECKPOINT",
    "DISCARD",
    "NOTIFY",
    "SHOW",
    "SECURITY LABEL",
    "CREATE STATISTICS",
    "CREATE OPERATOR",
    "CREATE CAST",
    "CREATE COLLATION",
    "CREATE TEXT SEARCH",
    "CREATE DATABASE",
    "CREATE SERVER",
    "CREATE USER",
    "CREATE ROLE",
    "CREATE FOREIGN DATA WRAPPER",
    "CREATE LANGUAGE",
    "CREATE PROCEDURAL LANGUAGE",
    "CREATE OR REPLACE PROCEDURAL LANGUAGE",
    "CREATE PUBLICATION",
    "CREATE SUBSCRIPTION",
    "CREATE CONVERSION",
    "CREATE DEFAULT CONVERSION",
    "CREATE ACCESS METHOD",
    "CREATE TRANSFORM",
    "CREATE TABLESPACE",
];

const COMMENTED: &[&str] = &["TABLE", "FOREIGN TABLE", "COLUMN", "INDEX"];

/// What a statement does. One that says nothing about what we keep does nothing.
pub(crate) fn actions(piece: &Piece, dialect: Dialect) -> Parsed<Vec<Action>> {
    let is_whole = piece.next_statement_inside().is_none();
    // A third of a dump is sequences, and tokenizing is most of the work.
    let sets_owner = piece.text.starts_with("ALTER SEQUENCE") && piece.text.contains(" OWNED BY ");
    if is_whole && (piece.text.starts_with("CREATE SEQUENCE") || sets_owner) {
        return Ok(Vec::new());
    }
    let text = sql::as_executed(piece.text, dialect);
    let mut tokens = Tokens::opening(&text, dialect);
    if text.len() > OPENING_BYTES && !is_told_by_opening(Cursor::new(&tokens, piece.line)) {
        tokens = Tokens::of(&text, dialect);
    }
    let start = Cursor::new(&tokens, piece.line);
    match (statement(start, piece.rows), tokens.error.clone()) {
        (_, Some(SyntaxError::TooLong)) => Err(SyntaxError::TooLong),
        (Ok(none), _) if none.is_empty() && !is_whole && !start.at_any(&["COMMENT"]) => Err(SyntaxError::RunsIntoNext),
        // What is passed over or kept as text need not tokenize to its end.
        (Ok(actions), _) if matches!(actions[..], [] | [Action::Define { .. }]) => Ok(actions),
        (Ok(actions), None) => Ok(actions),
        (_, Some(error)) | (Err(error), None) => Err(error),
    }
}

/// The table that a statement which cannot be read is about.
pub(crate) fn subject(statement: &str, dialect: Dialect) -> Option<Name> {
    let text = sql::as_executed(statement, dialect);
    let tokens = Tokens::opening(&text, dialect);
    let mut cursor = Cursor::new(&tokens, 1);
    cursor.eat_any(&["CREATE", "ALTER"])?;
    while cursor.eat_any(&["UNLOGGED", "FOREIGN", "UNIQUE"]).is_some() {}
    if cursor.eat_any(&["TABLE", "INDEX"])? == "INDEX" {
        cursor.until(|ahead| ahead.at_any(&["ON"]));
    }
    while cursor.eat_any(&["ON", "IF NOT EXISTS", "IF EXISTS", "ONLY"]).is_some() {}
    cursor.name().ok()
}

/// Whether the rest of a long statement can go without tokens.
fn is_told_by_opening(cursor: Cursor) -> bool {
    // With fewer, a long comment may stand before the words that tell.
    const TELLING_TOKENS: usize = 5;
    cursor.len() >= TELLING_TOKENS && (says_nothing(cursor) || create::is_function(cursor))
}

fn says_nothing(mut cursor: Cursor) -> bool {
    match cursor.eat_any(&["COMMENT ON", "SET", "RESET", "INSERT", "COPY"]) {
        Some("COMMENT ON") => !cursor.at_any(COMMENTED),
        Some("SET") => !cursor.at_any(&["search_path", "FOREIGN_KEY_CHECKS"]),
        Some("RESET") => !cursor.at_any(&["search_path"]),
        Some(_) => {
            cursor.eat("INTO");
            !cursor.name().is_ok_and(|table| table.name.contains("schema_migrations"))
        }
        None => cursor.is_empty() || cursor.at_any(SILENT),
    }
}

fn statement(mut cursor: Cursor, rows: &str) -> Parsed<Vec<Action>> {
    if cursor.eat("ALTER TABLE") || cursor.eat("ALTER FOREIGN TABLE") {
        return alter::alter_table(&mut cursor);
    }
    if says_nothing(cursor) {
        return Ok(Vec::new());
    }
    let first_words =
        cursor.eat_any(&["CREATE", "COMMENT ON", "SET", "RESET", "INSERT", "COPY", "DROP", "ALTER", "RENAME TABLE"]);
    let action = match first_words {
        Some("CREATE") => create::create(&mut cursor)?,
        Some("COMMENT ON") => Some(comment(&mut cursor)?),
        Some("SET") if cursor.eat("FOREIGN_KEY_CHECKS") => {
            cursor.step();
            Some(Action::CheckForeignKeys(cursor.text() != "0" && !cursor.at_any(&["OFF"])))
        }
        Some("SET") => Some(search_path(cursor)),
        Some("RESET") => Some(Action::SetSearchPath(Vec::new())),
        Some("INSERT") => Some(inserted_versions(&mut cursor)?),
        Some("COPY") => Some(Action::RecordVersions(rows.split_whitespace().filter_map(version).collect())),
        Some("ALTER") => objects::alter(&mut cursor)?,
        Some("DROP") => return objects::drop(&mut cursor),
        Some(_) => return objects::rename_tables(cursor),
        None => return cursor.expected("a statement that laranex knows"),
    };
    Ok(action.into_iter().collect())
}

fn comment(cursor: &mut Cursor) -> Parsed<Action> {
    let target = match cursor.eat_any(COMMENTED) {
        Some("INDEX") => CommentTarget::Index(cursor.name()?),
        Some("COLUMN") => {
            let mut path = cursor.path()?;
            let column = path.pop().unwrap_or_default();
            CommentTarget::Column { table: cursor.name_of(path), column }
        }
        _ => CommentTarget::Table(cursor.name()?),
    };
    cursor.expect("IS")?;
    let text = if cursor.eat("NULL") { None } else { Some(cursor.string()?) };
    cursor.finish().map(|()| Action::Comment { target, text })
}

fn search_path(mut cursor: Cursor) -> Action {
    cursor.eat("search_path");
    // `=` or `TO`.
    cursor.step();
    if cursor.at_any(&["DEFAULT"]) {
        return Action::SetSearchPath(Vec::new());
    }
    let schemas = cursor.items().filter_map(|mut item| item.string().or_else(|_| item.identifier()).ok());
    let is_the_apps = |schema: &String| {
        schema.len() <= crate::limits::NAME_BYTES && !matches!(schema.as_str(), "" | "$user" | "pg_catalog")
    };
    Action::SetSearchPath(schemas.filter(is_the_apps).collect())
}

fn version(text: &str) -> Option<String> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.into())
}

fn inserted_versions(cursor: &mut Cursor) -> Parsed<Action> {
    cursor.until(|ahead| ahead.at_any(&["VALUES"]));
    cursor.expect("VALUES")?;
    let mut versions = Vec::new();
    while cursor.at(&Token::LParen) {
        versions.extend(version(cursor.group()?.step().text().trim_matches(['\'', '"'])));
        cursor.eat_token(&Token::Comma);
    }
    // `ON CONFLICT DO NOTHING` and the like.
    if !cursor.at_any(&["ON"]) {
        cursor.finish()?;
    }
    Ok(Action::RecordVersions(versions))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{Algorithm, Alteration, Change, DropOptions, Kind};

    fn read(statement: &str, dialect: Dialect) -> Parsed<Vec<Action>> {
        actions(&sql::split(statement, 1, dialect).next().unwrap(), dialect)
    }

    fn only_alteration(statement: &str, dialect: Dialect) -> Alteration {
        match &read(statement, dialect).unwrap()[..] {
            [Action::AlterTable(alter)] if alter.alterations.len() == 1 => alter.alterations[0].clone(),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_change_keeps_how_it_is_made() {
        let index = only_alteration("CREATE INDEX CONCURRENTLY IF NOT EXISTS i ON t (a)", Dialect::Postgres);
        assert_eq!((index.algorithm, index.if_needed), (Some(Algorithm::Concurrently), true));
        let column = only_alteration("ALTER TABLE t ADD a int, ALGORITHM=INSTANT, LOCK=NONE", Dialect::MySql);
        assert_eq!(column.algorithm, Some(Algorithm::Instant));
    }

    #[test]
    fn a_change_of_type_keeps_its_cast() {
        let change = only_alteration("ALTER TABLE t ALTER a TYPE int USING a::int", Dialect::Postgres).change;
        assert!(matches!(change, Change::SetType { using: Some(sql), .. } if sql == "a::int"));
    }

    #[test]
    fn a_drop_knows_its_kind_and_a_functions_types() {
        let statement = "DROP FUNCTION IF EXISTS f(a int4, OUT b text, double precision, c varchar(3)[]) CASCADE";
        let [Action::Drop { object, options }] = &read(statement, Dialect::Postgres).unwrap()[..] else { panic!() };
        assert_eq!(object.kind, Kind::Function);
        assert_eq!(object.arguments.as_deref().unwrap(), ["integer", "double precision", "character varying[]"]);
        assert_eq!(*options, DropOptions { if_exists: true, cascade: true, ..DropOptions::default() });
    }

    #[test]
    fn owners_and_things_that_we_do_not_keep_give_nothing() {
        for statement in ["ALTER TYPE t OWNER TO a", "DROP SEQUENCE s", "ALTER INDEX a ATTACH PARTITION b"] {
            assert_eq!(read(statement, Dialect::Postgres), Ok(Vec::new()), "{statement}");
        }
    }

    #[test]
    fn a_long_comment_does_not_hide_what_follows_it() {
        let statement = format!("INSERT INTO /* {} */ schema_migrations VALUES ('1')", "x".repeat(OPENING_BYTES));
        assert_eq!(read(&statement, Dialect::Postgres), Ok(vec![Action::RecordVersions(vec!["1".into()])]));
    }
}
