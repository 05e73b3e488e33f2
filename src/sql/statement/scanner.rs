//! Finds a statement's outline. A clause only ends at a word that no server takes for a name, so in doubt it sees a
//! source too many, and never one too few. Such a source follows a comma, and may in truth be a value.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::neighbours::{
    counts_from_an_end, ends_in_wildcard, ends_item, is_about_a_table, is_bare_wildcard, is_group_at, is_sign_at,
    is_string_at, is_whole_row, stands_as_table, starts_definitions, starts_item, starts_query, word_before,
};
use super::node::{Form, Node, Statement, word_at};
use super::outline::{Mention, Outline, Role, SelectId, Source, Wildcard};
use crate::sql::Dialect;

/// In their brackets, `FROM` is followed by a value.
const WITH_FROM_INSIDE: [&str; 6] = ["extract", "mid", "overlay", "substr", "substring", "trim"];
/// What may follow a source, and is not its alias.
const AFTER_SOURCE: [&str; 23] = [
    "cross",
    "except",
    "fetch",
    "for",
    "full",
    "group",
    "having",
    "inner",
    "intersect",
    "join",
    "left",
    "limit",
    "natural",
    "offset",
    "on",
    "order",
    "returning",
    "right",
    "tablesample",
    "union",
    "using",
    "where",
    "window",
];
const AFTER_MYSQL_SOURCE: [&str; 5] = ["force", "ignore", "lock", "straight_join", "use"];
const AFTER_SQLITE_SOURCE: [&str; 2] = ["indexed", "not"];
const AFTER_INSERTED: [&str; 7] = ["default", "overriding", "select", "set", "table", "values", "with"];
const AFTER_CHANGED: [&str; 1] = ["set"];
const AFTER_SORT_KEY: [&str; 6] = ["asc", "desc", "fetch", "limit", "nulls", "offset"];

#[derive(Clone, Copy, PartialEq)]
enum Clause {
    /// What a select gives.
    List,
    /// Between two sources, or in a join's condition.
    Sources,
    /// The next name or bracket is a source.
    Before(Entry),
    /// A select's own `ORDER BY`.
    Ordering,
    Other,
}

/// The word that brings a source in.
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    From,
    /// `TABLE users`, which is all of it, and has no alias.
    Table,
    Into,
}

/// How far the nodes within one pair of brackets have been read.
struct Place {
    clause: Clause,
    select: Option<SelectId>,
    /// The select's own list is within these brackets, and not only a source of it.
    has_list: bool,
    /// It is in an `UPDATE` or an `INSERT`.
    has_target: bool,
    /// These are the arguments of a function such as `EXTRACT`.
    takes_from: bool,
    /// These brackets are among a select's sources, where `name type` may define a column.
    may_define_columns: bool,
    /// Only a comma has brought the next source in.
    follows_comma: bool,
}

struct Scanner {
    dialect: Dialect,
    selects: usize,
    /// The names that each select gives its outputs with `AS`.
    labels: FxHashSet<(SelectId, String)>,
    outline: Outline,
}

impl Place {
    fn new(clause: Clause, select: Option<SelectId>) -> Self {
        Self {
            clause,
            select,
            has_list: false,
            has_target: false,
            takes_from: false,
            may_define_columns: false,
            follows_comma: false,
        }
    }

    /// For the brackets at a position, which hold no source.
    fn within(&self, nodes: &[Node], at: usize) -> Self {
        Self {
            takes_from: WITH_FROM_INSIDE.contains(&word_before(nodes, at, 1)),
            may_define_columns: self.clause == Clause::Sources || (self.may_define_columns && self.select.is_none()),
            ..Self::new(Clause::Other, None)
        }
    }
}

