//! A database while migrations run on it: takes each step, judges it, and applies it.

use super::failures::{self, Failure, NewEnumValues, Strings};
use super::gap::{Gap, Reach, Unfollowed};
use super::lineage::{Lineage, new_name};
use super::risk::{Finding, Risk};
use super::risks::{self, Copying, Earlier, Emptied, Situation};
use super::step::{Effect, Step, Trace, Write};
use super::subject::Subject;
use super::wording::describe;
use crate::catalog::{
    Action, Algorithm, AlterTable, Catalog, Cause, Change, Kind, NewName, Operation, Position, Refusal, Rule,
};
use crate::document::RiskKind;
use crate::dump::statements::Context;
use crate::sql::{Dialect, Name, Pairing};

/// How a command comes to be run.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    /// It may not run at all.
    pub is_conditional: bool,
    /// It stands in `safety_assured`.
    pub is_assured: bool,
    /// If it raises, the migration may go on.
    pub is_rescued: bool,
    /// A gem carries it out in the safe way.
    pub is_made_safe: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Migrator {
    pub catalog: Catalog,
    /// Those that were taken, in order.
    pub steps: Vec<Step>,
    pub traces: Vec<Trace>,
    pub lineage: Lineage,
    pub risks: Vec<Risk>,
    pub gaps: Vec<Gap>,
    /// What the gaps could have changed.
    pub undecided: Reach,
    /// A migration has asked for `Rails.env`.
    pub(super) depends_on_environment: bool,
    pub(super) is_in_transaction: bool,
    /// The statement is one of several in a string, which PostgreSQL runs as a transaction.
    pub(super) is_among_statements: bool,
    pub(super) earlier: Earlier,
    pub(super) copying: Copying,
    /// Of the open transaction.
    new_enum_values: NewEnumValues,
    /// All tables are new, so only failures are looked for.
    is_from_nothing: bool,
    /// A limit that was passed, after which nothing more is applied.
    pub(super) refusal: Option<Refusal>,
}

impl Migrator {
    pub(super) fn new(catalog: Catalog) -> Self {
        Self { catalog, ..Self::default() }
    }

    pub(super) fn without_risks(catalog: Catalog) -> Self {
        Self { is_from_nothing: true, ..Self::new(catalog) }
    }

    /// Takes what has run so far as done long ago: its tables have rows, and its risks are past.
    pub(super) fn into_history(self) -> Self {
        Self { traces: self.traces, undecided: self.undecided, ..Self::new(self.catalog) }
    }

    /// MySQL commits at each change of the schema, so a transaction there holds nothing.
    pub(super) fn begin(&mut self) {
        if Dialect::of(self.catalog.engine()) != Dialect::MySql {
            self.is_in_transaction = true;
        }
    }

    pub(super) fn commit(&mut self) {
        self.is_in_transaction = false;
        self.new_enum_values = NewEnumValues::default();
        self.earlier.release_locks();
    }

    /// Turns foreign keys on or off, and tells how they were. SQLite ignores that inside a transaction.
    pub(super) fn check_foreign_keys(&mut self, checks: bool) -> bool {
        if self.is_in_transaction && Dialect::of(self.catalog.engine()) == Dialect::Sqlite {
            return self.catalog.checks_foreign_keys();
        }
        self.catalog.check_foreign_keys(checks)
    }

    pub(super) fn lose(&mut self, at: Position, cause: Unfollowed, reach: Reach) {
        self.undecided.widen(&reach);
        let gap = Gap { at, cause, reach };
        match self.gaps.last_mut() {
            Some(last) if (&last.at, &last.cause) == (&gap.at, &gap.cause) => last.reach.widen(&gap.reach),
            _ => self.gaps.push(gap),
        }
    }

