//! Statements that drop, rename and change, as `execute` and hand-edited dumps hold them.

use serde_json::Value;

use crate::app::{App, list, rows, schema_rb, table, table_ids, text};

/// A connection without its lines, and without the SQL that a server prints its own way.
fn facts(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(facts).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| !matches!(key.as_str(), "line" | "sql"));
            Value::Object(kept.map(|(key, value)| (key.clone(), facts(value))).collect())
        }
        other => other.clone(),
    }
}

/// An app whose dump is a file of `fixtures/servers/altered`.
fn altered(file: &str) -> App {
    App::sql(&std::fs::read_to_string(format!("fixtures/servers/altered/{file}.sql")).unwrap())
}

fn mysql(dump: &str) -> App {
    App::on("mysql2").with("db/structure.sql", dump)
}

fn indexes(table: &Value) -> Vec<String> {
    let describe = |index: &Value| format!("{} ({})", text(&index["name"]), rows(&index["parts"], "column").join(" "));
    list(&table["indexes"]).iter().map(describe).collect()
}

#[test]
fn the_statements_leave_what_postgresql_dumps_after_running_them() {
    let [by_hand, dumped] = ["source", "dumped"].map(altered);
    assert_eq!(by_hand.problems(), [""; 0]);
    let [ours, theirs] = [by_hand, dumped].map(|app| format!("{:#}", facts(&app.document()["connections"][0])));
    assert!(ours.contains("primary:loft.boxes"));
    assert!(ours == theirs, "{ours}\n{theirs}");
}

#[test]
fn a_renamed_function_or_table_is_renamed_in_the_sql_that_is_kept() {
    let document = altered("source").document();
    let rails = &document["connections"][0]["extensions"]["rails"];
    assert_eq!(
        rows(&rails["triggers"], "sql"),
        ["CREATE TRIGGER stamped BEFORE UPDATE ON users FOR EACH ROW EXECUTE FUNCTION touch()"]
    );
    assert!(rows(&rails["functions"], "sql")[0].starts_with("CREATE FUNCTION double(n integer)"));
}

#[test]
fn a_constraint_or_an_index_named_like_a_column_is_dropped_alone() {
    let document = mysql(
        "CREATE TABLE users (email varchar(9), age int, KEY email (email), CONSTRAINT age CHECK (age > 0));
         ALTER TABLE users DROP INDEX email;\nALTER TABLE users DROP CONSTRAINT age;",
    )
    .document();
    let users = table(&document, "users");
    assert_eq!(rows(&users["columns"], "name"), ["email", "age"]);
    assert_eq!([list(&users["indexes"]).len(), list(&users["constraints"]).len()], [0, 0]);
}

#[test]
fn a_column_named_like_an_index_is_dropped_alone() {
    let document =
        App::sql("CREATE TABLE t (a int, b int);\nCREATE INDEX a ON t (b);\nALTER TABLE t DROP a;").document();
    assert_eq!(rows(&table(&document, "t")["columns"], "name"), ["b"]);
    assert_eq!(indexes(table(&document, "t")), ["a (b)"]);
}

#[test]
fn mysql_takes_a_dropped_column_out_of_its_indexes() {
    let document =
        mysql("CREATE TABLE t (a int, b int, KEY ab (a, b), KEY only_a (a));\nALTER TABLE t DROP COLUMN A;").document();
    assert_eq!(indexes(table(&document, "t")), ["ab (b)"]);
}

