//! The SQL type that each adapter makes of a Rails type and its options.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::arguments::{Options, Understood, Value};
use super::context::Context;
use super::defaults;
use crate::app::Version;
use crate::catalog::Reason;
use crate::document::rails::Spelling;
use crate::sql::{Dialect, Engine, Type, quote_string};
use crate::text::rows;

static TYPES: LazyLock<FxHashMap<&str, [&str; 6]>> =
    LazyLock::new(|| rows(include_str!("../../../grammars/column_types.tsv")).map(|row| (row[0], row)).collect());

/// A word that is near one of these is taken for a slip. One near another type, as `ulid` is, may be a gem's.
pub(crate) const COMMON_TYPES: [&str; 12] = [
    "string",
    "text",
    "integer",
    "bigint",
    "float",
    "decimal",
    "boolean",
    "binary",
    "date",
    "datetime",
    "timestamp",
    "json",
];

/// The option that a type takes, as `grammars/column_types.tsv` names it.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Takes {
    Limit,
    Precision,
    /// A precision and a scale.
    Digits,
    /// A limit or a size that chooses one of a family of types.
    Size,
    /// A spatial type's options.
    Shape,
}

/// A Rails type on one database.
struct Native {
    base: &'static str,
    /// What it gets when no option says.
    default_arguments: Option<&'static str>,
    takes: Option<Takes>,
}

/// On a database whose types we do not know, a type stays Rails' own.
fn native(kind: &str, engine: Option<Engine>) -> Option<Native> {
    let [rails, postgres, mysql, sqlite, sql_server, takes] = *TYPES.get(kind)?;
    let written = match engine {
        Some(Engine::Postgres) => postgres,
        Some(Engine::MySql | Engine::MariaDb) => mysql,
        Some(Engine::Sqlite) => sqlite,
        Some(Engine::SqlServer) => sql_server,
        Some(Engine::Oracle | Engine::ClickHouse) | None => rails,
    };
    let (base, default_arguments) = match written.split_once('(') {
        Some((base, arguments)) => (base, arguments.strip_suffix(')')),
        None => (written, None),
    };
    (!base.is_empty()).then(|| Native { base, default_arguments, takes: takes.parse().ok() })
}

pub(super) fn is_known(kind: &str, engine: Option<Engine>) -> bool {
    native(kind.trim_start_matches("unsigned_"), engine).is_some() || matches!(kind, "virtual" | "enum")
}

/// A table's method that adds a column, on any database.
pub(crate) fn is_column_method(method: &str) -> bool {
    is_known(method, None)
}

/// Whether its options are those of a gem for spatial types.
pub(super) fn is_spatial(kind: &str) -> bool {
    matches!(native(kind, None), Some(Native { takes: Some(Takes::Shape), .. }))
}

/// Whether Rails writes a `limit:` into the SQL of a type that takes none.
pub(super) fn takes_no_limit(kind: &str, context: &Context) -> bool {
    let is_rails_own = match kind {
        "bigint" => context.running >= Version(7, 0),
        other => !matches!(other, "serial" | "smallserial" | "bigserial" | "timestamptz" | "cube"),
    };
    is_rails_own && matches!(native(kind, context.engine), Some(Native { takes: None, .. }))
}

fn plain_type(base: &str, argument: Option<u32>) -> Type {
    Type { base: base.into(), arguments: argument.map(|number| number.to_string()), ..Type::default() }
}

