//! Models in a migration: the rows that they write, and the connection that they lend.

use super::state::{Reader, Receiver};
use crate::migrations::command::Command;
use crate::migrations::gap::{Reach, Unfollowed};
use crate::migrations::risks::Emptied;
use crate::migrations::step::Write;
use crate::ruby::tree::Expr;
use crate::ruby::{Body, Evaluator, Frame, FullName, Message, Value, demodulize};
use crate::sql::{self, Dialect, Name, Pairing};
use crate::text::words;

/// A model's relation, or one of its records.
#[derive(Default)]
struct Rows {
    table: Option<Name>,
    /// The model, as long as nothing has narrowed them down.
    all_of: Option<FullName>,
}

/// These give rows of the same table.
const NARROWING: [&str; 24] = [
    "all",
    "distinct",
    "eager_load",
    "find",
    "find_by!",
    "from",
    "group",
    "in_batches",
    "includes",
    "joins",
    "left_joins",
    "left_outer_joins",
    "limit",
    "lock",
    "merge",
    "not",
    "or",
    "order",
    "preload",
    "reorder",
    "unscope",
    "unscoped",
    "where",
    "with_deleted",
];
/// Those of them that leave out no row.
const KEEPING_ALL: [&str; 3] = ["all", "in_batches", "unscoped"];
/// What the source of a model says if `delete_all` or `destroy_all` may leave some of its rows.
const SPARING_ROWS: [&str; 8] = [
    "default_scope",
    "paranoi",
    "tenant",
    "before_destroy",
    "around_destroy",
    "restrict_with_error",
    "def destroy",
    "def delete",
];
const ITERATING: [&str; 7] =
    ["each", "each_record", "each_with_index", "find_each", "find_in_batches", "in_batches", "map"];
/// These write any number of rows.
const WRITING_ALL: [&str; 9] = [
    "counter_culture_fix_counts",
    "delete_all",
    "delete_by",
    "destroy_all",
    "destroy_by",
    "insert_all",
    "touch_all",
    "update_all",
    "upsert_all",
];
/// These write one, which counts in a loop. No other object has such a method.
const WRITING_ONE: [&str; 22] = [
    "create!",
    "decrement!",
    "decrement_counter",
    "destroy",
    "destroy!",
    "find_or_create_by",
    "find_or_create_by!",
    "increment!",
    "increment_counter",
    "reset_counters",
    "save",
    "save!",
    "toggle!",
    "touch",
    "update!",
    "update_attribute",
    "update_attributes",
    "update_attributes!",
    "update_column",
    "update_columns",
    "update_counters",
    "upsert",
];
/// The same, but hashes and files have these too.
const WRITING_ONE_OF_ROWS: [&str; 3] = ["create", "delete", "update"];

/// What a file that changes the schema would say.
const SCHEMA_WORDS: [&str; 9] = [
    "create_table",
    "add_column",
    "add_index",
    "drop_table",
    "CREATE TABLE",
    "ALTER TABLE",
    "DROP TABLE",
    "CREATE INDEX",
    "CREATE VIEW",
];

fn is_base_class(name: &str) -> bool {
    matches!(name, "ActiveRecord::Base" | "ApplicationRecord")
}

