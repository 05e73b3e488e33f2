//! The strings that a piece of SQL assigns to a table's columns, or compares them with.

use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use super::dialect::Dialect;
use super::tokens::Tokens;

/// Such a string becomes a value of the column's type.
#[derive(Debug, PartialEq)]
pub(crate) struct Pairing {
    pub column: String,
    pub string: String,
    /// A cast or a model has it first, and may make something else of it.
    pub is_converted: bool,
}

/// Of a condition, a list of assignments, an `UPDATE` or a `DELETE`. Subqueries and the arguments of functions are left out.
pub(crate) fn pairings(sql: &str, table: &str, dialect: Dialect) -> Vec<Pairing> {
    let tokens = Tokens::of(sql, dialect);
    let (mut found, mut pending) = (Vec::new(), vec![Cursor::new(&tokens, 1)]);
    while let Some(mut cursor) = pending.pop() {
        while !cursor.is_empty() && !cursor.at_any(&["SELECT", "WITH", "INSERT", "MERGE"]) {
            // The cursor is where an operand starts.
            while cursor.eat("NOT") {}
            match cursor.group() {
                Ok(inside) => pending.push(inside),
                Err(_) => found.extend(pairings_at(cursor, table)),
            }
            cursor.until(|ahead| ahead.at(&Token::Comma) || ahead.at_any(&["SET", "WHERE", "AND", "OR"]));
            cursor.step();
        }
    }
    found
}

/// `column = 'a'`, `column <> 'a'` or `column IN ('a', 'b')`.
fn pairings_at(mut cursor: Cursor, table: &str) -> Vec<Pairing> {
    let path = cursor.path().unwrap_or_default();
    let column = match &path[..] {
        [column] => column,
        [.., owner, column] if owner == table => column,
        _ => return Vec::new(),
    };
    let operands: Vec<Cursor> = if cursor.eat_token(&Token::Eq) || cursor.eat_token(&Token::Neq) {
        vec![cursor]
    } else if cursor.eat_any(&["IN", "NOT IN"]).is_some() {
        cursor.group().into_iter().flat_map(Cursor::items).collect()
    } else {
        Vec::new()
    };
    operands.into_iter().filter_map(|operand| pairing(column, operand)).collect()
}

/// Nothing if an operator goes on from the string.
fn pairing(column: &str, mut operand: Cursor) -> Option<Pairing> {
    let string = operand.string().ok()?;
    let is_converted = match operand.peek() {
        None | Some(Token::Comma | Token::Word(_)) => false,
        Some(Token::DoubleColon) => true,
        Some(_) => return None,
    };
    Some(Pairing { column: column.into(), string, is_converted })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(sql: &str) -> Vec<String> {
        let found = pairings(sql, "orders", Dialect::Postgres);
        found.iter().map(|Pairing { column, string, .. }| format!("{column}={string}")).collect()
    }

    #[test]
    fn assignments_and_conditions() {
        let sql = r#"UPDATE orders SET a = 'x', "B" = 'y' WHERE orders.c != 'z' AND NOT (d IN ('v', 'w') OR e = 1)"#;
        assert_eq!(found(sql), ["a=x", "B=y", "c=z", "d=v", "d=w"]);
    }

    #[test]
    fn what_is_not_the_column_itself() {
        for sql in ["a::text = 'x'", "lower(a) = 'x'", "'y' || a = 'x'", "other.a = 'x'", r#"a = "x""#] {
            assert_eq!(found(sql), [""; 0], "{sql}");
        }
    }

    #[test]
    fn a_string_that_is_only_the_start_of_a_value() {
        assert_eq!(found("a = 'x' || b"), [""; 0]);
    }

    #[test]
    fn an_insert_selects_from_other_tables() {
        assert_eq!(found("INSERT INTO orders (a) SELECT b FROM other WHERE a = 'x'"), [""; 0]);
    }

    #[test]
    fn a_subquery_has_columns_of_its_own() {
        assert_eq!(found("(SELECT true FROM other WHERE a = 'x') AND b = 'y'"), ["b=y"]);
    }
}
