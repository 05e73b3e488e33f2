//! Resolves an association as Active Record's reflection does: its class, its keys and the tables between.

mod inverse;
mod keys;
mod resolver;
mod shapes;
mod unresolved;

pub(super) use resolver::{PivotSide, Resolution, Resolver, Shape};
pub(super) use unresolved::Unresolved;
