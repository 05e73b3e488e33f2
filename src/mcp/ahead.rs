//! Reads the app again as soon as a file is saved, so that the next call need not wait for that.
//!
//! This only saves time. Each call still checks the files itself, so an event that is late or lost changes no answer.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use notify::{Event, RecursiveMode, Watcher};

use crate::app::lock;
use crate::build::Session;

/// A save is several events, and a checkout many.
const QUIET: Duration = Duration::from_millis(10);
/// A person who edits on after the agent has finished does not pay for it.
const LONGEST_IDLE: Duration = Duration::from_mins(10);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Wake {
    Called,
    Changed,
}

pub(super) struct Ahead(Sender<Wake>);

impl Ahead {
    pub(super) fn start(session: Arc<Mutex<Session>>) -> Self {
        let (sender, wakes) = mpsc::channel();
        let of_changes = sender.clone();
        std::thread::spawn(move || keep_up(&session, &wakes, of_changes));
        Self(sender)
    }

    /// A call may have read more folders.
    pub(super) fn after_call(&self) {
        let _ = self.0.send(Wake::Called);
    }
}

/// The kinds of the next ones, up to a pause.
fn burst(wakes: &Receiver<Wake>) -> Option<BTreeSet<Wake>> {
    let mut kinds = BTreeSet::from([wakes.recv().ok()?]);
    kinds.extend(std::iter::from_fn(|| wakes.recv_timeout(QUIET).ok()));
    Some(kinds)
}

/// Ends only if the system has no watch to spare.
fn keep_up(session: &Mutex<Session>, wakes: &Receiver<Wake>, of_changes: Sender<Wake>) -> Option<()> {
    let on_event = move |event: notify::Result<Event>| {
        // Our own reading is an event too.
        if event.is_ok_and(|event| !event.kind.is_access()) {
            let _ = of_changes.send(Wake::Changed);
        }
    };
    let mut woken = burst(wakes)?;
    let mut watcher = notify::recommended_watcher(on_event).ok()?;
    let (mut watched, mut last_call) = (BTreeSet::<PathBuf>::new(), Instant::now());
    loop {
        if woken.contains(&Wake::Called) {
            last_call = Instant::now();
        }
        if woken.contains(&Wake::Changed) && last_call.elapsed() < LONGEST_IDLE {
            lock(session).read_again();
        }
        let folders = lock(session).folders_of_documents();
        for folder in folders.difference(&watched) {
            let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
        watched = folders;
        woken = burst(wakes)?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::{Comparisons, Extent};

    #[test]
    fn a_saved_dump_is_read_without_a_call() {
        let app = tempfile::tempdir().unwrap();
        let save = |sql: &str| std::fs::write(app.path().join("db/structure.sql"), sql).unwrap();
        std::fs::create_dir(app.path().join("db")).unwrap();
        save("CREATE TABLE a (id int);");
        let session = Arc::new(Mutex::new(Session::of_app(app.path(), Comparisons::default(), |_| {})));
        // Unlike a call, this does not look at the files again.
        let tables = || lock(&session).document(Extent::Dump(None)).unwrap().document.tables().count();
        assert_eq!(tables(), 1);
        Ahead::start(session.clone()).after_call();
        let is_read_after_saving = |_| {
            save("CREATE TABLE a (id int); CREATE TABLE b (id int);");
            std::thread::sleep(QUIET * 10);
            tables() == 2
        };
        assert!((0..100).any(is_read_after_saving));
    }
}
