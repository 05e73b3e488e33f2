//! Diagnostics: what could not be read, and advice.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr, VariantNames};

use super::{Certainty, Connection, DiagnosticKind, Extensions, Source, Table, digest, rails};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumIter, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(crate) enum Category {
    Extraction,
    Inspection,
    Reconciliation,
    Drift,
    Lint,
}

/// The gravest first.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(crate) enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase", const_into_str)]
pub(crate) enum SubjectType {
    Document,
    Connection,
    Table,
    Column,
    Index,
    ForeignKey,
    Constraint,
    Model,
    Relationship,
    Link,
    Comparison,
    Migration,
    InferredAssociation,
}

entities! {
    struct Diagnostic {
        category: Category,
        certainty: Certainty,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Diagnostic>,
        id: String,
        kind: DiagnosticKind,
        /// Part of the id, so it names no line.
        message: String,
        severity: Severity,
        subject: Subject,
    }

    struct Subject {
        columns: Option<Vec<String>>,
        id: Option<String>,
        label: Option<String>,
        r#type: SubjectType,
    }
}

impl Subject {
    pub(crate) fn new(r#type: SubjectType, id: &str, label: &str) -> Self {
        Self { columns: None, id: Some(id.into()), label: Some(label.into()), r#type }
    }

    pub(crate) fn document() -> Self {
        Self { columns: None, id: None, label: None, r#type: SubjectType::Document }
    }

    pub(crate) fn connection(connection: &Connection) -> Self {
        Self::new(SubjectType::Connection, &connection.id, &connection.name)
    }

    pub(crate) fn table(table: &Table) -> Self {
        Self::new(SubjectType::Table, &table.id, &table.name)
    }

    pub(crate) fn columns(table: &Table, columns: &[String]) -> Self {
        let label = format!("{}.{}", table.name, columns.join(", "));
        Self { columns: Some(columns.to_vec()), ..Self::new(SubjectType::Column, &table.id, &label) }
    }

    pub(crate) fn model(class_name: &str) -> Self {
        Self::new(SubjectType::Model, class_name, class_name)
    }

    pub(crate) fn relationship(id: &str) -> Self {
        Self::new(SubjectType::Relationship, id, id)
    }

    /// Whether it is a table or something in one.
    pub(crate) fn is_in_table(&self) -> bool {
        use SubjectType::{Column, Constraint, ForeignKey, Index, Table};
        matches!(self.r#type, Table | Column | Index | ForeignKey | Constraint)
    }
}

impl Diagnostic {
    /// A certain warning, until `severity` or `certainty` says otherwise.
    pub(crate) fn new(category: Category, kind: DiagnosticKind, subject: Subject, message: String) -> Self {
        let mut diagnostic = Self {
            category,
            certainty: Certainty::Certain,
            extensions: Extensions::default(),
            id: String::new(),
            kind,
            message,
            severity: Severity::Warning,
            subject,
        };
        diagnostic.id = diagnostic.expected_id();
        diagnostic
    }

    pub(crate) fn extraction(kind: DiagnosticKind, subject: Subject, message: String) -> Self {
        Self::new(Category::Extraction, kind, subject, message)
    }

    pub(crate) fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn certainty(self, certainty: Certainty) -> Self {
        Self { certainty, ..self }
    }

    pub(crate) fn at(mut self, location: Option<Source>) -> Self {
        self.extensions.rails.locations.extend(location);
        self
    }

    pub(crate) fn fix(mut self, fix: Option<String>) -> Self {
        self.extensions.rails.fix = fix;
        self
    }

    pub(crate) fn rails(&self) -> &rails::Diagnostic {
        &self.extensions.rails
    }

    /// For the formats that have one place for text.
    pub(crate) fn message_with_fix(&self) -> String {
        self.rails().fix.as_ref().map_or_else(|| self.message.clone(), |fix| format!("{}\nFix: {fix}", self.message))
    }

    /// Whether it is about something that could not be read, rather than advice.
    pub(crate) fn is_unread(&self) -> bool {
        self.category == Category::Extraction
    }

    /// Whether it says that a dump is not whole.
    pub(crate) fn is_damage(&self) -> bool {
        self.is_unread() && self.severity == Severity::Error
    }

    fn sort_key(&self) -> impl Ord {
        let Self { category, kind, subject, message, id, .. } = self;
        let subject_id = subject.id.as_deref().unwrap_or_default();
        (category.into_str(), kind.as_ref(), subject.r#type.into_str(), subject_id, message, id)
    }

    pub(super) fn expected_id(&self) -> String {
        let Subject { columns, id, r#type, .. } = &self.subject;
        digest("n", &("diagnostic", &self.kind, r#type, id, columns, &self.message))
    }
}

/// Sorts them as the contract says, and makes one of those with equal ids, with all their locations.
pub(super) fn put_in_order(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.sort_by(|a, b| a.sort_key().cmp(&b.sort_key()));
    diagnostics.dedup_by(|later, kept| {
        let is_same = later.id == kept.id;
        if is_same {
            kept.extensions.rails.locations.append(&mut later.extensions.rails.locations);
        }
        is_same
    });
    for diagnostic in diagnostics {
        diagnostic.extensions.rails.locations.sort();
        diagnostic.extensions.rails.locations.dedup();
    }
}
