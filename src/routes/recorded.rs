//! Compares what we say of each case in `fixtures/routes` with what each release of Rails did.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::problem::Cause;
use super::{BeforeAction, Match, Route, RouteTable, Sources, action, draw, recognize, route::Target};
use crate::app::Files;

/// The only case in which a request's route is not certain, beside those with a mount.
const UNDECIDED: &str = "what only the running app can decide";

/// Each heading that starts with a mark, and the text under it.
fn sections<'a>(text: &'a str, mark: &str) -> Vec<(&'a str, &'a str)> {
    let starts = text.match_indices(mark).map(|(at, _)| at).filter(|at| *at == 0 || text[..*at].ends_with('\n'));
    let section = |(start, end): (usize, usize)| text[start + mark.len()..end].split_once('\n').unwrap();
    starts.chain([text.len()]).tuple_windows().map(section).collect()
}

fn files_of(case: &str, release: &str) -> Files {
    let own: BTreeMap<&str, &str> = sections(case, "--- ").into_iter().collect();
    let section = |name: &str| own.get(name).copied().unwrap_or_default();
    let gems = section("gems").lines().filter_map(|line| line.split_once(' ')).chain([("actionpack", release)]);
    let engines = own.keys().filter_map(|path| Some(path.split_once("/lib/")?.0));
    let lock = engines.map(|folder| format!("PATH\n  remote: {folder}\n")).join("")
        + "GEM\n"
        + &gems.map(|(name, version)| format!("    {name} ({version})\n")).join("");
    let routes = format!("Rails.application.routes.draw do\n{}\nend", case.split("\n--- ").next().unwrap());
    let application = format!("module Example\nclass Application < Rails::Application\n{}end\nend", section("config"));
    let made = [("Gemfile.lock", &*lock), ("config/routes.rb", &routes), ("config/application.rb", &application)];
    let all = own.iter().map(|(path, text)| (*path, *text)).filter(|(path, _)| path.contains('/')).chain(made);
    Files::in_memory(&all.map(|(path, text)| (path, text.as_bytes())).collect_vec())
}

fn describe(route: &Route) -> String {
    let verb = if route.verbs.is_empty() { "ANY".into() } else { route.verb() };
    let target = if let Target::Action { .. } = route.target { route.target.to_string() } else { "app".into() };
    format!("{verb} {} {target}", route.path)
}

fn check_request(table: &RouteTable, line: &str, title: &str) {
    let (request, reached) = line.split_once(" => ").unwrap();
    let (verb, path) = request.split_once(' ').unwrap();
    let matches = recognize(table, verb, path).matches;
    let is_reached = |found: &Match| match &found.parameters {
        Some(parameters) => {
            let parameters = parameters.iter().sorted().map(|(name, value)| format!(" {name}={value}")).join("");
            describe(found.route) + &parameters == reached
        }
        None => reached.starts_with(&describe(found.route)),
    };
    let said = matches.iter().map(|found| format!("{} {:?}", describe(found.route), found.parameters)).collect_vec();
    let may_reach_none = matches.last().is_none_or(|last| last.may_pass);
    assert!(matches.iter().any(is_reached) || (reached == "none" && may_reach_none), "{title}: {line}\n{said:?}");
    let is_hedged = |found: &Match| found.may_pass && !matches!(found.route.target, Target::Mount(_));
    assert!(title.starts_with(UNDECIDED) || !matches.iter().any(is_hedged), "{title}: {line} is not certain");
}

fn action_line(sources: &Sources, route: &Route) -> Option<String> {
    let action = action(sources, &route.target)?;
    assert_eq!(action.not_followed, Vec::<String>::new());
    let runs = |before: &&BeforeAction| {
        !before.is_conditional
            && before.only_if.iter().all(|own| own == "yes?")
            && before.unless.iter().all(|own| own == "no?")
    };
    let filters = action.before_actions.iter().filter(runs).map(|before| format!(" {}", before.filter)).join("");
    Some(format!("action {} {}{filters}", route.target, action.definition.map_or("-".into(), |own| own.to_string())))
}

fn check_case(case: &str, release: &str, recorded: &str, title: &str) {
    let files = files_of(case, release);
    let sources = Sources::read(&files);
    let table = draw(&sources).unwrap();
    if recorded.starts_with("raises") {
        let is_refusal = |cause: &Cause| matches!(cause, Cause::Raises(_) | Cause::UnknownMacro(_));
        return assert!(table.problems.iter().any(|problem| is_refusal(&problem.cause)), "{title}: {recorded}");
    }
    assert_eq!(table.problems.iter().map(super::Problem::message).collect_vec(), Vec::<String>::new(), "{title}");
    assert!(table.routes.iter().all(|route| !route.is_conditional), "{title}");
    let routes =
        table.routes.iter().map(|own| format!("route {} {}", own.name.as_deref().unwrap_or("-"), describe(own)));
    let actions = table.routes.iter().filter_map(|route| action_line(&sources, route)).unique();
    let (requests, others): (Vec<&str>, Vec<&str>) = recorded.lines().partition(|line| line.starts_with("request "));
    for pair in routes.chain(actions).zip_longest(others) {
        let (ours, rails) = pair.left_and_right();
        assert_eq!(ours.as_deref(), rails, "{title}");
    }
    for line in requests {
        check_request(&table, line.trim_start_matches("request "), title);
    }
}

fn check(name: &str) {
    let read = |folder: &str| std::fs::read_to_string(format!("fixtures/routes/{folder}/{name}.txt")).unwrap();
    let (cases, recorded) = (read("cases"), read("recorded"));
    let (cases, recorded) = (sections(&cases, "=== "), sections(&recorded, "=== "));
    assert!(!cases.is_empty());
    for ((title, case), (recorded_title, answers)) in cases.into_iter().zip_eq(recorded) {
        assert_eq!(title, recorded_title, "run fixtures/routes/record");
        assert!(answers.starts_with("--- "), "{title} was asked of no release");
        for (releases, answer) in sections(answers, "--- ") {
            for release in releases.split(' ') {
                check_case(case, release, answer, &format!("{title}, on {release}"));
            }
        }
    }
}

#[test]
fn the_routes_and_where_requests_go_are_those_of_each_release() {
    check("mapper");
}

#[test]
fn random_nestings_of_scopes_and_resources_are_drawn_as_rails_draws_them() {
    check("random");
}

#[test]
fn the_macros_of_gems_draw_what_the_gems_do() {
    check("gems");
}

#[test]
fn the_before_actions_are_those_that_rails_runs() {
    check("controllers");
}
