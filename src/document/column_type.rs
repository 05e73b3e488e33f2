//! A column's type by its meaning.

use rustc_hash::FxHashSet;

use super::{Column, Driver};

const UNLIMITED: u64 = u64::MAX;

#[derive(Debug, Clone, Copy)]
pub(crate) struct ColumnType<'a> {
    /// As the document has it: `numeric(8,2)[]`.
    pub text: &'a str,
    /// Without its arguments: `numeric`.
    pub name: &'a str,
    /// The first number in its parentheses: a length or a precision.
    pub size: Option<u64>,
    /// The second: the digits after the point.
    pub scale: Option<u64>,
    pub is_unsigned: bool,
    pub is_array: bool,
    /// Of its values, or of an array's elements.
    pub element: Family<'a>,
}

/// A kind of value, and how much of it a type holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Family<'a> {
    Integer {
        bits: u32,
        unsigned: bool,
    },
    Decimal {
        whole_digits: u64,
        fraction_digits: u64,
    },
    Float {
        bits: u32,
    },
    Text {
        length: u64,
        ignores_case: bool,
    },
    Bytes {
        length: u64,
    },
    Bits {
        length: u64,
    },
    /// `inet` and `cidr`.
    Address,
    /// A date with a time, or a time alone, and its digits after the second.
    Time {
        kind: &'a str,
        precision: u64,
    },
    Json,
    Boolean,
    Uuid,
    Interval,
    Enum,
    /// MySQL's, of which a value is any number of members.
    Set,
    Other,
}

impl<'a> ColumnType<'a> {
    /// A few bare names mean something else on MySQL. Where that matters and the driver is not known, ask for both.
    pub(crate) fn of(column: &'a Column, driver: Option<&Driver>) -> Self {
        let text = &*column.r#type;
        let written =
            Self::written(text, column.type_name.as_deref().unwrap_or(text), driver.is_some_and(Driver::is_mysql));
        if column.r#enum.is_some() { Self { element: Family::Enum, ..written } } else { written }
    }

    /// Of a type's text, and its name without the arguments.
    pub(crate) fn written(text: &'a str, name: &'a str, on_mysql: bool) -> Self {
        let in_parentheses = text.split(['(', ')']).nth(1).unwrap_or_default();
        let mut numbers = in_parentheses.split(',').map(|number| number.trim().parse::<u64>().ok());
        let written = Written {
            // An extension may be installed in any schema.
            name: if name.ends_with(".citext") { "citext" } else { name },
            size: numbers.next().flatten(),
            scale: numbers.next().flatten(),
            unsigned: text.contains("unsigned"),
            on_mysql,
        };
        Self {
            text,
            name,
            size: written.size,
            scale: written.scale,
            is_unsigned: written.unsigned,
            is_array: text.ends_with(']'),
            element: written.family(),
        }
    }

    /// Of the column as a whole, which for an array is not that of its elements.
    pub(crate) fn family(self) -> Family<'a> {
        if self.is_array { Family::Other } else { self.element }
    }

    /// Whether it has no wider or narrower form that we know of, so that only its own text is the same type.
    fn is_opaque(self) -> bool {
        matches!(
            self.family(),
            Family::Boolean | Family::Uuid | Family::Interval | Family::Enum | Family::Set | Family::Other
        )
    }

    /// Of a set, as SQL writes them between their quotes.
    pub(crate) fn members(self) -> FxHashSet<&'a str> {
        self.text.trim_start_matches("set('").trim_end_matches("')").split("','").collect()
    }

    /// Whether a shorter value is padded to its length, or refused.
    pub(crate) fn has_fixed_length(self) -> bool {
        matches!(self.name, "character" | "char" | "binary" | "bit")
    }

    /// Whether a database compares the two without a cast.
    pub(crate) fn is_comparable_with(self, other: Self) -> bool {
        if self.is_opaque() || other.is_opaque() {
            return self.text == other.text;
        }
        let is_one_family = std::mem::discriminant(&self.element) == std::mem::discriminant(&other.element);
        is_one_family || (self.element.is_number() && other.element.is_number())
    }
}

impl Family<'_> {
    /// How high an integer counts.
    pub(crate) fn positive_bits(self) -> Option<u32> {
        let Self::Integer { bits, unsigned } = self else { return None };
        Some(if unsigned { bits } else { bits - 1 })
    }

    pub(crate) fn is_text(self) -> bool {
        matches!(self, Self::Text { .. })
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(self, Self::Integer { .. } | Self::Decimal { .. } | Self::Float { .. })
    }
}

/// A type's text, taken apart.
struct Written<'a> {
    name: &'a str,
    size: Option<u64>,
    scale: Option<u64>,
    unsigned: bool,
    on_mysql: bool,
}

impl<'a> Written<'a> {
    fn family(&self) -> Family<'a> {
        let integer = |bits| Family::Integer { bits, unsigned: self.unsigned };
        match self.name {
            "boolean" => Family::Boolean,
            "tinyint" if self.size == Some(1) => Family::Boolean,
            "tinyint" => integer(8),
            "smallint" => integer(16),
            "mediumint" => integer(24),
            "int" | "integer" => integer(32),
            "bigint" => integer(64),
            "numeric" | "decimal" => self.decimal(),
            "float" if self.on_mysql => Family::Float { bits: 32 },
            "real" => Family::Float { bits: 32 },
            "float" | "double" | "double precision" => Family::Float { bits: 64 },
            "character varying" | "varchar" | "character" | "char" | "string" | "citext" | "text" | "tinytext"
            | "mediumtext" | "longtext" => Family::Text { length: self.length(), ignores_case: self.name == "citext" },
            "bytea" | "binary" | "varbinary" | "blob" | "tinyblob" | "mediumblob" | "longblob" => {
                Family::Bytes { length: self.length() }
            }
            "bit" | "bit varying" => Family::Bits { length: self.length() },
            "inet" | "cidr" => Family::Address,
            "json" | "jsonb" => Family::Json,
            "set" => Family::Set,
            "uuid" => Family::Uuid,
            name if name.starts_with("interval") => Family::Interval,
            name if name.starts_with("time") || name == "datetime" => self.time(),
            _ => Family::Other,
        }
    }

    fn decimal(&self) -> Family<'a> {
        let Some(precision) = self.size else {
            return Family::Decimal { whole_digits: UNLIMITED, fraction_digits: UNLIMITED };
        };
        let fraction_digits = self.scale.unwrap_or(0);
        Family::Decimal { whole_digits: precision.saturating_sub(fraction_digits), fraction_digits }
    }

    fn length(&self) -> u64 {
        match self.name {
            "tinytext" | "tinyblob" => 255,
            "text" | "blob" if self.on_mysql => 65_535,
            "mediumtext" | "mediumblob" => 16_777_215,
            "longtext" | "longblob" => 4_294_967_295,
            "string" if self.on_mysql => self.size.unwrap_or(255),
            _ => self.size.unwrap_or(UNLIMITED),
        }
    }

    fn time(&self) -> Family<'a> {
        // Only MySQL's `timestamp` has a shorter range than a `datetime`.
        let kind = if self.name.starts_with("timestamp") && !self.on_mysql { "datetime" } else { self.name };
        Family::Time { kind, precision: self.size.unwrap_or(if self.on_mysql { 0 } else { 6 }) }
    }
}
