//! What a model does: `laranex model`, `rails_model`, and the attributes that `search` finds.

use serde_json::{Value, json};

use crate::app::{App, rows};
use crate::model_app::{rails, tables};

fn users(models: &str) -> App {
    tables(&["users type name settings state role_id price_cents password_digest", "roles"]).models(models)
}

fn user(body: &str) -> Value {
    model(&users(&format!("class User < ApplicationRecord\n{body}\nend\nclass Role < ApplicationRecord; end")), "User")
}

fn model(app: &App, name: &str) -> Value {
    app.call("rails_model", &json!({ "model": name }))
}

#[test]
fn a_scope_has_its_body_as_it_is_written() {
    let user = user("  scope :named, lambda { |name|\n    where(name:)\n  }\n  default_scope { order(:name) }");
    assert_eq!(rows(&user["scopes"], "name body"), ["named lambda { |name|\n  where(name:)\n}"]);
    assert_eq!(rows(&user["default_scopes"], "body"), ["default_scope { order(:name) }"]);
}

#[test]
fn a_scope_has_its_heredoc_or_its_class() {
    let user = user("scope :old, -> { where(<<~SQL) }\n  id < 9\nSQL\nclass Recent; end\nscope :recent, Recent");
    assert_eq!(rows(&user["scopes"], "body"), ["-> { where(<<~SQL) }\n  id < 9\nSQL", "User::Recent"]);
}

#[test]
fn a_callback_is_listed_once_and_stays_under_a_skip_with_a_condition() {
    let user = user("before_save :a, :b\nset_callback :save, :before, :a\nskip_callback :save, :before, :b, if: :new?");
    assert_eq!(rows(&user["callbacks"], "method conditional"), ["b true", "a"]);
}

const DECLARED: &str = "validates :name, presence: true\nbefore_save :a\nafter_create_commit :b\nafter_create :c
    default_scope { where(state: 1) }";
const RESETS: &str = "clear_validators!\nreset_callbacks :commit\nreset_callbacks :save\nself.default_scopes = []";

#[test]
fn what_is_taken_back_is_not_listed() {
    let taken_back = format!("{RESETS}\nvalidates :state, presence: true\nafter_save :d");
    for models in [
        format!("class Admin < ApplicationRecord\nself.table_name = 'users'\n{DECLARED}\n{taken_back}\nend"),
        format!("class User < ApplicationRecord\n{DECLARED}\nend\nclass Admin < User\n{taken_back}\nend"),
        format!(
            "class Base < ApplicationRecord\nself.abstract_class = true\n{DECLARED}\nend
             class Admin < Base\nself.table_name = 'users'\n{taken_back}\nend"
        ),
    ] {
        let admin = model(&users(&models), "Admin");
        assert_eq!(rows(&admin["validations"], "attributes"), ["state"], "{models}");
        assert_eq!(rows(&admin["callbacks"], "method"), ["c", "d"], "{models}");
        assert_eq!(admin.get("default_scopes"), None, "{models}");
    }
}

#[test]
fn what_may_be_taken_back_is_conditional() {
    let user =
        user(&format!("{DECLARED}\nclear_validators! if rand > 0.5\nself.default_scopes = default_scopes.drop(1)"));
    assert_eq!(rows(&user["validations"], "kind conditional"), ["presence true"]);
    assert_eq!(rows(&user["default_scopes"], "conditional"), ["true"]);
}

#[test]
fn a_path_has_no_default_scope_that_is_taken_back() {
    let app = users(&format!(
        "class User < ApplicationRecord\nbelongs_to :role\n{DECLARED}\nend\nclass Admin < User\n{RESETS}\nend
         class Role < ApplicationRecord; end"
    ));
    let path = |from: &str| app.call("rails_join_path", &json!({ "from": from, "to": "Role" })).to_string();
    assert!(path("User").contains("state"), "{}", path("User"));
    assert!(!path("Admin").contains("state") && !path("Admin").contains("default_scope"), "{}", path("Admin"));
}

#[test]
fn a_default_scope_may_be_a_method() {
    let user = user("def self.default_scope = where(state: 1)");
    assert_eq!(rows(&user["default_scopes"], "body"), ["def self.default_scope = where(state: 1)"]);
}

