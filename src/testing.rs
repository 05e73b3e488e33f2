//! What the unit tests share: an app's source goes in, and the text that a user sees comes out.

use crate::app::{Files, Settings};
use crate::build::{self, Extent};
use crate::code::Code;
use crate::diff::{self, Diff, Labelled};
use crate::document::{Diagnostic, DiagnosticKind, Document, LintRule, Severity, Source};
use crate::query::{self, join_path};
use crate::render::{Width, diff_text, impact_text, path_text, snippets};

/// An app that is only in memory.
#[derive(Clone, Default)]
pub(crate) struct App {
    /// Each path with its text.
    files: Vec<(String, String)>,
    /// A part of the message of each problem that the test is about.
    expected_problems: Vec<String>,
}

impl App {
    /// With no `database.yml`, so that its adapter is not known.
    pub(crate) fn without_adapter() -> Self {
        Self::default()
    }

    pub(crate) fn on(adapter: &str) -> Self {
        Self::default().with("config/database.yml", &format!("development:\n  adapter: {adapter}\n"))
    }

    /// On PostgreSQL, with this inside its `schema.rb`.
    pub(crate) fn ruby(statements: &str) -> Self {
        Self::on("postgresql").schema(statements)
    }

    /// On PostgreSQL, with this inside the block of its one table, `things`.
    pub(crate) fn table(columns: &str) -> Self {
        Self::ruby(&format!("create_table(:things) {{ |t| {columns} }}"))
    }

    /// On PostgreSQL, with this as its `structure.sql`.
    pub(crate) fn sql(dump: &str) -> Self {
        Self::on("postgresql").structure(dump)
    }

    pub(crate) fn with(mut self, path: &str, text: &str) -> Self {
        self.files.push((path.into(), text.into()));
        self
    }

    pub(crate) fn schema(self, statements: &str) -> Self {
        self.schema_at("db/schema.rb", statements)
    }

    pub(crate) fn schema_at(self, path: &str, statements: &str) -> Self {
        self.with(
            path,
            &format!("ActiveRecord::Schema[8.1].define(version: 2026_01_01_000000) do\n{statements}\nend\n"),
        )
    }

    pub(crate) fn structure(self, dump: &str) -> Self {
        self.with("db/structure.sql", dump)
    }

    pub(crate) fn model(self, name: &str, body: &str) -> Self {
        self.subclass(name, "ApplicationRecord", body)
    }

    pub(crate) fn subclass(self, name: &str, parent: &str, body: &str) -> Self {
        self.with(&format!("app/models/{}.rb", name.to_lowercase()), &format!("class {name} < {parent}\n{body}\nend\n"))
    }

    /// The app has a part that cannot be read, and is meant to.
    pub(crate) fn expecting_problem(mut self, part_of_message: &str) -> Self {
        self.expected_problems.push(part_of_message.into());
        self
    }

    /// Asserts that the app was read with exactly the expected problems, so that no test passes because of a typo.
    #[track_caller]
    pub(crate) fn document(&self) -> Document {
        self.built(&Extent::Everything)
    }

    fn in_memory(&self) -> Files {
        Files::in_memory(&self.files.iter().map(|(path, text)| (&**path, text.as_bytes())).collect::<Vec<_>>())
    }

    #[track_caller]
    fn built(&self, extent: &Extent) -> Document {
        let built = build::with_dump(&self.in_memory(), &Settings::default(), extent);
        let document = built.expect("the app has a dump").finished().document;
        document.validate().expect("a built document is valid");
        let problems =
            document.diagnostics.iter().filter(|found| found.is_unread() && found.severity != Severity::Info);
        let problems: Vec<&String> = problems.map(|problem| &problem.message).collect();
        let is_as_expected = problems.len() == self.expected_problems.len()
            && self.expected_problems.iter().all(|part| problems.iter().any(|message| message.contains(part)));
        assert!(is_as_expected, "the problems are {problems:#?}, and not {:#?}", self.expected_problems);
        document
    }

    fn line(&self, source: &Source) -> Option<String> {
        let (_, text) = self.files.iter().find(|(path, _)| **path == *source.file)?;
        text.lines().nth(source.line?.get() as usize - 1).map(|line| line.trim().into())
    }
}

fn without_styles(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string().trim().into()
}

#[track_caller]
fn findings_as_text(app: &App, rule: LintRule) -> String {
    let extent = if rule.is_about_code() { Extent::Migrated } else { Extent::Everything };
    let (document, kind) = (app.built(&extent), DiagnosticKind::Finding(rule));
    let findings: Vec<&Diagnostic> = document.diagnostics.iter().filter(|finding| finding.kind == kind).collect();
    without_styles(&snippets::render(&findings, Width::UNLIMITED, &mut |source| app.line(source)))
}

/// A rule's findings, as `laranex lint` prints them.
#[track_caller]
pub(crate) fn lint(app: &App, rule: LintRule) -> String {
    let findings = findings_as_text(app, rule);
    assert!(!findings.is_empty(), "{rule} finds nothing");
    findings
}

/// Asserts that the app is read as expected, and that a rule finds nothing in it.
#[track_caller]
pub(crate) fn lint_ok(app: &App, rule: LintRule) {
    let findings = findings_as_text(app, rule);
    assert!(findings.is_empty(), "{rule} finds:\n{findings}");
}

#[track_caller]
fn diff_with_text(base: &App, target: &App) -> (Diff, String) {
    let (files, documents) = ([base, target].map(App::in_memory), [base.document(), target.document()]);
    let code = [0, 1].map(|side| Code::new(&files[side], &documents[side]));
    let labelled = |side: usize, label| Labelled::new(&documents[side], label).with_code(Some(&code[side]));
    let diff = diff::between(labelled(0, "base"), labelled(1, "target"), &[], &[]);
    let text = without_styles(&diff_text::render(&diff, Width::UNLIMITED));
    let (_, after_first_line) = text.split_once('\n').expect("a diff has a summary");
    (diff, after_first_line.trim().into())
}

/// What `laranex diff` prints, after the line that names the two sides.
#[track_caller]
pub(crate) fn diff(base: &App, target: &App) -> String {
    diff_with_text(base, target).1
}

/// The same, for a change that must break.
#[track_caller]
pub(crate) fn breaking(base: &App, target: &App) -> String {
    let (diff, text) = diff_with_text(base, target);
    assert!(diff.breaking_changes().next().is_some(), "nothing breaks:\n{text}");
    text
}

/// Asserts that both apps are read as expected, that a change is seen, and that no rule calls it breaking.
#[track_caller]
pub(crate) fn not_breaking(base: &App, target: &App) {
    let (diff, text) = diff_with_text(base, target);
    assert!(!diff.changes.is_empty(), "nothing has changed");
    assert!(diff.breaking_changes().next().is_none(), "something breaks:\n{text}");
}

/// What `laranex path` prints.
#[track_caller]
pub(crate) fn path(document: &Document, from: &str, to: &str) -> String {
    without_styles(&path_text::render(
        &join_path::paths(document, from, to).expect("both are tables"),
        Width::UNLIMITED,
    ))
}

/// What `laranex impact` prints of a document, without the note that ends every answer.
#[track_caller]
pub(crate) fn impact(app: &App, name: &str) -> String {
    let impact = query::impact::impact(&app.document(), None, name, None).expect("it is a table, a view or a column");
    let note = impact.note;
    without_styles(&impact_text::render(impact, None, Width::UNLIMITED).replace(note, ""))
}
