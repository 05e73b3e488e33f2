//! `config/routes.rb` to the table that Rails' router would hold; which route a URL reaches; and what runs before an action.

mod classes;
mod controllers;
mod gem_paths;
mod instance_methods;
mod loader;
mod mapper;
mod paths;
mod pattern;
mod problem;
mod recognition;
#[cfg(test)]
mod recorded;
mod route;
mod secrets;
mod sources;

pub(crate) use controllers::{Action, BeforeAction, action};
pub(crate) use mapper::draw;
pub(crate) use problem::Problem;
pub(crate) use recognition::{Match, Recognition, recognize};
pub(crate) use route::{GapKind, Guard, GuardKind, Route, RouteTable, Target, VERBS};
pub(crate) use secrets::without_passwords;
pub(crate) use sources::Sources;
