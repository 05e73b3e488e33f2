//! A migration that the dump lacks.

use rustc_hash::FxHashSet;

use super::context::Context;
use super::finding::finding;
use crate::document::{Connection, Diagnostic, LintRule, Source, Subject};
use crate::text::file_name;

const RULE: LintRule = LintRule::StaleDump;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let document = context.document;
    // A damaged dump may have lost its version.
    let damaged: FxHashSet<&String> = document.damage().filter_map(|damage| damage.subject.id.as_ref()).collect();
    let mut findings = Vec::new();
    for connection in document.connections.iter().filter(|connection| !damaged.contains(&connection.id)) {
        findings.extend(connection.rails().pending_migrations().map(|path| report(connection, path)));
    }
    findings
}

fn report(connection: &Connection, migration: &str) -> Diagnostic {
    let rails = connection.rails();
    let (name, dump) = (file_name(migration), rails.dump.as_deref().unwrap_or_default());
    let how = if rails.is_newer(migration) { "is newer than" } else { "is not listed as run in" };
    let message = format!("The migration {name} {how} {dump}. A database loaded from the dump lacks what it does.");
    finding(RULE, Subject::connection(connection), message)
        .at(Some(Source::new(migration, 1)))
        .fix(Some("bin/rails db:migrate # and commit the dump".into()))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::RULE;
    use crate::testing::{App, lint, lint_ok};

    #[test]
    fn a_newer_migration() {
        let app = App::ruby("create_table :users").with("db/post_migrate/20270101000000_new.rb", "class New; end");
        assert_snapshot!(lint(&app, RULE), @"
        warning[stale_dump]: The migration 20270101000000_new.rb is newer than db/schema.rb. A database loaded from the dump lacks what it does.
         --> db/post_migrate/20270101000000_new.rb:1:1
          |
        1 | class New; end
          | ^^^^^^^^^^^^^^
          |
          = fix: bin/rails db:migrate # and commit the dump
        ");
    }

    #[test]
    fn an_older_migration() {
        let app = App::ruby("create_table :users").with("db/migrate/20250101000000_old.rb", "");
        lint_ok(&app, RULE);
    }

    #[test]
    fn a_file_without_a_version() {
        let app = App::ruby("create_table :users").with("db/migrate/README.rb", "");
        lint_ok(&app, RULE);
    }
}
