//! What the fuzz targets call. Any input must end without a panic, and any document that comes of it must be valid.

use crate::app::{Files, Settings};
use crate::build::{self, Extent};
use crate::code::Code;
use crate::document::Snapshot;
use crate::query::changes::{self, Labelled};
use crate::query::{impact, rails_schema};
use crate::sql::Dialect;
use crate::sql::statement::Statement;

fn app(files: &[(&str, &[u8])]) {
    let files = Files::in_memory(files);
    let Ok(built) = build::with_dump(&files, &Settings::default(), &Extent::Migrated) else { return };
    let document = built.finished().document;
    document.validate().expect("a built document is valid");
    answers(&document, Some(&Code::new(&files, &document)));
}

fn answers(document: &crate::document::Document, code: Option<&Code>) {
    let _ = rails_schema::answer(
        document,
        &rails_schema::Request { detail: Some(rails_schema::Detail::Full), ..Default::default() },
    );
    for (_, table) in document.tables().take(2) {
        let _ = impact::impact(document, code, &table.id, table.columns.first().map(|column| &*column.name));
    }
    let copy = document.clone();
    let diff = changes::including_models(Labelled::new(document, "base"), Labelled::new(&copy, "target"));
    assert!(diff.changes.is_empty(), "a document differs from itself");
}

/// The length chooses the adapter.
fn database(bytes: &[u8]) -> String {
    format!("development:\n  adapter: {}\n", ["postgresql", "mysql2", "sqlite3"][bytes.len() % 3])
}

pub fn structure_sql(bytes: &[u8]) {
    app(&[("db/structure.sql", bytes), ("config/database.yml", database(bytes).as_bytes())]);
}

/// As a dump, a model and an initializer at once.
pub fn ruby(bytes: &[u8]) {
    let database = database(bytes);
    let places = ["db/schema.rb", "app/models/fuzzed.rb", "config/initializers/fuzzed.rb"].map(|path| (path, bytes));
    app(&[&places[..], &[("config/database.yml", database.as_bytes())]].concat());
}

/// As Ruby, SQL and each kind of view, beside a model.
pub fn code(bytes: &[u8]) {
    let dump: &[u8] =
        b"ActiveRecord::Schema[8.1].define(version: 1) { create_table(:users, id: false) { |t| t.text :a } }";
    let model: &[u8] = b"class User < ApplicationRecord; end";
    let places = ["lib/a.rb", "lib/a.sql", "app/views/a.erb", "app/views/a.haml", "app/views/a.slim"];
    app(&[&places.map(|path| (path, bytes))[..], &[("db/schema.rb", dump), ("app/models/user.rb", model)]].concat());
}

/// As the body of a pending migration's `change`.
pub fn migration(bytes: &[u8]) {
    let dump = "ActiveRecord::Schema[8.1].define(version: 1) { create_table(:t) { |t| t.string :a, index: true } }";
    let class = [b"class Fuzzed < ActiveRecord::Migration[8.1]\ndef change\n", bytes, b"\nend\nend\n"].concat();
    let database = database(bytes);
    app(&[
        ("db/schema.rb", dump.as_bytes()),
        ("db/migrate/2_fuzzed.rb", &class),
        ("config/database.yml", database.as_bytes()),
    ]);
}

/// As the body of `routes.draw`, and as a URL to find among those routes.
pub fn routes(bytes: &[u8]) {
    let drawn = [b"Rails.application.routes.draw do\n", bytes, b"\nend\n"].concat();
    let files = Files::in_memory(&[("config/routes.rb", &drawn)]);
    for search in [None, Some("GET /users/1")] {
        let _ = crate::query::routes::routes(&files, None, search);
    }
}

/// As a statement for a live database. What would be sent must read just as what was checked.
pub fn statement(bytes: &[u8]) {
    let Ok(sql) = std::str::from_utf8(bytes) else { return };
    for dialect in [Dialect::Postgres, Dialect::MySql, Dialect::Sqlite] {
        let Ok(checked) = Statement::parse(sql, dialect) else { continue };
        let sent = Statement::parse(&checked.text, dialect).expect("what is sent can be read");
        assert_eq!((&sent.text, sent.names()), (&checked.text, checked.names()));
        let _ = (checked.as_reading(), checked.as_change());
        let outline = checked.outline();
        let mut spans =
            outline.sources.iter().map(|own| &own.written_handle).chain(outline.wildcards.iter().map(|own| &own.span));
        assert!(spans.all(|span| checked.text.get(span.clone()).is_some()));
    }
}

pub fn document(bytes: &[u8]) {
    if let Ok(Ok(snapshot)) = std::str::from_utf8(bytes).map(Snapshot::parse) {
        answers(&snapshot.document, None);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_kept_inputs_end_well() {
        let targets = [
            ("structure_sql", super::structure_sql as fn(&[u8])),
            ("ruby", super::ruby),
            ("code", super::code),
            ("migration", super::migration),
            ("routes", super::routes),
            ("statement", super::statement),
            ("document", super::document),
        ];
        let mut inputs = 0;
        for (name, target) in targets {
            for file in std::fs::read_dir(format!("fixtures/fuzz/{name}")).into_iter().flatten() {
                target(&std::fs::read(file.unwrap().path()).unwrap());
                inputs += 1;
            }
        }
        assert!(inputs > 0);
    }
}
