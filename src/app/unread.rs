//! A file that would have told us something, and why it did not.

#[derive(Debug, Clone)]
pub(crate) struct Unread {
    pub file: String,
    pub line: u32,
    pub message: String,
    /// It is a setting or an inflection, by which any model may have another table.
    pub affects_table_names: bool,
}
