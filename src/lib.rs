#![allow(dead_code, unused_imports)]
mod app;
mod document;
mod dump;
mod error;
mod limits;
mod models;
mod ruby;
mod sql;
mod text;
pub use error::Error;
