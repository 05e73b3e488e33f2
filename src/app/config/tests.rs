use super::*;
use crate::app::DumpFormat;

/// The configuration, and the lines that are reported.
fn read_file(path: &str, text: &str) -> (Config, Vec<u32>) {
    let mut unread = Vec::new();
    let config = read(&Files::in_memory(&[(path, text.as_bytes())]), &mut unread);
    (config, unread.iter().map(|unread| unread.line).collect())
}

fn initializer(text: &str) -> (Config, Vec<u32>) {
    read_file("config/initializers/a.rb", text)
}

#[test]
fn an_app_adds_its_own_inflections() {
    let (config, unknown) = initializer(
        "ActiveSupport::Inflector.inflections(:en) do |i|\n %w[OAuth API].each { i.acronym _1 }\n\
         i.singular(/^(.*)(c)aches$/i, '\\1\\2ache')\n i.uncountable %w[staff]\n i.irregular word, 'x'\nend",
    );
    assert_eq!(config.inflector.singularize("geo_caches"), "geo_cache");
    assert_eq!(config.inflector.pluralize("staff"), "staff");
    assert_eq!(config.inflector.underscore("MyOAuthToken"), "my_oauth_token");
    assert_eq!(config.inflector.camelize("api_token"), "APIToken");
    assert_eq!(unknown, [5]);
}

#[test]
fn another_language_names_no_table() {
    let (config, unknown) = initializer("ActiveSupport::Inflector.inflections(:es) { |i| i.uncountable 'user' }");
    assert_eq!((config.inflector.pluralize("user"), unknown), ("users".into(), vec![]));
}

#[test]
fn a_setting_may_come_from_a_constant_or_a_default() {
    let (config, _) = initializer(
        "PREFIX = 'shop'\nRails.application.config.active_record.table_name_prefix = \"#{PREFIX}_\"\n\
         ActiveRecord.schema_format = ENV.fetch('FORMAT') { 'sql' }.to_sym",
    );
    assert_eq!((&*config.table_name_prefix, config.schema_format), ("shop_", Some(DumpFormat::Sql)));
}

#[test]
fn the_prefix_of_another_environment_is_not_the_apps() {
    let set = "config.active_record.table_name_prefix = 'test_'";
    let (config, unknown) =
        read_file("config/environments/test.rb", &format!("Rails.application.configure {{ {set} }}"));
    assert_eq!((&*config.table_name_prefix, unknown), ("", vec![]));
    let (config, unknown) = initializer(&format!("Rails.application.{set} if Rails.env.test?"));
    assert_eq!((&*config.table_name_prefix, unknown), ("", vec![]));
}

#[test]
fn a_prefix_under_an_unknown_condition_is_reported() {
    let (config, unknown) = initializer("ActiveRecord::Base.table_name_prefix = 'a_' if Tenant.any?");
    assert_eq!((&*config.table_name_prefix, unknown), ("", vec![1]));
}

#[test]
fn a_setting_inside_one_class_is_not_the_apps() {
    let set = "self.pluralize_table_names = false";
    assert!(initializer(&format!("class Row < ActiveRecord::Base\n{set}\nend")).0.pluralize_table_names);
    assert!(!initializer(&format!("ActiveSupport.on_load(:active_record) {{ {set} }}")).0.pluralize_table_names);
}

#[test]
fn folders_are_moved_and_added() {
    let (config, _) = read_file(
        "config/application.rb",
        "class Application < Rails::Application\n config.paths['db'] = 'database'\n\
         config.paths['db/migrate'] = ['database/migrate']\n config.paths['db/migrate'] << Rails.root.join('x', 'y').to_s\n\
         config.autoload_paths += %W[#{Rails.root}/lib/a]\n config.eager_load_paths << File.expand_path('../b', __dir__)\nend",
    );
    assert_eq!(config.folders.db, "database");
    assert_eq!(config.folders.migrations, ["database/migrate", "x/y"]);
    assert_eq!(config.load_paths, ["lib/a", "b"]);
}
