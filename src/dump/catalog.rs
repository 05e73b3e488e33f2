//! What a database would hold after loading a dump. Both readers fill it, statement by statement.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::problem::{Loss, Problem};
use crate::document::rails::Spelling;
use crate::limits::COLUMNS;
use crate::sql::{self, Change, Dialect, Name, Rule, Statement, TableOptions, Target, Type};
use crate::text::numeric;

#[derive(Default)]
pub(super) struct Catalog {
    pub driver: Option<&'static str>,
    /// A table that was dropped or replaced stays here, and only `positions` forgets it.
    pub tables: Vec<Table>,
    pub positions: FxHashMap<Name, usize>,
    /// The table of each named index.
    index_tables: FxHashMap<Name, usize>,
    /// The tables that inherit directly from each.
    heirs: FxHashMap<usize, Vec<usize>>,
    pub views: BTreeMap<Name, View>,
    pub enums: BTreeMap<Name, (u32, Vec<String>)>,
    /// Each domain's base type, by the domain's name as a type.
    pub domains: FxHashMap<String, Type>,
    pub definitions: Vec<(u32, sql::Definition)>,
    pub extensions: BTreeSet<String>,
    pub schemas: BTreeSet<String>,
    pub search_path: Vec<String>,
    pub version: Option<String>,
    /// The Rails by whose rules a `schema.rb` is read.
    pub rules: Option<crate::app::Version>,
    /// Tables that exist, and of which nothing could be read.
    pub unread: BTreeSet<Name>,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub(super) struct Table {
    pub name: Name,
    pub line: u32,
    pub options: TableOptions,
    pub columns: Vec<Column>,
    pub indexes: Vec<(u32, sql::Index)>,
    pub constraints: Vec<(u32, sql::Constraint)>,
}

#[derive(Clone)]
pub(super) struct Column {
    pub line: u32,
    pub sql: sql::Column,
    pub spelling: Option<Box<Spelling>>,
    inherited: bool,
}

pub(super) struct View {
    pub line: u32,
    pub materialized: bool,
    pub query: String,
    pub indexes: Vec<(u32, sql::Index)>,
}

/// What a table that inherits gets of its parent's constraint.
fn inheritable(constraint: &sql::Constraint) -> Option<sql::Constraint> {
    let Rule::Check { expression, inherited: true } = &constraint.rule else { return None };
    let rule = Rule::Check { expression: expression.clone(), inherited: true };
    Some(sql::Constraint { not_valid: constraint.not_valid, ..sql::Constraint::new(constraint.name.clone(), rule) })
}

impl Table {
    fn column(&mut self, name: &str) -> Result<&mut sql::Column, String> {
        let found = self.columns.iter_mut().find(|column| column.sql.name == name);
        found.map(|column| &mut column.sql).ok_or_else(|| format!("The column {name} is not in the dump"))
    }

    fn constrain(&mut self, line: u32, constraint: sql::Constraint) {
        // A child's own copy of a check that it inherits is the same check.
        if !self.options.inherits.is_empty() && constraint.name.is_some() {
            self.constraints.retain(|(_, known)| known.name != constraint.name);
        }
        self.constraints.push((line, constraint));
    }

    pub(super) fn primary_key(&self) -> &[String] {
        let key = self.constraints.iter().find_map(|(_, constraint)| match &constraint.rule {
            Rule::PrimaryKey(columns) => Some(&columns[..]),
            _ => None,
        });
        key.unwrap_or_default()
    }

    pub(super) fn add_column(&mut self, line: u32, sql: sql::Column, spelling: Option<Spelling>) -> Result<(), String> {
        let mut column = Column { line, sql, spelling: spelling.map(Box::new), inherited: false };
        let is_full = self.columns.len() >= COLUMNS;
        match self.columns.iter_mut().find(|known| known.sql.name == column.sql.name) {
            Some(known) if known.inherited => {
                column.sql.not_null |= known.sql.not_null;
                column.sql.default = column.sql.default.or(known.sql.default.take());
                *known = column;
            }
            Some(known) => return Err(format!("The column {} is defined twice; the first is kept", known.sql.name)),
            None if is_full => return Err(format!("The columns past the limit of {COLUMNS} are not read")),
            None => self.columns.push(column),
        }
        Ok(())
    }
}

impl Catalog {
    pub(super) fn new(driver: Option<&'static str>) -> Self {
        Self { driver, ..Self::default() }
    }

    pub(super) fn dialect(&self) -> Option<Dialect> {
        Some(self.grammar()).filter(|dialect| *dialect != Dialect::Unknown)
    }

    /// The dialect to read and write SQL in.
    pub(super) fn grammar(&self) -> Dialect {
        Dialect::of_driver(self.driver)
    }

