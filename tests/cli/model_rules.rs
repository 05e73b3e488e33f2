//! Active Record's rules for keys, names and options.

use serde_json::json;

use crate::app::{App, rows};
use crate::model_app::{item, joins, keys, locking, model_tables, rails, tables};

#[test]
fn since_rails_7_1_a_key_comes_from_any_inverse() {
    let app = tables(&["manifests voyage_id receipt_id", "receipts voyage_id"]).models(
        "class Manifest < ApplicationRecord\n has_many :receipts, primary_key: :voyage_id, foreign_key: :voyage_id\nend
         class Receipt < ApplicationRecord\n has_one :manifest, primary_key: :voyage_id, inverse_of: :receipts\nend",
    );
    assert_eq!(keys(&app, "Receipt#manifest"), "voyage_id voyage_id");
    assert_eq!(keys(&locking(app, &["rails (7.0.8)"]), "Receipt#manifest"), "receipt_id voyage_id");
}

#[test]
fn query_constraints_widen_a_key() {
    let app = tables(&["crates depot_id", "parcels depot_id crate_id"]).models(
        "class Parcel < ApplicationRecord
           query_constraints :depot_id, :id
           belongs_to :crate
           belongs_to :plain_crate, class_name: 'Crate', foreign_key: :crate_id
         end
         class Crate < ApplicationRecord
           query_constraints :depot_id, :id
           has_many :parcels
           has_many :spelt, class_name: 'Parcel', foreign_key: [:depot_id, :crate_id]
         end",
    );
    for id in ["Crate#parcels", "Crate#spelt", "Parcel#crate"] {
        assert_eq!(keys(&app, id), "depot_id,crate_id depot_id,id", "{id}");
    }
    assert_eq!(keys(&app, "Parcel#plain_crate"), "crate_id id");
    assert_eq!(
        locking(app, &["rails (7.2.2)"]).problems(),
        ["Parcel#plain_crate is not resolved: its key (crate_id) does not pair with (depot_id, id)."]
    );
}

#[test]
fn three_query_constraints_give_no_key() {
    let app = tables(&["crates a b", "parcels crate_id"]).models(
        "class Parcel < ApplicationRecord; end
         class Crate < ApplicationRecord\n query_constraints :a, :b, :id\n has_many :parcels\nend",
    );
    assert_eq!(app.problems(), ["Crate#parcels is not resolved: no key follows from the query_constraints of Crate."]);
}

#[test]
fn assigning_ignored_columns_replaces_the_inherited_list() {
    let app = tables(&["dials", "gauges", "meters"]).models(
        "class Base < ApplicationRecord\n self.abstract_class = true\n self.ignored_columns = %w[a b]\nend
         class Dial < Base\n self.ignored_columns += [:c]\nend
         class Gauge < Base\n self.ignored_columns = %w[b]\nend
         class Meter < Base\n self.ignored_columns = []\nend",
    );
    assert_eq!(rows(&rails(&app, "Dial")["ignoredColumns"], "name"), ["c", "a", "b"]);
    assert_eq!(rows(&rails(&app, "Gauge")["ignoredColumns"], "name"), ["b"]);
    assert_eq!(rails(&app, "Meter"), json!({"includes": ["Base"]}));
}

#[test]
fn since_rails_7_0_model_name_names_the_table_and_the_key() {
    let app = tables(&["kilns", "kiln_rows", "firings kiln_id kiln_row_id"]).models(
        "class Firing < ApplicationRecord; end
         class KilnRow < ApplicationRecord
           has_many :firings
           def self.model_name = @name ||= ActiveModel::Name.new(self, nil, 'Kiln')
         end",
    );
    assert_eq!(joins(&app), ["KilnRow#firings firings kiln_id kilns"]);
    assert_eq!(joins(&locking(app, &["rails (6.1.7)"])), ["KilnRow#firings firings kiln_row_id kiln_rows"]);
}

