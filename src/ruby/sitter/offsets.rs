//! Where the text that tree-sitter is shown stands in its file.

use crate::ruby::tree::Span;
use crate::text::narrow;

/// From this byte of the shown text on, so many of the file's bytes are not shown before it.
struct Shift {
    from: usize,
    by: usize,
}

#[derive(Default)]
pub(super) struct Offsets {
    start: usize,
    shifts: Vec<Shift>,
}

impl Offsets {
    pub(super) fn starting_at(start: usize) -> Self {
        Self { start, shifts: Vec::new() }
    }

    /// Notes that some bytes are left out at a place in the shown text, which is after all earlier such places.
    /// What ends there is taken to end after them.
    pub(super) fn leave_out(&mut self, at: usize, length: usize) {
        let before = self.shifts.last().map_or(0, |shift| shift.by);
        self.shifts.push(Shift { from: at, by: before + length });
    }

    pub(super) fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.in_file(start), end: self.in_file(end) }
    }

    fn in_file(&self, at: usize) -> u32 {
        let passed = &self.shifts[..self.shifts.partition_point(|shift| shift.from <= at)];
        narrow(self.start + at + passed.last().map_or(0, |shift| shift.by))
    }
}
