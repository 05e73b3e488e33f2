//! What is known of an app before its routes are read.

use std::collections::BTreeSet;

use crate::app::paths::plain_path;
use crate::app::{App, Engine, Files, Gems, Layout, Version, is_in_code};

/// Whose rules apply to an app with no lock file: the last release that refuses nothing that older ones take.
const RAILS_BY_DEFAULT: Version = Version(7, 2);

struct BootFile {
    path: String,
    text: String,
}

pub(crate) struct Sources<'a> {
    pub(super) app: App<'a>,
    pub(super) layout: Layout,
    pub(super) engines: Vec<Engine>,
    pub(super) rails: Version,
    /// What Rails runs as it boots, in that order.
    boot_files: Vec<BootFile>,
}

impl<'a> Sources<'a> {
    pub(crate) fn read(files: &'a Files) -> Self {
        let gems = Gems::read(files);
        let (app, layout) = rayon::join(|| App::read(files), || Layout::with_controllers(files, &gems));
        let read = |path: String| Some(BootFile { text: files.read(&path).ok()?, path });
        let boot_files = layout.boot_files(files).into_iter().filter_map(read).collect();
        let of_gems = gems.paths.iter().map(|path| plain_path(path));
        let folders: BTreeSet<String> = layout.parts().chain([""]).map(Into::into).chain(of_gems).collect();
        let engines = folders.iter().flat_map(|folder| Engine::all_in(files, folder)).collect();
        let rails = app.gems.version("actionpack").or(app.gems.rails_version()).unwrap_or(RAILS_BY_DEFAULT);
        Self { app, layout, engines, rails, boot_files }
    }

    /// Those of the Ruby files in a folder which have one of some words outside their comments.
    pub(super) fn files_with(&self, folder: &str, words: &[&str]) -> Vec<String> {
        let files = self.app.files;
        let has_word =
            |path: &String| files.read(path).is_ok_and(|text| words.iter().any(|word| is_in_code(&text, word)));
        files.ruby_files(folder).into_iter().filter(has_word).collect()
    }

    /// Those of the files that Rails runs as it boots which have one of some words outside their comments.
    pub(super) fn boot_files_with(&self, words: &[&str]) -> Vec<String> {
        let has_word = |file: &&BootFile| words.iter().any(|word| is_in_code(&file.text, word));
        self.boot_files.iter().filter(has_word).map(|file| file.path.clone()).collect()
    }
}