#[test]
fn validates_gives_each_validator_the_shared_options() {
    let user = user("validates :name, :state, presence: true, length: { in: 2..9 }, format: false, if: :new?");
    assert_eq!(
        rows(&user["validations"], "kind attributes conditional"),
        ["presence name,state true", "length name,state true"]
    );
    assert_eq!(user["validations"][1]["options"], json!({"if": ":new?", "in": "2..9"}));
}

#[test]
fn the_other_ways_to_validate() {
    let user = user(
        "validates_size_of :name, maximum: 5
         validate :is_sane
         validates_with EmailValidator, attributes: [:name]
         with_options(on: :create) { validates_presence_of :state }",
    );
    let found = ["length name", "validate is_sane", "email name", "presence state true"];
    assert_eq!(rows(&user["validations"], "kind attributes method conditional"), found);
}

#[test]
fn a_belongs_to_is_validated_where_the_configuration_or_an_option_says_so() {
    let is_required = |config: &str, options: &str| {
        let app = users(&format!(
            "class User < ApplicationRecord\nbelongs_to :role{options}\nend\nclass Role < ApplicationRecord; end"
        ));
        let application = format!("module Shop\nclass Application < Rails::Application\n{config}\nend\nend");
        model(&app.with("config/application.rb", &application), "User").get("validations").is_some()
    };
    let off = "config.load_defaults 7.1\nconfig.active_record.belongs_to_required_by_default = false";
    assert!(is_required("config.load_defaults 7.1", ""));
    assert!(!is_required("config.load_defaults 7.1", ", optional: true"));
    assert!(!is_required("config.load_defaults 7.1", ", optional: Feature.on?"));
    assert!(!is_required("", ""));
    assert!(!is_required(off, ""));
    assert!(is_required(off, ", required: true"));
}

#[test]
fn a_subclass_has_all_that_it_inherits_and_the_document_lists_only_what_it_adds() {
    let app = users(
        "module Named
           extend ActiveSupport::Concern
           included { before_save :strip_name, :count_name }
         end
         class User < ApplicationRecord
           include Named
           scope :active, -> { where(state: 1) }
         end
         class Admin < User
           skip_callback :save, :before, :count_name
           after_commit(on: :create) { notify }
           scope :active, -> { all }
         end",
    );
    let admin = model(&app, "Admin");
    assert_eq!(rows(&admin["callbacks"], "on method"), ["before_save strip_name", "after_commit"]);
    assert!(admin["callbacks"][0]["at"].as_str().unwrap().ends_with(":3"));
    assert_eq!(rows(&admin["scopes"], "name body"), ["active -> { all }"]);
    assert_eq!(rows(&rails(&app, "Admin")["callbacks"], "on"), ["after_commit"]);
    assert_eq!(model(&app, "users")["subclasses"], json!(["Admin"]));
}

#[test]
fn attributes_that_are_no_column() {
    let user = user(
        "alias_attribute :login, :name
         store :settings, accessors: %i[theme], prefix: true
         store_accessor :settings, :locale, :zone, suffix: :code
         monetize :price_cents
         has_secure_password
         encrypts :name
         has_one_attached :avatar
         delegate :title, to: :role, prefix: true",
    );
    assert_eq!(rows(&user["aliases"], "name column"), ["login name"]);
    assert_eq!(
        rows(&user["stored"], "name column macro"),
        [
            "settings_theme settings",
            "locale_code settings",
            "zone_code settings",
            "price price_cents monetize",
            "password password_digest has_secure_password"
        ]
    );
    assert_eq!(rows(&user["encrypted"], "name"), ["name"]);
    assert_eq!(rows(&user["attachments"], "name macro"), ["avatar has_one_attached"]);
    assert_eq!(rows(&user["delegations"], "methods to"), ["role_title role"]);
}

#[test]
fn stored_keys_that_only_the_running_app_knows_are_a_warning() {
    let user = user("store_accessor :settings, *Feature.keys");
    assert!(user["warnings"][0].as_str().unwrap().contains("only known at run time"));
}

