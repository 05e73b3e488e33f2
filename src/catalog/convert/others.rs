//! All that a connection holds beside its tables.

use super::listing::is_timescales_own;
use super::tables::Builder;
use crate::catalog::parts::Kind;
use crate::catalog::position::Located;
use crate::catalog::relation::Relation;
use crate::catalog::state::Catalog;
use crate::document::rails;
use crate::sql::Name;

pub(super) fn others(catalog: &Catalog, views: &[&Relation], builder: &Builder) -> rails::Connection {
    let view = |relation: &&Relation| {
        let view = relation.view.as_ref()?;
        Some(rails::View {
            file: relation.at.file_beside(builder.dump),
            indexes: builder.unchecked_indexes(relation),
            line: relation.at.line,
            materialized: view.materialized,
            name: relation.name.to_string(),
            sql: view.query.clone(),
        })
    };
    let enum_type = |(name, Located { at, item }): (&Name, &Located<indexmap::IndexSet<String>>)| rails::EnumType {
        file: at.file_beside(builder.dump),
        line: at.line,
        name: name.to_string(),
        values: item.iter().cloned().collect(),
    };
    let unread = catalog.unread.iter().filter(|name| !builder.primary_keys.contains_key(name));
    let mut rails = rails::Connection {
        enums: catalog.enums.iter().map(enum_type).collect(),
        extensions: catalog.extensions.iter().cloned().collect(),
        schemas: catalog.schemas.iter().cloned().collect(),
        search_path: if catalog.search_path == ["public"] { Vec::new() } else { catalog.search_path.clone() },
        unread: unread.map(Name::to_string).collect(),
        version: catalog.version.clone(),
        views: views.iter().filter_map(view).collect(),
        ..rails::Connection::default()
    };
    add_definitions(&mut rails, catalog, builder.dump);
    rails
}

fn add_definitions(rails: &mut rails::Connection, catalog: &Catalog, dump: &str) {
    let mut definitions: Vec<_> = catalog.definitions.values().flatten().collect();
    definitions.retain(|Located { item, .. }| !is_timescales_own(item.table.as_ref().unwrap_or(&item.name)));
    definitions.sort_by_key(|Located { item, at }| (&item.name, &item.table, at.line));
    for Located { at, item } in definitions {
        let list = match item.kind {
            Kind::Function => &mut rails.functions,
            Kind::Trigger => &mut rails.triggers,
            Kind::VirtualTable => &mut rails.virtual_tables,
            _ => &mut rails.others,
        };
        let table = item.table.as_ref().map(Name::to_string);
        list.push(rails::Definition {
            file: at.file_beside(dump),
            line: at.line,
            name: item.name.to_string(),
            sql: item.sql.clone(),
            table,
        });
    }
}
