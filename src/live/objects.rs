//! What the names in a statement stand for, as the database itself says.

use crate::text::{casefold, words};

use serde::Deserialize;

#[derive(Default, Deserialize)]
pub(super) struct Objects {
    pub relations: Vec<Relation>,
    /// PostgreSQL's, and MySQL's stored ones.
    pub functions: Vec<Function>,
}

/// A table or a view.
#[derive(Default, Deserialize)]
pub(super) struct Relation {
    /// Only in PostgreSQL.
    pub schema: Option<String>,
    pub name: String,
    /// The name alone means this one.
    pub is_in_path: bool,
    /// It describes the database.
    pub is_catalog: bool,
    /// What it gives depends on the role that asks.
    pub depends_on_role: bool,
    /// Of a view. Empty if the user may not see it.
    pub query: Option<String>,
    /// The statement that made the SQLite virtual table which it is, or which keeps its data in it, and those
    /// of the virtual tables that that one names.
    pub module: Option<String>,
    pub columns: Vec<Column>,
    /// Its heirs and partitions may compute a column in a way of their own, also from one that only they have.
    pub columns_of_heirs: Vec<Column>,
    /// The tables that share its rows: those that it inherits from, and its heirs and partitions.
    pub relatives: Vec<Relative>,
}

#[derive(Default, Deserialize)]
pub(super) struct Column {
    pub name: String,
    /// `*` leaves it out.
    pub is_invisible: bool,
    /// What a generated column is computed from.
    pub expression: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Relative {
    pub schema: String,
    pub name: String,
}

/// One overload.
#[derive(Default, Deserialize)]
pub(super) struct Function {
    pub name: String,
    pub is_volatile: bool,
    /// PostgreSQL then also calls it for `value.name`.
    pub takes_one_argument: bool,
    /// Of one in SQL or PL/pgSQL that is not the server's own, and for an aggregate, the functions that it calls.
    pub body: Option<String>,
    /// It is the app's own, in a language that we do not read.
    pub is_opaque: bool,
}

impl Relation {
    /// All that its modules may mean as a table or a column.
    pub(in crate::live) fn module_words(&self) -> impl Iterator<Item = &str> {
        let all = self.module.iter().flat_map(|module| words(module));
        all.filter(|word| !matches!(&*casefold(word), "tokenize" | "tokenchars"))
    }
}
