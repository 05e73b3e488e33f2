//! Takes databases, tables and columns out of a document, with everything that would give their names away.

mod names;
mod scrub;

use rustc_hash::{FxHashMap, FxHashSet};
use wildmatch::WildMatch;

use super::{Connection, Document, Model, TableId};
use crate::text::casefold;
use names::Names;

/// Globs, matched in any case.
pub(crate) struct Hidden<'a> {
    pub databases: &'a [String],
    /// `users`, `audit.events` or `primary:users`. Views, virtual tables and partitions count as tables.
    pub tables: &'a [String],
    /// A table as above, a dot and a column.
    pub columns: &'a [String],
}

/// The ways in which a pattern may name one table.
struct Spellings(Vec<String>);

impl Spellings {
    fn new(connection: &Connection, name: &str) -> Self {
        let mut names = vec![name.to_owned()];
        match (name.split_once('.'), &connection.default_schema) {
            (Some((_, bare)), _) => names.push(bare.into()),
            (None, Some(schema)) => names.push(format!("{schema}.{name}")),
            (None, None) => {}
        }
        let qualified: Vec<String> = names.iter().map(|name| format!("{}:{name}", connection.name)).collect();
        Self(names.iter().chain(&qualified).map(|name| casefold(name).into_owned()).collect())
    }

    fn matches(&self, pattern: &str) -> bool {
        // A star must not reach into a qualifier that the pattern does not have: `p*` is not `public.users`.
        let fits = |name: &&String| [':', '.'].iter().all(|sign| !name.contains(*sign) || pattern.contains(*sign));
        self.0.iter().filter(fits).any(|name| WildMatch::new(&casefold(pattern)).matches(name))
    }
}

impl Hidden<'_> {
    pub(crate) fn is_empty(&self) -> bool {
        self.databases.is_empty() && self.tables.is_empty() && self.columns.is_empty()
    }

    /// The patterns that hide nothing, which is how a slip of the pen shows.
    pub(crate) fn unmatched(&self, document: &Document) -> Vec<String> {
        let none = Hidden { databases: &[], tables: &[], columns: &[] };
        let one = std::slice::from_ref;
        let singles = (self.databases.iter().map(|pattern| (pattern, Hidden { databases: one(pattern), ..none })))
            .chain(self.tables.iter().map(|pattern| (pattern, Hidden { tables: one(pattern), ..none })))
            .chain(self.columns.iter().map(|pattern| (pattern, Hidden { columns: one(pattern), ..none })));
        let hides_nothing = |hidden: &Hidden| {
            let (mut names, (tables, columns)) = (Vec::new(), hidden.by_table_names(document));
            let hidden = &Hidden { tables: &tables, columns: &columns, ..*hidden };
            document
                .connections
                .iter()
                .for_each(|connection| Secrets::default().gather(connection, hidden, &mut names));
            names.is_empty()
        };
        singles.filter(|(_, hidden)| hides_nothing(hidden)).map(|(pattern, _)| pattern.clone()).collect()
    }

    /// The patterns for tables and for columns. One that names a model's class is repeated for the model's table.
    fn by_table_names(&self, document: &Document) -> (Vec<String>, Vec<String>) {
        let tables = document.tables_by_id();
        let table_of = |class: &str| {
            let model = document.models.iter().find(|model| model.class_name == class)?;
            let own = model.tables.first().and_then(|id| tables.get(&**id));
            own.map(|(connection, table)| format!("{}:{}", connection.name, connection.name_of(table)))
                .or(model.rails().view.clone())
        };
        let column_of = |pattern: &String| {
            pattern.rsplit_once('.').and_then(|(class, column)| Some(format!("{}.{column}", table_of(class)?)))
        };
        (
            self.tables.iter().filter_map(|class| table_of(class)).chain(self.tables.to_vec()).collect(),
            self.columns.iter().filter_map(column_of).chain(self.columns.to_vec()).collect(),
        )
    }

    fn database(&self, name: &str) -> bool {
        self.databases.iter().any(|pattern| WildMatch::new(&casefold(pattern)).matches(&casefold(name)))
    }

    fn table(&self, connection: &Connection, name: &str) -> bool {
        let spellings = Spellings::new(connection, name);
        self.database(&connection.name) || self.tables.iter().any(|pattern| spellings.matches(pattern))
    }

    /// The patterns for one table's columns.
    fn columns_of(&self, connection: &Connection, name: &str) -> impl Fn(&str) -> bool + use<> {
        let spellings = Spellings::new(connection, name);
        let split = self.columns.iter().map(|pattern| pattern.rsplit_once('.').unwrap_or(("*", pattern)));
        let patterns: Vec<String> =
            split.filter(|(table, _)| spellings.matches(table)).map(|(_, column)| casefold(column).into()).collect();
        move |column| patterns.iter().any(|pattern| WildMatch::new(pattern).matches(&casefold(column)))
    }
}

