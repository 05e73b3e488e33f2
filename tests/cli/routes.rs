//! `laranex routes` and `app_routes`. What Rails' router does is compared in `src/routes/recorded.rs`.

use std::fmt::Write;

use insta::assert_snapshot;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::app::{App, list, rows, sparse_list, text};
use crate::mcp::Client;

fn drawn(body: &str) -> String {
    format!("Rails.application.routes.draw do\n{body}\nend\n")
}

fn routed(body: &str) -> App {
    App::empty().with("config/routes.rb", &drawn(body))
}

fn all(app: &App) -> Value {
    app.run("routes --all --json").json()
}

fn search(app: &App, search: &str) -> Value {
    app.call("app_routes", &json!({ "search": search }))
}

fn warnings(answer: &Value) -> Vec<String> {
    sparse_list(&answer["warnings"]).iter().map(|own| format!("{}: {}", own["line"], text(&own["message"]))).collect()
}

fn store() -> App {
    routed(
        r#"root "orders#index"
resources :orders, only: %i[show update], id: /\d+/
authenticate :user, ->(user) { user.admin? } do
  constraints(Office.new) { get "admin/sales", as: :sales }
  mount Sidekiq::Web => "/jobs"
end
get "shop", to: redirect("/", status: 302)
get "mail", to: "mail#index" if Rails.env.development?
health_check_routes"#,
    )
    .with("app/controllers/application_controller.rb", "class ApplicationController < ActionController::Base\n  include Pundit::Authorization\n  before_action :sign_in, unless: :guest?\n  def sign_in; end\nend")
    .with("app/controllers/orders_controller.rb", "class OrdersController < ApplicationController\n  before_action :find, only: :update\n  before_action :trace if ENV['TRACE']\n  def update; end\nend")
    .with("app/views/orders/show.html.erb", "")
}

#[test]
fn the_terminal_and_the_tool_give_the_table_and_the_details() {
    let app = store();
    let commands = ["routes", "routes PATCH /orders/7.json", "routes sales", "routes --json GET /orders/7"];
    let session = commands.map(|command| format!("$ laranex {command}\n{}", app.run(command))).join("\n");
    assert_snapshot!(session);
}

#[test]
fn a_search_takes_part_of_a_path_a_name_or_a_controller() {
    let app = store();
    for (wanted, found) in [
        ("admin/sa", &["admin#sales"][..]),
        ("sales_path", &["admin#sales"]),
        ("OrdersController#show", &["orders#show"]),
        ("/orders/:id", &["orders#show", "orders#update", "orders#update"]),
        ("put orders", &["orders#update"]),
        ("nothing", &[]),
    ] {
        assert_eq!(rows(&search(&app, wanted)["routes"], "to"), found, "{wanted}");
    }
}

