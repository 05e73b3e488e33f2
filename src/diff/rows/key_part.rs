//! What one part of a unique key compares.

use std::collections::BTreeSet;

use super::columns::{Columns, Filling};
use crate::diff::types::{Encoding, Equality};
use crate::document::{Both, Family, IndexPart};
use crate::sql::Expression;

/// Whose types and collations the columns are compared by.
#[derive(Clone, Copy)]
pub(super) enum Collations {
    Old,
    New,
}

#[derive(PartialEq)]
pub(super) enum KeyPart {
    /// `lower(email)` is one too: the column, ignoring case.
    Column {
        name: String,
        prefix: Option<u64>,
        equality: Equality,
    },
    Expression(Box<Expression>),
    Unread(String),
}

impl KeyPart {
    pub(super) fn of(part: &IndexPart, columns: &Columns, collations: Collations) -> Self {
        // A new generated column has in it whatever its expression gives.
        let sql = match part.column.as_deref().map(|name| (name, columns.filling(name))) {
            Some((_, Some(Filling::Generated(expression)))) => expression,
            Some((name, _)) => return Self::on_column(name, part, columns, collations, |equality| equality),
            None => part.text(),
        };
        let Some(expression) = Expression::parse(sql, columns.dialect) else { return Self::Unread(sql.into()) };
        if let Some(name) = expression.as_column() {
            Self::on_column(name, part, columns, collations, |equality| equality)
        } else if let Some(name) = expression.as_column_in_one_case() {
            Self::on_column(name, part, columns, collations, Equality::ignoring_case)
        } else {
            Self::Expression(expression.into())
        }
    }

    fn on_column(
        name: &str,
        part: &IndexPart,
        columns: &Columns,
        collations: Collations,
        adjust: fn(Equality) -> Equality,
    ) -> Self {
        let Both { base, target } = columns.get(name);
        let Some(sides) = (Both { base: base.or(target), target: target.or(base) }).present() else {
            return Self::Unread(name.into());
        };
        let (column, encoding) = match collations {
            Collations::Old => (sides.base, columns.encodings(sides).base),
            Collations::New => (sides.target, columns.encodings(sides).target),
        };
        let encoding = Encoding { collation: part.collation.as_deref().or(encoding.collation), ..encoding };
        let is_cut = |prefix: &u64| match columns.connection.type_of(sides.base).element {
            Family::Text { length, .. } | Family::Bytes { length } => *prefix < length,
            _ => true,
        };
        Self::Column {
            name: columns.dialect.fold(name),
            prefix: part.length.map(|length| length.get().into()).filter(is_cut),
            equality: adjust(Equality::of(column, encoding, columns.connection)),
        }
    }

    pub(super) fn columns(&self) -> BTreeSet<String> {
        match self {
            Self::Column { name, .. } => [name.clone()].into(),
            Self::Expression(expression) => expression.columns(),
            Self::Unread(sql) => [sql.clone()].into(),
        }
    }

    /// The columns of which any one, by being null, makes it null.
    pub(super) fn nulling_columns(&self) -> BTreeSet<String> {
        match self {
            Self::Expression(expression) => expression.nulling_columns(),
            Self::Column { .. } | Self::Unread(_) => self.columns(),
        }
    }

    pub(super) fn may_be_null(&self, is_nullable: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Self::Column { name, .. } => is_nullable(name),
            Self::Expression(expression) => expression.may_be_null(is_nullable),
            Self::Unread(_) => true,
        }
    }

    /// Whether two rows that agree on all of `parts` agree on this one.
    pub(super) fn follows_from(&self, parts: &[Self]) -> bool {
        match self {
            _ if parts.contains(self) => true,
            Self::Column { name, prefix, equality } => {
                parts.iter().any(|part| part.tells_apart(name, *prefix, equality))
            }
            Self::Expression(expression) => {
                let is_compared_whole =
                    |name| parts.iter().any(|part| part.tells_apart(name, None, &Equality::default()));
                expression.columns().iter().all(|name| is_compared_whole(name))
            }
            Self::Unread(_) => false,
        }
    }

    /// Whether it tells apart all values of a column that this prefix and equality do.
    fn tells_apart(&self, column: &str, other_prefix: Option<u64>, other_equality: &Equality) -> bool {
        let Self::Column { name, prefix, equality } = self else { return false };
        let is_long_enough = prefix.unwrap_or(u64::MAX) >= other_prefix.unwrap_or(u64::MAX);
        name == column && is_long_enough && equality.is_as_exact_as(other_equality)
    }
}
