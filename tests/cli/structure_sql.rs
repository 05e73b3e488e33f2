//! Reading `structure.sql`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::app::{App, list, rows, sparse_list, table, table_ids, text};

/// A document's facts as each fixture's `catalog.sql` prints a server's.
fn catalog(document: &Value) -> BTreeSet<String> {
    let (connection, mut lines) = (&document["connections"][0], BTreeSet::new());
    let mut add = |kind: &str, cells: &[&Value]| {
        lines.insert(format!("{kind}|{}", cells.iter().map(|cell| text(cell)).collect::<Vec<_>>().join("|")))
    };
    let (rails, name_of) =
        (&connection["extensions"]["rails"], |id: &Value| Value::from(text(id).replace("primary:", "")));
    let mut indexed: Vec<(Value, &Value)> =
        sparse_list(&rails["views"]).iter().map(|view| (view["name"].clone(), view)).collect();
    for table in list(&connection["tables"]) {
        let name = &name_of(&table["id"]);
        indexed.push((name.clone(), table));
        add("table", &[name, &table["comment"]]);
        for (position, column) in (1..).zip(list(&table["columns"])) {
            let default = match (column["generated"].is_object(), column["autoIncrement"] == true) {
                (true, _) => "generated".into(),
                (_, true) => "numbered".into(),
                _ => text(&column["default"]["value"]).split_whitespace().collect::<Vec<_>>().join(" "),
            };
            add(
                "column",
                &[
                    name,
                    &position.into(),
                    &column["name"],
                    &column["type"],
                    &column["nullable"],
                    &default.into(),
                    &column["comment"],
                ],
            );
        }
        for key in list(&table["foreignKeys"]) {
            add(
                "foreign",
                &[
                    name,
                    &key["columns"],
                    &name_of(&key["foreignTable"]),
                    &key["foreignColumns"],
                    &key["onDelete"],
                    &key["onUpdate"],
                ],
            );
        }
        let checks =
            list(&table["constraints"]).iter().filter(|found| found["kind"] == "check").map(|found| ("check", found));
        let own =
            |key: &str, kind| sparse_list(&table["extensions"]["rails"][key]).iter().map(move |found| (kind, found));
        for (kind, found) in
            checks.chain(own("exclusionConstraints", "exclusion")).chain(own("partitions", "partition"))
        {
            add(kind, &[name, &found["name"]]);
        }
        if !list(&table["primaryKey"]).is_empty() {
            add("primary", &[name, &table["primaryKey"]]);
        }
    }
    for (name, index) in
        indexed.iter().flat_map(|(name, holder)| sparse_list(&holder["indexes"]).iter().map(move |index| (name, index)))
    {
        let parts: Value = list(&index["parts"]).iter().map(|part| part["column"].as_str().unwrap_or("?")).collect();
        add("index", &[name, &index["name"], &index["unique"], &parts, &index["partial"]]);
    }
    for (kind, keys) in [
        ("view", &["name"][..]),
        ("enum", &["name", "values"]),
        ("function", &["name"]),
        ("trigger", &["table", "name"]),
    ] {
        for found in sparse_list(&rails[format!("{kind}s")]) {
            add(kind, &keys.iter().map(|key| &found[key]).collect::<Vec<_>>());
        }
    }
    lines
}

#[test]
fn each_servers_dump_equals_its_own_catalog() {
    for server in ["postgresql", "mariadb", "sqlite"] {
        let app = App::copy(&format!("fixtures/servers/{server}"));
        let (document, real) =
            (app.document(), app.read("catalog.txt").lines().map(String::from).collect::<BTreeSet<_>>());
        assert_eq!(catalog(&document).symmetric_difference(&real).collect::<Vec<_>>(), [""; 0], "{server}");
        assert_eq!(document["connections"][0]["driver"], server);
        assert_eq!(app.problems(), [""; 0]);
    }
}

