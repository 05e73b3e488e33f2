//! Holds the verdicts to every cell that `fixtures/servers/matrix/record` got from real servers.

mod constraints;
mod recording;
mod types;