impl Statement {
    pub(crate) fn outline(&self) -> Outline {
        let mut scanner =
            Scanner { dialect: self.dialect, selects: 0, labels: FxHashSet::default(), outline: Outline::default() };
        scanner.scan(&self.nodes, Place::new(Clause::Other, None));
        let mut outline = scanner.outline;
        let placed: FxHashSet<usize> = outline.wildcards.iter().map(|wildcard| wildcard.span.end).collect();
        let unplaced = qualified_wildcards(&self.nodes).into_iter().filter(|own| !placed.contains(&own.span.end));
        outline.wildcards.extend(unplaced);
        outline
    }
}

/// Each `name.*` outside `count`, wherever it stands, so that none is missed for a clause that was misread.
fn qualified_wildcards(nodes: &[Node]) -> Vec<Wildcard> {
    let mut found = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        match node.group() {
            Some(inside) if word_before(nodes, at, 1) == "count" && is_whole_row(inside) => {}
            Some(inside) => found.extend(qualified_wildcards(inside)),
            None if is_sign_at(nodes, Some(at + 1), '.') && is_sign_at(nodes, Some(at + 2), '*') => {
                let qualifier = node.name().map(String::from).into_iter().collect();
                found.push(Wildcard { select: None, qualifier, span: node.span.start..nodes[at + 2].span.end });
            }
            None => {}
        }
    }
    found
}

impl Scanner {
    fn scan(&mut self, nodes: &[Node], mut place: Place) {
        let mut at = 0;
        while at < nodes.len() {
            if let Some(clause) = self.clause_from(nodes, at, &mut place) {
                if !matches!(place.clause, Clause::Before(_)) {
                    place.follows_comma = nodes[at].is_sign(',');
                }
                // Of the words that start a clause, PostgreSQL lets a function be called `join`.
                if self.dialect == Dialect::Postgres {
                    self.note_possible_call(nodes, at);
                }
                place.clause = clause;
                at += 1;
            } else if let Clause::Before(entry) = place.clause {
                place.clause = if entry == Entry::Into { Clause::Other } else { Clause::Sources };
                at = self.source(nodes, at, entry, &mut place);
            } else {
                at = self.value(nodes, at, &place);
            }
        }
    }

    /// Whatever else a name before brackets is taken for, it may be a function's.
    fn note_possible_call(&mut self, nodes: &[Node], at: usize) {
        if let Some(name) = nodes[at].name().filter(|_| is_group_at(nodes, at + 1)) {
            self.outline.mentions.push(Mention { path: vec![name.into()], role: Role::Value, has_arguments: true });
        }
    }

    fn new_select(&mut self) -> SelectId {
        self.selects += 1;
        self.selects
    }

