//! Reads `schema.rb`, as Rails 3.2 to 8.2 dump it and as people edit it.

mod columns;
mod defaults;
mod era;
mod keys;
mod options;
mod recovery;
mod statements;
mod tables;
mod types;

use super::catalog::Catalog;
use super::conflicts::Conflict;
use super::problem::{Loss, Problem};
use crate::app::{App, Config};
use crate::error::Result;
use crate::ruby::{self, Expr, Node};
use crate::sql::{Dialect, Name};
use crate::text::{newlines, numeric};
use era::Era;

struct Reader<'a> {
    catalog: Catalog,
    config: &'a Config,
    era: Era,
    source: &'a str,
    /// Whether a `define` block has been met.
    is_defined: bool,
    /// The table that was last created; Rails 8.1 names it without its schema in what follows it.
    last_table: Option<Name>,
}

/// Why a statement or an option was not understood, as the end of a sentence.
type Understood<T = ()> = Result<T, String>;

pub(super) fn read(text: &str, conflicts: &[Conflict], app: &App, configured: Option<&'static str>) -> Result<Catalog> {
    let program = conflicts.is_empty().then(|| ruby::parse_schema(text)).transpose()?;
    let mut problems = Vec::new();
    let statements = match program {
        Some(program) if program.error.is_none() => program.statements,
        program => recovery::statements(text, conflicts, program.and_then(|program| program.error), &mut problems)?,
    };
    let catalog = Catalog::new(era::driver(&statements, configured));
    let era = Era::of(text, app.gems.rails_version());
    let mut reader = Reader { catalog, config: &app.config, era, source: text, is_defined: false, last_table: None };
    reader.undumped_tables();
    for statement in &statements {
        reader.statement(statement);
    }
    for problem in problems {
        let table = problem.table.as_ref().map(|table| reader.table_name(&table.name));
        reader.catalog.lose(problem.on(table.as_ref()));
    }
    let is_damaged = !conflicts.is_empty() || reader.catalog.is_damaged();
    if !reader.is_defined && reader.catalog.tables.is_empty() && !is_damaged {
        reader.catalog.report(Problem::damage(1, "The dump defines no schema. Run `bin/rails db:schema:dump`"));
    }
    (reader.catalog.version, reader.catalog.rules) = (version(text), Some(era.rules));
    Ok(reader.catalog)
}

/// The version that `define` is given, or the newest of those after `__END__`.
pub(super) fn version(text: &str) -> Option<String> {
    let is_version = |digits: &&str| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit() || b == b'_');
    let given = era::header(text).and_then(|header| crate::text::words(header.split_once("version")?.1).next());
    let listed =
        || text.split_once("\n__END__\n")?.1.lines().map(str::trim).filter(is_version).max_by_key(|v| numeric(v));
    given.filter(is_version).or_else(listed).map(|digits| digits.replace('_', ""))
}

impl Reader<'_> {
    /// A name with its schema, where the database has schemas.
    fn name(&self, written: &str) -> Name {
        let unquoted = |part: &str| part.trim_matches('"').to_owned();
        match written
            .split_once('.')
            .filter(|_| !matches!(self.catalog.dialect(), Some(Dialect::MySql | Dialect::Sqlite)))
        {
            Some((schema, name)) if !schema.is_empty() && !name.is_empty() => {
                Name { schema: Some(unquoted(schema)), name: unquoted(name) }
            }
            _ => Name::bare(written),
        }
    }

    /// The dumper takes the app's prefix and suffix off a table's name, and loading puts them back.
    fn table_name(&self, written: &str) -> Name {
        let name = self.name(written);
        Name { name: [&*self.config.table_name_prefix, &name.name, &self.config.table_name_suffix].concat(), ..name }
    }

    fn report(&mut self, line: u32, loss: Loss, table: Option<&Name>, message: String) {
        self.catalog.report(Problem::new(line, loss, message).on(table));
    }

    fn undumped_tables(&mut self) {
        let (mut line, mut counted) = (1, 0);
        for at in memchr::memmem::find_iter(self.source.as_bytes(), "\n# Could not dump table \"") {
            line += newlines(&self.source.as_bytes()[counted..=at]);
            counted = at + 1;
            let mut lines = self.source[at + 1..].lines();
            let table = self.name(lines.next().and_then(|line| line.split('"').nth(1)).unwrap_or_default());
            let cause =
                lines.next().and_then(|line| line.strip_prefix('#')).map(|cause| format!(" ({})", cause.trim()));
            let message = format!(
                "Rails could not dump the table {table}{}. A structure.sql can hold it",
                cause.unwrap_or_default()
            );
            self.catalog.lose(Problem::new(line, Loss::Anything, message).on(Some(&table)));
        }
    }

    fn statement(&mut self, node: &Node) {
        let understood = match &node.expr {
            Expr::Call(call) => self.call(call, node.line),
            Expr::Sequence(statements) => return statements.iter().for_each(|statement| self.statement(statement)),
            _ => Err("it is not a plain call".into()),
        };
        if let Err(reason) = understood {
            let mut tables = Vec::new();
            Node::each_call(std::slice::from_ref(node), &mut |call, _| {
                let on_table = call.method == "create_table" || call.method.starts_with("add_");
                tables.extend(call.arguments.first().and_then(|name| name.expr.text()).filter(|_| on_table));
            });
            let problem = || Problem::new(node.line, Loss::Anything, format!("A statement is not read: {reason}"));
            if tables.is_empty() {
                self.catalog.report(problem());
            }
            for table in tables {
                self.catalog.lose(problem().on(Some(&self.table_name(table))));
            }
        }
    }
}
