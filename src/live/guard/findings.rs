//! Asks the database about a statement's names, and then about those in the views and functions that they stand for.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::live::objects::{Function, Objects, Relation};
use crate::live::problem::{Forbidden, Result};
use crate::sql::Dialect;
use crate::sql::statement::Statement;
use crate::text::{is_word_char, words};

/// Of views within views, and functions within functions.
pub(super) const DEEPEST: usize = 24;

pub(in crate::live) struct Findings {
    dialect: Dialect,
    /// By their names, as the dialect compares them.
    relations: FxHashMap<String, Vec<Relation>>,
    functions: FxHashMap<String, Vec<Function>>,
}

/// All that a function's body may mean as a name, its strings included.
pub(super) fn names_in_body(body: &str) -> impl Iterator<Item = String> {
    let quoted = body.split('"').skip(1).map(String::from);
    // No text of PostgreSQL's has a NUL, so one can stand for the doubled quote in a name.
    let with_quotes = body.replace("\"\"", "\0").split('"').skip(1).map(|name| name.replace('\0', "\"")).collect_vec();
    // A bare name may also have a `$`, and any character outside ASCII.
    let bare = body.split(|c: char| c.is_ascii() && !is_word_char(c) && c != '$').filter(|name| !name.is_empty());
    words(body)
        .chain(bare)
        .flat_map(|word| [word.to_ascii_lowercase(), word.into()])
        .chain(quoted)
        .chain(with_quotes)
        .filter(|name| name.len() < 64)
        .unique()
}

/// PostgreSQL's `_users` is an array of the rows of `users`.
pub(super) fn element_type(name: &str) -> &str {
    name.trim_start_matches('_')
}

fn owned_names(statement: &Statement) -> Vec<String> {
    let outline = statement.outline();
    let of_sources = outline.sources.iter().flat_map(|source| &source.path).map(String::as_str);
    let of_arrays = outline.mentions.iter().map(|mention| element_type(mention.name()));
    statement.names().into_iter().chain(of_sources).chain(of_arrays).map(|name| statement.dialect.fold(name)).collect()
}

impl Findings {
    pub(in crate::live) fn gather(
        statement: &Statement,
        mut look_up: impl FnMut(&[String]) -> Result<Objects>,
    ) -> Result<Self> {
        let dialect = statement.dialect;
        let mut findings = Self { dialect, relations: FxHashMap::default(), functions: FxHashMap::default() };
        let (mut asked, mut names) = (FxHashSet::default(), owned_names(statement));
        for _ in 0..DEEPEST {
            names.retain(|name| asked.insert(name.clone()));
            if names.is_empty() {
                return Ok(findings);
            }
            let Objects { relations, functions } = look_up(&names)?;
            names.clear();
            for relation in relations {
                let query = relation.query.as_deref().and_then(|query| Statement::parse(query, dialect).ok());
                names.extend(query.iter().flat_map(owned_names));
                names.extend(relation.module_words().map(|word| dialect.fold(word)));
                findings.relations.entry(dialect.fold(&relation.name)).or_default().push(relation);
            }
            for function in functions {
                names.extend(function.body.iter().flat_map(|body| names_in_body(body)));
                findings.functions.entry(function.name.clone()).or_default().push(function);
            }
        }
        Err(Forbidden::TooInvolved.into())
    }

    /// In every schema.
    pub(super) fn relations(&self, name: &str) -> &[Relation] {
        self.relations.get(&self.dialect.fold(name)).map_or(&[], Vec::as_slice)
    }

    /// The one that the server will take.
    pub(super) fn relation(&self, schema: Option<&str>, name: &str) -> Option<&Relation> {
        let is_meant = |relation: &&Relation| match (schema, &relation.schema) {
            (Some(written), Some(own)) => written == own,
            _ => relation.is_in_path,
        };
        let all = self.relations(name);
        // On a file system that tells case apart, so does MySQL.
        all.iter().filter(is_meant).find(|relation| relation.name == name).or_else(|| all.iter().find(is_meant))
    }

    /// Whether the statement, or a view or a function in it, names one of some relations or functions.
    pub(super) fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| !self.relations(name).is_empty() || !self.functions(name).is_empty())
    }

    pub(super) fn functions(&self, name: &str) -> &[Function] {
        self.functions.get(name).map_or(&[], Vec::as_slice)
    }
}