    /// The clause that a node starts, if it starts one.
    fn clause_from(&mut self, nodes: &[Node], at: usize, place: &mut Place) -> Option<Clause> {
        let before = word_before(nodes, at, 1);
        let is_in_list = place.clause == Clause::List;
        let is_before_source = matches!(place.clause, Clause::Before(_));
        let is_postgres = self.dialect == Dialect::Postgres;
        Some(match nodes[at].word() {
            _ if nodes[at].is_sign(',') && place.clause == Clause::Sources => Clause::Before(Entry::From),
            _ if nodes[at].is_sign('.') && is_before_source => place.clause,
            "lateral" if is_before_source => place.clause,
            "only" if is_before_source && is_postgres => place.clause,
            "select" if !is_in_list => {
                (place.select, place.has_list, place.has_target) = (Some(self.new_select()), true, false);
                Clause::List
            }
            "from" if before == "distinct" && matches!(word_before(nodes, at, 2), "is" | "not") => return None,
            "from" if place.takes_from && place.select.is_none() => return None,
            "from" if self.dialect == Dialect::MySql && counts_from_an_end(nodes, at) => return None,
            "from" => Clause::Before(Entry::From),
            // `USE INDEX FOR JOIN` and `FOR ORDER BY` are followed by more sources.
            _ if before == "for" && self.dialect == Dialect::MySql => return None,
            "join" if !is_in_list => Clause::Before(Entry::From),
            "straight_join" if !is_in_list && self.dialect == Dialect::MySql => Clause::Before(Entry::From),
            "using" if !is_group_at(nodes, at + 1) && (place.has_target || place.clause == Clause::Sources) => {
                Clause::Before(Entry::From)
            }
            "table" if !is_in_list && !is_about_a_table(nodes, at) => {
                place.select = Some(self.new_select());
                Clause::Before(Entry::Table)
            }
            "update" if place.select.is_none() && !matches!(before, "key" | "on" | "do" | "then") => {
                place.has_target = true;
                Clause::Before(Entry::From)
            }
            "into" => {
                place.has_target = true;
                Clause::Before(Entry::Into)
            }
            "set" if place.has_target => Clause::Other,
            // SQLite takes `with` for a name too.
            "with" if is_before_source && (self.dialect != Dialect::Sqlite || starts_definitions(&nodes[at + 1..])) => {
                Clause::Other
            }
            // PostgreSQL takes `values` for a name too, but never for a function's.
            "values" if is_before_source && (is_group_at(nodes, at + 1) || !is_postgres) => Clause::Other,
            "window" if !is_before_source && word_at(nodes, at + 2) == "as" && is_group_at(nodes, at + 3) => {
                Clause::Other
            }
            "returning" if is_postgres && place.clause == Clause::Sources => Clause::Other,
            "on" | "returning" if place.clause == Clause::Ordering => Clause::Other,
            "where" | "having" | "limit" | "union" => Clause::Other,
            "order" if word_at(nodes, at + 1) == "by" && place.has_list => Clause::Ordering,
            "group" | "order" if word_at(nodes, at + 1) == "by" => Clause::Other,
            "except" | "intersect" if is_in_list || is_postgres => Clause::Other,
            _ => return None,
        })
    }

    /// Names with dots between, and the position after them.
    fn path(&self, nodes: &[Node], start: usize, is_source: bool) -> (Vec<String>, usize) {
        let name_at = |at: usize| match &nodes.get(at)?.form {
            Form::Text(text) if is_source && self.dialect == Dialect::Sqlite => Some(text.clone()),
            _ => nodes[at].name().map(String::from),
        };
        let Some(first) = name_at(start) else { return (Vec::new(), start) };
        let (mut path, mut end) = (vec![first], start + 1);
        while let Some(next) = name_at(end + 1).filter(|_| nodes[end].is_sign('.')) {
            path.push(next);
            end += 2;
        }
        (path, end)
    }

    /// Gives the position after it.
    fn source(&mut self, nodes: &[Node], start: usize, entry: Entry, place: &mut Place) -> usize {
        let select = *place.select.get_or_insert_with(|| self.new_select());
        let follows_comma = place.follows_comma;
        if let Some(inside) = nodes[start].group() {
            let within = Place { follows_comma, ..Place::new(Clause::Before(entry), Some(select)) };
            return self.bracketed_source(inside, &nodes[start + 1..], within, select) + start + 1;
        }
        let (path, mut end) = self.path(nodes, start, true);
        if path.is_empty() {
            return start;
        }
        let (mut is_plain, written_name) = (entry != Entry::Table, nodes[end - 1].span.clone());
        if let Some(arguments) = nodes.get(end).and_then(Node::group).filter(|_| entry != Entry::Into) {
            self.outline.mentions.push(Mention { path: path.clone(), role: Role::Value, has_arguments: true });
            self.scan(arguments, place.within(nodes, end));
            (is_plain, end) = (false, end + 1);
            end += if [word_at(nodes, end), word_at(nodes, end + 1)] == ["with", "ordinality"] { 2 } else { 0 };
        }
        let clauses: &[&str] = match entry {
            Entry::Into => &AFTER_INSERTED,
            _ if place.has_target => &AFTER_CHANGED,
            _ => &[],
        };
        let (alias, length) = if entry == Entry::Table { (None, 0) } else { self.alias(&nodes[end..], clauses) };
        let written_handle = if alias.is_some() { nodes[end + length - 1].span.clone() } else { written_name };
        end += length;
        if alias.is_some() && entry != Entry::Into {
            self.note_possible_call(nodes, end - 1);
        }
        // MariaDB's alias comes after this, where it is not looked for.
        is_plain &= [word_at(nodes, end), word_at(nodes, end + 1)] != ["for", "system_time"];
        // PostgreSQL's `COLLATION FOR (…)` is a function.
        is_plain &= !(word_at(nodes, end) == "for" && is_group_at(nodes, end + 1));
        is_plain &= self.ends_before(nodes.get(end), clauses) || entry == Entry::Into;
        self.outline.sources.push(Source {
            select,
            path,
            next_words: alias.is_none().then(|| word_at(nodes, end).into()).into_iter().collect(),
            alias,
            written_handle,
            is_plain,
            is_enclosed: false,
            follows_comma,
        });
        end
    }

