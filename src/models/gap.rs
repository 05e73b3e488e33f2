//! What a model's source leaves to run time, or cannot say at all.

use std::fmt;

use super::association::Macro;
use crate::document::{Severity, Source};
use crate::error::Error;
use crate::limits::{EVALUATION_DEPTH, EVALUATION_STEPS};
use crate::ruby::FullName;

pub(super) struct Gap {
    pub cause: Cause,
    pub source: Option<Source>,
}

pub(super) enum Cause {
    SyntaxError,
    UnreadableFile(Error),
    ClassPassesLimit { class: FullName },
    FilePassesLimit,
    UnknownSuperclass { class: FullName, superclass: String },
    UnknownModule,
    UnknownMacro { name: String },
    UnknownAssociationName { class: FullName, kind: Macro },
    UnknownEnum { class: FullName, name: Option<String> },
    UnknownIgnoredColumns { class: FullName },
}

impl Cause {
    pub(super) fn class(&self) -> Option<&FullName> {
        match self {
            Self::ClassPassesLimit { class }
            | Self::UnknownSuperclass { class, .. }
            | Self::UnknownAssociationName { class, .. }
            | Self::UnknownEnum { class, .. }
            | Self::UnknownIgnoredColumns { class } => Some(class),
            _ => None,
        }
    }

    pub(super) fn is_broken_file(&self) -> bool {
        matches!(self, Self::SyntaxError | Self::UnreadableFile(_))
    }

    /// Otherwise it may hide a model, or something else about one.
    pub(super) fn hides_only_associations(&self) -> bool {
        matches!(
            self,
            Self::FilePassesLimit
                | Self::UnknownModule
                | Self::UnknownMacro { .. }
                | Self::UnknownAssociationName { .. }
        )
    }

    /// What may well hide nothing is only for information.
    pub(super) fn severity(&self) -> Severity {
        match self {
            Self::FilePassesLimit | Self::UnknownModule | Self::UnknownMacro { .. } => Severity::Info,
            _ => Severity::Warning,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let passes_limit = format_args!(
            "passes the limit of {EVALUATION_DEPTH} levels or {EVALUATION_STEPS} steps, and is not read in full"
        );
        match self {
            Self::SyntaxError => write!(f, "A model file has a syntax error, so some of it may be missing."),
            Self::UnreadableFile(error) => write!(f, "A model file {error}."),
            Self::ClassPassesLimit { class } => write!(f, "{class} {passes_limit}."),
            Self::FilePassesLimit => write!(f, "A file that may add to models {passes_limit}."),
            Self::UnknownSuperclass { class, superclass } => {
                write!(f, "{class} inherits from {superclass}, which is not in the repository, so it is not read.")
            }
            Self::UnknownModule => {
                write!(f, "A module that is only known at run time is mixed in, and may add associations.")
            }
            Self::UnknownMacro { name } => {
                write!(f, "`{name}` is a macro that is not known, and may add associations.")
            }
            Self::UnknownAssociationName { class, kind } => {
                write!(f, "{class} has a {kind} whose name is only known at run time.")
            }
            Self::UnknownEnum { class, name: Some(name) } => {
                write!(f, "The values of {class}'s enum {name} are only known at run time.")
            }
            Self::UnknownEnum { class, name: None } => {
                write!(f, "The values of {class}'s enum are only known at run time.")
            }
            Self::UnknownIgnoredColumns { class } => {
                write!(f, "The ignored_columns of {class} are only known at run time.")
            }
        }
    }
}
