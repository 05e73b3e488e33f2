//! Puts each enum's labels on its column, where the table's models agree on them.

use std::sync::Arc;

use itertools::Itertools;

use crate::document::{Document, group};

pub(super) fn label_columns(document: &mut Document) {
    let on_tables = document.models.iter().filter_map(|model| Some((model.tables.first()?, &model.rails().enums)));
    let by_table = group(on_tables.flat_map(|(table, enums)| enums.iter().map(move |declared| (table, declared))));
    for table in document.connections.iter_mut().flat_map(|connection| &mut connection.tables) {
        let Some(enums) = by_table.get(&table.id) else { continue };
        let by_column = group(enums.iter().map(|declared| (&declared.column, &declared.labels)));
        for column in &mut Arc::make_mut(table).columns {
            let agreed = by_column.get(&column.name).and_then(|all| all.iter().all_equal_value().ok());
            column.extensions.rails.labels = agreed.map(|labels| (*labels).clone()).unwrap_or_default();
        }
    }
}