    /// A subquery, or a join in brackets. Gives how many of the nodes after it are its alias.
    fn bracketed_source(&mut self, inside: &[Node], after: &[Node], within: Place, select: SelectId) -> usize {
        let (known, follows_comma) = (self.outline.sources.len(), within.follows_comma);
        self.scan(inside, within);
        let (alias, length) = self.alias(after, &[]);
        let ends_there = self.ends_before(after.first(), &[]);
        let written_handle = after[..length].last().map_or(0..0, |own| own.span.clone());
        let mut joined = self.outline.sources[known..].iter_mut().filter(|source| source.select == select).peekable();
        if alias.is_none() && joined.peek().is_some() && ends_there {
            joined.for_each(|source| source.next_words.push(word_at(after, 0).into()));
            return length;
        }
        for source in joined {
            (source.is_plain, source.is_enclosed) = (false, true);
        }
        self.outline.sources.push(Source {
            select,
            path: Vec::new(),
            next_words: Vec::new(),
            alias,
            written_handle,
            is_plain: false,
            is_enclosed: false,
            follows_comma,
        });
        length
    }

    /// Before a word that we do not know, the alias may be none, as in PostgreSQL's `users FORMAT JSON`.
    fn ends_before(&self, next: Option<&Node>, clauses: &[&str]) -> bool {
        next.is_none_or(|next| next.is_sign(',') || self.ends_source(next.word(), clauses))
    }

    /// `clauses` may follow here too.
    fn ends_source(&self, word: &str, clauses: &[&str]) -> bool {
        (AFTER_SOURCE.contains(&word) && !(self.dialect == Dialect::MySql && word == "full"))
            || (self.dialect == Dialect::MySql && AFTER_MYSQL_SOURCE.contains(&word))
            || (self.dialect == Dialect::Sqlite && AFTER_SQLITE_SOURCE.contains(&word))
            || clauses.contains(&word)
    }

    /// The alias that some nodes start with, and how many of them it takes.
    fn alias(&self, nodes: &[Node], clauses: &[&str]) -> (Option<String>, usize) {
        let first = word_at(nodes, 0);
        let is_keyword = self.ends_source(first, clauses);
        let position = usize::from(first == "as");
        match nodes.get(position).and_then(Node::name).filter(|_| !is_keyword) {
            Some(alias) => (Some(alias.into()), position + 1),
            None => (None, 0),
        }
    }

    /// A name that is a whole key of `ORDER BY` means an output before anything else.
    fn sorts_by_label(&self, nodes: &[Node], at: usize, place: &Place) -> bool {
        let starts_key = is_sign_at(nodes, at.checked_sub(1), ',')
            || [2, 1].map(|back| word_before(nodes, at, back)) == ["order", "by"];
        let ends_key = nodes.get(at + 1).is_none_or(|next| next.is_sign(',') || AFTER_SORT_KEY.contains(&next.word()));
        let is_label = || {
            place
                .select
                .zip(nodes[at].name())
                .is_some_and(|(select, name)| self.labels.contains(&(select, name.into())))
        };
        place.clause == Clause::Ordering && starts_key && ends_key && is_label()
    }

