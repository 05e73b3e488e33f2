//! The statements that stand by themselves: Rails' own, and those that well-known gems dump.

use super::arguments::{Arguments, Options, Understood, Value};
use super::context::Context;
use super::table::{Creation, TableBlock};
use super::table_calls::ADDED;
use crate::catalog::{Action, Cause, Definition, Existing, Kind, Reason, View};
use crate::dump::ddl;
use crate::ruby::Value as Ruby;
use crate::sql::{Dialect, Name};

/// The TimescaleDB gems' statements that change how rows are stored and for how long, and no table's shape.
const TIMESCALE_SETTINGS: &[&str] = &[
    "create_hypertable",
    "enable_hypertable_compression",
    "add_hypertable_compression",
    "add_hypertable_compression_policy",
    "add_hypertable_reorder_policy",
    "add_hypertable_retention_policy",
    "create_retention_policy",
    "add_retention_policy",
    "add_continuous_aggregate_policy",
];

/// What a call comes to.
pub(crate) enum Statement<'a> {
    Actions(Vec<Action>),
    /// The calls of its block, if it has one, are still to be made on it.
    Table(TableBlock<'a>),
    /// SQL to run, which starts that many lines below the call.
    Sql {
        text: String,
        lines_below: u32,
    },
}

pub(crate) fn statement<'a>(
    context: &'a Context,
    method: &str,
    mut arguments: Arguments,
    line: u32,
) -> Understood<Statement<'a>> {
    let table = |name| TableBlock::new(context, context.table_name(name), line);
    let action = match method {
        // ClickHouse's adapter dumps a view as a table.
        "create_table" if arguments.options.is("view")? => clickhouse_view(context, &mut arguments)?,
        "create_table" if context.is_migration && arguments.options.is("temporary")? => {
            return Ok(Statement::Table(table(arguments.name(0)?).temporary()));
        }
        "create_table" => return create_table(table(arguments.name(0)?), arguments.options).map(Statement::Table),
        "create_join_table" => return create_join_table(context, arguments, line).map(Statement::Table),
        "change_table" => {
            let mut table = table(arguments.name(0)?);
            arguments.options.take("bulk");
            table.report_unread(arguments.options)?;
            return Ok(Statement::Table(table));
        }
        "execute" => {
            return Ok(Statement::Sql { text: arguments.sql(0).ok_or(Reason::RunTimeSql)?.into(), lines_below: 0 });
        }
        "create_function" | "create_trigger" | "create_aggregate" => {
            let text = arguments.options.text("sql_definition")?.ok_or(Reason::NoSql)?;
            return Ok(Statement::Sql { text, lines_below: 1 });
        }
        "enable_extension" => Action::CreateExtension(context.name(arguments.name(0)?).name),
        "create_schema" => Action::CreateSchema(arguments.name(0)?.into()),
        "create_enum" => {
            let values = arguments.value(1).and_then(Value::texts).ok_or(Reason::RunTimeValues)?;
            Action::CreateEnum { name: context.name(arguments.name(0)?), values }
        }
        "create_view" => create_view(context, &mut arguments)?,
        "create_continuous_aggregate" => {
            arguments.options.split_off(&["refresh_policies", "materialized_only", "finalized", "with_data"]);
            let query = arguments.sql(1).ok_or(Reason::RunTimeSql)?;
            Action::CreateView { name: context.name(arguments.name(0)?), view: view(query, true), if_not_exists: false }
        }
        "create_virtual_table" => create_virtual_table(&arguments)?,
        _ if TIMESCALE_SETTINGS.contains(&method) => return Ok(Statement::Actions(Vec::new())),
        _ => {
            let added = method.strip_prefix("add_").filter(|added| ADDED.contains(added));
            let added = added.ok_or_else(|| Reason::unknown_method(method))?;
            let mut table = table(arguments.name(0)?);
            table.add(added, arguments.without_first(), line)?;
            return Ok(Statement::Table(table));
        }
    };
    let unread =
        arguments.options.unread().map(|key| Action::Unread { table: None, cause: Cause::unknown_option(key) });
    Ok(Statement::Actions([action].into_iter().chain(unread).collect()))
}

fn create_table<'a>(mut table: TableBlock<'a>, mut options: Options) -> Understood<TableBlock<'a>> {
    // The query gives the table columns that no line of the block shows.
    if options.take("as").is_some() {
        return Err(Reason::BadValue("as"));
    }
    table.check_table_options(&mut options)?;
    table.creation = Some(creation(table.context, &mut options)?.into());
    table.implicit_primary_key(&mut options)?;
    table.report_unread(options)?;
    Ok(table)
}

fn create_join_table<'a>(context: &'a Context, arguments: Arguments, line: u32) -> Understood<TableBlock<'a>> {
    let sides = [arguments.name(0)?, arguments.name(1)?];
    let mut options = arguments.options;
    let mut table = TableBlock::new(context, context.join_table(sides, &mut options)?, line);
    let off = Ruby::Bool(false);
    let mut of_columns = Options::of(&[("null", &off), ("index", &off)]);
    of_columns.merge(options.nested("column_options")?.unwrap_or_default());
    options.split_off(&["id", "primary_key"]);
    table.check_table_options(&mut options)?;
    table.creation = Some(creation(context, &mut options)?.into());
    for side in sides {
        table.reference(&context.config.inflector.singularize(&context.name(side).name), of_columns.clone())?;
    }
    table.report_unread(options)?;
    Ok(table)
}