/// What the patterns come to in one document.
#[derive(Default)]
struct Secrets {
    tables: FxHashSet<TableId>,
    /// For each table with hidden columns: its own name, and theirs.
    columns: FxHashMap<TableId, (Names, Names)>,
    all_columns: Names,
    models: FxHashSet<String>,
    /// The hidden names that no visible thing has too, and that may therefore stand nowhere.
    everywhere: Names,
    /// The names of hidden tables and views, which may stand in no SQL even if a column has the same.
    relations: Names,
    visible: Names,
}

impl Secrets {
    fn new(document: &Document, hidden: &Hidden) -> Self {
        let mut secrets = Self::default();
        let mut names: Vec<&str> = Vec::new();
        for connection in &document.connections {
            secrets.gather(connection, hidden, &mut names);
        }
        let (gone, shown): (Vec<&Model>, _) = document.models.iter().partition(|m| secrets.hides(m, document, hidden));
        for model in gone {
            secrets.models.insert(model.id.to_string());
            names.push(&model.class_name);
        }
        for model in shown {
            secrets.visible.insert(&model.class_name);
        }
        for name in names {
            if !secrets.visible.contains(name) {
                secrets.everywhere.insert(name);
            }
        }
        secrets
    }

    fn gather<'a>(&mut self, connection: &'a Connection, hidden: &Hidden, names: &mut Vec<&'a str>) {
        if hidden.database(&connection.name) {
            names.push(&connection.name);
        } else {
            self.visible.insert(&connection.name);
        }
        let rails = connection.rails();
        let partitions = connection.tables.iter().flat_map(|table| &table.rails().partitions).map(|p| &p.name);
        let others = rails.views.iter().map(|v| &v.name).chain(rails.virtual_tables.iter().map(|v| &v.name));
        for name in others.chain(&rails.unread).chain(partitions).filter(|name| hidden.table(connection, name)) {
            let name = name.rsplit('.').next().unwrap_or(name);
            names.push(name);
            self.relations.insert(name);
        }
        for table in &connection.tables {
            let name = connection.name_of(table);
            if hidden.table(connection, &name) {
                self.tables.insert(table.id.clone());
                names.push(&table.name);
                if !hidden.database(&connection.name) {
                    self.relations.insert(&table.name);
                }
                continue;
            }
            self.visible.insert(&table.name);
            let is_hidden = hidden.columns_of(connection, &name);
            for column in &table.columns {
                if is_hidden(&column.name) {
                    let (own, columns) = self.columns.entry(table.id.clone()).or_default();
                    own.insert(&table.name);
                    columns.insert(&column.name);
                    self.all_columns.insert(&column.name);
                    names.push(&column.name);
                } else {
                    self.visible.insert(&column.name);
                }
            }
        }
    }

    fn hides(&self, model: &Model, document: &Document, hidden: &Hidden) -> bool {
        let rails = model.rails();
        let named = |connection: &Connection| {
            rails.database.as_ref().is_none_or(|database| *database == connection.name)
                && rails.view.iter().chain(&rails.table_name).any(|name| hidden.table(connection, name))
        };
        model.tables.iter().any(|table| self.tables.contains(table))
            || rails.database.as_ref().is_some_and(|database| hidden.database(database))
            || document.connections.iter().any(named)
    }

    fn column(&self, table: &TableId, column: &str) -> bool {
        self.columns.get(table).is_some_and(|(_, columns)| columns.contains(column))
    }

    /// Whether text that belongs to `table` gives a hidden name away.
    fn told_in(&self, table: Option<&TableId>, text: &str) -> bool {
        self.everywhere.occur_in(text, &self.visible)
            || table.and_then(|table| self.columns.get(table)).is_some_and(|(_, own)| own.occur_in(text, &self.visible))
    }

    /// Whether text that may speak of any table gives a hidden name away.
    fn told(&self, text: &str) -> bool {
        let occur = |names: &Names| names.occur_in(text, &self.visible);
        occur(&self.everywhere)
            || occur(&self.relations)
            || (occur(&self.all_columns)
                && self.columns.values().any(|(table, columns)| occur(table) && occur(columns)))
    }
}

impl Document {
    /// The document must be finished afterwards, since its links are now out of date.
    pub(crate) fn hide(&mut self, hidden: &Hidden) {
        let (tables, columns) = hidden.by_table_names(self);
        let hidden = &Hidden { tables: &tables, columns: &columns, ..*hidden };
        let secrets = Secrets::new(self, hidden);
        self.connections.retain(|connection| !hidden.database(&connection.name));
        scrub::document(self, &secrets, hidden);
    }
}
