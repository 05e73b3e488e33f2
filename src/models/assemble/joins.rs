//! Fills in the columns that a relationship joins on, if the tables have them.

use crate::document::rails::Missing;
use crate::document::{Cardinality, Endpoint, Keys, Pivot, Relationship, Table};
use crate::models::association::ClassId;
use crate::models::class::Classes;
use crate::models::reflection::{PivotSide, Shape};

/// One side of a relationship, as far as it is known.
#[derive(Clone, Copy)]
pub(super) struct End<'a> {
    pub class: Option<ClassId>,
    pub table: Option<&'a Table>,
}

impl<'a> End<'a> {
    /// Its table, if that has all the columns. Those that are neither columns nor attributes are noted as missing.
    fn table_with(self, columns: &[String], classes: &Classes, missing: &mut Vec<Missing>) -> Option<&'a Table> {
        let table = self.table?;
        let is_virtual = |column: &str| self.class.is_some_and(|class| classes.has_virtual(class, column));
        let absent = columns.iter().filter(|column| table.column(column).is_none() && !is_virtual(column));
        missing.extend(absent.map(|column| Missing { column: Some(column.clone()), table: table.name.clone() }));
        table.has_columns(columns).then_some(table)
    }
}

fn pivot(table: &Table, own: PivotSide, related: PivotSide) -> Pivot {
    Pivot {
        columns: Vec::new(),
        parent_columns: own.primary_key,
        parent_pivot_columns: own.foreign_key,
        related_columns: related.primary_key,
        related_pivot_columns: related.foreign_key,
        table: table.id.clone(),
    }
}

pub(super) fn join(relationship: &mut Relationship, shape: Shape, own: End, related: End, classes: &Classes) {
    let details = &mut relationship.extensions.rails;
    match shape {
        Shape::Keys { foreign_key, primary_key, polymorphic } => {
            let (holder, target) =
                if relationship.cardinality == Cardinality::ManyToOne { (own, related) } else { (related, own) };
            let type_column = polymorphic.as_ref().map(|polymorphic| &polymorphic.type_column);
            let held: Vec<String> = foreign_key.iter().chain(type_column).cloned().collect();
            let from = holder.table_with(&held, classes, &mut details.missing);
            let to = target.table_with(&primary_key, classes, &mut details.missing);
            if let (Some(from), Some(to)) = (from, to) {
                let (from, to) = (Endpoint::new(&from.id, &foreign_key), Endpoint::new(&to.id, &primary_key));
                relationship.keys = Some(Keys { from, to });
            } else {
                (details.foreign_key, details.primary_key) = (foreign_key, primary_key);
            }
            relationship.polymorphic = polymorphic.map(Box::new);
        }
        Shape::Pivot { name, table: None, .. } => details.missing.push(Missing { column: None, table: name }),
        Shape::Pivot { table, own, related, .. } => {
            let held = [&own.foreign_key[..], &related.foreign_key].concat();
            let table = End { class: None, table }.table_with(&held, classes, &mut details.missing);
            relationship.pivot = table.map(|table| pivot(table, own, related).into());
        }
        Shape::Through { tables, source } => {
            details.source = Some(source);
            // Rails writes only through one `has_many` to a `belongs_to`.
            relationship.read_only = tables.len() > 1 || relationship.cardinality == Cardinality::OneToMany;
            relationship.through = tables.into_iter().map(|table| Some(table?.id.clone())).collect();
        }
    }
}
