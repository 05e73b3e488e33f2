//! The names in a string: a name by itself, words of SQL, or prose.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::state::Walk;
use crate::code::mention::{Interest, Mention, Owner, Role, without_sign};
use crate::ruby::tree::{Expr, Node};
use crate::text::{is_word_char, newlines, words};

const BEFORE_TABLE: [&str; 4] = ["from", "join", "update", "into"];

/// One string.
#[derive(Default)]
struct Pieces<'a> {
    /// What is written out.
    texts: Vec<&'a Node>,
    /// The same, with a space or a table's name for each interpolation.
    whole: Vec<&'a str>,
}

/// What a whole string says of the words in it.
struct Context<'t> {
    is_sql: bool,
    /// It is only `table.column`, or has more than one word, which the key of a translation has not.
    may_name_columns: bool,
    names_its_tables: bool,
    /// The tables that it names.
    tables: Vec<Box<str>>,
    /// The table that each word stands for, as `o` does after `FROM orders o`.
    aliases: FxHashMap<&'t str, &'t str>,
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

/// Whether it starts with a string, and adds to that.
pub(super) fn is_concatenation(node: &Node) -> bool {
    let receiver =
        node.expr.call().filter(|call| matches!(&*call.method, "+" | "<<")).and_then(|call| call.receiver.as_ref());
    receiver
        .is_some_and(|first| matches!(first.expr, Expr::Str(_) | Expr::Interpolated { .. }) || is_concatenation(first))
}

/// The word before the dot that some text ends with, as `orders` in `"orders"."`.
fn qualifier(before: &str) -> Option<&str> {
    let quotes = ['"', '`', '\\'];
    before.trim_end_matches(quotes).strip_suffix('.')?.trim_end_matches(quotes).rsplit(|c| !is_word_char(c)).next()
}

impl<'a> Walk<'a> {
    /// Also the one that is searched for, which the document may no longer have.
    pub(super) fn is_table(&self, name: &str) -> bool {
        self.models.is_table(name) || matches!(self.interest, Interest::Names { table, .. } if table == name)
    }

    pub(super) fn text(&mut self, text: &str, node: &Node, owner: &Owner, role: Role) {
        if self.is_first_pass() {
            return;
        }
        if without_sign(text).chars().all(is_word_char) {
            self.mention(text, node.span, if role == Role::Sql { Role::Word } else { role }, owner);
        } else {
            self.words_of(&Pieces { texts: vec![node], whole: vec![text] }, owner, role);
        }
    }

    /// A string with interpolations, or several that are put together with `+` or `<<`.
    pub(super) fn pieced(&mut self, string: &'a Node, owner: &Owner, role: Role) {
        let mut pieces = Pieces::default();
        self.gather(string, &mut pieces);
        self.words_of(&pieces, owner, role);
    }

    fn gather(&mut self, node: &'a Node, pieces: &mut Pieces<'a>) {
        match &node.expr {
            Expr::Str(text) => {
                pieces.texts.push(node);
                pieces.whole.push(text);
            }
            Expr::Interpolated { parts, .. } => parts.iter().for_each(|part| self.gather(part, pieces)),
            Expr::Call(call) if is_concatenation(node) => {
                call.receiver.iter().chain(&call.arguments).for_each(|part| self.gather(part, pieces));
            }
            _ => {
                let table = self.interpolated_table(node);
                pieces.whole.push(table.unwrap_or(" "));
            }
        }
    }

