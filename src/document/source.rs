//! A place in one of the app's files.

use std::num::NonZeroU32;
use std::sync::Arc;

entities! {
    #[derive(Eq, PartialOrd, Ord)]
    struct Source {
        file: Arc<str>,
        line: Option<NonZeroU32>,
    }
}

impl Source {
    /// Line 0 stands for the whole file.
    pub(crate) fn new(file: impl Into<Arc<str>>, line: u32) -> Self {
        Self { file: file.into(), line: NonZeroU32::new(line) }
    }
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.file),
            None => f.write_str(&self.file),
        }
    }
}
