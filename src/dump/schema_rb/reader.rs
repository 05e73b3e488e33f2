//! The evaluator's vocabulary for a `schema.rb`: Rails' schema statements, and what only that file has.
//!
//! A call that is understood gives `nil`. A statement whose value is unknown was not, and is reported as it ends.

use super::triggers::Trigger;
use crate::catalog::{Action, Cause, Operations, Position, Reason};
use crate::dump::script::Script;
use crate::dump::statements::{self, Arguments, Context, Statement, TableBlock, Understood};
use crate::limits::NAME_BYTES;
use crate::ruby::tree::{Expr, Node, Span};
use crate::ruby::{Evaluator, Frame, Inflector, Message, Value, Vocabulary};
use crate::sql::{self, Name};

/// The `t` of a table's block.
struct TableParameter;

struct OpenTable<'a> {
    block: TableBlock<'a>,
    /// The limit that it has passed, after which no more of it is read.
    outcome: Understood,
}

pub(super) struct Reader<'a> {
    context: &'a Context<'a>,
    start: &'a Position,
    pub operations: Operations,
    /// Whether a `define` block or a table has been met.
    pub is_defined: bool,
    /// The table that was last created.
    last_table: Option<Name>,
    open_table: Option<OpenTable<'a>>,
    /// The last call that was not understood, and why.
    failure: Option<(Span, Reason)>,
}

impl Vocabulary for Reader<'_> {
    fn inflector(&self) -> &Inflector {
        &self.context.config.inflector
    }

    fn answer(ruby: &mut Evaluator<Self>, receiver: &Value, message: &mut Message, frame: &Frame) -> Option<Value> {
        receiver.as_object::<TableParameter>()?;
        let may_run = !ruby.is_conditional() && message.block.is_none();
        let table = ruby.vocabulary.open_table.as_mut().filter(|table| may_run && table.outcome.is_ok());
        let Some(table) = table else { return Some(Value::Unknown) };
        let understood =
            Arguments::of(message).and_then(|given| table.block.call(message.method, given, frame.line(message.span)));
        Some(ruby.vocabulary.value_of(understood.map(|()| Value::Nil), message.span))
    }

    fn answer_missing(
        ruby: &mut Evaluator<Self>,
        receiver: &Value,
        message: &mut Message,
        frame: &Frame,
    ) -> Option<Value> {
        if message.method == "BigDecimal" {
            return Some(message.argument(0).clone());
        }
        if ruby.is_conditional() || ruby.vocabulary.open_table.is_some() || ruby.vocabulary.operations.is_full() {
            return None;
        }
        let understood = if *receiver == frame.this {
            ruby.statement_call(message, frame)
        } else {
            ruby.chained_call(receiver, message, frame)
        };
        // A block that is not understood may still change the variables around it.
        let value = ruby.vocabulary.value_of(understood, message.span);
        Some(value).filter(Value::is_known)
    }

    /// What stands under a condition is reported with the statement that holds the condition.
    fn after_statement(ruby: &mut Evaluator<Self>, statement: &Node, value: &Value, frame: &Frame) {
        let is_unfinished = value.as_object::<Trigger>().is_some();
        let is_harmless = matches!(statement.expr, Expr::AssignConstant { .. } | Expr::Sequence(_));
        if (value.is_known() && !is_unfinished) || is_harmless || ruby.is_conditional() {
            return;
        }
        let (reader, line) = (&mut ruby.vocabulary, frame.line(statement.span));
        let reason = reader.failure.take().filter(|(span, _)| *span == statement.span).map(|(_, reason)| reason);
        match &mut reader.open_table {
            Some(OpenTable { block, outcome: outcome @ Ok(()) }) => {
                *outcome = block.skip(line, reason.unwrap_or(Reason::NotOnTheTable));
            }
            Some(_) => {}
            None if is_unfinished => reader.lose_statement(statement, line, &Reason::NoSql),
            None => reader.lose_statement(statement, line, &reason.unwrap_or(Reason::NotACall)),
        }
    }
}

