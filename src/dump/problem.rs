//! Something in a dump that could not be read, and what is lost with it.

use crate::document::{DiagnosticKind, Feature, Severity};
use crate::sql::Name;

pub(super) const CUT_OFF: &str = "The dump stops before its end. Run `bin/rails db:schema:dump`";

/// Which features a problem leaves short.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Loss {
    Anything,
    Type,
    Default,
    Comment,
    Index,
    ForeignKey,
    Constraint,
}

impl Loss {
    pub(super) fn includes(self, feature: Feature) -> bool {
        use Feature as F;
        match self {
            Self::Anything => !matches!(feature, F::Models | F::Relationships),
            Self::Type => feature == F::ColumnTypes,
            Self::Default => feature == F::Defaults,
            Self::Comment => feature == F::Comments,
            Self::Index => {
                matches!(feature, F::Indexes | F::IndexExpressions | F::IndexPredicates | F::IncludedColumns)
            }
            Self::ForeignKey => matches!(feature, F::ForeignKeys | F::ReferentialActions),
            Self::Constraint => matches!(feature, F::PrimaryKeys | F::UniqueConstraints | F::CheckConstraints),
        }
    }
}

#[derive(Debug)]
pub(super) struct Problem {
    pub kind: DiagnosticKind,
    pub severity: Severity,
    pub line: u32,
    pub loss: Loss,
    pub table: Option<Name>,
    /// Without a full stop.
    pub message: String,
    /// The statement was read, and names something that the dump does not have.
    pub dangling: bool,
}

/// Text pasted from a web page can hold spaces that no parser takes and no editor shows.
pub(super) fn name_invisible_causes(problems: &mut [Problem], text: &str) {
    if problems.is_empty() || !text.contains('\u{a0}') {
        return;
    }
    let lines: Vec<&str> = text.lines().collect();
    for problem in problems {
        if lines.get((problem.line as usize).saturating_sub(1)).is_some_and(|line| line.contains('\u{a0}')) {
            problem.message += ". The line has a no-break space (U+00A0)";
        }
    }
}

impl Problem {
    pub(super) fn new(line: u32, loss: Loss, message: impl Into<String>) -> Self {
        let (kind, severity) = (DiagnosticKind::UnsupportedMetadata, Severity::Warning);
        Self { kind, severity, line, loss, table: None, message: message.into(), dangling: false }
    }

    pub(super) fn dangling(line: u32, loss: Loss, message: String) -> Self {
        Self { dangling: true, ..Self::new(line, loss, message) }
    }

    /// The file is not whole.
    pub(super) fn damage(line: u32, message: impl Into<String>) -> Self {
        Self {
            kind: DiagnosticKind::DamagedDump,
            severity: Severity::Error,
            ..Self::new(line, Loss::Anything, message)
        }
    }

    pub(super) fn on(self, table: Option<&Name>) -> Self {
        Self { table: table.cloned(), ..self }
    }
}
