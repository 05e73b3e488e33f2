//! What the nodes beside a word or a star tell of it.

use super::node::{Form, Node, word_at};
use crate::sql::Dialect;

/// The word that stands some places before a node.
pub(super) fn word_before(nodes: &[Node], at: usize, distance: usize) -> &str {
    at.checked_sub(distance).map_or("", |position| word_at(nodes, position))
}

pub(super) fn is_sign_at(nodes: &[Node], at: Option<usize>, sign: char) -> bool {
    at.and_then(|at| nodes.get(at)).is_some_and(|node| node.is_sign(sign))
}

pub(super) fn is_group_at(nodes: &[Node], at: usize) -> bool {
    nodes.get(at).and_then(Node::group).is_some()
}

/// `ALTER TABLE` and its kin read no rows.
pub(super) fn is_about_a_table(nodes: &[Node], at: usize) -> bool {
    let verbs = ["alter", "analyze", "create", "drop", "optimize", "reindex", "rename", "truncate"];
    (at == 1 && verbs.contains(&nodes[0].word())) || word_before(nodes, at, 1) == "on"
}

/// Whether the name between two positions stands where a change of the schema names a table.
pub(super) fn stands_as_table(nodes: &[Node], start: usize, end: usize) -> bool {
    let before = ["exists", "like", "of", "on", "only", "partition", "references", "table", "to"];
    let is_operand = nodes.get(end).is_some_and(|next| matches!(next.form, Form::Sign(sign) if sign != ','));
    before.contains(&word_before(nodes, start, 1)) && !is_operand
}

/// Also one with a prefix, as in `E'a'`.
pub(super) fn is_string_at(nodes: &[Node], at: usize) -> bool {
    let at = at + usize::from(matches!(word_at(nodes, at), "e" | "n"));
    nodes.get(at).is_some_and(|node| matches!(node.form, Form::Text(_)))
}

/// The `FROM` of MySQL's `NTH_VALUE(a, 1) FROM FIRST OVER ()`.
pub(super) fn counts_from_an_end(nodes: &[Node], at: usize) -> bool {
    word_before(nodes, at, 2) == "nth_value"
        && is_group_at(nodes, at - 1)
        && matches!(word_at(nodes, at + 1), "first" | "last")
        && matches!(word_at(nodes, at + 2), "over" | "respect" | "ignore")
}

/// `users.*` and no more.
pub(super) fn is_whole_row(nodes: &[Node]) -> bool {
    matches!(nodes, [table, dot, star] if table.name().is_some() && dot.is_sign('.') && star.is_sign('*'))
}

/// PostgreSQL ignores the label after `a.*` and `(a.*)`.
pub(super) fn ends_in_wildcard(nodes: &[Node]) -> bool {
    match nodes {
        [.., dot, star] if dot.is_sign('.') && star.is_sign('*') => true,
        _ => nodes.last().and_then(Node::group).is_some_and(ends_in_wildcard),
    }
}

/// Of a select's list. A word or brackets before it are the select's own, as in `DISTINCT ON (a)`.
pub(super) fn starts_item(nodes: &[Node], at: usize) -> bool {
    at > 0
        && (nodes[at - 1].is_sign(',') || !matches!(nodes[at - 1].form, Form::Sign(_)))
        && word_before(nodes, at, 1) != "not"
}

pub(super) fn ends_item(nodes: &[Node], at: usize) -> bool {
    is_sign_at(nodes, Some(at + 1), ',') || matches!(word_at(nodes, at + 1), "from" | "into")
}

/// A star that multiplies is followed by a value, and that of `count(*)` by nothing.
pub(super) fn is_bare_wildcard(nodes: &[Node], at: usize) -> bool {
    let is_last = at > 0 && at + 1 == nodes.len() && nodes.iter().any(|node| node.word() == "returning");
    nodes[at].is_sign('*') && !is_sign_at(nodes, at.checked_sub(1), '.') && (ends_item(nodes, at) || is_last)
}

/// What follows the `AS` of a `WITH`.
pub(super) fn starts_query(nodes: &[Node], dialect: Dialect) -> bool {
    let is_hint = |node: &&Node| dialect != Dialect::MySql && matches!(node.name(), Some("materialized" | "not"));
    is_group_at(nodes, nodes.iter().take_while(is_hint).count())
}

/// What follows a `WITH`: `name (columns) AS (…)`.
pub(super) fn starts_definitions(nodes: &[Node]) -> bool {
    let name = usize::from(word_at(nodes, 0) == "recursive");
    let after_columns = name + 1 + usize::from(is_group_at(nodes, name + 1));
    word_at(nodes, after_columns) == "as" && starts_query(&nodes[after_columns + 1..], Dialect::Sqlite)
}
