//! Whether a server may refuse a stored value as one of a new type. Rounding is no refusal.

use crate::document::{ColumnType, Family};
use crate::sql::{Dialect, Type};

pub(super) fn may_refuse(old: &Type, new: &Type, dialect: Dialect) -> bool {
    use Family::{Bits, Bytes, Decimal, Integer, Text};
    if let (Some(old), Some(new)) = (&old.values, &new.values) {
        return old.iter().any(|value| !new.contains(value));
    }
    let (old_text, new_text, on_mysql) = (old.text(), new.text(), dialect == Dialect::MySql);
    let old = ColumnType::written(&old_text, &old.base, on_mysql).element;
    let new = ColumnType::written(&new_text, &new.base, on_mysql).element;
    match (old, new) {
        (Text { length: old, .. }, Text { length: new, .. } | Bytes { length: new })
        | (Bytes { length: old }, Bytes { length: new })
        | (Bits { length: old }, Bits { length: new }) => new < old,
        // A type that we do not know may be text under another name.
        (Text { .. }, new) => new != Family::Other,
        (Integer { unsigned: false, .. } | Decimal { .. }, Integer { unsigned: true, .. }) => true,
        (old, new) if old.is_number() && new.is_number() => largest(new) < largest(old),
        _ => false,
    }
}

fn largest(number: Family) -> u128 {
    match (number, number.positive_bits()) {
        (_, Some(bits)) => (1 << bits) - 1,
        (Family::Decimal { whole_digits, .. }, _) => {
            10_u128.saturating_pow(whole_digits.try_into().unwrap_or(u32::MAX))
        }
        _ => u128::MAX,
    }
}
