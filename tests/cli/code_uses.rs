//! Where `impact` finds a table or a column in the app's code.

use proptest::prelude::*;
use serde_json::json;

use crate::code_app::{assert_uses, blog, listed};
use crate::mcp::Client;

const JOB: &str = "app/jobs/job.rb";

#[test]
fn types_follow_constants_relations_associations_locals_and_blocks() {
    let ruby = "User.where(name: 1) # CERTAIN
        Post.where(name: 1)
        Post.last.user.name # CERTAIN
        User.last.posts.first.name
        one = User.find(1)
        one.name = 2 # CERTAIN
        User.order(:id).each { |it| it.name } # CERTAIN
        User.all.map(&:name) # CERTAIN
        Post.all.map(&:user).first.name # CERTAIN
        Post.joins(:user).where(users: { name: 1 }) # CERTAIN
        User
          .limit(1)
          .pluck(:name) # CERTAIN
        a, b.c = User.first.name # CERTAIN";
    assert_uses("users.name", &[(JOB, ruby)]);
}

#[test]
fn what_is_another_tables_a_locals_or_no_models_is_ruled_out_and_counted() {
    let ruby =
        "# The name.\nname = 1\nputs name\nUser.name\nShop.first.name\nFile.name\nputs 'your name here'\nthing.name";
    let impact = blog().with(JOB, ruby).call("rails_impact", &json!({"table": "users.name"}));
    assert_eq!((impact.get("code"), &impact["ruled_out"], &impact["undecided"]), (None, &json!(7), &json!(1)));
}

#[test]
fn an_async_query_and_a_sum_of_two_lists_are_not_ruled_out() {
    assert_uses("users.name", &[(JOB, "User.async_pluck(Arel.sql('lower(name)')) # CERTAIN")]);
    let impact =
        blog().with(JOB, "(Post.all + User.all).map(&:name)").call("rails_impact", &json!({"table": "users.name"}));
    assert_eq!(impact["undecided"], 1, "{impact}");
}

#[test]
fn the_params_of_a_mailer_may_hold_a_record() {
    let mailer =
        "class UserMailer\ndef welcome\n@user = params[:user]\n@user.name # LIKELY\nparams[:shop].name\nend\nend";
    let controller = "class HomeController\ndef show\nparams[:user].permit(:name) # LIKELY\nend\nend";
    assert_uses(
        "users.name",
        &[("app/mailers/user_mailer.rb", mailer), ("app/controllers/home_controller.rb", controller)],
    );
}

#[test]
fn a_graphql_description_is_no_use() {
    let ruby = "class UserType\ndescription 'One who logs in'\nend";
    let app = blog().with("app/graphql/user_type.rb", ruby);
    app.edit("db/schema.rb", ":name, :type", ":name, :type, :description");
    assert_eq!(app.call("rails_impact", &json!({"table": "users.description"})).get("code"), None);
}

#[test]
fn what_an_unknown_class_method_gives_may_be_a_record() {
    let ruby = "User.latest.state # LIKELY\nUser.for(1).state? # LIKELY\nUser.all.state";
    assert_uses("users.state", &[(JOB, ruby)]);
    assert_uses("users.name", &[(JOB, "User.latest.name # LIKELY\nUser.name\nShop.latest.name")]);
}

#[test]
fn what_forwards_missing_methods_may_forward_a_column() {
    let current = "class Current\nclass << self\ndelegate_missing_to :user\nend\nend";
    let post = "class Post < ApplicationRecord\nbelongs_to :user\ndef method_missing(*) = user.send(*)\nend";
    let files = [("lib/current.rb", current), ("app/models/post.rb", post)];
    let ruby = "Current.state # LIKELY\nPost.first.state # LIKELY\nFile.state\nShop.first.state";
    assert_uses("users.state", &[&files[..], &[(JOB, ruby)]].concat());
    let with_its_own = current.replace("class << self", "class << self\nattr_reader :state");
    assert_uses("users.state", &[("lib/current.rb", &with_its_own), (JOB, "Current.state")]);
}

