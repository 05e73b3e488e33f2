//! The manual's runs and answers are what the example app gives, with its pending migration on a branch.

use serde_json::Value;

use crate::migration_diff::shop_on_its_branch;

/// The text of each fenced block of one language, in the README and the manual.
fn blocks(language: &str) -> Vec<String> {
    let pages = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let text: String = pages.map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let opening = format!("```{language}\n");
    text.split(&opening).skip(1).map(|rest| rest.split_once("```").unwrap().0.into()).collect()
}

/// Whether the output is the example, in which `…` stands for any text.
fn is_shown(output: &str, example: &str) -> bool {
    let pattern = example.split('…').map(regex_lite::escape).collect::<Vec<_>>().join("(?s:.*)");
    regex_lite::Regex::new(&format!("^{pattern}$")).unwrap().is_match(output)
}

#[test]
fn each_run_prints_what_the_manual_shows() {
    let (shop, runs) = (shop_on_its_branch(), blocks("console"));
    assert!(runs.len() >= 6);
    for run in runs {
        let (command, example) = run.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let output = shop.shell(&format!("COLUMNS=100 {command}")).out;
        assert!(is_shown(&output, example), "{command} prints:\n{output}");
    }
}

/// An example may leave out keys, and items of a list.
fn is_part_of(example: &Value, answer: &Value) -> bool {
    match (example, answer) {
        (Value::Object(some), Value::Object(all)) => {
            some.iter().all(|(key, value)| all.get(key).is_some_and(|own| is_part_of(value, own)))
        }
        (Value::Array(some), Value::Array(all)) => some.iter().all(|item| all.iter().any(|own| is_part_of(item, own))),
        _ => example == answer,
    }
}

#[test]
fn each_tool_answers_as_the_manual_shows() {
    let (shop, mut tools) = (shop_on_its_branch(), Vec::new());
    for block in blocks("jsonc") {
        let (call, example) = block.strip_prefix("// ").unwrap().split_once('\n').unwrap();
        let (tool, arguments) = call.split_once(' ').unwrap();
        let answer = shop.call(tool, &serde_json::from_str(arguments).unwrap());
        assert!(is_part_of(&serde_json::from_str(example).unwrap(), &answer), "{call} answers:\n{answer}");
        tools.push(Value::from(tool));
    }
    let status = shop.call("rails_status", &serde_json::json!({}));
    assert!(is_part_of(&status["tools"], &tools.into()), "a tool has no example");
}
