//! The settings in `config/` that change what a dump, a model or a route means.

mod inflections;
mod paths;
mod reader;
#[cfg(test)]
mod tests;
mod values;

use std::rc::Rc;
use std::sync::Arc;

pub(crate) use values::Config;

use super::files::Files;
use super::store::fingerprint;
use super::unread::Unread;
use crate::error::Result;
use crate::limits::EVALUATION_STEPS;
use crate::ruby::tree::Program;
use crate::ruby::{self, Evaluator, File, Namespaces};
use reader::{Audience, Reader};

/// A file is parsed only if one of these stands outside its comments.
const WORDS: [&str; 11] = [
    "api_only",
    "schema_format",
    "table_name_prefix",
    "table_name_suffix",
    "table_names",
    "inflections",
    "datetime_type",
    "ignore_tables",
    "load_paths",
    "paths[",
    "paths.add",
];

/// A file that may hold a setting.
struct Parsed {
    program: Arc<Program>,
    fingerprint: u64,
}

pub(crate) fn is_in_code(text: &str, word: &str) -> bool {
    let line_before = |at: usize| text[..at].rsplit('\n').next().unwrap_or_default();
    memchr::memmem::find_iter(text.as_bytes(), word).any(|at| !line_before(at).trim_start().starts_with('#'))
}

fn parse(text: &str) -> Result<Option<Parsed>> {
    if !WORDS.into_iter().any(|word| is_in_code(text, word)) {
        return Ok(None);
    }
    Ok(Some(Parsed { program: Arc::new(ruby::parse(text)?), fingerprint: fingerprint(&text) }))
}

/// In the order in which they take effect. The dumps are written in development.
fn config_files(files: &Files) -> impl Iterator<Item = (String, Audience)> {
    let (development, others): (Vec<_>, Vec<_>) =
        files.ruby_files("config/environments").into_iter().partition(|path| path.ends_with("/development.rb"));
    let for_all = ["config/environment.rb", "config/application.rb"].map(String::from);
    let own = for_all.into_iter().chain(development).chain(files.ruby_files("config/initializers"));
    let others = others.into_iter().map(|path| (path, Audience::OtherEnvironment));
    others.chain(own.map(|path| (path, Audience::Development)))
}

pub(super) fn read(files: &Files, unread: &mut Vec<Unread>) -> Config {
    let mut ruby = Evaluator::new(Reader::new(files), Namespaces::default());
    for (path, audience) in config_files(files) {
        let Ok(parsed) = files.parsed(&path, 0, parse) else { continue };
        let Some(parsed) = &*parsed else { continue };
        let file = Rc::new(File { path: path.into(), program: parsed.program.clone(), gem: None });
        let reader = &mut ruby.vocabulary;
        reader.config.fingerprint = fingerprint(&(reader.config.fingerprint, &file.path, parsed.fingerprint));
        reader.audience = audience;
        ruby.namespaces.add_files(std::slice::from_ref(&file));
        if ruby.afresh(EVALUATION_STEPS, |ruby| ruby.run_file(&file)).passed_limit {
            ruby.vocabulary.report("A setting", &file.path, 0);
        }
    }
    unread.append(&mut ruby.vocabulary.unread);
    ruby.vocabulary.config
}
