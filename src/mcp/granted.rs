//! The app's grants as they are at each moment, and the news that they have changed.

use std::sync::Mutex;
use std::time::Duration;

use super::log::log;
use crate::app::{Settings, lock};
use crate::build::Session;
use crate::error::Error;
use crate::hide::may_show_database;
use crate::live::{Grant, GrantFile, Level};

/// A client that is not calling learns of a change within this time.
const WATCH_EVERY: Duration = Duration::from_millis(250);

pub(super) struct Granted {
    /// Nothing for a snapshot.
    file: Option<GrantFile>,
    /// Why the file last granted nothing, which is logged once.
    fault: Mutex<Option<Error>>,
    /// The highest level when the client last saw the tools, or was told to look again.
    announced: Mutex<Level>,
}

pub(super) fn highest(grants: &[Grant]) -> Level {
    grants.iter().map(|grant| grant.level).max().unwrap_or_default()
}

impl Granted {
    pub(super) fn of(session: &Session) -> Self {
        let file = GrantFile::for_app(session.root()).filter(|_| !session.is_pinned());
        let granted = Self { file, fault: Mutex::default(), announced: Mutex::default() };
        *lock(&granted.announced) = highest(&granted.all());
        granted
    }

    fn all(&self) -> Vec<Grant> {
        let read = self.file.as_ref().map_or(Ok(Vec::new()), GrantFile::grants);
        let last = std::mem::replace(&mut *lock(&self.fault), read.clone().err());
        if let Some(fault) = read.as_ref().err().filter(|fault| last.as_ref() != Some(fault)) {
            log(&fault.0);
        }
        read.unwrap_or_default()
    }

    /// Without those for databases that the settings hide.
    pub(super) fn now(&self, settings: &Settings) -> Vec<Grant> {
        let mut grants = self.all();
        grants.retain(|grant| may_show_database(&settings.hide, &grant.database));
        grants
    }

    pub(super) fn is_any(&self) -> bool {
        !self.all().is_empty()
    }

    /// Ends when the tools on offer are no longer those that the client knows.
    pub(super) async fn changed(&self) {
        loop {
            tokio::time::sleep(WATCH_EVERY).await;
            if self.has_changed() {
                return;
            }
        }
    }

    /// True once for each change.
    pub(super) fn has_changed(&self) -> bool {
        let level = highest(&self.all());
        std::mem::replace(&mut *lock(&self.announced), level) != level
    }
}
