//! Text for a terminal. Styles are always written; the stream takes them out where they are not wanted.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::text::printable;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default();

/// Every piece of text goes in through here, so that none of it can act on the terminal.
#[derive(Default)]
pub(super) struct Screen(pub String);

impl Screen {
    pub(super) fn line(&mut self, style: Style, text: &str) {
        self.0 += &format!("{style}{}{style:#}\n", printable(text));
    }

    pub(super) fn into_text(self) -> String {
        self.0
    }

    /// One item a line, under a heading. No items, no heading.
    pub(super) fn list(&mut self, heading: &str, items: &[String]) {
        self.table(heading, items.iter().map(|item| [item.clone()]));
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.0 += if self.0.is_empty() { "" } else { "\n" };
        self.line(BOLD, text);
    }

    /// Rows in aligned columns, under a heading unless that is empty. No rows, no heading.
    pub(super) fn table<const N: usize>(&mut self, heading: &str, rows: impl IntoIterator<Item = [String; N]>) {
        /// One very long cell must not push all the other rows apart.
        const WIDEST: usize = 64;
        let rows: Vec<[String; N]> =
            rows.into_iter().map(|row| row.map(|cell| printable(&cell).into_owned())).collect();
        if !rows.is_empty() && !heading.is_empty() {
            self.heading(heading);
        }
        let widths: [usize; N] =
            std::array::from_fn(|at| rows.iter().map(|row| row[at].width().min(WIDEST)).max().unwrap_or(0));
        for row in &rows {
            let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
            let line: String = cells
                .flat_map(|(cell, width)| ["  ".into(), cell.clone(), " ".repeat(width.saturating_sub(cell.width()))])
                .collect();
            self.0.extend([line.trim_end(), "\n"]);
        }
    }
}

/// The parts that are there, with commas between.
pub(super) fn listed(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(super) fn flag(holds: bool, word: &str) -> Option<String> {
    holds.then(|| word.into())
}

pub(super) fn labelled(label: &str, value: Option<impl std::fmt::Display>) -> Option<String> {
    value.map(|value| format!("{label} {value}"))
}
