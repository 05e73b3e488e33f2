//! Goes through a `schema.rb`'s calls, and reads what only that file has.

use std::cell::OnceCell;

use itertools::Itertools;

use super::era::{self, Era};
use super::recovery::{self, Damaged};
use super::versions;
use crate::app::{Adapter, App, Version};
use crate::catalog::{Action, Cause, Damage, Definition, Kind, Operations, Position, Reason};
use crate::dump::conflicts::Conflict;
use crate::dump::script::Script;
use crate::dump::statements::{self, Arguments, Context, Statement, TableBlock, Understood};
use crate::error::Result;
use crate::limits::NAME_BYTES;
use crate::ruby::{self, Block, Call, Expr, Node};
use crate::sql::{self, Engine, Name};
use crate::text::{clip, newlines};

/// A `schema.rb`'s operations, and what they were read as.
pub(in crate::dump) struct Schema {
    pub operations: Operations,
    pub engine: Option<Engine>,
    pub rules: Version,
}

struct Reader<'a> {
    context: &'a Context<'a>,
    source: &'a str,
    /// The source's, once something needs them.
    lines: OnceCell<Vec<&'a str>>,
    start: &'a Position,
    operations: Operations,
    /// Whether a `define` block or a table has been met.
    is_defined: bool,
    /// The table that was last created.
    last_table: Option<Name>,
}

pub(in crate::dump) fn read(
    text: &str,
    start: &Position,
    conflicts: &[Conflict],
    app: &App,
    adapter: Adapter,
) -> Result<Schema> {
    let program = conflicts.is_empty().then(|| ruby::parse_schema(text)).transpose()?;
    let mut damaged = Vec::new();
    let nodes = match program {
        Some(program) if program.error.is_none() => program.statements,
        program => recovery::statements(text, conflicts, program.and_then(|program| program.error), &mut damaged)?,
    };
    let engine = era::signs(&nodes).engine(adapter);
    let Era { rules, stated } = Era::of(text, app.gems.rails_version());
    let mut reader = Reader {
        context: &Context { engine, config: &app.config, rules, states_rules: stated },
        source: text,
        lines: OnceCell::new(),
        start,
        operations: Operations::default(),
        is_defined: false,
        last_table: None,
    };
    reader.undumped_tables();
    reader.statements(&nodes);
    if !reader.is_defined && damaged.is_empty() && conflicts.is_empty() {
        damaged.push(Damaged { line: 1, damage: Damage::NoSchema, table: None });
    }
    for Damaged { line, damage, table } in damaged {
        reader.lose(line, table.as_deref(), Cause::Damage(damage));
    }
    if let Some(version) = versions::given(text) {
        reader.push(1, Action::AssumeMigratedUpTo(version));
    }
    reader.push(1, Action::RecordVersions(versions::listed(text)));
    Ok(Schema { operations: reader.operations, engine, rules })
}

