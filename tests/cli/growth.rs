//! Time grows in step with the input.
//!
//! Each input is so large that work in proportion takes about a second, and work that grows with its square takes
//! minutes. The limit counts CPU time, so a busy machine does not trip it.

use crate::app::{App, Run};

const CPU_SECONDS: u32 = 30;

/// `each` once for every number below `count`, with that number for `@` and the next for `^`.
fn repeated(count: usize, each: &str) -> String {
    (0..count).map(|n| each.replace('@', &n.to_string()).replace('^', &(n + 1).to_string()) + "\n").collect()
}

fn run(app: &App, arguments: &str) -> Run {
    app.shell(&format!("ulimit -t {CPU_SECONDS}; laranex {arguments}; exit $?"))
}

#[track_caller]
fn assert_lines_with(run: &Run, phrase: &str, count: usize) {
    assert!(run.status < 2, "status {}: {}", run.status, run.err);
    assert_eq!(run.out.lines().filter(|line| line.contains(phrase)).count(), count, "lines with {phrase:?}");
}

#[test]
fn impact_on_a_table_with_many_views() {
    let views = repeated(10_000, "CREATE VIEW view@ AS SELECT id FROM t;");
    let app = App::sql(&format!("CREATE TABLE t (id int);\n{views}"));
    assert_lines_with(&run(&app, "impact t"), "  view", 10_000);
    assert_lines_with(&run(&app, "impact t.id"), "  view", 10_000);
}

#[test]
fn impact_along_a_long_chain_of_views() {
    let chain = repeated(10_000, "CREATE VIEW v^ AS SELECT id FROM v@;");
    let app = App::sql(&format!("CREATE TABLE v0 (id int);\n{chain}"));
    assert_lines_with(&run(&app, "impact v0"), "built on", 9_999);
}

#[test]
fn impact_on_a_table_with_many_triggers_and_functions() {
    let triggers = repeated(
        8_000,
        "CREATE FUNCTION f@() RETURNS trigger AS $$ BEGIN NEW.state := @; END $$ LANGUAGE plpgsql;
         CREATE TRIGGER trigger@ BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f@();",
    );
    let app = App::sql(&format!("CREATE TABLE t (state int);\n{triggers}"));
    assert_lines_with(&run(&app, "impact t.state"), "  trigger", 8_000);
}
