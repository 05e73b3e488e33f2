//! Reads a Rails app's schema and models without Ruby, a boot or a database.
//!
//! ```
//! # fn main() -> Result<(), laranex::Error> {
//! let mut shop = laranex::Schema::of_app("examples/shop")?;
//! let orders = shop.call("rails_schema", &serde_json::json!({ "table": "orders" }))?;
//! assert!(orders.contains("customer_id"));
//! # Ok(())
//! # }
//! ```
//!
//! Data flows one way:
//!
//! ```text
//! files ──► facts ──► Document ──► answers ──► terminal, MCP, files
//! ```

// What every stage may use.
mod error;
mod limits;
mod text;

// The contract, and the two languages.
mod document;
mod ruby;
mod sql;

// From files to a document.
mod app;
mod build;
mod catalog;
mod code;
mod dump;
mod lint;
mod migrations;
mod models;

// Read from the files when they are asked for.
mod packages;
mod routes;

// Only when a person has connected a database. Without its drivers, most of it is never reached.
#[cfg_attr(not(feature = "live"), allow(dead_code, unused_imports))]
mod live;

// From documents to answers.
mod diff;
mod hide;
mod query;
mod render;

// The interfaces.
mod cli;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod mcp;
mod schema;
#[cfg(test)]
mod testing;

pub use cli::run;
pub use error::Error;
pub use schema::Schema;
