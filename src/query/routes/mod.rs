//! `app_routes`.

mod answer;
mod rows;
mod search;
mod selection;

pub(crate) use answer::{BeforeActionRow, RouteList, RouteRow, answer};
pub(crate) use selection::routes;