fn creation(context: &Context, options: &mut Options) -> Understood<Creation> {
    let written = options.text("options")?.map(|sql| ddl::table_options(&sql, context.dialect()));
    let mut table = written.transpose()?.unwrap_or_default();
    table.comment = options.text("comment")?.or(table.comment);
    table.charset = options.text("charset")?.or(table.charset);
    // Elsewhere, a collation here is the primary key's.
    if context.dialect() == Dialect::MySql {
        table.collation = options.text("collation")?.or(table.collation);
    }
    let force = options.take("force").filter(|force| force.flag() != Some(false));
    let existing = match force {
        Some(force) => Existing::Dropped { cascade: force.text() == Some("cascade") },
        None if options.is("if_not_exists")? => Existing::Kept,
        None => Existing::Conflicts,
    };
    Ok(Creation { options: table, existing, is_temporary: false })
}

fn view(query: &str, materialized: bool) -> View {
    View { materialized, query: query.trim().trim_end_matches(';').into() }
}

/// Scenic gives the SQL as an option, and older gems as an argument.
fn create_view(context: &Context, arguments: &mut Arguments) -> Understood<Action> {
    let query = arguments.options.read("sql_definition", Value::text)?.or(arguments.sql(1)).ok_or(Reason::NoSql)?;
    let materialized = arguments.options.take("materialized").is_some_and(|value| value.flag() != Some(false));
    Ok(Action::CreateView {
        name: context.name(arguments.name(0)?),
        view: view(query, materialized),
        if_not_exists: false,
    })
}

fn clickhouse_view(context: &Context, arguments: &mut Arguments) -> Understood<Action> {
    let query = arguments.options.read("as", Value::text)?.ok_or(Reason::NoSql)?;
    let materialized = arguments.options.is("materialized")?;
    arguments.options.split_off(&["to", "id", "options"]);
    Ok(Action::CreateView {
        name: context.table_name(arguments.name(0)?),
        view: view(query, materialized),
        if_not_exists: false,
    })
}

fn create_virtual_table(arguments: &Arguments) -> Understood<Action> {
    let (name, module) = (arguments.name(0)?, arguments.name(1)?);
    let parameters = arguments.value(2).and_then(Value::texts).ok_or(Reason::RunTimeValues)?.join(", ");
    let sql = format!("CREATE VIRTUAL TABLE {name} USING {module} ({parameters})");
    Ok(Action::Define {
        definition: Definition::new(Kind::VirtualTable, Name::bare(name), sql).into(),
        or_replace: false,
    })
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::app::{App, Files, Version};
    use crate::catalog::{Algorithm, AlterTable, Alteration, Change};
    use crate::ruby::tree::Span;
    use crate::ruby::{self, Evaluator, File, Inflector, Message, Namespaces, Scope, Vocabulary};
    use crate::sql::Engine;

    struct Literals<'a>(&'a Inflector);

    impl Vocabulary for Literals<'_> {
        fn inflector(&self) -> &Inflector {
            self.0
        }
    }

    fn table_action(source: &str) -> Understood<Action> {
        let files = Files::in_memory(&[]);
        let config = &App::read(&files).config;
        let (engine, rules) = (Some(Engine::Postgres), Version(8, 0));
        let context = Context { engine, config, rules, states_rules: true, running: rules, is_migration: false };
        let file = Rc::new(File { path: "a.rb".into(), program: ruby::parse(source).unwrap().into(), gem: None });
        let call = file.program.statements[0].expr.call().unwrap();
        let mut ruby = Evaluator::new(Literals(&config.inflector), Namespaces::default());
        let frame = ruby.frame(ruby::Value::Main, Scope::top(file.clone()));
        let message = Message::new(&call.method, ruby.list(&call.arguments, &frame).unwrap(), Span::default());
        match statement(&context, &call.method, Arguments::of(&message)?, 1)? {
            Statement::Table(table) => Ok(table.finish()),
            _ => panic!("{source} is not about a table"),
        }
    }

    fn last_alteration(source: &str) -> Alteration {
        let Ok(Action::AlterTable(AlterTable { mut alterations, .. })) = table_action(source) else {
            panic!("{source}")
        };
        alterations.pop().unwrap()
    }

    #[test]
    fn an_index_keeps_how_it_is_built() {
        let index = last_alteration("add_index :users, :email, algorithm: :concurrently, if_not_exists: true");
        assert_eq!((index.algorithm, index.if_needed), (Some(Algorithm::Concurrently), true));
        let of_reference = last_alteration("add_reference :users, :team, index: { algorithm: :concurrently }");
        assert_eq!(of_reference.algorithm, Some(Algorithm::Concurrently));
    }

    #[test]
    fn a_foreign_key_keeps_that_it_is_not_validated() {
        let key = last_alteration("add_foreign_key :posts, :users, validate: false").change;
        assert!(matches!(key, Change::AddConstraint(constraint) if constraint.not_valid));
    }

    #[test]
    fn a_table_keeps_that_it_is_forced() {
        let Ok(Action::CreateTable(table)) = table_action("create_table :users, force: :cascade") else { panic!() };
        assert_eq!(table.existing, Existing::Dropped { cascade: true });
    }

    #[test]
    fn an_unknown_add_is_no_column() {
        assert_eq!(table_action("add_policy 'users', 'admins'"), Err(Reason::UnknownMethod("add_policy".into())));
    }
}