#[test]
fn mysqls_own_statements_are_followed() {
    let app = mysql(
        "CREATE TABLE t (id int, a int NOT NULL, b int, PRIMARY KEY (id), KEY by_a (a));
         ALTER TABLE t CHANGE a c bigint, MODIFY b text FIRST, ADD d int AFTER id, ALGORITHM=COPY;
         ALTER TABLE t RENAME INDEX by_a TO by_c, DROP PRIMARY KEY;\nRENAME TABLE t TO u;",
    );
    let document = app.document();
    let renamed = table(&document, "u");
    assert_eq!(
        rows(&renamed["columns"], "name type nullable"),
        ["b text true", "id int false", "d int true", "c bigint true"]
    );
    assert_eq!(indexes(renamed), ["by_c (c)"]);
    assert_eq!(list(&renamed["primaryKey"]).len(), 0);
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn a_key_is_dropped_by_the_name_that_rails_made_up() {
    let app = App::ruby(
        "create_table :ships\ncreate_table(:moorings) { |t| t.references :ship, foreign_key: true }
         execute 'ALTER TABLE moorings DROP CONSTRAINT fk_rails_5714885a9c'",
    );
    assert_eq!(list(&table(&app.document(), "moorings")["foreignKeys"]).len(), 0);
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn sql_that_changes_a_column_outdates_its_ruby_spelling() {
    let app = App::ruby(
        "create_table(:a) { |t| t.integer :n, default: 1; t.string :s, limit: 5 }
         execute 'ALTER TABLE a ALTER n SET DEFAULT 2, ALTER s TYPE text'",
    );
    let answer = app.call("rails_schema", &serde_json::json!({"table": "a"}));
    assert_eq!(rows(&answer["tables"][0]["columns"], "name type default"), ["id bigint", "n integer 2", "s text"]);
}

#[test]
fn what_cannot_be_applied_is_reported() {
    let app = App::sql(
        "CREATE TABLE a (b int);\nCREATE TABLE a (c int);\nALTER TABLE a DROP CONSTRAINT d;\nDROP TABLE e;
         ALTER TABLE a RENAME f TO g;\nALTER TYPE h ADD VALUE 'i';",
    );
    assert_eq!(
        app.problems(),
        [
            "The table e is not in the dump.",
            "The type h is not in the dump.",
            "In a: The column f is not in the dump.",
            "In a: The constraint d is not in the dump.",
            "The table a is defined twice; the first is kept.",
        ]
    );
}

#[test]
fn a_view_that_a_rename_leaves_behind_is_reported() {
    let app = App::sql(
        "CREATE TABLE a (b int, c int);\nCREATE VIEW of_b AS SELECT b FROM a;\nCREATE VIEW of_c AS SELECT c FROM a;
         ALTER TABLE a RENAME b TO d;",
    );
    assert_eq!(
        app.problems(),
        ["The view of_b may use something that is later renamed or dropped, and is kept as written."]
    );
}

#[test]
fn a_function_is_told_from_others_of_its_name_by_its_arguments() {
    let app = App::sql(
        "CREATE FUNCTION f(a text) RETURNS int RETURN 1;\nCREATE FUNCTION f(a int) RETURNS int RETURN 2;
         CREATE OR REPLACE FUNCTION f(b integer) RETURNS int RETURN 3;\nDROP FUNCTION f;",
    );
    assert_eq!(rows(&app.document()["connections"][0]["extensions"]["rails"]["functions"], "line"), ["1", "3"]);
    assert_eq!(app.problems(), ["More than one function is named f; all are kept."]);
}

#[test]
fn sqlite_drops_a_trigger_without_naming_its_table() {
    let triggers = ["gone", "kept"].map(|name| format!("CREATE TRIGGER {name} AFTER INSERT ON a BEGIN SELECT 1; END;"));
    let dump =
        format!("CREATE TABLE a (b int);\n{}\nALTER TABLE a RENAME TO c;\nDROP TRIGGER gone;", triggers.join("\n"));
    let document = App::on("sqlite3").with("db/structure.sql", &dump).document();
    assert_eq!(rows(&document["connections"][0]["extensions"]["rails"]["triggers"], "name table"), ["kept c"]);
}

#[test]
fn a_key_that_is_dropped_with_cascade_takes_the_foreign_keys_to_it() {
    let document = App::sql(
        "CREATE TABLE a (id int PRIMARY KEY, code int UNIQUE);
         CREATE TABLE b (a_id int REFERENCES a, a_code int REFERENCES a (code));
         ALTER TABLE a DROP CONSTRAINT a_code_key CASCADE;",
    )
    .document();
    assert_eq!(rows(&table(&document, "b")["foreignKeys"], "columns"), ["a_id"]);
}

#[test]
fn a_forced_table_replaces_the_earlier_one() {
    let body = "create_table(:a) { |t| t.text :old }\ncreate_table(:a, force: true) { |t| t.text :new }";
    let app = App::on("sqlite3").with("db/schema.rb", &schema_rb(body));
    let document = app.document();
    assert_eq!(table_ids(&document), ["primary:a"]);
    assert_eq!(rows(&table(&document, "a")["columns"], "name"), ["id", "new"]);
    assert_eq!(app.problems(), [""; 0]);
}
