//! A diff for a terminal.

use super::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Screen, YELLOW};
use crate::diff::{Action, Change, Diff};

pub(crate) fn render(diff: &Diff) -> String {
    let mut screen = Screen::default();
    screen.line(DIM, &format!("Comparing {} with {}", diff.base, diff.target));
    diff.damage.iter().for_each(|damage| screen.line(RED, damage));
    let (breaking, others) = diff.changes.split_at(diff.changes.partition_point(Change::breaks));
    for (heading, changes) in
        [("Breaking", breaking), ("Changes", others)].into_iter().filter(|(_, changes)| !changes.is_empty())
    {
        screen.heading(heading);
        for found in changes {
            change(&mut screen, found);
        }
    }
    screen.table("Migrations added", diff.migrations.iter().map(|path| [path.clone()]));
    screen.table("Notes", diff.notes.iter().map(|note| [note.clone()]));
    screen.line(PLAIN, "");
    screen.line(BOLD, &diff.summary);
    screen.0
}

fn change(screen: &mut Screen, change: &Change) {
    let (sign, style) = match change.action {
        Action::Added => ('+', GREEN),
        Action::Removed => ('-', RED),
        Action::Changed => ('~', YELLOW),
    };
    let definition = if change.definition.is_empty() { String::new() } else { format!(": {}", change.definition) };
    screen.line(style, &format!("  {sign} {} {}{definition}", change.object.noun(), change.full_name()));
    change.contents.iter().for_each(|line| screen.line(DIM, &format!("      {line}")));
    for field in &change.fields {
        let [from, to] = field.excerpt().map(|value| value.unwrap_or_else(|| "(none)".into()));
        screen.line(PLAIN, &format!("      {}: {from} → {to}", field.field.replace('_', " ")));
    }
    if let Some(why) = &change.breaking {
        screen.line(PLAIN, &format!("      {}{why}", if change.accepted { "Accepted in .laranex.yml. " } else { "" }));
    }
    if !change.used_by.is_empty() {
        screen.line(PLAIN, &format!("      Still used by {}", change.used_by.join(", ")));
    }
}
