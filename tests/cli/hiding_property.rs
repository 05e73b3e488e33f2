//! For generated apps, damaged ones too, and generated patterns: no answer or error holds a hidden name, and what is
//! not hidden is still there.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::app::{App, rows, schema_rb};

/// No name here is a part of another, or a word of any answer.
const TABLES: [&str; 4] = ["quokka", "narwhal", "ibex", "marmot"];
const COLUMNS: [&str; 4] = ["cobalt", "jasper", "zircon", "onyx"];

#[derive(Debug, Clone, Copy)]
enum Spelling {
    Plain,
    UpperCase,
    Glob,
    Qualified,
    Class,
}

#[derive(Debug, Clone, Copy)]
enum Damage {
    None,
    DumpCutOff(Index),
    MergeConflict(Index),
    ModelCutOff(Index),
    ModelNotUtf8,
    /// The dump does not have the hidden table and column yet.
    NotMigrated,
}

#[derive(Debug)]
struct Case {
    is_sql: bool,
    /// The hidden table, and the table whose own column is hidden.
    table: usize,
    owner: usize,
    table_spelling: Spelling,
    owner_spelling: Spelling,
    damage: Damage,
}

fn spelling() -> impl Strategy<Value = Spelling> {
    use Spelling::{Class, Glob, Plain, Qualified, UpperCase};
    prop::sample::select(&[Plain, UpperCase, Glob, Qualified, Class][..])
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        3 => Just(Damage::None),
        1 => any::<Index>().prop_map(Damage::DumpCutOff),
        1 => any::<Index>().prop_map(Damage::MergeConflict),
        1 => any::<Index>().prop_map(Damage::ModelCutOff),
        1 => Just(Damage::ModelNotUtf8),
        1 => Just(Damage::NotMigrated),
    ]
}

prop_compose! {
    fn case()(
        is_sql in any::<bool>(),
        table in 0..4_usize,
        step in 1..4_usize,
        table_spelling in spelling(),
        owner_spelling in spelling(),
        damage in damage(),
    ) -> Case {
        Case { is_sql, table, owner: (table + step) % 4, table_spelling, owner_spelling, damage }
    }
}

fn table(n: usize) -> String {
    format!("{}s", TABLES[n]).replace("xs", "xes")
}

fn class(n: usize) -> String {
    TABLES[n][..1].to_uppercase() + &TABLES[n][1..]
}

fn pattern(n: usize, spelling: Spelling) -> String {
    match spelling {
        Spelling::Plain => table(n),
        Spelling::UpperCase => format!("PUBLIC.{}", table(n).to_uppercase()),
        Spelling::Glob => format!("{}*", &TABLES[n][..3]),
        Spelling::Qualified => format!("primary:{}", table(n)),
        Spelling::Class => class(n),
    }
}

/// Each table has one column of its own, and names the next table and its column wherever it can.
fn sql_of(n: usize) -> String {
    let (own, column, next, next_column) = (table(n), COLUMNS[n], table((n + 1) % 4), COLUMNS[(n + 1) % 4]);
    format!(
        "CREATE TABLE {own} (\nid bigint PRIMARY KEY,\nnext_id bigint,\n{column} text,\nkind text DEFAULT '{next}',\ncopy {next}\n);
CREATE INDEX index_{n} ON {own} (lower({column}));
ALTER TABLE {own} ADD CONSTRAINT check_{n} CHECK ({column} <> '');
COMMENT ON COLUMN {own}.kind IS 'Like {next}.{next_column}';
CREATE TABLE heir_{n} (extra int) INHERITS ({own});
CREATE VIEW view_{n} AS SELECT {column} FROM {own};
CREATE FUNCTION function_{n}() RETURNS trigger AS $$ BEGIN NEW.{column} = ''; END $$;
CREATE TRIGGER trigger_{n} AFTER INSERT ON {own} FOR EACH ROW EXECUTE FUNCTION function_{n}();
CREATE GHOST {own} {column};\n"
    )
}

