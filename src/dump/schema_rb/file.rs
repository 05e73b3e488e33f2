//! A whole `schema.rb`: its statements, its comments on tables that were not dumped, and its versions.

use std::rc::Rc;
use std::sync::Arc;

use super::era::{self, Era};
use super::reader::Reader;
use super::recovery::{self, Damaged};
use super::versions;
use crate::app::{Adapter, App, Version};
use crate::catalog::{Action, Cause, Damage, Operations, Position};
use crate::dump::conflicts::Conflict;
use crate::dump::statements::Context;
use crate::error::{Result, bail};
use crate::limits::{EVALUATION_DEPTH, EVALUATION_STEPS, NAME_BYTES};
use crate::ruby::tree::Program;
use crate::ruby::{self, Evaluator, File, Namespaces};
use crate::sql::Engine;
use crate::text::clip;

/// A `schema.rb`'s operations, and what they were read as.
pub(in crate::dump) struct Schema {
    pub operations: Operations,
    pub engine: Option<Engine>,
    pub rules: Version,
}

pub(in crate::dump) fn read(
    text: &str,
    start: &Position,
    conflicts: &[Conflict],
    app: &App,
    adapter: Adapter,
) -> Result<Schema> {
    let mut damaged = Vec::new();
    let program = match conflicts.is_empty().then(|| ruby::parse_dump(text)).transpose()? {
        Some(program) if program.error.is_none() => program,
        broken => Program::new(
            text,
            recovery::statements(text, conflicts, broken.and_then(|program| program.error), &mut damaged)?,
        ),
    };
    let engine = era::signs(&program.statements).engine(adapter);
    let Era { rules, stated } = Era::of(text, app.gems.rails_version());
    let context =
        Context { engine, config: &app.config, rules, states_rules: stated, running: rules, is_migration: false };
    let mut reader = Reader::new(&context, start);
    report_undumped_tables(&program, &context, &mut reader);
    let mut reader = run(program, reader)?;
    if !reader.is_defined && damaged.is_empty() && conflicts.is_empty() {
        damaged.push(Damaged { line: 1, damage: Damage::NoSchema, table: None });
    }
    for Damaged { line, damage, table } in damaged {
        reader.lose(line, table.as_deref(), Cause::Damage(damage));
    }
    if let Some(version) = versions::given(text) {
        reader.push(1, Action::AssumeMigratedUpTo(version));
    }
    reader.push(1, Action::RecordVersions(versions::listed(text)));
    Ok(Schema { operations: reader.operations, engine, rules })
}

fn run(program: Program, reader: Reader<'_>) -> Result<Reader<'_>> {
    // Without a loop, no file takes more steps than it has bytes.
    let steps = EVALUATION_STEPS + 2 * program.text().len();
    let file = Rc::new(File { path: "schema.rb".into(), program: Arc::new(program), gem: None });
    let mut ruby = Evaluator::new(reader, Namespaces::default());
    ruby.namespaces.add_files(std::slice::from_ref(&file));
    if ruby.afresh(steps, |ruby| ruby.run_file(&file)).passed_limit {
        bail!(
            "has loops that pass the limit of {EVALUATION_STEPS} steps, or calls that pass {EVALUATION_DEPTH} levels"
        );
    }
    Ok(ruby.vocabulary)
}

/// Rails writes a comment for a table that has a type which it does not know, with the error on the next line.
fn report_undumped_tables(program: &Program, context: &Context, reader: &mut Reader) {
    for at in memchr::memmem::find_iter(program.text().as_bytes(), "\n# Could not dump table \"").map(|at| at + 1) {
        let mut lines = program.text()[at..].lines();
        let written = lines.next().and_then(|line| line.split('"').nth(1)).unwrap_or_default();
        let table = context.name(&clip(written, NAME_BYTES));
        let why = lines.next().and_then(|line| line.strip_prefix('#')).map(|why| why.trim().into());
        let unread = Action::Unread { table: Some(table.clone()), cause: Cause::NotDumped { table, why } };
        reader.push(program.line(crate::text::narrow(at)), unread);
    }
}
