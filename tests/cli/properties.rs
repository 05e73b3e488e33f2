//! What must hold for any schema.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::app::{App, list, schema_rb, text};

const TYPES: [&str; 5] = ["string", "text", "integer", "bigint", "decimal"];

/// A column is a vector of small numbers, each one fact: its type, nullability, default, comment and index.
type Column = [u8; 5];
type Tables = Vec<Vec<Column>>;

fn tables() -> impl Strategy<Value = Tables> {
    prop::collection::vec(prop::collection::vec([0..5_u8, 0..2, 0..3, 0..3, 0..5], 1..5), 2..5)
}

fn config() -> ProptestConfig {
    ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Every table has the column `parent_id`, which refers to the first. `restyled` is the same, written another way.
fn dump(tables: &Tables, restyled: bool) -> String {
    let order = |mut lines: Vec<String>| {
        if restyled {
            lines.reverse();
        }
        lines.join(if restyled { "\n\n  # a comment\n" } else { "\n" })
    };
    let table = |(t, columns): (usize, &Vec<Column>)| {
        let column = |(c, &[kind, null, default, comment, index]): (usize, &Column)| {
            let name = format!("\"col{t}x{c}z\"");
            let default = ["", ", default: \"1\"", ", default: \"2\""][usize::from(default)];
            let comment = ["", ", comment: \"Note\"", ", comment: \"note\""][usize::from(comment)];
            let options = [
                "",
                "",
                ", unique: true",
                ", order: :desc",
                &format!(", where: \"{} IS NULL\"", name.replace('"', "")),
            ][usize::from(index)]
            .to_owned();
            let index = if index > 0 { format!("; t.index([{name}]{options})") } else { String::new() };
            format!("t.{}({name}, null: {}{default}{comment}){index}", TYPES[usize::from(kind)], null == 0)
        };
        format!(
            "create_table \"tab{t}z\" do |t|\nt.bigint \"parent_id\"\n{}\nend",
            order(columns.iter().enumerate().map(column).collect())
        )
    };
    let keys = (0..tables.len()).map(|t| format!("add_foreign_key \"tab{t}z\", \"tab0z\", column: \"parent_id\""));
    let body = order(tables.iter().enumerate().map(table).collect()) + "\n" + &order(keys.collect());
    schema_rb(&if restyled { body.replace('"', "'").replace("null: ", ":null   => ") } else { body })
}

fn changes(base: &str, target: &str) -> usize {
    let app = App::on("postgresql")
        .with("db/schema.rb", target)
        .with("base/db/schema.rb", base)
        .with("base/config/database.yml", "development: { adapter: postgresql }");
    let diff = app.run("diff base --format json").json();
    assert_eq!(diff["notes"], json!([]));
    list(&diff["changes"]).len()
}

/// Models, a view and a migration that name every table and column.
fn app_around(tables: &Tables) -> App {
    let mut extras = String::new();
    let app = App::on("postgresql").with("db/schema.rb", &schema_rb(""));
    app.commit();
    for t in 0..tables.len() {
        let column = format!("col{t}x0z");
        extras += &format!(
            "create_view :view{t}, sql_definition: 'SELECT {column} FROM tab{t}z'\nadd_check_constraint :tab{t}z, '{column} IS NOT NULL'\n"
        );
        extras += &format!("add_column :tab{t}z, :note{t}, :text, comment: 'See tab0z.col0x0z'\n");
        let children: Vec<String> = (0..tables.len()).map(|other| format!("has_many :tab{other}zs, -> {{ order(:col{other}x0z) }}, class_name: 'Model{other}', foreign_key: :parent_id")).collect();
        let body = format!(
            "self.table_name = :tab{t}z\nbelongs_to :parent, class_name: 'Model0'\nenum :{column}, %i[a]\nvalidates :{column}, uniqueness: true\n{}",
            children.join("\n")
        );
        app.write(&format!("app/models/model{t}.rb"), format!("class Model{t} < ApplicationRecord\n{body}\nend"));
        app.write(&format!("db/migrate/2099010100000{t}_add_{column}_to_tab{t}z.rb"), "");
    }
    app.with("db/schema.rb", &format!("{}{extras}end\n", dump(tables, false).trim_end().trim_end_matches("end")))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn reordering_and_reformatting_change_nothing(tables in tables()) {
        prop_assert_eq!(changes(&dump(&tables, false), &dump(&tables, true)), 0);
    }

    #[test]
    fn any_one_change_of_a_fact_is_reported(tables in tables(), at in any::<[prop::sample::Index; 2]>(), fact in 0..5_usize, step in 1..5_u8) {
        let mut changed = tables.clone();
        let columns = &mut changed[at[0].index(tables.len())];
        let (position, choices) = (at[1].index(columns.len()), [5, 2, 3, 3, 5][fact]);
        columns[position][fact] = (columns[position][fact] + 1 + step % (choices - 1)) % choices;
        prop_assert_eq!(changes(&dump(&tables, false), &dump(&changed, true)), 1);
    }

    #[test]
    fn no_tool_gives_a_hidden_name_away(tables in tables(), table in 0..4_usize, owner in 0..4_usize, column in 0..2_usize) {
        let (table, owner) = (table % tables.len(), owner % tables.len());
        let hidden = [format!("tab{table}z"), format!("col{owner}x{}z", column % tables[owner].len())];
        let app = app_around(&tables).with(".laranex.yml", &format!("hide:\n  tables: [{}]\n  columns: ['*.{}']", hidden[0], hidden[1]));
        let mut schema = laranex::Schema::of_app(app.root()).unwrap();
        let mut calls = vec![("rails_schema", json!({"detail": "full"})), ("rails_schema", json!({"search": "z"})), ("rails_schema", json!({"table": "tab"})), ("schema_search", json!({"query_text": "z", "limit": 100}))];
        calls.extend(["rails_schema", "rails_status", "rails_diff", "rails_diagnostics", "schema_overview", "schema_get_relationships", "schema_compare"].map(|tool| (tool, json!({}))));
        for other in (0..tables.len()).filter(|other| *other != table) {
            let (name, id) = (format!("tab{other}z"), format!("primary:tab{other}z"));
            calls.extend([("rails_schema", json!({"table": [name, format!("view{other}"), format!("view{table}")]})), ("rails_impact", json!({"table": name})), ("rails_impact", json!({"table": name, "column": "x"}))]);
            calls.extend([("rails_join_path", json!({"from": name, "to": name})), ("schema_get_model", json!({"model": format!("Model{other}")}))]);
            calls.extend(["columns", "indexes", "foreign_keys", "constraints", "models", "relationships", "links", "diagnostics"].map(|section| ("schema_get_table", json!({"table": id, "section": section}))));
        }
        let mut answers: Vec<String> = calls.iter().map(|(tool, arguments)| schema.call(tool, arguments).unwrap_or_else(|error| error.to_string())).collect();
        answers.extend([schema.document().unwrap(), app.run("export --format markdown").out]);
        prop_assert!(answers[0].contains("parent_id"));
        for answer in &answers {
            prop_assert!(hidden.iter().all(|name| !answer.contains(name)), "{hidden:?} in {answer}");
        }
        app.write("hidden.json", schema.document().unwrap());
        prop_assert!(laranex::Schema::of_document(app.path("hidden.json")).is_ok());
    }

    #[test]
    fn a_dump_cut_anywhere_is_damaged_and_still_gives_a_valid_document(tables in tables(), at in any::<prop::sample::Index>()) {
        let whole = dump(&tables, false);
        let app = App::on("postgresql").with("db/schema.rb", &whole[..at.index(whole.len() - 1)]);
        let document = app.run("build --output -").exits(1).json();
        prop_assert!(list(&document["diagnostics"]).iter().any(|diagnostic| text(&diagnostic["severity"]) == "error"));
    }
}