    pub(super) fn report(&mut self, mut problem: Problem) {
        problem.table = problem.table.map(|table| self.find(&table));
        self.problems.push(problem);
    }

    pub(super) fn is_damaged(&self) -> bool {
        self.problems.iter().any(|problem| problem.severity == crate::document::Severity::Error)
    }

    /// The full name of something new. The default schema is no schema.
    pub(super) fn place(&self, name: &Name) -> Name {
        let schema = name.schema.as_ref().or(self.search_path.first()).filter(|schema| *schema != "public");
        Name { schema: schema.cloned(), name: name.name.clone() }
    }

    /// The full name of a table or view that a statement refers to.
    pub(super) fn find(&self, name: &Name) -> Name {
        let placed = self.place(name);
        let exists = |name: &Name| self.positions.contains_key(name) || self.views.contains_key(name);
        if name.schema.is_some() || exists(&placed) {
            return placed;
        }
        let elsewhere =
            self.search_path.iter().map(|schema| self.place(&Name { schema: Some(schema.clone()), ..name.clone() }));
        let in_other_case = || {
            let tables = self.tables.iter().filter(|_| self.dialect() == Some(Dialect::Sqlite));
            tables.map(|table| &table.name).find(|table| table.name.eq_ignore_ascii_case(&name.name)).cloned()
        };
        elsewhere.into_iter().find(exists).or_else(in_other_case).unwrap_or(placed)
    }

    pub(super) fn table(&mut self, name: &Name) -> Option<&mut Table> {
        let position = *self.positions.get(&self.find(name))?;
        self.tables.get_mut(position)
    }

    pub(super) fn create_table(&mut self, name: &Name, mut options: TableOptions, line: u32) {
        let mut table = Table { name: self.place(name), line, ..Table::default() };
        for parent in options.inherits.iter_mut().chain(options.partition_of.as_mut().map(|(parent, _)| parent)) {
            *parent = self.find(parent);
        }
        for &position in options.inherits.iter().filter_map(|parent| self.positions.get(parent)) {
            self.heirs.entry(position).or_default().push(self.tables.len());
            let parent = &self.tables[position];
            for column in &parent.columns {
                if table.column(&column.sql.name).is_err() {
                    let sql = sql::Column { identity: None, comment: None, ..column.sql.clone() };
                    table.columns.push(Column { line, sql, spelling: column.spelling.clone(), inherited: true });
                }
            }
            for (_, constraint) in &parent.constraints {
                table.constraints.extend(inheritable(constraint).map(|copy| (line, copy)));
            }
        }
        table.options = options;
        self.positions.insert(table.name.clone(), self.tables.len());
        self.tables.push(table);
    }

    pub(super) fn apply(&mut self, statement: Statement, line: u32) {
        match statement {
            Statement::Table { name, options, changes } => {
                self.create_table(&name, *options, line);
                self.alter(&name, changes);
            }
            Statement::Alter { table, changes } => self.alter(&table, changes),
            Statement::View { name, materialized, query } => {
                // Dump tools write a stand-in first, some as a table.
                self.positions.remove(&self.place(&name));
                self.views.insert(self.place(&name), View { line, materialized, query, indexes: Vec::new() });
            }
            Statement::Enum { name, values } => _ = self.enums.insert(self.place(&name), (line, values)),
            Statement::Domain { name, base, sql } => {
                self.domains.insert(Type::name_text(&self.place(&name)), base);
                let definition = sql::Definition { kind: sql::DefinitionKind::Other, name, table: None, sql };
                self.apply(Statement::Definition(definition), line);
            }
            Statement::Definition(mut definition) => {
                definition.name =
                    if definition.table.is_some() { definition.name } else { self.place(&definition.name) };
                definition.table = definition.table.map(|table| self.find(&table));
                self.definitions.push((line, definition));
            }
            Statement::Comment { target, text } => self.comment(&target, text, line),
            Statement::Extension(name) => _ = self.extensions.insert(name),
            Statement::Schema(name) => self.schemas.extend((name != "public").then_some(name)),
            Statement::SearchPath(schemas) => self.search_path = schemas,
            Statement::Versions(versions) => {
                self.version =
                    versions.into_iter().chain(self.version.take()).max_by(|a, b| numeric(a).cmp(&numeric(b)));
            }
            Statement::DropTables(names) => {
                for name in &names {
                    self.positions.remove(&self.place(name));
                    self.views.remove(&self.place(name));
                }
            }
            Statement::DropIndex { name, table } => {
                let holder = || self.index_tables.get(&self.place(&name));
                if let Some(&position) = table.map_or_else(holder, |table| self.positions.get(&self.find(&table))) {
                    self.tables[position].indexes.retain(|(_, index)| index.name.as_ref() != Some(&name.name));
                }
            }
            Statement::Silent => {}
            Statement::Unreadable { table, reason } => {
                self.lose(
                    Problem::new(line, Loss::Anything, format!("A statement is not read: {reason}")).on(table.as_ref()),
                );
            }
        }
    }

