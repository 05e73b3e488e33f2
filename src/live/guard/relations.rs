//! Which columns of a table or a view may be read, going by its own definition.

use super::known::{Known, is_known};
use crate::hide::{HiddenValues, Visibility};
use crate::live::objects::{Column, Relation};
use crate::sql::Dialect;
use crate::text::{casefold, mentions};

/// A relation, with how far each of its columns may be seen.
#[derive(Clone)]
pub(super) struct Seen<'a> {
    pub relation: &'a Relation,
    pub columns: Vec<(&'a Column, Visibility)>,
    /// `hide:` names it, or a table that shares its rows.
    pub is_absent: bool,
}

impl<'a> Seen<'a> {
    pub(super) fn of(relation: &'a Relation, hidden: &HiddenValues, dialect: Dialect) -> Self {
        let relatives = relation.relatives.iter().map(|own| (Some(&*own.schema), &*own.name));
        let family: Vec<_> = relatives.chain([(relation.schema.as_deref(), &*relation.name)]).collect();
        let by_name = |column: &Column| {
            let is_listed = is_known(dialect, Known::HiddenColumn, &format!("{}.{}", relation.name, column.name));
            let least = if relation.is_catalog && is_listed { Visibility::Masked } else { Visibility::Shown };
            family.iter().map(|(schema, table)| hidden.of_column(*schema, table, &column.name)).fold(least, Ord::max)
        };
        let mut seen = Self {
            relation,
            columns: relation.columns.iter().map(|column| (column, by_name(column))).collect(),
            is_absent: family.iter().any(|(schema, table)| hidden.hide_table(*schema, table)),
        };
        // One generated column may be computed from another.
        while let Some(position) = seen.columns.iter().position(|own| seen.is_computed_from_hidden(own)) {
            seen.columns[position].1 = Visibility::Masked;
        }
        seen
    }

    fn is_computed_from_hidden(&self, (column, visibility): &(&Column, Visibility)) -> bool {
        let expression = column.expression.as_deref().filter(|_| *visibility == Visibility::Shown);
        expression.is_some_and(|text| self.hidden().any(|(own, _)| mentions(&casefold(text), &casefold(&own.name))))
    }

    pub(super) fn hidden(&self) -> impl Iterator<Item = &(&'a Column, Visibility)> {
        self.columns.iter().filter(|(_, visibility)| *visibility != Visibility::Shown)
    }

    pub(super) fn has_hidden(&self) -> bool {
        self.hidden().next().is_some()
    }

    /// Whether its type alone would tell a name that `hide:` has.
    pub(super) fn has_absent_names(&self) -> bool {
        self.is_absent || self.hidden().any(|(_, visibility)| *visibility == Visibility::Absent)
    }

    pub(super) fn shows(&self, name: &str, dialect: Dialect) -> bool {
        self.columns
            .iter()
            .any(|(own, visibility)| *visibility == Visibility::Shown && dialect.is_same_name(&own.name, name))
    }
}