impl Evaluator<'_, Reader<'_>> {
    /// A call on a model, on other code of the app's, or on something unknown.
    pub(super) fn rows_word(&mut self, receiver: &Value, message: &Message, frame: &Frame) -> Option<Value> {
        let table = match receiver {
            Value::Module(class) => {
                if let Some(answer) = self.class_level_word(class, message) {
                    return Some(answer);
                }
                self.table_of_model(class)
            }
            other => other.as_object::<Rows>().and_then(|rows| rows.table.clone()),
        };
        let is_rows = table.is_some() || receiver.as_object::<Rows>().is_some();
        let method = message.method;
        let all_of = match receiver {
            Value::Module(class) => Some(class.clone()),
            other => other.as_object::<Rows>().and_then(|rows| rows.all_of.clone()),
        };
        let rows = if is_rows {
            let keeps_all = KEEPING_ALL.contains(&method) && message.arguments.is_empty() && message.block.is_none();
            Value::object(Rows { table: table.clone(), all_of: all_of.clone().filter(|_| keeps_all) })
        } else {
            Value::Unknown
        };
        let writes_one = WRITING_ONE.contains(&method) || (is_rows && WRITING_ONE_OF_ROWS.contains(&method));
        // A few listed rows take no time.
        let lists_rows = matches!((method, message.argument(0)), ("insert_all" | "upsert_all", Value::Array(_)));
        // Without an id, a class updates each of its records.
        let updates_each = is_rows
            && matches!(
                (receiver, method, message.argument(0)),
                (Value::Module(_), "update" | "update!", Value::Hash(_))
            );
        let writes_all = (WRITING_ALL.contains(&method) && !lists_rows) || updates_each;
        if writes_all || ((writes_one || lists_rows) && self.vocabulary.row_loops > 0) {
            self.write_rows(table, all_of.as_ref(), message);
        } else if writes_one || lists_rows {
            self.vocabulary.migrator.write_few(table.as_ref());
            return None;
        } else if let Some(block) = message.block.as_ref().filter(|_| ITERATING.contains(&method)) {
            self.vocabulary.row_loops += 1;
            // A symbol is sent to each, which it cannot be to something unknown.
            let each = if is_rows {
                rows
            } else if block.text().is_some() {
                Value::object(Rows::default())
            } else {
                Value::Unknown
            };
            self.perhaps(|ruby| ruby.call_block(block, vec![each, Value::Unknown], frame));
            self.vocabulary.row_loops -= 1;
        } else if NARROWING.contains(&method) && message.block.is_none() {
            return Some(rows);
        } else {
            return None;
        }
        Some(Value::Unknown)
    }

    fn write_rows(&mut self, table: Option<Name>, all_of: Option<&FullName>, message: &Message) {
        let deletes_all = matches!(message.method, "delete_all" | "destroy_all")
            && message.arguments.is_empty()
            && all_of.is_some_and(|model| !self.may_spare_rows(model));
        let emptied = table.clone().filter(|_| deletes_all);
        let (manner, reader) = (self.manner(), &mut self.vocabulary);
        let context = reader.context(Receiver::Direct);
        if let Some(table) = table.as_ref().filter(|_| message.method == "update_all") {
            let pairings = assigned(message.argument(0), table, context.dialect());
            reader.migrator.check_written(table, &pairings, &reader.at, &context, manner);
        }
        reader.migrator.write(Write { table, columns: set_by(message) }, reader.at.clone(), &context, manner);
        if let Some(table) = emptied {
            reader.migrator.empty(&table, Emptied::Deleted, manner);
        }
    }

    /// By what it, its concerns or its superclasses say. Below a model that has a table, it has only its own type's rows.
    fn may_spare_rows(&mut self, model: &FullName) -> bool {
        let ancestors = self.namespaces.ancestors(model);
        let says_so = |Body { definition, scope }: Body| {
            let text = scope.file.program.slice(definition.span);
            SPARING_ROWS.iter().any(|word| text.contains(word))
        };
        ancestors.iter().chain([model]).any(|name| self.namespaces.bodies(name).into_iter().any(says_so))
            || ancestors.iter().any(|name| self.table_of_model(name).is_some())
    }

    fn class_level_word(&mut self, class: &FullName, message: &Message) -> Option<Value> {
        match message.method {
            "connection" | "lease_connection" if self.is_model(class) => return Some(Value::object(Receiver::Direct)),
            "with_connection" if self.is_model(class) => {
                return Some(self.call_closure(message.closure()?, None, vec![Value::object(Receiver::Direct)]));
            }
            "transaction" if self.is_model(class) => self.transaction(message.block.as_ref()),
            "table_name" => return Some(Value::string(&self.table_of_model(class)?.to_string())),
            "columns" | "column_names" => {
                let table = vec![Value::string(&self.table_of_model(class)?.to_string())];
                return self.ask(
                    Receiver::Direct,
                    &Command { arguments: table, ..Command::of(message, self.vocabulary.at.clone()) },
                );
            }
            // Its block is the body of a model.
            "new" if &**class == "Class" => return Some(Value::object(Rows::default())),
            "[]" if &**class == "Rake::Task" => self.vocabulary.lose_other_code("a Rake task"),
            // globalize, mobility and others give a model such methods.
            method if words_of(method).any(|word| word == "table") && is_a_change(method) => {
                self.vocabulary.lose_other_code(&format!("{class}.{method}"));
            }
            "new" | "call" | "run" | "perform_now" if !self.is_model(class) => {
                self.vocabulary.migrator.earlier.forget_rows();
                self.lose_if_it_changes_the_schema(class);
                return None;
            }
            _ => return None,
        }
        Some(Value::Unknown)
    }

