//! A diff as a pull request comment.

use super::markdown::{code, prose};
use crate::diff::{Change, Diff};
use crate::text::{clip, count};

/// GitHub takes 65,536 characters. This counts bytes, and leaves room for what a workflow adds.
const LIMIT: usize = 62_000;

pub(crate) fn render(diff: &Diff) -> String {
    let mut text = format!(
        "### Schema: {}\n\n{} → {}\n",
        diff.summary,
        code(&clip(&diff.base, 200)),
        code(&clip(&diff.target, 200))
    );
    let (breaking, others) = diff.changes.split_at(diff.changes.partition_point(Change::breaks));
    let sentences = |all: &[String]| all.iter().map(|line| format!("- {}\n", prose(line))).collect::<Vec<_>>();
    // Each section leaves room for the short ones after it.
    for (heading, items, kept_free) in [
        ("Damage", sentences(&diff.damage), 1_000),
        ("Breaking", breaking.iter().map(change).collect(), 5_000),
        ("Changes", others.iter().map(change).collect(), 4_000),
        ("Notes", sentences(&diff.notes), 2_000),
        ("Migrations added", diff.migrations.iter().map(|path| format!("- {}\n", code(path))).collect(), 0),
    ] {
        if items.is_empty() {
            continue;
        }
        text += &format!("\n#### {heading}\n\n");
        let mut left_out = 0;
        for item in &items {
            if text.len() + item.len() + kept_free <= LIMIT { text += item } else { left_out += 1 }
        }
        if left_out > 0 {
            text += &format!("- …and {} that did not fit. `laranex diff` prints them all.\n", count(left_out, "other"));
        }
    }
    text
}

fn change(change: &Change) -> String {
    let mut text = format!("- {} {} **{}**", change.object.noun(), code(&change.full_name()), change.action);
    if !change.definition.is_empty() {
        text += &format!(": {}", code(&change.definition));
    }
    let fields = change.fields.iter().map(|field| {
        let [from, to] = field.excerpt().map(|value| value.map_or("none".into(), |value| code(&value)));
        format!("{}: {from} → {to}", field.field.replace('_', " "))
    });
    let why = change
        .breaking
        .iter()
        .map(|why| format!("{}{}", if change.accepted { "Accepted in `.laranex.yml`. " } else { "" }, prose(why)));
    let users: Vec<String> = change.used_by.iter().take(50).map(|user| code(user)).collect();
    let users = (!users.is_empty()).then(|| format!("Still used by {}", users.join(", ")));
    text.extend(
        change
            .contents
            .iter()
            .map(|line| code(line))
            .chain(fields)
            .chain(why)
            .chain(users)
            .map(|line| format!("\n  - {line}")),
    );
    text + "\n"
}
