//! The files that are read whether or not something names them, parsed in parallel.

use std::sync::Arc;

use rayon::prelude::*;

use crate::app::{Files, Gems, Layout};
use crate::error::{Result, bail};
use crate::limits::MODEL_FILES;
use crate::ruby::{self, tree::Program};

/// So many files share one stack for the parser.
const FILES_AT_A_TIME: usize = 24;

pub(super) struct Parsed {
    pub path: Arc<str>,
    pub program: Result<Arc<Program>>,
}

pub(crate) struct Sources {
    pub(super) layout: Layout,
    /// What Rails runs as it boots, in that order.
    pub(super) boot: Vec<Parsed>,
    pub(super) models: Vec<Parsed>,
}

pub(super) fn parse(files: &Files, path: &str) -> Parsed {
    Parsed { path: path.into(), program: files.parsed(path, 0, ruby::parse) }
}

fn parse_all(files: &Files, paths: &[String]) -> Vec<Parsed> {
    let parse_some =
        |some: &[String]| ruby::with_stack(|| some.iter().map(|path| parse(files, path)).collect::<Vec<_>>());
    paths.par_chunks(FILES_AT_A_TIME).with_max_len(1).flat_map_iter(parse_some).collect()
}

pub(crate) fn gather(files: &Files, gems: &Gems) -> Result<Sources> {
    let layout = Layout::of(files, gems);
    let read_models = || {
        let paths = layout.model_files(files);
        if paths.len() > MODEL_FILES {
            bail!("the app has {} model files, over the limit of {MODEL_FILES}", paths.len());
        }
        Ok(parse_all(files, &paths))
    };
    let (models, boot) = rayon::join(read_models, || parse_all(files, &layout.boot_files(files)));
    Ok(Sources { layout, boot, models: models? })
}