    /// Walks what is interpolated, and gives the table if it is `Order.table_name`.
    fn interpolated_table(&mut self, node: &'a Node) -> Option<&'a str> {
        let is_table_name = |method: &str| matches!(method, "table_name" | "quoted_table_name");
        let class = match &node.expr {
            Expr::Name(method) if is_table_name(method) => self.place.this.clone(),
            Expr::Call(call) if is_table_name(&call.method) => self.statements(call.receiver.as_slice()),
            _ => self.expression(node).guessed(),
        };
        let &[model] = &class.owners().filter(|owners| !owners.is_guessed())?.models[..] else { return None };
        Some(&self.models.table_of(model)?.table.name)
    }

    fn words_of(&mut self, pieces: &Pieces, owner: &Owner, role: Role) {
        let Interest::Names { is_wanted, .. } = self.interest else { return };
        let whole = LazyCell::new(|| pieces.whole.concat());
        let context = LazyCell::new(|| self.context_of(&whole, role));
        let mut mentions = Vec::new();
        for part in &pieces.texts {
            let (text, mut line) = self.as_written(part);
            let mut counted = 0;
            for word in words(text).filter(|word| is_wanted(word)) {
                let offset = word.as_ptr().addr() - text.as_ptr().addr();
                (line, counted) = (line + newlines(&text.as_bytes()[counted..offset]), offset);
                let (role, owner) = self.word_in_text(word, qualifier(&text[..offset]), &context, owner, role);
                mentions.push(Mention { name: word.into(), line, role, owner });
            }
        }
        self.mentions.extend(mentions);
    }

    /// A string's text with the file's own line ends, and the line that it starts on.
    fn as_written<'n>(&'n self, string: &'n Node) -> (&'n str, u32) {
        let (written, line) = (self.program.slice(string.span), self.program.line(string.span.start));
        // All that a heredoc has in its place is its mark.
        match string.expr.text().filter(|text| written.starts_with("<<") && !text.starts_with("<<")) {
            Some(text) => (text, line + 1),
            None => (written, line),
        }
    }

    fn context_of<'t>(&self, text: &'t str, role: Role) -> Context<'t> {
        let names = || words(text).filter(|word| !word.eq_ignore_ascii_case("as"));
        Context {
            is_sql: role == Role::Sql || is_sql(text),
            may_name_columns: role != Role::Prose && (text.contains(' ') || text.matches('.').count() == 1),
            names_its_tables: words(text)
                .any(|word| BEFORE_TABLE.iter().any(|keyword| word.eq_ignore_ascii_case(keyword))),
            tables: words(text).filter(|word| self.is_table(word)).unique().map(Into::into).collect(),
            aliases: names()
                .tuple_windows()
                .filter(|(table, _)| self.is_table(table))
                .map(|(table, alias)| (alias, table))
                .collect(),
        }
    }

    fn word_in_text(
        &self,
        word: &str,
        qualifier: Option<&str>,
        text: &Context,
        owner: &Owner,
        role: Role,
    ) -> (Role, Owner) {
        let in_table = |table: &str| (Role::Sql, Owner::Tables(vec![table.into()]));
        let is_of_query = role == Role::Sql && matches!(owner, Owner::Models(_));
        match qualifier {
            Some(table) if self.is_table(table) && text.may_name_columns => in_table(table),
            _ if self.is_table(word) && text.is_sql && !self.is_column_of(owner, word) => in_table(word),
            _ if !text.is_sql => (Role::Prose, Owner::Other),
            Some(alias) if text.aliases.contains_key(alias) => in_table(text.aliases[alias]),
            None if is_of_query && !text.names_its_tables => (Role::Sql, owner.clone()),
            _ if text.names_its_tables && !text.tables.is_empty() => {
                (Role::Sql, self.with_table_of(owner, &text.tables))
            }
            _ => (
                Role::Sql,
                if let Owner::Models(owners) = owner { Owner::Models(owners.guessed()) } else { Owner::Unknown },
            ),
        }
    }

    /// A column may be named like a table.
    fn is_column_of(&self, owner: &Owner, name: &str) -> bool {
        matches!(owner, Owner::Models(owners) if owners.models.iter().any(|model| self.models.has_column(*model, name)))
    }

    /// A subquery sees the table of the query around it too.
    fn with_table_of(&self, owner: &Owner, tables: &[Box<str>]) -> Owner {
        let models = if let Owner::Models(owners) = owner { &owners.models[..] } else { &[] };
        let own =
            models.iter().filter_map(|model| self.models.table_of(*model)).map(|table| table.name.as_str().into());
        Owner::Tables(tables.iter().cloned().chain(own).unique().collect())
    }
}
