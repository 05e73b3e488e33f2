//! Join paths.

use serde_json::json;

use crate::app::{App, rows, text};

#[test]
fn a_route_has_its_hops_its_sql_and_its_joins() {
    let routes = App::shop().call("rails_join_path", &json!({"from": "Customer", "to": "line_items"}));
    assert_eq!(
        rows(&routes["routes"][0]["hops"], "on multiplies_rows"),
        ["orders.customer_id = customers.id true", "line_items.order_id = orders.id true"]
    );
    assert_eq!(routes["routes"][0]["active_record"], "Customer.joins(orders: :line_items)");
    assert!(
        text(&routes["routes"][0]["sql"])
            .starts_with(r#"FROM "customers" JOIN "orders" ON "orders"."customer_id" = "customers"."id" JOIN"#)
    );
}

#[test]
fn a_path_that_only_meets_at_a_shared_parent_is_left_out_beside_a_better_one() {
    let table = |name: &str, more: &str| {
        format!("create_table(:{name}) {{ |t| t.references :org, {more} foreign_key: true }}\n")
    };
    let app = App::ruby(
        &["create_table :orgs\n".into(), table("as", ":b,"), table("bs", ":c,"), table("cs", ":d,"), table("ds", "")]
            .concat(),
    );
    let routes = app.call("rails_join_path", &json!({"from": "as", "to": "ds"}));
    assert_eq!(rows(&routes["routes"][0]["hops"], "to"), ["bs", "cs", "ds"]);
    assert!(routes["routes"][1].is_null());
}

#[test]
fn a_polymorphic_hop_has_its_type_and_databases_are_not_joined() {
    let app = App::ruby("create_table :posts\ncreate_table(:notes) { |t| t.string :about_type, :about_id }")
        .with("db/logs_schema.rb", &crate::app::schema_rb("create_table :lines"))
        .models(
            "class Note < ApplicationRecord; end\nclass Post < ApplicationRecord\n has_many :notes, as: :about\nend",
        );
    app.run("path notes posts").exits(0).prints(&[
        r#"CAST("notes"."about_id" AS text) = CAST("posts"."id" AS text) AND "notes"."about_type" = 'Post'"#,
    ]);
    app.run("path posts lines").exits(2).notes(&["cannot join across databases"]);
}

#[test]
fn two_owners_of_one_polymorphic_key_are_not_joined_through_it() {
    let owner = |name: &str| format!("class {name} < ApplicationRecord\n has_many :notes, as: :about\nend\n");
    let app = App::ruby(
        "create_table :posts\ncreate_table :users\ncreate_table(:notes) { |t| t.references :about, polymorphic: true }",
    )
    .models(&["class Note < ApplicationRecord; end\n".into(), owner("Post"), owner("User")].concat());
    assert_eq!(app.call("rails_join_path", &json!({"from": "posts", "to": "users"}))["routes"], json!([]));
}

fn blog(models: &str) -> App {
    App::ruby(
        "create_table(:users) { |t| t.string :type, :code; t.bigint :boss_id }
         create_table(:posts) { |t| t.references :approver, :user, foreign_key: { to_table: :users }; t.string :code }
         create_table :tags
         create_table(:audits) { |t| t.references :post, :tag, foreign_key: true }
         create_table(:taggings) { |t| t.references :post, :tag, foreign_key: true }
         create_table(:likes) { |t| t.references :user; t.references :liked, polymorphic: true }",
    )
    .models(models)
}

fn best(app: &App, from: &str, to: &str) -> serde_json::Value {
    app.call("rails_join_path", &json!({"from": from, "to": to}))["routes"][0].clone()
}

#[test]
fn what_the_app_declares_ranks_first() {
    let app = blog(
        "class User < ApplicationRecord; has_many :approved, class_name: 'Post', foreign_key: :approver_id; has_many :posts; end
         class Post < ApplicationRecord; has_many :taggings; has_many :tags, through: :taggings; end
         class Tagging < ApplicationRecord; belongs_to :tag; end
         class Tag < ApplicationRecord; default_scope { limit(9) }; end",
    );
    assert_eq!(best(&app, "User", "Post")["active_record"], "User.joins(:posts)");
    assert_eq!(best(&app, "Post", "Tag")["active_record"], "Post.joins(:tags)");
    assert_eq!(best(&app, "Post", "Tag")["warning"], "The SQL leaves out the default_scope of Tag.");
    assert_eq!(rows(&best(&app, "Tag", "Post")["hops"], "to"), ["taggings", "posts"]);
}

#[test]
fn a_source_type_and_a_delegated_type_lead_across_a_polymorphic_key() {
    let app = blog(
        "class User < ApplicationRecord; has_many :likes; has_many :tags, through: :likes, source: :liked, source_type: 'Tag'; end
         class Like < ApplicationRecord; delegated_type :liked, types: %w[Post]; end
         class Post < ApplicationRecord; end\nclass Tag < ApplicationRecord; end",
    );
    assert_eq!(best(&app, "User", "Tag")["active_record"], "User.joins(:tags)");
    assert_eq!(
        rows(&best(&app, "Like", "Post")["hops"], "on"),
        ["likes.liked_id = posts.id AND likes.liked_type = 'Post'"]
    );
    app.run("impact posts").exits(0).prints(&["Like#liked"]);
    app.run("impact likes.liked_type").exits(0).prints(&["User#tags"]);
}

#[test]
fn a_subclass_has_its_own_stored_name_and_associations() {
    let app = blog(
        "class User < ApplicationRecord; belongs_to :boss, class_name: 'Post'; end
         class Admin < User; belongs_to :boss, class_name: 'User'; def self.sti_name = 'admin'; end
         class Post < ApplicationRecord; end",
    );
    app.run("path Admin Post").exits(0).prints(&[r#""users"."type" = 'admin'"#]);
    app.run("path Admin Post").exits(0).never_says(&["Admin.joins(:boss)"]);
    app.run("schema users").exits(0).prints(&["users.boss_id = users_2.id"]);
}

#[test]
fn one_join_that_both_sides_declare_is_listed_once() {
    let both = "belongs_to :OTHER, foreign_key: :code, primary_key: :code";
    let app = blog(&format!(
        "class User < ApplicationRecord; {}; end\nclass Post < ApplicationRecord; {}; end",
        both.replace("OTHER", "post"),
        both.replace("OTHER", "user")
    ));
    assert_eq!(app.run("path users posts").out.lines().filter(|line| line.contains(r#""code""#)).count(), 1);
}

#[test]
fn a_route_from_a_damaged_dump_says_so() {
    App::sql("CREATE TABLE a (id int);\nCREATE TABLE b (a_id int REF")
        .run("path a a")
        .exits(0)
        .prints(&["Not all of the dump"]);
}

#[test]
fn each_attachment_has_a_route_with_its_own_name() {
    let app = App::ruby(
        "create_table :pets
         create_table :active_storage_blobs
         create_table(:active_storage_attachments) { |t| t.string :name, :record_type; t.bigint :record_id, :blob_id }",
    )
    .models("class Pet < ApplicationRecord\n has_one_attached :photo\n has_many_attached :xrays\nend");
    let routes = &app.call("rails_join_path", &json!({"from": "Pet", "to": "active_storage_blobs"}))["routes"];
    assert_eq!(rows(routes, "active_record")[..2], ["Pet.joins(:photo_blob)", "Pet.joins(:xrays_blobs)"]);
    assert!(text(&routes[0]["sql"]).contains(r#" AND "active_storage_attachments"."name" = 'photo' JOIN "#));
    assert!(text(&routes[1]["sql"]).contains(r#" AND "active_storage_attachments"."name" = 'xrays' JOIN "#));
}
