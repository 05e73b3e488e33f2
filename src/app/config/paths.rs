//! `config.paths` and the load paths.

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
}

impl PathList {
    fn named(key: &Value) -> Option<Self> {
        match key.text()? {
            "db" => Some(Self::Db),
            "db/migrate" => Some(Self::Migrations),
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

fn add(config: &mut Config, list: PathList, added: Vec<String>) {
    let known = match list {
        // Rails keeps its dumps in the first.
        PathList::Db => return,
        PathList::Migrations => &mut config.folders.migrations,
        PathList::Load => &mut config.load_paths,
    };
    *known = itertools::Itertools::unique(known.drain(..).chain(added)).collect();
}

fn replace(config: &mut Config, list: PathList, paths: &Value) {
    match (list, &folders(std::slice::from_ref(paths))[..]) {
        (_, []) => {}
        (PathList::Db, [first, ..]) => config.folders.db.clone_from(first),
        (PathList::Migrations, given) => config.folders.migrations = given.to_vec(),
        (PathList::Load, given) => add(config, list, given.to_vec()),
    }
}

/// Nothing if the call is not about these lists.
pub(super) fn answer(config: &mut Config, receiver: &Value, message: &Message) -> Option<Value> {
    if let Some(list) = receiver.as_object::<PathList>() {
        return match (list, message.method) {
            (_, "<<" | "+" | "|" | "push" | "append" | "concat" | "unshift") => {
                add(config, *list, folders(&message.arguments));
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
