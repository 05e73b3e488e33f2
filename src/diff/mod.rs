//! What changed between two documents, and whether it breaks running code. `docs/ci.md` describes the result.
//!
//! Each side becomes a list of `items`. `matching` pairs them and finds the fields that differ, and each rule in
//! `breaking` is asked about each difference. The rules ask `types` what a column can hold, and `rows` what is already
//! true of a table's rows. Where migrations were added, `explained` holds the changes against what those foretell.

mod breaking;
mod change;
mod context;
mod database;
mod databases;
mod difference;
mod drift;
mod explained;
mod field;
mod in_code;
mod in_functions;
mod item;
mod items;
mod lost_keys;
mod matching;
#[cfg(test)]
mod matrix;
mod renamed;
mod report;
mod rows;
mod side;
mod traces;
mod types;
mod unique_key;
mod unread;
mod users;

pub(crate) use change::{Action, Change, Diff, Risk};
pub(crate) use drift::Migrations;

use crate::code::Code;
use crate::document::{Both, Diagnostic, Document};
use crate::migrations::{self, Replay};
use crate::sql::Dialect;
use crate::text::{Patterns, count};
use report::Report;
use unread::Unread;

/// One side of a diff, and what to call it.
#[derive(Clone, Copy)]
pub(crate) struct Labelled<'a> {
    pub document: &'a Document,
    pub label: &'a str,
    /// A stored document has none.
    code: Option<&'a Code<'a>>,
}

/// What changed in the schema. `accepted` are the patterns of `diff.accept`.
pub(crate) fn between<'a>(base: Labelled<'a>, target: Labelled<'a>, replays: &[Replay], accepted: &[String]) -> Diff {
    let sides = Both { base, target };
    refusal_of_damage(sides).unwrap_or_else(|| {
        let mut report = compare_schemas(sides, replays);
        if let Some(code) = target.code {
            in_code::add_failing_uses(&mut report, code, base.document);
            lost_keys::add_failing_inserts(&mut report, code, sides.map(|side| side.document), replays);
        }
        in_functions::add_failing_functions(&mut report, sides.map(|side| side.document), replays);
        if let Some(code) = base.code {
            in_code::spare_unused_tables(&mut report, code, base.document, replays);
        }
        finish(sides, report, accepted)
    })
}

/// What changed in the schema, the models and the associations.
pub(crate) fn including_models<'a>(base: Labelled<'a>, target: Labelled<'a>) -> Diff {
    let sides = Both { base, target };
    refusal_of_damage(sides).unwrap_or_else(|| {
        let mut report = compare_schemas(sides, &[]);
        let models = sides.map(|side| items::models_and_associations(side.document));
        // No field of a model is SQL.
        let differences = matching::differences(models, Dialect::Unknown);
        report.changes.extend(differences.iter().map(|difference| difference.to_change(None)));
        finish(sides, report, &[])
    })
}

/// What one live database has otherwise than its dump. `accepted` may also name the versions of migrations.
pub(crate) fn drift(documents: Both<&Document>, database: &str, migrations: Migrations, accepted: &[String]) -> Diff {
    let connections = documents.map(|document| document.connections.iter().find(|own| own.name == database));
    let labels = connections.map(|own| own.and_then(|own| own.rails().dump.as_deref()).unwrap_or("the migrations"));
    let sides = documents.zip_with(labels, Labelled::new);
    refusal_of_damage(sides).unwrap_or_else(|| {
        let unread = Unread::in_each(documents);
        let mut report = drift::compare(documents, connections, &unread.target);
        note_unread(&mut report, sides, &unread);
        let has_gaps = report.has_gaps;
        drift::with_migrations(finish(sides, report, accepted), migrations, accepted, has_gaps)
    })
}

/// Whatever a damaged dump lacks would look dropped, so it is not compared at all.
fn refusal_of_damage(sides: Both<Labelled>) -> Option<Diff> {
    let damage_of = |side: &Labelled| side.document.damage().map(|damage| side.locate(damage)).collect::<Vec<_>>();
    let damage: Vec<String> = sides.iter().flat_map(damage_of).collect();
    (!damage.is_empty()).then(|| Diff {
        base: sides.base.label.into(),
        target: sides.target.label.into(),
        summary: "Not compared: a dump is damaged.".into(),
        damage,
        ..Diff::default()
    })
}

fn compare_schemas(sides: Both<Labelled>, replays: &[Replay]) -> Report {
    let documents = sides.map(|side| side.document);
    let unread = Unread::in_each(documents);
    let mut report = databases::compare(documents, &unread.target, replays);
    note_unread(&mut report, sides, &unread);
    report
}

