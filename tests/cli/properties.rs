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

pub(crate) fn config() -> ProptestConfig {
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
    fn a_dump_cut_anywhere_is_damaged_and_still_gives_a_valid_document(tables in tables(), at in any::<prop::sample::Index>()) {
        let whole = dump(&tables, false);
        let app = App::on("postgresql").with("db/schema.rb", &whole[..at.index(whole.len() - 1)]);
        let document = app.run("build --output -").exits(1).json();
        prop_assert!(list(&document["diagnostics"]).iter().any(|diagnostic| text(&diagnostic["severity"]) == "error"));
    }
}
