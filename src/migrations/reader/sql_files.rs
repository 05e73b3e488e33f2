//! The statements of the scenic and fx gems, whose SQL is in a numbered file or in `sql_definition:`.

use super::state::{Order, Reader};
use crate::catalog::{Action, AlterTable, Alteration, Change, DropOptions, Index, Kind, Object, Reason, View};
use crate::migrations::command::Command;
use crate::migrations::gap::{Reach, Unfollowed};
use crate::ruby::Value;
use crate::sql::Name;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Verb {
    Create,
    Update,
    Replace,
    Drop,
}

fn parse(method: &str) -> Option<(Verb, Kind)> {
    let (verb, noun) = method.split_once('_')?;
    let kind = match noun {
        "view" => Kind::View,
        "function" => Kind::Function,
        "trigger" => Kind::Trigger,
        _ => return None,
    };
    Some((verb.parse().ok()?, kind))
}

pub(super) fn is_statement(method: &str) -> bool {
    parse(method).is_some()
}

/// What undoes it. Nothing if that needs a `revert_to_version:` that it lacks.
pub(super) fn inverse(mut command: Command) -> Option<Command> {
    let (verb, kind) = parse(&command.method)?;
    if verb == Verb::Create {
        return Some(Command { method: format!("drop_{kind}"), ..command });
    }
    let earlier = Some(command.option("revert_to_version").clone()).filter(|version| !version.is_nil())?;
    if let Some(Value::Hash(options)) = command.arguments.last_mut() {
        options.shift_remove(&Value::symbol("sql_definition"));
        options.insert(Value::symbol("version"), earlier);
    }
    Some(if verb == Verb::Drop { Command { method: format!("create_{kind}"), ..command } } else { command })
}

impl Reader<'_> {
    pub(super) fn define_from_file(&mut self, order: &Order) {
        let Order { command, receiver, manner } = order;
        let context = self.context(*receiver);
        let (Some((verb, kind)), Some(written)) =
            (parse(&command.method), command.arguments.first().and_then(Value::text))
        else {
            return self.migrator.lose(command.at.clone(), Unfollowed::Statement(Reason::RunTimeName), Reach::Anything);
        };
        let name = context.name(written);
        let sql = match (verb != Verb::Drop).then(|| self.sql_of(command, kind, written)).transpose() {
            Ok(sql) => sql,
            Err(cause) => return self.migrator.lose(command.at.clone(), cause, Reach::of([written])),
        };
        let mut actions = Vec::new();
        if verb == Verb::Drop || (verb == Verb::Update && kind != Kind::View) {
            let table = command.option("on").text().map(|table| context.name(table));
            let object = Object { table, ..Object::new(kind, name.clone()) };
            // What depends on a function that is updated is not judged.
            let options = DropOptions { among_others: verb == Verb::Update, ..DropOptions::default() };
            actions.push(Action::Drop { object: object.into(), options });
        }
        if let Some(query) = sql.as_ref().filter(|_| kind == Kind::View) {
            actions.extend(self.define_view(name, query, verb, command));
        }
        self.migrator.change(actions, &command.at, &context, *manner);
        if let Some(statement) = sql.filter(|_| kind != Kind::View) {
            self.run_sql(&statement, order);
        }
    }

    fn sql_of(&self, command: &Command, kind: Kind, name: &str) -> Result<String, Unfollowed> {
        let run_time = Unfollowed::Statement(Reason::RunTimeSql);
        let version = match (command.option("sql_definition"), command.option("version")) {
            (Value::Str(sql), _) => return Ok(sql.to_string()),
            (Value::Nil, Value::Nil) if command.block.is_none() => 1,
            (Value::Nil, Value::Integer(version)) => *version,
            (Value::Nil, Value::Str(version)) => version.parse().map_err(|_| run_time)?,
            _ => return Err(run_time),
        };
        let path = format!("db/{kind}s/{}_v{version:02}.sql", name.replace('.', "_"));
        self.app.files.read(&path).map_err(|_| Unfollowed::MissingFile(path))
    }

    /// Scenic updates a view by dropping it, and gives a materialized one its indexes again.
    fn define_view(&self, name: Name, query: &str, verb: Verb, command: &Command) -> Vec<Action> {
        let materialized = command.option("materialized").truth() == Some(true);
        let old = self.migrator.catalog.table(&name).filter(|_| verb == Verb::Update);
        let again = |index: &Index| Alteration::new(command.at.line, Change::AddIndex(index.clone().into()));
        let alterations: Vec<Alteration> = old.iter().flat_map(|view| view.indexes.items()).map(again).collect();
        let indexes = AlterTable { table: name.clone(), if_exists: false, only: false, alterations };
        let view = View { materialized, query: query.trim().trim_end_matches(';').into() };
        let object = Object::new(Kind::View, name.clone()).into();
        let drop = (verb == Verb::Update).then_some(Action::Drop { object, options: DropOptions::default() });
        drop.into_iter()
            .chain([Action::CreateView { name, view, if_not_exists: false }, Action::AlterTable(indexes)])
            .collect()
    }
}
