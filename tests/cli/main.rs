//! The binary, driven as its users drive it.

mod adapters;
mod alterations;
mod app;
mod build;
mod databases;
mod design;
mod diff;
mod faults;
mod gates;
mod growth;
mod hiding;
mod hiding_property;
mod large_dumps;
mod layout;
mod lint;
mod mcp;
mod models;
mod paths;
mod properties;
mod questions;
mod schema_rb;
mod setup;
mod snapshots;
mod structure_sql;
mod writing;
