//! The example of each rule and risk in the manual has its problem, and its fix has not.

use crate::app::{App, list};

const PAGES: [&str; 2] = [include_str!("../../docs/rules.md"), include_str!("../../docs/risks.md")];

/// Each rule's name, with the `diff` block under it.
fn examples() -> Vec<(&'static str, &'static str)> {
    let sections = PAGES.iter().flat_map(|page| page.split("## ").skip(1));
    let example = |section: &'static str| {
        let (name, text) = section.split_once('\n')?;
        Some((name, text.split_once("```diff\n")?.1.split_once("```")?.0))
    };
    sections.filter_map(example).collect()
}

/// The example app with one side of an example, whose own lines start with `sign`.
fn shop_with(example: &str, sign: char) -> App {
    let app = App::shop();
    for (number, part) in format!("\n{example}").split("\n # ").skip(1).enumerate() {
        let (place, diff) = part.split_once('\n').unwrap();
        let lines: Vec<&str> = diff.lines().filter_map(|line| line.strip_prefix([' ', sign])).collect();
        if place.ends_with("migration") {
            add_migration(&app, number, &lines);
        } else if !place.starts_with("config") && app.path(place).exists() {
            let before = app.read(place);
            app.write(place, format!("{}{}\nend\n", before.strip_suffix("end\n").unwrap(), lines.join("\n")));
        } else {
            app.write(place, lines.join("\n"));
        }
    }
    app
}

fn add_migration(app: &App, number: usize, lines: &[&str]) {
    let (of_class, steps): (Vec<&str>, Vec<&str>) = lines.iter().partition(|line| line.starts_with("disable_ddl"));
    if !steps.is_empty() {
        let (of_class, steps) = (of_class.join("\n"), steps.join("\n"));
        let source =
            format!("class Step{number} < ActiveRecord::Migration[8.1]\n{of_class}\ndef change\n{steps}\nend\nend\n");
        app.write(&format!("db/migrate/2027010100000{number}_step{number}.rb"), source);
    }
}

fn findings(app: &App, rule: &str) -> usize {
    let answer = app.run("lint --severity info --certainty likely --format json").json();
    let kinds = list(&answer["findings"]).iter().map(|finding| &finding["kind"]);
    kinds.filter(|kind| *kind == rule || *kind == "unsupported_metadata" || *kind == "damaged_dump").count()
}

#[test]
fn each_example_has_its_problem_until_it_is_fixed() {
    let (shop, examples) = (App::shop(), examples());
    assert_eq!(examples.len(), 32);
    for (rule, example) in examples {
        let already = findings(&shop, rule);
        assert!(findings(&shop_with(example, '-'), rule) > already, "the example of {rule} has no problem");
        assert!(findings(&shop_with(example, '+'), rule) <= already, "the fix of {rule} does not work");
    }
}
