//! Compares two documents database by database, and notes what a reviewer should know beside the changes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::breaking::{self, Users};
use super::facts::{Fact, Item, Side};
use super::matching::{Difference, differences};
use super::{Action, Change, Diff, Object, Options, items};
use crate::document::{
    Category, Connection, Diagnostic, DiagnosticKind, Document, Model, Severity, SubjectType, Table,
};

/// Whether everything that the two sides hold could be compared.
pub(super) fn compare(documents: [&Document; 2], options: &Options, diff: &mut Diff) -> bool {
    let mut named: BTreeMap<Option<&str>, [Option<&Connection>; 2]> = BTreeMap::new();
    for (side, document) in documents.iter().enumerate() {
        let is_read = |c: &&Connection| c.rails().dump.is_some() || !c.tables.is_empty();
        for connection in document.connections.iter().filter(is_read) {
            // The primary database is the same one under any name.
            named.entry((!connection.rails().primary).then_some(&*connection.name)).or_default()[side] =
                Some(connection);
        }
    }
    let unread = new_problems(documents);
    let (users, base_models) = (Users::new(documents[1]), documents[0].models_by_table());
    let mut comparison =
        Comparison { options, users, base_models, unread: &unread, diff, database: None, is_whole: true };
    for (database, connections) in named {
        comparison.database = database;
        comparison.connections(connections);
    }
    let is_whole = comparison.is_whole && unread.iter().flatten().all(|problem| problem.rails().dangling);
    for (problems, label) in unread.iter().zip(&options.labels) {
        diff.notes.extend(problems.iter().map(|problem| super::located(label, problem)));
    }
    if options.models {
        let found = differences(documents.map(items::models), &|a, b| a == b);
        diff.changes.extend(found.iter().map(|difference| difference.change(None, None)));
    }
    is_whole
}

/// For each side, what could not be read of its dumps and is not the same on the other side.
fn new_problems(documents: [&Document; 2]) -> [Vec<&Diagnostic>; 2] {
    let problems = documents.map(|document| {
        let of_dump = |d: &&Diagnostic| matches!(d.subject.r#type, SubjectType::Connection | SubjectType::Table);
        let unread = |d: &&Diagnostic| {
            d.category == Category::Extraction
                && d.kind == DiagnosticKind::UnsupportedMetadata
                && d.severity != Severity::Info
        };
        document.diagnostics.iter().filter(of_dump).filter(unread).collect::<Vec<_>>()
    });
    let key = |d: &Diagnostic| (d.id.clone(), d.rails().statement.clone());
    [0, 1].map(|side| {
        let others: FxHashSet<_> = problems[1 - side].iter().map(|d| key(d)).collect();
        let is_unknown = |d: &&Diagnostic| d.rails().statement.is_none() && others.iter().any(|(id, _)| *id == d.id);
        problems[side].iter().copied().filter(|d| !others.contains(&key(d)) && !is_unknown(d)).collect()
    })
}

struct Comparison<'a> {
    options: &'a Options<'a>,
    users: Users,
    base_models: FxHashMap<&'a crate::document::TableId, Vec<&'a Model>>,
    unread: &'a [Vec<&'a Diagnostic>; 2],
    diff: &'a mut Diff,
    database: Option<&'a str>,
    is_whole: bool,
}