#[test]
fn a_name_alone_makes_a_use_likely_and_a_second_attribute_certain() {
    assert_uses("users.name", &[(JOB, "def run(user, shop)\nuser.name # LIKELY\nshop.name\nend")]);
    assert_uses("users.name", &[(JOB, "def run(user)\nuser.name # CERTAIN\nuser.born_on\nend")]);
    assert_uses("users.name", &[("app/services/users/invite.rb", "given[:name] # LIKELY")]);
}

#[test]
fn what_may_be_anything_is_not_ruled_out() {
    let impact = blog()
        .with(JOB, "def run(one) = (one || Shop.first).name")
        .call("rails_impact", &json!({"table": "users.name"}));
    assert_eq!(impact["undecided"], 1);
}

#[test]
fn a_label_or_a_stored_key_may_be_named_like_a_column() {
    let user = "class User < ApplicationRecord\nenum :state, { name: 0 }, prefix: true\nstore_accessor :settings, :name, prefix: true\nend";
    assert_uses("users.name", &[("app/models/user.rb", user)]);
}

#[test]
fn a_name_that_nothing_else_has_is_certain_anywhere() {
    assert_uses("users.born_on", &[(JOB, "thing.born_on # CERTAIN\n# born_on")]);
    assert_uses("users.born_on", &[(JOB, "thing.born_on # LIKELY"), ("lib/pet.rb", "class Pet\ndef born_on = 1\nend")]);
}

#[test]
fn a_variable_counts_only_where_it_carries_the_columns_value() {
    let ruby = "def set(born_on) # LIKELY\nUser.update_all(born_on:) # CERTAIN\nend\ndef other(born_on) = born_on";
    assert_uses("users.born_on", &[(JOB, ruby)]);
}

#[test]
fn a_models_own_methods_and_its_concerns() {
    let user = "class User < ApplicationRecord
          include Named
          self.ignored_columns += %w[name]
          validates :name, presence: true # CERTAIN
          scope :sorted, -> { order(:name) } # CERTAIN
          has_many :posts, -> { order(:name) }
          def shout = name.upcase # CERTAIN
          def self.label = name
          def self.oldest = order(:born_on).first
        end";
    let concern = "module Named\ndef initial = name[0] # CERTAIN\nend";
    let job = "User.oldest.name # CERTAIN";
    assert_uses("users.name", &[("app/models/user.rb", user), ("app/models/concerns/named.rb", concern), (JOB, job)]);
}

#[test]
fn the_names_that_declarations_derive() {
    let user = "class User < ApplicationRecord
          enum :state, %i[fresh banned], prefix: true # CERTAIN
          alias_attribute :status, :state # CERTAIN
        end";
    let post = "class Post < ApplicationRecord
          belongs_to :user
          delegate :state, to: :user, prefix: true # CERTAIN
        end";
    let job = "User.state_banned # CERTAIN
        User.first.state_fresh? # CERTAIN
        User.first.status_changed? # CERTAIN
        User.find_by_name_and_state(1, 2) # CERTAIN
        Post.first.user_state # CERTAIN
        response.status";
    assert_uses("users.state", &[("app/models/user.rb", user), ("app/models/post.rb", post), (JOB, job)]);
    assert_uses("posts.user_id", &[(JOB, "Post.first.user # CERTAIN\nPost.joins(:user) # CERTAIN\nsession.user")]);
}

#[test]
fn sql_in_strings() {
    let ruby = r##"User.where("name LIKE ?", 1) # CERTAIN
        Post.where("name LIKE ?", 1)
        Post.order("users.name DESC") # CERTAIN
        run "SELECT u.name FROM users u" # CERTAIN
        run "SELECT p.name FROM users u JOIN posts AS p"
        run "SELECT name FROM users JOIN shops" # LIKELY
        execute("UPDATE #{User.table_name} " +
          "SET name = 'a\nb'") # CERTAIN
        run <<~SQL
          SELECT id,
            "users"."name" -- CERTAIN
          FROM users
        SQL
        Post.joins(:user).where("#{User.table_name}.name = 1") # CERTAIN
        run "SELECT u.name FROM users u UNION SELECT u.id FROM shops u" # LIKELY
        Post.where("author.name = 1") # LIKELY
        User.order("NAME DESC") # CERTAIN
        User.where("type = :name OR type = 'name'", name: ENV["NAME"]).select("type AS name")
        t("users.name")"##;
    assert_uses("users.name", &[(JOB, ruby), ("lib/report.sql", "SELECT\nname -- CERTAIN\nFROM users")]);
}