#[test]
fn the_details_of_indexes_and_enums_are_kept() {
    let document = App::copy("fixtures/servers/postgresql").document();
    let books = &document["connections"][0]["tables"][2];
    let sorted = list(&books["indexes"]).iter().find(|index| index["name"] == "books_sorted").unwrap();
    assert_eq!(
        rows(&sorted["parts"], "column expression order nulls opclass"),
        ["price desc last", "lower((isbn)::text) text_pattern_ops"]
    );
    assert_eq!([text(&sorted["included"]), text(&sorted["predicate"])], ["best", "notes IS NOT NULL"]);
    assert_eq!(rows(&books["columns"], "enum/name")[3..5], ["binding", "binding"]);
    assert_eq!(rows(&books["foreignKeys"], "deferrable initially"), ["true DEFERRED"]);
}

#[test]
fn a_schema_dumped_both_ways_gives_equal_tables() {
    for twin in ["postgresql", "postgresql-schemas", "mysql", "sqlite"] {
        let [ruby, sql] = ["ruby", "sql"].map(|format| App::copy(&format!("fixtures/twins/{twin}-{format}")));
        let diff = ruby.run(&format!("diff ./ {} --format json", sql.root().display())).json();
        assert_eq!(diff["changes"], serde_json::json!([]), "{twin}");
        let columns = |app: &App| -> BTreeSet<String> {
            let document = app.document();
            let tables = list(&document["connections"][0]["tables"]).iter();
            tables
                .flat_map(|table| {
                    rows(
                        &table["columns"],
                        "name type nullable autoIncrement default/value enum/values collation comment",
                    )
                })
                .collect()
        };
        let unsaid: Vec<String> =
            columns(&sql).difference(&columns(&ruby)).map(|row| row.split(' ').next().unwrap().into()).collect();
        // schema.rb has no word for these types, and the server respells an interval.
        let expected: &[&str] = match twin {
            "postgresql" => &["grace", "later"],
            "mysql" => &["a_binary", "a_char", "a_timestamp_6"],
            _ => &[],
        };
        assert_eq!(unsaid, expected, "{twin}");
    }
}

#[test]
fn a_statement_that_is_not_read_costs_only_itself() {
    let app = App::sql(
        "CREATE TABLE a (id int, b int FANCY);\nCREATE GHOST g;\nCREATE TABLE c (d text DEFAULT 'open);\nCREATE TABLE e (f text DEFAULT 'x');\n",
    );
    app.run("build").exits(1).notes(&[
        "structure.sql:1",
        "found `FANCY`",
        "structure.sql:2",
        "structure.sql:3",
        "closing quote",
    ]);
    let document = app.document();
    assert_eq!(table_ids(&document), ["primary:a", "primary:e"]);
    assert_eq!(rows(&table(&document, "a")["columns"], "name"), ["id"]);
    assert_eq!(document["connections"][0]["coverage"]["declared"]["features"]["columns"], "partial");
}

#[test]
fn a_dump_that_is_cut_off_is_damaged_wherever_it_stops() {
    let app = App::copy("fixtures/servers/postgresql");
    let whole = app.read("db/structure.sql");
    for end in ["CREATE TABLE public.books", "author_id bigint NOT", "ADD CONSTRAINT books_pkey"] {
        app.write("db/structure.sql", &whole[..whole.find(end).unwrap()]);
        app.run("build").exits(1).notes(&["stops before its end"]);
    }
}

#[test]
fn an_old_dump_finds_its_tables_by_the_search_path() {
    let app = App::sql(
        "DROP TABLE IF EXISTS users;\nALTER TABLE IF EXISTS ONLY users DROP CONSTRAINT IF EXISTS users_pkey;
SET search_path = public, pg_catalog;\nCREATE TABLE users (id int PRIMARY KEY);
SET search_path = audit, pg_catalog;\nCREATE TABLE events (user_id int);
ALTER TABLE ONLY events ADD CONSTRAINT by FOREIGN KEY (user_id) REFERENCES public.users(id);",
    );
    assert_eq!(
        rows(&table(&app.document(), "events")["foreignKeys"], "id foreignTable"),
        ["primary:audit.events/fk:user_id primary:users"]
    );
    assert_eq!(app.problems(), [""; 0]);
}
