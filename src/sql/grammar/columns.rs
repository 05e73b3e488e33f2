//! A column's definition, with the constraints that are written on it.

use sqlparser::tokenizer::Token;

use super::keys;
use crate::sql::cursor::{Cursor, Parsed};
use crate::sql::{Change, Column, Constraint, Dialect, Index, KeyPart, Rule, Type, unwrap_parentheses};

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

fn at_clause(cursor: &Cursor) -> bool {
    cursor.word().is_some() && cursor.at_any(CLAUSES)
}

pub(super) fn column(cursor: &mut Cursor, found: &mut Vec<Change>) -> Parsed<()> {
    let name = cursor.identifier()?;
    let mut column = Column { name, r#type: Type::read(cursor, at_clause)?, ..Column::default() };
    if cursor.dialect == Dialect::Postgres && column.r#type.take_serial() {
        (column.auto_increment, column.not_null) = (true, true);
    }
    if column.r#type.base.is_empty() && cursor.dialect != Dialect::Sqlite {
        return cursor.expected("a type");
    }
    let (position, mut label) = (found.len(), None);
    while !cursor.is_empty() {
        let own = || vec![column.name.clone()];
        let Some(clause) = cursor.eat_any(CLAUSES) else { return cursor.expected("a column's clause") };
        let name = label.take();
        let rule = match clause {
            "CONSTRAINT" => {
                label = Some(cursor.identifier()?);
                continue;
            }
            "PRIMARY KEY" => {
                cursor.eat_any(&["ASC", "DESC"]);
                Rule::PrimaryKey(own())
            }
            "UNIQUE" => {
                cursor.eat("KEY");
                let mut index = Index { parts: vec![KeyPart::column(&column.name)], unique: true, ..Index::default() };
                keys::index_clauses(cursor, &mut index, true)?;
                Rule::Unique(index)
            }
            "REFERENCES" => Rule::ForeignKey(keys::references(cursor, own())?),
            "CHECK" => keys::check(cursor)?,
            _ => {
                attribute(cursor, clause, &mut column)?;
                continue;
            }
        };
        // MariaDB names a column's own check after the column.
        let name =
            name.or_else(|| (clause == "CHECK" && cursor.dialect == Dialect::MySql).then(|| column.name.clone()));
        found.push(keys::finish(cursor, Constraint::new(name, rule)));
    }
    found.insert(position, Change::Column(column.into()));
    Ok(())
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
                (column.identity, column.not_null) = (Some(sql), true);
            } else {
                cursor.eat("ALWAYS AS");
                let sql = unwrap_parentheses(cursor.group()?.text()).into();
                let stored =
                    matches!(cursor.eat_any(&["STORED", "PERSISTENT", "VIRTUAL"]), Some("STORED" | "PERSISTENT"));
                column.generated = Some((sql, stored));
            }
        }
        "ON CONFLICT" | "CHARACTER SET" | "CHARSET" | "SRID" | "STORAGE" | "COMPRESSION" | "COLUMN_FORMAT"
        | "OPTIONS" => {
            cursor.step();
        }
        _ => {}
    }
    Ok(())
}

/// What follows `GENERATED`, if that is an identity.
fn identity(cursor: &mut Cursor) -> Option<String> {
    let kind = cursor.eat_any(&["ALWAYS AS IDENTITY", "BY DEFAULT AS IDENTITY"])?;
    if cursor.at(&Token::LParen) {
        cursor.step();
    }
    Some(format!("GENERATED {kind}"))
}

/// An expression that ends at the column's next clause.
fn expression(cursor: &mut Cursor) -> Parsed<String> {
    let (start, mut open_cases, mut after_sign) = (*cursor, 0_usize, true);
    while !cursor.is_empty() && (after_sign || open_cases > 0 || !at_clause(cursor)) {
        if cursor.at_any(&["CREATE", "ALTER"]) {
            return cursor.expected("the end");
        }
        open_cases += usize::from(cursor.at_any(&["CASE"]));
        open_cases = open_cases.saturating_sub(usize::from(cursor.at_any(&["END"])));
        after_sign = cursor.at(&Token::DoubleColon) || cursor.at(&Token::Period);
        cursor.step();
    }
    match cursor.since(start).text() {
        "" => cursor.expected("an expression"),
        sql => Ok(sql.into()),
    }
}

/// What follows `ALTER COLUMN`.
pub(super) fn alteration(cursor: &mut Cursor) -> Parsed<Option<Change>> {
    let column = cursor.identifier()?;
    Ok(Some(if cursor.eat("SET DEFAULT") {
        Change::Default { column, sql: Some(expression(cursor)?) }
    } else if cursor.eat("DROP DEFAULT") {
        Change::Default { column, sql: None }
    } else if let Some(action) = cursor.eat_any(&["SET NOT NULL", "DROP NOT NULL"]) {
        Change::NotNull { column, required: action == "SET NOT NULL" }
    } else if cursor.eat("ADD GENERATED") {
        let Some(sql) = identity(cursor) else { return cursor.expected("AS IDENTITY") };
        Change::Identity { column, sql }
    } else if cursor.eat_any(&["SET STATISTICS", "SET STORAGE", "SET COMPRESSION", "OPTIONS"]).is_some()
        || (cursor.eat("SET") && cursor.at(&Token::LParen))
    {
        cursor.eat_token(&Token::Minus);
        cursor.step();
        return Ok(None);
    } else {
        return cursor.expected("a change that a dump makes to a column");
    }))
}
