//! What Rails refuses in a call to a schema statement, whatever the database holds.

use std::fmt;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Mistake {
    UnknownOption {
        key: String,
        known: Vec<&'static str>,
    },
    /// With what the option takes instead.
    BadValue {
        key: &'static str,
        takes: &'static str,
    },
    MissingOption(&'static str),
    /// Two things that cannot be given together, as they are written.
    Together(&'static str, &'static str),
    /// Too many or too few.
    Arguments {
        takes: &'static str,
    },
    /// `if_exists:` or `if_not_exists:`, in the block of `change_table`.
    ConditionInBlock(&'static str),
    NullNotBoolean,
    /// A method that this database's adapter lacks.
    Unsupported(String),
    /// A method of a table that nothing defines, and the one that was meant.
    Misspelt {
        method: String,
        meant: &'static str,
    },
    NameTooLong {
        name: String,
        limit: usize,
    },
    /// A hash or an array, as the default of a column that cannot hold one.
    UnquotableDefault,
}

/// The end of a sentence.
impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownOption { key, .. } => write!(f, "`{key}:` is not one of its options"),
            Self::BadValue { key, takes } => write!(f, "`{key}:` takes {takes}"),
            Self::MissingOption(key) => write!(f, "it needs `{key}:`"),
            Self::Together(one, other) => write!(f, "{one} and {other} cannot be given together"),
            Self::Arguments { takes } => write!(f, "it takes {takes}"),
            Self::ConditionInBlock(key) => write!(f, "`{key}:` is not allowed in the block of `change_table`"),
            Self::NullNotBoolean => f.write_str("it takes `true` or `false` for whether the column may be null"),
            Self::Unsupported(method) => write!(f, "this database's adapter has no `{method}`"),
            Self::Misspelt { method, .. } => write!(f, "a table has no method `{method}`"),
            Self::NameTooLong { name, limit } => write!(f, "the name {name} is longer than {limit} characters"),
            Self::UnquotableDefault => f.write_str("the column's type takes no hash or array as its default"),
        }
    }
}
