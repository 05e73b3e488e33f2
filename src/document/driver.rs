//! The kinds of database server.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, Display, EnumString};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, AsRefStr, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Driver {
    Postgresql,
    Mysql,
    Mariadb,
    Sqlite,
    /// One whose SQL and types we do not know.
    #[serde(untagged)]
    #[strum(default, transparent)]
    Other(String),
}

impl Driver {
    /// MariaDB too.
    pub(crate) fn is_mysql(&self) -> bool {
        matches!(self, Self::Mysql | Self::Mariadb)
    }
}
