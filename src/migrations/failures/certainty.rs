//! Whether the database lacks what the catalog lacks. A dump leaves things out, and so may our reading of it.

use super::failure::{Failure, Sought};
use crate::app::Version;
use crate::catalog::{Catalog, Kind, Relation, Rule};
use crate::document::is_rails_name;
use crate::dump::statements::Context;
use crate::sql::{Dialect, Name};

/// Rails' own tables, and those of SQLite and of PostGIS, which a dump may leave out.
const UNDUMPED_TABLES: [&str; 4] = ["schema_migrations", "ar_internal_metadata", "sqlite_sequence", "spatial_ref_sys"];

pub(in crate::migrations) fn is_sure(context: &Context, catalog: &Catalog, failure: &Failure) -> bool {
    let knows = |table: &Name, shows: &dyn Fn(&Relation) -> bool| {
        catalog.is_table_read_in_full(table)
            && catalog.table(table).is_none_or(|table| table.options.partition.is_none() && shows(table))
    };
    match failure {
        Failure::Missing { kind: Kind::Column, owner: Some(table), .. } => {
            // A column of a parent that the dump does not create.
            catalog.is_table_read_in_full(table)
                && catalog.table(table).is_none_or(|table| {
                    table.lists_columns() && table.options.inherits.iter().all(|parent| catalog.table(parent).is_some())
                })
        }
        Failure::Missing { kind: Kind::Table, name, meant, .. } => {
            lacks_table(context, catalog, &context.name(name), meant.as_deref())
        }
        Failure::Missing { kind: Kind::View, name, .. } => {
            let shows_views =
                !catalog.is_from_schema_rb() || catalog.relations().any(|relation| relation.view.is_some());
            shows_views && lacks_table(context, catalog, &context.name(name), None)
        }
        _ if !context.is_strict() => matches!(failure, Failure::Duplicate { kind: Kind::Table | Kind::Column, .. }),
        Failure::Missing { kind: Kind::Index, owner: Some(table), name, .. } => {
            knows(table, &|table| shows_indexes(context, catalog, table) && !may_be_a_key(catalog, table, name))
        }
        // SQL names an index without its table, which may be a view or a partition that the dump does not show.
        Failure::Missing { kind: Kind::Index, name, .. } => {
            let shows =
                |table: &Relation| shows_indexes(context, catalog, table) && !may_be_a_key(catalog, table, name);
            catalog.is_read_in_full() && !context.config.ignores_tables && catalog.relations().all(shows)
        }
        Failure::NoIndexOn { table, .. } | Failure::KeyTargetNotUnique { target: table, .. } => {
            knows(table, &|table| shows_indexes(context, catalog, table))
        }
        Failure::NoConstraint { table, kind, sought, .. } => {
            let since = match *kind {
                "foreign key" => Version(4, 2),
                "check constraint" => Version(6, 1),
                _ => Version(7, 1),
            };
            let may_be_unnamed = |table: &Relation| matches!(sought, Sought::Named(name) if *kind == "constraint" && may_be_a_key(catalog, table, name));
            catalog.shows_what_came_with(since) && knows(table, &|table| !may_be_unnamed(table))
        }
        Failure::Missing { kind: Kind::Type, .. } => {
            catalog.shows_what_came_with(Version(7, 0)) && catalog.is_read_in_full()
        }
        Failure::Missing { kind: Kind::Schema, .. } => catalog.is_from_empty_database() && catalog.is_read_in_full(),
        // A dump of only some schemas lists no extension, and a new database may have some from its template.
        Failure::NoExtension { .. } | Failure::NotEnabled { .. } => {
            catalog.extensions().next().is_some() && !catalog.is_from_empty_database() && catalog.is_read_in_full()
        }
        Failure::Missing { kind: Kind::Extension, .. } => {
            (catalog.extensions().next().is_some() || catalog.is_from_empty_database()) && catalog.is_read_in_full()
        }
        Failure::UnknownType { .. } => context.dialect() == Dialect::MySql || catalog.is_read_in_full(),
        // `schema.rb` has `public`, whether or not a migration made it.
        Failure::Duplicate { kind: Kind::Schema, name, .. } => name != "public",
        _ => true,
    }
}

fn lacks_table(context: &Context, catalog: &Catalog, name: &Name, meant: Option<&str>) -> bool {
    let full_name = catalog.full_name(name);
    let is_in_known_schema = match &full_name.schema {
        Some(_) => {
            catalog.is_from_empty_database() || catalog.relations().any(|other| other.name.schema == full_name.schema)
        }
        // On MySQL, this is in another database.
        None => !name.name.contains('.'),
    };
    // Whether MySQL heeds the case of a table's name depends on the file system.
    let may_be_found =
        context.dialect() != Dialect::Postgres && meant.is_some_and(|meant| meant.eq_ignore_ascii_case(&name.name));
    let may_be_ignored = context.config.ignores_tables && !catalog.is_from_empty_database() && meant.is_none();
    let is_undumped = UNDUMPED_TABLES.iter().any(|own| name.name.contains(own));
    is_in_known_schema
        && !may_be_found
        && !may_be_ignored
        && !is_undumped
        && !catalog.has_unlisted_table(name)
        && catalog.lists_every_table()
}

/// Whether each of a table's indexes is in the catalog, by its name.
fn shows_indexes(context: &Context, catalog: &Catalog, table: &Relation) -> bool {
    // A hand-written `schema.rb` need not list the index that MySQL makes for a foreign key.
    let lacks_one_of_a_key = || table.foreign_keys().any(|(_, key)| table.indexes_serving(&key.columns) == 0);
    // Indexes on expressions came with Rails 5.
    catalog.shows_what_came_with(Version(5, 0))
        && table.indexes.items().all(|index| index.name.is_some())
        && !(context.dialect() == Dialect::MySql && lacks_one_of_a_key())
}

/// Whether one of a table's unnamed constraints may have a name in the database.
fn may_be_a_key(catalog: &Catalog, table: &Relation, name: &str) -> bool {
    let mut unnamed = table.constraints.items().filter(|constraint| constraint.name.is_none());
    unnamed.any(|constraint| match constraint.rule {
        Rule::PrimaryKey(_) => {
            name.eq_ignore_ascii_case("PRIMARY") || (catalog.is_from_schema_rb() && name.contains("pk"))
        }
        _ => !catalog.is_from_schema_rb() || is_rails_name(name),
    })
}
