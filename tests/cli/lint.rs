//! Each rule's finding, and its known false alarms.

use crate::app::{App, Run, list, rows, schema_rb};

/// The label and certainty of each finding of a rule.
fn found(app: &App, rule: &str) -> Vec<String> {
    assert!(include_str!("../../docs/rules.md").contains(&format!("| `{rule}`")), "{rule} is not a rule");
    let all = app.run("lint --severity info --certainty likely --format json").json();
    let mut own = rows(
        &list(&all["findings"]).iter().filter(|finding| finding["kind"] == rule).cloned().collect(),
        "subject/label certainty",
    );
    own.sort();
    own
}

const NONE: [&str; 0] = [];

fn model(name: &str, body: &str) -> String {
    format!("class {name} < ApplicationRecord\n{body}\nend\n")
}

#[test]
fn missing_index() {
    let app = App::ruby(
        "create_table :users
         create_table :posts, primary_key: [:lead_id, :number] do |t|
           t.bigint :lead_id, :number, :bare_id, :second_id, :partly_id, :declared_id, :owner_id, :loose_id
           t.string :owner_type, :loose_type, :stripe_id
           t.index [:number, :second_id]
           t.index :partly_id, where: 'number > 0'
           t.index [:owner_type, :owner_id]
         end
         add_foreign_key :posts, :users, column: :lead_id\nadd_foreign_key :posts, :users, column: :bare_id
         add_foreign_key :posts, :users, column: :second_id\nadd_foreign_key :posts, :users, column: :partly_id
         create_table(:solid_queue_jobs) { |t| t.references :user, foreign_key: true, index: false }",
    )
    .models(&(model("User", "") + &model("Post", "belongs_to :declared, class_name: 'User'\nbelongs_to :owner, polymorphic: true\nbelongs_to :loose, polymorphic: true")));
    assert_eq!(
        found(&app, "missing_index"),
        [
            "posts.bare_id certain",
            "posts.declared_id certain",
            "posts.loose_type, loose_id certain",
            "posts.partly_id likely",
            "posts.second_id certain"
        ]
    );
    let partitioned = App::sql(
        "CREATE TABLE users (id int PRIMARY KEY); CREATE TABLE logs (user_id int REFERENCES users) PARTITION BY HASH (user_id);
         CREATE INDEX logs_user ON ONLY logs (user_id);",
    );
    assert_eq!(found(&partitioned, "missing_index"), NONE);
}

#[test]
fn duplicate_and_redundant_indexes() {
    let app = App::sql(
        "CREATE TABLE t (id int PRIMARY KEY, a int, b int, c text, d int, e int);
         CREATE INDEX twin_1 ON t (d); CREATE INDEX twin_2 ON t (d); CREATE INDEX on_key ON t (id);
         CREATE INDEX plain ON t (e); CREATE UNIQUE INDEX strict ON t (e); CREATE INDEX strict_wide ON t (e, a);
         CREATE INDEX narrow ON t (a); CREATE INDEX wide ON t (a, b);
         CREATE INDEX filtered ON t (a) WHERE b > 0; CREATE INDEX hashed ON t USING hash (a);
         CREATE INDEX reversed ON t (a DESC); CREATE INDEX covering ON t (a) INCLUDE (c);
         CREATE INDEX pattern ON t (c text_pattern_ops); CREATE INDEX texts ON t (c, a);",
    );
    assert_eq!(found(&app, "duplicate_index"), ["on_key certain", "plain certain", "twin_2 certain"]);
    assert_eq!(found(&app, "redundant_index"), ["narrow certain"]);
    let prefixed = App::on("mysql2").with(
        "db/schema.rb",
        &schema_rb("create_table(:t) { |t| t.string :a, :b; t.index :a; t.index [:a, :b], length: 8 }"),
    );
    assert_eq!(found(&prefixed, "redundant_index"), NONE);
}

#[test]
fn foreign_key_type_mismatch() {
    let dump = "create_table :users\ncreate_table :small, id: :integer\ncreate_table :tokens, id: :uuid
         create_table(:posts) { |t| t.integer :user_id, :token_id; t.bigint :small_id; t.string :owner_id, :owner_type }
         add_foreign_key :posts, :users\nadd_foreign_key :posts, :small, column: :small_id";
    let models =
        model("Token", "") + &model("Post", "belongs_to :token") + &model("User", "has_many :posts, as: :owner");
    assert_eq!(
        found(&App::ruby(dump).models(&models), "foreign_key_type_mismatch"),
        ["posts.token_id certain", "posts.user_id certain"]
    );
    let sqlite = "create_table :users, id: :bigint, default: nil\ncreate_table(:posts) { |t| t.integer :user_id }\nadd_foreign_key :posts, :users";
    assert_eq!(found(&App::on("sqlite3").with("db/schema.rb", &schema_rb(sqlite)), "foreign_key_type_mismatch"), NONE);
}

