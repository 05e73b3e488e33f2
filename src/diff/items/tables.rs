//! A table, and the list of what it holds.

use super::values::charset;
use super::{columns, keys};
use crate::diff::change::Object;
use crate::diff::field::Field;
use crate::diff::item::{Item, Value};
use crate::diff::side::Side;
use crate::document::Table;
use crate::document::rails::Partition;

/// `other` is the same table on the other side, if that has it.
pub(in crate::diff) fn table(side: Side, table: &Table, other: Option<&Table>) -> Item<'static> {
    let rails = table.rails();
    let lacks_charset = rails.charset.is_none() || other.is_some_and(|other| other.rails().charset.is_none());
    let options_are_unknown = side.formats_differ() && !side.connection.is_mysql();
    let fields = vec![
        (Field::Comment, Value::text(table.comment.as_ref()).unknown_if(side.has_ruby_before([5, 0]))),
        (Field::Charset, charset(rails.charset.as_ref()).unknown_if(lacks_charset)),
        (Field::Collation, charset(rails.collation.as_ref()).unknown_if(lacks_charset)),
        (Field::Options, Value::sql(rails.options.as_ref()).unknown_if(options_are_unknown)),
        (Field::PartitionBy, Value::sql(rails.partition_by.as_ref()).unknown_if(side.has_ruby_before([8, 0]))),
        (Field::Inherits, Value::list(&rails.inherits).unknown_if(side.has_ruby_before([8, 0]))),
    ];
    Item::named(Object::Table, &side.connection.name_of(table), fields)
}

/// Its columns, keys, indexes, constraints and partitions.
pub(in crate::diff) fn table_contents<'a>(side: Side, table: &'a Table) -> Vec<Item<'a>> {
    let mut items: Vec<Item> = table.columns.iter().map(|column| columns::column(side, column)).collect();
    items.extend(keys::primary_key(table));
    items.extend(table.indexes.iter().filter(|index| !index.is_implied()).map(|index| keys::index(side, index)));
    items.extend(keys::constraints(side, table));
    items.extend(table.foreign_keys.iter().map(|key| keys::foreign_key(side, key)));
    if !side.has_ruby_before([7, 1]) {
        items.extend(table.rails().exclusion_constraints.iter().map(keys::exclusion));
    }
    if !side.has_ruby_before([8, 0]) {
        for listed in &table.rails().partitions {
            items.push(partition(listed));
            items.extend(listed.indexes.iter().map(|index| keys::index(side, index)));
        }
    }
    items
}

fn partition(partition: &Partition) -> Item<'static> {
    let bound = partition.bound.clone().map_or(Value::Unknown, Value::Sql);
    Item::named(Object::Partition, &partition.name, vec![(Field::Bound, bound)])
}