#[test]
fn views_get_their_controllers_variables_in_every_syntax() {
    let controller =
        "class HomeController < BaseController\ndef show = @people = current_account.posts.map(&:user)\nend";
    let base = "class BaseController\ndef current_account = User.first\ndef load = @one = User.first\nend";
    assert_uses(
        "users.name",
        &[
            ("app/controllers/home_controller.rb", controller),
            ("app/controllers/base_controller.rb", base),
            (
                "app/views/home/a.html.erb",
                "<p>name</p>\n<%= form_with model: @one do |f| %>\n<%= f.text_field :name %> CERTAIN\n\
                 <%= f.button name: 'go' %>\n<%= f.submit 'name' %>\n<% end %>",
            ),
            ("app/views/home/b.html.haml", "- [1].each do |n|\n  %p{ title: @one.name } CERTAIN\n%p name"),
            ("app/views/home/c.html.slim", "ul\n  li title=@one.name CERTAIN\n  li name"),
            ("app/views/home/d.json.jbuilder", "json.name 1\njson.extract! @one, :name # CERTAIN"),
            ("app/views/users/_user.html.erb", "<%= user.name %> CERTAIN"),
        ],
    );
}

#[test]
fn serializers_policies_and_permitted_parameters() {
    assert_uses(
        "users.name",
        &[
            ("app/serializers/user_serializer.rb", "class UserSerializer\nattributes :id, :name # CERTAIN\nend"),
            ("app/serializers/shop_serializer.rb", "class ShopSerializer\nattributes :id, :name\nend"),
            ("app/policies/user_policy.rb", "class UserPolicy\ndef permitted_attributes = [:name] # CERTAIN\nend"),
            (
                "app/controllers/a_controller.rb",
                "params.require(:user).permit(:name) # LIKELY\nparams.expect(shop: [:name])",
            ),
            ("lib/tasks/fix.rake", "task(:fix) { User.update_all(name: '') } # CERTAIN"),
        ],
    );
}

#[test]
fn a_table_is_used_by_its_class_its_associations_and_sql() {
    let ruby =
        "Post.count # CERTAIN\nUser.first.posts # CERTAIN\nrun 'SELECT 1 FROM posts' # CERTAIN\nposts = 1\nShop.count";
    assert_uses("posts", &[(JOB, ruby)]);
}

#[test]
fn tests_factories_and_fixtures_are_counted_apart() {
    let app = blog()
        .with("spec/models/user_spec.rb", "name\nname name")
        .with("spec/models/shop_spec.rb", "name")
        .with("spec/factories/people.rb", "factory(:user) { name }")
        .with("test/fixtures/users.yml", "one:\n  name: a");
    let impact = app.call("rails_impact", &json!({"table": "users.name"}));
    let one = json!({"files": 1, "lines": 1});
    assert_eq!(impact["in_tests"], json!({"tests": {"files": 1, "lines": 2}, "factories": one, "fixtures": one}));
    assert_eq!(impact.get("code"), None);
}

#[test]
fn a_file_that_cannot_be_read_or_parsed_is_not_passed_over() {
    let app = blog().with("app/views/users/cut.html.erb", "<% if (((( %>\n<% \"name %>");
    app.write("lib/latin.rb", b"# \xe9\nUser.first.name");
    let impact = app.call("rails_impact", &json!({"table": "users.name"}));
    assert_eq!(impact["unread"], json!(["lib/latin.rb"]));
    assert_eq!(impact["ruled_out"].as_u64().unwrap() + listed(&impact["code"]).len() as u64, 1);
}

