//! An app's gems, from `Gemfile.lock` and the Gemfile, and its own gems, engines and packs.

mod gemfile;
mod local;
mod package;
mod problem;
mod resolution;
mod ruby_version;

pub(crate) use package::{Kind, Local, Need, Package, Packages};
pub(crate) use resolution::read;