impl Evaluator<'_, Reader<'_>> {
    fn statement_call(&mut self, message: &Message, frame: &Frame) -> Understood<Value> {
        if matches!(message.method, "require" | "require_relative") {
            return Ok(Value::Nil);
        }
        if let Some(trigger) = Trigger::begun_by(message) {
            return Ok(Value::object(trigger));
        }
        let (reader, line) = (&mut self.vocabulary, frame.line(message.span));
        match statements::statement(reader.context, message.method, Arguments::of(message)?, line)? {
            // As with `create_hypertable`, a block may make a table of what is otherwise only a setting.
            Statement::Actions(none) if none.is_empty() && message.block.is_some() => return Err(Reason::NotACall),
            Statement::Actions(actions) => actions.into_iter().for_each(|action| reader.push(line, action)),
            Statement::Sql { text, lines_below } => reader.execute(text, line + lines_below)?,
            Statement::Table(block) => {
                reader.open_table = Some(OpenTable { block, outcome: Ok(()) });
                if let Some(closure) = message.closure() {
                    self.call_closure(closure, None, vec![Value::object(TableParameter)]);
                }
                self.vocabulary.close_table(message.method, line)?;
            }
        }
        Ok(Value::Nil)
    }

    /// `ActiveRecord::Schema.define`, or a link of hairtrigger's chain.
    fn chained_call(&mut self, receiver: &Value, message: &Message, frame: &Frame) -> Understood<Value> {
        let reader = &mut self.vocabulary;
        match (receiver.as_object::<Trigger>(), message.method, message.closure()) {
            (Some(trigger), _, None) => return trigger.after(message).map(Value::object),
            (Some(trigger), _, Some(body)) => {
                reader.push(frame.line(message.span), trigger.after(message)?.define(body, reader.context)?);
            }
            (None, "define", Some(block)) => {
                reader.is_defined = true;
                self.call_closure(block, None, Vec::new());
            }
            (None, "load_schema_migrations" | "verbose=", _) => {}
            (None, method, _) => return Err(Reason::unknown_method(method)),
        }
        Ok(Value::Nil)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(context: &'a Context<'a>, start: &'a Position) -> Self {
        let operations = Operations::default();
        Self { context, start, operations, is_defined: false, last_table: None, open_table: None, failure: None }
    }

    pub(super) fn push(&mut self, line: u32, action: Action) {
        self.operations.push(self.start.on_line(line), action);
    }

    pub(super) fn lose(&mut self, line: u32, table: Option<&str>, cause: Cause) {
        self.push(line, Action::Unread { table: table.map(|written| self.context.table_name(written)), cause });
    }

    fn value_of(&mut self, understood: Understood<Value>, span: Span) -> Value {
        understood.unwrap_or_else(|reason| {
            self.failure = Some((span, reason));
            Value::Unknown
        })
    }

    /// Reports a statement once for each table that it would create or add to.
    fn lose_statement(&mut self, statement: &Node, line: u32, reason: &Reason) {
        let mut tables = Vec::new();
        Node::each_call(std::slice::from_ref(statement), &mut |call| {
            let name = call.arguments.first().and_then(|name| name.expr.text()).filter(|name| name.len() <= NAME_BYTES);
            tables.extend(name.filter(|_| &*call.method == "create_table" || call.method.starts_with("add_")));
        });
        if tables.is_empty() {
            self.lose(line, None, Cause::Statement(reason.clone()));
        }
        for table in tables {
            self.lose(line, Some(table), Cause::Statement(reason.clone()));
        }
    }

    fn close_table(&mut self, method: &str, line: u32) -> Understood {
        let Some(OpenTable { block: mut table, outcome }) = self.open_table.take() else { return Ok(()) };
        outcome?;
        match (method, &self.last_table) {
            ("create_table" | "create_join_table", _) => {
                self.is_defined = true;
                self.last_table = Some(table.name.clone());
            }
            // Rails 8.1 dumps a check that is not valid after its table, and names the table without its schema.
            ("add_check_constraint", Some(last)) if table.name.schema.is_none() && table.name.name == last.name => {
                table.name = last.clone();
            }
            _ => {}
        }
        self.push(line, table.finish());
        Ok(())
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