#[test]
fn the_terminal_shows_the_lines_as_text() {
    let app = blog().with(JOB, "  User.first.name # \u{1b}[2J");
    app.run("impact users.name").exits(0).prints(&["app/jobs/job.rb:1  User.first.name # \\u{1b}[2J"]);
}

#[test]
fn a_document_says_that_it_has_no_code() {
    let app = blog().with(JOB, "User.where(emial: name)");
    app.run("build").exits(0).never_says(&["emial"]);
    app.run("impact users.name --snapshot schema-viewer.json").exits(0).prints(&["does not hold the app's code"]);
}

#[test]
fn hidden_names_stay_out_of_paths_lines_and_findings() {
    let app = blog()
        .with(".laranex.yml", "hide:\n  tables: [shops]\n  columns: [users.born_on]")
        .with("app/jobs/shop_job.rb", "User.first.name")
        .with(JOB, "User.where(name: 1, born_on: 2, emial: 3)\nShop.first.name");
    let impact = app.run("impact users.name");
    impact.prints(&["app/jobs/job.rb:1\n", "1 listed, 1 ruled out, 1 undecided"]).never_says(&["born_on", "hop"]);
    let findings = app.ask("rails_diagnostics", &json!({})).unwrap();
    assert!(findings.contains("emial") && !findings.contains("born_on") && !findings.contains("hop"), "{findings}");
}

#[tokio::test]
async fn a_server_sees_code_that_is_added_changed_and_removed() {
    let app = blog();
    let client = Client::start(&app, &[]).await;
    let answers = async || {
        let uses = listed(&client.call("rails_impact", json!({"table": "users.name"})).await["code"]);
        (uses.len(), client.call("rails_diagnostics", json!({"kind": "unknown_column"})).await["total"].clone())
    };
    assert_eq!(answers().await, (0, json!(0)));
    app.write(JOB, "User.where(nmae: 1)");
    assert_eq!(answers().await, (0, json!(1)));
    app.write(JOB, "User.where(name: 1)");
    assert_eq!(answers().await, (1, json!(0)));
    std::fs::remove_file(app.path(JOB)).unwrap();
    assert_eq!(answers().await, (0, json!(0)));
}

/// Pieces of Ruby, SQL and views, most of which do not fit together.
const PIECES: [&str; 24] = [
    "name",
    "User.",
    "first.",
    "where(",
    ")",
    "name: ",
    ":name",
    "\"",
    "#{",
    "}",
    " do |x| ",
    "end",
    "\n",
    "\n  ",
    "<%= ",
    " %>",
    "- if ",
    "%p{",
    "= ",
    "# ",
    "<<~A",
    "def ",
    "é",
    "SELECT users.",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, ..crate::properties::config() })]

    #[test]
    fn every_line_that_holds_the_name_is_listed_or_counted_once(
        pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..40),
        ending in prop::sample::select(&["rb", "html.erb", "html.haml", "html.slim", "sql"][..]),
    ) {
        let source = pieces.concat();
        let has_name = |line: &&str| line.split(|c: char| !c.is_alphanumeric()).any(|word| word == "name");
        let app = blog().with(&format!("app/views/users/show.{ending}"), &source);
        let impact = app.call("rails_impact", &json!({"table": "users.name"}));
        let counted = ["ruled_out", "undecided"].map(|key| impact[key].as_u64().unwrap_or(0));
        let seen = listed(&impact["code"]).len() as u64 + counted.iter().sum::<u64>();
        prop_assert_eq!(seen, source.lines().filter(has_name).count() as u64);
    }
}

#[test]
fn indented_branches_tight_blocks_and_nested_rakefiles_are_read() {
    for (path, text) in [
        ("app/views/a.haml", "- case 1\n  - when 1\n    = User.where(emial: 1)\n  - else\n    b\n"),
        ("app/views/a.haml", "- [1].each do|x|\n  = User.where(emial: x)\n- [1].each do # all\n  b\n"),
        ("lib/tool/Rakefile", "User.where(emial: 1)"),
    ] {
        crate::code_app::blog().with(path, text).run("lint --rule unknown_column").prints(&["emial"]);
    }
}