    /// We do not follow the app's objects, so one whose file has schema statements could change what that names.
    fn lose_if_it_changes_the_schema(&mut self, class: &FullName) {
        for body in self.namespaces.bodies(class) {
            let text = body.scope.file.program.slice(body.definition.span);
            if SCHEMA_WORDS.iter().any(|word| text.contains(word)) {
                self.vocabulary.lose(Unfollowed::OtherCode(class.to_string()), Reach::of(words(text)));
            }
        }
    }

    fn is_model(&mut self, class: &FullName) -> bool {
        let mut lineage = vec![class.clone()];
        lineage.extend(self.namespaces.ancestors(class).iter().cloned());
        let has_base_as_superclass = |name: &FullName| {
            let superclass = self.namespaces.defining_body(name);
            let written = superclass.as_ref().and_then(|body| body.definition.superclass.as_ref());
            matches!(written.map(|node| &node.expr), Some(Expr::Constant(name)) if is_base_class(name.trim_start_matches("::")))
        };
        is_base_class(class) || lineage.iter().any(has_base_as_superclass) || self.table_of_model(class).is_some()
    }

    /// By its `table_name`, or else by its own name. Nothing unless the database has that table.
    fn table_of_model(&mut self, class: &FullName) -> Option<Name> {
        let (reader, bodies) = (&self.vocabulary, self.namespaces.bodies(class));
        let calls = bodies.iter().flat_map(|body| &body.definition.body).filter_map(|statement| statement.expr.call());
        let mut settings = calls.filter(|call| &*call.method == "table_name=");
        let (inflector, context) = (&reader.app.config.inflector, reader.context(Receiver::Direct));
        let name = match settings.next_back() {
            Some(setting) => context.name(setting.arguments.first()?.expr.text()?),
            // A module or a plain class is no model, whatever its name.
            None if !bodies.is_empty() && self.namespaces.defining_body(class).is_none() => return None,
            None => context.table_name(&inflector.pluralize(&inflector.underscore(demodulize(class)))),
        };
        reader.migrator.catalog.table(&name).map(|table| table.name.clone())
    }
}

/// The columns that a write may set. Where callbacks run, that is any.
fn set_by(message: &Message) -> Reach {
    match (message.method, message.argument(0)) {
        ("delete" | "delete_all" | "delete_by", _) => Reach::default(),
        ("update_all" | "update_column" | "update_columns", Value::Hash(pairs)) => {
            let columns: Option<Vec<&str>> = pairs.keys().map(Value::text).collect();
            columns.map_or(Reach::Anything, Reach::of)
        }
        ("update_all" | "update_column", other) => other.text().map_or(Reach::Anything, |text| Reach::of(words(text))),
        _ => Reach::Anything,
    }
}

/// The strings that `update_all` gives columns, in a hash or in SQL.
fn assigned(updates: &Value, table: &Name, dialect: Dialect) -> Vec<Pairing> {
    let pairing = |(column, string): (&Value, &Value)| {
        Some(Pairing { column: column.text()?.into(), string: string.text()?.into(), is_converted: true })
    };
    match updates {
        Value::Hash(pairs) => pairs.iter().filter_map(pairing).collect(),
        Value::Str(assignments) => sql::pairings(assignments, &table.name, dialect),
        _ => Vec::new(),
    }
}

fn words_of(method: &str) -> impl Iterator<Item = &str> {
    method.trim_end_matches('!').split('_')
}

fn is_a_change(method: &str) -> bool {
    matches!(words_of(method).next(), Some("create" | "drop" | "add" | "remove"))
}

impl Reader<'_> {
    pub(super) fn lose_other_code(&mut self, what: &str) {
        self.migrator.earlier.forget_rows();
        self.lose(Unfollowed::OtherCode(what.into()), Reach::Anything);
    }
}
