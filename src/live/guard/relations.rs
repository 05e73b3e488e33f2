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
        let all = relation.columns.iter().chain(&relation.columns_of_heirs);
        let mut columns: Vec<_> = all.map(|column| (column, by_name(column))).collect();
        // One generated column may be computed from another.
        while let Some(computed) = first_computed_from_hidden(&columns) {
            for (_, visibility) in columns.iter_mut().filter(|(column, _)| column.name == computed.name) {
                *visibility = Visibility::Masked;
            }
        }
        columns.truncate(relation.columns.len());
        Self { relation, columns, is_absent: family.iter().any(|(schema, table)| hidden.hide_table(*schema, table)) }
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

/// Of those that are still shown.
fn first_computed_from_hidden<'a>(columns: &[(&'a Column, Visibility)]) -> Option<&'a Column> {
    let hidden = columns.iter().filter(|(_, visibility)| *visibility != Visibility::Shown);
    let uses_hidden = |expression: &str| hidden.clone().any(|(column, _)| may_name(expression, &column.name));
    let shown = columns.iter().filter(|(_, visibility)| *visibility == Visibility::Shown);
    shown.map(|(column, _)| *column).find(|column| column.expression.as_deref().is_some_and(uses_hidden))
}

/// A server escapes the quotes in a name, and MySQL garbles what is not ASCII. So only its plain parts are sought.
fn may_name(expression: &str, name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let expression = casefold(expression);
    if name.chars().all(is_plain) {
        mentions(&expression, name)
    } else {
        name.split(|c| !is_plain(c)).all(|part| expression.contains(&part.to_ascii_lowercase()))
    }
}