    /// Reports a statement that was lost whole, and remembers its table if nothing else is known of that.
    pub(super) fn lose(&mut self, problem: Problem) {
        let table = problem.table.as_ref().map(|table| self.find(table));
        self.unread
            .extend(table.filter(|table| !self.positions.contains_key(table) && !self.views.contains_key(table)));
        self.report(problem);
    }

    pub(super) fn alter(&mut self, name: &Name, changes: impl IntoIterator<Item = (u32, Change)>) {
        let name = self.find(name);
        let position = self.positions.get(&name).copied();
        for (line, change) in changes {
            let result = match (position, self.views.get_mut(&name), change) {
                (Some(position), _, change) => self.change(position, line, change),
                (_, Some(view), Change::Index(index)) => {
                    view.indexes.push((line, *index));
                    Ok(())
                }
                (_, Some(_), _) | (.., Change::Drop(_) | Change::Default { sql: None, .. }) => Ok(()),
                _ if self.unread.contains(&name) => Ok(()),
                _ => {
                    let message = format!("A statement is about the table {name}, which the dump does not create");
                    self.report(Problem::dangling(line, Loss::Anything, message).on(Some(&name)));
                    Ok(())
                }
            };
            if let Err(message) = result {
                self.report(Problem::new(line, Loss::Anything, message).on(Some(&name)));
            }
        }
    }

    fn change(&mut self, position: usize, line: u32, mut change: Change) -> Result<(), String> {
        match &mut change {
            Change::Attach { partition: name, .. } | Change::Inherit(name) => *name = self.find(name),
            // The search path may be another by the end of the file, and a target may not exist yet.
            Change::Constraint(constraint) => {
                if let Rule::ForeignKey(key) = &mut constraint.rule {
                    key.table = self.find(&key.table);
                }
            }
            _ => {}
        }
        let table = &mut self.tables[position];
        match change {
            Change::Column(column) => table.add_column(line, *column, None)?,
            Change::Index(index) => {
                let name = index.name.clone().map(|name| Name { schema: table.name.schema.clone(), name });
                self.index_tables.extend(name.map(|name| (name, position)));
                table.indexes.push((line, *index));
            }
            Change::Constraint(constraint) => {
                let (mut heirs, mut reached) = (vec![position], BTreeSet::new());
                while let Some(heir) = heirs.pop() {
                    heirs.extend(self.heirs.get(&heir).into_iter().flatten().filter(|next| reached.insert(**next)));
                }
                for (heir, copy) in reached.into_iter().filter_map(|heir| Some((heir, inheritable(&constraint)?))) {
                    self.tables[heir].constrain(line, copy);
                }
                self.tables[position].constrain(line, *constraint);
            }
            Change::Default { column, sql } => table.column(&column)?.default = sql,
            Change::NotNull { column, required } => table.column(&column)?.not_null = required,
            Change::Identity { column, sql } => table.column(&column)?.identity = Some(sql),
            Change::Inherit(parent) => table.options.inherits.push(parent),
            Change::Attach { partition, bound } => {
                let parent = table.name.clone();
                if let Some(&position) = self.positions.get(&partition) {
                    self.tables[position].options.partition_of = Some((parent, bound));
                }
            }
            Change::Validate(name) => {
                let named = table.constraints.iter_mut().filter(|(_, known)| known.name.as_ref() == Some(&name));
                named.for_each(|(_, constraint)| constraint.not_valid = false);
            }
            Change::Drop(name) => {
                table.columns.retain(|column| column.sql.name != name);
                table.indexes.retain(|(_, index)| index.name.as_ref() != Some(&name));
                table.constraints.retain(|(_, constraint)| constraint.name.as_ref() != Some(&name));
            }
            Change::Unreadable(reason) => return Err(format!("A part of a table is not read: {reason}")),
        }
        Ok(())
    }

    fn comment(&mut self, target: &Target, text: Option<String>, line: u32) {
        match target {
            Target::Table(name) => {
                self.table(name).into_iter().for_each(|table| table.options.comment.clone_from(&text));
            }
            Target::Column(table, column) => match self.table(table).map(|table| table.column(column)) {
                Some(Ok(column)) => column.comment = text,
                Some(Err(message)) => self.report(Problem::dangling(line, Loss::Comment, message).on(Some(table))),
                None => {}
            },
            Target::Index(name) => {
                let Some(&position) = self.index_tables.get(&self.place(name)) else { return };
                let mut indexes = self.tables[position].indexes.iter_mut();
                if let Some((_, index)) = indexes.find(|(_, index)| index.name.as_ref() == Some(&name.name)) {
                    index.comment = text;
                }
            }
        }
    }
}
