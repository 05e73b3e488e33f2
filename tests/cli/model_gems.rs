//! The macros and models of Rails' frameworks and of gems.

use serde_json::json;

use crate::app::{App, rows};
use crate::model_app::{item, joins, keys, locking, model_tables, rails, tables};

fn with_storage(more: &[&str]) -> App {
    tables(&[&["active_storage_blobs", "active_storage_attachments blob_id record_id record_type"], more].concat())
}

#[test]
fn an_attachment_is_joined_on_its_own_name() {
    let app = with_storage(&["pets"]).models("class Pet < ApplicationRecord\n has_one_attached :photo\nend");
    assert_eq!(item(&app, "Pet#photo_attachment")["constraints"], json!(["-> { where(name: \"photo\") }"]));
}

#[test]
fn the_frameworks_models_have_their_own_associations() {
    let app = with_storage(&["active_storage_variant_records blob_id", "action_text_rich_texts record_id record_type"]);
    assert_eq!(keys(&app, "ActiveStorage::Blob#variant_records"), "blob_id id");
    for id in [
        "ActiveStorage::Blob#preview_image_attachment",
        "ActiveStorage::VariantRecord#image_attachment",
        "ActionText::RichText#embeds_attachments",
    ] {
        assert_eq!(keys(&app, id), "record_id id", "{id}");
    }
}

#[test]
fn a_part_of_a_gem_that_is_not_installed_is_left_out() {
    let app = tables(&["action_text_rich_texts record_id record_type"]);
    assert_eq!(model_tables(&app), ["ActionText::RichText action_text_rich_texts"]);
    assert_eq!(rows(&app.document()["relationships"], "name"), ["record"]);
}

#[test]
fn the_locked_gem_says_what_a_shared_name_means() {
    let app = tables(&["tags up_id parent_id"])
        .models("class Tag < ApplicationRecord\n acts_as_tree parent_column_name: 'up_id'\nend");
    assert_eq!(keys(&app, "Tag#children"), "parent_id id");
    assert_eq!(keys(&locking(app, &["closure_tree (7.4.0)"]), "Tag#children"), "up_id id");
}

#[test]
fn a_macro_follows_the_locked_version() {
    let app = tables(&["posts", "votes vote_flag votable_id votable_type"])
        .models("class Post < ApplicationRecord\n acts_as_votable\nend");
    assert_eq!(rails(&app, "Post#votes_for")["dependent"], "delete_all");
    assert_eq!(rails(&locking(app, &["acts_as_votable (0.12.1)"]), "Post#votes_for")["dependent"], "destroy");
}

#[test]
fn a_tenant_is_a_belongs_to() {
    let app = tables(&["shops", "ovens shop_id", "tasks shop_id"]).models(
        "class Shop < ApplicationRecord\n multi_tenant :shop\nend
         class Oven < ApplicationRecord\n multi_tenant :shop\nend
         class Task < ApplicationRecord\n acts_as_tenant :shop\nend",
    );
    assert_eq!(joins(&app), ["Oven#shop ovens shop_id shops", "Task#shop tasks shop_id shops"]);
    assert_eq!(rails(&app, "Task")["defaultScope"], true);
}

#[test]
fn an_inviter_is_polymorphic_only_where_the_table_says_so() {
    let app = tables(&["admins invited_by_id", "users invited_by_id invited_by_type"]).models(
        "class Admin < ApplicationRecord\n devise :invitable\nend\nclass User < ApplicationRecord\n devise :invitable\nend",
    );
    assert_eq!(joins(&app), ["User#invited_by"]);
}

#[test]
fn pay_ties_a_model_to_its_customers() {
    let app = tables(&["users", "pay_customers owner_id owner_type"])
        .models("class User < ApplicationRecord\n pay_customer\nend");
    assert_eq!(keys(&locking(app, &["pay (7.0.0)"]), "User#pay_customers"), "owner_id id");
}

#[test]
fn rolify_names_its_join_table_after_the_class() {
    let app = tables(&["accounts", "roles", "users_roles user_id role_id"]).models(
        "class User < ApplicationRecord\n self.table_name = 'accounts'\n rolify\nend\nclass Role < ApplicationRecord; end",
    );
    assert_eq!(joins(&app), ["User#roles users_roles"]);
}

#[test]
fn a_class_that_is_not_active_records_is_no_model_and_no_broken_target() {
    let app = tables(&["parcels band_id"]).models(
        "class Band < ActiveHash::Base\n has_many :parcels\nend
         class Trail\n include Mongoid::Document\n has_many :points\nend
         class Parcel < ApplicationRecord\n belongs_to :band\nend",
    );
    assert_eq!((model_tables(&app), joins(&app), app.problems()), (vec!["Parcel parcels".into()], vec![], vec![]));
}
