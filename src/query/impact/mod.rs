//! `rails_impact`: what depends on a table or on one of its columns.

mod answer;
mod definitions;
mod foreign_keys;
mod in_code;
mod models;
mod structure;
mod target;
mod unread_models;
mod views;

pub(crate) use answer::{Dependent, Impact};

use super::bounds::bounded;
use super::dump_warning::dump_warning;
use super::lookup::{Lookup, Named, Relation};
use super::{Answer, Failure};
use crate::code::{Code, Subject};
use crate::document::rails::View;
use crate::document::{Connection, Document};
use target::Target;

const CODE_IS_NOT_SEARCHED: &str = "A document does not hold the app's code, so its queries and views are not searched. \
                                    Search them for the name too, or ask of the app with --root.";

/// A stored document comes without `code`.
pub(crate) fn impact(
    document: &Document,
    code: Option<&Code>,
    table: &str,
    column: Option<&str>,
) -> Result<Impact, Failure> {
    let lookup = Lookup::new(document, None)?;
    Ok(match lookup.find(table) {
        Some(Named { connection, relation: Relation::View(view), .. }) if column.is_none() => {
            let subject = Subject { database: connection.name_unless_primary(), table: &view.name, column: None };
            in_code::beside(|| of_view(document, connection, view), code, subject)
        }
        _ => {
            let target = Target::find(&lookup, table, column)?;
            let (database, column) = (target.connection.name_unless_primary(), target.column.map(|own| &*own.name));
            in_code::beside(
                || of_table(document, &target),
                code,
                Subject { database, table: &target.table_name, column },
            )
        }
    })
}

fn of_view(document: &Document, connection: &Connection, view: &View) -> Impact {
    Impact {
        table: view.name.clone(),
        note: CODE_IS_NOT_SEARCHED,
        at: connection.rails().at(view.place()).map(|at| at.to_string()),
        models: models::on_view(document, &connection.name, &view.name),
        views: views::dependents(connection, &view.name, None),
        ..Impact::default()
    }
}

fn of_table(document: &Document, target: &Target) -> Impact {
    let connection = target.connection;
    let column = target.column.map(|column| &*column.name);
    let mut impact = Impact {
        table: target.table_name.clone(),
        note: CODE_IS_NOT_SEARCHED,
        column: column.map(Into::into),
        at: target.source().map(|at| at.to_string()),
        views: views::dependents(connection, &target.table_name, column),
        warning: dump_warning(document, connection)
            .map(Into::into)
            .or_else(|| unread_models::warning(document, target)),
        ..Impact::default()
    };
    foreign_keys::add(target, &mut impact);
    structure::add(target, &mut impact);
    models::add(document, target, &mut impact);
    definitions::add(target, &mut impact);
    impact
}

pub(crate) fn answer(impact: Impact) -> Answer {
    bounded(impact, |impact, budget| {
        let mut omitted = std::mem::take(&mut impact.omitted);
        for (name, list) in impact.lists() {
            omitted.cut(name, list, budget);
        }
        omitted.cut("code", &mut impact.code, budget);
        omitted.cut("unread", &mut impact.unread, budget / 10);
        impact.omitted = omitted;
    })
}
