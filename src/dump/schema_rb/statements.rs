//! The statements inside `define`.

use super::options::{Options, name_at};
use super::{Reader, Understood};
use crate::dump::problem::Loss;
use crate::dump::structure_sql;
use crate::ruby::{Call, Expr, Node};
use crate::sql::{self, Definition, DefinitionKind, Name, Statement};

impl Reader<'_> {
    pub(super) fn call(&mut self, call: &Call, line: u32) -> Understood {
        let (arguments, hash) = call.split();
        if call.receiver.is_some() {
            return self.chained_call(call, line);
        }
        let mut options = Options::of(hash)?;
        let first = || name_at(arguments, 0);
        let statement = match &*call.method {
            "create_table" | "create_join_table" | "change_table" => return self.table(call, options, line),
            "enable_extension" => Statement::Extension(self.name(first()?).name),
            "create_schema" => Statement::Schema(first()?.into()),
            "create_enum" => {
                let values = arguments.get(1).and_then(|values| values.expr.texts());
                Statement::Enum { name: self.name(first()?), values: values.ok_or("its values are not plain strings")? }
            }
            "create_view" => {
                let query = options.text("sql_definition")?.or_else(|| name_at(arguments, 1).ok().map(Into::into));
                let query = query.ok_or("the view's SQL is not in the dump")?.trim().trim_end_matches(';').into();
                let materialized =
                    options.take("materialized").is_some_and(|value| !matches!(value, Expr::Bool(false)));
                Statement::View { name: self.name(first()?), materialized, query }
            }
            "create_virtual_table" => {
                let (name, parts) = (first()?, arguments.get(2).and_then(|parts| parts.expr.texts()));
                let parts = parts.ok_or("its arguments are not plain strings")?.join(", ");
                let sql = format!("CREATE VIRTUAL TABLE {name} USING {} ({parts})", name_at(arguments, 1)?);
                Statement::Definition(Definition {
                    kind: DefinitionKind::VirtualTable,
                    name: Name::bare(name),
                    table: None,
                    sql,
                })
            }
            "create_function" | "create_trigger" | "create_aggregate" => {
                return self.execute(&options.text("sql_definition")?.ok_or("its SQL is not in the dump")?, line + 1);
            }
            "execute" => {
                return self.execute(sql_text(arguments.first()).ok_or("its SQL is only known at run time")?, line);
            }
            "require" | "require_relative" => Statement::Silent,
            method => {
                let Some(method) = method.strip_prefix("add_") else { return Err(format!("`{method}` is not known")) };
                let mut table = self.table_name(first()?);
                let own = self.last_table.as_ref().filter(|last| last.name == table.name && table.schema.is_none());
                if let Some(own) = own.filter(|_| method == "check_constraint") {
                    table = own.clone();
                }
                return self.table_call(&table, method, &arguments[1..], options, line);
            }
        };
        self.catalog.apply(statement, line);
        self.report_unread(options, None, line);
        Ok(())
    }

    pub(super) fn report_unread(&mut self, options: Options, table: Option<&Name>, line: u32) {
        for key in options.unread() {
            self.report(line, Loss::Anything, table, format!("The option `{key}:` is not known, and is left out"));
        }
    }

    /// `ActiveRecord::Schema.define`, or hairtrigger's `create_trigger(…).on(…).after(…) do … end`.
    fn chained_call(&mut self, call: &Call, line: u32) -> Understood {
        let mut chain = std::iter::successors(Some(call), |link| link.receiver.as_ref()?.expr.call());
        let start = chain.clone().last().unwrap_or(call);
        match (&*call.method, &call.block) {
            ("define", Some(block)) => {
                self.is_defined = true;
                block.body.iter().for_each(|statement| self.statement(statement));
            }
            ("load_schema_migrations" | "verbose=", _) => {}
            (_, Some(block)) if start.method == "create_trigger" => {
                let table = chain.find(|link| link.method == "on").ok_or("the trigger has no table")?;
                let table = Some(self.table_name(name_at(&table.arguments, 0)?));
                let lines = self.source.lines().skip(line as usize - 1).take((block.last_line - line) as usize + 1);
                let sql = lines.map(str::trim).collect::<Vec<_>>().join("\n");
                let name = Name::bare(name_at(&start.arguments, 0).unwrap_or("trigger"));
                self.catalog
                    .apply(Statement::Definition(Definition { kind: DefinitionKind::Trigger, name, table, sql }), line);
            }
            (method, _) => return Err(format!("`{method}` is not known")),
        }
        Ok(())
    }

    fn execute(&mut self, text: &str, line: u32) -> Understood {
        let text = format!("{text}\n;");
        if sql::split(&text, line, self.catalog.grammar()).any(|piece| !piece.terminated) {
            return Err("its SQL has a quote that is not closed".into());
        }
        structure_sql::load(&mut self.catalog, &text, line, &[]);
        Ok(())
    }
}

/// A string, also under the methods that only tidy its layout.
fn sql_text(node: Option<&Node>) -> Option<&str> {
    match &node?.expr {
        Expr::Call(call) if matches!(&*call.method, "squish" | "strip" | "strip_heredoc") => {
            sql_text(call.receiver.as_ref())
        }
        other => other.text(),
    }
}
