//! The result of a search.

use serde::Serialize;

use crate::document::is_default;

/// The lines of one file that use something.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct Use {
    pub file: String,
    #[serde(skip_serializing_if = "is_default")]
    pub certain: Vec<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub likely: Vec<u32>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Found {
    /// The files with a certain use first.
    pub uses: Vec<Use>,
    /// One of them surely names it, in a query or where one can take it.
    pub is_in_query: bool,
    /// Lines that hold the name, which there belongs to something else.
    pub ruled_out: usize,
    /// Lines that hold the name, with nothing to tell whose it is.
    pub undecided: usize,
    /// The files that could not be read.
    pub unread: Vec<String>,
}

impl Use {
    pub(crate) fn line_count(&self) -> usize {
        self.certain.len() + self.likely.len()
    }
}

impl Found {
    /// Whether no line can be a use.
    pub(crate) fn is_nothing(&self) -> bool {
        self.uses.is_empty() && self.undecided == 0 && self.unread.is_empty()
    }
}
