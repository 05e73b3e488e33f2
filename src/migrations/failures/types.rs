//! Which types a database has, which it converts by itself, and which it lets a foreign key join.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::failure::{Failure, Place};
use super::scene::{Scene, Verdict};
use crate::app::Version;
use crate::catalog::Kind;
use crate::dump::statements::COMMON_TYPES;
use crate::sql::{Dialect, Name, Type};
use crate::text::{meant, rows};

/// A row of `grammars/server_types.tsv`.
#[derive(Clone, Copy)]
struct ServerType {
    /// Empty if we do not know what it converts to.
    family: &'static str,
    extension: &'static str,
}

/// Words that are taken for a type's name, and Rails' own for what is meant.
const MISTAKEN: [(&str, &str); 12] = [
    ("reference", "`add_reference`"),
    ("references", "`add_reference`"),
    ("belongs_to", "`add_reference`"),
    ("array", "`array: true`"),
    ("hash", "json"),
    ("object", "json"),
    ("jsonb", "json"),
    ("number", "integer"),
    ("long", "bigint"),
    ("double", "float"),
    ("str", "string"),
    ("date_time", "datetime"),
];

/// Those that bring no type that the grammar lacks.
const PLAIN_EXTENSIONS: [&str; 9] = [
    "plpgsql",
    "pgcrypto",
    "uuid-ossp",
    "pg_trgm",
    "btree_gin",
    "btree_gist",
    "unaccent",
    "fuzzystrmatch",
    "pg_stat_statements",
];

fn server_type(base: &str, dialect: Dialect) -> Option<ServerType> {
    static TYPES: LazyLock<FxHashMap<(Dialect, &str), ServerType>> = LazyLock::new(|| {
        let table = rows(include_str!("../../../grammars/server_types.tsv"));
        let types = table.flat_map(|[driver, family, extension, names]| {
            names
                .split(',')
                .map(move |name| ((Dialect::of_driver(Some(driver)), name), ServerType { family, extension }))
        });
        types.collect()
    });
    let types: &FxHashMap<(Dialect, &str), ServerType> = &TYPES;
    // An interval may name its fields.
    types.get(&(dialect, if base.starts_with("interval ") { "interval" } else { base })).copied()
}

pub(super) fn extension_of(base: &str) -> Option<&'static str> {
    server_type(base, Dialect::Postgres).map(|found| found.extension).filter(|extension| !extension.is_empty())
}

impl Scene<'_> {
    /// `is_enum` if the call says that it is one.
    pub(super) fn check_type(self, column: Place, r#type: &Type, is_enum: bool) -> Verdict {
        let (base, dialect) = (&*r#type.base, self.context.dialect());
        let is_in_use = || self.column_of_type(|other| other == base).is_some();
        match (dialect, server_type(base, dialect)) {
            (Dialect::Sqlite | Dialect::Unknown, _) | (_, Some(ServerType { extension: "", .. })) => Ok(()),
            (_, Some(ServerType { extension, .. })) => {
                let is_there =
                    self.catalog.extensions().any(|known| known == extension) || self.is_own_type(base) || is_in_use();
                self.fails_if((!is_there).then(|| Failure::NoExtension { column, name: base.into(), extension }))
            }
            (_, None) if self.is_own_type(base) || base.contains('.') || is_in_use() => Ok(()),
            (_, None) => {
                let enums = self.catalog.enum_names().map(|name| &*name.name);
                let names = enums.chain(COMMON_TYPES.into_iter().filter(|_| !is_enum));
                let mistaken = MISTAKEN.iter().find(|(word, _)| *word == base).map(|(_, meant)| *meant);
                let meant = mistaken.or_else(|| meant(base, names.filter(|name| *name != base)));
                let is_sure = if is_enum {
                    self.catalog.shows_what_came_with(Version(7, 0))
                } else {
                    meant.is_some() || self.knows_every_type()
                };
                self.fails_if(is_sure.then(|| Failure::UnknownType {
                    column,
                    name: base.into(),
                    meant: meant.map(Into::into),
                }))
            }
        }
    }

    /// An enum, a domain, or the type of a table's rows.
    fn is_own_type(self, base: &str) -> bool {
        let name = self.context.name(base.trim_matches('"'));
        let is_named = |other: &Name| other.name == name.name;
        self.is_on(Dialect::Postgres)
            && (self.catalog.enum_names().any(is_named)
                || self.catalog.has_definition(Kind::Type, &name)
                || self.catalog.table(&name).is_some())
    }

    /// `schema.rb` leaves out domains, and an extension may bring any type.
    fn knows_every_type(self) -> bool {
        let is_known =
            |extension: &str| PLAIN_EXTENSIONS.contains(&extension) || matches!(extension, "citext" | "hstore");
        self.is_on(Dialect::MySql) || (!self.catalog.is_from_schema_rb() && self.catalog.extensions().all(is_known))
    }

    fn family(self, r#type: &Type) -> Option<&'static str> {
        match server_type(&r#type.base, self.context.dialect()) {
            Some(found) => Some(found.family).filter(|family| !family.is_empty()),
            None => self.catalog.enum_values(&self.context.name(&r#type.base)).map(|_| "enum"),
        }
    }

    /// Whether PostgreSQL has no cast from one type to another that it applies unasked.
    pub(super) fn needs_cast(self, from: &Type, to: &Type) -> bool {
        let (Some(old), Some(new)) = (self.family(from), self.family(to)) else { return false };
        if new == "text" && to.dimensions == 0 {
            return false;
        } else if (from.dimensions == 0) != (to.dimensions == 0) {
            return true;
        }
        match (old, new) {
            ("enum", "enum") => from.base != to.base,
            (_, "text")
            | ("integer" | "numeric" | "float", "integer" | "numeric" | "float")
            | ("integer" | "numeric", "money")
            | ("money", "numeric")
            | ("date" | "timestamp", "date" | "timestamp")
            | ("timestamp" | "interval", "time")
            | ("time", "interval") => false,
            _ => old != new,
        }
    }

    /// Whether the database refuses a foreign key from a column of one type to a column of another.
    pub(super) fn refuses_key(self, own: &Type, target: &Type) -> bool {
        let (Some(of_own), Some(of_target)) = (self.family(own), self.family(target)) else { return false };
        match (self.context.dialect(), of_own, of_target) {
            (Dialect::MySql, "integer", "integer") => own.base != target.base || own.unsigned != target.unsigned,
            (Dialect::Postgres, "enum", "enum") => own.base != target.base,
            (Dialect::Postgres, "integer" | "numeric", "numeric" | "float")
            | (Dialect::Postgres, "date" | "timestamp", "date" | "timestamp") => false,
            _ => of_own != of_target,
        }
    }
}
