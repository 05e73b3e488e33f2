//! The names that Rails works out when a call gives none.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::arguments::{Options, Understood};
use super::context::Context;
use crate::app::Version;
use crate::ruby::join_table_name;
use crate::sql::Name;
use crate::text::words;

/// From Rails 7.1, a longer name of an index is shortened.
const INDEX_NAME_BYTES: usize = 62;

/// Of an expression, only the words count.
fn as_words(columns: &[String]) -> impl Iterator<Item = String> {
    columns.iter().map(|sql| words(sql).join("_"))
}

pub(super) fn long_index_name(table: &Name, columns: &[String]) -> String {
    format!("index_{}_on_{}", table.name, as_words(columns).join("_and_"))
}

pub(crate) fn index_name(table: &Name, columns: &[String], rails: Version) -> String {
    let name = long_index_name(table, columns);
    if name.len() <= INDEX_NAME_BYTES || rails < Version(7, 1) {
        return name;
    }
    let digest = format!("_{}", hex::encode(&Sha256::digest(name)[..5]));
    let short = format!("idx_on_{}", as_words(columns).join("_"));
    [&short[..short.floor_char_boundary(INDEX_NAME_BYTES - digest.len())], &digest].concat()
}

impl Context<'_> {
    pub(crate) fn join_table(&self, [one, other]: [&str; 2], options: &mut Options) -> Understood<Name> {
        Ok(self.table_name(&options.name("table_name")?.unwrap_or_else(|| join_table_name(one, other))))
    }

    /// The table of a reference's foreign key.
    pub(crate) fn referenced_table(&self, reference: &str) -> String {
        if self.config.pluralize_table_names { self.config.inflector.pluralize(reference) } else { reference.into() }
    }

    /// Of a foreign key to some columns of a table.
    pub(crate) fn usual_key_columns(&self, target: &str, references: &[String]) -> Vec<String> {
        let singular = self.config.inflector.singularize(&self.name(target).name);
        match references {
            [] | [_] => vec![format!("{singular}_id")],
            several => several.iter().map(|key| format!("{singular}_{key}")).collect(),
        }
    }
}
