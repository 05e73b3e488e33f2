//! What an app's configuration and gems change about all its migrations.

use std::rc::Rc;
use std::sync::Arc;

use crate::app::App;
use crate::error::Result;
use crate::ruby::tree::{Call, Expr, Node, Program};
use crate::ruby::{self, File, Value};

pub(super) const MIGRATION: &str = "ActiveRecord::Migration";

/// A file is parsed only if it has one of these.
const WORDS: [&str; 4] = [MIGRATION, "class Migration", "primary_key_type", "safe_by_default"];

/// The statements that strong_migrations' `safe_by_default` and safe-pg-migrations carry out in a safe way.
const MADE_SAFE: [&str; 7] = [
    "add_index",
    "remove_index",
    "add_reference",
    "add_belongs_to",
    "add_foreign_key",
    "add_check_constraint",
    "change_column_null",
];

pub(super) struct Setup {
    /// They may reopen `ActiveRecord::Migration`, or define what it includes.
    pub files: Vec<Rc<File>>,
    /// The modules that it includes, as they are written.
    pub mixins: Vec<String>,
    /// Of `config.generators`, which the migrations of Active Storage and Action Text ask for.
    pub primary_key_type: Value,
    /// safe-pg-migrations runs every migration without one.
    pub has_transactions: bool,
    is_safe_by_default: bool,
}

struct Relevant(Option<Arc<Program>>);

fn parse(text: &str) -> Result<Relevant> {
    let is_relevant = WORDS.iter().any(|word| text.contains(word));
    Ok(Relevant(is_relevant.then(|| ruby::parse(text)).transpose()?.map(Arc::new)))
}

impl Setup {
    pub(super) fn of(app: &App) -> Self {
        let is_rewritten = app.gems.has("safe-pg-migrations");
        let mut setup = Self {
            files: Vec::new(),
            mixins: Vec::new(),
            primary_key_type: Value::Nil,
            has_transactions: !is_rewritten,
            is_safe_by_default: is_rewritten,
        };
        for path in std::iter::once("config/application.rb".into()).chain(app.files.ruby_files("config/initializers")) {
            let Some(program) = app.files.parsed(&path, 0, parse).ok().and_then(|found| found.0.clone()) else {
                continue;
            };
            Node::each_call(&program.statements, &mut |call| setup.take(call));
            setup.files.push(Rc::new(File { path: path.into(), program, gem: None }));
        }
        setup
    }

    fn take(&mut self, call: &Call) {
        if let Some(written) = call.keyword("primary_key_type") {
            self.primary_key_type = written.text().map_or(Value::Unknown, Value::symbol);
        }
        let arguments = || call.arguments.iter().map(|argument| &argument.expr);
        match (call.receiver_constant(), &*call.method) {
            (Some("StrongMigrations"), "safe_by_default=") => {
                self.is_safe_by_default |= arguments().any(|value| matches!(value, Expr::Bool(true)));
            }
            (Some(class), "include" | "prepend" | "send") if class.starts_with(MIGRATION) => {
                let name =
                    |module: &Expr| if let Expr::Constant(name) = module { Some(name.to_string()) } else { None };
                self.mixins.extend(arguments().filter_map(name));
            }
            _ => {}
        }
    }

    pub(super) fn makes_safe(&self, statement: &str) -> bool {
        self.is_safe_by_default && MADE_SAFE.contains(&statement)
    }
}

/// `Rails.configuration`, and then its `generators`.
struct Generators;

/// The way from `Rails.configuration` to `generators.options[:active_record][:primary_key_type]`.
pub(super) fn generators_word(setup: &Setup, receiver: &Value, method: &str) -> Option<Value> {
    let is_rails = matches!(receiver, Value::Module(name) if &**name == "Rails");
    if is_rails && method == "configuration" {
        return Some(Value::object(Generators));
    }
    receiver.as_object::<Generators>()?;
    let hash = |key: &str, value| Value::Hash([(Value::symbol(key), value)].into_iter().collect());
    Some(match method {
        "generators" => receiver.clone(),
        "orm" => Value::symbol("active_record"),
        "options" => hash("active_record", hash("primary_key_type", setup.primary_key_type.clone())),
        _ => Value::Unknown,
    })
}
