//! What a word of a string is: a table, a column of one, or prose. A fragment of SQL is no statement, so it is not parsed.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::code::mention::{Owner, Role};
use crate::code::models::Models;
use crate::document::group;
use crate::text::{is_word_char, words};

const BEFORE_TABLE: [&str; 4] = ["from", "join", "update", "into"];
const QUOTES: [char; 3] = ['"', '`', '\\'];

pub(super) struct Word<'t> {
    pub text: &'t str,
    /// What its piece of the string has before and after it.
    pub before: &'t str,
    pub after: &'t str,
    /// The piece before that, which is the table's name in `"#{User.table_name}.name"`.
    pub earlier: &'t str,
}

/// What a whole string says of the words in it.
pub(super) struct Context<'t> {
    /// It is given to a query.
    is_of_query: bool,
    is_sql: bool,
    /// It is only `table.column`, or has more than one word, which the key of a translation has not.
    may_name_columns: bool,
    names_its_tables: bool,
    /// The tables that it names, by the word for each.
    tables: Vec<(&'t str, Box<str>)>,
    /// The tables that each word may stand for, as `o` does after `FROM orders o`.
    aliases: FxHashMap<&'t str, Vec<Box<str>>>,
}

/// Whether a text reads as a statement or a clause of SQL.
fn is_sql(text: &str) -> bool {
    const KEYWORDS: [&str; 13] = [
        "SELECT", "WHERE", "JOIN", "UPDATE", "INSERT", "FROM", "ASC", "DESC", "NULL", "LIKE", "ILIKE", "CASE",
        "COALESCE",
    ];
    const PAIRS: [(&str, &str); 5] =
        [("select", "from"), ("update", "set"), ("insert", "into"), ("join", "on"), ("is", "null")];
    let has = |wanted: &str| words(text).any(|word| word == wanted);
    words(text).any(|word| KEYWORDS.contains(&word))
        || PAIRS.iter().any(|(first, second)| has(first) && has(second))
        || [" = ", " < ", " > ", " <= ", " >= ", " <> ", " != ", " * ", " + ", "(?)", " like "]
            .iter()
            .any(|sign| text.contains(sign))
}

impl<'t> Word<'t> {
    /// The word before its dot, as `orders` in `"orders"."total"`. It is blank if that is interpolated.
    fn qualifier(&self) -> Option<&'t str> {
        let before_dot = self.before.trim_end_matches(QUOTES).strip_suffix('.')?.trim_end_matches(QUOTES);
        let ending_with_it = if before_dot.is_empty() { self.earlier } else { before_dot };
        ending_with_it.rsplit(|c| !is_word_char(c)).next()
    }

    /// A bound value's `:name`, a literal `'name'`, or a new name after `AS`.
    fn is_no_column(&self) -> bool {
        let is_literal =
            self.before.trim_end_matches('%').ends_with('\'') && self.after.trim_start_matches('%').starts_with('\'');
        let last_word = self.before.trim_end_matches(QUOTES).strip_suffix(' ').and_then(|rest| rest.rsplit(' ').next());
        is_literal || self.before.ends_with(':') || last_word.is_some_and(|word| word.eq_ignore_ascii_case("as"))
    }
}

impl<'t> Context<'t> {
    pub(super) fn of(text: &'t str, role: Role, is_table: &dyn Fn(&str) -> bool) -> Self {
        // SQL may be written in capitals.
        let table = |word: &str| -> Option<Box<str>> {
            let in_lower_case =
                || Some(word.to_ascii_lowercase()).filter(|own| !word.contains(char::is_lowercase) && is_table(own));
            if is_table(word) { Some(word.into()) } else { in_lower_case().map(Into::into) }
        };
        let pairs = words(text).filter(|word| !word.eq_ignore_ascii_case("as")).tuple_windows();
        Self {
            is_of_query: role == Role::Sql,
            is_sql: role == Role::Sql || is_sql(text),
            may_name_columns: role != Role::Prose && (text.contains(' ') || text.matches('.').count() == 1),
            names_its_tables: words(text).any(|word| BEFORE_TABLE.iter().any(|own| word.eq_ignore_ascii_case(own))),
            tables: words(text).unique().filter_map(|word| Some((word, table(word)?))).collect(),
            aliases: group(pairs.unique().filter_map(|(word, alias)| Some((alias, table(word)?)))),
        }
    }

    fn table(&self, word: &str) -> Option<Owner> {
        self.tables.iter().find(|(own, _)| *own == word).map(|(_, table)| Owner::Tables(vec![table.clone()]))
    }

    /// `owner` has the query that the string is given to.
    pub(super) fn meaning(&self, word: &Word, owner: &Owner, models: &Models) -> (Role, Owner) {
        let qualifier = word.qualifier();
        if let Some(table) = qualifier.filter(|_| self.may_name_columns).and_then(|name| self.table(name)) {
            return (Role::Sql, table);
        }
        let of_query = if let Owner::Models(owners) = owner { &owners.models[..] } else { &[] };
        // A column may be named like a table.
        let is_own_column = of_query.iter().any(|model| models.has_column(*model, word.text));
        let owner = match (self.table(word.text).filter(|_| !is_own_column), qualifier) {
            _ if !self.is_sql => return (Role::Prose, Owner::Other),
            (Some(table), _) => table,
            _ if word.is_no_column() => return (Role::Prose, Owner::Other),
            // An alias may come from another string of the query.
            (None, Some(alias)) => self.aliases.get(alias).cloned().map_or(Owner::Unknown, Owner::Tables),
            // A subquery sees the table of the query around it too.
            (None, None) if self.names_its_tables && !self.tables.is_empty() => {
                let around = of_query.iter().filter_map(|model| Some(models.table_of(*model)?.name.as_str().into()));
                Owner::Tables(self.tables.iter().map(|(_, table)| table.clone()).chain(around).unique().collect())
            }
            (None, None) => match owner {
                Owner::Models(_) if self.is_of_query && !self.names_its_tables => owner.clone(),
                Owner::Models(owners) => Owner::Models(owners.guessed()),
                _ => Owner::Unknown,
            },
        };
        (Role::Sql, owner)
    }
}
