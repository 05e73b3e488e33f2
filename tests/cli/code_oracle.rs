//! What laranex says of code, against what Active Record did with it. `fixtures/servers/code/record` asks again.

use serde_json::{Value, json};

use crate::app::{App, list, sparse_list, text};

const RESULTS: &str = include_str!("../../fixtures/servers/code/results.tsv");
const CASES: &str = "lib/cases.rb";

/// Each case of a section, with its result.
fn recorded(section: &str) -> Vec<(&'static str, &'static str)> {
    let of_section = RESULTS.lines().filter_map(|line| line.strip_prefix(section)?.strip_prefix('\t'));
    let cases: Vec<_> = of_section.map(|line| line.split_once('\t').unwrap()).collect();
    assert!(!cases.is_empty());
    cases
}

fn blog() -> App {
    App::copy("fixtures/servers/code/blog")
}

fn certain_findings(app: &App) -> Vec<Value> {
    list(&app.run("lint --severity info --format json").json()["findings"]).to_vec()
}

#[test]
fn every_case_is_recorded() {
    let cases = include_str!("../../fixtures/servers/code/cases.txt").lines();
    let cases: Vec<&str> = cases.filter(|line| !line.is_empty() && !line.starts_with(['#', '['])).collect();
    assert_eq!(cases, RESULTS.lines().map(|line| line.split('\t').nth(1).unwrap()).collect::<Vec<_>>());
}

#[test]
fn an_unknown_name_is_certain_exactly_where_active_record_raises() {
    let cases = recorded("unknown_column");
    let lambdas: Vec<String> = cases.iter().map(|(ruby, _)| format!("-> {{ {ruby} }}")).collect();
    let findings = certain_findings(&blog().with(CASES, &lambdas.join("\n")));
    let places = findings.iter().flat_map(|finding| list(&finding["extensions"]["rails"]["locations"]));
    let lines: Vec<&Value> = places.filter(|at| at["file"] == CASES).map(|at| &at["line"]).collect();
    let is_wrong =
        |(line, (_, result)): &(u64, &(&str, &str))| lines.contains(&&json!(line)) != result.starts_with("raises");
    let wrong: Vec<_> = (1..).zip(&cases).filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_rule_fires_exactly_where_its_case_raises() {
    let findings = certain_findings(&blog());
    let name = |finding: &Value| {
        let subject = &finding["subject"];
        let columns = text(&subject["columns"]);
        format!("{} {} {columns}", text(&finding["kind"]), text(&subject["id"]).replace("primary:", ""))
    };
    let found: Vec<String> = findings.iter().map(name).collect();
    for (case, result) in recorded("rules") {
        let finding = case.split_once(": ").unwrap().0;
        assert_eq!(found.iter().any(|own| own == finding), result.starts_with("raises"), "{case} {result}");
    }
}

#[test]
fn every_method_that_active_record_makes_of_a_column_is_a_use() {
    for (case, methods) in recorded("methods") {
        let [model, _, column] = case.split(' ').collect::<Vec<_>>()[..] else { panic!("{case}") };
        // Each is of the class or of its records.
        let call = |method: &str| format!("{model}.first.{method}(1); {model}.{method}(1)");
        let calls: Vec<String> = methods.split(' ').map(call).collect();
        let impact = blog().with(CASES, &calls.join("\n")).call("rails_impact", &json!({ "table": column }));
        let certain = sparse_list(&list(&impact["code"]).iter().find(|own| own["file"] == CASES).unwrap()["certain"]);
        let missed: Vec<_> = (1..).zip(&calls).filter(|(line, _)| !certain.contains(&json!(line))).collect();
        assert!(missed.is_empty(), "{missed:#?}");
    }
}
