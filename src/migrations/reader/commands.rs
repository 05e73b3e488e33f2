//! Takes a command from its call to the migrator.

use super::state::{Order, Reader, Receiver, Rollback};
use super::{sql, sql_files};
use crate::app::Version;
use crate::catalog::Position;
use crate::document::RiskKind;
use crate::dump::statements::Statement;
use crate::migrations::command::Command;
use crate::migrations::gap::{Reach, Unfollowed};
use crate::migrations::risk::Finding;
use crate::migrations::statements::{self, Unmade};
use crate::migrations::step::Write;
use crate::migrations::subject::Subject;
use crate::ruby::{Evaluator, Value};
use crate::sql::Dialect;

impl Evaluator<'_, Reader<'_>> {
    pub(super) fn is_command(method: &str) -> bool {
        statements::is_statement(method) || sql::takes_sql(method) || sql_files::is_statement(method)
    }

    /// A command as the migration gives it, which may be inside `revert`.
    pub(super) fn give(&mut self, command: Command, receiver: Receiver) {
        let mut order = Order { command, receiver, manner: self.manner() };
        let reader = &mut self.vocabulary;
        // What only reads, or goes past the migration's own connection, is not recorded.
        if receiver == Receiver::Direct || (sql::takes_sql(&order.command.method) && order.command.method != "execute")
        {
            return self.carry_out(&order);
        }
        let is_on_postgres = reader.context(receiver).dialect() == Dialect::Postgres;
        order.manner.is_made_safe =
            is_on_postgres && !order.manner.is_assured && reader.loader.setup.makes_safe(&order.command.method);
        if reader.is_reverting {
            match inverse(order.command.clone(), reader.rules) {
                Ok(inverse) => order.command = inverse,
                Err(why) => return reader.raise_at(&order, why.message, None),
            }
        } else if reader.rollback == Rollback::Inverts
            && let Err(finding) = inverse(order.command.clone(), reader.rules)
        {
            let subject = reader.subject_of(&order);
            reader.migrator.report(finding, &order.command.at, subject, order.manner.is_assured);
        }
        self.carry_out_in_turn(order);
    }

    /// The block of `reversible` or `up_only`.
    pub(super) fn give_block(&mut self, command: Command) {
        self.carry_out_in_turn(Order { command, receiver: Receiver::Migration, manner: self.manner() });
    }

    pub(super) fn carry_out_in_turn(&mut self, order: Order) {
        match &mut self.vocabulary.recorded {
            Some(waiting) => waiting.push(order),
            None => self.carry_out(&order),
        }
    }

    fn carry_out(&mut self, order: &Order) {
        let method = &*order.command.method;
        if matches!(method, "reversible" | "up_only") {
            self.run_directed_block(&order.command);
        } else if sql::takes_sql(method) {
            self.vocabulary.execute(order);
        } else if sql_files::is_statement(method) {
            self.vocabulary.define_from_file(order);
        } else {
            self.schema_statement(order);
        }
    }

    fn schema_statement(&mut self, order: &Order) {
        let Order { command, receiver, manner } = order;
        let context = self.vocabulary.context(*receiver);
        let actions = match statements::statement(&context, &self.vocabulary.migrator.catalog, command) {
            Ok(Statement::Actions(actions)) => actions,
            Ok(Statement::Table(table)) => vec![self.fill_table(table, order)],
            Ok(Statement::Sql { text, .. }) => return self.vocabulary.run_sql(&text, order),
            Err(Unmade::Raises(failure)) => {
                return self.vocabulary.raise_at(order, failure.to_string(), failure.fix(context.config));
            }
            Err(Unmade::Unread(reason)) => {
                return self.vocabulary.migrator.lose(
                    command.at.clone(),
                    Unfollowed::Statement(reason),
                    command.reach(),
                );
            }
        };
        let migrator = &mut self.vocabulary.migrator;
        // The safe way starts with a commit.
        if manner.is_made_safe {
            migrator.commit();
        }
        // `change_column_null` first gives the rows that have none its fourth argument.
        if command.method == "change_column_null" && fills_nulls(&command.arguments) {
            let table = command.arguments[0].text().map(|name| context.table_name(name));
            // The value is fixed, so no column is copied.
            migrator.write(Write { table, columns: Reach::default() }, command.at.clone(), &context, *manner);
        }
        migrator.change(actions, &command.at, &context, *manner);
    }
}

fn fills_nulls(arguments: &[Value]) -> bool {
    matches!(arguments, [_, _, Value::Bool(false), value] if !value.is_nil())
}

/// The command that undoes one, or the finding that there is none.
fn inverse(command: Command, rules: Version) -> Result<Command, Finding> {
    let irreversible = |message, fix| Finding { kind: RiskKind::IrreversibleMigration, message, fix: Some(fix) };
    if !sql_files::is_statement(&command.method) {
        return statements::inverse(command, rules).map_err(|why| irreversible(why.to_string(), why.fix()));
    }
    let message = format!("`{}` cannot be rolled back without the version to go back to.", command.method);
    sql_files::inverse(command).ok_or_else(|| irreversible(message, "Give it `revert_to_version:`.".into()))
}

impl Reader<'_> {
    fn subject_of(&self, order: &Order) -> Subject {
        let mut names = order.command.names().into_iter().filter(|_| !sql::takes_sql(&order.command.method));
        let owner = names.next().map(|table| self.context(order.receiver).table_name(&table));
        Subject { owner, parts: names.collect() }
    }

    fn raise_at(&mut self, order: &Order, message: String, fix: Option<String>) {
        let (subject, at): (Subject, &Position) = (self.subject_of(order), &order.command.at);
        let finding = Finding { kind: RiskKind::FailingMigration, message, fix };
        let names: Vec<String> =
            subject.owner.iter().map(|table| table.name.clone()).chain(subject.parts.clone()).collect();
        self.migrator.raise(finding, at, subject, &names, order.manner);
    }
}
