//! What can be asked of a database.

use super::drivers::{self, Access, Driver};
use super::guard::{self, Checked, Findings, Purpose};
use super::problem::{About, Forbidden, Problem, Result};
use super::proposal::Proposal;
use super::rows::Rows;
use super::stop::Stop;
use super::structure::Structure;
use crate::app::Address;
use crate::hide::HiddenValues;
use crate::limits::ROWS;
use crate::sql::statement::{Reading, Refusal, Statement};

/// One visit to a database.
pub(crate) struct Call<'a> {
    pub address: &'a Address,
    pub stop: Stop,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Rows { limit: usize },
    Plan,
}

/// A connection, and a statement that may be sent over it.
struct Ready {
    driver: Box<dyn Driver>,
    checked: Checked,
}

impl Call<'_> {
    fn open(&self, access: Access) -> Result<Box<dyn Driver>> {
        drivers::open(self.address, access, &self.stop)
    }

    pub(crate) fn try_to_log_in(&self) -> Result<()> {
        self.open(Access::Read).map(drop)
    }

    /// `versions` is the name of the app's `schema_migrations`.
    pub(crate) fn structure(&self, versions: &str) -> Result<Structure> {
        self.open(Access::Read)?.structure(versions)
    }

    /// `hidden` is only waited for once the database has been asked about the names, so that the two overlap.
    fn prepare(
        &self,
        statement: &Statement,
        purpose: Purpose,
        hidden: impl FnOnce() -> crate::error::Result<HiddenValues>,
    ) -> Result<Ready> {
        let mut driver = self.open(if purpose.is_change() { Access::Write } else { Access::Read })?;
        let findings = Findings::gather(statement, |names| driver.look_up(names))?;
        let checked = guard::check(statement, purpose, self.address, &findings, hidden().map_err(Problem::App)?)?;
        Ok(Ready { driver, checked })
    }

    pub(crate) fn read(
        &self,
        sql: &str,
        wanted: Wanted,
        hidden: impl FnOnce() -> crate::error::Result<HiddenValues>,
    ) -> Result<Rows> {
        let statement = Statement::parse(sql, self.address.dialect())?;
        let purpose = match statement.as_reading()? {
            Reading::Query => Purpose::Query,
            Reading::Listing if wanted == Wanted::Plan => return Err(Refusal::NotAQuery.into()),
            Reading::Listing => Purpose::Listing,
        };
        let Ready { mut driver, checked } = self.prepare(&statement, purpose, hidden)?;
        let mut rows = Rows::up_to(if let Wanted::Rows { limit } = wanted { limit } else { ROWS });
        let outcome =
            if wanted == Wanted::Plan { driver.plan(&checked, &mut rows) } else { driver.read(&checked, &mut rows) };
        outcome.map_err(|problem| screened(problem, &checked))?;
        rows.has_masks = checked.has_masks && wanted != Wanted::Plan;
        if wanted == Wanted::Plan {
            // A plan names indexes, and the tables behind a view.
            let cells = rows.rows.iter_mut().flatten();
            cells
                .filter(|cell| cell.as_str().is_some_and(|text| !checked.hidden.may_show(text)))
                .for_each(|cell| *cell = guard::MARK.into());
        }
        Ok(rows)
    }

    /// Whether the guard would let it run.
    pub(crate) fn check(&self, proposal: &Proposal, hidden: HiddenValues) -> Result<()> {
        self.prepare_change(proposal, hidden).map(drop)
    }

    /// Gives the number of rows that it changed, and none of their values.
    pub(crate) fn change(&self, proposal: &Proposal, hidden: HiddenValues) -> Result<u64> {
        let Ready { mut driver, checked } = self.prepare_change(proposal, hidden)?;
        // A trigger or a constraint can quote the row of any table.
        let checked = Checked { is_near_hidden: true, ..checked };
        driver.write(&proposal.sql).map_err(|problem| screened(problem, &checked))
    }

    fn prepare_change(&self, proposal: &Proposal, hidden: HiddenValues) -> Result<Ready> {
        self.prepare(
            &Statement::parse(&proposal.sql, self.address.dialect())?,
            Purpose::Change(proposal.change),
            || Ok(hidden),
        )
    }
}

/// A server's error, without what it could give away.
fn screened(problem: Problem, checked: &Checked) -> Problem {
    let Problem::Server(mut complaint) = problem else { return problem };
    if complaint.about == About::UnknownName && checked.hidden.hide_names() {
        return Forbidden::UnknownName.into();
    }
    let may_quote_value = complaint.about == About::Values && checked.is_near_hidden;
    complaint.message.take_if(|message| may_quote_value || !checked.hidden.may_show(message));
    Problem::Server(complaint)
}