impl Context<'_> {
    pub(super) fn column_type(&self, written: &str, options: &mut Options) -> Understood<(Spelling, Type)> {
        let kind = written.trim_start_matches("unsigned_");
        let has_six_digits = self.is_datetime(kind) && !options.has("precision") && self.rules >= Version(7, 0);
        let limit = options.take("limit");
        let spelling = Spelling {
            array: options.is("array")?,
            default: None,
            enum_type: options.name("enum_type")?,
            implied_precision: has_six_digits && !self.states_rules,
            limit: limit.map(|limit| defaults::json(limit).ok_or(Reason::BadValue("limit"))).transpose()?,
            precision: options.number("precision")?,
            scale: options.number("scale")?,
            size: options.text("size")?,
            r#type: kind.into(),
            unsigned: options.is("unsigned")? || kind != written,
        };
        let precision = spelling.precision.or(has_six_digits.then_some(6));
        let mut found = match (&spelling.enum_type, native(kind, self.engine)) {
            (Some(name), _) => plain_type(&Type::name_text(&self.name(name)), None),
            (None, Some(Native { takes: Some(Takes::Shape), .. })) if self.dialect() == Dialect::Postgres => {
                spatial(kind, limit, options)?
            }
            (None, Some(native)) => self.native_type(&native, &spelling, limit.and_then(Value::number), precision),
            (None, None) => self.written_type(kind, limit)?,
        };
        found.unsigned |= spelling.unsigned && self.dialect() == Dialect::MySql;
        found.dimensions += usize::from(spelling.array);
        Ok((spelling, found.canonical(self.dialect())))
    }

    fn is_datetime(&self, kind: &str) -> bool {
        kind == "datetime" || (kind == "timestamp" && matches!(self.engine, Some(Engine::Sqlite | Engine::SqlServer)))
    }

    fn native_type(&self, native: &Native, spelling: &Spelling, limit: Option<u32>, precision: Option<u32>) -> Type {
        let kind = spelling.r#type.as_str();
        let mut found = match native.takes {
            Some(Takes::Limit) => {
                let was_limited =
                    kind == "string" && self.dialect() != Dialect::Unknown && self.running < Version(4, 2);
                plain_type(native.base, limit.or(was_limited.then_some(255)))
            }
            Some(Takes::Precision) => {
                let keeps_timestamp = self.is_migration && self.rules < Version(7, 0);
                let base = match self.engine.filter(|_| self.is_datetime(kind)) {
                    Some(Engine::Postgres) if self.config.datetime_has_zone && !keeps_timestamp => "timestamptz",
                    Some(Engine::SqlServer) if precision.is_some() => "datetime2",
                    _ => native.base,
                };
                plain_type(base, precision)
            }
            Some(Takes::Digits) => {
                let arguments = precision.map(|precision| [precision].into_iter().chain(spelling.scale).join(","));
                Type { arguments, ..plain_type(native.base, None) }
            }
            Some(Takes::Size) => match self.engine {
                Some(Engine::Postgres) => plain_type(postgres_size(native.base, limit), None),
                Some(Engine::MySql | Engine::MariaDb) => mysql_size(native.base, limit, spelling.size.as_deref()),
                Some(Engine::SqlServer) => plain_type(sql_server_size(native.base, limit), None),
                _ => plain_type(native.base, limit),
            },
            Some(Takes::Shape) | None => plain_type(native.base, None),
        };
        found.arguments = found.arguments.or_else(|| native.default_arguments.map(Into::into));
        found
    }

    /// Rails hands a name that it does not know to the database as it is written.
    fn written_type(&self, kind: &str, limit: Option<Value>) -> Understood<Type> {
        if let Some(members) = limit.filter(|_| matches!(kind, "enum" | "set")).and_then(Value::texts) {
            let members = members.iter().map(|member| quote_string(member, Dialect::MySql)).join(",");
            return Ok(Type::parse(&format!("{kind}({members})"), Dialect::MySql)?);
        }
        let mut found = Type::parse(kind, self.dialect())?;
        found.arguments = found.arguments.or_else(|| Some(limit?.number()?.to_string()));
        Ok(found)
    }
}

fn postgres_size(base: &str, limit: Option<u32>) -> &str {
    match (base, limit) {
        ("integer", Some(1 | 2)) => "smallint",
        ("integer", Some(5..=8)) => "bigint",
        ("double precision", Some(..=24)) => "real",
        _ => base,
    }
}

fn sql_server_size(base: &str, limit: Option<u32>) -> &str {
    match (base, limit) {
        ("int", Some(1)) => "tinyint",
        ("int", Some(2)) => "smallint",
        ("int", Some(5..=8)) => "bigint",
        ("float", Some(..=24)) => "real",
        _ => base,
    }
}

fn mysql_size(base: &str, limit: Option<u32>, size: Option<&str>) -> Type {
    let base = match (base, limit) {
        ("int", Some(1)) => "tinyint",
        ("int", Some(2)) => "smallint",
        ("int", Some(3)) => "mediumint",
        ("int", Some(5..=8)) => "bigint",
        ("float", Some(25..)) => "double",
        ("blob", Some(..=4095)) if size.is_none() => return plain_type("varbinary", limit),
        ("text" | "blob", _) => {
            let by_limit = match limit {
                Some(..=0xff) => "tiny",
                None | Some(..=0xffff) => "",
                Some(..=0xff_ffff) => "medium",
                Some(_) => "long",
            };
            &[size.unwrap_or(by_limit), base].concat()
        }
        _ => base,
    };
    plain_type(base, None)
}

/// A PostGIS type, whose options stand in `limit:` or beside it.
fn spatial<'a>(kind: &str, limit: Option<Value<'a>>, options: &mut Options<'a>) -> Understood<Type> {
    options.merge(limit.map(Value::options).transpose()?.flatten().unwrap_or_default());
    let is_geographic = options.is("geographic")? || kind == "geography";
    let usual_shape = if matches!(kind, "geography" | "spatial") { "geometry" } else { kind };
    let written = options.read("type", Value::text)?.unwrap_or(usual_shape);
    let mut shape: String = written.trim_start_matches("st_").split('_').map(capitalized).collect();
    shape += if options.is("has_z")? { "Z" } else { "" };
    shape += if options.is("has_m")? { "M" } else { "" };
    let arguments = match options.number("srid")?.filter(|srid| *srid != 0).or(is_geographic.then_some(4326)) {
        Some(srid) => Some(format!("{shape},{srid}")),
        None => Some(shape).filter(|shape| shape != "Geometry"),
    };
    Ok(Type { arguments, ..plain_type(if is_geographic { "geography" } else { "geometry" }, None) })
}

fn capitalized(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}
