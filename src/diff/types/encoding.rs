//! The character set and collation that apply to a column: its own, or else its table's.

use crate::document::{Both, Column, Table};
use crate::sql::Charset;

#[derive(Clone, Copy)]
pub(in crate::diff) struct Encoding<'a> {
    /// Only MySQL has one for each column. Elsewhere it is the one that holds everything.
    pub charset: Charset<'a>,
    /// Nothing for the default.
    pub collation: Option<&'a str>,
}

impl<'a> Encoding<'a> {
    const WIDEST: Self = Self { charset: Charset::UTF8MB4, collation: None };

    /// An older dump does not say what its tables have. It is then taken to be what the other side has.
    pub(in crate::diff) fn of_tables(tables: Both<&'a Table>) -> Both<Self> {
        let Both { base, target } =
            tables.map(|table| Self::of_mysql(table.rails().charset.as_deref(), table.rails().collation.as_deref()));
        Both { base: base.or(target), target: target.or(base) }.map(|known| known.unwrap_or(Self::WIDEST))
    }

    /// Of a column in the table that has this one.
    pub(in crate::diff) fn of_column(self, column: &'a Column, is_mysql: bool) -> Self {
        let collation = column.collation.as_deref();
        let own = Self::of_mysql(column.rails().charset.as_deref(), collation).filter(|_| is_mysql);
        own.unwrap_or(Self { collation: collation.or(self.collation), ..self })
    }

    fn of_mysql(charset: Option<&'a str>, collation: Option<&'a str>) -> Option<Self> {
        let charset = collation.and_then(Charset::of_collation).or(charset.map(Charset::named))?;
        Some(Self { charset, collation })
    }
}
