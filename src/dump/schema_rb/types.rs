//! The SQL type that each adapter makes of a Rails type and its options.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::options::{Options, number};
use super::{Reader, Understood, defaults};
use crate::app::Version;
use crate::document::rails::Spelling;
use crate::ruby::Expr;
use crate::sql::{Dialect, Type};
use crate::text::rows;

/// The SQL type of a Rails type, and the option that it takes.
fn native(kind: &str, dialect: Option<Dialect>) -> Option<(&'static str, &'static str)> {
    static TYPES: LazyLock<FxHashMap<&str, [&str; 5]>> =
        LazyLock::new(|| rows(include_str!("../../../grammars/column_types.tsv")).map(|row| (row[0], row)).collect());
    let [rails, postgres, mysql, sqlite, takes] = *TYPES.get(kind)?;
    let name = match dialect {
        Some(Dialect::Postgres) => postgres,
        Some(Dialect::MySql) => mysql,
        Some(Dialect::Sqlite) => sqlite,
        Some(Dialect::Unknown) | None => rails,
    };
    (!name.is_empty()).then_some((name, takes))
}

pub(super) fn is_known(kind: &str, dialect: Option<Dialect>) -> bool {
    matches!(kind, "virtual" | "enum") || native(kind.trim_start_matches("unsigned_"), dialect).is_some()
}

impl Reader<'_> {
    pub(super) fn column_type(&self, written: &str, options: &mut Options) -> Understood<(Spelling, Type)> {
        let (dialect, rules) = (self.catalog.dialect(), self.era.rules);
        let kind = written.trim_start_matches("unsigned_");
        let is_datetime = kind == "datetime" || (kind == "timestamp" && dialect == Some(Dialect::Sqlite));
        let six_by_default = is_datetime && !options.has("precision") && rules >= Version(7, 0);
        let limit = options.take("limit");
        let spelling = Spelling {
            array: options.is("array")?,
            default: None,
            enum_type: options.text("enum_type")?,
            implied_precision: six_by_default && !self.era.stated,
            limit: limit
                .map(|limit| defaults::json(limit).ok_or("the value of `limit:` is not understood"))
                .transpose()?,
            precision: options.number("precision")?,
            scale: options.number("scale")?,
            size: options.text("size")?,
            r#type: kind.into(),
            unsigned: options.is("unsigned")? || kind != written,
        };
        let (length, precision) = (limit.and_then(number), spelling.precision.or(six_by_default.then_some(6)));
        let mut found = match (&spelling.enum_type, native(kind, dialect)) {
            (Some(name), _) => Type { base: Type::name_text(&self.name(name)), ..Type::default() },
            (_, Some((name, takes))) => {
                let zoned = is_datetime && self.config.datetime_has_zone && dialect == Some(Dialect::Postgres);
                let has_limit = dialect == Some(Dialect::MySql) || (dialect.is_some() && rules < Version(4, 2));
                let (base, arguments) = match (takes, dialect) {
                    ("limit", _) => {
                        (name.into(), length.or((kind == "string" && has_limit).then_some(255)).map(|n| n.to_string()))
                    }
                    ("precision", _) => {
                        (if zoned { "timestamptz" } else { name }.into(), precision.map(|n| n.to_string()))
                    }
                    ("digits", _) => {
                        let scale = spelling.scale.map(|scale| format!(",{scale}")).unwrap_or_default();
                        (name.into(), precision.map(|precision| format!("{precision}{scale}")))
                    }
                    ("size", Some(dialect @ (Dialect::Postgres | Dialect::MySql))) => {
                        sized(name, length, spelling.size.as_deref(), dialect)
                    }
                    ("size", _) => (name.into(), length.map(|n| n.to_string())),
                    ("shape", Some(Dialect::Postgres)) => spatial(kind, limit, options)?,
                    _ => (name.into(), None),
                };
                Type { base, arguments, ..Type::default() }
            }
            // Rails hands any other name to the database as it is written.
            (_, None) => {
                let mut found = Type::parse(kind, self.catalog.grammar())?;
                let members = limit.filter(|_| matches!(kind, "enum" | "set")).and_then(Expr::texts);
                found.arguments = found.arguments.or(length.map(|n| n.to_string()));
                if let Some(members) = members {
                    let quoted: Vec<_> = members.iter().map(|m| crate::sql::quote_string(m, Dialect::MySql)).collect();
                    found = Type::parse(&format!("{kind}({})", quoted.join(",")), Dialect::MySql)?;
                }
                found
            }
        };
        found.unsigned |= spelling.unsigned && dialect == Some(Dialect::MySql);
        found.dimensions += usize::from(spelling.array);
        Ok((spelling, if let Some(dialect) = dialect { found.canonical(dialect) } else { found }))
    }
}

/// The types of which `limit:` or `size:` chooses one of a family.
fn sized(name: &str, limit: Option<u32>, size: Option<&str>, dialect: Dialect) -> (String, Option<String>) {
    let mysql = dialect == Dialect::MySql;
    let base = match (name, limit) {
        ("int", Some(1)) => "tinyint",
        ("int", Some(3)) => "mediumint",
        ("int" | "integer", Some(1 | 2)) => "smallint",
        ("int" | "integer", Some(5..=8)) => "bigint",
        ("double precision", Some(..=24)) => "real",
        ("float", Some(25..)) => "double",
        ("blob", Some(length @ ..=4095)) if size.is_none() => return ("varbinary".into(), Some(length.to_string())),
        ("text" | "blob", _) if mysql => {
            let by_limit = match limit {
                Some(..=0xff) => "tiny",
                None | Some(..=0xffff) => "",
                Some(..=0xff_ffff) => "medium",
                Some(_) => "long",
            };
            return ([size.unwrap_or(by_limit), name].concat(), None);
        }
        _ => name,
    };
    (base.into(), None)
}

/// A PostGIS type, whose options stand in `limit:` or beside it.
fn spatial<'a>(kind: &str, limit: Option<&'a Expr>, options: &mut Options<'a>) -> Understood<(String, Option<String>)> {
    options.merge(Options::of(limit)?);
    let geographic = options.is("geographic")? || kind == "geography";
    let written = options
        .text("type")?
        .unwrap_or_else(|| if matches!(kind, "geography" | "spatial") { "geometry" } else { kind }.into());
    let capitalized =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    let mut shape: String = written.trim_start_matches("st_").split('_').map(capitalized).collect();
    shape += if options.is("has_z")? { "Z" } else { "" };
    shape += if options.is("has_m")? { "M" } else { "" };
    let arguments = match options.number("srid")?.filter(|srid| *srid != 0).or(geographic.then_some(4326)) {
        Some(srid) => Some(format!("{shape},{srid}")),
        None => Some(shape).filter(|shape| shape != "Geometry"),
    };
    Ok((if geographic { "geography" } else { "geometry" }.into(), arguments))
}
