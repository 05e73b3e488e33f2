//! A table or a materialized view, as far as its indexes go.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::app_table::AppTable;
use super::context::Context;
use super::finding::finding;
use super::fixes::remove_index;
use crate::app::Config;
use crate::document::rails::View;
use crate::document::{Connection, Constraint, Diagnostic, Index, LintRule, Subject, SubjectType};

pub(super) struct Relation<'a> {
    pub indexes: &'a [Index],
    pub primary_key: &'a [String],
    constraints: &'a [Constraint],
    name: Cow<'a, str>,
    config: &'a Config,
    connection: &'a Connection,
    kind: Kind,
    avoids_locks: bool,
}

enum Kind {
    Table,
    View,
}

/// The app's tables, and then its views.
pub(super) fn relations<'a>(context: &'a Context) -> impl Iterator<Item = Relation<'a>> {
    let connections = context.document.connections.iter().filter(|connection| context.trusts(connection));
    let views = connections.flat_map(move |connection| {
        connection.rails().views.iter().map(move |view| Relation::of_view(context, connection, view))
    });
    context.app_tables().map(Relation::of_table).chain(views)
}

impl<'a> Relation<'a> {
    fn of_table(table: &'a AppTable) -> Self {
        Self {
            indexes: &table.indexes,
            primary_key: &table.primary_key,
            constraints: &table.constraints,
            name: table.full_name(),
            config: table.config,
            connection: table.connection,
            kind: Kind::Table,
            avoids_locks: table.avoids_locks,
        }
    }

    fn of_view(context: &'a Context, connection: &'a Connection, view: &'a View) -> Self {
        Self {
            indexes: &view.indexes,
            primary_key: &[],
            constraints: &[],
            name: Cow::Borrowed(&view.name),
            config: context.config,
            connection,
            kind: Kind::View,
            avoids_locks: context.bundle.avoids_locks_on(connection),
        }
    }

    /// The ids of the constraints that a transaction may check at its end.
    pub(super) fn deferrable_constraints(&self) -> FxHashSet<&'a String> {
        let deferrable = self.constraints.iter().filter(|constraint| constraint.extensions.rails.deferrable.is_some());
        deferrable.map(|constraint| &constraint.id).collect()
    }

    /// The finding that an index is not needed. `why` completes "The index … on the table".
    pub(super) fn needless(&self, rule: LintRule, index: &Index, why: &str) -> Diagnostic {
        let label = index.label();
        let message =
            format!("The index {label} on {} {why}, so it costs space and every write, and adds nothing.", self.name);
        // The contract has no ids for a view's indexes.
        let subject = match self.kind {
            Kind::Table => Subject::new(SubjectType::Index, &index.id, &label),
            Kind::View => Subject::new(SubjectType::Connection, &self.connection.id, &label),
        };
        let fix = index
            .name
            .as_ref()
            .map(|name| remove_index::fix(&self.config.table_symbol(&self.name), name, self.avoids_locks));
        finding(rule, subject, message).at(self.connection.rails().at(index.extensions.rails.place())).fix(fix)
    }
}
