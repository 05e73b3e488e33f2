//! Which model a constant means where it is written.

use rustc_hash::{FxHashMap, FxHashSet};

use super::models::Models;
use super::types::ModelIndex;
use crate::ruby::{demodulize, plain_name};

pub(super) struct Constants<'a> {
    /// The last part of each model's name.
    of_models: FxHashSet<&'a str>,
    /// Those that the app's files are named after, in the form of [`plain_name`], each with its file's place among them.
    of_files: FxHashMap<String, usize>,
    /// The same for its folders.
    of_folders: FxHashSet<String>,
}

/// `shop/order` for `app/forms/shop/order.rb`.
fn below_load_path(path: &str) -> Option<&str> {
    let stem = path.strip_suffix(".rb")?;
    let in_app = stem.split_once("app/").and_then(|(_, rest)| rest.split_once('/'));
    let name = in_app.or_else(|| stem.split_once("lib/"))?.1;
    Some(name.strip_prefix("concerns/").unwrap_or(name))
}

impl<'a> Constants<'a> {
    pub(super) fn of<'p>(models: &Models<'a>, paths: impl Iterator<Item = &'p str>) -> Self {
        let of_models: FxHashSet<&str> = models.document.models.iter().map(|own| demodulize(&own.class_name)).collect();
        let (mut of_files, mut of_folders) = (FxHashMap::default(), FxHashSet::default());
        for (position, path) in paths.enumerate() {
            let Some(name) = below_load_path(path).map(plain_name) else { continue };
            of_folders.extend(name.match_indices('/').skip(1).map(|(end, _)| name[..end].to_owned()));
            of_files.entry(name).or_insert(position);
        }
        Self { of_models, of_files, of_folders }
    }

    /// The place of the file that is named after a constant.
    pub(super) fn file_of(&self, full_name: &str) -> Option<usize> {
        self.of_files.get(&plain_name(full_name)).copied()
    }

    fn has_path_for(&self, full_name: &str) -> bool {
        let name = plain_name(full_name);
        self.of_files.contains_key(&name) || self.of_folders.contains(&name)
    }

    /// `scopes` are where Ruby looks before the top level, in order. `in_file` are the full names that the file defines.
    pub(super) fn model<'s>(
        &self,
        models: &Models,
        written: &str,
        scopes: impl Iterator<Item = &'s str>,
        in_file: &FxHashSet<String>,
    ) -> Option<ModelIndex> {
        if !self.of_models.contains(demodulize(written)) {
            return None;
        }
        if let Some(absolute) = written.strip_prefix("::") {
            return models.with_class(absolute);
        }
        let first_part = written.split("::").next().unwrap_or(written);
        for scope in scopes {
            let full_name = [scope, "::", written].concat();
            let model = models.with_class(&full_name);
            // Ruby goes no further once a scope has the first part.
            let start = &full_name[..full_name.len() - written.len() + first_part.len()];
            if model.is_some() || in_file.contains(start) || self.has_path_for(start) {
                return model;
            }
        }
        models.with_class(written)
    }
}