    pub(super) fn report(&mut self, finding: Finding, at: &Position, subject: Subject, is_assured: bool) {
        let table = subject.owner.map(|name| self.catalog.full_name(&name));
        // No assurance keeps a migration from raising.
        let is_assured = is_assured && finding.kind != RiskKind::FailingMigration;
        let risk = Risk { finding, at: at.source(), table, parts: subject.parts, is_assured };
        if self.risks.last() != Some(&risk) {
            self.risks.push(risk);
        }
    }

    /// Says that a command raises, as far as that is sure. `names` are the tables and the like that this rests on.
    pub(super) fn raise(
        &mut self,
        finding: Finding,
        at: &Position,
        subject: Subject,
        names: &[String],
        manner: Manner,
    ) {
        let is_undecided = names.iter().any(|name| self.undecided.includes(name));
        if manner.is_conditional {
            self.lose(at.clone(), Unfollowed::Conditional, Reach::of(names));
        } else if !manner.is_rescued && !is_undecided {
            self.report(finding, at, subject, manner.is_assured);
        }
    }

    /// The same, for a statement about the rows of some tables.
    pub(super) fn raise_on(
        &mut self,
        tables: &[Name],
        failure: &Failure,
        at: &Position,
        context: &Context,
        manner: Manner,
    ) {
        let subject = Subject { owner: tables.first().cloned(), parts: Vec::new() };
        let names: Vec<String> = tables.iter().chain(failure.other_table()).map(|table| table.name.clone()).collect();
        self.raise(finding_of(failure, context), at, subject, &names, manner);
    }

    pub(super) fn write(&mut self, write: Write, at: Position, context: &Context, manner: Manner) {
        let table = write.table.as_ref().map(|name| self.catalog.full_name(name));
        let step = Step { at, effect: Effect::Write(Write { table: table.clone(), ..write }) };
        self.judge(&step, &[], &Subject { owner: table, parts: Vec::new() }, context, manner);
        self.steps.push(step);
    }

    /// Takes note that a table has no rows left, if the command is sure to run to its end.
    pub(super) fn empty(&mut self, table: &Name, how: Emptied, manner: Manner) {
        if !manner.is_conditional && !manner.is_rescued {
            self.earlier.empty(self.catalog.full_name(table), how);
        }
    }

    /// A few rows take no time to write, but their table is not empty afterwards.
    pub(super) fn write_few(&mut self, table: Option<&Name>) {
        self.earlier.refill(table.map(|name| self.catalog.full_name(name)).as_ref());
    }

    /// Says that a write raises, if one of the strings that it gives a table's columns is no value of theirs.
    pub(super) fn check_written(
        &mut self,
        table: &Name,
        pairings: &[Pairing],
        at: &Position,
        context: &Context,
        manner: Manner,
    ) {
        let Some(failure) = self.strings(context).in_write(table, pairings) else { return };
        self.raise_on(std::slice::from_ref(table), &failure, at, context, manner);
    }

    fn strings<'a>(&'a self, context: &'a Context) -> Strings<'a> {
        Strings { context, catalog: &self.catalog, new_enum_values: &self.new_enum_values }
    }

    /// Takes the actions of one statement. Those after one that raises are not taken.
    pub(super) fn change(&mut self, mut actions: Vec<Action>, at: &Position, context: &Context, manner: Manner) {
        for action in &mut actions {
            if let Action::AlterTable(alter) = action {
                self.catalog.remove_skipped(alter);
            }
        }
        let mut actions = actions.into_iter().flat_map(one_alteration_each).collect::<Vec<_>>().into_iter();
        while let Some(action) = actions.next() {
            if self.refusal.is_some() || !self.take(action, actions.as_slice(), at, context, manner) {
                return;
            }
        }
    }

