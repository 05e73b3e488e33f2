//! A column's definition, with the constraints that are written on it.

use super::keys;
use crate::catalog::{Alteration, Change, Column, Constraint, Generated, Index, Place, Rule};
use crate::sql::{self, Cursor, Dialect, Parsed, SyntaxError, Token, Type, unwrap_parentheses};

const CLAUSES: &[&str] = &[
    "NOT NULL",
    "DEFAULT",
    "NULL",
    "CONSTRAINT",
    "PRIMARY KEY",
    "UNIQUE",
    "REFERENCES",
    "CHECK",
    "COLLATE",
    "GENERATED",
    "AS",
    "AUTO_INCREMENT",
    "AUTOINCREMENT",
    "ON UPDATE",
    "ON CONFLICT",
    "COMMENT",
    "CHARACTER SET",
    "CHARSET",
    "INVISIBLE",
    "VISIBLE",
    "NO INHERIT",
    "SRID",
    "STORAGE",
    "COMPRESSION",
    "COLUMN_FORMAT",
    "OPTIONS",
    "COMPRESSED",
];

/// MySQL's, in `ALTER TABLE`.
const PLACES: &[&str] = &["FIRST", "AFTER"];

fn at_clause(cursor: &Cursor) -> bool {
    cursor.word().is_some() && (cursor.at_any(CLAUSES) || (cursor.dialect == Dialect::MySql && cursor.at_any(PLACES)))
}

/// Adds the column, and then its constraints.
pub(super) fn column(cursor: &mut Cursor, found: &mut Vec<Alteration>) -> Parsed<()> {
    let line = cursor.line();
    let name = cursor.identifier()?;
    let mut column = Column { name, r#type: Type::read(cursor, at_clause)?, ..Column::default() };
    if cursor.dialect == Dialect::Postgres && column.r#type.take_serial() {
        column.auto_increment = true;
        column.not_null = true;
    }
    if column.r#type.base.is_empty() && cursor.dialect != Dialect::Sqlite {
        return cursor.expected("a type");
    }
    let mut constraints = Vec::new();
    let mut next_name = None;
    while let Some(clause) = cursor.eat_any(CLAUSES) {
        let name = next_name.take();
        if clause == "CONSTRAINT" {
            next_name = Some(cursor.identifier()?);
        } else if let Some(rule) = rule(cursor, clause, &column.name)? {
            // MariaDB names a column's own check after the column.
            let is_named_after_column = clause == "CHECK" && cursor.dialect == Dialect::MySql;
            let name = name.or_else(|| is_named_after_column.then(|| column.name.clone()));
            constraints.push(keys::finish(cursor, Constraint::new(name, rule)));
        } else {
            attribute(cursor, clause, &mut column)?;
        }
    }
    let place = match cursor.eat_any(PLACES) {
        Some("FIRST") => Some(Place::First),
        Some(_) => Some(Place::After(cursor.identifier()?)),
        None if cursor.is_empty() => None,
        None => return cursor.expected("a column's clause"),
    };
    let changes = [Change::AddColumn { column: column.into(), place }].into_iter().chain(constraints);
    found.extend(changes.map(|change| Alteration::new(line, change)));
    Ok(())
}

/// A column's name, type and clauses, as the column and the constraints that are written on it.
pub(in crate::dump) fn column_definition(text: &str, dialect: Dialect) -> Parsed<(Column, Vec<Change>)> {
    let mut found = Vec::new();
    sql::read(text, dialect, |cursor| column(cursor, &mut found))?;
    let mut changes = found.into_iter().map(|alteration| alteration.change);
    match changes.next() {
        Some(Change::AddColumn { column, .. }) => Ok((*column, changes.collect())),
        _ => Err(SyntaxError::Expected { what: "a column", found: None }),
    }
}

/// The constraint that a clause starts, if it starts one.
fn rule(cursor: &mut Cursor, clause: &str, column: &str) -> Parsed<Option<Rule>> {
    Ok(Some(match clause {
        "PRIMARY KEY" => {
            cursor.eat_any(&["ASC", "DESC"]);
            Rule::PrimaryKey(vec![column.into()])
        }
        "UNIQUE" => {
            cursor.eat("KEY");
            let mut index = Index { unique: true, ..Index::on(&[column.into()]) };
            keys::index_clauses(cursor, &mut index, keys::CLAUSES_ON_COLUMN)?;
            Rule::Unique(index)
        }
        "REFERENCES" => Rule::ForeignKey(keys::references(cursor, vec![column.into()])?),
        "CHECK" => keys::check(cursor)?,
        _ => return Ok(None),
    }))
}

fn attribute(cursor: &mut Cursor, clause: &str, column: &mut Column) -> Parsed<()> {
    match clause {
        "NOT NULL" => column.not_null = true,
        "DEFAULT" => column.default = Some(expression(cursor)?),
        "ON UPDATE" => column.on_update = Some(expression(cursor)?),
        "AUTO_INCREMENT" | "AUTOINCREMENT" => column.auto_increment = true,
        "COLLATE" => column.collation = Some(cursor.name()?.name),
        "COMMENT" => column.comment = Some(cursor.string()?),
        "GENERATED" | "AS" => {
            if let Some(sql) = identity(cursor) {
                column.identity = Some(sql);
                column.not_null = true;
            } else {
                cursor.eat("ALWAYS AS");
                let expression = unwrap_parentheses(cursor.group()?.text()).into();
                let stored =
                    matches!(cursor.eat_any(&["STORED", "PERSISTENT", "VIRTUAL"]), Some("STORED" | "PERSISTENT"));
                column.generated = Some(Generated { expression, stored });
            }
        }
        "CHARACTER SET" | "CHARSET" => column.charset = Some(cursor.identifier()?.to_ascii_lowercase()),
        "ON CONFLICT" | "SRID" | "STORAGE" | "COMPRESSION" | "COLUMN_FORMAT" | "OPTIONS" => {
            cursor.step();
        }
        _ => {}
    }
    Ok(())
}

/// What follows `GENERATED`, if that is an identity.
pub(super) fn identity(cursor: &mut Cursor) -> Option<String> {
    let kind = cursor.eat_any(&["ALWAYS AS IDENTITY", "BY DEFAULT AS IDENTITY"])?;
    if cursor.at(&Token::LParen) {
        cursor.step();
    }
    Some(format!("GENERATED {kind}"))
}

/// An expression that ends at the column's next clause.
pub(super) fn expression(cursor: &mut Cursor) -> Parsed<String> {
    let start = *cursor;
    let mut open_cases = 0_usize;
    // At the start, and after `::` or `.`, a word such as `NULL` is no clause.
    let mut expects_operand = true;
    while !cursor.is_empty() && (expects_operand || open_cases > 0 || !at_clause(cursor)) {
        if cursor.at_any(&["CREATE", "ALTER"]) {
            return cursor.expected("the end");
        } else if cursor.at_any(&["CASE"]) {
            open_cases += 1;
        } else if cursor.at_any(&["END"]) {
            open_cases = open_cases.saturating_sub(1);
        }
        expects_operand = cursor.at(&Token::DoubleColon) || cursor.at(&Token::Period);
        cursor.step();
    }
    match cursor.since(start).text() {
        "" => cursor.expected("an expression"),
        sql => Ok(sql.into()),
    }
}
