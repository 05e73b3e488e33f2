//! Where a part of a schema is written.

#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    /// The migration that makes it. Nothing for the dump.
    pub file: Option<&'a str>,
    pub line: u32,
}
