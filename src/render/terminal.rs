//! Text for a terminal. Styles are always written; the stream takes them out where they are not wanted.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::query::Warning;
use crate::text::printable;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default();

/// One very long cell must not push all the other rows apart.
const WIDEST_COLUMN: usize = 64;

/// Every piece of text goes in through here, so that none of it can act on the terminal.
#[derive(Default)]
pub(super) struct Screen {
    text: String,
}

impl Screen {
    pub(super) fn into_text(self) -> String {
        self.text
    }

    pub(super) fn line(&mut self, style: Style, text: &str) {
        self.text += &format!("{style}{}{style:#}\n", printable(text));
    }

    pub(super) fn heading(&mut self, text: &str) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.line(BOLD, text);
    }

    pub(super) fn warnings(&mut self, warnings: &[Warning]) {
        self.text.extend((!warnings.is_empty()).then_some('\n'));
        for Warning { file, line, message, .. } in warnings {
            let place = file.iter().cloned().chain(line.map(|line| line.to_string())).join(":");
            self.line(YELLOW, &format!("warning: {place}: {message}"));
        }
    }

    /// One item a line, under a heading. No items, no heading.
    pub(super) fn list(&mut self, heading: &str, items: &[String]) {
        self.table(heading, items.iter().map(|item| [item.clone()]));
    }

    /// Rows under a heading. No rows, no heading.
    pub(super) fn table<const N: usize>(&mut self, heading: &str, rows: impl IntoIterator<Item = [String; N]>) {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_some() {
            self.heading(heading);
            self.rows(rows);
        }
    }

    /// Rows in aligned columns. A column that is empty in every row takes no room.
    pub(super) fn rows<const N: usize>(&mut self, rows: impl IntoIterator<Item = [String; N]>) {
        let rows: Vec<[String; N]> = rows.into_iter().map(|row| row.map(|cell| printable(&cell).into())).collect();
        let width_of = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST_COLUMN);
        let widths: [usize; N] = std::array::from_fn(width_of);
        for row in &rows {
            let mut line = String::new();
            for (cell, width) in row.iter().zip(widths).filter(|(_, width)| *width > 0) {
                line += &format!("  {cell}{}", " ".repeat(width.saturating_sub(cell.width())));
            }
            self.text.extend([line.trim_end(), "\n"]);
        }
    }
}

/// The parts that are there, with commas between.
pub(super) fn listed(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().join(", ")
}

pub(super) fn flag(holds: bool, word: &str) -> Option<String> {
    holds.then(|| word.into())
}

pub(super) fn labelled(label: &str, value: Option<impl std::fmt::Display>) -> Option<String> {
    value.map(|value| format!("{label} {value}"))
}

/// Nothing if there are no names.
pub(super) fn labelled_names(label: &str, names: &[String]) -> Option<String> {
    labelled(label, (!names.is_empty()).then(|| names.join(", ")))
}