#[test]
fn missing_primary_key() {
    let app = App::sql(
        "CREATE TABLE notes (body text); CREATE TABLE scraps (body text); CREATE TABLE posts_tags (post_id int, tag_id int);
         CREATE TABLE logs (day date PRIMARY KEY) PARTITION BY RANGE (day); CREATE TABLE logs_rest PARTITION OF logs DEFAULT;",
    );
    assert_eq!(found(&app.models(&model("Note", "")), "missing_primary_key"), ["notes certain", "scraps likely"]);
}

#[test]
fn missing_unique_index() {
    let app = App::ruby(
        "create_table :users do |t|
           t.string :bare, :guarded, :swapped, :subset, :lowered, :seat
           t.bigint :team_id
           t.index [:team_id, :swapped], unique: true
           t.index :subset, unique: true
           t.index 'lower(lowered)', unique: true
           t.index [:seat, :team_id], unique: true
         end
         create_table :teams\ncreate_table(:profiles) { |t| t.bigint :user_id }\ncreate_table(:posts) { |t| t.bigint :user_id }",
    )
    .models(
        &(model("Team", "") + &model("Profile", "") + &model("Post", "") + &model(
            "User",
            "belongs_to :team\nhas_one :profile\nhas_one :post, -> { order(:id) }
             validates :bare, uniqueness: true
             validates :guarded, uniqueness: true, if: :x\nvalidates :guarded, uniqueness: { unless: :x }
             validates_uniqueness_of :guarded, conditions: -> { active }
             validates :swapped, :subset, uniqueness: { scope: :team_id }
             validates :lowered, uniqueness: { case_sensitive: false }
             validates :seat, uniqueness: { scope: :team }",
        )),
    );
    assert_eq!(found(&app, "missing_unique_index"), ["profiles.user_id certain", "users.bare certain"]);
}

#[test]
fn relationship_without_foreign_key() {
    let models = model("User", "")
        + &model("Total", "")
        + &model("Log", "connects_to database: { writing: :logs }")
        + &model(
            "Post",
            "belongs_to :user\nbelongs_to :editor, class_name: 'User'\nbelongs_to :owner, polymorphic: true\nbelongs_to :total\nbelongs_to :log",
        );
    let app = App::sql(
        "CREATE TABLE users (id int PRIMARY KEY); CREATE VIEW totals AS SELECT 1 AS id;
         CREATE TABLE posts (user_id int REFERENCES users, editor_id int, owner_id int, owner_type text, total_id int, log_id int);",
    );
    let app = app.with("db/logs_schema.rb", &schema_rb("create_table :logs")).models(&models);
    assert_eq!(found(&app, "relationship_without_foreign_key"), ["posts.editor_id certain"]);
    app.edit("db/structure.sql", " REFERENCES users", "");
    assert_eq!(found(&app, "relationship_without_foreign_key"), NONE);
}

#[test]
fn relationship_without_column() {
    let user =
        "has_many :posts\nhas_many :all, -> { unscope(:where) }, class_name: 'Post'\nhas_and_belongs_to_many :tags";
    let post = "belongs_to :tag\nattribute :tag_id\nbelongs_to :user if ENV['X']";
    let app = App::ruby("create_table :users\ncreate_table :posts\ncreate_table :tags")
        .models(&(model("User", user) + &model("Post", post) + &model("Tag", "")));
    assert_eq!(found(&app, "relationship_without_column"), ["User#posts certain", "User#tags certain"]);
}

#[test]
fn model_without_table_and_table_without_model() {
    let app = App::sql("CREATE TABLE users (id int); CREATE TABLE leftovers (id int); CREATE TABLE flipper_gates (id int); CREATE VIEW totals AS SELECT 1;").models(
        &(model("User", "") + &model("Ghost", "") + "class Wraith < Ghost; end\n" + &model("Base", "self.abstract_class = true")
            + &model("Total", "") + &model("Far", "connects_to database: { writing: :far }") + &model("SchemaMigration", "")),
    );
    assert_eq!(found(&app, "model_without_table"), ["Ghost certain"]);
    assert_eq!(found(&app, "table_without_model"), ["leftovers certain"]);
    let maybe_a_view = App::ruby("create_table :users").models(&model("Total", "def readonly? = true"));
    assert_eq!(found(&maybe_a_view, "model_without_table"), ["Total likely"]);
}

#[test]
fn enum_mismatch() {
    let app = App::ruby("create_enum :size, %w[s m]\ncreate_table(:orders) { |t| t.string :a; t.integer :b, :fine; t.enum :c, enum_type: :size; t.integer :d, default: 7 }")
        .models(&model("Order", "enum :a, %i[x]\nenum :b, { x: 'x' }\nenum :c, { s: 's', l: 'l' }\nenum :d, %i[x]\nenum :gone, %i[x]\nenum :fine, %i[x]\nattribute :virtual, :integer\nenum :virtual, %i[x]"));
    assert_eq!(
        found(&app, "enum_mismatch"),
        ["Order certain", "orders.a certain", "orders.b certain", "orders.c certain", "orders.d likely"]
    );
}

#[test]
fn stale_ignored_column() {
    let models = model("Base", "self.abstract_class = true\nself.ignored_columns = %w[legacy]")
        + "class User < Base\n self.ignored_columns += %w[gone kept]\nend";
    let app = App::ruby("create_table(:users) { |t| t.text :kept }").models(&models);
    app.run("lint").exits(1).prints(&["ignores the column gone", "1 finding."]);
}

