//! The three drivers behind one interface. A build without the `live` feature has none of them.

#[cfg(feature = "live")]
mod mysql;
#[cfg(feature = "live")]
mod postgres;
#[cfg(feature = "live")]
mod server;
#[cfg(feature = "live")]
mod sqlite;

mod driver;

pub(super) use driver::{Access, Driver};

use super::problem::Result;
use super::stop::Stop;
use crate::app::Address;
use crate::error::{Error, error};

fn no_drivers() -> Error {
    error!("this laranex was built without its live feature, and cannot connect to a database")
}

pub(crate) fn check_that_there_are_drivers() -> crate::error::Result<()> {
    if cfg!(feature = "live") { Ok(()) } else { Err(no_drivers()) }
}

#[cfg(feature = "live")]
pub(super) fn open(address: &Address, access: Access, stop: &Stop) -> Result<Box<dyn Driver>> {
    Ok(match address {
        Address::Postgres(server) => Box::new(postgres::Postgres::open(server, access, stop)?),
        Address::MySql(server) => Box::new(mysql::MySql::open(server, access, stop)?),
        Address::Sqlite(path) => Box::new(sqlite::Sqlite::open(path, access, stop)?),
    })
}

#[cfg(not(feature = "live"))]
pub(super) fn open(_: &Address, _: Access, _: &Stop) -> Result<Box<dyn Driver>> {
    Err(super::problem::Problem::App(no_drivers()))
}
