//! A gem may declare an association to a part of itself, or of another gem, that an app has not installed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Document, Table};
use crate::models::association::Declared;
use crate::models::class::Classes;
use crate::models::gems;
use crate::ruby::Value;

/// The option by which a row of `grammars/gem_macros.tsv` names a column that its association needs.
const IF_COLUMN: &str = "if_column";

pub(super) fn drop_the_rest(classes: &mut Classes, document: &Document) {
    let tables: FxHashMap<&str, &Table> = document.tables().map(|(_, table)| (&*table.name, table)).collect();
    for class in &mut classes.all {
        let own_table = class.names.table.as_deref().and_then(|name| tables.get(name));
        let mut dropped = FxHashSet::default();
        class.associations.retain(|name, declared| {
            let lacks_column = needed_column(declared)
                .is_some_and(|column| own_table.is_none_or(|table| table.column(&column).is_none()));
            let target_table = declared.option("class_name").text().and_then(gems::table_of);
            let leads_nowhere = target_table.is_some_and(|table| !tables.contains_key(table))
                || declared.option("through").text().is_some_and(|through| dropped.contains(through));
            // What the app itself declares stays, and is reported if its table is missing.
            let is_dropped = lacks_column || (leads_nowhere && declared.source.is_none());
            dropped.extend(is_dropped.then(|| name.clone()));
            !is_dropped
        });
    }
}

fn needed_column(declared: &mut Declared) -> Option<String> {
    declared.gem_macro.as_ref()?;
    declared.options.shift_remove(&Value::symbol(IF_COLUMN))?.to_s()
}
