//! The modules use only what `docs/architecture.md` allows them.

use std::collections::BTreeSet;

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

fn first_word(text: &str) -> String {
    text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
}

/// The first word of each item of `a::b, c::{d, e}}`, up to the brace that closes the group.
fn group_members(group: &str) -> Vec<String> {
    let (mut members, mut depth) = (vec![first_word(group)], 0);
    for (at, sign) in group.char_indices() {
        match sign {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 => members.push(first_word(&group[at + 1..])),
            _ => {}
        }
    }
    members
}

/// The modules that source names after `crate::`, alone or in braces.
fn modules_named(source: &str) -> BTreeSet<String> {
    let members = |path: &str| path.strip_prefix('{').map_or_else(|| vec![first_word(path)], group_members);
    source.split("crate::").skip(1).flat_map(members).collect()
}

#[test]
fn a_grouped_import_is_seen() {
    let named = modules_named("use crate::{dump::{a, lint}, models};\nuse crate::sql::Name;");
    assert_eq!(Vec::from_iter(named), ["dump", "models", "sql"]);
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
    for layer in &layers {
        for file in walkdir::WalkDir::new(format!("src/{}", layer.name)).into_iter().map(Result::unwrap) {
            if file.path().extension().is_none_or(|extension| extension != "rs") {
                continue;
            }
            let (path, source) = (file.path().display(), std::fs::read_to_string(file.path()).unwrap());
            let named = modules_named(&source);
            for other in layers.iter().filter(|other| other.name != layer.name && named.contains(&other.name)) {
                assert!(layer.may_use.contains(&other.name), "{path} uses {}", other.name);
            }
            let knows_the_protocol = source.contains("rmcp::") || source.contains("tokio::");
            assert!(layer.name == "mcp" || !knows_the_protocol, "{path} uses rmcp or tokio");
        }
    }
}
