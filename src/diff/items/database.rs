//! A database, and all that it holds besides its tables.

use super::keys;
use super::values::enum_values;
use crate::diff::change::Object;
use crate::diff::field::Field;
use crate::diff::item::{Entity, Item, Value};
use crate::diff::side::Side;
use crate::document::rails::{Definition, EnumType, View};
use crate::document::{Connection, Driver};

pub(in crate::diff) fn database(connection: &Connection, name: &str) -> Item<'static> {
    let driver = match &connection.driver {
        // Not every dump tells the two apart.
        Some(Driver::Mariadb) => Value::Text(Driver::Mysql.to_string()),
        Some(driver) => Value::Text(driver.to_string()),
        None => Value::Unknown,
    };
    Item::named(Object::Database, name, vec![(Field::Driver, driver)])
}

pub(in crate::diff) fn outside_tables(side: Side<'_>) -> Vec<Item<'_>> {
    let rails = side.connection.rails();
    // Every PostgreSQL has plpgsql, and only some dumps say so.
    let extensions = rails.extensions.iter().filter(|name| *name != "plpgsql");
    let mut items: Vec<Item> = extensions.map(|name| Item::named(Object::Extension, name, Vec::new())).collect();
    if side.both_list(|dump| &dump.schemas) {
        items.extend(rails.schemas.iter().map(|name| Item::named(Object::Schema, name, Vec::new())));
    }
    if !side.has_ruby_before([7, 0]) {
        items.extend(rails.enums.iter().map(enum_type));
    }
    if side.both_list(|dump| &dump.views) {
        for listed in &rails.views {
            items.push(view(listed));
            items.extend(listed.indexes.iter().map(|index| keys::index(side, index)));
        }
    }
    if !side.has_ruby_before([8, 0]) {
        items.extend(definitions(side, Object::VirtualTable, &rails.virtual_tables));
    }
    if side.both_list(|dump| &dump.functions) {
        items.extend(definitions(side, Object::Function, &rails.functions));
    }
    if side.both_list(|dump| &dump.triggers) {
        items.extend(definitions(side, Object::Trigger, &rails.triggers));
    }
    if side.both_list(|dump| &dump.others) {
        items.extend(definitions(side, Object::Definition, &rails.others));
    }
    items
}

fn enum_type(enum_type: &EnumType) -> Item<'_> {
    Item::named(Object::Enum, &enum_type.name, vec![(Field::Values, enum_values(&enum_type.values))])
        .with(Entity::EnumType(&enum_type.values))
}

fn view(view: &View) -> Item<'static> {
    let fields =
        vec![(Field::Sql, Value::Sql(view.sql.clone())), (Field::Materialized, Value::Flag(view.materialized))];
    Item::named(Object::View, &view.name, fields)
}

fn definitions<'a>(side: Side, object: Object, definitions: &'a [Definition]) -> impl Iterator<Item = Item<'a>> {
    // A gem writes a function or a trigger in other words than the database's own dump does.
    let sql_is_unknown = side.formats_differ() && object != Object::VirtualTable;
    definitions.iter().map(move |Definition { name, table, sql, .. }| {
        let name = table.as_ref().map_or_else(|| name.clone(), |table| format!("{table}.{name}"));
        Item::named(object, &name, vec![(Field::Sql, Value::Sql(sql.clone()).unknown_if(sql_is_unknown))])
    })
}
