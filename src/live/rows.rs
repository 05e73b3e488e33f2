//! The rows of an answer, taken one at a time up to the limits.

use std::ops::ControlFlow;

use serde_json::Value;

use crate::document::compact;
use crate::limits::{ANSWER_BYTES, VALUE_CHARS};
use crate::text::clip;

/// Left for the keys and the note of an answer.
const FRAME_BYTES: usize = 1_000;
/// JSON's readers round an integer above this.
const EXACT_INTEGERS: u64 = 1 << 53;

#[derive(Default)]
pub(crate) struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    /// Why more rows are not given.
    pub cut: Option<Cut>,
    pub has_cut_values: bool,
    /// Some columns give a mark in place of their values.
    pub has_masks: bool,
    pub limit: usize,
    bytes: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cut {
    AtRows,
    AtBytes,
}

/// One value, as a server writes it.
pub(super) enum Cell<'a> {
    Null,
    Bool(bool),
    /// An integer or a float. A decimal is text, so that it keeps its digits.
    Number(&'a str),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
}

impl Rows {
    pub(super) fn up_to(limit: usize) -> Self {
        Self { limit, bytes: FRAME_BYTES, ..Self::default() }
    }

    pub(super) fn set_columns(&mut self, names: impl Iterator<Item = impl Into<String>>) {
        self.columns = names.map(Into::into).collect();
        self.bytes = FRAME_BYTES + compact(&self.columns).len();
    }

    /// Breaks at the first row that does not fit, which only shows that there are more.
    pub(super) fn push<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>) -> ControlFlow<()> {
        if self.rows.len() == self.limit {
            self.cut = Some(Cut::AtRows);
            return ControlFlow::Break(());
        }
        let row: Vec<Value> = cells.map(|cell| self.value(&cell)).collect();
        self.bytes += compact(&row).len() + 1;
        if self.bytes > ANSWER_BYTES {
            self.cut = Some(Cut::AtBytes);
            return ControlFlow::Break(());
        }
        self.rows.push(row);
        ControlFlow::Continue(())
    }

    fn value(&mut self, cell: &Cell) -> Value {
        // No character is longer than four bytes.
        let start_of = |bytes: &[u8]| bytes[..bytes.len().min(4 * (VALUE_CHARS + 1))].to_vec();
        let text = match *cell {
            Cell::Null => return Value::Null,
            Cell::Bool(flag) => return flag.into(),
            Cell::Number(digits) => return number(digits).unwrap_or_else(|| digits.into()),
            Cell::Text(bytes) => String::from_utf8_lossy(&start_of(bytes)).into_owned(),
            Cell::Bytes(bytes) => format!("\\x{}", hex::encode(start_of(bytes))),
        };
        let shown = clip(&text, VALUE_CHARS);
        self.has_cut_values |= shown != text;
        shown.into()
    }
}

fn number(digits: &str) -> Option<Value> {
    match digits.parse::<i128>() {
        Ok(integer) => i64::try_from(integer).ok().filter(|own| own.unsigned_abs() <= EXACT_INTEGERS).map(Into::into),
        Err(_) => serde_json::Number::from_f64(digits.parse().ok()?).map(Into::into),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_number_that_json_would_change_stays_text() {
        let mut rows = Rows::up_to(1);
        let _ = rows.push(["7", "-1.5", "9007199254740993", "NaN"].map(Cell::Number).into_iter());
        assert_eq!(json!(rows.rows), json!([[7, -1.5, "9007199254740993", "NaN"]]));
    }

    #[test]
    fn a_value_is_cut_by_its_characters() {
        let mut rows = Rows::up_to(2);
        let _ = rows.push([Cell::Text("😀".repeat(VALUE_CHARS).as_bytes())].into_iter());
        assert!(!rows.has_cut_values);
        let _ = rows.push([Cell::Text("😀".repeat(VALUE_CHARS + 1).as_bytes())].into_iter());
        assert!(rows.has_cut_values && rows.rows[1][0] == "😀".repeat(VALUE_CHARS - 1) + "…");
    }
}
