//! The risks that `lint` reports of migrations, held to what real servers did with them in `fixtures/servers/locks`.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::app::{App, list, text};

const FOLDER: &str = "fixtures/servers/locks";
const NO_TRANSACTION: &str = "disable_ddl_transaction!";
/// Those whose message says what is blocked.
const BLOCKING: [&str; 4] = ["blocking_index", "blocking_validation", "blocking_backfill", "table_rewrite"];
/// A part of what a server says of a statement that it takes on no table at all.
const REFUSALS: [&str; 2] = ["error in your SQL syntax", "Statement is unsafe"];

/// One line of a record.
struct Case {
    migrations: String,
    /// `orders:reads`, `customers:writes`.
    blocked: BTreeSet<String>,
    /// What the server did meanwhile.
    work: BTreeSet<String>,
    /// Dropping a table changed the rows of another.
    cascades: bool,
    fails_on: Rows,
}

#[derive(PartialEq)]
enum Rows {
    None,
    Awkward,
    Any,
}

#[derive(Debug)]
struct Risk {
    kind: String,
    message: String,
    fix: String,
}

fn read(file: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{file}")).unwrap()
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

impl Case {
    /// Nothing for a statement that the server does not take.
    fn of(line: &str) -> Option<Self> {
        let (migrations, blocked, work, other_work, _, fails_on, error) = line.split('\t').collect_tuple().unwrap();
        // A partition is locked with its table.
        let is_told = |word: &&str| *word != "-" && !word.starts_with("readings_");
        let set = |field: &str| field.split(' ').filter(is_told).map(String::from).collect();
        let fails_on = match fails_on {
            "any" => Rows::Any,
            "awkward" => Rows::Awkward,
            _ => Rows::None,
        };
        let is_refused = REFUSALS.iter().any(|refusal| error.contains(refusal));
        let (migrations, cascades) = (migrations.into(), other_work == "cascade");
        (!is_refused).then(|| Self { migrations, blocked: set(blocked), work: set(work), cascades, fails_on })
    }

    fn is_safe_form_with(&self, statements: &[&str]) -> bool {
        self.blocked.is_empty()
            && self.fails_on != Rows::Any
            && statements.iter().all(|statement| self.migrations.contains(statement))
    }

    /// The kinds that name what the server did while it blocked.
    fn kinds(&self) -> BTreeSet<&str> {
        let kinds = self.work.iter().flat_map(|work| match &**work {
            "index" => &["blocking_index"][..],
            // A model that writes its rows one by one reads them all in one statement.
            "scan" if self.migrations.contains("Order.") => &["blocking_validation", "blocking_backfill"],
            "scan" => &["blocking_validation"],
            "write" => &["blocking_backfill"],
            "inplace" => &["blocking_index", "table_rewrite"],
            _ => &["table_rewrite"],
        });
        kinds.copied().collect()
    }
}

impl Risk {
    fn is_blocking(&self) -> bool {
        BLOCKING.contains(&&*self.kind)
    }

    /// From "it blocks reads and writes of a and b, and writes to c."
    fn blocked(&self) -> Vec<String> {
        let (_, clauses) = self.message.trim_end_matches('.').split_once("it blocks ").unwrap();
        let clauses = clauses.split(", and ").map(|clause| match clause.strip_prefix("reads and writes of ") {
            Some(tables) => (tables, "reads"),
            None => (clause.strip_prefix("writes to ").unwrap(), "writes"),
        });
        let of_each = |(tables, what): (&str, &str)| {
            tables.replace(" and ", ", ").split(", ").map(|table| format!("{table}:{what}")).collect_vec()
        };
        clauses.flat_map(of_each).collect()
    }

    /// The code in its fix, less the single words, which are names and options.
    fn statements(&self) -> Vec<&str> {
        self.fix.split('`').skip(1).step_by(2).filter(|code| code.contains(' ')).collect()
    }
}

fn risks(adapter: &str, dump: &str, migrations: &str) -> Vec<Risk> {
    let app = App::on(adapter)
        .with("db/structure.sql", &format!("{dump}\nINSERT INTO schema_migrations (version) VALUES ('1');\n"));
    for (number, body) in (2..).zip(migrations.split(" >> ")) {
        let (head, body) = body.strip_prefix(NO_TRANSACTION).map_or(("", body), |rest| (NO_TRANSACTION, rest));
        let body = body.replace("; ", "\n");
        let class = format!("class Step{number} < ActiveRecord::Migration[8.1]\n{head}\ndef up\n{body}\nend\nend\n");
        app.write(&format!("db/migrate/{number}_step{number}.rb"), class);
    }
    let report = app.run("lint --format json --severity info --certainty likely").json();
    let is_risk = |kind: &str| {
        BLOCKING.contains(&kind) || matches!(kind, "rejected_rows" | "failing_migration" | "cascading_delete")
    };
    let findings =
        list(&report["findings"]).iter().filter(|found| found["category"] != "lint" || is_risk(&text(&found["kind"])));
    findings
        .map(|found| Risk {
            kind: text(&found["kind"]),
            message: text(&found["message"]),
            fix: found["extensions"]["rails"]["fix"].as_str().unwrap_or_default().into(),
        })
        .collect()
}

/// How our risks differ from what the server did.
fn disagreement(case: &Case, risks: &[Risk], cases: &[Case]) -> Option<String> {
    let (cascading, risks): (Vec<&Risk>, Vec<&Risk>) = risks.iter().partition(|risk| risk.kind == "cascading_delete");
    if case.cascades == cascading.is_empty() {
        return Some(format!("whether it cascades is {}, but we say {cascading:?}", case.cascades));
    }
    let (blocking, others): (Vec<&Risk>, Vec<&Risk>) = risks.into_iter().partition(|risk| risk.is_blocking());
    if let Some(other) = others.iter().find(|risk| risk.kind != "rejected_rows") {
        return Some(format!("it works, but we say {other:?}"));
    }
    // The forms that block nothing are not doubted, and neither is validating.
    let is_doubted = !case.blocked.is_empty() && !case.migrations.contains("validate_");
    match (&case.fails_on, others.is_empty()) {
        (Rows::None, false) => return Some("no rows fail it".into()),
        (Rows::Any, true) => return Some("it fails on any rows".into()),
        (Rows::Awkward, true) if is_doubted => return Some("it fails on awkward rows".into()),
        // It did not run far enough to show what it blocks.
        (Rows::Any, false) => return None,
        _ => {}
    }
    // "reads" sorts first, and says more.
    let said = blocking.iter().flat_map(|risk| risk.blocked()).sorted();
    let said: BTreeSet<String> = said.unique_by(|one| one.split(':').next().map(String::from)).collect();
    if said != case.blocked {
        return Some(format!("it blocks {:?}, and not {said:?}", case.blocked));
    }
    if let Some(risk) = blocking.iter().find(|risk| !case.kinds().contains(&*risk.kind)) {
        return Some(format!("its work is {:?}, and not {}", case.work, risk.kind));
    }
    let is_recorded = |risk: &&&Risk| cases.iter().any(|safe| safe.is_safe_form_with(&risk.statements()));
    blocking.iter().find(|risk| !is_recorded(risk)).map(|risk| format!("no safe case has the fix: {}", risk.fix))
}

fn agrees_with(server: &str, adapter: &str, case_files: &[&str]) {
    let (record, dump) = (read(&format!("{server}.tsv")), read(&format!("{server}.sql")));
    let written = case_files.iter().map(|file| read(&format!("cases/{file}.txt"))).join("\n");
    let recorded = lines(&record).map(|line| line.split('\t').next().unwrap());
    assert!(recorded.eq(lines(&written)), "the cases have changed: run {FOLDER}/record {server}");

    let cases = lines(&record).filter_map(Case::of).collect_vec();
    let disagreements = cases.iter().filter_map(|case| {
        let why = disagreement(case, &risks(adapter, &dump, &case.migrations), &cases)?;
        Some(format!("{}\n    {why}", case.migrations))
    });
    let disagreements = disagreements.collect_vec();
    assert!(disagreements.is_empty(), "{server} disagrees:\n{}", disagreements.join("\n"));
}

#[test]
fn postgresql_agrees() {
    agrees_with("postgresql", "postgresql", &["all", "servers", "postgresql"]);
}

#[test]
fn mysql_agrees() {
    agrees_with("mysql", "mysql2", &["all", "servers", "mysql"]);
}

#[test]
fn mariadb_agrees() {
    agrees_with("mariadb", "mysql2", &["all", "servers", "mysql"]);
}

#[test]
fn sqlite_agrees() {
    agrees_with("sqlite", "sqlite3", &["all", "sqlite"]);
}