#[test]
fn an_enums_methods_have_its_prefix_and_suffix() {
    let new = user("enum :state, { 'on hold': 0, off: 1 }, prefix: true, scopes: false");
    assert_eq!(rows(&new["enums"], "methods no_scopes"), ["state_on_hold,state_off true"]);
    let old = user("enum state: %i[on], _suffix: :line");
    assert_eq!(rows(&old["enums"], "methods"), ["on_line"]);
}

#[test]
fn the_states_of_aasm_and_of_state_machines() {
    let aasm = user(
        "aasm column: :state do
           state :idle, initial: true
           state :busy, :done
           event(:start) { transitions from: :idle, to: :busy }
         end",
    );
    let pointers = "column states initial events";
    assert_eq!(rows(&aasm["state_machines"], pointers), ["state idle,busy,done idle start"]);
    let machines = user(
        "state_machine initial: :idle do
           event(:start) { transition idle: :busy, if: :ready? }
           event(:stop) { transition from: all - [:idle], to: :done }
         end",
    );
    assert_eq!(rows(&machines["state_machines"], pointers), ["state idle,busy,done idle start,stop"]);
    assert_eq!([&aasm, &machines].map(|model| model["state_machines"][0].get("partial")), [None, None]);
}

#[test]
fn a_state_machine_says_when_a_part_of_it_is_made_at_run_time() {
    for part in ["Steps.all.each { |step| transition step }", "event Steps.first"] {
        let model = user(&format!("state_machine do\ntransition idle: :busy, on: :start\n{part}\nend"));
        assert_eq!(rows(&model["state_machines"], "states events partial"), ["idle,busy start true"]);
    }
}

#[test]
fn search_finds_stored_attributes_and_aliases() {
    let app =
        users("class User < ApplicationRecord\nstore_accessor :settings, :theme\nalias_attribute :them, :name\nend");
    let found = app.call("rails_schema", &json!({"search": "THEM"}));
    let attributes = rows(&found["matches"][0]["attributes"], "model name stored_in alias_of");
    assert_eq!(attributes, ["User theme settings", "User them name"]);
    app.run("schema --search theme").exits(0).prints(&["theme", "settings"]);
}

#[test]
fn a_name_that_is_no_model_gets_the_nearest() {
    let app = users("class User < ApplicationRecord; end");
    app.run("model Usr").exits(2).notes(&["Model not found: Usr. The nearest are: User"]);
}

#[test]
fn what_names_a_hidden_column_is_left_out() {
    let app = users(
        "class User < ApplicationRecord
           scope :cheap, -> { where(price_cents: 0) }
           validates :name, :price_cents, uniqueness: { scope: :price_cents }
           monetize :price_cents
           before_save :round_price_cents
         end",
    )
    .with(".laranex.yml", "hide:\n  columns: [users.price_cents]");
    app.run("model User").exits(0).prints(&["cheap", "name", "scope: …"]).never_says(&["price"]);
}

/// Each scope takes 2 KB of the document, for each class that inherits it.
fn with_long_scopes(classes: usize) -> App {
    let scopes = format!("200.times {{ |n| scope \"s#{{n}}\", -> {{ where('{}') }} }}", "x".repeat(2_000));
    let heirs = (0..classes).map(|n| format!("class User{n} < Base; self.table_name = 'users'; end\n"));
    users(&format!(
        "class Base < ApplicationRecord\nself.abstract_class = true\n{scopes}\nend\n{}",
        heirs.collect::<String>()
    ))
}

#[test]
fn a_large_model_still_fits_every_answer() {
    let app = with_long_scopes(1);
    assert!(model(&app, "User0")["omitted"]["scopes"].as_u64().unwrap() > 100);
    assert_eq!(app.call("schema_get_model", &json!({"model": "User0"}))["model"]["id"], "User0");
    assert_eq!(app.call("schema_get_table", &json!({"table": "primary:users", "section": "models"}))["total"], 1);
}

#[test]
fn a_document_that_would_be_too_large_leaves_it_out_and_says_so_when_asked() {
    let app = with_long_scopes(90);
    app.run("build").exits(0).notes(&["so they are left out"]);
    app.run("build --check --exact").exits(0);
    app.run("model User0 --snapshot schema-viewer.json").exits(2).notes(&["does not hold what its models do"]);
}
