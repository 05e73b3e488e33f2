//! An app whose last commit has a schema, and whose work tree adds migrations.

use serde_json::Value;

use crate::app::{App, list, schema_rb, sparse_list, text};

pub(crate) const TABLES: &str = r#"create_table "users" do |t|
t.string "name"
t.integer "age"
t.index ["name"], name: "index_users_on_name"
end
create_table "posts" do |t|
t.bigint "user_id"
t.text "body"
t.index ["user_id"], name: "index_posts_on_user_id"
end
add_foreign_key "posts", "users""#;

pub(crate) const FIRST: &str = "db/migrate/20260201000000_first.rb";
pub(crate) const SECOND: &str = "db/migrate/20260202000000_second.rb";

pub(crate) fn committed(app: App) -> App {
    app.commit();
    app
}

/// On PostgreSQL, with `TABLES` committed.
pub(crate) fn blog() -> App {
    committed(App::ruby(TABLES))
}

impl App {
    /// The body's first line is the file's second.
    pub(crate) fn class_at(self, path: &str, body: &str) -> Self {
        let words = path.trim_end_matches(".rb").split('_').skip(1);
        let name: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        self.with(path, &format!("class {name} < ActiveRecord::Migration[8.1]\n{body}\nend\n"))
    }

    /// The statements' first line is the file's third.
    pub(crate) fn change_at(self, path: &str, statements: &str) -> Self {
        self.class_at(path, &format!("def change\n{statements}\nend"))
    }

    pub(crate) fn change(self, statements: &str) -> Self {
        self.change_at(FIRST, statements)
    }

    pub(crate) fn up(self, statements: &str) -> Self {
        self.class_at(FIRST, &format!("def up\n{statements}\nend"))
    }

    /// Writes the dump as it is after the migration at `path`, with each of some texts in `TABLES` replaced.
    pub(crate) fn dumped(self, path: &str, replacements: &[(&str, &str)]) -> Self {
        let version = &path["db/migrate/".len()..][..14];
        self.write("db/schema.rb", schema_rb(TABLES).replace("2026_01_01_000000", version));
        for (old, new) in replacements {
            self.edit("db/schema.rb", old, new);
        }
        self
    }

    pub(crate) fn diff(&self) -> Value {
        self.run("diff --format json").json()
    }

    /// Each change as `action name`, with `breaking`, `pending`, `unexplained` and its migration's name where it has them.
    pub(crate) fn changes(&self) -> Vec<String> {
        let line = |change: &Value| {
            let marks = ["breaking", "pending", "unexplained"].into_iter().filter(|mark| !change[mark].is_null());
            let migration =
                change["migration"].as_str().and_then(|path| path.trim_end_matches(".rb").rsplit('_').next());
            let words = [text(&change["action"]), text(&change["name"])].into_iter();
            words.chain(marks.chain(migration).map(String::from)).collect::<Vec<_>>().join(" ")
        };
        list(&self.diff()["changes"]).iter().map(line).collect()
    }

    /// Each risk as `kind line`, with `accepted` where it is.
    pub(crate) fn risks(&self) -> Vec<String> {
        let line = |risk: &Value| {
            let (at, accepted) = (text(&risk["at"]), if risk["accepted"] == true { " accepted" } else { "" });
            format!("{} {}{accepted}", text(&risk["kind"]), at.rsplit(':').next().unwrap())
        };
        sparse_list(&self.diff()["risks"]).iter().map(line).collect()
    }

    /// The names of what the migrations will change. Asserts that all of them is followed, and that none raises.
    #[track_caller]
    pub(crate) fn foretold(&self) -> Vec<String> {
        let diff = self.diff();
        assert_eq!(list(&diff["notes"]), [] as [Value; 0]);
        assert!(sparse_list(&diff["risks"]).iter().all(|risk| risk["kind"] != "failing_migration"), "{diff:#}");
        list(&diff["changes"])
            .iter()
            .map(|change| format!("{} {}", text(&change["action"]), text(&change["name"])))
            .collect()
    }
}

pub(crate) const NONE: [&str; 0] = [];
