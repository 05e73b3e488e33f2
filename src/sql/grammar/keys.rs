//! Indexes and constraints.

use sqlparser::tokenizer::Token;

use crate::sql::cursor::{Cursor, Parsed};
use crate::sql::{
    Change, Constraint, Dialect, Exclusion, ForeignKey, Index, KeyPart, Rule, Statement, Timing, unwrap_parentheses,
};
use crate::text::one_line;

pub(super) fn create_index(cursor: &mut Cursor, unique: bool, method: Option<String>) -> Parsed<Statement> {
    let line = cursor.line();
    cursor.eat("CONCURRENTLY");
    cursor.eat("IF NOT EXISTS");
    let name = if cursor.at_any(&["ON"]) { None } else { Some(cursor.name()?.name) };
    let mut index = Index { name, unique, method, ..Index::default() };
    index_clauses(cursor, &mut index, false)?;
    cursor.expect("ON")?;
    cursor.eat("ONLY");
    let table = cursor.name()?;
    index_body(cursor, &mut index)?;
    cursor.finish().map(|()| Statement::Alter { table, changes: vec![(line, Change::Index(index.into()))] })
}

fn index_body(cursor: &mut Cursor, index: &mut Index) -> Parsed<()> {
    index_clauses(cursor, index, false)?;
    index.parts = parts(cursor.group()?)?;
    index_clauses(cursor, index, false)
}

/// What may stand before or after an index's parts. `on_column` leaves a comment to the column.
pub(super) fn index_clauses(cursor: &mut Cursor, index: &mut Index, on_column: bool) -> Parsed<()> {
    const CLAUSES: &[&str] = &[
        "NULLS NOT DISTINCT",
        "NULLS DISTINCT",
        "USING INDEX TABLESPACE",
        "ON CONFLICT",
        "USING",
        "WHERE",
        "INCLUDE",
        "WITH PARSER",
        "WITH",
        "TABLESPACE",
        "COMMENT",
        "INVISIBLE",
        "IGNORED",
        "VISIBLE",
        "NOT IGNORED",
    ];
    loop {
        let start = *cursor;
        match cursor.eat_any(if on_column { &CLAUSES[..4] } else { CLAUSES }) {
            Some("NULLS NOT DISTINCT") => index.nulls_not_distinct = true,
            Some("USING") => index.method = Some(cursor.identifier()?.to_lowercase()),
            Some("WHERE") => {
                let predicate = cursor.until(|ahead| ahead.at_any(&["CREATE", "ALTER", "DEFERRABLE", "INITIALLY"]));
                index.predicate = Some(unwrap_parentheses(predicate.text()).into());
            }
            Some("INCLUDE") => index.included = cursor.identifiers()?,
            Some("WITH") => index.storage = Some(one_line(cursor.group()?.text())),
            Some("COMMENT") => index.comment = Some(cursor.string()?),
            Some("INVISIBLE" | "IGNORED") => index.invisible = true,
            Some("WITH PARSER" | "TABLESPACE" | "USING INDEX TABLESPACE" | "ON CONFLICT") => _ = cursor.step(),
            Some(_) => {}
            // MySQL's `KEY_BLOCK_SIZE=8`, and the options of MariaDB's engines.
            None if cursor.dialect == Dialect::MySql && !cursor.step().is_empty() && cursor.eat_token(&Token::Eq) => {
                cursor.step();
            }
            None => {
                *cursor = start;
                return Ok(());
            }
        }
    }
}

pub(super) fn parts(list: Cursor) -> Parsed<Vec<KeyPart>> {
    let parts = list.items().map(part).collect::<Parsed<Vec<_>>>()?;
    if parts.is_empty() { list.expected("a column") } else { Ok(parts) }
}

fn part(whole: Cursor) -> Parsed<KeyPart> {
    const ORDERING: &[&str] = &["COLLATE", "ASC", "DESC", "NULLS FIRST", "NULLS LAST", "WITHOUT OVERLAPS"];
    let (mut cursor, mut part) = (whole, KeyPart::default());
    // A column, a call, or an expression in parentheses. Only SQLite takes a bare expression.
    let path = cursor.path().ok();
    let group = cursor.group().ok();
    let mut head = cursor.since(whole);
    let ends = cursor.is_empty()
        || cursor.at_any(ORDERING)
        || (matches!(cursor.dialect, Dialect::Postgres | Dialect::Unknown) && { cursor }.name().is_ok());
    part.length =
        group.filter(|_| cursor.dialect == Dialect::MySql && path.is_some()).and_then(|n| n.text().parse().ok());
    if !ends || head.is_empty() {
        cursor = whole;
        head = cursor.until(|ahead| ahead.at_any(ORDERING));
    }
    match path {
        Some(mut path) if ends && path.len() == 1 && (group.is_none() || part.length.is_some()) => {
            part.text = path.remove(0);
        }
        _ => (part.text, part.is_expression) = (unwrap_parentheses(head.text()).into(), true),
    }
    while !cursor.is_empty() {
        match cursor.eat_any(ORDERING) {
            Some("COLLATE") => part.collation = Some(cursor.name()?.name),
            Some("DESC") => part.descending = true,
            Some(nulls @ ("NULLS FIRST" | "NULLS LAST")) => part.nulls_first = Some(nulls == "NULLS FIRST"),
            Some(_) => {}
            None => {
                let name = cursor.name()?.name;
                part.opclass = Some(name + if cursor.at(&Token::LParen) { cursor.step().text() } else { "" });
            }
        }
    }
    if part.text.is_empty() { whole.expected("a column or an expression") } else { Ok(part) }
}

