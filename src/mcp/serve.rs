//! Starts the server, and runs it until the client leaves.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use super::granted::Granted;
use super::handler::Handler;
use super::transport::Stdio;
use crate::app::lock;
use crate::build::{Extent, Session};
use crate::error::{Result, bail, error};
use crate::live::Level;
use crate::query;

const TIME_TO_STOP_QUERIES: Duration = Duration::from_millis(500);

pub(crate) fn serve(mut session: Session) -> Result<()> {
    check_start(&mut session)?;
    let granted = Granted::of(&session);
    let session = Arc::new(Mutex::new(session));
    // The first question is nearly always about the primary dump, so it is read while the client says hello.
    // On a thread of the pool, waiting for the lock could starve the call that holds it.
    let early = session.clone();
    std::thread::spawn(move || _ = lock(&early).document(Extent::Dump(None)));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.map_err(|cause| error!("the server cannot start: {cause}"))?;
    let served = runtime.block_on(run(Handler::new(session, granted)));
    // Reading stdin blocks a thread, which a client that only closed our stdout would never release.
    runtime.shutdown_timeout(TIME_TO_STOP_QUERIES);
    served
}

/// A mistake in the settings or in `--compare` stops the start. A dump that is not there yet does not.
fn check_start(session: &mut Session) -> Result<()> {
    let settings = session.refresh()?;
    query::offered(settings.tools.as_ref(), Level::Off)?;
    // A pattern that hides nothing is reported before any answer is given.
    if !settings.hide.is_empty() {
        let _ = session.document(Extent::Everything);
    }
    if session.has_comparisons() && session.document(Extent::Dump(None)).is_ok() {
        session.document(Extent::Everything)?;
    }
    Ok(())
}

async fn run(handler: Handler) -> Result<()> {
    match handler.serve(Stdio::new()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|cause| error!("the server stopped: {cause}")),
        Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::TransportError { .. }) => Ok(()),
        Err(_) => bail!("the client did not open an MCP session; `laranex setup` shows how to configure one"),
    }
}
