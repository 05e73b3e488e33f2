//! A table while statements about it are gathered: the `t` of a block, or the first argument of an `add_…`.

use super::arguments::{Options, Understood};
use super::context::Context;
use crate::catalog::{
    Action, Alteration, Budget, Cause, Change, Cost, Existing, Mistake, NewTable, Reason, TableOptions,
};
use crate::sql::Name;

pub(crate) struct TableBlock<'a> {
    pub name: Name,
    pub(super) context: &'a Context<'a>,
    /// Of the call that is being read.
    pub(super) line: u32,
    pub(super) creation: Option<Box<Creation>>,
    pub(super) alterations: Vec<Alteration>,
    budget: Budget,
    /// How many of the alterations the budget has paid for.
    paid_for: usize,
}

/// What `create_table` says beside the columns.
pub(super) struct Creation {
    pub options: TableOptions,
    pub existing: Existing,
    pub is_temporary: bool,
}

impl<'a> TableBlock<'a> {
    pub(super) fn new(context: &'a Context<'a>, name: Name, line: u32) -> Self {
        Self { name, context, line, creation: None, alterations: Vec::new(), budget: Budget::default(), paid_for: 0 }
    }

    pub(super) fn temporary(self) -> Self {
        let creation = Creation { options: TableOptions::default(), existing: Existing::Conflicts, is_temporary: true };
        Self { creation: Some(creation.into()), ..self }
    }

    /// Records that a line of the block is not read. The error is a limit, past which there is no use in going on.
    pub(crate) fn skip(&mut self, line: u32, reason: Reason) -> Understood {
        if matches!(reason, Reason::OverLimit(_)) {
            return Err(reason);
        }
        self.line = line;
        self.report(Cause::Line(reason))
    }

    /// Of an `add_…`.
    pub(crate) fn into_alterations(self) -> Vec<Alteration> {
        self.alterations
    }

    pub(crate) fn finish(self) -> Action {
        match self.creation {
            Some(creation) if creation.is_temporary => Action::CreateTemporaryTable(self.name),
            Some(creation) => {
                let Creation { options, existing, .. } = *creation;
                Action::CreateTable(NewTable { name: self.name, options, existing, elements: self.alterations }.into())
            }
            None => Action::alter(self.name, self.alterations),
        }
    }

    pub(super) fn push(&mut self, change: Change) -> Understood {
        self.push_with(change, &mut Options::default())
    }

    /// Takes the options that say how the change is made.
    pub(super) fn push_with(&mut self, change: Change, options: &mut Options) -> Understood {
        let if_needed = options.is("if_not_exists")?;
        let algorithm = options.read("algorithm", |value| value.text()?.parse().ok())?;
        self.alterations.push(Alteration { if_needed, algorithm, ..Alteration::new(self.line, change) });
        Ok(())
    }

    /// One call can name many columns, and each gets a copy of its options. That can make far more than was read.
    pub(super) fn copy<'o>(&mut self, options: &Options<'o>) -> Understood<Options<'o>> {
        self.budget.spend(self.alterations[self.paid_for..].iter().map(|made| made.change.cost()).sum())?;
        self.paid_for = self.alterations.len();
        self.budget.spend(Cost { objects: 0, bytes: size_of::<(&str, &str)>() * options.count() })?;
        Ok(options.clone())
    }

    /// Whether the block has defined a column so far.
    pub(super) fn has_column(&mut self, name: &str) -> Understood<bool> {
        self.budget.spend(Cost { objects: 0, bytes: self.alterations.len() })?;
        let mut changes = self.alterations.iter().map(|alteration| &alteration.change);
        Ok(changes.any(|change| matches!(change, Change::AddColumn { column, .. } if column.name == name)))
    }

    pub(super) fn report(&mut self, cause: Cause) -> Understood {
        self.push(Change::Unread(cause.into()))
    }

    /// Records that Rails raises on the call, of which the rest is still read.
    pub(super) fn refuse(&mut self, column: Option<&str>, mistake: Mistake) -> Understood {
        self.report(Cause::Mistake { column: column.map(Into::into), mistake: mistake.into() })
    }

    /// Takes back a column that the block has defined. Before Rails 6, defining it again replaces it.
    pub(super) fn forget_column(&mut self, name: &str) -> Understood {
        if self.has_column(name)? {
            self.alterations
                .retain(|made| !matches!(&made.change, Change::AddColumn { column, .. } if column.name == name));
            self.paid_for = self.paid_for.min(self.alterations.len());
        }
        Ok(())
    }

    pub(super) fn report_unread(&mut self, options: Options) -> Understood {
        options.unread().try_for_each(|key| self.report(Cause::unknown_option(key)))
    }
}
