//! The SQL of a path joins the rows that Active Record does. `fixtures/servers/joins/record` asks again.

use serde_json::json;

use crate::app::{App, text};

#[test]
fn scopes_subclasses_and_default_scopes_join_the_same_rows() {
    let app = App::copy("fixtures/servers/joins/app");
    let database = rusqlite::Connection::open_in_memory().unwrap();
    database
        .execute_batch(&(app.read("db/structure.sql") + include_str!("../../fixtures/servers/joins/rows.sql")))
        .unwrap();
    let results = include_str!("../../fixtures/servers/joins/results.tsv").lines();
    let results: Vec<Vec<&str>> = results.map(|line| line.split('\t').collect()).collect();
    assert!(results.iter().map(|row| row[0]).eq(include_str!("../../fixtures/servers/joins/cases.txt").lines()));
    for row in results {
        let [associations, name, table, count, sum] = row[..] else { panic!("{row:?}") };
        app.write("app/models/user.rb", format!("class User\n{associations}\nend"));
        let path = &app.call("rails_join_path", &json!({"from": "users", "to": table}))["routes"][0];
        assert_eq!(path["active_record"], format!("User.joins(:{name})"), "{associations}: {path}");
        let query = format!("SELECT count(*) || ' ' || coalesce(sum({table}.id), 0) {}", text(&path["sql"]));
        let found: String = database.query_row(&query, [], |row| row.get(0)).unwrap();
        assert_eq!(found, format!("{count} {sum}"), "{associations}: {path}");
    }
}
