//! `laranex packages` and `app_packages`.

use insta::assert_snapshot;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::app::{App, rows};

const GEMFILE: &str = r#"source "https://me:hunter2@gems.example.com"
git_source(:github) { |repo| "https://hunter2@example.com/#{repo}.git" }
ruby file: ".ruby-version"
gem "rails", "~> 8.1"
gem "audit", git: "https://me:hunter2@example.com/audit.git"
path("engines") { gem "blog" }
gem "money-tools", path: "gems/money-tools", group: :production
gem "tzinfo-data", platforms: :windows
group :development, :test do
  %w[rspec].each { |name| gem name }
end
eval_gemfile "Gemfile.local" if File.exist?("Gemfile.local")
"#;

const LOCK: &str = "GIT
  remote: https://me:hunter2@example.com/audit.git
  revision: 0123456789abcdef0123456789abcdef01234567
  specs:
    audit (0.3.0)

PATH
  remote: engines
  specs:
    blog (0.1.0)
      rails (>= 7)

PATH
  remote: gems/money-tools
  specs:
    money-tools (1.0.0)

GEM
  remote: https://me:hunter2@gems.example.com/
  specs:
    diff-lcs (1.5.1)
    nokogiri (1.18.1-arm64-darwin)
    nokogiri (1.18.1-x86_64-linux-gnu)
    rails (8.1.3)
      nokogiri (>= 1.8.5)
    rspec (3.13.0)
      diff-lcs (>= 1.2.0, < 2.0)
      nokogiri

DEPENDENCIES
  audit!
  blog!
  money-tools!
  rails (~> 8.1)
  rspec
  tzinfo-data

CHECKSUMS
  rails (8.1.3) sha256=00

BUNDLED WITH
   2.6.9
";

fn bundled() -> App {
    App::empty()
        .with("Gemfile", GEMFILE)
        .with("Gemfile.lock", LOCK)
        .with(".ruby-version", "ruby-3.4.1\n")
        .with("engines/blog/lib/blog/engine.rb", "module Blog\n  class Engine < ::Rails::Engine; end\nend")
        .with("engines/blog/app/models/blog/post.rb", "class Blog::Post; end")
        .with("gems/money-tools/lib/money/tools.rb", "module Money\n  module Tools; end\nend")
        .with("packs/api_access/package.yml", "enforce_dependencies: true\ndependencies:\n- packs/core")
        .with("packs/api_access/app/models/api_access/key.rb", "class APIAccess::Key; end")
        .with("packs/core/app/controllers/one_controller.rb", "class OneController; end")
        .with("frontend/app/models/user.js", "")
}

fn named(app: &App, name: &str) -> Value {
    app.call("app_packages", &json!({ "name": name }))
}

#[test]
fn the_terminal_and_the_tool_give_the_direct_and_local_ones() {
    let app = bundled();
    let commands = ["packages", "packages rails", "packages --json", "packages --json nokogiri"];
    let session = commands.map(|command| format!("$ laranex {command}\n{}", app.run(command))).join("\n");
    assert_snapshot!(session);
}

#[test]
fn a_gem_that_is_not_direct_has_the_groups_of_those_that_need_it() {
    let app = bundled();
    assert_eq!(rows(&named(&app, "diff-lcs")["packages"], "direct groups"), ["false development,test"]);
    assert_eq!(rows(&named(&app, "Nokogiri")["packages"], "version groups"), ["1.18.1 default"]);
    assert_eq!(rows(&named(&app, "packs/core")["packages"][0]["needed_by"], "name"), ["packs/api_access"]);
}

#[test]
fn part_of_a_name_lists_all_that_have_it() {
    let app = bundled();
    assert_eq!(rows(&named(&app, "-")["packages"], "name"), ["diff-lcs", "money-tools", "tzinfo-data"]);
    assert_eq!(named(&app, "devise")["packages"], json!([]));
}

#[test]
fn the_version_of_ruby_is_the_most_exact_one_given() {
    let ruby = |app: App| app.call("app_packages", &json!({}))["ruby"].clone();
    assert_eq!(ruby(bundled().with("Gemfile.lock", &format!("{LOCK}\nRUBY VERSION\n   ruby 3.3.5p100\n"))), "3.3.5");
    assert_eq!(ruby(bundled().with("Gemfile", "ruby '3.2.0'")), "3.2.0");
    assert_eq!(ruby(bundled().with("Gemfile", "ruby '~> 3.2'")), "3.4.1");
    assert_eq!(ruby(App::empty().with("Gemfile", "").with(".tool-versions", "nodejs 22\nruby 3.1.2\n")), "3.1.2");
    assert_eq!(ruby(App::empty().with("Gemfile", "")), Value::Null);
}

