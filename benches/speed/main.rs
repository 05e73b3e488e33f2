//! Times every command and tool beside its baselines, and prints the ratios as Markdown.
//!
//! `cargo bench --bench speed -- [APP]...` takes real apps; with none it generates some. `ruby`, `liam` and
//! `laranex-schema-viewer` are timed too where they are on the PATH.

#![allow(clippy::print_stdout)]

#[path = "../../src/allocator.rs"]
mod allocator;
mod floor;
mod generate;
mod growth;
mod migrations;
mod process;
mod subject;

use std::path::PathBuf;

use subject::{Measured, Subject};

fn main() {
    allocator::install();
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let Some((_, rest)) = arguments.split_first().filter(|(first, _)| *first == floor::FLAG) {
        return println!("{}", floor::run(rest));
    }
    if let Some(ruby) = process::median(9, || process::run("ruby", &["-e", "1"])) {
        println!("An empty `ruby -e 1`: {:.1} ms", ruby.ms);
    }
    let scratch = tempfile::tempdir().expect("a scratch folder");
    for app in arguments.iter().map(PathBuf::from) {
        report(&Subject::new(&app, scratch.path(), false), None);
    }
    growth::report(scratch.path());
    for sql in [false, true].into_iter().filter(|_| arguments.is_empty()) {
        let mut smaller = None;
        for tables in [30, 300, 3_000] {
            let app = generate::app(scratch.path(), tables, sql);
            smaller = Some(report(&Subject::new(&app, scratch.path(), true), smaller.as_deref()));
        }
    }
}

fn report(subject: &Subject, smaller: Option<&[Measured]>) -> Vec<Measured> {
    println!("\n## {}\n\n| What | ms | MB | Against |\n|---|--:|--:|---|", subject.title());
    let all = subject.measure();
    for Measured { what, cost, against } in &all {
        let before = smaller.and_then(|smaller| smaller.iter().find(|other| other.what == *what));
        let growth = before.map(|before| {
            format!(
                "{:.1}× the time and {:.1}× the memory of a tenth the size",
                cost.ms / before.cost.ms,
                cost.mb / before.cost.mb
            )
        });
        let notes: Vec<&str> = against.iter().chain(&growth).map(String::as_str).collect();
        println!("| {what} | {:.2} | {:.0} | {} |", cost.ms, cost.mb, notes.join("; "));
    }
    all
}
