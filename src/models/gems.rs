//! The macros and models of well-known gems, from the tables in `grammars/`.

use std::rc::Rc;
use std::sync::{Arc, LazyLock, OnceLock};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::app::Gems;
use crate::document::Table;
use crate::ruby::tree::{Expr, Program};
use crate::ruby::{self, Defined, File, Scope};
use crate::text::rows;

/// Before a gem's name, it marks a macro whose name is too common to mean that gem's unless it is locked.
const ONLY_IF_LOCKED: &str = "locked:";

struct Model {
    gem: &'static str,
    table: &'static str,
    class: &'static str,
}

/// A class or a method, as Ruby that is parsed when an app first uses it.
struct Snippet {
    gem: &'static str,
    needs_lock: bool,
    first_line: String,
    body: Vec<&'static str>,
    program: OnceLock<Arc<Program>>,
}

impl Snippet {
    fn new(gem: &'static str, first_line: String) -> Self {
        let plain = gem.trim_start_matches(ONLY_IF_LOCKED);
        Self { gem: plain, needs_lock: plain != gem, first_line, body: Vec::new(), program: OnceLock::new() }
    }

    fn file(&self) -> File {
        let parse = || ruby::parse(&format!("{}\n{}\nend", self.first_line, self.body.join("\n")));
        let program = self.program.get_or_init(|| Arc::new(parse().expect("the grammar table is Ruby")));
        File { path: self.gem.into(), program: program.clone(), gem: Some(self.gem) }
    }
}

static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let all = rows(include_str!("../../grammars/gem_tables.tsv"));
    all.map(|[gem, _, table, _, _, class]| Model { gem, table, class })
        .filter(|model| !model.class.is_empty())
        .collect()
});

/// By the name of the class or the macro, which several gems may have.
static SNIPPETS: LazyLock<FxHashMap<&str, Vec<Snippet>>> = LazyLock::new(|| {
    let mut snippets: FxHashMap<&str, Vec<Snippet>> = FxHashMap::default();
    for Model { gem, table, class } in MODELS.iter() {
        let first_line = format!("class {class} < ActiveRecord::Base; self.table_name = '{table}'");
        snippets.insert(class, vec![Snippet::new(gem, first_line)]);
    }
    for [gem, name, parameters, declaration] in rows(include_str!("../../grammars/gem_macros.tsv")) {
        let namesakes = snippets.entry(name).or_default();
        match namesakes.iter_mut().find(|snippet| snippet.gem == gem.trim_start_matches(ONLY_IF_LOCKED)) {
            Some(snippet) => snippet.body.push(declaration),
            None => namesakes.push_mut(Snippet::new(gem, format!("def {name}({parameters})"))).body.push(declaration),
        }
    }
    snippets
});

pub(super) fn classes() -> impl Iterator<Item = &'static str> {
    MODELS.iter().map(|model| model.class)
}

/// The model that the gem which owns a table has for it.
pub(super) fn model_of(table: &Table) -> Option<&'static str> {
    let gem = table.owner.package.as_ref()?;
    MODELS.iter().find(|model| model.gem == gem && model.table == table.name).map(|model| model.class)
}

pub(super) fn table_of(class: &str) -> Option<&'static str> {
    MODELS.iter().find(|model| model.class == class).map(|model| model.table)
}

/// What stands in for the file of a gem's model.
pub(super) fn model(class: &str) -> Option<File> {
    table_of(class).and_then(|_| Some(SNIPPETS.get(class)?.first()?.file()))
}

/// The locked gem's macro of that name, or else the first gem's.
pub(super) fn macro_named(name: &str, locked: &Gems) -> Option<Defined> {
    let snippet = SNIPPETS.get(name)?.iter().find_or_first(|snippet| locked.has(snippet.gem))?;
    let file = (!snippet.needs_lock || locked.has(snippet.gem)).then(|| snippet.file())?;
    let Expr::Method(method) = &file.program.statements.first()?.expr else { return None };
    Some(Defined { method: method.clone(), scope: Scope::top(Rc::new(file)) })
}

/// The models that `ActiveSupport.on_load` means by a name.
pub(super) fn models_of_load_hook(hook: &str) -> impl Iterator<Item = &'static str> {
    // The hook of a framework's abstract `Record` reaches all its models.
    let framework = hook.strip_suffix("record").filter(|framework| !framework.ends_with("variant_"));
    let letters = |name: &str| name.replace(['_', ':'], "").to_ascii_lowercase();
    let (hook, framework) = (letters(hook), framework.map(letters));
    let is_meant = move |class: &&str| {
        letters(class) == hook || class.split_once("::").is_some_and(|(outer, _)| Some(letters(outer)) == framework)
    };
    classes().filter(is_meant)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_valid_ruby() {
        for (name, namesakes) in SNIPPETS.iter().sorted_by_key(|(name, _)| **name) {
            assert!(namesakes.iter().all(|snippet| snippet.file().program.error.is_none()), "{name}");
        }
    }

    #[test]
    fn a_model_has_rows_of_one_gem() {
        assert!(MODELS.iter().all(|model| SNIPPETS[model.class].len() == 1));
    }

    #[test]
    fn a_common_name_is_no_gems_macro_unless_the_gem_is_locked() {
        assert!(macro_named("tracked", &Gems::default()).is_none());
        assert!(macro_named("acts_as_tree", &Gems::default()).is_some());
    }

    #[test]
    fn a_load_hook_names_a_model_or_a_whole_framework() {
        let meant = |hook| models_of_load_hook(hook).collect_vec();
        assert_eq!(meant("active_storage_variant_record"), ["ActiveStorage::VariantRecord"]);
        assert_eq!(meant("active_storage_record").len(), 3);
        assert_eq!(meant("action_controller").len(), 0);
    }
}