fn ruby_of(n: usize) -> String {
    let (own, column, next, next_column) = (table(n), COLUMNS[n], table((n + 1) % 4), COLUMNS[(n + 1) % 4]);
    format!(
        "  create_table \"{own}\", comment: \"Beside {next}\" do |t|
    t.bigint \"next_id\"
    t.text \"{column}\"
    t.text \"kind\", default: \"{next}\", comment: \"Like {next}.{next_column}\"
    t.index [\"{column}\"], name: \"index_{own}_on_{column}\"
    t.check_constraint \"{column} <> ''\"
    t.text {column}_name
  end
  create_view \"view_{n}\", sql_definition: \"SELECT {column} FROM {own}\"\n"
    )
}

fn model_of(n: usize) -> String {
    let (column, next) = (COLUMNS[n], (n + 1) % 4);
    format!(
        "class {} < ApplicationRecord
  belongs_to :next, -> {{ order(:{}) }}, class_name: \"{}\"
  has_many :{}
  enum :{column}, %i[on off]
  validates :{column}, uniqueness: true
  self.ignored_columns = %w[{column}]
end\n",
        class(n),
        COLUMNS[next],
        class(next),
        table(next),
    )
}

impl Case {
    fn hidden_names(&self) -> [&str; 2] {
        [TABLES[self.table], COLUMNS[self.owner]]
    }

    fn dump(&self) -> String {
        let is_there = |n: &usize| !matches!(self.damage, Damage::NotMigrated) || *n != self.table;
        let key = |n: usize| {
            let (own, next) = (table(n), table((n + 1) % 4));
            if self.is_sql {
                format!("ALTER TABLE {own} ADD FOREIGN KEY (next_id) REFERENCES {next} (id);\n")
            } else {
                format!("  add_foreign_key \"{own}\", \"{next}\", column: \"next_id\"\n")
            }
        };
        let tables = (0..4).filter(is_there).map(if self.is_sql { sql_of } else { ruby_of });
        let body: String = tables.chain((0..4).map(key)).collect();
        let whole = if self.is_sql { body + "INSERT INTO schema_migrations VALUES ('1');\n" } else { schema_rb(&body) };
        let mut lines: Vec<String> = whole.lines().map(String::from).collect();
        match self.damage {
            Damage::DumpCutOff(at) => lines.truncate(at.index(lines.len())),
            Damage::MergeConflict(at) => {
                let line = at.get_mut(&mut lines);
                *line = format!("<<<<<<< HEAD\n{line}\n=======\n>>>>>>> other");
            }
            Damage::NotMigrated => {
                lines.retain(|line| !line.trim_start_matches("    t.text \"").starts_with(COLUMNS[self.owner]));
            }
            _ => {}
        }
        lines.join("\n")
    }

    /// The app as it is now, after a commit in which every table had its model and another column.
    fn app(&self) -> App {
        let (app, dump) = (App::on("postgresql"), if self.is_sql { "db/structure.sql" } else { "db/schema.rb" });
        (0..4).for_each(|n| app.write(&format!("app/models/{}.rb", TABLES[n]), model_of(n)));
        app.write(dump, Self { damage: Damage::None, ..*self }.dump().replace("kind", "sort"));
        app.commit();
        app.write(dump, self.dump());
        for (n, column) in COLUMNS.iter().enumerate() {
            app.write(&format!("db/migrate/2099010100000{n}_add_{column}_to_{}.rb", table(n)), "");
        }
        let (file, model) = (format!("app/models/{}.rb", TABLES[self.table]), model_of(self.table));
        match self.damage {
            Damage::ModelCutOff(at) => app.write(&file, &model[..at.index(model.len() - 2)]),
            Damage::ModelNotUtf8 => app.write(&file, [b"# \xe9\n", model.as_bytes()].concat()),
            _ => {}
        }
        let (table, owner) = (pattern(self.table, self.table_spelling), pattern(self.owner, self.owner_spelling));
        app.with(
            ".laranex.yml",
            &format!("hide: {{tables: ['{table}'], columns: ['{owner}.{}']}}", COLUMNS[self.owner]),
        )
    }

    fn calls(&self) -> Vec<(&'static str, Value)> {
        let plain =
            ["rails_schema", "rails_status", "rails_diagnostics", "schema_overview", "schema_get_relationships"];
        let mut calls = plain.map(|tool| (tool, json!({}))).to_vec();
        calls.extend([
            ("rails_schema", json!({"detail": "full"})),
            ("rails_schema", json!({"table": "view_0, view_1, view_2, view_3, heir_0, heir_1, heir_2, heir_3"})),
            ("rails_diff", json!({"base": "HEAD"})),
        ]);
        for letter in ["a", "o"] {
            calls.extend([
                ("rails_schema", json!({"search": letter})),
                ("schema_search", json!({"query_text": letter, "limit": 100})),
            ]);
        }
        for n in (0..4).filter(|n| *n != self.table) {
            let (name, id) = (table(n), format!("primary:{}", table(n)));
            calls.extend([
                ("rails_schema", json!({"table": name})),
                ("rails_model", json!({"model": class(n)})),
                ("rails_impact", json!({"table": name})),
                ("rails_impact", json!({"table": name, "column": "x"})),
                ("rails_join_path", json!({"from": name, "to": table(self.owner)})),
                ("schema_get_model", json!({"model": class(n)})),
            ]);
            let sections =
                ["columns", "indexes", "foreign_keys", "constraints", "relationships", "links", "diagnostics"];
            calls.extend(sections.map(|section| ("schema_get_table", json!({"table": id, "section": section}))));
        }
        calls
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 80, ..crate::properties::config() })]

    #[test]
    fn no_answer_holds_a_hidden_name_and_the_rest_is_still_there(case in case()) {
        let app = case.app();
        let mut schema = laranex::Schema::of_app(app.root()).unwrap();
        let is_sound = matches!(case.damage, Damage::None);
        let mut said = vec![schema.document().unwrap_or_else(|error| error.to_string()), app.run("export --format markdown").out];
        for (tool, arguments) in case.calls() {
            let answer = schema.call(tool, &arguments);
            let is_meant_to_fail = arguments["column"] == "x";
            prop_assert!(answer.is_ok() || !is_sound || is_meant_to_fail, "{tool} {arguments}: {answer:?}");
            said.push(answer.unwrap_or_else(|error| error.to_string()));
        }
        for text in said.iter().map(|text| text.to_lowercase()) {
            prop_assert!(!case.hidden_names().iter().any(|name| text.contains(name)), "{:?} in {text}", case.hidden_names());
        }
        if let Ok(document) = schema.document() {
            app.write("hidden.json", document);
            app.write(".laranex.yml", "");
            prop_assert_eq!(laranex::Schema::of_document(app.path("hidden.json")).err(), None);
        }
        if is_sound {
            let document: Value = serde_json::from_str(&said[0]).unwrap();
            for n in (0..4).filter(|n| *n != case.table) {
                let columns = rows(&crate::app::table(&document, &table(n))["columns"], "name");
                prop_assert_eq!(columns.iter().any(|name| name == COLUMNS[n]), n != case.owner);
                prop_assert!(["id", "next_id", "kind"].iter().all(|name| columns.contains(&(*name).to_owned())));
                prop_assert!(rows(&document["models"], "id").contains(&class(n)));
            }
        }
    }
}
