//! Models, associations and enums.

use serde_json::json;

use crate::app::{App, rows, schema_rb, table};
use crate::model_app::{joins, tables};

#[test]
fn tables_are_named_by_rails_rules() {
    let app = tables(&["people type", "person_notes", "cms_pages", "desk_tickets", "old_things", "named"])
        .with(
            "engines/desk/lib/desk/engine.rb",
            "module Desk\n class Engine < Rails::Engine\n isolate_namespace Desk\n end\nend",
        )
        .with("engines/desk/app/models/desk/ticket.rb", "module Desk; class Ticket < ApplicationRecord; end; end")
        .with("lib/cms.rb", "module Cms\n def self.table_name_prefix = 'cms_'\nend")
        .with("vendor/x/app/models/no.rb", "class No < ApplicationRecord; end")
        .with("other/app/models/nor.rb", "class Nor < ApplicationRecord; end")
        .with("other/config/application.rb", "")
        .models(
            "class Person < ApplicationRecord\n class Note < ApplicationRecord; end\nend
             class Admin < Person; end
             class Cms::Page < ApplicationRecord; end
             class Old < ApplicationRecord\n self.abstract_class = true\n self.table_name_prefix = 'old_'\nend
             class Thing < Old; end
             class Reopened < ApplicationRecord; end
             class Reopened\n NAME = :named\n self.table_name = \"#{table_name_prefix}#{NAME}\"\nend
             class Form; include ActiveModel::Model; end",
        );
    assert_eq!(
        rows(&app.document()["models"], "id tables"),
        [
            "Admin primary:people",
            "Cms::Page primary:cms_pages",
            "Desk::Ticket primary:desk_tickets",
            "Person primary:people",
            "Person::Note primary:person_notes",
            "Reopened primary:named",
            "Thing primary:old_things"
        ]
    );
}