#[test]
fn what_the_files_leave_open_is_a_warning() {
    App::empty().run("packages").exits(2).notes(&["there is no Gemfile.lock or Gemfile"]);
    App::empty().with("Gemfile", GEMFILE).run("packages").exits(0).prints(&["audit", "git", "There is no lock file"]);
    let stale = bundled().with("Gemfile", &format!("{GEMFILE}gem 'puma'\ngem 'pg' if ENV['PG']"));
    stale.run("packages").prints(&["Gemfile:13: puma is not in the lock file"]).never_says(&["pg"]);
    let unknown = bundled().with("Gemfile", &GEMFILE.replace(":development, :test", "ENV['GROUP']"));
    unknown.run("packages diff-lcs").prints(&["their groups are not given"]).never_says(&["default"]);
    let conflict =
        LOCK.replace("    rails (8.1.3)\n", "<<<<<<< HEAD\n    rails (8.1.3)\n=======\n    rails (8.0.1)\n>>>>>>> b\n");
    bundled().with("Gemfile.lock", &conflict).run("packages").prints(&["merge conflict", "rspec"]);
}

#[test]
fn a_gem_that_is_not_locked_is_described_by_the_gemfile() {
    let gemfile = "git_source(:corp) { |name| name }\ngem 'a', corp: 'a'\ngem 'b', path: 'gems/b'\n\
                   gem 'c', '>= 1.2', '~>1.0'\ngem ENV['MORE']";
    let app = App::empty().with("Gemfile", gemfile).with("gems/b/lib/b.rb", "module B; end");
    let answer = app.call("app_packages", &json!({}));
    assert_eq!(rows(&answer["packages"], "name source local folder"), ["a git", "b path gem gems/b", "c registry"]);
    assert_eq!(rows(&named(&app, "c")["packages"], "requirement"), ["~> 1.0, >= 1.2"]);
    app.run("packages").prints(&["Gemfile:5: Some gems are not plainly declared"]);
}

#[test]
fn a_gemspec_declares_its_gem_and_its_development_dependencies() {
    let gemspec =
        "Gem::Specification.new do |spec|\n  spec.name = 'shop'\n  spec.add_development_dependency 'rspec'\nend";
    let app = App::empty().with("Gemfile", "gemspec").with("shop.gemspec", gemspec);
    let answer = app.call("app_packages", &json!({}));
    assert_eq!(rows(&answer["packages"], "name source groups"), ["rspec registry development", "shop path default"]);
}

#[test]
fn a_path_out_of_the_repository_is_not_shown() {
    for folder in ["/home/someone/tools", "../someone"] {
        let app = bundled().with("Gemfile.lock", &LOCK.replace("gems/money-tools", folder));
        app.run("packages money-tools --json").prints(&[r#""source":"path""#]).never_says(&["someone", "folder"]);
    }
}

#[test]
fn a_hidden_name_is_in_no_package() {
    let app = bundled().with("db/schema.rb", &crate::app::schema_rb("create_table 'cores'\ncreate_table 'diff_lcs'"));
    app.write(".laranex.yml", "hide:\n  tables: [cores, diff_lcs]");
    for command in ["packages", "packages rspec", "packages packs/api_access", "packages --json c"] {
        app.run(command).exits(0).never_says(&["core", "lcs"]);
    }
}

#[test]
fn a_long_list_is_cut_and_counted() {
    let answer =
        App::empty().with("Gemfile", "3000.times { gem \"gem#{_1}\" }").ask("app_packages", &json!({})).unwrap();
    assert!(answer.len() <= 60_000);
    let answer: Value = serde_json::from_str(&answer).unwrap();
    let omitted = usize::try_from(answer["omitted"]["packages"].as_u64().unwrap()).unwrap();
    assert_eq!(rows(&answer["packages"], "name").len() + omitted, 3_000);
}

/// The text without one line, and with another line indented anew.
fn damaged(text: &'static str) -> impl Strategy<Value = String> {
    let lines = text.lines().count();
    (0..lines, 0..lines, 0..8_usize).prop_map(move |(dropped, moved, indent)| {
        let kept = text.lines().enumerate().filter(|(position, _)| *position != dropped);
        let line = |(position, line): (usize, &str)| {
            if position == moved { " ".repeat(indent) + line.trim() } else { line.into() }
        };
        kept.map(line).collect::<Vec<_>>().join("\n")
    })
}

proptest! {
    #![proptest_config(crate::properties::config())]

    #[test]
    fn no_damage_to_the_files_shows_a_remote(gemfile in damaged(GEMFILE), lock in damaged(LOCK)) {
        let app = bundled().with("Gemfile", &gemfile).with("Gemfile.lock", &lock);
        for name in ["", "e", "audit"] {
            let answer = named(&app, name).to_string();
            prop_assert!(!answer.contains("hunter2") && !answer.contains("example.com"), "{}", answer);
        }
    }
}
