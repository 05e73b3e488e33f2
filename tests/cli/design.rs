//! The modules use only what `docs/architecture.md` allows them.

#[test]
fn data_flows_one_way() {
    let page = std::fs::read_to_string("docs/architecture.md").unwrap();
    let rows: Vec<Vec<&str>> = page
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('|').map(str::trim).collect())
        .collect();
    let modules: Vec<&str> = rows.iter().map(|row| row[1].trim_matches('`')).collect();
    assert_eq!(modules.len(), 13);
    for (position, (module, row)) in modules.iter().zip(&rows).enumerate() {
        let allows = |at: usize| {
            at == position
                || row[3].contains(&format!("`{}`", modules[at]))
                || (row[3].starts_with("all") && at < position)
        };
        for file in walkdir::WalkDir::new(format!("src/{module}"))
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let source = std::fs::read_to_string(file.path()).unwrap();
            let barred = (0..modules.len()).filter(|at| !allows(*at)).map(|at| format!("crate::{}", modules[at]));
            for name in barred.chain(["rmcp::".into(), "tokio::".into()].into_iter().filter(|_| *module != "mcp")) {
                assert!(!source.contains(&name), "{} uses {name}", file.path().display());
            }
        }
    }
}
