//! What a column's type can hold, so that types can be compared by meaning.

use super::Column;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Capacity<'a> {
    Integer {
        bits: u32,
        unsigned: bool,
    },
    /// Digits before and after the point.
    Decimal {
        whole: u64,
        fraction: u64,
    },
    Float {
        bits: u32,
    },
    Text {
        length: u64,
    },
    Bytes {
        length: u64,
    },
    /// A date with a time, or a time alone, and its digits after the second.
    Time {
        name: &'a str,
        precision: u64,
    },
    Json,
    /// Comparable only with the same text.
    Other(&'a str),
}

impl Column {
    /// `mysql` matters for the types whose bare name means something else there.
    pub(crate) fn capacity(&self, mysql: bool) -> Capacity<'_> {
        let text = &*self.r#type;
        if text.ends_with(']') || self.r#enum.is_some() {
            return Capacity::Other(text);
        }
        let inside = text.split(['(', ')']).nth(1).unwrap_or_default();
        let mut arguments = inside.split(',').map(|number| number.trim().parse::<u64>().ok());
        let (first, second) = (arguments.next().flatten(), arguments.next().flatten());
        let integer = |bits| Capacity::Integer { bits, unsigned: text.contains("unsigned") };
        let length = |name: &str| match name {
            _ if name.starts_with("tiny") => 255,
            _ if name.starts_with("medium") => (1 << 24) - 1,
            "text" | "blob" if mysql => 65_535,
            _ => first.unwrap_or(u64::MAX),
        };
        match self.type_name.as_deref().unwrap_or(text) {
            "tinyint" if first != Some(1) => integer(8),
            "smallint" => integer(16),
            "mediumint" => integer(24),
            "int" | "integer" => integer(32),
            "bigint" => integer(64),
            "numeric" | "decimal" => match (first, second.unwrap_or(0)) {
                (Some(precision), fraction) => {
                    Capacity::Decimal { whole: precision.saturating_sub(fraction), fraction }
                }
                (None, _) => Capacity::Decimal { whole: u64::MAX, fraction: u64::MAX },
            },
            "float" if mysql => Capacity::Float { bits: 32 },
            "real" => Capacity::Float { bits: 32 },
            "float" | "double" | "double precision" => Capacity::Float { bits: 64 },
            name @ ("character varying" | "varchar" | "character" | "char" | "string" | "citext" | "text"
            | "tinytext" | "mediumtext" | "longtext") => Capacity::Text { length: length(name) },
            name @ ("bytea" | "binary" | "varbinary" | "blob" | "tinyblob" | "mediumblob" | "longblob") => {
                Capacity::Bytes { length: length(name) }
            }
            name if name.starts_with("time") || name == "datetime" => {
                let name = if name.contains("stamp") && !mysql { "datetime" } else { name };
                Capacity::Time { name, precision: first.unwrap_or(if mysql { 0 } else { 6 }) }
            }
            "json" | "jsonb" => Capacity::Json,
            _ => Capacity::Other(text),
        }
    }
}

impl Capacity<'_> {
    /// Whether a database compares the two without a cast.
    pub(crate) fn is_comparable_with(self, other: Self) -> bool {
        let number = |c| matches!(c, Self::Integer { .. } | Self::Decimal { .. } | Self::Float { .. });
        match (self, other) {
            (Self::Other(a), Self::Other(b)) => a == b,
            _ => (number(self) && number(other)) || std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }
}
