//! What the configuration comes to.

use std::sync::Arc;

use crate::app::databases::{DumpFormat, Folders};
use crate::ruby::Inflector;
use crate::text::ruby_symbol;

pub(crate) struct Config {
    pub schema_format: Option<DumpFormat>,
    pub table_name_prefix: String,
    pub table_name_suffix: String,
    pub pluralize_table_names: bool,
    /// On PostgreSQL, `t.datetime` is a `timestamptz`.
    pub datetime_has_zone: bool,
    pub ignores_tables: bool,
    pub inflector: Inflector,
    pub(in crate::app) folders: Folders,
    /// The folders that the app adds to those that constants are loaded from.
    pub load_paths: Vec<String>,
    pub routing: Routing,
    /// Changes when any of the above may.
    pub fingerprint: u64,
}

pub(crate) struct Routing {
    /// In the order in which they are drawn.
    pub files: Vec<String>,
    /// Those that a file in `config/environments` adds.
    pub files_of_environments: Vec<String>,
    /// Where `draw` looks.
    pub draw_folders: Vec<String>,
    pub is_api_only: bool,
    /// The file and line of each of these settings that is only known at run time.
    pub unknown: Vec<(Arc<str>, u32)>,
}

impl Default for Routing {
    fn default() -> Self {
        Self {
            files: vec!["config/routes.rb".into()],
            files_of_environments: Vec::new(),
            draw_folders: vec!["config/routes".into()],
            is_api_only: false,
            unknown: Vec::new(),
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            schema_format: None,
            table_name_prefix: String::new(),
            table_name_suffix: String::new(),
            pluralize_table_names: true,
            datetime_has_zone: false,
            ignores_tables: false,
            inflector: Inflector::default(),
            folders: Folders::default(),
            load_paths: Vec::new(),
            routing: Routing::default(),
            fingerprint: 0,
        }
    }
}

impl Config {
    /// A table as a migration names it: without the app's prefix and suffix, which Rails adds by itself.
    pub(crate) fn table_symbol(&self, table: &str) -> String {
        let (schema, name) = table.split_at(table.rfind('.').map_or(0, |dot| dot + 1));
        let name = name.strip_prefix(&*self.table_name_prefix).unwrap_or(name);
        ruby_symbol(&[schema, name.strip_suffix(&*self.table_name_suffix).unwrap_or(name)].concat())
    }
}
