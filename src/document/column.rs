//! A column, with its default.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Drift, Extensions, Provenance, rails};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DefaultKind {
    Literal,
    Expression,
    Sequence,
    Identity,
    Raw,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OrmDefaultKind {
    Scalar,
    Callable,
    Sequence,
    Expression,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Storage {
    Stored,
    Virtual,
}

entities! {
    struct Column {
        auto_increment: Option<bool>,
        collation: Option<String>,
        comment: Option<String>,
        default: Option<DefaultValue>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        r#enum: Option<Box<Enum>>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Column>,
        generated: Option<Box<Generated>>,
        name: String,
        note: Option<Box<str>>,
        nullable: bool,
        orm_default: Option<Box<OrmDefault>>,
        provenance: Provenance,
        timezone: Option<bool>,
        r#type: String,
        type_name: Option<String>,
    }

    struct DefaultValue {
        kind: DefaultKind,
        value: String,
    }

    struct OrmDefault {
        kind: OrmDefaultKind,
        value: String,
    }

    struct Enum {
        name: Option<String>,
        values: Vec<String>,
    }

    struct Generated {
        expression: String,
        kind: Option<Storage>,
    }
}

impl Column {
    pub(crate) fn rails(&self) -> &rails::Column {
        &self.extensions.rails
    }

    /// The name of its type, if that is a named enum.
    pub(crate) fn enum_name(&self) -> Option<&str> {
        self.r#enum.as_ref()?.name.as_deref()
    }

    /// Whether an insert must give it a value.
    pub(crate) fn is_required(&self) -> bool {
        !self.nullable && !self.fills_itself()
    }

    /// Whether the database gives it a value when an insert does not.
    pub(crate) fn fills_itself(&self) -> bool {
        self.default.is_some() || self.generated.is_some() || self.is_numbered()
    }

    /// Whether the database numbers it, by whatever means.
    pub(crate) fn is_numbered(&self) -> bool {
        match &self.default {
            Some(default) => matches!(default.kind, DefaultKind::Identity | DefaultKind::Sequence),
            None => self.auto_increment == Some(true),
        }
    }
}
