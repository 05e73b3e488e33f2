//! A catalog that migrations have changed, as the app's dump would show it.

use std::ptr;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::respelt::{Spelling, column_types};
use crate::app::App;
use crate::catalog::{self, Catalog, Converted, Origin};
use crate::document::rails::{self, Format};
use crate::document::{Column, Connection, Table};
use crate::error::{Result, error};
use crate::sql::{Dialect, Name};

/// A database in the document, and the catalog that it was made from.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub connection: &'a Connection,
    pub catalog: &'a Catalog,
}

/// What a dump like that of `earlier` would hold of `catalog`.
pub(super) fn convert(app: &App, catalog: &Catalog, earlier: &Connection) -> Result<Converted> {
    let (known, file) = (earlier.rails(), earlier.rails().dump.as_deref().unwrap_or_default());
    let origin = Origin { database: &earlier.name, config: &app.config, gems: &app.gems, file, text: "" };
    let mut converted =
        catalog::convert(catalog, &origin).map_err(|refusal| error!("{} {refusal}", refusal.at.file))?;
    let rails = &mut converted.connection.extensions.rails;
    rails.dump.clone_from(&known.dump);
    rails.migrations.clone_from(&known.migrations);
    rails.skipped_versions.clone_from(&known.skipped_versions);
    rails.version.clone_from(&known.version);
    (rails.format, rails.rules) = (known.format, known.rules);
    (rails.from_migrations, rails.may_omit, rails.primary) = (known.from_migrations, known.may_omit, known.primary);
    if known.format == Some(Format::Ruby) {
        leave_out_what_ruby_cannot_say(&mut converted.connection, earlier, app);
    }
    write_tables_like(earlier, &mut converted.connection, Dialect::of(catalog.engine()));
    Ok(converted)
}

/// Gives the tables that migrations have changed the habits of the dump and of its server.
fn write_tables_like(earlier: &Connection, connection: &mut Connection, dialect: Dialect) {
    let known = earlier.rails();
    let spelling = (dialect == Dialect::Postgres).then(|| Spelling::of(connection));
    let sorts_columns = sorts_columns(earlier);
    // A new table takes those of its database, which are not dumped.
    let charsets = earlier.tables.iter().map(|table| (&table.rails().charset, &table.rails().collation));
    let usual_charset = charsets.dedup().exactly_one().ok();
    let mut tables = std::mem::take(&mut connection.tables);
    for table in tables.iter_mut().filter(|table| is_from_a_migration(table)).map(Arc::make_mut) {
        match known.format {
            Some(Format::Ruby) => as_in_ruby(table, known.rules),
            Some(Format::Sql) | None => as_in_sql(table),
        }
        if let Some(spelling) = spelling.as_ref().filter(|_| known.format.is_some()) {
            spelling.respell(table, &column_types(connection, table));
        }
        if let Some((charset, collation)) = usual_charset.filter(|_| table.rails().charset.is_none()) {
            table.extensions.rails.charset.clone_from(charset);
            table.extensions.rails.collation = table.extensions.rails.collation.take().or_else(|| collation.clone());
        }
        if sorts_columns {
            sort_columns(table);
        }
    }
    connection.tables = tables;
}

/// As [`convert`], with the very tables of `earlier` where nothing has changed, which spares comparing them.
pub(super) fn connection(app: &App, catalog: &Catalog, earlier: Side) -> Result<Connection> {
    let mut connection = convert(app, catalog, earlier.connection)?.connection;
    let known: FxHashMap<_, _> = earlier.connection.tables.iter().map(|table| (&table.id, table)).collect();
    for table in &mut connection.tables {
        let schema = table.schema.clone().or_else(|| connection.default_schema.clone());
        let name = Name { schema, name: table.name.clone() };
        let is_same =
            catalog.table(&name).zip(earlier.catalog.table(&name)).is_some_and(|(now, then)| ptr::eq(now, then));
        // A partition is listed on its parent, and changes without it.
        let is_parent = |table: &Table| table.rails().partition_by.is_some();
        if let Some(known) = known.get(&table.id).filter(|known| is_same && !is_parent(known)) {
            *table = Arc::clone(known);
        }
    }
    Ok(connection)
}

