//! What every driver does. Dropping one closes its connection, and stops what that still runs.

use crate::live::guard::Checked;
use crate::live::objects::Objects;
use crate::live::problem::Result;
use crate::live::rows::Rows;
use crate::live::structure::Structure;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::live) enum Access {
    /// The server refuses every write, and nothing is ever committed.
    Read,
    Write,
}

pub(in crate::live) trait Driver {
    /// The names are as the dialect compares them.
    fn look_up(&mut self, names: &[String]) -> Result<Objects>;

    fn read(&mut self, query: &Checked, rows: &mut Rows) -> Result<()>;

    /// The estimated one.
    fn plan(&mut self, query: &Checked, rows: &mut Rows) -> Result<()>;

    /// Gives the number of rows that were changed.
    fn write(&mut self, sql: &str) -> Result<u64>;

    /// `versions` is the name of the app's `schema_migrations`, which need not exist.
    fn structure(&mut self, versions: &str) -> Result<Structure>;
}
