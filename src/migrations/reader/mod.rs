//! Evaluates a migration's way up, and hands what it does to the migrator.

mod class;
mod commands;
mod direction;
mod loader;
mod rows;
mod setup;
mod sql;
mod sql_files;
mod state;
mod tables;
mod vocabulary;

use rayon::prelude::*;

use super::migrator::Migrator;
use crate::app::{App, Environment};
use crate::ruby::{self, Evaluator, Namespaces};
use loader::Loader;
use state::Reader;

/// So many files share one stack for the parser.
const FILES_AT_A_TIME: usize = 32;

pub(super) fn run(app: &App, mut migrator: Migrator, paths: &[String], environment: Environment) -> Migrator {
    if paths.is_empty() {
        return migrator;
    }
    // The files remember what is made of them, so this only does the parsing on all cores.
    paths.par_chunks(FILES_AT_A_TIME).for_each(|some| {
        ruby::with_stack(|| some.iter().for_each(|path| _ = app.files.parsed(path, 0, ruby::parse)));
    });
    let loader = Loader::new(app);
    ruby::with_stack(|| {
        for path in paths {
            // Each is read by itself, as a class of one migration may have the name of another's.
            let mut ruby = Evaluator::new(
                Reader::new(app, &loader, migrator, path, environment),
                Namespaces::with_autoloader(&loader),
            );
            ruby.migrate();
            migrator = ruby.vocabulary.migrator;
        }
        migrator
    })
}