#[test]
fn a_url_without_a_verb_gives_the_first_route_for_each() {
    let app = routed("get 'a/new', to: 'a#new'\nresources :a, only: %i[show destroy]\nget 'a/new/more', to: 'a#more'");
    let answer = search(&app, "https://example.com/a/new?x=1#top");
    assert_eq!(rows(&answer["routes"], "verb to params"), ["GET a#new {}", r#"DELETE a#destroy {"id":"new"}"#]);
    assert!(text(&answer["note"]).contains("Leave out the first slash"));
    let answer = search(&app, "GET /new");
    assert_eq!(answer["note"], "No route in the app's files takes that request. These have its text in their path.");
    assert_eq!(answer["total"], 2);
}

#[test]
fn a_request_goes_on_past_each_route_that_may_refuse_it() {
    let app = routed(
        "get('a', to: 'a#dev') if ENV['X']\nget 'a', to: 'a#api', subdomain: /api/\nget ':id', to: 'a#id', id: ID\n\
         devise_scope(:user) { get 'a', to: 'a#sure' }\nget 'a', to: 'a#late'",
    );
    let routes = &search(&app, "GET /a")["routes"];
    assert_eq!(rows(routes, "to may_pass params"), ["a#dev true {}", "a#api true {}", "a#id true", "a#sure {}"]);
}

#[test]
fn both_branches_of_an_unknown_condition_are_conditional_and_may_share_a_name() {
    let app = routed(
        "if Flags.on?\n root 'a#a'\n get 'x', to: 'a#x'\nelse\n root 'b#b'\n get 'x', to: 'b#x'\nend\n\
         get('no', to: 'a#no') if 1 > 2\nget 'sure', to: 'a#sure'\nnext unless defined?(Web)\nget 'last', to: 'a#last'",
    );
    let answer = all(&app);
    assert_eq!(
        rows(&answer["routes"], "name to conditional"),
        ["root a#a true", "x a#x true", "root b#b true", "x b#x true", "sure a#sure", "last a#last true"]
    );
    assert_eq!(warnings(&answer), [""; 0]);
}

#[test]
fn what_is_not_known_is_a_warning_with_its_line_and_never_a_route() {
    for (statement, warning) in [
        ("localized { get 'a', to: 'a#a' }", "localized is not known"),
        ("ActiveAdmin.routes(self)", "ActiveAdmin.routes is not known"),
        ("get ENV['PATH'], to: 'a#a'", "The path is only known at run time"),
        ("scope(Settings.prefix) { get 'a', to: 'a#a' }", "The path is only known at run time"),
        ("get 'a', to: \"#{ENV['C']}#a\"", "The target is only known at run time"),
        ("get 'a', **Settings.options", "The value of an option is only known"),
        ("resources :a, Settings.options", "The resource is only known at run time"),
        ("namespace(:a, Settings.options) { get 'b' }", "The path is only known at run time"),
        ("Settings.pages.each { |page| get page, to: 'a#a' }", "The path is only known at run time"),
        ("Spree::Core::Engine.routes.draw { get 'a', to: 'a#a' }", "not an engine of the app's own"),
        ("Settings.app.routes.append { get 'a', to: 'a#a' }", "append is not known"),
        ("devise_for :users", "No call of devise was found in User"),
        ("draw :missing", "Rails raises here: there is no file of routes named missing"),
        ("get 'a(', to: 'a#a'", "Rails raises here: the path's parentheses"),
    ] {
        let answer = all(&routed(&format!("{statement}\nget 'kept', to: 'a#kept'")));
        assert_eq!(rows(&answer["routes"], "to"), ["a#kept"], "{statement}");
        let [said] = &warnings(&answer)[..] else { panic!("{statement}: {answer}") };
        assert!(said.starts_with("2: ") && said.contains(warning), "{statement}: {said}");
    }
}

#[test]
fn an_unknown_name_or_setting_keeps_the_route_and_says_so() {
    let app = routed("scope(as: Settings.prefix) { get 'a', to: 'a#a' }").with(
        "config/application.rb",
        "config.api_only = Settings.api\nconfig.paths['config/routes.rb'] << Settings.more",
    );
    let answer = all(&app);
    assert_eq!(
        answer["routes"],
        json!([{"verb": "GET", "path": "/a(.:format)", "to": "a#a", "at": "config/routes.rb:2"}])
    );
    assert_eq!(
        rows(&answer["warnings"], "file line"),
        ["config/application.rb 1", "config/application.rb 2", "config/routes.rb 2"]
    );
}

#[test]
fn a_constant_comes_from_the_apps_code_unless_something_adds_to_it() {
    let app = routed("(Page::SLUGS + LEGAL).each { |slug| get slug, to: 'pages#show' }\nget MORE.first, to: 'a#a'")
        .with("app/models/page.rb", "class Page < ApplicationRecord\n  SLUGS = %w[about].freeze\nend")
        .with("config/initializers/pages.rb", "LEGAL = %w[terms]\nMORE = []\nMORE << 'x'");
    let answer = all(&app);
    assert_eq!(rows(&answer["routes"], "name"), ["about", "terms"]);
    assert_eq!(rows(&answer["warnings"], "line"), ["3"]);
}

#[test]
fn an_instance_of_the_apps_own_class_is_a_rack_app_or_a_constraint() {
    let app = routed("def page(name) = Page.new(name)\nonly = Page.new\nget 'a', to: page('a'), constraints: only")
        .with("lib/page.rb", "class Page; end");
    assert_eq!(rows(&search(&app, "/a")["routes"], "to constraints"), ["page(…) only (config/routes.rb:4)"]);
}

#[test]
fn a_word_that_the_app_overrides_may_call_super() {
    let app = routed("extend Slugs\nresources :posts, only: :show").with(
        "lib/slugs.rb",
        "module Slugs\n  def resources(name, **options) = super(name, param: :slug, **options)\nend",
    );
    assert_eq!(rows(&all(&app)["routes"], "path"), ["/posts/:slug(.:format)"]);
}

#[test]
fn a_mounted_engine_has_its_own_table_and_the_routes_of_a_pack_may_not_be_loaded() {
    let app = routed("mount Blog::Engine => '/blog'\ndraw :billing")
        .with("engines/blog/lib/blog/engine.rb", "class Blog::Engine < Rails::Engine\n  isolate_namespace Blog\nend")
        .with(
            "engines/blog/config/routes.rb",
            "module Blog\n  Engine.routes.draw { resources :posts, only: :show }\nend",
        )
        .with("packs/billing/config/routes/billing.rb", "get 'bills', to: 'bills#index'")
        .with("packs/billing/config/routes.rb", &drawn("get 'taxes', to: 'taxes#index'"));
    let answer = all(&app);
    assert_eq!(rows(&answer["routes"], "name conditional"), ["blog", "bills", "taxes true"]);
    assert_eq!(rows(&answer["engine_routes"], "engine path"), ["Blog::Engine /posts/:id(.:format)"]);
    assert_eq!(rows(&search(&app, "/blog/posts/1")["routes"], "to"), ["mount Blog::Engine", "blog/posts#show"]);
    app.run("routes").prints(&["Routes for Blog::Engine:"]);
}

#[test]
fn what_devise_is_given_only_in_some_environments_is_conditional() {
    let app = routed("devise_for :users").models("").with("app/models/user.rb", "class User < ApplicationRecord\n  devise :omniauthable, :magic\nend").with(
        "config/initializers/devise.rb",
        "Devise.setup do |config|\n  config.omniauth :github\n  config.omniauth :developer unless Rails.env.production?\nend",
    );
    let answer = search(&app, "authorize");
    assert_eq!(
        rows(&answer["routes"], "name conditional"),
        ["user_github_omniauth_authorize", "user_developer_omniauth_authorize true"]
    );
    assert_eq!(warnings(&answer), ["2: Devise's module magic is not known, so any routes that it adds are left out."]);
}

#[test]
fn a_long_table_comes_in_pages_that_together_are_all_of_it() {
    let app = routed("300.times { |number| resources \"things#{number}\" }");
    let (mut paged, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let page = app.ask("app_routes", &json!({ "offset": offset })).unwrap();
        assert!(page.len() <= 60_000);
        let page: Value = serde_json::from_str(&page).unwrap();
        paged.extend_from_slice(list(&page["routes"]));
        offset = page["next_offset"].clone();
    }
    assert_eq!((paged.len(), &paged[..]), (2_400, list(&all(&app)["routes"])));
}

#[test]
fn bad_input_gets_a_message() {
    App::empty().run("routes").exits(2).notes(&["there is no config/routes.rb"]);
    routed("get 'a', to: 'a#a'\nget (").run("routes").exits(0).prints(&["a#a", "syntax error"]);
    routed("").with("Gemfile.lock", "GEM\n  specs:\n    actionpack (4.2.11)").run("routes").prints(&["older than 5.2"]);
    routed("draw :again").with("config/routes/again.rb", "draw :again").run("routes").prints(&["too many steps"]);
    routed(&format!("get '{}', to: 'a#a'", "a".repeat(5_000))).run("routes").prints(&["over the limit of 4096 bytes"]);
    routed("get 'a', to: redirect(\"\\e[2J\")").run("routes").never_says(&["\u{1b}"]);
}

#[test]
fn a_hidden_name_is_in_no_route_filter_or_warning() {
    let app = App::ruby("create_table 'api_keys'\ncreate_table 'posts'\ncreate_table 'users' do |t| t.string 'ssn' end")
        .with(".laranex.yml", "hide:\n  tables: [api_keys, posts]\n  columns: [users.ssn]")
        .with("config/routes.rb", &drawn(
            "resources :api_keys\nget 'api-keys', to: 'a#a'\nget 'k/:id', to: 'api/keys#show'\nget 'by/:ssn', to: 'users#show'\n\
             constraints(ApiKey) { get 'g', to: 'a#g' }\napi_key_routes\npost 'users', to: 'users#create'\nget '*all', to: 'a#all'",
        ))
        .with("app/controllers/users_controller.rb", "class UsersController < ActionController::Base\n  before_action :check_api_key, :log\nend");
    assert_eq!(rows(&all(&app)["routes"], "to"), ["users#create", "a#all"]);
    for command in ["routes", "routes users", "routes --json users", "routes /k/1"] {
        app.run(command).exits(0).never_says(&["key", "Key", "ssn"]);
    }
    assert_eq!(rows(&search(&app, "users")["routes"][0]["before_actions"], "name"), ["log"]);
    assert_eq!(search(&app, "GET /k/1")["routes"], json!([]));
    app.write(".laranex.yml", "hide:\n  tables: [NoSuchModel]");
    app.run("routes").exits(2).notes(&["Nothing is served"]);
}

#[tokio::test]
async fn the_tools_are_fresh_follow_the_settings_and_are_not_for_a_snapshot() {
    let app = App::shop().with("config/routes.rb", &drawn("root 'a#a'")).with("Gemfile", "gem 'a'");
    std::fs::remove_file(app.path("Gemfile.lock")).unwrap();
    let client = Client::start(&app, &[]).await;
    assert_eq!(client.call("app_routes", json!({})).await["total"], 1);
    assert_eq!(client.call("app_packages", json!({})).await["total"], 1);
    app.write("config/routes.rb", drawn("resource :a"));
    app.write("Gemfile", "gem 'a'\ngem 'b'");
    assert_eq!(client.call("app_routes", json!({})).await["total"], 7);
    assert_eq!(client.call("app_packages", json!({})).await["total"], 2);
    app.write(".laranex.yml", "tools: [app_packages]");
    assert!(client.text("app_routes", json!({})).await.unwrap_err().contains("Unknown tool"));

    app.write(".laranex.yml", "");
    app.run("build").exits(0);
    let pinned = Client::start(&app, &["--snapshot", "schema-viewer.json"]).await;
    assert!(pinned.0.list_tools(None).await.unwrap().tools.iter().all(|tool| !tool.name.starts_with("app_")));
    assert!(pinned.text("app_packages", json!({})).await.unwrap_err().contains("Unknown tool"));
}

#[test]
fn no_password_of_a_url_and_nothing_that_configures_a_rack_app_is_shown() {
    let app = routed(
        r#"get "s/a", to: redirect("https://bob:SEKRET@example.com/x?token=SEKRET&page=2")
get "s/b", to: redirect(host: "bob:SEKRET@example.com", password: "SEKRET")
mount Rack::Proxy.new(backend: "https://bob:SEKRET@example.com"), at: "/s/c"
mount Rack::Auth::Basic.new(Sidekiq::Web) { |_, given| given == "SEKRET" }, at: "/s/d"
get "s/e", to: ->(env) { env["KEY"] == "SEKRET" }, url: "redis://:SE/KRET@x", constraints: Up.new("ftp://a:SEKRET@b")"#,
    );
    assert_eq!(
        rows(&all(&app)["routes"], "to"),
        [
            "redirect(301, https://…@example.com/x?token=…&page=2)",
            "redirect(301, host: …@example.com, password: …)",
            "mount Rack::Proxy.new(…)",
            "mount Rack::Auth::Basic.new(…) { … }",
            "-> { … }"
        ]
    );
    for command in ["routes s/", "routes --json GET /s/e"] {
        app.run(command).prints(&["redis://…@x"]).never_says(&["KRET"]);
    }
    assert_eq!(search(&app, "SEKRET")["total"], 0);
}

fn hiding_api_keys(routes: &str) -> App {
    App::ruby("create_table 'api_keys'")
        .with(".laranex.yml", "hide:\n  tables: [api_keys]")
        .with("config/routes.rb", &drawn(routes))
}

#[test]
fn code_is_hidden_for_a_name_at_or_past_the_place_where_it_is_cut() {
    let code = |length: usize| format!("{{ {} ApiKey.first }}", "x".repeat(length));
    let filters = (90..170).map(|length| format!("before_action {}", code(length))).collect::<Vec<_>>().join("\n");
    let app = hiding_api_keys(&format!("get 'a', to: 'a#a'\nget 'b', to: 'a#b', constraints: -> {}", code(150))).with(
        "app/controllers/a_controller.rb",
        &format!("class AController < ActionController::Base\n{filters}\nend"),
    );
    let answer = search(&app, "a#");
    assert_eq!(rows(&answer["routes"], "to"), ["a#a"]);
    assert_eq!(answer["routes"][0]["before_actions"], json!([]));
}

#[test]
fn the_routes_behind_a_hidden_mount_are_hidden() {
    let app = hiding_api_keys("mount Blog::Engine => '/api_keys'")
        .with("engines/blog/lib/blog/engine.rb", "class Blog::Engine < Rails::Engine; end")
        .with("engines/blog/config/routes.rb", "Blog::Engine.routes.draw { get 'posts', to: 'posts#index' }");
    assert_eq!(all(&app)["total"], 0);
    app.write("config/routes.rb", drawn("mount Blog::Engine => '/api_keys'\nmount Blog::Engine => '/blog', as: :open"));
    assert_eq!(search(&app, "GET /blog/posts")["total"], 2);
    assert_eq!(search(&app, "GET /api_keys/posts")["total"], 0);
}

#[test]
fn what_one_environment_adds_is_conditional_and_a_file_that_nothing_requires_is_a_warning() {
    let configured = |code: &str| format!("Rails.application.configure do\n{code}\nend");
    let app = routed("get 'a', to: 'a#a'")
        .with("config/environments/development.rb", &configured("config.paths['config/routes.rb'] << 'config/dev.rb'"))
        .with(
            "config/environments/production.rb",
            &configured("config.paths['config/routes.rb'] += ['config/live.rb']"),
        )
        .with(
            "config/environments/test.rb",
            &configured("routes.append { get 't', to: 'a#t' }\nconfig.api_only = true"),
        )
        .with("config/dev.rb", &drawn("get 'dev', to: 'a#dev'"))
        .with("config/live.rb", &drawn("get 'live', to: 'a#live'"))
        .with("lib/loose.rb", "Rails.application.routes.append { get 'loose', to: 'a#loose' }");
    let answer = all(&app);
    assert_eq!(rows(&answer["routes"], "to conditional"), ["a#a", "a#live true", "a#dev true", "a#t true"]);
    assert_eq!(rows(&answer["warnings"], "file"), ["config/environments/test.rb", "lib/loose.rb"]);
}

#[test]
fn the_answer_says_when_a_route_that_is_not_listed_may_take_the_request() {
    let app = routed("get 'a', to: 'a#a'\nscope('blog') { blog_routes }\nget ':one/:two', to: 'a#pair'")
        .with("Gemfile.lock", "GEM\n  specs:\n    activestorage (8.1.3)");
    let left_out = "A route that is left out may take it; see the warnings.";
    let none = "No route in the app's files takes that request.";
    let answer = search(&app, "GET /blog/7");
    assert_eq!(rows(&answer["routes"], "to may_pass"), ["a#pair true"]);
    assert_eq!(answer["note"], left_out);
    let elsewhere = &search(&app, "GET /shop/7")["routes"][0];
    assert_eq!((text(&elsewhere["to"]), elsewhere.get("may_pass")), ("a#pair".into(), None));
    assert_eq!(search(&app, "GET /blog/7/8")["note"], format!("{none} {left_out}"));
    assert_eq!(search(&app, "GET /shop/7/8")["note"], none);
    assert!(text(&search(&app, "GET /rails/active_storage/disk/1")["note"]).contains("a gem adds by itself"));
}

#[test]
fn a_value_that_is_changed_under_another_name_is_a_warning() {
    for body in [
        "def add(o) = o[:only] = :show\nh = { only: :index }\nadd(h)\nresources :c, h",
        "k = [:index]\nother = k\nother << :show\nresources :c, only: k",
        "k = [:index]\nother = k\nk << :show\nresources :c, only: other",
        "k = [:index]\nh = { only: k }\nk << :show\nresources :c, h",
        "K = [:index]\nother = K\nother << :show\nresources :c, only: K",
    ] {
        let answer = all(&routed(body));
        assert_eq!((&answer["total"], rows(&answer["warnings"], "line")), (&json!(0), vec!["5".into()]), "{body}");
    }
    let apart = routed("k = [:index]\nother = k.dup\nother << :show\nresources :c, only: k\nresources :d, only: other");
    assert_eq!(rows(&all(&apart)["routes"], "to"), ["c#index", "d#index", "d#show"]);
}

#[test]
fn an_action_may_be_a_superclasss_template_or_a_gems_method() {
    let app = routed("get 'a', to: 'a#show'\nget 'b', to: 'a#edit'")
        .with("app/controllers/base_controller.rb", "class BaseController < Devise::SessionsController; end")
        .with("app/controllers/a_controller.rb", "class AController < BaseController\n  private def show; end\nend")
        .with("app/views/base/show.html.erb", "");
    assert_eq!(rows(&search(&app, "/a")["routes"], "action_at"), ["app/views/base/show.html.erb"]);
    app.run("routes /b").prints(&["it may be inherited", "Devise::SessionsController"]);
}

#[test]
fn a_whole_target_wins_and_a_request_may_be_pasted_as_it_is_logged() {
    let app = routed("get 'b', to: 'my_users#show'\nget 'c', to: 'admin/my_users#show'");
    for wanted in ["my_users#show", "MyUsersController#show", "localhost:3000/b", "example.com/b", "GET /b HTTP/1.1"] {
        assert_eq!(rows(&search(&app, wanted)["routes"], "to"), ["my_users#show"], "{wanted}");
    }
    assert_eq!(search(&app, "users#show")["total"], 2);
}

/// Blocks inside each other, around one route.
fn nestings() -> impl Strategy<Value = String> {
    let block = prop::sample::select(
        &[
            "resources :NAMEs",
            "resource :NAME",
            "namespace :NAME",
            "scope 'NAME/:NAME'",
            "resources :NAMEs, shallow: true",
        ][..],
    );
    prop::collection::vec(block, 1..4).prop_map(|blocks| {
        let mut body = String::new();
        for (block, name) in blocks.iter().zip(["cat", "dog", "owl"]) {
            writeln!(body, "{} do", block.replace("NAME", name)).unwrap();
        }
        body + "get 'leaf', to: 'leaves#show'\n" + &"end\n".repeat(blocks.len())
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..crate::properties::config() })]

    #[test]
    fn every_route_takes_a_request_for_its_own_path(body in nestings()) {
        let app = routed(&body);
        for route in list(&app.call("app_routes", &json!({}))["routes"]) {
            let path = text(&route["path"]).replace("(.:format)", "").replace(':', "7");
            let reached = search(&app, &format!("{} {path}", text(&route["verb"])));
            prop_assert_eq!(rows(&reached["routes"], "verb path to"), rows(&json!([route]), "verb path to"));
        }
    }

    #[test]
    fn an_unknown_condition_marks_the_routes_and_changes_nothing_else(body in nestings()) {
        let sure = all(&routed(&body));
        let unsure = all(&routed(&format!("if ENV['X'] then {body} end")));
        prop_assert_eq!(rows(&unsure["routes"], "name verb path to at"), rows(&sure["routes"], "name verb path to at"));
        prop_assert!(list(&unsure["routes"]).iter().all(|route| route["conditional"] == true));
    }

    #[test]
    fn no_path_or_request_is_a_failure(path in r"[a/:*().%|\\é -]{0,12}", request in r"[a/:().%é?-]{0,12}") {
        let app = routed(&format!("get {path:?}, to: 'a#a', a: /(/x"));
        let asked = app.ask("app_routes", &json!({ "search": format!("/{request}") }));
        prop_assert!(asked.is_ok());
    }
}

#[test]
fn what_a_splat_is_assigned_is_not_taken_for_its_earlier_value() {
    let app = routed(
        "rest = %w[stale]\nfirst, *rest = %w[a b]\nget first, to: 'p#x'\nrest.each { |name| get name, to: 'p#x' }",
    );
    app.run("routes").prints(&["/a(", "warning"]).never_says(&["/stale"]);
}
