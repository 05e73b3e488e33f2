//! Why a text is not taken, whatever the database holds.

use std::fmt;

use crate::limits::{NESTING, PROPOSAL_CHARS, QUERY_BYTES};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Refusal {
    Empty,
    TooLong,
    TooDeep,
    SeveralStatements,
    Unclosed,
    /// MySQL and MariaDB obey some comments.
    ObeyedComment,
    /// What servers read in different ways, or what needs a value.
    Ambiguous(&'static str),
    Character(char),
    /// A person would not see it, or would see other text because of it.
    Unseen(char),
    NotAQuery,
    Explain,
    /// With the words that make it write or lock.
    Acts(&'static str),
    NotAChange,
    TooLongToApprove,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(f, "There is no statement"),
            Self::TooLong => write!(f, "The statement is over the limit of {QUERY_BYTES} bytes"),
            Self::TooDeep => write!(f, "The statement's brackets nest more than {NESTING} deep"),
            Self::SeveralStatements => write!(f, "Give one statement at a time"),
            Self::Unclosed => write!(f, "A quote, a bracket or a comment is not closed, or was not opened"),
            Self::ObeyedComment => write!(f, "Leave out comments that the server obeys: /*! */, /*M! */ and /*+ */"),
            Self::Ambiguous(what) => write!(f, "Write the statement without {what}"),
            Self::Character(c) => write!(f, "The character {} is not taken there", c.escape_default()),
            Self::Unseen(c) => {
                write!(f, "The character {} is invisible or turns text around, and is refused", c.escape_default())
            }
            Self::NotAQuery => write!(f, "Only a query that reads is run here, such as SELECT"),
            Self::Explain => write!(f, "For a plan, give explain_query the query alone, without EXPLAIN"),
            Self::Acts(words) => write!(f, "Only a query that reads is run here, and this one has {words}"),
            Self::NotAChange => write!(
                f,
                "Only a change of rows or of the schema can be proposed, or upkeep such as ANALYZE. Hand any other \
                 statement to the person"
            ),
            Self::TooLongToApprove => {
                write!(f, "A person cannot be asked to read more than {PROPOSAL_CHARS} characters")
            }
        }
    }
}
