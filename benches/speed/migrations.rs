//! What migrations add to a `diff`, and how long many of them take.

use std::path::{Path, PathBuf};

/// Migration files in an app, for as long as this lives.
pub(crate) struct Added(Vec<PathBuf>);

impl Added {
    /// In each four: a new table, and a column, an index and a rename on `table`, which exists.
    pub(crate) fn to(root: &Path, table: &str, count: usize) -> Self {
        let folder = root.join("db/migrate");
        std::fs::create_dir_all(&folder).expect("the app can be written to");
        let write = |number: usize| {
            let path = folder.join(format!("{}_bench_step{number}.rb", 29_990_101_000_000 + number));
            let statements = statements(table, number);
            let class = format!(
                "class BenchStep{number} < ActiveRecord::Migration[6.1]\n  def change\n{statements}\n  end\nend\n"
            );
            std::fs::write(&path, class).expect("the app can be written to");
            path
        };
        Self((0..count).map(write).collect())
    }
}

fn statements(table: &str, number: usize) -> String {
    let name = format!("bench{}", number / 4);
    match number % 4 {
        0 => format!(
            "    create_table :{name}s do |t|\n      t.string :name, null: false, index: true\n      \
             t.integer :rank, default: 0\n      t.timestamps\n    end"
        ),
        1 => format!("    add_column :{table}, :{name}, :string"),
        2 => format!("    add_index :{table}, :{name}, name: :by_{name}"),
        _ => format!("    rename_column :{table}, :{name}, :{name}_code"),
    }
}

impl Drop for Added {
    fn drop(&mut self) {
        for path in &self.0 {
            std::fs::remove_file(path).expect("it was just written");
        }
    }
}
