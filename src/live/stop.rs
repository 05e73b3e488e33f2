//! When a call must end: at its time limit, or when its caller gives up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::problem::{Problem, Result};

/// Shared by a call and its caller.
#[derive(Clone, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

#[derive(Clone)]
pub(crate) struct Stop {
    pub(super) limit: Duration,
    started: Instant,
    cancel: Cancel,
}

impl Cancel {
    pub(crate) fn now(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Stop {
    pub(crate) fn after(limit: Duration, cancel: Cancel) -> Self {
        Self { limit, started: Instant::now(), cancel }
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.cancel.0.load(Ordering::Relaxed) {
            Err(Problem::Cancelled)
        } else if self.started.elapsed() >= self.limit {
            Err(Problem::TimedOut(self.limit))
        } else {
            Ok(())
        }
    }
}
