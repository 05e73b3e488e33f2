//! The settings in `config/` that change what a dump or a model means.

use std::sync::Arc;

use super::{DumpFormat, Files, Inflector, Unread, fingerprint};
use crate::ruby::{self, Call, Expr, Node};

/// A file is parsed only if one of these stands outside its comments.
const WORDS: [&str; 7] = [
    "schema_format",
    "table_name_prefix",
    "table_name_suffix",
    "table_names",
    "inflections",
    "datetime_type",
    "ignore_tables",
];

pub(crate) struct Config {
    pub schema_format: Option<DumpFormat>,
    pub table_name_prefix: String,
    pub table_name_suffix: String,
    pub pluralize_table_names: bool,
    /// On PostgreSQL, `t.datetime` is a `timestamptz`.
    pub datetime_has_zone: bool,
    pub ignores_tables: bool,
    pub inflector: Inflector,

    /// Changes when any of the above may.
    pub fingerprint: u64,
}

struct Settings {
    statements: Vec<Node>,

    fingerprint: u64,
}

fn parse(text: &str) -> crate::error::Result<Option<Settings>> {
    let in_code = |word: &str| {
        let line_before = |at: usize| text[..at].rsplit('\n').next().unwrap_or_default();
        memchr::memmem::find_iter(text.as_bytes(), word).any(|at| !line_before(at).trim_start().starts_with('#'))
    };
    if !WORDS.into_iter().any(in_code) {
        return Ok(None);
    }
    let statements = ruby::parse_classes(text, |_| false)?.statements;
    Ok(Some(Settings { statements, fingerprint: fingerprint(&text) }))
}

impl Config {
    pub(super) fn read(files: &Files, unread: &mut Vec<Unread>) -> Self {
        let mut config = Self {
            schema_format: None,
            table_name_prefix: String::new(),
            table_name_suffix: String::new(),
            pluralize_table_names: true,
            datetime_has_zone: false,
            ignores_tables: false,
            inflector: Inflector::default(),

            fingerprint: 0,
        };
        // Weakest first: the other environments only speak where development, which writes the dumps, is silent.
        let (development, others): (Vec<_>, Vec<_>) =
            files.ruby_files("config/environments").into_iter().partition(|path| path.ends_with("/development.rb"));
        let own = ["config/environment.rb", "config/application.rb"].map(String::from);
        for path in others.into_iter().chain(own).chain(development).chain(files.ruby_files("config/initializers")) {
            let Ok(parsed): Result<Arc<Option<Settings>>, _> = files.parsed(&path, 0, parse) else { continue };
            let Some(settings) = &*parsed else { continue };
            config.fingerprint = fingerprint(&(config.fingerprint, settings.fingerprint));
            Node::each_call(&settings.statements, &mut |call, line| {
                let mut report = |line, what: &str| {
                    let message = format!("{what} is only known at run time, so names that depend on it may differ.");
                    unread.push(Unread { file: path.clone(), line, message, affects_table_names: true });
                };
                if call.method == "inflections" {
                    config.inflector.learn(call, &mut |line| report(line, "An inflection"));
                } else if config.set(call).is_none() {
                    report(line, &format!("The setting {}", call.method.trim_end_matches('=')));
                }
            });
        }
        config
    }

    /// Nothing if it is a setting that names tables, and its value cannot be read.
    fn set(&mut self, call: &Call) -> Option<()> {
        let value = call.arguments.first().map(|argument| &argument.expr);
        let text = value.and_then(default_text);
        let on_self = matches!(call.receiver, Some(Node { expr: Expr::Itself, .. }));
        let is_global = matches!(call.receiver_name(), Some("active_record" | "ActiveRecord::Base"));
        match &*call.method {
            "schema_format=" => self.schema_format = text.and_then(DumpFormat::parse),
            "table_name_prefix=" if is_global => self.table_name_prefix = text?.into(),
            "table_name_suffix=" if is_global => self.table_name_suffix = text?.into(),
            "pluralize_table_names=" if is_global || on_self => {
                self.pluralize_table_names = !matches!(value, Some(Expr::Bool(false)));
            }
            "datetime_type=" => self.datetime_has_zone = text == Some("timestamptz"),
            method => {
                self.ignores_tables |=
                    method.contains("ignore_tables") || call.receiver_name() == Some("ignore_tables");
            }
        }
        Some(())
    }
}

/// The value that a setting has when no environment variable overrides it.
fn default_text(expr: &Expr) -> Option<&str> {
    let Some(call) = expr.call() else { return expr.text() };
    let block = call.block.as_ref().and_then(|block| block.body.last());
    let fallback = match &*call.method {
        "to_sym" | "to_s" | "freeze" => call.receiver.as_ref(),
        "fetch" if call.receiver_name() == Some("ENV") => call.arguments.get(1).or(block),
        "||" => call.arguments.first(),
        _ => None,
    };
    default_text(&fallback?.expr)
}