/// The constraint or index that an element of a table is; nothing if it is a column.
pub(super) fn table_key(cursor: &mut Cursor) -> Parsed<Option<Change>> {
    const KINDS: &[&str] = &["PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK", "NOT NULL", "EXCLUDE"];
    let start = *cursor;
    let mysql = cursor.dialect == Dialect::MySql;
    let mut name = if cursor.eat("CONSTRAINT") && !cursor.at_any(KINDS) { Some(cursor.identifier()?) } else { None };
    let mut index = Index::default();
    let kind = cursor.eat_any(KINDS).or_else(|| {
        let kind = mysql.then(|| cursor.eat_any(&["KEY", "INDEX", "FULLTEXT", "SPATIAL", "VECTOR"]))??;
        index.method = (!matches!(kind, "KEY" | "INDEX")).then(|| kind.to_lowercase());
        Some("KEY")
    });
    if mysql && matches!(kind, Some("KEY" | "UNIQUE" | "FOREIGN KEY")) {
        cursor.eat_any(&["KEY", "INDEX"]);
        if !cursor.at(&Token::LParen) && !cursor.at_any(&["USING"]) {
            name = name.or(Some(cursor.identifier()?));
        }
    }
    let rule = match kind {
        Some("CHECK") => check(cursor)?,
        Some("NOT NULL") => return Ok(Some(Change::NotNull { column: cursor.rest().identifier()?, required: true })),
        Some("FOREIGN KEY") => {
            let columns = cursor.identifiers()?;
            cursor.expect("REFERENCES")?;
            Rule::ForeignKey(references(cursor, columns)?)
        }
        // `exclude` is not a reserved word, and may name a column.
        Some("EXCLUDE") if cursor.at(&Token::LParen) || cursor.at_any(&["USING"]) => {
            index_clauses(cursor, &mut index, false)?;
            let elements = cursor.group()?.text().into();
            index_clauses(cursor, &mut index, false)?;
            Rule::Exclusion(Exclusion { elements, method: index.method, predicate: index.predicate })
        }
        Some("PRIMARY KEY") => {
            index_body(cursor, &mut index)?;
            Rule::PrimaryKey(index.parts.into_iter().map(|part| part.text).collect())
        }
        Some(kind @ ("UNIQUE" | "KEY")) => {
            index_body(cursor, &mut index)?;
            index.unique = kind == "UNIQUE";
            if !index.unique {
                return Ok(Some(Change::Index(Index { name, ..index }.into())));
            }
            Rule::Unique(index)
        }
        _ if name.is_some() => return cursor.expected("a constraint"),
        _ => {
            *cursor = start;
            return Ok(None);
        }
    };
    Ok(Some(finish(cursor, Constraint::new(name, rule))))
}

pub(super) fn check(cursor: &mut Cursor) -> Parsed<Rule> {
    let expression = unwrap_parentheses(cursor.group()?.text()).into();
    Ok(Rule::Check { expression, inherited: !cursor.eat("NO INHERIT") })
}

/// Reads the clauses that end any constraint.
pub(super) fn finish(cursor: &mut Cursor, mut constraint: Constraint) -> Change {
    const CLAUSES: &[&str] = &[
        "DEFERRABLE",
        "INITIALLY DEFERRED",
        "INITIALLY IMMEDIATE",
        "NOT DEFERRABLE",
        "NOT VALID",
        "NOT ENFORCED",
        "ENFORCED",
    ];
    while let Some(clause) = cursor.eat_any(CLAUSES) {
        match clause {
            "DEFERRABLE" if constraint.timing == Timing::NotDeferrable => constraint.timing = Timing::Immediate,
            "INITIALLY DEFERRED" => constraint.timing = Timing::Deferred,
            "NOT VALID" | "NOT ENFORCED" => constraint.not_valid = true,
            _ => {}
        }
    }
    match constraint.rule {
        // MySQL has no unique constraints apart from its unique indexes.
        Rule::Unique(index) if cursor.dialect == Dialect::MySql => {
            Change::Index(Index { name: constraint.name, ..index }.into())
        }
        _ => Change::Constraint(constraint.into()),
    }
}

/// What follows `REFERENCES`.
pub(super) fn references(cursor: &mut Cursor, columns: Vec<String>) -> Parsed<ForeignKey> {
    const ACTIONS: &[&str] = &["CASCADE", "SET NULL", "SET DEFAULT", "RESTRICT", "NO ACTION"];
    let mut key = ForeignKey { columns, table: cursor.name()?, ..ForeignKey::default() };
    if cursor.at(&Token::LParen) {
        key.references = cursor.identifiers()?;
    }
    while let Some(clause) = cursor.eat_any(&["ON DELETE", "ON UPDATE", "MATCH"]) {
        if clause == "MATCH" {
            cursor.step();
            continue;
        }
        let Some(action) = cursor.eat_any(ACTIONS) else { return cursor.expected("a referential action") };
        *(if clause == "ON DELETE" { &mut key.on_delete } else { &mut key.on_update }) = Some(action);
        if cursor.at(&Token::LParen) {
            key.set_columns = cursor.identifiers()?;
        }
    }
    Ok(key)
}
