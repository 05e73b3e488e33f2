//! The columns whose names stand nowhere in the app's code.

use rustc_hash::FxHashSet;

use super::app_code::Code;
use super::derived;
use super::finder::Finder;
use super::sources::File;
use super::templates::Syntax;

/// The gem annotate lists every column in a comment.
fn is_comment(file: &File, line: &str) -> bool {
    file.source.syntax == Syntax::Ruby && line.trim_ascii_start().starts_with("# ")
}

fn is_outside_word(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'_'
}

impl Code<'_> {
    /// Otherwise the code that uses its models is in another repository, or is not checked out.
    pub(crate) fn has_more_than_models(&self) -> bool {
        let is_users = |path: &str| path.contains("app/") && !path.contains("app/models/");
        self.read().sources.files.iter().any(|file| is_users(&file.path))
    }

    /// Those of some columns' names that the code holds in no form, for whatever table.
    pub(crate) fn unnamed<'n>(&self, columns: &FxHashSet<&'n str>) -> FxHashSet<&'n str> {
        // Most stand in a model as they are. Only the rest are worth the search of all code, for all their forms.
        let plain = self.named_in_models(columns);
        let rest: FxHashSet<&str> = columns.iter().filter(|name| !plain.contains(name.as_bytes())).copied().collect();
        let finder = Finder::new(rest.iter().copied());
        let derived = self.read().each_file(|file| {
            let found = finder.find(&file.source.text, |_| true).filter(|own| !is_comment(file, own.before));
            let stems = found.flat_map(|own| derived::stems(own.word).chain(derived::found_by(own.word)));
            Some(stems.filter_map(|name| rest.get(name)).copied().collect::<Vec<&str>>())
        });
        rest.difference(&derived.into_iter().flatten().collect()).copied().collect()
    }

    fn named_in_models<'n>(&self, columns: &FxHashSet<&'n str>) -> FxHashSet<&'n [u8]> {
        let columns: FxHashSet<&[u8]> = columns.iter().map(|name| name.as_bytes()).collect();
        let in_files = self.read().each_file(|file| {
            if !file.path.contains("/models/") {
                return None;
            }
            let lines = file.source.text.lines().filter(|line| !is_comment(file, line));
            let words = lines.flat_map(|line| line.as_bytes().trim_ascii_start().split(|byte| is_outside_word(*byte)));
            let named = words.filter(|word| !word.is_empty()).filter_map(|word| columns.get(word));
            Some(named.copied().collect::<FxHashSet<&[u8]>>())
        });
        in_files.into_iter().flatten().collect()
    }
}
