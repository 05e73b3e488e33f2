//! The macros and models of well-known gems, from the tables in `grammars/`.

use std::sync::{Arc, LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use crate::ruby::{self, Expr, Method, Program};
use crate::text::rows;

/// Ruby that is parsed when an app first uses it.
struct Snippet {
    source: String,
    program: OnceLock<Program>,
}

impl Snippet {
    fn program(&self) -> &Program {
        self.program.get_or_init(|| ruby::parse(&format!("{}end", self.source)).expect("the grammar table is Ruby"))
    }
}

/// Gem, table and class.
static MODELS: LazyLock<Vec<[&str; 3]>> = LazyLock::new(|| {
    let tables =
        rows(include_str!("../../grammars/gem_tables.tsv")).map(|[gem, _, table, _, _, model]| [gem, table, model]);
    tables.filter(|[.., model]| !model.is_empty()).collect()
});

static SNIPPETS: LazyLock<FxHashMap<&str, Snippet>> = LazyLock::new(|| {
    let snippet = |source| Snippet { source, program: OnceLock::new() };
    let class = |&[_, table, model]: &[&'static str; 3]| {
        (model, snippet(format!("class {model} < ActiveRecord::Base\nself.table_name = '{table}'\n")))
    };
    let mut snippets: FxHashMap<_, _> = MODELS.iter().map(class).collect();
    for [name, parameters, declaration] in rows(include_str!("../../grammars/gem_macros.tsv")) {
        snippets.entry(name).or_insert_with(|| snippet(format!("def {name}({parameters})\n"))).source +=
            &format!("{declaration}\n");
    }
    snippets
});

pub(super) fn model_of(gem: &str, table: &str) -> Option<&'static str> {
    MODELS.iter().find(|row| row[..2] == [gem, table]).map(|[.., model]| *model)
}

/// The gem that defines a class, and the class's source.
pub(super) fn model(name: &str) -> Option<(&'static str, &'static Program)> {
    let [gem, ..] = MODELS.iter().find(|[.., model]| *model == name)?;
    Some((gem, SNIPPETS.get(name)?.program()))
}

pub(super) fn macro_named(name: &str) -> Option<&'static Arc<Method>> {
    match &SNIPPETS.get(name)?.program().statements.first()?.expr {
        Expr::Method(method) => Some(method),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_valid_ruby() {
        for [name] in rows(include_str!("../../grammars/gem_macros.tsv")) {
            assert_eq!(SNIPPETS[name].program().error, None, "{name}");
            assert!(model(name).is_some() || macro_named(name).is_some_and(|m| m.code().is_some()), "{name}");
        }
    }
}
