//! Whether a statement reads, changes rows or changes the schema.

use itertools::Itertools;

use super::node::{Form, Node, Statement, word_at};
use super::refusal::Refusal;
use crate::limits::PROPOSAL_CHARS;
use crate::sql::Dialect;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Query,
    /// MySQL's `SHOW` or `DESCRIBE` of this database's tables.
    Listing,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Change {
    Rows,
    Schema,
}

/// What may stand before a table's name.
const LISTINGS: [&str; 14] = [
    "desc",
    "describe",
    "show columns from",
    "show columns in",
    "show create table",
    "show create view",
    "show fields from",
    "show full columns from",
    "show full fields from",
    "show index from",
    "show index in",
    "show indexes from",
    "show indexes in",
    "show keys from",
];
/// These name no table.
const LISTINGS_OF_ALL: [&str; 3] = ["show tables", "show full tables", "show table status"];

impl Statement {
    fn first_word(&self) -> &str {
        let mut first = &self.nodes[0];
        while let Some([inner, ..]) = first.group() {
            first = inner;
        }
        first.word()
    }

    pub(crate) fn as_reading(&self) -> Result<Reading, Refusal> {
        match self.first_word() {
            "select" | "with" | "values" | "table" => {}
            _ if self.dialect == Dialect::MySql && is_listing(&self.nodes) => return Ok(Reading::Listing),
            "explain" => return Err(Refusal::Explain),
            _ => return Err(Refusal::NotAQuery),
        }
        let words = self.all_nodes().into_iter().map(Node::word).chain([""]);
        match words.tuple_windows().find_map(|(word, next)| action(word, next)) {
            Some(words) => Err(Refusal::Acts(words)),
            None => Ok(Reading::Query),
        }
    }

    /// It drops, empties, describes or tidies what it names, and so can put no row's values anywhere.
    pub(crate) fn copies_nothing(&self) -> bool {
        let verbs = ["analyze", "comment", "drop", "optimize", "refresh", "reindex", "truncate", "vacuum"];
        // MariaDB's `ANALYZE` runs a statement.
        let runs_another = ["select", "update", "delete", "insert", "replace"].iter().any(|word| self.has_word(word));
        verbs.contains(&self.first_word()) && !runs_another
    }

    /// A query, or the definition of a view.
    pub(super) fn only_selects(&self) -> bool {
        self.as_reading().is_ok() || [word_at(&self.nodes, 0), word_at(&self.nodes, 1)] == ["create", "view"]
    }

    pub(crate) fn as_change(&self) -> Result<Change, Refusal> {
        if self.text.chars().count() > PROPOSAL_CHARS {
            return Err(Refusal::TooLongToApprove);
        }
        let writes_file = self.has_word("outfile") || self.has_word("dumpfile");
        match self.first_word() {
            "create" | "alter" | "drop" | "rename" | "comment" => Ok(Change::Schema),
            _ if writes_file => Err(Refusal::NotAChange),
            "vacuum" if self.has_word("into") => Err(Refusal::NotAChange),
            "insert" | "update" | "delete" | "replace" | "merge" | "truncate" | "with" | "select" | "analyze"
            | "optimize" | "refresh" | "reindex" | "vacuum" => Ok(Change::Rows),
            _ => Err(Refusal::NotAChange),
        }
    }
}

/// The words with which a query writes or locks. An `INSERT` or a `MERGE` inside one has an `INTO`.
fn action(word: &str, next: &str) -> Option<&'static str> {
    Some(match (word, next) {
        ("into", _) => "INTO",
        ("update", _) => "UPDATE",
        ("delete", _) => "DELETE",
        ("for" | "key", "share") | ("lock", "in") => "a lock on rows",
        ("next", "value") => "NEXT VALUE",
        ("procedure", "analyse") => "PROCEDURE",
        _ => return None,
    })
}

fn is_listing(nodes: &[Node]) -> bool {
    let nodes = match nodes {
        [before @ .., like, Node { form: Form::Text(_), .. }] if like.word() == "like" => before,
        all => all,
    };
    let are_among = |nodes: &[Node], known: &[&str]| known.contains(&&*nodes.iter().map(Node::word).join(" "));
    are_among(nodes, &LISTINGS_OF_ALL)
        || nodes.split_last().is_some_and(|(table, words)| table.name().is_some() && are_among(words, &LISTINGS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(source: &str, dialect: Dialect) -> Result<Reading, Refusal> {
        Statement::parse(source, dialect)?.as_reading()
    }

    #[test]
    fn a_word_that_writes_counts_at_any_depth_but_not_as_a_name() {
        let source = "WITH a AS (WITH b AS (DELETE FROM t RETURNING 1) SELECT 1) SELECT 1";
        assert_eq!(reading(source, Dialect::Postgres), Err(Refusal::Acts("DELETE")));
        let source = r#"(SELECT t.update, "delete", 1 AS into, 'insert into' FROM t)"#;
        assert_eq!(reading(source, Dialect::Postgres), Ok(Reading::Query));
    }

    #[test]
    fn only_the_plain_listings_of_this_database_read() {
        for source in ["SHOW INDEX FROM `a`", "describe a", "SHOW FULL TABLES LIKE 'a%'"] {
            assert_eq!(reading(source, Dialect::MySql), Ok(Reading::Listing), "{source}");
        }
        for source in ["SHOW TABLES FROM mysql", "DESC mysql.user", "SHOW TABLES WHERE (SELECT 1)", "DESC SELECT 1"] {
            assert_eq!(reading(source, Dialect::MySql), Err(Refusal::NotAQuery), "{source}");
        }
    }

    #[test]
    fn a_change_is_of_rows_or_of_the_schema() {
        let change = |source| Statement::parse(source, Dialect::Sqlite).unwrap().as_change().ok();
        assert_eq!(change("DELETE FROM a"), Some(Change::Rows));
        assert_eq!(change("CREATE INDEX i ON a (b)"), Some(Change::Schema));
        assert_eq!(["ATTACH 'a' AS b", "VACUUM INTO 'a'", "COMMIT"].map(change), [None; 3]);
    }
}
