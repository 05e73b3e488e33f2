//! A change that an agent asks a person to approve.

use std::sync::LazyLock;

use super::problem::Result;
use crate::sql::Dialect;
use crate::sql::statement::{Change, Refusal, Statement};

const REASON_CHARS: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Proposal {
    /// Exactly what the person is shown, and what runs.
    pub sql: String,
    /// On one line, so that it cannot pass for a part of the question.
    pub reason: String,
    pub change: Change,
}

/// Unicode's default-ignorable characters, which include those that turn text around, and the blanks that look alike.
static UNSEEN: LazyLock<regex_lite::Regex> = LazyLock::new(|| {
    let ranges = concat!(
        r"[\x00-\x08\x0B\x0C\x0E-\x1F\x7F-\x{A0}\x{AD}\x{34F}\x{61C}\x{115F}\x{1160}\x{1680}\x{17B4}\x{17B5}\x{180B}-\x{180F}",
        r"\x{2000}-\x{200F}\x{2028}-\x{202F}\x{205F}-\x{206F}\x{2800}\x{3164}\x{FE00}-\x{FE0F}\x{FEFF}\x{FFA0}",
        r"\x{FFF0}-\x{FFFB}\x{13430}-\x{1343F}\x{1BCA0}-\x{1BCA3}\x{1D173}-\x{1D17A}\x{E0000}-\x{E0FFF}]",
    );
    regex_lite::Regex::new(ranges).expect("it is written here")
});

fn unseen_character(text: &str) -> Option<char> {
    UNSEEN.find(text)?.as_str().chars().next()
}

impl Proposal {
    pub(crate) fn new(sql: &str, reason: &str, dialect: Dialect) -> Result<Self> {
        if let Some(unseen) = unseen_character(sql).or_else(|| unseen_character(reason)) {
            return Err(Refusal::Unseen(unseen).into());
        }
        let statement = Statement::parse(sql, dialect)?;
        let change = statement.as_change()?;
        // Inside quotes, a carriage return would let what follows be drawn over what went before.
        if statement.text.contains('\r') {
            return Err(Refusal::Unseen('\r').into());
        }
        let reason = crate::text::clip(&crate::text::one_line(reason), REASON_CHARS);
        Ok(Self { sql: statement.text, reason, change })
    }

    pub(crate) fn is_of_schema(&self) -> bool {
        self.change == Change::Schema
    }
}
