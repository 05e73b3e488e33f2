//! What the patterns come to in some documents: the hidden things, and the names that text must not hold.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Names, singular, underscored};
use super::patterns::{Patterns, has_letters, other_relations};
use crate::document::{Connection, Document, Model, ModelId, Table, TableId, without_schema};
use crate::migrations::Replay;
use crate::text::casefold;

/// The parts of a path that are the same in every app, and so tell nothing.
const CONVENTIONAL: [&str; 14] = [
    "app",
    "concerns",
    "config",
    "database",
    "db",
    "engines",
    "environments",
    "initializers",
    "lib",
    "migrate",
    "models",
    "packs",
    "schema",
    "structure",
];

/// Names that other, visible things have too, so that they only tell beside their table's.
struct HiddenColumns {
    table: Names,
    columns: Names,
}

pub(super) struct Secrets {
    pub patterns: Patterns,
    tables: FxHashSet<TableId>,
    columns: FxHashMap<TableId, FxHashSet<String>>,
    models: FxHashSet<ModelId>,
    visible: Names,
    /// The hidden names that no visible thing has too, and that may therefore stand nowhere.
    everywhere: Names,
    /// The names of hidden tables and views, which may stand in no SQL or prose even if a column has the same.
    relations: Names,
    /// For each visible table, the further names that its own parts may not hold.
    in_table: FxHashMap<TableId, Names>,
    with_their_table: Vec<HiddenColumns>,
    /// All the columns of `with_their_table`, which spares most text the search for each.
    any_column: Names,
}

/// The hidden names as they are found, before those of visible things are taken out.
#[derive(Default)]
struct Found {
    names: Vec<String>,
    relations: Vec<String>,
    visible_tables: Names,
}

impl Found {
    fn relation(&mut self, name: &str) {
        let bare = without_schema(name);
        self.names.extend([bare.to_owned(), singular(bare)]);
        self.relations.push(bare.into());
    }
}

fn class_spellings(class: &str) -> impl Iterator<Item = String> {
    class.split("::").flat_map(|segment| [segment.to_owned(), underscored(segment)])
}

impl Secrets {
    pub(super) fn new(patterns: Patterns, documents: &[&Document], replays: &[Replay]) -> Self {
        let mut secrets = Self {
            patterns,
            tables: FxHashSet::default(),
            columns: FxHashMap::default(),
            models: FxHashSet::default(),
            visible: Names::default(),
            everywhere: Names::default(),
            relations: Names::default(),
            in_table: FxHashMap::default(),
            with_their_table: Vec::new(),
            any_column: Names::default(),
        };
        let mut found = Found::default();
        secrets.gather_patterns(&mut found);
        let replayed = replays.iter().flat_map(Replay::connections);
        for connection in documents.iter().flat_map(|document| &document.connections).chain(replayed) {
            secrets.gather_database(connection, &mut found);
        }
        for document in documents {
            secrets.gather_models(document, &mut found);
        }
        secrets.spare_visible_names(&found, documents);
        secrets
    }

    /// A pattern's own name is hidden whether or not a dump has it.
    fn gather_patterns(&mut self, found: &mut Found) {
        found.names.extend(self.patterns.databases.iter().map(|pattern| pattern.text.clone()));
        for pattern in &self.patterns.tables {
            match pattern.schema() {
                Some(schema) if !has_letters(pattern.name()) => found.names.push(schema.into()),
                Some(_) => found.names.push(pattern.qualified_name().into()),
                None => {}
            }
            found.relation(pattern.name());
        }
        for pattern in &self.patterns.columns {
            found.names.push(pattern.column.text.clone());
            if has_letters(pattern.table.name()) {
                let mut columns = Names::default();
                columns.insert_pattern(&pattern.column.text);
                self.any_column.insert_pattern(&pattern.column.text);
                self.with_their_table.push(HiddenColumns { table: table_names(pattern.table.name()), columns });
            }
        }
    }

