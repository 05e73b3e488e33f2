//! The answer of `rails_impact`.

use crate::code::{InTests, Use};
use crate::document::{Certainty, Source};
use crate::query::bounds::Omitted;
use crate::text::clip;

answers! {
    struct Impact {
        table: String,
        note: &'static str,
        ?
        column: Option<String>,
        at: Option<String>,
        foreign_keys: Vec<Dependent>,
        cascades: Vec<Dependent>,
        associations: Vec<Dependent>,
        models: Vec<Dependent>,
        enums: Vec<Dependent>,
        indexes: Vec<Dependent>,
        constraints: Vec<Dependent>,
        generated_columns: Vec<Dependent>,
        views: Vec<Dependent>,
        triggers: Vec<Dependent>,
        functions: Vec<Dependent>,
        others: Vec<Dependent>,
        code: Vec<Use>,
        ruled_out: Option<usize>,
        undecided: usize,
        unread: Vec<String>,
        in_tests: InTests,
        warning: Option<String>,
        omitted: Omitted,
    }

    struct Dependent {
        name: String,
        ?
        how: String,
        at: Option<String>,
        likely: bool,
    }
}

impl Dependent {
    pub(super) fn new(name: impl Into<String>, how: impl Into<String>, at: Option<Source>) -> Self {
        Self { name: name.into(), how: clip(&how.into(), 300), at: at.map(|at| at.to_string()), likely: false }
    }

    pub(super) fn with_certainty(self, certainty: Certainty) -> Self {
        Self { likely: certainty == Certainty::Likely, ..self }
    }
}

impl Impact {
    /// Each list, with its key.
    pub(crate) fn lists(&mut self) -> [(&'static str, &mut Vec<Dependent>); 12] {
        [
            ("foreign_keys", &mut self.foreign_keys),
            ("cascades", &mut self.cascades),
            ("associations", &mut self.associations),
            ("models", &mut self.models),
            ("enums", &mut self.enums),
            ("indexes", &mut self.indexes),
            ("constraints", &mut self.constraints),
            ("generated_columns", &mut self.generated_columns),
            ("views", &mut self.views),
            ("triggers", &mut self.triggers),
            ("functions", &mut self.functions),
            ("others", &mut self.others),
        ]
    }
}
