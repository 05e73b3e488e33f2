//! A diff for a terminal.

use itertools::Itertools;

use super::Width;
use super::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Screen, YELLOW};
use crate::diff::{Action, Change, Diff, Risk};
use crate::text::count;

pub(super) const APPLIED_AND_MISSING: &str = "Migrations that are applied, and whose file is missing";
pub(super) const NOT_APPLIED: &str = "Migrations that are not applied";
pub(super) const UNEXPLAINED: &str = "Unexplained: no added migration makes this change.";

/// How deep what is said of a change stands.
const DETAILS: usize = 6;

pub(crate) fn render(diff: &Diff, width: Width) -> String {
    let mut screen = Screen::new(width);
    screen.line(DIM, &format!("Comparing {} with {}", diff.base, diff.target));
    for damage in &diff.damage {
        screen.line(RED, damage);
    }
    section(&mut screen, "Breaking", diff.breaking_changes(), diff);
    if !diff.risks.is_empty() {
        screen.heading("Risks");
        diff.risks.iter().for_each(|risk| describe_risk(&mut screen, risk));
    }
    section(&mut screen, "Changes", diff.other_changes(), diff);
    screen.list("Migrations added", &diff.migrations);
    screen.list(APPLIED_AND_MISSING, &diff.applied_and_missing);
    screen.list(NOT_APPLIED, &diff.not_applied);
    screen.list("Notes", &diff.notes);
    screen.line(PLAIN, "");
    screen.line(BOLD, &diff.summary);
    screen.into_text()
}

fn section<'a>(screen: &mut Screen, heading: &str, changes: impl Iterator<Item = &'a Change>, diff: &Diff) {
    let mut changes = changes.peekable();
    if changes.peek().is_some() {
        screen.heading(heading);
    }
    for change in changes {
        describe(screen, change, diff);
    }
}

fn describe(screen: &mut Screen, change: &Change, diff: &Diff) {
    let (sign, style) = match change.action {
        Action::Added => ('+', GREEN),
        Action::Removed => ('-', RED),
        Action::Changed | Action::Renamed => ('~', YELLOW),
    };
    let definition = if change.definition.is_empty() { String::new() } else { format!(": {}", change.definition) };
    screen.line(style, &format!("  {sign} {} {}{definition}", change.object.noun(), change.full_name()));
    let mut detail = |style, text: &str| screen.paragraph(style, DETAILS, text);
    if let Some(from) = &change.from {
        detail(PLAIN, &format!("renamed from {from}"));
    }
    for line in &change.contents {
        detail(DIM, line);
    }
    for field in &change.fields {
        let excerpt = field.excerpt();
        let (from, to) = (excerpt.from.as_deref().unwrap_or("(none)"), excerpt.to.as_deref().unwrap_or("(none)"));
        detail(PLAIN, &format!("{}: {from} → {to}", field.field.words()));
    }
    if let Some(reason) = &change.breaking {
        let accepted = if change.accepted { "Accepted in .laranex.yml. " } else { "" };
        detail(PLAIN, &format!("{accepted}{reason}"));
    }
    if !change.used_by.is_empty() {
        detail(PLAIN, &format!("Still used by {}", change.used_by.join(", ")));
    }
    for place in places_in_code(change) {
        detail(PLAIN, &format!("{} {}", place.lead, place.lines));
    }
    if let Some(note) = undecided_lines(change) {
        detail(PLAIN, &note);
    }
    match &change.migration {
        Some(migration) if change.pending => detail(YELLOW, &format!("Pending in {migration}")),
        Some(migration) => detail(DIM, &format!("By {migration}")),
        None if change.unexplained && diff.expects_migrations => detail(YELLOW, UNEXPLAINED),
        None => {}
    }
}

pub(super) fn undecided_lines(change: &Change) -> Option<String> {
    let lines = count(change.undecided_lines, "undecided line");
    (change.undecided_lines > 0).then(|| format!("Its name is also in {lines} of code. Search for it yourself."))
}

/// Some lines of one file that still use what is gone.
pub(super) struct InCode {
    pub lead: &'static str,
    /// `app/models/user.rb:3, 7`.
    pub lines: String,
}

pub(super) fn places_in_code(change: &Change) -> impl Iterator<Item = InCode> {
    let place = |lead, file: &str, numbers: &[u32]| {
        (!numbers.is_empty()).then(|| InCode { lead, lines: format!("{file}:{}", numbers.iter().join(", ")) })
    };
    let certain = change.code.iter().filter_map(move |own| place("Still used at", &own.file, &own.certain));
    certain.chain(change.code.iter().filter_map(move |own| place("Likely used at", &own.file, &own.likely)))
}

fn describe_risk(screen: &mut Screen, risk: &Risk) {
    let (style, accepted) = if risk.accepted { (DIM, " (accepted)") } else { (RED, "") };
    screen.line(style, &format!("  ! {} at {}{accepted}", risk.kind, risk.at));
    screen.paragraph(PLAIN, DETAILS, &risk.message);
    let fix = risk.fix.iter().filter(|_| !risk.accepted).flat_map(|fix| fix.lines());
    for (line, label) in fix.zip(std::iter::once("Fix: ").chain(std::iter::repeat("     "))) {
        screen.line(PLAIN, &format!("      {label}{line}"));
    }
}
