//! Where models and macros are found, and how their files are parsed.

use crate::app::{App, list, rows};
use crate::model_app::{joins, model_tables, rails, tables};

fn with_user(source: &str) -> App {
    tables(&["users", "posts user_id"]).models("class Post < ApplicationRecord; end").with("app/models/user.rb", source)
}

#[test]
fn valid_ruby_is_read_however_it_is_laid_out() {
    for before in [
        "def a\n    if x\n      1\n  end\n  end",
        "def a\n    <<-SQL\n  end\n  has_many :users\n    SQL\n  end",
        "def a\n    \"\n  end\n  has_many :users\n  def b\n    \"\n  end",
        "scope :in_yard, -> yard, exact: yard.present? {\n all\n }",
        &"# use <<~TEXT here\n".repeat(200),
    ] {
        let app = with_user(&format!("class User < ApplicationRecord\n  {before}\n  has_many :posts\nend\n"));
        assert_eq!((joins(&app), app.problems()), (vec!["User#posts posts user_id users".into()], vec![]), "{before}");
    }
}

#[test]
fn a_half_saved_model_keeps_what_can_be_read_and_is_reported() {
    for rest in ["def a( = 1\nend\n", "def a\n", "end\nend\n", "X = <<~SQL\n"] {
        let app = with_user(&format!("class User < ApplicationRecord\n has_many :posts\n{rest}"));
        assert_eq!(joins(&app), ["User#posts posts user_id users"], "{rest}");
        let document = app.document();
        let broken = list(&document["diagnostics"])
            .iter()
            .map(|found| &found["extensions"]["rails"])
            .find(|rails| rails["brokenFile"] == true);
        assert_eq!(rows(&broken.unwrap()["locations"], "file"), ["app/models/user.rb"], "{rest}");
    }
}

#[test]
fn a_model_in_lib_is_found_however_it_is_required() {
    for require in [
        "require Rails.root.join('lib/patches/log.rb').to_s",
        "require \"#{Rails.root}/lib/patches/log\"",
        "require 'patches/log'",
        "require_relative '../../lib/patches/log'",
        "require File.expand_path('../../../lib/patches/log', __FILE__)",
        "Dir[File.join(Rails.root, 'lib', '**', '*.rb')].sort.each { |file| require file }",
        "Rails.application.config.to_prepare { Rails.root.glob('lib/patches/*.rb').each { load _1 } }",
    ] {
        let app = tables(&["firings"])
            .with("lib/patches/log.rb", "class Firing < ActiveRecord::Base; end")
            .with("config/initializers/patches.rb", require);
        assert_eq!(model_tables(&app), ["Firing firings"], "{require}");
    }
}

#[test]
fn a_model_on_a_load_path_is_found_by_its_table() {
    let app = tables(&["firings", "glazes"])
        .with("lib/firing.rb", "class Firing < ActiveRecord::Base; end")
        .with("extras/glaze.rb", "class Glaze < ActiveRecord::Base; end")
        .with("config/application.rb", "config.autoload_paths << Rails.root.join('extras')");
    assert_eq!(model_tables(&app), ["Firing firings", "Glaze glazes"]);
}

#[test]
fn a_patch_to_a_gems_class_is_no_model_of_the_apps() {
    let patch =
        "module Queue::Backend\n class Job < ActiveRecord::Base; end\n class Lock < ActiveRecord::Base; end\nend";
    let app =
        tables(&["jobs"]).models("class Job < ApplicationRecord; end").with("config/initializers/queue.rb", patch);
    assert_eq!(model_tables(&app), ["Job jobs"]);
}

#[test]
fn a_required_file_may_give_every_model_a_macro() {
    let app = tables(&["kilns", "stickers target_id target_type"])
        .models("class Kiln < ApplicationRecord\n has_stickers\nend\nclass Sticker < ApplicationRecord; end")
        .with("config/initializers/patches.rb", "require 'sticky'")
        .with(
            "lib/sticky.rb",
            "module Sticky\n class_methods { def has_stickers = has_many(:stickers, as: :target) }\nend
             ActiveSupport.on_load(:active_record) { include Sticky }",
        );
    assert_eq!(joins(&app), ["Kiln#stickers stickers target_id kilns Kiln"]);
}

#[test]
fn an_initializer_may_add_to_a_model_of_rails() {
    let app = tables(&["active_storage_blobs a_id b_id c_id", "tenants"])
        .models("class Tenant < ApplicationRecord; end")
        .with(
            "config/initializers/storage.rb",
            "Rails.application.config.to_prepare do
           ActiveStorage::Blob.belongs_to :a, class_name: 'Tenant'
           class ActiveStorage::Blob\n belongs_to :b, class_name: 'Tenant'\n end
         end
         ActiveSupport.on_load(:active_storage_blob) { belongs_to :c, class_name: 'Tenant' }
         ActiveSupport.on_load(:action_text_rich_text) { belongs_to :tenant }",
        );
    let joined = |name| format!("ActiveStorage::Blob#{name} active_storage_blobs {name}_id tenants");
    assert_eq!(joins(&app), ["a", "b", "c"].map(joined));
    assert_eq!(rails(&app, "ActiveStorage::Blob")["gem"], "activestorage");
}

#[test]
fn a_class_with_a_stand_in_in_another_branch_keeps_its_associations() {
    let app = with_user(
        "if ENV['USERS']\n class Base < ApplicationRecord\n self.abstract_class = true\n end
         else\n class Base\n def self.has_many(*) = nil\n end\nend
         class User < Base\n has_many :posts\nend",
    );
    assert_eq!(joins(&app), ["User#posts posts user_id users"]);
}

#[test]
fn the_string_of_a_class_eval_is_read() {
    let app = with_user(
        "class User < ApplicationRecord\n name = :posts\n class_eval <<~RUBY\n\n has_many :#{name}\n RUBY\nend",
    );
    assert_eq!(rows(&app.document()["relationships"], "id source/line"), ["User#posts 3"]);
}

#[test]
fn a_block_that_runs_later_declares_nothing() {
    let app = with_user(
        "class User < ApplicationRecord
           after_initialize { has_many :a }
           define_singleton_method(:later) { has_many :b }
           has_many(:posts) { has_many :c }
         end",
    );
    assert_eq!(joins(&app), ["User#posts posts user_id users"]);
}
