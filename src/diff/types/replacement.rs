//! What is lost when one type replaces another.

use super::encoding::Encoding;
use super::numbers;
use super::text::Texts;
use crate::document::{Both, Column, ColumnType, Driver, Family};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::diff) enum Loss {
    /// The server refuses some values, or changes them.
    Values,
    /// The new character set lacks some.
    Characters,
    /// Rails reads it as another class, whether or not the values survive.
    Kind,
    /// A decimal fraction is read as a float.
    Exactness,
    /// Queries no longer match in any case.
    CaseInsensitivity,
    /// `json` cannot be compared, grouped or searched as `jsonb` can.
    Operators,
}

pub(in crate::diff) fn loss(columns: Both<&Column>, encodings: Both<Encoding>, driver: &Driver) -> Option<Loss> {
    let Both { base: old, target: new } = columns.map(|column| ColumnType::of(column, Some(driver)));
    if old.is_array != new.is_array {
        return Some(Loss::Kind);
    }
    let texts = columns.zip_with(encodings, |column, encoding| Texts::of(column, encoding.charset, driver));
    match (old.element, new.element, texts.present()) {
        // Whether an enum loses values is another rule's question.
        (Family::Enum, Family::Enum, _) => None,
        (Family::Text { .. }, Family::Enum, _) => Some(Loss::Values),
        (Family::Text { ignores_case: true, .. }, Family::Text { ignores_case: false, .. }, _) => {
            Some(Loss::CaseInsensitivity)
        }
        (_, _, Some(texts)) => of_text(texts, driver),
        _ if old.text == new.text => None,
        _ if old.element.is_number() && new.element.is_number() => of_number(old, new, driver),
        (Family::Json, Family::Json, _) => {
            (old.name == "jsonb" && *driver == Driver::Postgresql).then_some(Loss::Operators)
        }
        _ => match holds_same_kind(new, old) {
            None => Some(Loss::Kind),
            // SQLite enforces no width.
            Some(holds) => (!holds && *driver != Driver::Sqlite).then_some(Loss::Values),
        },
    }
}

fn of_text(Both { base: old, target: new }: Both<Texts>, driver: &Driver) -> Option<Loss> {
    if !new.charset.holds(old.charset) {
        return Some(Loss::Characters);
    }
    (*driver != Driver::Sqlite && !new.has_room_for(old)).then_some(Loss::Values)
}

fn of_number(old: ColumnType, new: ColumnType, driver: &Driver) -> Option<Loss> {
    let holds = if *driver == Driver::Sqlite { numbers::holds_on_sqlite(new, old) } else { numbers::holds(new, old) };
    match (old.element, new.element) {
        _ if holds => None,
        (Family::Decimal { .. }, Family::Float { .. }) if numbers::has_fraction(old.element) => Some(Loss::Exactness),
        _ => Some(Loss::Values),
    }
}

/// Whether `new` holds every value of `old`. Nothing if they are of two kinds, or of one that we do not know.
fn holds_same_kind(new: ColumnType, old: ColumnType) -> Option<bool> {
    use Family::{Address, Bits, Bytes, Interval, Set, Time};
    Some(match (new.element, old.element) {
        (Bytes { length }, Bytes { length: old_length }) | (Bits { length }, Bits { length: old_length }) => {
            !new.has_fixed_length() && length >= old_length
        }
        (Time { kind, precision }, Time { kind: old_kind, precision: old_precision }) => {
            // MySQL's `timestamp` is a `datetime` between 1970 and 2038.
            let has_range = match (kind, old_kind) {
                ("timestamp", "datetime") => false,
                ("datetime", "timestamp") => true,
                _ if kind == old_kind => true,
                _ => return None,
            };
            has_range && precision >= old_precision
        }
        (Interval, Interval) => {
            let has_fields = new.name == old.name || new.name == "interval";
            has_fields && digits_after_second(new) >= digits_after_second(old)
        }
        (Set, Set) => old.members().is_subset(&new.members()),
        // A `cidr` is an `inet` with no bits set beyond its mask.
        (Address, Address) => new.name == "inet",
        _ => return None,
    })
}

fn digits_after_second(interval: ColumnType) -> u64 {
    let has_seconds = interval.name == "interval" || interval.name.ends_with("second");
    if has_seconds { interval.size.unwrap_or(6) } else { 0 }
}
