//! One side's database, and what the two dumps can both say.

use crate::document::rails::{self, Format};
use crate::document::{Both, Connection};

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub connection: &'a Connection,
    pub both: Both<&'a Connection>,
}

impl<'a> Side<'a> {
    pub(super) fn each_of(both: Both<&'a Connection>) -> Both<Self> {
        both.map(|connection| Self { connection, both })
    }

    /// Whether one side is a `schema.rb` and the other a `structure.sql`.
    pub(super) fn formats_differ(self) -> bool {
        self.both.map(|connection| connection.rails().format).present().is_some_and(|formats| formats.differ())
    }

    /// The side that is a `schema.rb`, when the other is a `structure.sql`.
    pub(super) fn ruby_against_sql(self) -> Option<&'a Connection> {
        let ruby = self.both.iter().copied().find(|connection| connection.rails().format == Some(Format::Ruby));
        ruby.filter(|_| self.formats_differ())
    }

    /// Whether SQL is compared with the `schema.rb` of a Rails before this one, which was the first to dump something.
    pub(super) fn has_ruby_before(self, rails: [u32; 2]) -> bool {
        self.ruby_against_sql().is_some_and(|ruby| ruby.rails().rules < Some(rails))
    }

    /// Whether both dumps list a kind of thing that a `schema.rb` has only where a gem writes it.
    pub(super) fn both_list<T>(self, list: impl Fn(&rails::Connection) -> &Vec<T>) -> bool {
        self.ruby_against_sql().is_none_or(|ruby| !list(ruby.rails()).is_empty())
    }
}
