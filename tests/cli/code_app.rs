//! An app for the tests of uses in code. Each line of its code says in a mark what it is.

use serde_json::{Value, json};

use crate::app::{App, sparse_list, text};

const TABLES: &str =
    "create_table(:users) { |t| t.string :name, :type; t.integer :state; t.json :settings; t.date :born_on }
create_table(:posts) { |t| t.string :name, :title; t.bigint :user_id }
create_table(:shops) { |t| t.string :name }";

pub(crate) fn blog() -> App {
    App::ruby(TABLES)
        .with("app/models/user.rb", "class User < ApplicationRecord\n  has_many :posts\nend\n")
        .with("app/models/post.rb", "class Post < ApplicationRecord\n  belongs_to :user\nend\n")
        .with("app/models/shop.rb", "class Shop < ApplicationRecord\nend\n")
}

/// `app/jobs/job.rb:3 certain`, for each line that is listed.
pub(crate) fn listed(uses: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for own in sparse_list(uses) {
        for certainty in ["certain", "likely"] {
            lines.extend(
                sparse_list(&own[certainty]).iter().map(|line| format!("{}:{line} {certainty}", text(&own["file"]))),
            );
        }
    }
    lines.sort();
    lines
}

/// Asserts that of some files, exactly the lines that hold `CERTAIN` or `LIKELY` are listed as such.
#[track_caller]
pub(crate) fn assert_uses(subject: &str, files: &[(&str, &str)]) {
    let app = files.iter().fold(blog(), |app, (path, source)| app.with(path, source));
    let mut marked = Vec::new();
    for (path, source) in files {
        for (number, line) in (1..).zip(source.lines()) {
            let marks = ["CERTAIN", "LIKELY"].into_iter().filter(|mark| line.contains(mark));
            marked.extend(marks.map(|mark| format!("{path}:{number} {}", mark.to_lowercase())));
        }
    }
    marked.sort();
    let mut found = listed(&app.call("rails_impact", &json!({ "table": subject }))["code"]);
    found.retain(|line| files.iter().any(|(path, _)| line.starts_with(path)));
    assert_eq!(found, marked);
}
