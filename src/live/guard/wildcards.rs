//! Replaces each `*` that would take in a hidden column.

use itertools::Itertools;

use super::relations::Seen;
use crate::hide::Visibility;
use crate::live::problem::Forbidden;
use crate::sql::statement::{Outline, Source, Statement, Wildcard};
use crate::sql::{Dialect, quote_string};

/// What stands in place of a hidden value.
pub(in crate::live) const MARK: &str = "[hidden]";

/// The sources that have hidden columns.
pub(super) type Guarded<'a> = [(&'a Source, Seen<'a>)];

/// Nothing if no `*` has to be replaced.
pub(super) fn replaced(
    statement: &Statement,
    outline: &Outline,
    guarded: &Guarded,
) -> Result<Option<String>, Forbidden> {
    let (mut text, mut copied) = (String::new(), 0);
    for wildcard in &outline.wildcards {
        if let Some(columns) = replacement(wildcard, statement, outline, guarded)? {
            text += &format!("{} {columns} ", &statement.text[copied..wildcard.span.start]);
            copied = wildcard.span.end;
        }
    }
    Ok((copied > 0).then(|| text + &statement.text[copied..]))
}

fn replacement(
    wildcard: &Wildcard,
    statement: &Statement,
    outline: &Outline,
    guarded: &Guarded,
) -> Result<Option<String>, Forbidden> {
    let dialect = statement.dialect;
    let qualifier = wildcard.qualifier.last();
    let is_named = |source: &Source| {
        qualifier.is_none_or(|name| source.handle().is_some_and(|own| dialect.is_same_name(own, name)))
    };
    let covered =
        outline.sources.iter().filter(|own| Some(own.select) == wildcard.select && !own.is_enclosed && is_named(own));
    let covered = covered.collect_vec();
    let seen_of = |source: &Source| guarded.iter().find(|(own, _)| std::ptr::eq(*own, source)).map(|(_, seen)| seen);
    // Which of two sources a name means is for the server to say, so `name.*` stays only if neither is guarded.
    let may_be_guarded = |name: &str| {
        let mut handles = guarded
            .iter()
            .flat_map(|(own, _)| own.handle().into_iter().chain(own.next_words.iter().map(String::as_str)));
        handles.any(|own| dialect.is_same_name(own, name))
    };
    let stays_doubtful = qualifier.is_some_and(|name| may_be_guarded(name));
    if covered.is_empty() {
        // It is inside an expression, or belongs to an outer select. MySQL has aliases that look like keywords, so
        // there the name may be that of a source which was not seen to have it.
        let is_of_open_source =
            qualifier.is_some() && dialect != Dialect::MySql && outline.sources.iter().any(is_named) && !stays_doubtful;
        return if guarded.is_empty() || is_of_open_source { Ok(None) } else { Err(Forbidden::Wildcard) };
    }
    if covered.iter().all(|source| seen_of(source).is_none()) {
        return if stays_doubtful { Err(Forbidden::Wildcard) } else { Ok(None) };
    }
    // `USING` makes one column of two.
    if covered.len() > 1 && statement.joins_with_using() {
        return Err(Forbidden::Wildcard);
    }
    let columns_of = |source: &&Source| {
        // As it is written, since MySQL tells an alias's case.
        let written = &statement.text[source.written_handle.clone()];
        match (seen_of(source), source.handle()) {
            (Some(seen), _) => Ok(columns(written, seen, dialect)),
            (None, Some(handle)) if !may_be_guarded(handle) => Ok(vec![format!("{written}.*")]),
            (None, _) => Err(Forbidden::Wildcard),
        }
    };
    Ok(Some(covered.iter().map(columns_of).flatten_ok().collect::<Result<Vec<_>, _>>()?.join(", ")))
}

fn columns(handle: &str, seen: &Seen, dialect: Dialect) -> Vec<String> {
    let listed = seen.columns.iter().filter(|(column, _)| !column.is_invisible);
    let written = listed.filter_map(|(column, visibility)| match visibility {
        Visibility::Shown => Some(format!("{handle}.{}", dialect.quote(&column.name))),
        Visibility::Masked => Some(format!("{} AS {}", quote_string(MARK, dialect), dialect.quote(&column.name))),
        Visibility::Absent => None,
    });
    written.collect()
}