fn note_unread(report: &mut Report, sides: Both<Labelled>, unread: &Both<Unread>) {
    for (side, unread) in sides.iter().zip(unread.iter()) {
        report.has_gaps |= unread.may_hide_anything();
        report.notes.extend(unread.problems.iter().map(|problem| side.locate(problem)));
    }
}

fn finish(sides: Both<Labelled>, report: Report, accepted: &[String]) -> Diff {
    let Report { mut changes, risks, migrations, notes, undecided, has_gaps, is_unreplayed, expects_migrations } =
        report;
    let accepted = Patterns::new(accepted);
    for change in &mut changes {
        let names = [Some(change.name.clone()), Some(change.full_name()), change.from.clone()];
        change.accepted = names.iter().flatten().any(|name| accepted.match_name(name));
    }
    changes.sort_by_key(|change| !change.breaks());
    let risk = |(risk, database): (migrations::Risk, Option<String>)| Risk {
        accepted: risk.is_accepted(&accepted, database.as_deref()),
        at: risk.at.to_string(),
        kind: risk.finding.kind,
        message: risk.finding.message,
        fix: risk.finding.fix,
    };
    let diff = Diff {
        base: sides.base.label.into(),
        target: sides.target.label.into(),
        undecided,
        changes,
        risks: risks.into_iter().map(risk).collect(),
        migrations: migrations.into_iter().collect(),
        notes: notes.into_iter().collect(),
        is_unreplayed,
        expects_migrations,
        ..Diff::default()
    };
    Diff { summary: summary(&diff, has_gaps), ..diff }
}

fn summary(diff: &Diff, has_gaps: bool) -> String {
    let mut parts = match (diff.changes.len(), diff.breaking_changes().count()) {
        (0, _) if has_gaps => vec!["No changes in what could be read".into()],
        (0, _) => vec!["No schema changes".into()],
        (all, 0) => vec![count(all, "change"), "none breaking".into()],
        (all, breaking) => vec![count(all, "change"), format!("{breaking} breaking")],
    };
    let pending = diff.changes.iter().filter(|change| change.pending).count();
    let unexplained = if diff.expects_migrations { diff.unexplained_changes().count() } else { 0 };
    let counts = [(pending, "pending"), (unexplained, "unexplained")].into_iter().filter(|(number, _)| *number > 0);
    parts.extend(counts.map(|(number, word)| format!("{number} {word}")));
    match diff.open_risks().count() {
        0 => format!("{}.", parts.join(", ")),
        risks => format!("{}. {}.", parts.join(", "), count(risks, "risk")),
    }
}

impl<'a> Labelled<'a> {
    pub(crate) fn new(document: &'a Document, label: &'a str) -> Self {
        Self { document, label, code: None }
    }

    pub(crate) fn with_code(self, code: Option<&'a Code<'a>>) -> Self {
        Self { code, ..self }
    }

    /// A problem's message, after the side and the line that it is at.
    fn locate(&self, problem: &Diagnostic) -> String {
        match problem.rails().locations.first() {
            Some(source) => format!("In {}, {source}: {}", self.label, problem.message),
            None => format!("In {}: {}", self.label, problem.message),
        }
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::testing::{App, diff};

    #[test]
    fn an_unnamed_check_is_matched_however_it_is_spelled() {
        let base = App::sql("CREATE TABLE t (a int, CHECK (((a) > 0)), CHECK (a < 10));");
        let target = App::sql("CREATE TABLE t (a int, CHECK (a < 11), CHECK (\"a\" > 0));");
        assert_snapshot!(diff(&base, &target), @"
        Changes
          - check t.(a < 10): a < 10
          + check t.(a < 11): a < 11

        2 changes, none breaking.
        ");
    }

    #[test]
    fn a_renamed_index_is_one_change() {
        let base = App::sql("CREATE TABLE t (a int); CREATE INDEX old ON t (a);");
        let target = App::sql("CREATE TABLE t (a int); CREATE INDEX new ON t (a);");
        assert_snapshot!(diff(&base, &target), @"
        Changes
          ~ index t.new
              name: old → new

        1 change, none breaking.
        ");
    }

    #[test]
    fn a_comment_that_reads_true_is_no_flag() {
        let base = App::ruby("create_table :t");
        let target = App::ruby("create_table(:t) { |t| t.text :a, comment: 'true' }");
        assert_snapshot!(diff(&base, &target), @"
        Changes
          + column t.a: text, comment true

        1 change, none breaking.
        ");
    }

    #[test]
    fn a_removed_enum_of_a_model_is_a_change_of_its_column() {
        let app = || App::ruby("create_table(:users) { |t| t.integer :state }");
        let (base, target) = (app().model("User", "enum :state, %i[on off]"), app().model("User", ""));
        assert_snapshot!(diff(&base, &target), @"
        Changes
          ~ column users.state
              model enum: on: 0, off: 1 → (none)

        1 change, none breaking.
        ");
    }
}
