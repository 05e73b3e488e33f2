//! What a step that works may still do to a database that is in use. One rule is one file.
//!
//! `fixtures/servers/locks` holds these rules to what real servers do.

mod backfill;
mod cascading_delete;
mod casts;
mod check;
mod contents;
mod copying;
mod filled_column;
mod forced_drop;
mod foreign_key;
mod index;
mod indexed_constraint;
mod json_column;
mod locks;
mod logging;
mod mysql_columns;
mod mysql_copy;
mod narrowing;
mod not_null;
mod rejected_rows;
mod ruby;
mod situation;
#[cfg(test)]
pub(super) mod testing;
mod truncated;
mod type_change;
mod validation;
mod volatility;

use super::risk::Finding;
use super::step::{Effect, Step};
use crate::catalog::Action;
use crate::sql::Dialect;
pub(super) use contents::Emptied;
pub(super) use copying::Copying;
use situation::Altered;
pub(super) use situation::{Earlier, Situation};

type Rule = fn(&Altered) -> Option<Finding>;

const POSTGRESQL_RULES: &[Rule] = &[
    index::check,
    indexed_constraint::check,
    foreign_key::check,
    check::check,
    validation::check,
    not_null::check,
    type_change::check,
    filled_column::check,
    logging::check,
    json_column::check,
    rejected_rows::check,
];
const MYSQL_RULES: &[Rule] = &[mysql_copy::check, rejected_rows::check];
const SQLITE_RULES: &[Rule] = &[rejected_rows::check];

pub(super) fn of_step(step: &Step, situation: &Situation) -> Vec<Finding> {
    let action = match &step.effect {
        Effect::Write(write) => return backfill::check(write.table.as_ref(), situation).into_iter().collect(),
        Effect::Truncate(truncation) => return truncated::check(truncation, situation).into_iter().collect(),
        Effect::Schema(Action::CreateTable(table)) => {
            return forced_drop::check(table, situation).into_iter().collect();
        }
        Effect::Schema(action) => action,
    };
    let rules = match situation.context.dialect() {
        Dialect::Postgres => POSTGRESQL_RULES,
        Dialect::MySql => MYSQL_RULES,
        Dialect::Sqlite => SQLITE_RULES,
        Dialect::Unknown => &[],
    };
    // The rows that a copy deletes may be those of a new table, which the other rules leave alone.
    let of_copy = cascading_delete::check(action, situation);
    let altered = Altered::of(action, &step.at, situation);
    let findings = altered.iter().flat_map(|altered| {
        rules.iter().filter_map(|rule| rule(altered)).filter(|finding| truncated::still_holds(finding, altered))
    });
    findings.chain(of_copy).collect()
}
