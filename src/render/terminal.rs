//! Text for a terminal. Styles are always written; the stream takes them out where they are not wanted.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::Width;
use super::width::longest_word;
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

/// With less room than this beside the other cells, a long cell goes under them.
const NARROWEST_COLUMN: usize = 36;
/// How much deeper than its start a line goes on.
const CONTINUED: usize = 4;
/// In percent.
const MOST_CELLS: usize = 85;
const GAP: &str = "  ";

/// Every piece of text goes in through here, so that none of it can act on the terminal.
pub(super) struct Screen {
    text: String,
    width: Width,
}

impl Screen {
    pub(super) fn new(width: Width) -> Self {
        Self { text: String::new(), width }
    }

    pub(super) fn into_text(self) -> String {
        self.text
    }

    pub(super) fn has_room_for(&self, columns: usize) -> bool {
        columns <= self.width.columns()
    }

    fn push(&mut self, style: Style, lines: impl IntoIterator<Item = String>) {
        for line in lines {
            self.text += &format!("{style}{}{style:#}\n", inert_in_logs(line));
        }
    }

    /// What is too long goes on, a little deeper.
    pub(super) fn line(&mut self, style: Style, text: &str) {
        let text = printable(text);
        let (lead, words) = text.split_at(text.len() - text.trim_start_matches(' ').len());
        self.push(style, self.width.wrap(lead, words, lead.len() + GAP.len()));
    }

    /// Sentences, all of whose lines start after `indent` spaces.
    pub(super) fn paragraph(&mut self, style: Style, indent: usize, text: &str) {
        self.push(style, self.width.wrap(&" ".repeat(indent), &printable(text), indent));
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
        let width_of = |column: usize, share: usize| {
            let in_order: Vec<usize> =
                rows.iter().map(|row| row[column].width()).filter(|width| *width > 0).sorted().collect();
            in_order.get(in_order.len().saturating_sub(1) * share / 100).map_or(0, |width| WIDEST_COLUMN.min(*width))
        };
        let mut widths: [usize; N] = std::array::from_fn(|column| width_of(column, 100));
        if !self.has_room_for(widths.iter().map(|width| width + GAP.len()).sum()) {
            // A few long cells then stand out of line, so that most rows stay whole.
            widths = std::array::from_fn(|column| width_of(column, MOST_CELLS).min(self.width.columns() * 2 / 5));
        }
        for row in &rows {
            self.row(row.iter().zip(widths).filter(|(_, width)| *width > 0));
        }
    }

    /// From the first cell that does not fit, the rest of the row is wrapped: in its column, or else under the row.
    fn row<'c>(&mut self, mut cells: impl Iterator<Item = (&'c String, usize)>) {
        let mut line = String::from(GAP);
        while let Some((cell, width)) = cells.next() {
            let start = line.width();
            if !cell.is_empty() && !self.has_room_for(start + cell.width()) {
                let rest = std::iter::once(cell).chain(cells.map(|(cell, _)| cell)).filter(|own| !own.is_empty());
                return self.wrap_rest_of_row(&line, &rest.into_iter().join(GAP));
            }
            line += &format!("{cell}{}{GAP}", " ".repeat(width.saturating_sub(cell.width())));
        }
        self.push(PLAIN, [line.trim_end().into()]);
    }

    fn wrap_rest_of_row(&mut self, start: &str, rest: &str) {
        let deeper = GAP.len() + CONTINUED;
        if start == GAP {
            self.push(PLAIN, self.width.wrap(start, rest, deeper));
        } else if self.has_room_for(start.width() + longest_word(rest).max(NARROWEST_COLUMN)) {
            self.push(PLAIN, self.width.wrap(start, rest, start.width()));
        } else {
            self.push(PLAIN, [start.trim_end().into()]);
            self.push(PLAIN, self.width.wrap(&" ".repeat(deeper), rest, deeper));
        }
    }
}

/// GitHub Actions obeys a line of its log that starts with `::`, or that holds `##[`.
pub(super) fn inert_in_logs(mut line: String) -> String {
    if line.trim_start().starts_with("::") {
        line = line.replacen("::", "\\::", 1);
    }
    if line.contains("##[") { line.replace("##[", "##\\[") } else { line }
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

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;

    #[test]
    fn a_long_cell_is_wrapped_in_its_column_or_under_its_row() {
        let mut screen = Screen::new(Width::of(50));
        let notes = "one, two, three, four, five, six, seven, eight, nine";
        screen.rows([["other", "short"], ["state", notes]].map(|row| row.map(String::from)));
        screen.rows([["a_name_of_some_length", "a_type", notes].map(String::from)]);
        assert_snapshot!(screen.into_text(), @"
        other  short
        state  one, two, three, four, five, six, seven,
               eight, nine
        a_name_of_some_length  a_type
            one, two, three, four, five, six, seven,
            eight, nine
        ");
    }

    #[test]
    fn no_line_is_a_workflow_command() {
        let mut screen = Screen::new(Width::UNLIMITED);
        screen.line(PLAIN, "  ::error::a");
        screen.rows([["::error::b ##[error]c".into()]]);
        assert_eq!(screen.into_text(), "  \\::error::a\n  \\::error::b ##\\[error]c\n");
    }
}
