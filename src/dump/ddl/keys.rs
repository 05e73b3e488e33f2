//! Indexes and constraints.

use super::objects::mysql_algorithm;
use crate::catalog::{
    Action, Algorithm, AlterTable, Alteration, Change, Constraint, Exclusion, ForeignKey, Index, KeyPart, Rule,
};
use crate::document::rails::Deferral;
use crate::sql::{self, Cursor, Dialect, Parsed, Token, unwrap_parentheses};
use crate::text::one_line;

/// What may stand before or after an index's parts.
const INDEX_CLAUSES: &[&str] = &[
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

/// After a column's `UNIQUE`, a comment and the like are the column's.
pub(super) const CLAUSES_ON_COLUMN: &[&str] =
    &["NULLS NOT DISTINCT", "NULLS DISTINCT", "USING INDEX TABLESPACE", "ON CONFLICT"];

const ORDERING: &[&str] = &["COLLATE", "ASC", "DESC", "NULLS FIRST", "NULLS LAST", "WITHOUT OVERLAPS"];

/// What follows `CREATE INDEX`.
pub(super) fn create_index(cursor: &mut Cursor, mut index: Index) -> Parsed<Action> {
    let line = cursor.line();
    let concurrently = cursor.eat("CONCURRENTLY").then_some(Algorithm::Concurrently);
    let if_needed = cursor.eat("IF NOT EXISTS");
    if !cursor.at_any(&["ON"]) {
        index.name = Some(cursor.name()?.name);
    }
    index_clauses(cursor, &mut index, INDEX_CLAUSES)?;
    cursor.expect("ON")?;
    let only = cursor.eat("ONLY");
    let table = cursor.name()?;
    index_body(cursor, &mut index)?;
    let algorithm = concurrently.or(mysql_algorithm(cursor));
    cursor.finish()?;
    let alterations =
        vec![Alteration { if_needed, algorithm, ..Alteration::new(line, Change::AddIndex(index.into())) }];
    Ok(Action::AlterTable(AlterTable { table, if_exists: false, only, alterations }))
}

fn index_body(cursor: &mut Cursor, index: &mut Index) -> Parsed<()> {
    index_clauses(cursor, index, INDEX_CLAUSES)?;
    index.parts = parts(cursor.group()?)?;
    index_clauses(cursor, index, INDEX_CLAUSES)
}

pub(super) fn index_clauses(cursor: &mut Cursor, index: &mut Index, clauses: &[&'static str]) -> Parsed<()> {
    loop {
        match cursor.eat_any(clauses) {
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
            None if eat_engine_option(cursor) => {}
            None => return Ok(()),
        }
    }
}

/// Takes MySQL's `KEY_BLOCK_SIZE=8`, or an option of one of MariaDB's engines, if one is next.
fn eat_engine_option(cursor: &mut Cursor) -> bool {
    if cursor.dialect != Dialect::MySql || cursor.at_any(&["ALGORITHM", "LOCK"]) {
        return false;
    }
    let mut ahead = *cursor;
    ahead.step();
    let is_next = ahead.eat_token(&Token::Eq);
    if is_next {
        ahead.step();
        *cursor = ahead;
    }
    is_next
}

/// The parts of an index that `schema.rb` gives as one string of SQL.
pub(in crate::dump) fn key_parts(text: &str, dialect: Dialect) -> Parsed<Vec<KeyPart>> {
    sql::read(text, dialect, |cursor| parts(cursor.rest()))
}

fn parts(list: Cursor) -> Parsed<Vec<KeyPart>> {
    let parts = list.items().map(part).collect::<Parsed<Vec<_>>>()?;
    if parts.is_empty() { list.expected("a column") } else { Ok(parts) }
}

fn part(whole: Cursor) -> Parsed<KeyPart> {
    let mut cursor = whole;
    let mut part = column_or_expression(&mut cursor);
    while !cursor.is_empty() {
        match cursor.eat_any(ORDERING) {
            Some("COLLATE") => part.collation = Some(cursor.name()?.name),
            Some("DESC") => part.descending = true,
            Some(nulls @ ("NULLS FIRST" | "NULLS LAST")) => part.nulls_first = Some(nulls == "NULLS FIRST"),
            Some(_) => {}
            None => {
                let name = cursor.name()?.name;
                let parameters = if cursor.at(&Token::LParen) { cursor.step().text() } else { "" };
                part.opclass = Some(name + parameters);
            }
        }
    }
    if part.text.is_empty() { whole.expected("a column or an expression") } else { Ok(part) }
}

/// A column, a call, or an expression in parentheses. Only SQLite takes a bare expression.
fn column_or_expression(cursor: &mut Cursor) -> KeyPart {
    let expression = |text| KeyPart { is_expression: true, ..KeyPart::column(unwrap_parentheses(text)) };
    let start = *cursor;
    let path = cursor.path().unwrap_or_default();
    let group = if cursor.at(&Token::LParen) { cursor.group().ok() } else { None };
    let head = cursor.since(start);
    if head.is_empty() || !at_end_of_head(*cursor) {
        *cursor = start;
        return expression(cursor.until(|ahead| ahead.at_any(ORDERING)).text());
    }
    // MySQL's `name(10)` is a column's first ten characters.
    let length = group.filter(|_| cursor.dialect == Dialect::MySql).and_then(|digits| digits.text().parse().ok());
    match &path[..] {
        [column] if group.is_none() || length.is_some() => KeyPart { length, ..KeyPart::column(column) },
        _ => expression(head.text()),
    }
}

/// Whether only an ordering or an operator class follows.
fn at_end_of_head(mut cursor: Cursor) -> bool {
    let has_opclasses = matches!(cursor.dialect, Dialect::Postgres | Dialect::Unknown);
    cursor.is_empty() || cursor.at_any(ORDERING) || (has_opclasses && cursor.name().is_ok())
}

/// The constraint or index that an element of a table is; nothing if it is a column.
pub(super) fn table_key(cursor: &mut Cursor) -> Parsed<Option<Change>> {
    const KINDS: &[&str] = &["PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK", "NOT NULL", "EXCLUDE"];
    let start = *cursor;
    let is_mysql = cursor.dialect == Dialect::MySql;
    let mut name = if cursor.eat("CONSTRAINT") && !cursor.at_any(KINDS) { Some(cursor.identifier()?) } else { None };
    let mut index = Index::default();
    let mut kind = cursor.eat_any(KINDS);
    if is_mysql
        && kind.is_none()
        && let Some(word) = cursor.eat_any(&["KEY", "INDEX", "FULLTEXT", "SPATIAL", "VECTOR"])
    {
        index.method = (!matches!(word, "KEY" | "INDEX")).then(|| word.to_lowercase());
        kind = Some("KEY");
    }
    if is_mysql && matches!(kind, Some("KEY" | "UNIQUE" | "FOREIGN KEY")) {
        cursor.eat_any(&["KEY", "INDEX"]);
        cursor.eat("IF NOT EXISTS");
        if !cursor.at(&Token::LParen) && !cursor.at_any(&["USING"]) {
            name = name.or(Some(cursor.identifier()?));
        }
    }
    let rule = match kind {
        Some("CHECK") => check(cursor)?,
        Some("NOT NULL") => {
            return Ok(Some(Change::SetNotNull { column: cursor.rest().identifier()?, not_null: true }));
        }
        Some("FOREIGN KEY") => {
            let columns = key_columns(cursor)?;
            cursor.expect("REFERENCES")?;
            Rule::ForeignKey(references(cursor, columns)?)
        }
        // `exclude` is not a reserved word, and may name a column.
        Some("EXCLUDE") if cursor.at(&Token::LParen) || cursor.at_any(&["USING"]) => {
            index_clauses(cursor, &mut index, INDEX_CLAUSES)?;
            let elements = cursor.group()?.text().into();
            index_clauses(cursor, &mut index, INDEX_CLAUSES)?;
            Rule::Exclusion(Exclusion { elements, method: index.method, predicate: index.predicate })
        }
        Some(kind @ ("PRIMARY KEY" | "UNIQUE")) if !is_mysql && cursor.eat("USING INDEX") => {
            let rule = if kind == "UNIQUE" { Rule::Unique(index) } else { Rule::PrimaryKey(Vec::new()) };
            let index = cursor.identifier()?;
            let constraint = Constraint { deferrable: deferral(cursor), ..Constraint::new(name, rule) }.into();
            return Ok(Some(Change::AdoptIndex { index, constraint }));
        }
        Some("PRIMARY KEY") => {
            index_body(cursor, &mut index)?;
            Rule::PrimaryKey(index.parts.into_iter().map(|part| part.text).collect())
        }
        Some(kind @ ("UNIQUE" | "KEY")) => {
            index_body(cursor, &mut index)?;
            index.unique = kind == "UNIQUE";
            if !index.unique {
                return Ok(Some(Change::AddIndex(Index { name, ..index }.into())));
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
    Ok(Rule::Check { expression, inheritable: !cursor.eat("NO INHERIT") })
}

/// Takes the clauses that say when a constraint is checked.
pub(super) fn deferral(cursor: &mut Cursor) -> Option<Deferral> {
    let mut deferral = None;
    while let Some(clause) =
        cursor.eat_any(&["DEFERRABLE", "INITIALLY DEFERRED", "INITIALLY IMMEDIATE", "NOT DEFERRABLE"])
    {
        match clause {
            "DEFERRABLE" => deferral = deferral.or(Some(Deferral::Immediate)),
            "INITIALLY DEFERRED" => deferral = Some(Deferral::Deferred),
            _ => {}
        }
    }
    deferral
}

/// Reads the clauses that end any constraint.
pub(super) fn finish(cursor: &mut Cursor, mut constraint: Constraint) -> Change {
    constraint.deferrable = deferral(cursor);
    while let Some(clause) = cursor.eat_any(&["NOT VALID", "NOT ENFORCED", "ENFORCED"]) {
        constraint.deferrable = constraint.deferrable.max(deferral(cursor));
        match clause {
            "NOT VALID" => constraint.not_valid = true,
            "NOT ENFORCED" => {
                constraint.not_valid = true;
                constraint.not_enforced = true;
            }
            _ => {}
        }
    }
    match constraint.rule {
        // MySQL has no unique constraints apart from its unique indexes.
        Rule::Unique(index) if cursor.dialect == Dialect::MySql => {
            Change::AddIndex(Index { name: constraint.name, ..index }.into())
        }
        _ => Change::AddConstraint(constraint.into()),
    }
}

/// `(a, b)`. In PostgreSQL's temporal keys, the last has `PERIOD` before it.
fn key_columns(cursor: &mut Cursor) -> Parsed<Vec<String>> {
    let column = |mut item: Cursor| {
        if item.len() > 1 {
            item.eat("PERIOD");
        }
        let name = item.identifier()?;
        // SQLite takes an ordering here, and ignores it.
        if item.at_any(ORDERING) { Ok(name) } else { item.finish().map(|()| name) }
    };
    cursor.group()?.items().map(column).collect()
}

/// What follows `REFERENCES`.
pub(super) fn references(cursor: &mut Cursor, columns: Vec<String>) -> Parsed<ForeignKey> {
    const ACTIONS: &[&str] = &["CASCADE", "SET NULL", "SET DEFAULT", "RESTRICT", "NO ACTION"];
    let mut key = ForeignKey { columns, table: cursor.name()?, ..ForeignKey::default() };
    if cursor.at(&Token::LParen) {
        key.references = key_columns(cursor)?;
    }
    while let Some(clause) = cursor.eat_any(&["ON DELETE", "ON UPDATE", "MATCH"]) {
        if clause == "MATCH" {
            cursor.step();
            continue;
        }
        let Some(action) = cursor.eat_any(ACTIONS) else { return cursor.expected("a referential action") };
        if clause == "ON DELETE" {
            key.on_delete = action.parse().ok();
        } else {
            key.on_update = action.parse().ok();
        }
        if cursor.at(&Token::LParen) {
            key.set_columns = cursor.identifiers()?;
        }
    }
    Ok(key)
}
