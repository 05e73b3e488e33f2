//! A view as Ruby, with each piece of code on the line that it has in the view.

mod erb;
mod indented;
mod syntax;

use std::borrow::Cow;

pub(super) use syntax::Syntax;

use crate::text::ruby_string;

pub(super) fn as_ruby(text: &str, syntax: Syntax) -> Cow<'_, str> {
    match syntax {
        Syntax::Ruby => text.into(),
        Syntax::Erb => erb::as_ruby(text).into(),
        Syntax::Haml | Syntax::Slim => indented::as_ruby(text, syntax).into(),
        Syntax::Sql => sql_as_ruby(text).into(),
    }
}

/// One string, in a piece for each line.
fn sql_as_ruby(text: &str) -> String {
    text.lines().map(|line| ruby_string(&format!("{} ", line.replace('\t', " ")))).collect::<Vec<_>>().join("\\\n")
}