    /// Tells whether the statement goes on.
    fn take(
        &mut self,
        mut action: Action,
        following: &[Action],
        at: &Position,
        context: &Context,
        manner: Manner,
    ) -> bool {
        if let Action::AlterTable(alter) = &mut action {
            alter.table = self.catalog.full_name(&alter.table);
        }
        let (subject, mut names) = (Subject::in_catalog(&action, &self.catalog), names_in(&action));
        let failure = failures::of_action(context, &self.catalog, &action);
        // What fails only in a transaction, or for one string, is applied all the same, so that what builds on it is no
        // second fault.
        let stops = failure.is_some() && !is_concurrent(&action);
        let failure = failure.or_else(|| self.strings(context).in_action(&action));
        names.extend(failure.as_ref().and_then(Failure::other_table).map(|table| table.name.clone()));
        let raised = self.raises(&action, failure, context);
        if let Some(finding) = &raised {
            self.raise(finding.clone(), at, subject.clone(), &names, manner);
        }
        if raised.is_none()
            && !self.is_from_nothing
            && let Some(failure) = failures::of_action_on_mysql(context, &self.catalog, &action)
        {
            self.lose(at.clone(), Unfollowed::DependsOnServer(failure.to_string()), Reach::default());
        }
        // What a gap has created may be just what the action needs.
        let may_work = names.iter().any(|name| self.undecided.includes(name));
        if stops && !may_work {
            // The table's absence is no second fault.
            if matches!(&action, Action::CreateTable(table) if self.catalog.table(&table.name).is_none()) {
                self.undecided.widen(&Reach::of(&names[..1]));
            }
            return false;
        }
        let step = Step { at: at.clone(), effect: Effect::Schema(action) };
        if raised.is_none() {
            self.judge(&step, following, &subject, context, manner);
        }
        if manner.is_conditional {
            self.lose_conditional(&step, &subject);
        } else {
            self.trace(&step, subject);
            self.apply(step, &names);
        }
        true
    }

    fn lose_conditional(&mut self, step: &Step, subject: &Subject) {
        let Effect::Schema(action) = &step.effect else { return };
        let reach = match (&subject.owner, action) {
            (_, Action::SetSearchPath(_) | Action::RecordVersions(_)) => return,
            (Some(_), Action::Rename { .. }) => Reach::of(names_in(action)),
            (Some(owner), _) => Reach::of([&owner.name]),
            (None, _) => Reach::of(&subject.parts),
        };
        self.lose(step.at.clone(), Unfollowed::Conditional, reach);
    }

    fn raises(&self, action: &Action, failure: Option<Failure>, context: &Context) -> Option<Finding> {
        if let Some(failure) = failure {
            return Some(finding_of(&failure, context));
        }
        self.refusal_in_transaction("build or drop an index concurrently", context).filter(|_| is_concurrent(action))
    }

    /// For work that PostgreSQL does only outside a transaction.
    pub(super) fn refusal_in_transaction(&self, work: &str, context: &Context) -> Option<Finding> {
        if !self.is_in_transaction || context.dialect() != Dialect::Postgres {
            return None;
        }
        let fix = if self.is_among_statements {
            "Several statements in one string are a transaction, so give this one an `execute` of its own, in a migration \
             with `disable_ddl_transaction!`."
        } else {
            "Put `disable_ddl_transaction!` at the top of the class, and use no `transaction` block."
        };
        let message = format!("PostgreSQL cannot {work} inside a transaction.");
        Some(Finding { kind: RiskKind::FailingMigration, message, fix: Some(fix.into()) })
    }

    pub(super) fn judge(
        &mut self,
        step: &Step,
        following: &[Action],
        subject: &Subject,
        context: &Context,
        manner: Manner,
    ) {
        if self.is_from_nothing {
            return;
        }
        let situation = Situation {
            context,
            catalog: &self.catalog,
            lineage: &self.lineage,
            earlier: &self.earlier,
            is_in_transaction: self.is_in_transaction,
            copying: self.copying,
            following,
        };
        let findings = if manner.is_made_safe { Vec::new() } else { risks::of_step(step, &situation) };
        for finding in findings {
            self.report(finding, &step.at, subject.clone(), manner.is_assured);
        }
        self.earlier.follow(step, &self.catalog, &self.lineage);
        if !self.is_in_transaction {
            self.earlier.release_locks();
        }
    }