#[test]
fn stale_dump() {
    let app =
        App::ruby("create_table :users").with("db/migrate/20250101000000_old.rb", "").with("db/migrate/README.rb", "");
    assert_eq!(found(&app, "stale_dump"), NONE);
    app.write("db/post_migrate/20270101000000_new.rb", "class New; end");
    app.run("lint").exits(1).prints(&["20270101000000_new.rb is newer than db/schema.rb"]);
    app.run("schema").exits(0).prints(&["lacks 1 migration newer than it: 20270101000000_new.rb"]);
}

#[test]
fn a_table_that_was_not_read_in_full_gets_no_finding() {
    let app = App::ruby(
        "create_table :users\ncreate_table(:posts) { |t| t.references :user, foreign_key: true, index: false; t.index columns }",
    );
    assert_eq!(found(&app, "missing_index"), NONE);
}

#[test]
fn findings_have_a_line_a_reason_and_a_fix_in_every_format() {
    let app = App::shop();
    app.run("lint").exits(1).prints(&[
        "db/schema.rb:14",
        "scans the whole table",
        "add_index :line_items, :product_id",
        "2 findings. 1 more with",
    ]);
    app.run("lint --format github")
        .exits(1)
        .prints(&["::warning title=missing_unique_index,file=app/models/product.rb,line=6::"]);
    let sarif = app.run("lint --format sarif").json();
    assert_eq!(
        rows(&sarif["runs"][0]["results"], "ruleId locations/0/physicalLocation/region/startLine"),
        ["missing_unique_index 6", "missing_index 14"]
    );
    app.run("lint --severity error").exits(0).prints(&["No findings. 3 more"]);
}

#[test]
fn settings_and_since_leave_only_what_is_new() {
    let app = App::shop();
    app.commit();
    app.edit("db/schema.rb", "    t.index [\"customer_id\"], name: \"index_orders_on_customer_id\"\n", "");
    let new: Run = app.run("lint --since HEAD");
    new.exits(1).prints(&["orders.customer_id", "1 finding. 3 were already there"]);
    app.write(
        ".laranex.yml",
        "lint:\n  disable: [missing_unique_index]\n  ignore:\n    missing_index: [line_*, orders.customer_id]",
    );
    app.run("lint").exits(0);
    app.edit(".laranex.yml", "line_*", "line_*, ghosts");
    app.run("lint").exits(1).prints(&["lists ghosts, which matches no finding"]);
    app.edit(".laranex.yml", "missing_index", "mising_index");
    app.run("lint").exits(2).notes(&["mising_index, which is not a lint rule"]);
}

#[test]
fn a_has_one_on_a_shared_id_or_of_a_subclass_needs_no_unique_index() {
    let app = App::ruby("create_table(:users) { |t| t.string :type }\ncreate_table(:notes) { |t| t.references :user; t.references :item, polymorphic: true }")
        .models(&(model("User", "has_one :note, foreign_key: :item_id") + &model("Note", "belongs_to :item, polymorphic: true")
            + "class Admin < User\nhas_one :memo, class_name: 'Note', foreign_key: :user_id\nend"));
    assert_eq!(found(&app, "missing_unique_index"), NONE);
}

#[test]
fn a_suggested_index_can_be_added_and_enforces_the_rule() {
    let long = "a".repeat(60);
    let app = App::ruby(&format!(
        "create_table(:users) {{ |t| t.string :email; t.references :{long}, foreign_key: {{ to_table: :users }}, index: false }}
         create_table(:profiles) {{ |t| t.references :user }}"
    ))
    .models(&(model("User", "has_one :profile\nvalidates :email, uniqueness: { case_sensitive: false }") + &model("Profile", "")));
    app.run("lint").exits(1).prints(&[
        ":user_id, unique: true, name: :index_profiles_on_user_id_unique",
        r#"add_index :users, 'lower("email")', unique: true, name: :index_users_on_email_unique"#,
        &format!("_id, name: :index_users_on_{}_", &long[..37]),
    ]);
}

#[test]
fn a_name_that_holds_for_several_tables_is_no_type_mismatch() {
    let app = App::ruby("create_table(:tags) { |t| t.string :name }\ncreate_table(:links) { |t| t.string :target }")
        .models(
            &(model("Tag", "")
                + &model(
                    "Link",
                    "belongs_to :tag, foreign_key: :target, primary_key: :name\nbelongs_to :link, foreign_key: :target",
                )),
        );
    assert_eq!(found(&app, "foreign_key_type_mismatch"), NONE);
}

#[test]
fn an_unread_inflection_makes_a_missing_table_only_likely() {
    let app = App::ruby("create_table :staff")
        .with(
            "config/initializers/inflections.rb",
            "ActiveSupport::Inflector.inflections { |inflect| inflect.uncountable WORDS }",
        )
        .models(&model("Staff", ""));
    assert_eq!(found(&app, "model_without_table"), ["Staff likely"]);
}
