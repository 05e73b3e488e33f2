//! A visible database, and what it holds besides its tables.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::shared::{drop_foreign, scrub_place};
use super::tables;
use crate::document::rails::{self, Definition, EnumType, PendingChange, View};
use crate::document::{Connection, Coverage, Coverages, Extensions, Table};
use crate::hide::secrets::Secrets;
use crate::text::words;

pub(super) fn scrub(connection: &mut Connection, secrets: &Secrets) {
    let mut rails = std::mem::take(&mut connection.extensions.rails);
    let own_types: FxHashSet<String> = rails.others.iter().map(|definition| definition.name.clone()).collect();
    let enums_before = enums_in_use(&connection.tables);
    let Connection {
        coverage: Coverages { database, declared },
        extensions: Extensions { rails: _, others },
        tables,
        default_schema: _,
        driver: _,
        id: _,
        name: _,
    } = connection;
    for Coverage { schemas, complete: _, features: _ } in database.iter_mut().chain(declared) {
        if let Some(schemas) = schemas {
            schemas.retain(|schema| !secrets.are_in_name(schema));
        }
    }
    drop_foreign(others, &|text| secrets.are_in(text));
    tables.retain(|table| !secrets.hide_table(&table.id));
    for table in &mut *tables {
        tables::scrub(Arc::make_mut(table), &own_types, secrets);
    }

    // A type that only hidden columns have goes with them.
    let enums_after = enums_in_use(tables);
    rails.enums.retain(|found| enums_after.contains(&found.name) || !enums_before.contains(&found.name));
    scrub_contents(&mut rails, connection, secrets);
    connection.extensions.rails = rails;
}

fn enums_in_use(tables: &[Arc<Table>]) -> FxHashSet<String> {
    tables.iter().flat_map(|table| &table.columns).filter_map(|column| column.r#enum.as_ref()?.name.clone()).collect()
}

fn scrub_contents(rails: &mut rails::Connection, connection: &Connection, secrets: &Secrets) {
    let rails::Connection {
        enums,
        extensions,
        functions,
        migrations,
        others,
        pending,
        schemas,
        search_path,
        triggers,
        unread,
        views,
        virtual_tables,
        dump: _,
        format: _,
        from_migrations: _,
        is_migrated: _,
        may_omit: _,
        primary: _,
        rules: _,
        skipped_versions: _,
        version: _,
    } = rails;
    enums.retain_mut(|EnumType { name, values, file, line }| {
        scrub_place(file, line);
        values.retain(|value| !secrets.are_in(value));
        !secrets.are_in_name(name)
    });
    for names in [extensions, schemas, search_path, unread] {
        names.retain(|name| !secrets.are_in_name(name));
    }
    migrations.retain(|path| !secrets.are_in_path(path));
    pending.retain_mut(|PendingChange { change, names, source, table }| {
        source.take_if(|source| secrets.are_in_path(&source.file));
        !secrets.are_in_step(connection, table.as_deref(), names, change)
    });
    views.retain_mut(|view| keep_view(view, connection, secrets));
    virtual_tables.retain(|table| {
        !secrets.patterns.hide_table(connection, &table.name)
            && !has_hidden_column(&table.name, &table.sql, connection, secrets)
    });
    for definitions in [functions, triggers, others, virtual_tables] {
        definitions.retain_mut(|Definition { name, sql, table, file, line }| {
            scrub_place(file, line);
            !table.as_ref().is_some_and(|table| secrets.patterns.hide_table(connection, table))
                && !secrets.are_in(&format!("{name} {} {sql}", table.as_deref().unwrap_or_default()))
        });
    }
}

/// A view that uses something hidden keeps its own name.
fn keep_view(view: &mut View, connection: &Connection, secrets: &Secrets) -> bool {
    let View { indexes, name, sql, file, line, materialized: _ } = view;
    scrub_place(file, line);
    if secrets.are_in(sql) || has_hidden_column(name, sql, connection, secrets) {
        sql.clear();
        indexes.clear();
    }
    let columns = secrets.column_patterns(connection, name);
    indexes.retain_mut(|index| {
        tables::keep_index(index, &|text| secrets.are_in(text) || secrets.are_among(&columns, text))
    });
    !secrets.patterns.hide_table(connection, name) && !secrets.are_in_name(name)
}

/// A view's columns are only known from its SQL, so a pattern for them is matched against its words.
fn has_hidden_column(name: &str, sql: &str, connection: &Connection, secrets: &Secrets) -> bool {
    let columns = secrets.column_patterns(connection, name);
    words(sql).any(|word| columns.contains(word))
}