    fn trace(&mut self, step: &Step, subject: Subject) {
        let Effect::Schema(action) = &step.effect else { return };
        if self.is_from_nothing {
            return;
        }
        let reaches_others = matches!(action, Action::Drop { .. } | Action::Rename { .. } | Action::AlterEnum { .. });
        self.traces.push(Trace { at: step.at.clone(), subject, words: describe(action), reaches_others });
        if let Action::Rename { object, to, .. } = action
            && matches!(object.kind, Kind::Table | Kind::View | Kind::Type)
        {
            let old = self.catalog.full_name(&object.name);
            let owners = self.traces.iter_mut().filter_map(|trace| trace.subject.owner.as_mut());
            owners.filter(|owner| **owner == old).for_each(|owner| *owner = new_name(&old, to, &self.catalog));
        }
    }

    fn apply(&mut self, step: Step, names: &[String]) {
        let Effect::Schema(action) = &step.effect else { return };
        self.lineage.follow(action, &step.at, &self.catalog);
        if self.is_in_transaction {
            self.new_enum_values.follow(action, &self.catalog);
        }
        let was_undecided = names.iter().any(|name| self.undecided.includes(name));
        match self.catalog.attempt(Operation { at: step.at.clone(), action: action.clone() }) {
            Ok(problems) => {
                for problem in problems {
                    let reach = match &problem.cause {
                        Cause::OutdatedView(view) => {
                            self.undecided.widen(&Reach::of([&view.name]));
                            continue;
                        }
                        Cause::Missing { .. } | Cause::Duplicate { .. } | Cause::NoTable(_) if was_undecided => {
                            continue;
                        }
                        _ if names.is_empty() => Reach::Anything,
                        _ => Reach::of(&names[..1]),
                    };
                    self.lose(problem.at.clone(), Unfollowed::Catalog(problem.into()), reach);
                }
            }
            Err(refusal) => self.refusal = Some(refusal),
        }
        self.steps.push(step);
    }
}

fn finding_of(failure: &Failure, context: &Context) -> Finding {
    Finding { kind: RiskKind::FailingMigration, message: failure.to_string(), fix: failure.fix(context.config) }
}

fn one_alteration_each(action: Action) -> Vec<Action> {
    let Action::AlterTable(AlterTable { table, if_exists, only, alterations }) = action else { return vec![action] };
    let alone = |alteration| AlterTable { table: table.clone(), if_exists, only, alterations: vec![alteration] };
    alterations.into_iter().map(alone).map(Action::AlterTable).collect()
}

fn is_concurrent(action: &Action) -> bool {
    let algorithm = match action {
        Action::AlterTable(alter) => alter.alterations.first().and_then(|alteration| alteration.algorithm),
        Action::Drop { options, .. } => options.algorithm,
        _ => None,
    };
    algorithm == Some(Algorithm::Concurrently)
}

/// What an action is about, and then the other tables and types that it needs.
fn names_in(action: &Action) -> Vec<String> {
    let Subject { owner, parts } = Subject::of(action);
    let mut names = owner.map_or(parts, |owner| vec![owner.name]);
    let alterations = match action {
        Action::CreateTable(table) => &table.elements[..],
        Action::AlterTable(alter) => &alter.alterations,
        Action::Rename { to: NewName::Name(to), .. } => {
            names.push(to.clone());
            &[]
        }
        _ => &[],
    };
    for alteration in alterations {
        match &alteration.change {
            Change::AddColumn { column, .. } => names.push(column.r#type.base.clone()),
            Change::SetType { r#type, .. } => names.push(r#type.base.clone()),
            Change::AddConstraint(constraint) => {
                if let Rule::ForeignKey(key) = &constraint.rule {
                    names.push(key.table.name.clone());
                }
            }
            _ => {}
        }
    }
    names
}