    fn gather_database(&mut self, connection: &Connection, found: &mut Found) {
        let is_hidden = self.patterns.hide_database(&connection.name);
        if is_hidden {
            found.names.push(connection.name.clone());
        } else {
            self.visible.insert(&connection.name);
            connection.default_schema.iter().for_each(|schema| self.visible.insert(schema));
        }
        for name in other_relations(connection).filter(|name| self.patterns.hide_table(connection, name)) {
            found.relation(name);
        }
        let by_name: FxHashMap<String, &Table> =
            connection.tables.iter().map(|table| (connection.name_of(table).into_owned(), &**table)).collect();
        for table in &connection.tables {
            if !self.patterns.hide_table(connection, &connection.name_of(table)) {
                self.gather_columns(connection, table, &by_name, found);
                continue;
            }
            self.tables.insert(table.id.clone());
            table.rails().partitions.iter().for_each(|partition| found.relation(&partition.name));
            if is_hidden {
                found.names.push(table.name.clone());
            } else {
                found.relation(&table.name);
            }
        }
    }

    fn gather_columns(
        &mut self,
        connection: &Connection,
        table: &Table,
        by_name: &FxHashMap<String, &Table>,
        found: &mut Found,
    ) {
        found.visible_tables.insert(&table.name);
        self.visible.insert(&table.name);
        self.visible.insert(&singular(&table.name));
        table.schema.iter().for_each(|schema| self.visible.insert(schema));
        let mut hidden = self.column_patterns(connection, &connection.name_of(table));
        for partition in &table.rails().partitions {
            self.add_column_patterns(connection, &partition.name, &mut hidden);
        }
        // A table that inherits has its parents' columns.
        for parent in ancestors(table, by_name) {
            let name = connection.name_of(parent);
            self.add_column_patterns(connection, &name, &mut hidden);
            if self.patterns.hide_table(connection, &name) {
                parent.columns.iter().for_each(|column| hidden.insert(&column.name));
            }
        }
        let mut columns = Names::default();
        for column in &table.columns {
            if hidden.contains(&column.name) {
                self.columns.entry(table.id.clone()).or_default().insert(column.name.clone());
                found.names.push(column.name.clone());
                columns.insert(&column.name);
                self.any_column.insert(&column.name);
            } else {
                self.visible.insert(&column.name);
            }
        }
        if self.columns.contains_key(&table.id) {
            self.with_their_table.push(HiddenColumns { table: table_names(&table.name), columns });
        }
        let own = self.in_table.entry(table.id.clone()).or_insert(hidden);
        self.columns.get(&table.id).into_iter().flatten().for_each(|column| own.insert(column));
    }

    fn add_column_patterns(&self, connection: &Connection, table: &str, names: &mut Names) {
        self.patterns.for_columns_of(connection, table).iter().for_each(|glob| names.insert_pattern(&glob.text));
    }

    /// The hidden columns of a view or of any other name, by the patterns alone.
    pub(super) fn column_patterns(&self, connection: &Connection, table: &str) -> Names {
        let mut names = Names::default();
        self.add_column_patterns(connection, table, &mut names);
        names
    }

    fn gather_models(&mut self, document: &Document, found: &mut Found) {
        for model in &document.models {
            if self.is_on_hidden_table(model, document) || is_named_after_hidden_table(model, found) {
                self.models.insert(model.id.clone());
                found.names.push(model.class_name.clone());
                found.names.extend(class_spellings(model.class_name.rsplit("::").next().unwrap_or_default()));
            } else {
                class_spellings(&model.class_name).for_each(|spelling| self.visible.insert(&spelling));
                found.names.extend(self.other_names_of_hidden_columns(model));
            }
        }
    }

    /// Their aliases, and the attributes that are stored in them.
    fn other_names_of_hidden_columns(&self, model: &Model) -> Vec<String> {
        let is_hidden = |column: &String| model.tables.iter().any(|table| self.hide_column(table, column));
        let attributes =
            [&model.rails().aliases, &model.rails().stored, &model.rails().encrypted].into_iter().flatten();
        attributes.filter(|own| own.column.as_ref().is_some_and(is_hidden)).map(|own| own.name.clone()).collect()
    }

    fn is_on_hidden_table(&self, model: &Model, document: &Document) -> bool {
        let rails = model.rails();
        let is_hidden_in = |connection: &Connection| {
            rails.database.as_ref().is_none_or(|database| *database == connection.name)
                && rails.view.iter().chain(&rails.table_name).any(|name| self.patterns.hide_table(connection, name))
        };
        model.tables.iter().any(|table| self.tables.contains(table))
            || rails.database.as_ref().is_some_and(|database| self.patterns.hide_database(database))
            || document.connections.iter().any(is_hidden_in)
    }

