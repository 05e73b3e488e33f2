//! `laranex connect`.

use std::io::{self, IsTerminal};
use std::path::Path;

use clap::Args;

use super::options::{LiveDatabase, Root, one_of};
use super::outcome::Outcome;
use super::output;
use crate::app::{App, Files};
use crate::error::{Result, bail, error};
use crate::limits::QUERY_TIME;
use crate::live::{Call, Cancel, Grant, GrantFile, Level, Stop};

/// Let coding agents use one of the app's real databases, up to a level
#[derive(Args)]
#[command(after_help = "Examples:\n  laranex connect --level read\n  laranex connect --level off")]
pub(super) struct Connect {
    #[command(flatten)]
    live: LiveDatabase,
    /// What an agent may do: nothing, see the tables, also read rows, or also propose changes for you to approve
    #[arg(long, value_parser = one_of::<Level>())]
    level: Level,
    #[command(flatten)]
    root: Root,
}

impl Connect {
    pub(super) fn run(self) -> Result<Outcome> {
        let root = self.root.find()?;
        let files = Files::work_tree(&root);
        let file = GrantFile::for_app(&root).ok_or_else(|| error!("there is no folder for the grant; set HOME"))?;
        if self.level == Level::Off { self.revoke(&file, &files) } else { self.grant(&file, &root, &files) }
    }

    /// It asks nothing, and works when the database is gone.
    fn revoke(&self, file: &GrantFile, files: &Files) -> Result<Outcome> {
        let database = self.live.database.clone().unwrap_or_else(|| App::read(files).databases[0].name.clone());
        let had_grant = file.grants()?.iter().any(|grant| grant.database == database);
        if had_grant {
            file.set(&database, None)?;
        }
        output::note(&format!(
            "The database {database} {}.",
            if had_grant { "is no longer granted" } else { "had no grant" }
        ));
        for Grant { database, level, .. } in file.grants()? {
            output::note(&format!("{database} is still granted, at the level {level}."));
        }
        Ok(Outcome::Clean)
    }

    fn grant(&self, file: &GrantFile, root: &Path, files: &Files) -> Result<Outcome> {
        file.check_place()?;
        let place = self.live.locate(root, files)?;
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            bail!("a grant is only given by a person, at a terminal. Run this command in one");
        }
        let grant = Grant {
            database: place.database,
            level: self.level,
            url_env: self.live.url_env.clone(),
            target: place.address.target(),
        };
        output::note(&format!("App       {}", root.display()));
        output::note(&format!("Database  {}", grant.database));
        output::note(&format!("Target    {}", grant.target));
        output::note(&format!("Level     {}: an agent may {}", grant.level, grant.level.meaning()));
        if grant.level >= Level::Read {
            output::note("Rows go to the agent and to its model's provider. Only columns that look secret are hidden.");
        }
        output::styled_note("\nType yes to grant this: ");
        if io::stdin().lines().next().and_then(io::Result::ok).is_none_or(|line| line.trim() != "yes") {
            bail!("nothing was granted");
        }
        file.set(&grant.database, Some(&grant))?;
        output::note(&format!("Granted, in {}.", file.path.display()));
        let call = Call { address: &place.address, stop: Stop::after(QUERY_TIME, Cancel::default()) };
        if let Err(problem) = call.try_to_log_in() {
            output::warning(&problem.for_person());
        }
        Ok(Outcome::Clean)
    }
}
