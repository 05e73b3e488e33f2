//! Where something is written.

use std::sync::Arc;

use crate::document::Source;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Position {
    /// From the app's root.
    pub file: Arc<str>,
    pub line: u32,
}

impl Position {
    pub(crate) fn start_of(file: &str) -> Self {
        Self { file: file.into(), line: 1 }
    }

    /// Another line of the same file.
    pub(crate) fn on_line(&self, line: u32) -> Self {
        Self { file: self.file.clone(), line }
    }

    /// Its file, unless that is the dump.
    pub(super) fn file_beside(&self, dump: &str) -> Option<Arc<str>> {
        (*self.file != *dump).then(|| self.file.clone())
    }

    pub(crate) fn source(&self) -> Source {
        Source::new(self.file.clone(), self.line)
    }
}

#[derive(Clone)]
pub(super) struct Located<T> {
    pub at: Position,
    pub item: T,
}