#[test]
fn every_kind_of_association_is_resolved() {
    let app = tables(&[
        "users type",
        "posts writer_id",
        "notes subject_id subject_type",
        "tags",
        "posts_tags post_id tag_id",
    ])
    .models(
        "class User < ApplicationRecord
           has_many :posts, inverse_of: :writer
           has_many :tags, through: :posts
         end
         class Admin < User; end
         class Tag < ApplicationRecord; end
         class Post < ApplicationRecord
           belongs_to :writer, class_name: User.name
           has_and_belongs_to_many :tags
           has_one :note, -> { order(:id) }, as: :subject
         end
         class Note < ApplicationRecord
           delegated_type :subject, types: %w[Post]
         end",
    );
    assert_eq!(
        joins(&app),
        [
            "Note#subject",
            "Post#note notes subject_id posts Post",
            "Post#tags posts_tags",
            "Post#writer posts writer_id users",
            "User#posts posts writer_id users",
            "User#tags posts,posts_tags"
        ]
    );
    let document = app.document();
    assert_eq!(rows(&document["relationships"], "inverse constraints")[..2], ["", "-> { order(:id) }"]);
    assert_eq!(rows(&document["derivedLinks"], "relationship"), ["User#tags"]);
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn declarations_are_found_in_concerns_hooks_loops_and_macros() {
    let app = tables(&["users", "posts a_id b_id c_id d_id e_id f_id g_id h_id"])
        .with("config/initializers/owned.rb", "module Owned\n def owned_by(name, **more)\n belongs_to name, **more.merge(class_name: 'User')\n end\nend\nActiveSupport.on_load(:active_record) { extend Owned }")
        .with("lib/hooked.rb", "module Hooked\n def self.included(base)\n base.class_eval { owned_by :b }\n end\nend")
        .models(
            "class User < ApplicationRecord; end
             module Authored\n extend ActiveSupport::Concern\n included { owned_by :a }\nend
             class Base < ApplicationRecord\n self.abstract_class = true\n owned_by :c\nend
             class Post < Base
               include Authored, Hooked
               concerning(:Seen) { included { owned_by :d } }
               with_options(class_name: 'User') { belongs_to :e }
               %w[f g].each { |name| belongs_to :\"#{name}\", class_name: 'User' }
             end
             Post.class_eval { owned_by :h }",
        );
    assert_eq!(
        joins(&app),
        "abcdefgh".chars().map(|name| format!("Post#{name} posts {name}_id users")).collect::<Vec<_>>()
    );
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn a_key_may_be_named_after_the_model() {
    let app = tables(&["posts", "notes post_id"]).models(
        "class Note < ApplicationRecord; end
         module Blog\n class Post < ApplicationRecord\n has_many :notes, foreign_key: \"#{model_name.element}_id\"\n end\nend",
    );
    assert_eq!(joins(&app), ["Blog::Post#notes notes post_id posts"]);
    assert_eq!(app.problems(), [""; 0]);
}

#[test]
fn a_gems_macro_brings_its_models() {
    let app = tables(&["users", "active_storage_blobs", "active_storage_attachments record_id record_type blob_id"])
        .models("class User < ApplicationRecord\n has_one_attached :photo\nend");
    let own: Vec<String> = joins(&app).into_iter().filter(|row| row.starts_with("User")).collect();
    assert_eq!(
        own,
        [
            "User#photo_attachment active_storage_attachments record_id users User",
            "User#photo_blob active_storage_attachments"
        ]
    );
}

#[test]
fn enums_are_read_in_every_syntax() {
    let app = tables(&["orders a b c d_type e"])
        .with("app/lib/states.rb", "module States\n OPEN = { new: 0, held: 4 }.freeze\nend")
        .models(
            "class Order < ApplicationRecord
           ALL = States::OPEN.merge(done: 2).freeze
           enum :a, ALL, prefix: true
           enum :b, up: 1, down: 2, default: :up
           enum c: %i[x y], _suffix: true
           enum :d_type, %w[p q].index_by(&:itself)
           enum :e, Settings.load
         end",
        );
    let answer = app.run("schema Order --json").out;
    for labels in [r#"{"new":0,"done":2,"held":4}"#, r#"{"up":1,"down":2}"#, r#"{"x":0,"y":1}"#, r#"{"p":"p","q":"q"}"#]
    {
        assert!(answer.contains(&format!(r#""enum":{labels}"#)), "{answer}");
    }
    assert_eq!(app.problems(), ["The values of Order's enum e are only known at run time."]);
}

#[test]
fn what_needs_a_running_app_is_a_diagnostic_and_never_a_guess() {
    let app = tables(&["users", "posts user_id"]).models(
        "class User < ApplicationRecord\n has_many :posts, **options\n has_many name_of(:x)\n has_many :ghosts\nend
         class Post < ApplicationRecord\n self.table_name = ENV['TABLE']\nend",
    );
    let document = app.document();
    assert_eq!(joins(&app), ["User#ghosts", "User#posts"]);
    assert_eq!(rows(&document["models"], "id tables"), ["Post", "User primary:users"]);
    app.run("lint --certainty likely").exits(1).prints(&["all.rb:2", "all.rb:3", "no model Ghost", "all.rb:7"]);
    assert_eq!(document["connections"][0]["coverage"]["declared"]["features"]["relationships"], "partial");
}

#[test]
fn a_model_may_be_on_another_database_or_on_a_view() {
    let app = App::sql("CREATE TABLE users (id int PRIMARY KEY); CREATE VIEW totals AS SELECT id AS user_id FROM users;")
        .with("db/logs_schema.rb", &schema_rb("create_table :users"))
        .models(
            "class User < ApplicationRecord; end
             class Total < ApplicationRecord\n belongs_to :user\nend
             class Logged < ApplicationRecord\n connects_to database: { writing: :logs }\n self.table_name = :users\nend",
        );
    let document = app.document();
    assert_eq!(
        rows(&document["models"], "id tables extensions/rails/view"),
        ["Logged logs:users", "Total totals", "User primary:users"]
    );
    assert_eq!(
        app.call("rails_schema", &json!({"table": "Total"}))["views"][0]["associations"][0]["on"],
        "totals.user_id = users.id"
    );
    assert_eq!(table(&document, "users")["id"], "logs:users");
}

#[test]
fn a_constant_that_is_changed_in_place_is_followed_or_given_up() {
    let app = tables(&["users a b"]).models(
        "class User < ApplicationRecord\n A = %w[x]\n A.unshift('z')\n enum :a, A\n B = %w[x]\n B.insert(0, 'z')\n enum :b, B\nend",
    );
    app.run("schema users").exits(0).prints(&["{ z: 0, x: 1 }", "enum b are only known at run time"]);
}
