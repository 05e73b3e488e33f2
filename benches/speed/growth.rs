//! What ten times as much of one thing costs, with all else the same.

use std::path::Path;

use crate::process::{Cost, median, run};
use crate::subject::LARANEX;

const TABLE: &str = "CREATE TABLE things (id bigint PRIMARY KEY, state int, thing_id bigint);\n";
const DUMP: &str = "db/structure.sql";
const MODEL: &str = "app/models/thing.rb";

/// In each text, `@` is the number of the one that it makes.
struct Kind {
    name: &'static str,
    /// With an `@`, each is in a file of its own.
    path: &'static str,
    around: [&'static str; 2],
    each: &'static str,
    command: &'static str,
}

const KINDS: [Kind; 8] = [
    Kind {
        name: "tables",
        path: DUMP,
        around: [TABLE, ""],
        each: "CREATE TABLE t@ (id int PRIMARY KEY, thing_id bigint REFERENCES things);",
        command: "lint",
    },
    Kind {
        name: "views",
        path: DUMP,
        around: [TABLE, ""],
        each: "CREATE VIEW v@ AS SELECT state FROM things;",
        command: "impact things.state",
    },
    Kind {
        name: "triggers",
        path: DUMP,
        around: [TABLE, ""],
        each: "CREATE TRIGGER t@ BEFORE UPDATE OF state ON things EXECUTE FUNCTION f@();",
        command: "impact things.state",
    },
    Kind {
        name: "associations",
        path: MODEL,
        around: ["class Thing < ApplicationRecord\n", "end"],
        each: "has_many :parts@, class_name: 'Thing'",
        command: "lint",
    },
    Kind {
        name: "enum values",
        path: MODEL,
        around: ["class Thing < ApplicationRecord\nenum :state, {", "}\nend"],
        each: "state@: @,",
        command: "lint",
    },
    Kind {
        name: "migrations",
        path: "db/migrate/2030@_step@.rb",
        around: ["", ""],
        each: "class Step@ < ActiveRecord::Migration[8.1]\ndef change = create_table(:t@)\nend",
        command: "lint",
    },
    Kind {
        name: "routes",
        path: "config/routes.rb",
        around: ["Rails.application.routes.draw do\n", "end"],
        each: "resources :things@",
        command: "routes",
    },
    Kind {
        name: "code",
        path: "app/jobs/job@.rb",
        around: ["", ""],
        each: "class Job@\ndef perform = Thing.where(state: @).first.state\nend",
        command: "impact things.state",
    },
];
const SIZES: [usize; 2] = [500, 5_000];

pub(crate) fn report(scratch: &Path) {
    let [few, many] = SIZES;
    println!(
        "\n## From {few} to {many}\n\n| What | Command | ms | Times the time | Times the memory |\n|---|---|--:|--:|--:|"
    );
    for kind in &KINDS {
        let [few, many] = SIZES.map(|count| kind.cost(&scratch.join(format!("{} {count}", kind.name)), count));
        println!(
            "| {} | `{}` | {:.1} | {:.1} | {:.1} |",
            kind.name,
            kind.command,
            many.ms,
            many.ms / few.ms,
            many.mb / few.mb
        );
    }
}

impl Kind {
    fn cost(&self, root: &Path, count: usize) -> Cost {
        let write = |path: &str, text: &str| {
            std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            std::fs::write(root.join(path), text).unwrap();
        };
        write("config/database.yml", "development:\n  adapter: postgresql\n");
        write(DUMP, &format!("{TABLE}INSERT INTO schema_migrations (version) VALUES ('1');\n"));
        write(MODEL, "class Thing < ApplicationRecord; end");
        let numbered = |text: &str, number: usize| text.replace('@', &number.to_string());
        if self.path.contains('@') {
            (0..count).for_each(|number| write(&numbered(self.path, number), &numbered(self.each, number)));
        } else {
            let all: Vec<String> = (0..count).map(|number| numbered(self.each, number)).collect();
            write(self.path, &format!("{}{}\n{}", self.around[0], all.join("\n"), self.around[1]));
        }
        let root = root.display().to_string();
        let arguments: Vec<&str> = self.command.split(' ').chain(["--root", &root]).collect();
        median(5, || run(LARANEX, &arguments)).expect("the command does its job")
    }
}