    fn spare_visible_names(&mut self, found: &Found, documents: &[&Document]) {
        for name in found.names.iter().filter(|name| has_letters(name) && !self.visible.contains(name)) {
            self.everywhere.insert_pattern(name);
        }
        let relations = found.relations.iter().filter(|name| has_letters(name) && !found.visible_tables.contains(name));
        for name in relations {
            self.relations.insert_pattern(name);
            if !self.visible.contains(name) {
                continue;
            }
            // Some visible column has this name. In any other table it can only mean the hidden one.
            for (_, table) in documents.iter().flat_map(|document| document.tables()) {
                let has_it = table.columns.iter().any(|column| casefold(&column.name) == casefold(name));
                self.in_table.get_mut(&table.id).filter(|_| !has_it).into_iter().for_each(|own| own.insert(name));
            }
        }
    }

    pub(super) fn hide_table(&self, table: &TableId) -> bool {
        self.tables.contains(table)
    }

    pub(super) fn hide_column(&self, table: &TableId, column: &str) -> bool {
        self.columns.get(table).is_some_and(|columns| columns.contains(column))
    }

    pub(super) fn hide_any_column(&self, table: &TableId, columns: &[String]) -> bool {
        columns.iter().any(|column| self.hide_column(table, column))
    }

    pub(super) fn hide_model(&self, model: &ModelId) -> bool {
        self.models.contains(model)
    }

    /// Whether this is exactly the name of a hidden table or view.
    pub(super) fn hide_relation(&self, name: &str) -> bool {
        self.relations.contains(name)
    }

    pub(super) fn are_among(&self, names: &Names, text: &str) -> bool {
        names.occur_in(text, &self.visible)
    }

    /// Whether the name of something, such as an association or a type, gives a hidden one away.
    pub(super) fn are_in_name(&self, name: &str) -> bool {
        self.are_among(&self.everywhere, name)
    }

    /// Whether a name or an expression that belongs to a table does.
    pub(super) fn are_in_part_of(&self, table: &TableId, text: &str) -> bool {
        self.are_in_name(text) || self.in_table.get(table).is_some_and(|names| self.are_among(names, text))
    }

    /// Whether SQL or prose that may speak of any table does.
    pub(super) fn are_in(&self, text: &str) -> bool {
        let names_both =
            |hidden: &HiddenColumns| self.are_among(&hidden.table, text) && self.are_among(&hidden.columns, text);
        self.are_in_name(text)
            || self.are_among(&self.relations, text)
            || (self.are_among(&self.any_column, text) && self.with_their_table.iter().any(names_both))
    }

    /// Whether a step of a migration does, whose table and columns need not be in any dump.
    pub(super) fn are_in_step(
        &self,
        connection: &Connection,
        table: Option<&str>,
        names: &[String],
        text: &str,
    ) -> bool {
        let all = [table.unwrap_or_default(), &names.join(" "), text].join(" ");
        let is_in_table = |table: &str| {
            self.patterns.hide_table(connection, table)
                || self.are_among(&self.column_patterns(connection, table), &all)
        };
        self.are_in(&all) || table.is_some_and(is_in_table)
    }

    pub(super) fn are_in_path(&self, path: &str) -> bool {
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        stem.split('/').filter(|part| !CONVENTIONAL.contains(part)).any(|part| self.are_in(part))
    }
}

fn table_names(table: &str) -> Names {
    let mut names = Names::default();
    names.insert_pattern(table);
    names.insert_pattern(&singular(table));
    names
}

/// A model whose table is not known may well be on the one that it is named after.
fn is_named_after_hidden_table(model: &Model, found: &Found) -> bool {
    let own = underscored(model.class_name.rsplit("::").next().unwrap_or_default());
    model.tables.is_empty() && found.relations.iter().any(|table| singular(table) == own)
}

/// The tables that a table inherits from, directly or not.
fn ancestors<'a>(table: &'a Table, by_name: &FxHashMap<String, &'a Table>) -> Vec<&'a Table> {
    let (mut ancestors, mut seen) = (Vec::new(), FxHashSet::default());
    let mut waiting: Vec<&String> = table.rails().inherits.iter().collect();
    while let Some(name) = waiting.pop() {
        if let Some(&parent) = by_name.get(name).filter(|_| seen.insert(name)) {
            ancestors.push(parent);
            waiting.extend(&parent.rails().inherits);
        }
    }
    ancestors
}