#[test]
fn an_override_may_call_active_records_own_method() {
    let app = tables(&["posts_v2 user_ref", "users"]).models(
        "class User < ApplicationRecord; end
         class Post < ApplicationRecord
           def self.table_name = \"#{super}_v2\"
           def self.belongs_to(name, **options) = super(name, foreign_key: \"#{name}_ref\", **options)
           belongs_to :user
         end",
    );
    assert_eq!(joins(&app), ["Post#user posts_v2 user_ref users"]);
}

#[test]
fn an_enum_keeps_the_order_of_its_labels() {
    let app = tables(&["orders status prior"]).models(
        "class Order < ApplicationRecord\n enum :status, { pending: 'p', done: 'd' }\n enum :prior, statuses.keys\nend",
    );
    assert_eq!(rails(&app, "Order")["enums"][1]["labels"], json!({"pending": 0, "done": 1}));
}

#[test]
fn return_in_a_block_leaves_the_method() {
    let app = tables(&["users mentor_id"]).models(
        "class User < ApplicationRecord
           def self.first_of(names) = (names.each { |name| return name }; :coach)
           belongs_to first_of([:mentor]), class_name: 'User'
         end",
    );
    assert_eq!(joins(&app), ["User#mentor users mentor_id users"]);
}

fn belonging(options: &str) -> serde_json::Value {
    let models = format!(
        "class Kiln < ApplicationRecord; end\nclass Firing < ApplicationRecord\n belongs_to :kiln, {options}\nend"
    );
    rails(&tables(&["kilns", "firings kiln_id"]).models(&models), "Firing#kiln")
}

#[test]
fn a_counter_cache_may_be_a_hash() {
    assert_eq!(belonging("counter_cache: { active: false }")["counterCache"], "firings_count");
    assert_eq!(belonging("counter_cache: { column: :fired }")["counterCache"], "fired");
}

#[test]
fn any_true_value_makes_optional_and_required_wins() {
    assert_eq!(belonging("optional: -> { draft? }")["optional"], true);
    assert_eq!(belonging("optional: true, required: true")["optional"], false);
}

#[test]
fn an_option_that_rails_does_not_have_is_named() {
    assert_eq!(belonging("array: true, validate: false")["unknownOptions"], json!(["array"]));
}

#[test]
fn a_class_method_may_be_the_default_scope() {
    let app = tables(&["kilns"]).models("class Kiln < ApplicationRecord\n def self.default_scope = where(a: 1)\nend");
    assert_eq!(rails(&app, "Kiln")["defaultScope"], true);
}

#[test]
fn an_abstract_class_with_a_table_can_be_joined() {
    let app = tables(&["vessels", "berths vessel_id"]).models(
        "class Vessel < ApplicationRecord\n self.abstract_class = true\n self.table_name = 'vessels'\nend
         class Berth < ApplicationRecord\n belongs_to :vessel\nend",
    );
    assert_eq!(joins(&app), ["Berth#vessel berths vessel_id vessels"]);
    assert_eq!(model_tables(&app), ["Berth berths"]);
    app.run("schema berths").prints(&["vessel"]).never_says(&["abstract"]);
    app.run("path berths vessels").prints(&["vessel_id"]);
}

#[test]
fn a_model_on_a_view_has_only_the_key_that_it_declares() {
    let app = App::ruby("create_view :totals, sql_definition: 'SELECT 1 AS id'").models(
        "class Total < ApplicationRecord; end
         class Keyed < ApplicationRecord\n self.table_name = 'totals'\n self.primary_key = :id\nend",
    );
    assert_eq!([&item(&app, "Total")["primaryKey"], &item(&app, "Keyed")["primaryKey"]], [&json!([]), &json!(["id"])]);
}

#[test]
fn a_subclass_that_stops_ignoring_a_column_makes_its_drop_breaking() {
    for (assignment, status) in [("+= []", 0), ("= []", 1)] {
        let app = tables(&["dials type legacy"]).models(&format!(
            "class Dial < ApplicationRecord\n self.ignored_columns = %w[legacy]\nend
             class Gauge < Dial\n self.ignored_columns {assignment}\nend"
        ));
        app.commit();
        app.edit("db/schema.rb", "; t.bigint :legacy", "");
        app.run("diff --fail-on breaking").exits(status).prints(&["dials.legacy"]);
    }
}