impl Comparison<'_> {
    fn connections(&mut self, connections: [Option<&Connection>; 2]) {
        let Some(either) = connections[1].or(connections[0]) else { return };
        let nothing =
            Connection { tables: Vec::new(), extensions: crate::document::Extensions::default(), ..either.clone() };
        let [base, target] = connections.map(|connection| connection.unwrap_or(&nothing));
        let sides = [Side { connection: base, other: target }, Side { connection: target, other: base }];
        let before = self.diff.changes.len();
        let database = |c: Option<&Connection>| {
            let item = |c: &Connection| {
                Item::named(
                    Object::Database,
                    &either.name,
                    vec![(
                        "driver",
                        Fact::text(c.driver.as_ref().map(|d| d.as_ref().replace("mariadb", "mysql")))
                            .unless(c.driver.is_none()),
                    )],
                )
            };
            c.map(item).into_iter().collect()
        };
        let own = self.database.take();
        self.objects(connections.map(database), target);
        self.database = own;
        self.objects(sides.map(items::others), target);
        self.tables(sides);
        if sides[0].is_across_formats() {
            self.note(
                "One side is a schema.rb and the other a structure.sql. What schema.rb cannot say is not compared: views, \
                 functions and triggers that no gem writes into it, other schemas, sequences, and a few type details."
                    .into(),
            );
        }
        let in_dump =
            |change: &Change| change.fields.is_empty() || change.fields.iter().any(|field| field.field != "model_enum");
        let has_changed = connections.iter().all(Option::is_some) && self.diff.changes[before..].iter().any(in_dump);
        self.migrations(base, target, has_changed);
    }

    fn note(&mut self, note: String) {
        if !self.diff.notes.contains(&note) {
            self.diff.notes.push(note);
        }
    }

    fn undecided(&mut self, object: Object, name: &str) {
        self.diff.undecided = true;
        self.note(format!(
            "The {} {name} is not found, and may be in a statement that could not be read.",
            object.noun()
        ));
    }

    fn migrations(&mut self, base: &Connection, target: &Connection, has_changed: bool) {
        let (version, dump) =
            (crate::document::rails::migration_version, target.rails().dump.as_deref().unwrap_or_default());
        let known: FxHashSet<&str> = base.rails().migrations.iter().map(|path| version(path)).collect();
        let added: Vec<&String> =
            target.rails().migrations.iter().filter(|path| !known.contains(version(path))).collect();
        if added.is_empty() && has_changed && !target.rails().migrations.is_empty() {
            self.note(format!(
                "{dump} changed and no migration was added. That is how another branch's changes leak in."
            ));
        }
        if target.rails().pending_migrations().any(|pending| added.contains(&pending)) {
            self.note(format!(
                "A new migration is newer than {dump}, so what it does is not shown. Run `bin/rails db:migrate`."
            ));
        }
        let listed: FxHashSet<String> = self.diff.migrations.iter().cloned().collect();
        self.diff.migrations.extend(added.into_iter().filter(|path| !listed.contains(*path)).cloned());
    }

    fn differences<'b>(&self, items: [Vec<Item<'b>>; 2], connection: &Connection) -> Vec<Difference<'b>> {
        differences(items, &|a, b| (self.options.same_sql)(a, b, connection.driver.as_ref().map(AsRef::as_ref)))
    }

    fn objects(&mut self, items: [Vec<Item>; 2], connection: &Connection) {
        for difference in self.differences(items, connection) {
            let (breaking, used_by) = (breaking::of_object(&difference), self.users.of(&difference, None));
            self.diff.changes.push(Change { breaking, used_by, ..difference.change(self.database, None) });
        }
    }

    /// Whether one side has a new problem that may hide something in a table or a database.
    fn may_hide(&self, side: usize, id: &str) -> bool {
        self.unread[side].iter().any(|problem| !problem.rails().dangling && problem.subject.id.as_deref() == Some(id))
    }

    fn tables(&mut self, sides: [Side; 2]) {
        let mut named: BTreeMap<String, [Option<&Arc<Table>>; 2]> = BTreeMap::new();
        for (position, side) in sides.iter().enumerate() {
            for table in &side.connection.tables {
                named.entry(side.connection.name_of(table).into()).or_default()[position] = Some(table);
            }
        }
        // Before Rails 8, schema.rb shows a partition as a table.
        let all_tables = sides.iter().flat_map(|side| &side.connection.tables);
        let partitions: BTreeSet<&String> =
            all_tables.flat_map(|table| &table.rails().partitions).map(|p| &p.name).collect();
        let ruby_schemas: Option<BTreeSet<_>> =
            sides[0].only_ruby().map(|ruby| ruby.tables.iter().map(|table| &table.schema).collect());
        for name in sides.iter().flat_map(|side| &side.connection.rails().unread) {
            self.diff.undecided |= matches!(named.remove(name), Some([Some(_), None]));
            self.is_whole = false;
            self.note(format!("The table {name} could not be read, so it is not compared."));
        }
        for (name, tables) in named {
            match tables {
                [Some(base), Some(target)] if Arc::ptr_eq(base, target) => {}
                [Some(base), Some(target)] => self.table(sides, [base, target], &name),
                [Some(only), None] | [None, Some(only)] => {
                    let lacking = usize::from(tables[1].is_none());
                    let is_unsaid =
                        only.schema.is_some() && ruby_schemas.as_ref().is_some_and(|said| !said.contains(&only.schema));
                    if lacking == 1 && self.may_hide(lacking, &sides[lacking].connection.id) {
                        self.undecided(Object::Table, &name);
                    } else if !is_unsaid && !partitions.contains(&name) {
                        self.lone_table(sides[1 - lacking], only, lacking);
                    }
                }
                [None, None] => {}
            }
        }
    }

    fn lone_table(&mut self, side: Side, table: &Table, lacking: usize) {
        let mut items = [Vec::new(), Vec::new()];
        items[1 - lacking].push(items::table(side, table, None));
        self.objects(items, side.connection);
        if let Some(added) = self.diff.changes.last_mut().filter(|change| change.action == Action::Added) {
            let line = |item: &Item| match item.object {
                Object::Column => format!("{} {}", item.label(), item.definition()),
                Object::ForeignKey => format!("foreign key {} to {}", item.label(), item.definition()),
                object => crate::text::one_line(&format!(
                    "{} {} {}",
                    object.noun(),
                    item.name.as_deref().unwrap_or_default(),
                    item.definition()
                )),
            };
            added.contents = items::contents(side, table).iter().map(line).collect();
        }
    }

    fn table(&mut self, sides: [Side; 2], tables: [&Table; 2], name: &str) {
        let connection = sides[1].connection;
        self.objects([0, 1].map(|n| vec![items::table(sides[n], tables[n], Some(tables[1 - n]))]), connection);
        let models = self.base_models.get(&tables[0].id).cloned().unwrap_or_default();
        for difference in self.differences([0, 1].map(|n| items::contents(sides[n], tables[n])), connection) {
            if difference.action() == Action::Removed && tables[1].rails().partial && self.may_hide(1, &tables[1].id) {
                self.undecided(difference.item().object, &format!("{name}.{}", difference.item().label()));
                continue;
            }
            let breaking = breaking::in_table(&difference, connection, tables, &models);
            let used_by = self.users.of(&difference, Some(name));
            self.diff.changes.push(Change { breaking, used_by, ..difference.change(self.database, Some(name)) });
        }
    }
}
