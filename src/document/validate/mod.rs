//! The contract's rules beyond the shape: ids are unique, and every reference resolves.

/// Fails with the message unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            $crate::error::bail!($($message)*);
        }
    };
}

mod known;
mod models;
mod reports;
mod tables;

use super::Document;
use crate::error::Result;

impl Document {
    /// The first rule that the document breaks.
    pub(crate) fn validate(&self) -> Result<()> {
        let known = known::Known::of(self)?;
        tables::check(&known)?;
        models::check(&known)?;
        reports::check(&known)
    }
}
