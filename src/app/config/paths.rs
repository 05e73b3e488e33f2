//! `config.paths` and the load paths.

use itertools::Itertools;

use super::values::Config;
use crate::app::paths::from_root;
use crate::ruby::{Message, Value};

/// `config.paths`.
pub(super) struct AllPaths;

#[derive(Clone, Copy)]
pub(super) enum PathList {
    Db,
    Migrations,
    /// The autoload and eager load paths, which mean the same to us.
    Load,
    RouteFiles,
    DrawFolders,
}

impl PathList {
    fn named(key: &Value) -> Option<Self> {
        match key.text()? {
            "db" => Some(Self::Db),
            "db/migrate" => Some(Self::Migrations),
            "config/routes.rb" => Some(Self::RouteFiles),
            "config/routes" => Some(Self::DrawFolders),
            _ => None,
        }
    }
}

/// Those of some paths that are known and inside the app.
fn folders(paths: &[Value]) -> Vec<String> {
    let of = |path: &Value| match path {
        Value::Array(inner) => folders(inner),
        one => one.text().and_then(from_root).into_iter().collect(),
    };
    paths.iter().flat_map(of).collect()
}

#[derive(Clone, Copy)]
enum End {
    Front,
    Back,
}

fn add(config: &mut Config, list: PathList, added: Vec<String>, end: End) {
    let known = match list {
        // Rails keeps its dumps in the first.
        PathList::Db => return,
        PathList::Migrations => &mut config.folders.migrations,
        PathList::Load => &mut config.load_paths,
        PathList::RouteFiles => &mut config.routing.files,
        PathList::DrawFolders => &mut config.routing.draw_folders,
    };
    let both = match end {
        End::Front => [added, std::mem::take(known)],
        End::Back => [std::mem::take(known), added],
    };
    *known = both.into_iter().flatten().unique().collect();
}

fn replace(config: &mut Config, list: PathList, paths: &Value) {
    match (list, &folders(std::slice::from_ref(paths))[..]) {
        (_, []) => {}
        (PathList::Db, [first, ..]) => config.folders.db.clone_from(first),
        (PathList::Migrations, given) => config.folders.migrations = given.to_vec(),
        (PathList::Load, given) => add(config, list, given.to_vec(), End::Back),
        (PathList::RouteFiles, given) => config.routing.files = given.to_vec(),
        (PathList::DrawFolders, given) => config.routing.draw_folders = given.to_vec(),
    }
}

/// The paths that a call gives to one of the lists of routes, if it does.
pub(super) fn given_for_routes<'a>(receiver: &Value, message: &'a Message) -> Option<&'a [Value]> {
    let (list, given) = match receiver.as_object::<PathList>() {
        Some(list) => (*list, &message.arguments[..]),
        None => (receiver.as_object::<AllPaths>().and(PathList::named(message.argument(0)))?, &message.arguments[1..]),
    };
    (matches!(list, PathList::RouteFiles | PathList::DrawFolders) && !given.is_empty()).then_some(given)
}

/// Answers the calls with which one environment's file finds a list of routes, or adds files at its end.
pub(super) fn answer_in_environment(config: &mut Config, receiver: &Value, message: &Message) -> Option<Value> {
    let named = receiver.as_object::<AllPaths>().and(PathList::named(message.argument(0)));
    match (receiver.as_object::<PathList>(), named, message.method) {
        (_, Some(list @ (PathList::RouteFiles | PathList::DrawFolders)), "[]") => Some(Value::object(list)),
        // The second half of `+=`.
        (_, Some(PathList::RouteFiles), "[]=") => message.argument(1).as_object::<PathList>().map(|_| Value::Nil),
        (Some(PathList::RouteFiles), _, "<<" | "+" | "|" | "push" | "append" | "concat")
            if !message.arguments.iter().any(is_unknown) =>
        {
            let known = &mut config.routing.files_of_environments;
            *known = std::mem::take(known).into_iter().chain(folders(&message.arguments)).unique().collect();
            Some(receiver.clone())
        }
        _ => None,
    }
}

pub(super) fn is_unknown(path: &Value) -> bool {
    match path {
        Value::Array(inner) => inner.iter().any(is_unknown),
        one => !one.is_known(),
    }
}

/// Nothing if the call is not about these lists.
pub(super) fn answer(config: &mut Config, receiver: &Value, message: &Message) -> Option<Value> {
    if let Some(list) = receiver.as_object::<PathList>() {
        return match (list, message.method) {
            // Only for routes does the order matter.
            (PathList::RouteFiles | PathList::DrawFolders, "unshift") => {
                add(config, *list, folders(&message.arguments), End::Front);
                Some(receiver.clone())
            }
            (_, "<<" | "+" | "|" | "push" | "append" | "concat" | "unshift") => {
                add(config, *list, folders(&message.arguments), End::Back);
                Some(receiver.clone())
            }
            _ => None,
        };
    }
    receiver.as_object::<AllPaths>()?;
    let list = PathList::named(message.argument(0))?;
    match (message.method, message.argument(1)) {
        ("[]=", paths) => replace(config, list, paths),
        ("add", Value::Hash(options)) => replace(config, list, options.option("with")),
        _ => {}
    }
    Some(Value::object(list))
}
