//! What the rules' tests share: migrations go in, and their risks come out as text.

use itertools::Itertools;

use crate::app::{App, Files};
use crate::catalog::Catalog;
use crate::migrations::migrator::Migrator;
use crate::migrations::replay::replay;

/// What is there before each test's migrations.
const TABLES: &str = "
    create_table :customers do |t|
      t.string :name, :email, limit: 40
      t.check_constraint \"name <> ''\", name: 'named'
      t.index :email, where: 'name IS NOT NULL'
    end
    create_table :orders do |t|
      t.bigint :customer_id
      t.string :state, limit: 20
      t.string :number, limit: 20, index: { unique: true }
      t.integer :quantity
      t.decimal :total, precision: 10, scale: 2
      t.datetime :placed_at
    end";
const NO_TRANSACTION: &str = "disable_ddl_transaction!";

pub(in crate::migrations) struct Adapter(&'static str);

pub(in crate::migrations) const POSTGRESQL: Adapter = Adapter("postgresql");
pub(in crate::migrations) const MYSQL: Adapter = Adapter("mysql2");
pub(in crate::migrations) const SQLITE: Adapter = Adapter("sqlite3");

fn migration_file(number: usize, body: &str) -> (String, String) {
    let (head, body) = body.strip_prefix(NO_TRANSACTION).map_or(("", body), |rest| (NO_TRANSACTION, rest));
    let text = format!("class Step{number} < ActiveRecord::Migration[8.1]\n{head}\ndef up\n{body}\nend\nend\n");
    (format!("db/migrate/{}_step{number}.rb", number + 1), text)
}

fn as_text(migrator: Migrator) -> String {
    let findings = migrator.risks.into_iter().map(|risk| risk.finding);
    findings
        .map(|found| format!("{}: {}\nfix: {}", found.kind, found.message, found.fix.unwrap_or_default()))
        .join("\n")
}

impl Adapter {
    /// ` >> ` stands between two migrations.
    fn run(&self, migrations: &str) -> Migrator {
        let bodies = [TABLES].into_iter().chain(migrations.split(" >> "));
        let mut files = bodies.enumerate().map(|(number, body)| migration_file(number, body)).collect_vec();
        let paths = files.iter().map(|(path, _)| path.clone()).collect_vec();
        files.push(("config/database.yml".into(), format!("development:\n  adapter: {}\n", self.0)));
        let files = Files::in_memory(&files.iter().map(|(path, text)| (&**path, text.as_bytes())).collect_vec());
        let app = App::read(&files);
        let empty = Migrator::without_risks(Catalog::new(app.databases[0].adapter.engine()));
        let before = replay(&app, empty, &paths[..1]).unwrap();
        assert_eq!((&before.gaps[..], &before.risks[..]), (&[][..], &[][..]));
        replay(&app, before.into_history(), &paths[1..]).unwrap()
    }

    /// Asserts that all was followed, so that no test passes because of a typo.
    #[track_caller]
    pub(in crate::migrations) fn risks(&self, migrations: &str) -> String {
        let migrator = self.run(migrations);
        assert_eq!(migrator.gaps, []);
        as_text(migrator)
    }

    pub(in crate::migrations) fn risks_despite_gaps(&self, migrations: &str) -> String {
        as_text(self.run(migrations))
    }

    #[track_caller]
    pub(in crate::migrations) fn is_safe(&self, migrations: &str) {
        assert_eq!(self.risks(migrations), "");
    }
}