impl Reader<'_> {
    fn push(&mut self, line: u32, action: Action) {
        self.operations.push(self.start.on_line(line), action);
    }

    fn lose(&mut self, line: u32, table: Option<&str>, cause: Cause) {
        self.push(line, Action::Unread { table: table.map(|written| self.context.table_name(written)), cause });
    }

    /// Rails writes a comment for a table that has a type which it does not know, with the error on the next line.
    fn undumped_tables(&mut self) {
        let mut line = 1;
        let mut counted = 0;
        for at in memchr::memmem::find_iter(self.source.as_bytes(), "\n# Could not dump table \"") {
            line += newlines(&self.source.as_bytes()[counted..=at]);
            counted = at + 1;
            let mut lines = self.source[counted..].lines();
            let written = lines.next().and_then(|line| line.split('"').nth(1)).unwrap_or_default();
            let table = self.context.name(&clip(written, NAME_BYTES));
            let why = lines.next().and_then(|line| line.strip_prefix('#')).map(|why| why.trim().into());
            self.push(line, Action::Unread { table: Some(table.clone()), cause: Cause::NotDumped { table, why } });
        }
    }

    fn statements(&mut self, nodes: &[Node]) {
        for node in nodes {
            let understood = match &node.expr {
                _ if self.operations.is_full() => return,
                Expr::Call(call) if call.receiver.is_some() => self.chained_call(call, node.line),
                Expr::Call(call) => self.call(call, node.line),
                Expr::Sequence(inner) => {
                    self.statements(inner);
                    Ok(())
                }
                _ => Err(Reason::NotACall),
            };
            if let Err(reason) = understood {
                self.lose_statement(node, &reason);
            }
        }
    }

    /// Reports a statement once for each table that it would create or add to.
    fn lose_statement(&mut self, node: &Node, reason: &Reason) {
        let mut tables = Vec::new();
        Node::each_call(std::slice::from_ref(node), &mut |call, _| {
            let name = call.arguments.first().and_then(|name| name.expr.text()).filter(|name| name.len() <= NAME_BYTES);
            tables.extend(name.filter(|_| call.method == "create_table" || call.method.starts_with("add_")));
        });
        if tables.is_empty() {
            self.lose(node.line, None, Cause::Statement(reason.clone()));
        }
        for table in tables {
            self.lose(node.line, Some(table), Cause::Statement(reason.clone()));
        }
    }

    fn call(&mut self, call: &Call, line: u32) -> Understood {
        if matches!(&*call.method, "require" | "require_relative") {
            return Ok(());
        }
        match statements::statement(self.context, &call.method, Arguments::of(call)?, line)? {
            // As with `create_hypertable`, a block may make a table of what is otherwise only a setting.
            Statement::Actions(none) if none.is_empty() && call.block.is_some() => return Err(Reason::NotACall),
            Statement::Actions(actions) => actions.into_iter().for_each(|action| self.push(line, action)),
            Statement::Sql { text, lines_below } => self.execute(text, line + lines_below)?,
            Statement::Table(mut table) => {
                if let Some(block) = &call.block {
                    read_block(&mut table, block)?;
                }
                self.track_last_table(&call.method, &mut table);
                self.push(line, table.finish());
            }
        }
        Ok(())
    }

    /// Rails 8.1 dumps a check that is not valid after its table, and names the table without its schema.
    fn track_last_table(&mut self, method: &str, table: &mut TableBlock) {
        match (method, &self.last_table) {
            ("create_table" | "create_join_table", _) => {
                self.is_defined = true;
                self.last_table = Some(table.name.clone());
            }
            ("add_check_constraint", Some(last)) if table.name.schema.is_none() && table.name.name == last.name => {
                table.name = last.clone();
            }
            _ => {}
        }
    }

    /// `ActiveRecord::Schema.define`, or hairtrigger's `create_trigger(…).on(…).after(…) do … end`.
    fn chained_call(&mut self, call: &Call, line: u32) -> Understood {
        let chain: Vec<&Call> = std::iter::successors(Some(call), |link| link.receiver.as_ref()?.expr.call()).collect();
        match (&*call.method, &call.block, &chain[..]) {
            ("define", Some(block), _) => {
                self.is_defined = true;
                self.statements(&block.body);
            }
            ("load_schema_migrations" | "verbose=", ..) => {}
            (_, Some(block), [links @ .., first]) if first.method == "create_trigger" => {
                let on = links.iter().find(|link| link.method == "on").ok_or(Reason::RunTimeName)?;
                let table = Some(self.context.table_name(Arguments::of(on)?.name(0)?));
                let name = Name::bare(Arguments::of(first)?.name(0).unwrap_or("trigger"));
                let trigger = Definition::new(Kind::Trigger, name, self.source_of(line, block.last_line));
                self.push(
                    line,
                    Action::Define { definition: Definition { table, ..trigger }.into(), or_replace: false },
                );
            }
            (method, ..) => return Err(Reason::unknown_method(method)),
        }
        Ok(())
    }

    /// Some lines, without their indentation.
    fn source_of(&self, first: u32, last: u32) -> String {
        let lines = self.lines.get_or_init(|| self.source.lines().map(str::trim).collect());
        lines.get((first as usize).saturating_sub(1)..last as usize).unwrap_or_default().iter().join("\n")
    }

    fn execute(&mut self, sql: String, line: u32) -> Understood {
        let text = &(sql + "\n;");
        let dialect = self.context.dialect();
        if sql::split(text, line, dialect).any(|piece| !piece.terminated) {
            return Err(Reason::OpenQuote);
        }
        Script { text, start: self.start.on_line(line), dialect, conflicts: &[] }.read_into(&mut self.operations);
        Ok(())
    }
}

/// A line that is not understood costs only itself.
fn read_block(table: &mut TableBlock, block: &Block) -> Understood {
    let variable = block.parameters.first().map(|parameter| &*parameter.name);
    let is_on_table = |call: &&Call| {
        call.block.is_none()
            && call.receiver_name().is_some_and(|name| variable.is_none_or(|variable| variable == name))
    };
    for node in &block.body {
        let call = node.expr.call().filter(is_on_table).ok_or(Reason::NotOnTheTable);
        if let Err(reason) = call.and_then(|call| table.call(&call.method, Arguments::of(call)?, node.line)) {
            table.skip(node.line, reason)?;
        }
    }
    Ok(())
}
