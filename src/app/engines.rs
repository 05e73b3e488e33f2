//! The Rails engines whose code is in the app's repository.

use super::config::Config;
use super::definitions::each_definition;
use super::files::Files;
use super::layout::engine_files;
use super::store::join;
use crate::ruby::tree::{Definition, Expr};
use crate::ruby::{self, demodulize};

pub(crate) struct Engine {
    pub class: String,
    pub folder: String,
    /// What it gives to `isolate_namespace`.
    pub isolated_namespace: Option<String>,
    /// What it gives to `engine_name`.
    given_name: Option<String>,
}

impl Engine {
    /// Those of a gem or a pack, or with no folder, of the app itself.
    pub(crate) fn all_in(files: &Files, folder: &str) -> Vec<Self> {
        let lib = join(folder, "lib");
        // A small gem defines its engine in its main file. The app's own `lib` has no such file.
        let top_files = if folder.is_empty() { Vec::new() } else { files.files(&lib) };
        let top_files = top_files.into_iter().filter(|name| name != "engine.rb").map(|name| join(&lib, &name));
        let mut engines = Vec::new();
        for file in engine_files(files, folder).into_iter().chain(top_files) {
            if file.strip_suffix(".rb").is_some()
                && files.read(&file).is_ok_and(|text| text.contains("Rails::Engine"))
                && let Ok(program) = files.parsed(&file, 0, ruby::parse)
            {
                each_definition(&program.statements, &mut |class, definition| {
                    engines.extend(is_engine(definition).then(|| Self::new(class, definition, folder)));
                });
            }
        }
        engines
    }

    fn new(class: &str, definition: &Definition, folder: &str) -> Self {
        let argument_of = |method: &str| {
            let mut calls = definition.body.iter().filter_map(|node| node.expr.call());
            Some(&calls.rfind(|call| &*call.method == method)?.arguments.first()?.expr)
        };
        let isolated_namespace = match argument_of("isolate_namespace") {
            Some(Expr::Constant(written)) => Some(namespace_meant(written, class)),
            _ => None,
        };
        let given_name = argument_of("engine_name").and_then(Expr::text).map(Into::into);
        Self { class: class.into(), folder: folder.into(), isolated_namespace, given_name }
    }

    /// Rails' `engine_name`.
    pub(crate) fn name(&self, config: &Config) -> String {
        let named_after = self.isolated_namespace.as_ref().unwrap_or(&self.class);
        self.given_name.clone().unwrap_or_else(|| config.inflector.underscore(named_after).replace('/', "_"))
    }
}

/// Inside `module Shop::Admin`, `Admin` is that module.
fn namespace_meant(written: &str, class: &str) -> String {
    let mut around = class.rmatch_indices("::").map(|(at, _)| &class[..at]);
    around.find(|outer| demodulize(outer) == written).unwrap_or(written.trim_start_matches("::")).into()
}

fn is_engine(definition: &Definition) -> bool {
    let superclass = definition.superclass.as_ref().map(|superclass| &superclass.expr);
    matches!(superclass, Some(Expr::Constant(parent)) if parent.trim_start_matches("::") == "Rails::Engine")
}
