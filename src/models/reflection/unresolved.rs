//! Why an association cannot be resolved.

use std::fmt;

use crate::ruby::FullName;

pub(in crate::models) type Resolved<T> = Result<T, Unresolved>;

/// Each is worded as the end of a sentence.
pub(in crate::models) enum Unresolved {
    UnknownOptions,
    UnknownOption(&'static str),
    /// Of a class: `primary key`, `model_name` or `query_constraints`.
    UnknownSetting {
        class: FullName,
        setting: &'static str,
    },
    NoModel(String),
    AbstractClass(FullName),
    NoPrimaryKey(FullName),
    UnusableQueryConstraints(FullName),
    Unpaired {
        foreign_key: Vec<String>,
        primary_key: Vec<String>,
    },
    UnknownJoinTable(String),
    Cycle,
    NoThrough(String),
    PolymorphicThrough(String),
    NoSource {
        class: FullName,
        source: String,
    },
    PolymorphicSource(String),
    Further {
        through: String,
        why: Box<Unresolved>,
    },
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownOptions => write!(f, "its options are only known at run time"),
            Self::UnknownOption(option) => write!(f, "its `{option}:` is only known at run time"),
            Self::UnknownSetting { class, setting } => write!(f, "the {setting} of {class} is only known at run time"),
            Self::NoModel(name) => write!(f, "no model {name} is in the repository"),
            Self::AbstractClass(class) => write!(f, "{class} is an abstract class"),
            Self::NoPrimaryKey(class) => write!(f, "{class} has no primary key"),
            Self::UnusableQueryConstraints(class) => write!(f, "no key follows from the query_constraints of {class}"),
            Self::Unpaired { foreign_key, primary_key } => {
                write!(f, "its key ({}) does not pair with ({})", foreign_key.join(", "), primary_key.join(", "))
            }
            Self::UnknownJoinTable(table) => write!(f, "the columns of its join table {table} are not known"),
            Self::Cycle => write!(f, "it goes through itself"),
            Self::NoThrough(name) => write!(f, "there is no association {name}"),
            Self::PolymorphicThrough(name) => write!(f, "it goes through {name}, which is polymorphic"),
            Self::NoSource { class, source } => write!(f, "{class} has no association {source}"),
            Self::PolymorphicSource(name) => write!(f, "its source {name} is polymorphic, with no source_type"),
            Self::Further { through, why } => write!(f, "it goes through {through}, and {why}"),
        }
    }
}
