//! Keeps what a few statements can ask for, in memory and in time, within the stated limits.

use std::fmt;

use crate::limits::{COLUMNS, MIB, OBJECTS, PROBLEMS, STATEMENT_BYTES, TABLES, WORK};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Limit {
    Statement,
    Columns,
    Tables,
    Objects,
    Work,
    Problems,
}

/// A number as the manual writes it: `4,096`.
fn with_commas(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (limit, unit) = match self {
            Self::Statement => return write!(f, "{} MiB for one statement", STATEMENT_BYTES as u64 / MIB),
            Self::Columns => (COLUMNS, "columns"),
            Self::Tables => (TABLES, "tables and views"),
            Self::Objects => (OBJECTS, "columns, keys and other objects"),
            Self::Work => (WORK, "bytes that are copied or searched"),
            Self::Problems => (PROBLEMS, "problems"),
        };
        write!(f, "{} {unit}", with_commas(limit))
    }
}

/// What it takes to hold something, or to copy it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cost {
    pub objects: usize,
    pub bytes: usize,
}

impl Cost {
    /// Of one object that holds these texts.
    pub(super) fn of_object<'a>(texts: impl IntoIterator<Item = &'a String>) -> Self {
        Self { objects: 1, bytes: texts.into_iter().map(String::len).sum() }
    }

    /// Of a list, in which each item counts as an object.
    pub(super) fn of_list<'a>(texts: impl IntoIterator<Item = &'a String>) -> Self {
        texts.into_iter().map(|text| Self::of_object([text])).sum()
    }

    /// The work of going through it once. Even an object without text takes some.
    pub(super) fn work(self) -> usize {
        self.bytes + 24 * self.objects
    }
}

impl std::ops::Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { objects: self.objects + other.objects, bytes: self.bytes + other.bytes }
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |total, cost| total + cost)
    }
}

/// What has been spent. Dropping something gives nothing back.
#[derive(Debug, Clone, Default)]
pub(crate) struct Budget {
    objects: usize,
    work: usize,
}

impl Budget {
    pub(crate) fn spend(&mut self, cost: Cost) -> Result<(), Limit> {
        self.objects += cost.objects;
        if self.objects > OBJECTS {
            return Err(Limit::Objects);
        }
        self.work(cost.bytes)
    }

    pub(super) fn work(&mut self, bytes: usize) -> Result<(), Limit> {
        self.work += bytes;
        if self.work > WORK { Err(Limit::Work) } else { Ok(()) }
    }

    /// For going through a list without reading its texts.
    pub(super) fn visit(&mut self, items: usize) -> Result<(), Limit> {
        self.work(Cost { objects: items, bytes: 0 }.work())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_written_as_in_the_manual() {
        assert_eq!(Limit::Columns.to_string(), "4,096 columns");
        assert_eq!(with_commas(1_000_000), "1,000,000");
    }

    #[test]
    fn the_limit_itself_is_allowed() {
        let mut budget = Budget::default();
        assert_eq!(budget.spend(Cost { objects: OBJECTS, bytes: WORK }), Ok(()));
        assert_eq!(budget.clone().work(1), Err(Limit::Work));
        assert_eq!(budget.spend(Cost { objects: 1, bytes: 0 }), Err(Limit::Objects));
    }
}
