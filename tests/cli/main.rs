//! The binary, driven as its users drive it.

mod adapters;
mod alterations;
mod app;
mod behaviour;
mod build;
mod code_app;
mod code_diff;
mod code_oracle;
mod code_uses;
mod databases;
mod design;
mod diff;
mod exports;
mod faults;
mod gates;
mod growth;
mod hiding;
mod hiding_property;
mod imports;
#[cfg(feature = "live")]
mod join_oracle;
mod large_dumps;
mod layout;
mod lint;
mod lint_fixes;
#[cfg(feature = "live")]
mod live;
mod manual;
mod manual_rules;
mod mcp;
mod migration_app;
mod migration_diff;
mod migration_lint;
mod migration_reading;
mod model_app;
mod model_files;
mod model_gems;
mod model_rules;
mod models;
mod packages;
mod paths;
mod properties;
mod questions;
mod risks;
mod routes;
mod schema_rb;
mod setup;
mod snapshots;
mod statements;
mod structure_sql;
mod upsert_oracle;
#[cfg(not(feature = "live"))]
mod without_drivers;
mod writing;
