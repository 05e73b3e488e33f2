//! A diff as a pull request comment.

use itertools::Itertools;

use super::diff_text::{APPLIED_AND_MISSING, NOT_APPLIED, UNEXPLAINED, places_in_code, undecided_lines};
use super::markdown::{code, prose, sentence};
use crate::diff::{Change, Diff, Risk};
use crate::text::{clip, count};

/// GitHub takes 65,536 characters. This counts bytes, and leaves room for what a workflow adds.
const LIMIT: usize = 62_000;
const MOST_USERS: usize = 50;
const MOST_FILES: usize = 15;

struct Section {
    heading: &'static str,
    items: Vec<String>,
    /// How many bytes it leaves for the sections after it.
    kept_free: usize,
}

pub(crate) fn render(diff: &Diff) -> String {
    let (base, target) = (code(&clip(&diff.base, 200)), code(&clip(&diff.target, 200)));
    let mut text = format!("### Schema: {}\n\n{base} → {target}\n", diff.summary);
    let sentences = |lines: &[String]| lines.iter().map(|line| sentence(line)).collect();
    let names = |names: &[String]| names.iter().map(|name| code(name)).collect();
    let describe = |change| describe(change, diff);
    let sections = [
        Section { heading: "Damage", items: sentences(&diff.damage), kept_free: 1_000 },
        Section { heading: "Breaking", items: diff.breaking_changes().map(describe).collect(), kept_free: 15_000 },
        Section { heading: "Risks", items: diff.risks.iter().map(describe_risk).collect(), kept_free: 5_000 },
        Section { heading: "Changes", items: diff.other_changes().map(describe).collect(), kept_free: 4_000 },
        Section { heading: "Notes", items: sentences(&diff.notes), kept_free: 2_000 },
        Section { heading: "Migrations added", items: names(&diff.migrations), kept_free: 0 },
        Section { heading: APPLIED_AND_MISSING, items: names(&diff.applied_and_missing), kept_free: 1_000 },
        Section { heading: NOT_APPLIED, items: names(&diff.not_applied), kept_free: 0 },
    ];
    for section in sections.iter().filter(|section| !section.items.is_empty()) {
        add_section(&mut text, section);
    }
    text
}

fn add_section(text: &mut String, section: &Section) {
    *text += &format!("\n#### {}\n\n", section.heading);
    let mut left_out = 0;
    for item in &section.items {
        let line = format!("- {item}\n");
        if text.len() + line.len() + section.kept_free <= LIMIT {
            *text += &line;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        *text += &format!("- …and {} that did not fit. `laranex diff` prints them all.\n", count(left_out, "other"));
    }
}

/// What changed, and under it a nested list of the details.
fn describe(change: &Change, diff: &Diff) -> String {
    let mut text = format!("{} {} **{}**", change.object.noun(), code(&change.full_name()), change.action);
    if !change.definition.is_empty() {
        text += &format!(": {}", code(&change.definition));
    }
    if let Some(from) = &change.from {
        text += &format!(" from {}", code(from));
    }
    let cause = match &change.migration {
        Some(migration) if change.pending => Some(format!("**Pending** in {}", code(migration))),
        Some(migration) => Some(format!("By {}", code(migration))),
        None => (change.unexplained && diff.expects_migrations).then(|| UNEXPLAINED.into()),
    };
    for detail in details(change).into_iter().chain(cause) {
        text += &format!("\n  - {detail}");
    }
    text
}

fn describe_risk(risk: &Risk) -> String {
    let accepted = if risk.accepted { " (accepted)" } else { "" };
    let mut text =
        format!("{} at {}{accepted}\n  - {}", code(risk.kind.as_ref()), code(&risk.at), sentence(&risk.message));
    if let Some(fix) = risk.fix.as_ref().filter(|_| !risk.accepted) {
        text += &format!("\n  - Fix: {}", sentence(fix));
    }
    text
}

fn details(change: &Change) -> Vec<String> {
    let mut details: Vec<String> = change.contents.iter().map(|line| code(line)).collect();
    let shown = |value: Option<String>| value.map_or("none".into(), |value| code(&value));
    for field in &change.fields {
        let excerpt = field.excerpt();
        details.push(format!("{}: {} → {}", field.field.words(), shown(excerpt.from), shown(excerpt.to)));
    }
    if let Some(reason) = &change.breaking {
        let accepted = if change.accepted { "Accepted in `.laranex.yml`. " } else { "" };
        details.push(format!("{accepted}{}", prose(reason)));
    }
    if !change.used_by.is_empty() {
        let users = change.used_by.iter().take(MOST_USERS).map(|user| code(user)).join(", ");
        details.push(format!("Still used by {users}"));
        if change.used_by.len() > MOST_USERS {
            details.push(format!("…and by {}", count(change.used_by.len() - MOST_USERS, "other")));
        }
    }
    let mut places = places_in_code(change);
    details.extend(
        places.by_ref().take(MOST_FILES).map(|place| format!("{} {}", place.lead, code(&clip(&place.lines, 300)))),
    );
    if let others @ 1.. = places.count() {
        details.push(format!("…and in {}", count(others, "other file")));
    }
    details.extend(undecided_lines(change));
    details
}
