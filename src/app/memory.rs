//! An app that is only in memory, for the tests and the fuzzer.

use std::collections::BTreeMap;

use super::store::{Entry, Kind, Store};

pub(super) struct Memory(BTreeMap<String, Vec<u8>>);

impl Memory {
    pub(super) fn new(files: &[(&str, &[u8])]) -> Self {
        Self(files.iter().map(|(path, bytes)| (format!("/{path}"), bytes.to_vec())).collect())
    }
}

impl Store for Memory {
    fn list(&self, folder: &str) -> Vec<Entry> {
        let inside = format!("/{folder}/").replace("//", "/");
        let entry = |rest: &str| {
            let (name, kind) = rest.split_once('/').map_or((rest, Kind::File), |(name, _)| (name, Kind::Folder));
            Entry { name: name.into(), kind, is_link: false }
        };
        let mut entries: Vec<Entry> = self.0.keys().filter_map(|path| path.strip_prefix(&inside)).map(entry).collect();
        entries.dedup();
        entries
    }

    fn read(&self, path: &str, _: u64) -> std::io::Result<Option<Vec<u8>>> {
        Ok(self.0.get(&format!("/{path}")).cloned())
    }
}
