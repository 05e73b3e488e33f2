//! What `laranex export` draws, and what it advises for a diagram that is too large.

use crate::app::App;

#[test]
fn columns_and_tables_can_be_left_out() {
    let shop = App::shop();
    shop.run("export --format mermaid --columns keys").prints(&["bigint customer_id FK"]).never_says(&["email"]);
    shop.run("export --format mermaid --columns none").prints(&["  \"orders\"\n"]).never_says(&["bigint"]);
    shop.run("export --format dbml --columns keys").prints(&["\"order_id\""]).never_says(&["email", "number"]);
    shop.run("export --format markdown --exclude line_*").prints(&["orders"]).never_says(&["\"line_items\""]);
    shop.run("export --format mermaid --table customers --depth 9 --exclude reviews --exclude orders")
        .never_says(&["products"]);
    shop.run("export --format dbml --exclude nothing*").exits(0).notes(&["matches no table"]);
    App::library().run("export --format dbml --database archive").exits(0).never_says(&["shelves", "archive:"]);
}

#[test]
fn a_model_stands_for_its_table_in_what_is_left_out() {
    App::shop().run("export --format mermaid --exclude LineItem").prints(&["orders"]).never_says(&["line_items"]);
}

#[test]
fn a_dictionary_starts_with_its_table_and_lists_the_indexes_of_its_columns() {
    let app = App::sql(
        "CREATE TABLE authors (id int PRIMARY KEY);
         CREATE TABLE books (author_id int REFERENCES authors, title text);
         CREATE INDEX by_author ON books (author_id); CREATE INDEX by_title ON books (title);",
    );
    let run = app.run("export --format markdown --table books --columns keys");
    assert_eq!(run.out.lines().find(|line| line.starts_with("## ")), Some("## books"));
    run.prints(&["by_author"]).never_says(&["by_title"]);
}

#[test]
fn a_schema_is_a_name_of_its_own_in_dbml() {
    let app =
        App::sql("CREATE TABLE audit.events (id int PRIMARY KEY); CREATE TABLE a (b int REFERENCES audit.events);");
    app.run("export --format dbml").prints(&[r#"Table "audit"."events" {"#, r#"> "audit"."events"."id""#]);
}

fn around_a_hub(tables: usize) -> App {
    let table =
        |number| format!("CREATE TABLE t{number} (hub_id int REFERENCES hubs, {} int);\n", "long_name_".repeat(6));
    App::sql(&format!(
        "CREATE TABLE hubs (id int PRIMARY KEY);\n{}",
        (0..tables).map(table).collect::<Vec<_>>().concat()
    ))
}

#[test]
fn each_option_that_a_refusal_names_fits() {
    for (app, first) in [(around_a_hub(450), "--columns keys"), (around_a_hub(600), "--exclude hubs --columns keys")] {
        let refusal = app.run("export --format mermaid");
        let options: Vec<&str> = refusal.err.trim().rsplit_once("fits: ").unwrap().1.split("; ").collect();
        assert_eq!((refusal.status, options[0]), (2, first));
        for option in options.iter().filter(|option| !option.starts_with("--format")) {
            app.run(&format!("export --format mermaid {option}")).exits(0);
        }
    }
}

#[test]
fn a_hub_is_named_in_the_overview_and_keeps_its_columns() {
    let app = around_a_hub(1500);
    let overview = app.call("rails_schema", &serde_json::json!({}));
    assert_eq!(overview["hubs"], serde_json::json!([{"name": "hubs", "referenced_by": 1500}]));
    let hub = app.call("rails_schema", &serde_json::json!({"table": "hubs"}));
    assert_eq!(hub["tables"][0]["columns"][0]["name"], "id");
    assert_eq!(hub["more_foreign_keys"], 1500 - hub["foreign_keys"].as_array().unwrap().len());
}
