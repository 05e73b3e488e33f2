//! Compares one database table by table.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::breaking::{self, ChangedDatabase, ChangedTable};
use super::change::{Action, Change, Object};
use super::context::Context;
use super::difference::Difference;
use super::item::Item;
use super::report::Report;
use super::side::Side;
use super::{items, matching};
use crate::document::{Both, Connection, Table};
use crate::sql::Dialect;
use crate::text::one_line;

/// One database on both sides.
pub(super) struct Database<'a, 'c> {
    context: &'a Context<'c>,
    sides: Both<Side<'a>>,
    dialect: Dialect,
    /// The tables to compare, if not all.
    only: Option<&'a FxHashSet<String>>,
}

impl<'a, 'c> Database<'a, 'c> {
    pub(super) fn new(context: &'a Context<'c>, connections: Both<&'a Connection>) -> Self {
        let dialect = Dialect::of_driver(connections.target.driver_name());
        Self { context, sides: Side::each_of(connections), dialect, only: None }
    }

    pub(super) fn only(self, tables: &'a FxHashSet<String>) -> Self {
        Self { only: Some(tables), ..self }
    }

    pub(super) fn formats_differ(&self) -> bool {
        self.sides.target.formats_differ()
    }

    pub(super) fn compare(&self, report: &mut Report) -> Vec<Change> {
        let mut changes = self.compare_objects(self.sides.map(items::outside_tables));
        changes.extend(self.compare_tables(report));
        changes
    }

    /// For what is not inside a table, and for tables that only one side has.
    pub(super) fn compare_objects(&self, items: Both<Vec<Item>>) -> Vec<Change> {
        let database = ChangedDatabase { dialect: self.dialect, view_models: &self.context.base_view_models };
        let judge = |difference: &Difference| Change {
            breaking: breaking::of_object(difference, &database),
            used_by: self.context.users.of_object(difference),
            ..difference.to_change(None)
        };
        matching::differences(items, self.dialect).iter().map(judge).collect()
    }

    fn compare_tables(&self, report: &mut Report) -> Vec<Change> {
        let connections = self.sides.map(|side| side.connection);
        let named = connections.map(|side| side.tables.iter().map(|table| (side.name_of(table), table)));
        let mut by_name = named.by_key();
        by_name.retain(|name, _| self.only.is_none_or(|only| only.contains(&**name)));
        for name in connections.iter().flat_map(|connection| &connection.rails().unread) {
            report.undecided |= matches!(by_name.remove(&**name), Some(Both { base: Some(_), target: None }));
            report.has_gaps = true;
            report.note(format!("The table {name} could not be read, so it is not compared."));
        }
        let unlisted = Unlisted::new(self.sides.target);
        let may_hide_tables = self.context.unread_in_target.may_hide_something_in(&connections.target.id);
        let mut changes = Vec::new();
        for (name, tables) in by_name {
            match (tables.base, tables.target) {
                // A dump that has not changed is parsed once, for both sides.
                (Some(base), Some(target)) if Arc::ptr_eq(base, target) => {}
                (Some(base), Some(target)) => changes.extend(self.compare_table(&name, Both { base, target }, report)),
                (Some(_), None) if may_hide_tables => report.leave_undecided(Object::Table, &name),
                (Some(only), None) | (None, Some(only)) if unlisted.includes(&name, only) => {}
                (Some(removed), None) => changes.extend(self.removed_table(removed)),
                (None, Some(added)) => changes.extend(self.added_table(added)),
                (None, None) => {}
            }
        }
        changes
    }

    fn removed_table(&self, table: &Table) -> Vec<Change> {
        self.compare_objects(Both { base: vec![items::table(self.sides.base, table, None)], target: Vec::new() })
    }

    fn added_table(&self, table: &Table) -> Vec<Change> {
        let side = self.sides.target;
        let mut added = self.compare_objects(Both { base: Vec::new(), target: vec![items::table(side, table, None)] });
        for change in &mut added {
            change.contents = items::table_contents(side, table).iter().map(line_of_contents).collect();
        }
        added
    }

    fn compare_table(&self, name: &str, tables: Both<&Table>, report: &mut Report) -> Vec<Change> {
        let itself = Both {
            base: vec![items::table(self.sides.base, tables.base, Some(tables.target))],
            target: vec![items::table(self.sides.target, tables.target, Some(tables.base))],
        };
        let mut differences = matching::differences(itself, self.dialect);
        differences.extend(matching::differences(self.sides.zip_with(tables, items::table_contents), self.dialect));
        let mut changes = Vec::new();
        if differences.is_empty() {
            return changes;
        }
        let base_models = self.context.base_models.get(&tables.base.id).map_or(&[][..], Vec::as_slice);
        let table = ChangedTable::new(self.sides.map(|side| side.connection), tables, base_models);
        let column_users = LazyCell::new(|| self.context.users.of_columns(&table.target));
        let may_hide_parts =
            tables.target.rails().partial && self.context.unread_in_target.may_hide_something_in(&tables.target.id);
        for difference in differences {
            if may_hide_parts && difference.action() == Action::Removed {
                report.leave_undecided(difference.object(), &format!("{name}.{}", difference.item().label()));
                continue;
            }
            changes.push(Change {
                breaking: breaking::in_table(&difference, &table),
                used_by: difference.removed_column().map(|column| column_users.of(&column.name)).unwrap_or_default(),
                ..difference.to_change((difference.object() != Object::Table).then_some(name))
            });
        }
        changes
    }
}

/// The tables that one side would not list even if it had them.
struct Unlisted<'a> {
    /// Before Rails 8, `schema.rb` shows a partition as a table.
    partitions: FxHashSet<&'a str>,
    /// The schemas in which a `schema.rb` has tables, when it is compared with a `structure.sql`.
    ruby_schemas: Option<FxHashSet<&'a String>>,
}

impl<'a> Unlisted<'a> {
    fn new(side: Side<'a>) -> Self {
        let tables = side.both.iter().flat_map(|connection| &connection.tables);
        let partitions = tables.flat_map(|table| &table.rails().partitions).map(|partition| &*partition.name);
        let schemas_of = |ruby: &'a Connection| ruby.tables.iter().filter_map(|table| table.schema.as_ref()).collect();
        Self { partitions: partitions.collect(), ruby_schemas: side.ruby_against_sql().map(schemas_of) }
    }

    fn includes(&self, name: &str, table: &Table) -> bool {
        let is_in_undumped_schema = match (&table.schema, &self.ruby_schemas) {
            (Some(schema), Some(dumped)) => !dumped.contains(schema),
            _ => false,
        };
        is_in_undumped_schema || self.partitions.contains(name)
    }
}

/// One line of what an added table holds.
fn line_of_contents(item: &Item) -> String {
    let definition = item.definition();
    match item.object {
        Object::Column => format!("{} {definition}", item.label()),
        Object::ForeignKey => format!("foreign key {} to {definition}", item.label()),
        object => one_line(&format!("{} {} {definition}", object.noun(), item.name.as_deref().unwrap_or_default())),
    }
}
