//! `schema`, `path`, `impact` and `export`.

use serde_json::json;

use crate::app::{App, list, rows};

#[test]
fn a_table_comes_with_its_models_associations_and_enum() {
    let app = App::shop();
    let answer = app.call("rails_schema", &json!({"table": " Order, orders ,ghosts"}));
    assert_eq!(
        answer["tables"][0]["columns"][4],
        json!({"name": "status", "type": "integer", "null": false, "default": 0, "enum": {"cart": 0, "paid": 1, "shipped": 2, "refunded": 3}})
    );
    assert_eq!(
        rows(&answer["tables"][0]["associations"], "name on through"),
        [
            "customer orders.customer_id = customers.id",
            "line_items line_items.order_id = orders.id",
            "products line_items"
        ]
    );
    assert_eq!(
        rows(&answer["foreign_keys"], "from_table to_table column on_delete"),
        ["line_items orders order_id cascade", "orders customers customer_id"]
    );
    assert_eq!((list(&answer["tables"]).len(), &answer["missing_tables"]), (1, &json!(["ghosts"])));
    assert_eq!(app.refusal("rails_schema", &json!({"table": "order"}))["available_tables"][0], "orders");
    assert_eq!(
        rows(&app.call("rails_schema", &json!({"search": "PRICE"}))["matches"], "table columns/0/name"),
        ["line_items price_cents", "products price_cents"]
    );
}

#[test]
fn a_terminal_gets_aligned_text_and_no_colour_in_a_pipe() {
    let shown = App::shop().run("schema orders");
    assert!(!shown.exits(0).prints(&["  number       string(12)  not null\n"]).out.contains('\u{1b}'));
}

#[test]
fn a_large_schema_is_paged_and_never_over_the_limit() {
    let app = App::ruby(
        &(0..2500).map(|n| format!("create_table :a_rather_long_table_name_{n}")).collect::<Vec<_>>().join("\n"),
    );
    let mut schema = laranex::Schema::of_app(app.root()).unwrap();
    let (mut offset, mut seen) = (json!(0), 0);
    while offset.is_number() {
        let page = schema.call("rails_schema", &json!({"offset": offset, "detail": "FULL"})).unwrap();
        assert!(page.len() <= 60_000);
        let page: serde_json::Value = serde_json::from_str(&page).unwrap();
        assert_eq!(page["truncated"], true);
        (offset, seen) = (page["next_offset"].clone(), seen + list(&page["tables"]).len());
    }
    assert_eq!(seen, 2500);
}

#[test]
fn impact_follows_cascades_and_resolves_a_views_aliases() {
    let app = App::sql(
        "CREATE TABLE a (id int PRIMARY KEY, state int CHECK (state > 0), twice int GENERATED ALWAYS AS (state * 2) STORED, note text CHECK (note <> 'state'));
         CREATE TABLE b (id int PRIMARY KEY, state int, a_id int REFERENCES a ON DELETE CASCADE);
         CREATE TABLE c (b_id int REFERENCES b ON DELETE SET NULL);
         CREATE INDEX open ON a (id) WHERE state = 1;
         CREATE VIEW blamed AS SELECT b.state FROM a b; CREATE VIEW above AS SELECT * FROM blamed;
         CREATE VIEW innocent AS SELECT x.state FROM b x JOIN a ON a.id = x.a_id;
         CREATE VIEW odd AS SELECT state FROM a ??? ;",
    );
    let column = app.call("rails_impact", &json!({"table": "a", "column": "state"}));
    assert_eq!(rows(&column["views"], "name how likely"), ["blamed", "odd true", "above built on blamed"]);
    assert_eq!(
        ["indexes", "constraints", "generated_columns"].map(|key| rows(&column[key], "how at")),
        [
            ["(id) where state = 1 db/structure.sql:4"],
            ["check (state > 0) db/structure.sql:1"],
            ["state * 2 db/structure.sql:1"]
        ]
    );
    let whole = app.call("rails_impact", &json!({"table": "a"}));
    assert_eq!(
        [rows(&whole["foreign_keys"], "name"), rows(&whole["cascades"], "how")],
        [["b.a_id"], ["refers to b.id; on delete: nullify"]]
    );
    App::shop().run("impact orders").exits(0).prints(&["Order#line_items", "dependent: :destroy", "ruled out"]);
}

#[test]
fn exports_tell_foreign_keys_from_associations() {
    let app = App::shop();
    app.run("export --format mermaid")
        .exits(0)
        .prints(&[r#""customers" ||--o{ "orders""#, r#""customers" |o..o{ "reviews""#]);
    app.run("export --format dbml").exits(0).prints(&[r#"> "orders"."id" [delete: cascade]"#, "// association only"]);
    app.run("export --format markdown").exits(0).prints(&["## line_items", "At the time of the order", "```mermaid"]);
    let near = app.run("export --format mermaid --table orders").out;
    assert!(
        near.contains("customers") && near.contains("number") && !near.contains("email") && !near.contains("products")
    );
    app.run("export --format mermaid --table orders --depth 2").exits(0).prints(&["products"]);
}

#[test]
fn the_readmes_diagram_is_the_shops() {
    assert!(std::fs::read_to_string("README.md").unwrap().contains(&App::shop().run("export --format mermaid").out));
}

#[test]
fn a_schema_too_large_for_mermaid_gets_advice() {
    let app = App::ruby(
        &(0..501)
            .map(|n| format!("create_table(:t{n}) {{ |t| t.references :t0, foreign_key: {{ to_table: :t0 }} }}"))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    app.run("export --format mermaid").exits(2).notes(&["Mermaid would refuse", "--table"]);
}

#[test]
fn awkward_names_stay_text() {
    let app = App::copy("fixtures/awkward");
    for format in ["mermaid", "dbml", "markdown"] {
        let text = app.run(&format!("export --format {format}")).out;
        assert!(text.contains("script") && !text.contains(['\u{1b}', '\r']), "{text}");
    }
    assert!(!app.run("export --format mermaid").out.contains('<'));
}

#[test]
fn text_fits_the_width_of_the_terminal() {
    let app = App::library();
    for command in ["schema", "schema books loans", "model Book", "path people subjects", "impact books", "lint"] {
        let text = app.shell(&format!("COLUMNS=80 laranex {command}")).out;
        assert!(text.lines().count() > 3 && text.lines().all(|line| line.chars().count() <= 80), "{text}");
    }
}

#[test]
fn a_misspelt_column_is_answered_with_the_nearest() {
    App::shop().run("impact orders.nubmer").exits(2).notes(&["Did you mean number?"]);
}

#[test]
fn the_words_of_a_type_are_no_columns() {
    let app = App::sql(
        "CREATE TABLE t (zone text, at timestamp CONSTRAINT late CHECK (at > '2020-01-01'::timestamp without time zone));",
    );
    app.run("impact t.at").prints(&["late"]);
    app.run("impact t.zone").never_says(&["late"]);
}
