//! The modules use only what `docs/architecture.md` allows them.

use std::collections::BTreeSet;

use crate::imports;

/// A row of the table in `docs/architecture.md`.
struct Layer {
    name: String,
    may_use: BTreeSet<String>,
}

fn quoted_names(cell: &str) -> BTreeSet<String> {
    cell.split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

fn layers() -> Vec<Layer> {
    let page = std::fs::read_to_string("docs/architecture.md").unwrap();
    let mut layers: Vec<Layer> = Vec::new();
    for row in page.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        let may_use = if cells[3].starts_with("all") {
            layers.iter().map(|above| above.name.clone()).collect()
        } else {
            quoted_names(cells[3])
        };
        layers.push(Layer { name: cells[1].trim_matches('`').into(), may_use });
    }
    layers
}

#[test]
fn every_module_is_in_the_table() {
    let folders = std::fs::read_dir("src").unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    let folders: BTreeSet<String> = folders.map(|entry| entry.file_name().into_string().unwrap()).collect();
    assert_eq!(layers().into_iter().map(|layer| layer.name).collect::<BTreeSet<_>>(), folders);
}

#[test]
fn data_flows_one_way() {
    let layers = layers();
    for file in imports::source_files() {
        let Some(layer) = layers.iter().find(|layer| file.module.first() == Some(&layer.name)) else { continue };
        let named: BTreeSet<&String> =
            file.paths.iter().chain(&file.test_paths).filter_map(|path| path.first()).collect();
        for other in layers.iter().filter(|other| other.name != layer.name && named.contains(&other.name)) {
            assert!(layer.may_use.contains(&other.name), "{} uses {}", file.name(), other.name);
        }
        for (library, owners) in
            [("rmcp", &["mcp"][..]), ("tokio", &["mcp", "live"]), ("sqlx", &["live"]), ("rusqlite", &["live"])]
        {
            let may_use = owners.contains(&&*layer.name);
            assert!(may_use || !file.text.contains(&format!("{library}::")), "{} uses {library}", file.name());
        }
    }
}

#[test]
fn no_files_import_each_other() {
    assert_eq!(imports::circles(&imports::source_files()), Vec::<Vec<String>>::new());
}
