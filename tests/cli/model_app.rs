//! Small apps for the tests of models.

use serde_json::Value;

use crate::app::{App, list, rows};

/// Each entry is a table's name and its integer or, ending in `type`, string columns.
pub(crate) fn tables(entries: &[&str]) -> App {
    let table = |entry: &&str| {
        let (name, columns) = entry.split_once(' ').unwrap_or((entry, ""));
        let columns = columns
            .split_whitespace()
            .map(|column| format!("t.{} :{column}", if column.ends_with("type") { "string" } else { "bigint" }));
        format!("create_table('{name}') {{ |t| {} }}", columns.collect::<Vec<_>>().join("; "))
    };
    App::ruby(&entries.iter().map(table).collect::<Vec<_>>().join("\n"))
}

pub(crate) fn joins(app: &App) -> Vec<String> {
    let pointers = "id keys/from/table keys/from/columns keys/to/table polymorphic/typeValue pivot/table through";
    rows(&app.document()["relationships"], pointers).iter().map(|row| row.replace("primary:", "")).collect()
}

/// Locks gems, each written as `rails (7.0.8)`.
pub(crate) fn locking(app: App, gems: &[&str]) -> App {
    app.with("Gemfile.lock", &format!("GEM\n  specs:\n    {}\n", gems.join("\n    ")))
}

/// The relationship or the model with this id.
pub(crate) fn item(app: &App, id: &str) -> Value {
    let document = app.document();
    let all = list(&document[if id.contains('#') { "relationships" } else { "models" }]);
    all.iter().find(|item| item["id"] == id).unwrap_or_else(|| panic!("there is no {id}")).clone()
}

pub(crate) fn rails(app: &App, id: &str) -> Value {
    item(app, id)["extensions"]["rails"].clone()
}

/// An association's foreign key, and what that refers to.
pub(crate) fn keys(app: &App, id: &str) -> String {
    rows(&Value::Array(vec![item(app, id)]), "keys/from/columns keys/to/columns").remove(0)
}

pub(crate) fn model_tables(app: &App) -> Vec<String> {
    rows(&app.document()["models"], "id tables").iter().map(|row| row.replace("primary:", "")).collect()
}
