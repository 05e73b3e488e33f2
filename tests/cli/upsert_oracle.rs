//! A change of a unique index is breaking just where an insert then raises. `fixtures/servers/upserts/record` asks again.

use itertools::Itertools;

use crate::app::{App, list};
use crate::code_app::listed;

const JOB: &str = "app/jobs/job.rb";

fn hits() -> App {
    App::ruby(include_str!("../../fixtures/servers/upserts/base.rb"))
        .with("app/models/hit.rb", "class Hit < ApplicationRecord\nend\nclass View < ApplicationRecord\nend\n")
}

/// The lines that the changes list.
fn failing(app: &App, migration: &str) -> Vec<String> {
    let source = format!("class Change < ActiveRecord::Migration[8.1]\ndef up\n{migration}\nend\nend\n");
    app.write("db/migrate/20270101000000_change.rb", source);
    list(&app.run("diff --format json").json()["changes"]).iter().flat_map(|own| listed(&own["code"])).collect()
}

#[test]
fn the_inserts_that_raise_are_listed() {
    let app = hits().with(JOB, include_str!("../../fixtures/servers/upserts/inserts.txt"));
    app.commit();
    let results = include_str!("../../fixtures/servers/upserts/results.tsv").lines();
    let results = results.map(|line| line.split('\t').collect_vec()).collect_vec();
    for rows in results.chunk_by(|one, other| one[0] == other[0]) {
        assert!(rows.iter().map(|row| row[1]).eq(app.read(JOB).lines()));
        let raising = (1..).zip(rows).filter(|(_, row)| row[2] == "raises");
        let expected = raising.map(|(line, _)| format!("{JOB}:{line} certain")).collect_vec();
        assert_eq!(failing(&app, rows[0][0]), expected, "{}", rows[0][0]);
        app.run("diff --fail-on breaking").exits(1);
    }
}

#[test]
fn an_insert_into_an_unknown_table_is_listed_and_does_not_break() {
    let ruby = "def run(model) = model.upsert({}, unique_by: %i[day page])\n# INSERT INTO hits ON CONFLICT (day, page)";
    let app = hits().with(JOB, ruby);
    app.commit();
    assert_eq!(failing(&app, "remove_index :hits, name: 'one_a_day'"), [format!("{JOB}:1 likely")]);
    app.run("diff --fail-on breaking").exits(0);
}
