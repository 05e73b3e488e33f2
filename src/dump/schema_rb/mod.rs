//! Reads `schema.rb`, as Rails 3.2 to 8.2 dump it and as people edit it. What it shares with migrations is in
//! `statements`.

mod era;
mod file;
mod reader;
mod recovery;
mod triggers;
mod versions;

pub(super) use file::read;
pub(super) use versions::version;
