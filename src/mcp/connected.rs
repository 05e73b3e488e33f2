//! The calls that use a live database. Each runs on a thread of its own, and holds the session only to read files.

use std::sync::{Arc, Mutex};

use itertools::Itertools;

use super::granted::highest;
use super::log::{Entry, log};
use crate::app::{Settings, lock};
use crate::build::{self, Drifting, Live, Place, Session};
use crate::error::{Result, error};
use crate::hide::HiddenValues;
use crate::limits::{ROWS, USUAL_ROWS};
use crate::live::{Call, Cancel, Grant, Level, Problem, Proposal, Stop, Wanted};
use crate::query::changes::{self, Migrations};
use crate::query::connections::{self, Ending, Listed};
use crate::query::{Answer, Arguments, Failure, Tool, rails_schema};

/// What one call may use.
#[derive(Clone)]
pub(super) struct Connected {
    pub session: Arc<Mutex<Session>>,
    pub settings: Arc<Settings>,
    pub grants: Vec<Grant>,
    pub cancel: Cancel,
}

/// The driver's own words name the host and the user, so they only go to the log.
fn failure(problem: &Problem) -> Failure {
    if matches!(problem, Problem::NoConnection(..)) {
        log(&problem.for_person());
    }
    problem.to_string().into()
}

impl Connected {
    pub(super) fn level(&self) -> Level {
        highest(&self.grants)
    }

    /// Without a name, the only one at that level, or else the primary database.
    pub(super) fn grant(&self, name: Option<&str>, level: Level) -> Result<&Grant, Failure> {
        let enough = self.grants.iter().filter(|grant| grant.level >= level).collect_vec();
        let found = match (name, &enough[..]) {
            (None, [only]) => Some(only),
            _ => enough.iter().find(|grant| grant.database == name.unwrap_or("primary")),
        };
        let names = || enough.iter().map(|grant| &grant.database).join(", ");
        found.copied().ok_or_else(|| format!("connection must be one that has the level {level}: {}", names()).into())
    }

    /// A grant holds only for the target that the person was shown.
    pub(super) fn place(&self, grant: &Grant) -> Result<Place> {
        let session = lock(&self.session);
        let found = build::locate(session.root(), session.files(), Some(&grant.database), grant.url_env.as_deref());
        let name = &grant.database;
        let place = found.map_err(|cause| {
            log(&cause.0);
            error!("It is not known where the database {name} is; the server's log says why")
        })?;
        if place.address.target() != grant.target {
            log(&format!("{name} is granted for {}, and now leads to {}", grant.target, place.address.target()));
            return Err(error!(
                "The database {name} is no longer the one that was granted, or this server lacks a variable that leads \
                 to it. The person can run `laranex connect` again"
            ));
        }
        Ok(place)
    }

    fn call<'a>(&self, place: &'a Place) -> Call<'a> {
        Call { address: &place.address, stop: Stop::after(self.settings.connections.query_time(), self.cancel.clone()) }
    }

    fn hidden(&self, place: &Place) -> Result<HiddenValues> {
        lock(&self.session).hidden_values(&place.database)
    }

    /// Any but `propose_query`.
    pub(super) fn answer(&self, tool: Tool, arguments: &Arguments, entry: &mut Entry) -> Result<Answer, Failure> {
        if tool == Tool::ListConnections {
            return Ok(connections::list(self.grants.iter().map(|grant| self.listed(grant)).collect()));
        }
        let grant = self.grant(arguments.filled("connection")?, tool.level().max(Level::Structure))?;
        entry.connection = Some(grant.database.clone());
        let place = self.place(grant)?;
        let wanted = match tool {
            Tool::RunQuery => Wanted::Rows { limit: arguments.limit_up_to(ROWS, USUAL_ROWS)? },
            Tool::ExplainQuery => Wanted::Plan,
            Tool::RailsDiff => return self.drift(&place, arguments),
            _ => return self.schema(&place, arguments),
        };
        let sql = arguments.required("sql")?;
        let read = std::thread::scope(|scope| {
            let hidden = scope.spawn(|| self.hidden(&place));
            self.call(&place)
                .read(sql, wanted, || hidden.join().unwrap_or_else(|_| Err(error!("The models cannot be read"))))
        });
        let rows = read
            .inspect_err(|problem| entry.outcome = Some(format!("error ({problem})")))
            .map_err(|own| failure(&own))?;
        entry.rows = Some(rows.rows.len() as u64);
        Ok(connections::rows(&place.database, wanted, rows))
    }

    fn listed(&self, grant: &Grant) -> Listed {
        let place = self.place(grant);
        Listed {
            name: grant.database.clone(),
            level: grant.level,
            adapter: place.as_ref().ok().map(|place| connections::adapter(place.address.dialect())),
            problem: place.err().map(|cause| cause.0),
        }
    }

    fn schema(&self, place: &Place, arguments: &Arguments) -> Result<Answer, Failure> {
        let mut request = rails_schema::Request::new(arguments)?;
        if request.database.replace(place.database.clone()).is_some_and(|other| other != place.database) {
            return Err(String::from("Give connection or database, and not both").into());
        }
        let structure = &self.call(place).structure(&place.versions_table).map_err(|own| failure(&own))?;
        let document = lock(&self.session).live_document(Live { database: &place.database, structure })?;
        rails_schema::answer(&document, &request)
    }

    fn drift(&self, place: &Place, arguments: &Arguments) -> Result<Answer, Failure> {
        if arguments.filled("base")?.is_some() {
            return Err(String::from("Give connection or base, and not both").into());
        }
        let structure = &self.call(place).structure(&place.versions_table).map_err(|own| failure(&own))?;
        let Drifting { documents, applied_and_missing, not_applied } =
            lock(&self.session).drifting(Live { database: &place.database, structure })?;
        let migrations = Migrations { applied_and_missing, not_applied };
        Ok(changes::answer(changes::drift(documents.as_ref(), &place.database, migrations, &self.settings.diff.accept)))
    }

    /// So that the person is not asked about a statement that would be refused.
    pub(super) fn check(&self, place: &Place, proposal: &Proposal) -> Result<(), Failure> {
        self.call(place).check(proposal, self.hidden(place)?).map_err(|problem| failure(&problem))
    }

    /// `grant` is the one under which the person was asked, and must still hold.
    pub(super) fn change(&self, grant: &Grant, proposal: &Proposal) -> Ending {
        let not_run = |cause: String| Ending::Failed { cause, may_have_run: false };
        if !self.grants.contains(grant) {
            return not_run("The grant has changed since the person was asked".into());
        }
        match self.place(grant).and_then(|place| Ok((self.hidden(&place)?, place))) {
            Err(cause) => not_run(cause.0),
            Ok((hidden, place)) => match self.call(&place).change(proposal, hidden) {
                Ok(rows) => Ending::Ran { rows },
                Err(problem) => {
                    Ending::Failed { may_have_run: problem.leaves_outcome_open(), cause: failure(&problem).error }
                }
            },
        }
    }
}