fn is_from_a_migration(table: &Table) -> bool {
    table.columns.iter().any(|column| column.rails().file.is_some())
        || table.indexes.iter().any(|index| index.extensions.rails.file.is_some())
        || table.foreign_keys.iter().any(|key| key.extensions.rails.file.is_some())
        || table.constraints.iter().any(|constraint| constraint.extensions.rails.file.is_some())
        || table.rails().exclusion_constraints.iter().any(|constraint| constraint.file.is_some())
}

/// `schema.rb` has views, functions and triggers only where a gem writes them, and only the schemas on the search path.
fn leave_out_what_ruby_cannot_say(connection: &mut Connection, earlier: &Connection, app: &App) {
    let known = earlier.rails();
    let has_any = |gems: &[&str]| gems.iter().any(|gem| app.gems.has(gem));
    let is_dumped = |schema: &Option<String>| earlier.tables.iter().any(|table| table.schema == *schema);
    connection.tables.retain(|table| table.schema.is_none() || is_dumped(&table.schema));
    let rails::Connection { enums, functions, others, schemas, triggers, views, .. } = &mut connection.extensions.rails;
    others.retain(|other| other.file.is_none());
    if known.views.is_empty() && !has_any(&["scenic", "schema_plus_views", "rails_sql_views"]) {
        views.clear();
    }
    if known.functions.is_empty() && !has_any(&["fx", "schema_plus_functions"]) {
        functions.clear();
    }
    if known.triggers.is_empty() && !has_any(&["fx", "hairtrigger", "schema_plus_triggers"]) {
        triggers.clear();
    }
    if known.enums.is_empty() && known.rules < Some([7, 0]) {
        enums.clear();
    }
    if known.schemas.is_empty() && known.rules < Some([7, 1]) {
        schemas.clear();
    }
}

/// Rails 8.1 writes a table's columns in the order of their names, and so do some gems, which the dump then shows.
fn sorts_columns(earlier: &Connection) -> bool {
    let is_sorted = |table: &Arc<Table>| after_the_key(table).is_sorted_by_key(|column| &column.name);
    let is_telling = |table: &Arc<Table>| after_the_key(table).len() > 4;
    earlier.rails().format == Some(Format::Ruby)
        && earlier.tables.iter().all(is_sorted)
        && (earlier.rails().rules >= Some([8, 1]) || earlier.tables.iter().any(is_telling))
}

/// `schema.rb` has a key of one column first, in the table's own line.
fn key_columns(table: &Table) -> usize {
    usize::from(
        table.columns.first().is_some_and(|first| matches!(&table.primary_key[..], [key] if *key == first.name)),
    )
}

fn after_the_key(table: &Table) -> &[Column] {
    &table.columns[key_columns(table)..]
}

fn sort_columns(table: &mut Table) {
    let first = key_columns(table);
    table.columns[first..].sort_by(|a, b| a.name.cmp(&b.name));
}

fn as_in_ruby(table: &mut Table, rules: Option<[u32; 2]>) {
    if rules < Some([6, 1]) {
        table
            .constraints
            .retain(|constraint| constraint.expression.is_none() || constraint.extensions.rails.file.is_none());
    }
    if rules < Some([7, 1]) {
        table.extensions.rails.exclusion_constraints.retain(|constraint| constraint.file.is_none());
        table.foreign_keys.iter_mut().for_each(|key| key.extensions.rails.not_valid = false);
        table.constraints.iter_mut().for_each(|constraint| constraint.extensions.rails.not_valid = false);
    }
    // A column that SQL made is dumped in Ruby too, without its sequence.
    for column in table.columns.iter_mut().filter(|column| column.is_numbered()) {
        let spelling = || rails::Spelling { r#type: column.r#type.clone(), ..rails::Spelling::default() }.into();
        column.extensions.rails.spelling.get_or_insert_with(spelling);
    }
}

fn as_in_sql(table: &mut Table) {
    for column in &mut table.columns {
        column.extensions.rails.spelling = None;
    }
}
