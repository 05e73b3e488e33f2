//! A change reaches rows in more ways than a query does, so every table that it names counts as one of its sources.

use itertools::Itertools;

use super::check::Guard;
use super::relations::Seen;
use crate::sql::statement::{Change, Outline, Source, Statement};

/// What `RETURNING`, a rule and a trigger call a row before and after its change.
const VERSIONS_OF_A_ROW: [&str; 2] = ["old", "new"];

impl<'a> Guard<'a> {
    /// The names by which a change may reach a row with hidden columns, beyond the sources of its outline.
    pub(super) fn implied_sources(
        &self,
        statement: &Statement,
        outline: &Outline,
        change: Change,
    ) -> Vec<(Source, Seen<'a>)> {
        let (findings, mut implied) = (self.findings, Vec::new());
        let has_versions = change == Change::Schema || statement.has_word("returning");
        let named = statement.names().into_iter().unique().flat_map(|name| findings.relations(name));
        for table in named.filter(|table| self.seen(table).has_hidden()) {
            let is_source = outline.sources.iter().any(|source| source.name() == Some(&table.name));
            let own_name = (!is_source).then_some(&*table.name);
            for handle in own_name.into_iter().chain(VERSIONS_OF_A_ROW.into_iter().filter(|_| has_versions)) {
                implied.push((Source::implied(&table.name, handle), self.seen(table)));
            }
        }
        implied
    }
}