    /// Anything outside the names of sources. Gives the position after it.
    fn value(&mut self, nodes: &[Node], start: usize, place: &Place) -> usize {
        if let Some(inside) = nodes[start].group() {
            if word_before(nodes, start, 1) == "count" && is_whole_row(inside) {
                return start + 1;
            }
            self.scan(inside, place.within(nodes, start));
            return start + 1;
        }
        // In SQLite, `IN users` is `IN (SELECT * FROM users)`.
        if self.dialect == Dialect::Sqlite && word_before(nodes, start, 1) == "in" {
            return self.source(nodes, start, Entry::Table, &mut Place::new(Clause::Other, None)).max(start + 1);
        }
        let select = place.select.filter(|_| place.clause == Clause::List);
        let (path, end) = self.path(nodes, start, false);
        if path.is_empty() {
            if is_bare_wildcard(nodes, start) {
                self.outline.wildcards.push(Wildcard { select, qualifier: path, span: nodes[start].span.clone() });
            }
            return start + 1;
        }
        let role = if self.sorts_by_label(nodes, start, place) {
            Role::Label
        } else {
            role(nodes, start..end, place, self.dialect)
        };
        if let (Role::Label, Some(select), [label]) = (role, select, &path[..])
            && !ends_in_wildcard(&nodes[..start.saturating_sub(1)])
        {
            self.labels.insert((select, label.clone()));
        }
        let ends_in_star = is_sign_at(nodes, Some(end), '.') && is_sign_at(nodes, Some(end + 1), '*');
        if role == Role::Field {
            // In `(a).b.c`, each of `b` and `c` may be a function.
            let fields = path[..path.len() - usize::from(!ends_in_star)].iter();
            let as_mention = |name: &String| Mention { path: vec![name.clone()], role, has_arguments: false };
            self.outline.mentions.extend(fields.map(as_mention));
        }
        if ends_in_star {
            let span = nodes[start].span.start..nodes[end + 1].span.end;
            let select = select.filter(|_| starts_item(nodes, start) && ends_item(nodes, end + 1));
            self.outline.wildcards.push(Wildcard { select, qualifier: path, span });
            return end + 2;
        }
        self.outline.mentions.push(Mention { path, role, has_arguments: is_group_at(nodes, end) });
        end
    }
}

