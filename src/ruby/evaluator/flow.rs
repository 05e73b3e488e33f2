//! Jumps, and the stretches of code that may or may not run.

use crate::ruby::value::{Label, Value};

/// A `next`, `break` or `return` on its way.
struct Jump {
    to: Label,
    value: Value,
}

/// Code that may not run in the app.
struct Branch {
    label: Label,
    /// Set for what follows a jump that may have been taken: where that jump leads.
    until: Option<Label>,
    /// Set for one of the branches of an `if` or a `case`, of which only one runs: names that statement.
    choice: Option<Label>,
}

/// Which way some code is reached, at each `if` and `case` whose condition is unknown.
#[derive(Clone, Default)]
pub(crate) struct Choices(Vec<Choice>);

#[derive(Clone, Copy)]
struct Choice {
    statement: Label,
    branch: Label,
}

impl Choices {
    /// Whether the two are in different branches of one statement, and so never both run.
    pub(crate) fn exclude(&self, other: &Self) -> bool {
        let differs = |one: &Choice, two: &Choice| one.statement == two.statement && one.branch != two.branch;
        self.0.iter().any(|one| other.0.iter().any(|two| differs(one, two)))
    }
}

#[derive(Default)]
pub(super) struct Flow {
    labels: usize,
    now: State,
}

#[derive(Default)]
pub(super) struct State {
    jump: Option<Jump>,
    /// Those that the running code is in, the innermost last.
    branches: Vec<Branch>,
}

impl Flow {
    pub(super) fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub(super) fn set_aside(&mut self) -> State {
        std::mem::take(&mut self.now)
    }

    pub(super) fn restore(&mut self, state: State) {
        self.now = state;
    }

    pub(super) fn is_jumping(&self) -> bool {
        self.now.jump.is_some()
    }

    pub(super) fn jump(&mut self, to: Label, value: Value) {
        self.now.jump.get_or_insert(Jump { to, value });
    }

    /// The value of the code that ends at `here`: what a jump brings, or else its `last` one.
    pub(super) fn arrive(&mut self, here: Label, last: Value) -> Value {
        let jump = self.now.jump.take_if(|jump| jump.to == here);
        let may_have_jumped = self.now.branches.extract_if(.., |branch| branch.until == Some(here)).count() > 0;
        if may_have_jumped { Value::Unknown } else { jump.map_or(last, |jump| jump.value) }
    }

    pub(super) fn is_conditional(&self) -> bool {
        !self.now.branches.is_empty()
    }

    pub(super) fn innermost_branch(&self) -> Option<Label> {
        self.now.branches.last().map(|branch| branch.label)
    }

    pub(super) fn is_in(&self, label: Label) -> bool {
        self.now.branches.iter().any(|branch| branch.label == label)
    }

    pub(super) fn choices(&self) -> Choices {
        let choice_of = |branch: &Branch| Some(Choice { statement: branch.choice?, branch: branch.label });
        Choices(self.now.branches.iter().filter_map(choice_of).collect())
    }

    pub(super) fn enter_branch(&mut self, choice: Option<Label>) -> Label {
        let label = self.label();
        self.now.branches.push(Branch { label, until: None, choice });
        label
    }

    /// After a jump inside the branch, all that the jump would pass over may not run either.
    pub(super) fn leave_branch(&mut self, label: Label) {
        self.now.branches.retain(|branch| branch.label != label);
        let Some(jump) = self.now.jump.take() else { return };
        if self.now.branches.iter().all(|branch| branch.until != Some(jump.to)) {
            let label = self.label();
            self.now.branches.push(Branch { label, until: Some(jump.to), choice: None });
        }
    }
}