fn role(nodes: &[Node], Range { start, end }: Range<usize>, place: &Place, dialect: Dialect) -> Role {
    let follows_name = start > 0 && nodes[start - 1].name().is_some();
    let follows = |sign| is_sign_at(nodes, start.checked_sub(1), sign);
    let after_columns = end + usize::from(is_group_at(nodes, end));
    if follows('.') {
        Role::Field
    } else if follows('@') && dialect == Dialect::MySql {
        Role::Setting
    } else if word_before(nodes, start, 1) == "as" {
        Role::Label
    } else if word_at(nodes, after_columns) == "as" && starts_query(&nodes[after_columns + 1..], dialect) {
        Role::Definition
    } else if (dialect == Dialect::Postgres && word_before(nodes, start, 1) == "returning" && !place.has_target)
        || (follows(':') && is_sign_at(nodes, start.checked_sub(2), ':'))
        || word_before(nodes, start, 1) == "setof"
        || is_string_at(nodes, end)
        || (follows_name && place.may_define_columns && place.select.is_none())
    {
        Role::Type
    } else if stands_as_table(nodes, start, end) {
        Role::Table
    } else {
        Role::Value
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// Each as its select, its name and its alias, with `!` if it is not plain.
    fn sources(sql: &str, dialect: Dialect) -> String {
        let describe = |source: &Source| {
            let alias = source.alias.as_ref().map(|alias| format!("={alias}")).unwrap_or_default();
            format!("{}:{}{alias}{}", source.select, source.path.join("."), if source.is_plain { "" } else { "!" })
        };
        Statement::parse(sql, dialect).unwrap().outline().sources.iter().map(describe).join(" ")
    }

    #[test]
    fn sources_are_found_in_every_place() {
        for (sql, expected) in [
            (
                "SELECT 1 FROM a, public.B c JOIN ONLY d AS e ON x = ARRAY[1, 2], f WHERE g, h",
                "1:a 1:public.b=c 1:d=e 1:f",
            ),
            ("SELECT (SELECT 1 FROM a) FROM LATERAL (SELECT 1 FROM b) c UNION TABLE d", "2:a 3:b 1:=c! 4:d!"),
            ("SELECT extract(year FROM a), b IS DISTINCT FROM c, 1 select, 2. FROM d set, e", "1:d=set 1:e"),
            ("SELECT 1 FROM (a JOIN b ON true), (c JOIN d ON true) e", "1:a 1:b 1:c! 1:d! 1:=e!"),
            ("SELECT 1 FROM a b(c), d * e, f(1) g, ONLY (h) i", "1:a=b! 1:d! 1:f=g! 1:h! 1:=i!"),
            ("SELECT 1 FROM values, a, (values (1), (2)) b", "1:values 1:a 1:=b!"),
            ("SELECT 1 table, a, 2 update, b FROM c INTERSECT VALUES (1), (d)", "1:c"),
            ("SELECT 1 FROM f() WITH ORDINALITY a WINDOW w AS (), v AS ()", "1:f=a!"),
            ("UPDATE a SET b = 1, c = 2 FROM d", "1:a 1:d"),
            ("INSERT INTO a (b) SELECT c FROM d", "1:a 2:d"),
        ] {
            assert_eq!(sources(sql, Dialect::Postgres), expected, "{sql}");
        }
        let hinted = "SELECT STRAIGHT_JOIN 1 FROM a USE INDEX FOR ORDER BY (i), .b STRAIGHT_JOIN c LIMIT 1, 2";
        assert_eq!(sources(hinted, Dialect::MySql), "1:a 1:b 1:c");
        assert_eq!(sources("SELECT 1 FROM a full JOIN b ON limit.id, c", Dialect::MySql), "1:a=full 1:b 1:c");
        for (sql, expected) in [
            ("SELECT 1 FROM 'main'.'a'", "1:main.a"),
            ("SELECT 1 FROM a for JOIN b", "1:a 1:b"),
            ("SELECT 1 FROM (with a, b)", "1:with=a 1:b"),
            ("SELECT 1 FROM (WITH a (b) AS (SELECT 1), c AS (SELECT 1) SELECT 1 FROM a)", "4:a 1:!"),
        ] {
            assert_eq!(sources(sql, Dialect::Sqlite), expected, "{sql}");
        }
    }

    #[test]
    fn a_window_function_may_count_from_the_first_row() {
        let sql = "SELECT NTH_VALUE(id, 1) FROM FIRST OVER (), u.* FROM users u";
        assert_eq!(sources(sql, Dialect::MySql), "1:users=u");
    }

    #[test]
    fn a_wildcard_that_was_taken_for_a_source_belongs_to_no_select() {
        let found = Statement::parse("SELECT 1 FROM a, u.* FROM u", Dialect::MySql).unwrap().outline().wildcards;
        assert_eq!(found.iter().map(|own| (&*own.qualifier[0], own.select)).collect_vec(), [("u", None)]);
    }

    #[test]
    fn a_wildcard_is_told_from_a_product_and_a_count() {
        let statement = Statement::parse("SELECT *, a * b, count(*), c.*, f(d.*) FROM c", Dialect::Postgres).unwrap();
        let found = statement.outline().wildcards;
        let found = found.iter().map(|own| (&statement.text[own.span.clone()], own.select)).collect_vec();
        assert_eq!(found, [("*", Some(1)), ("c.*", Some(1)), ("d.*", None)]);
    }
}
