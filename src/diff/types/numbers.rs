//! Which numbers a type holds.

use crate::document::{ColumnType, Family};

/// Whether `new` holds every number of `old`, exactly.
pub(super) fn holds(new: ColumnType, old: ColumnType) -> bool {
    use Family::{Decimal, Float};
    if new.is_unsigned && !old.is_unsigned {
        return false;
    }
    match (new.element, old.element) {
        (Float { bits }, Float { bits: old_bits }) => bits >= old_bits && keeps_digits(new, old),
        (Float { .. }, _) if new.scale.is_some() => false,
        (
            Decimal { whole_digits, fraction_digits },
            Decimal { whole_digits: old_whole, fraction_digits: old_fraction },
        ) => whole_digits >= old_whole && fraction_digits >= old_fraction,
        (new, old) => !has_fraction(old) && largest_whole_number(new) >= largest_whole_number(old),
    }
}

/// SQLite stores any number in any column, but for an integer in a float. Rails rounds it to the scale as it reads.
pub(super) fn holds_on_sqlite(new: ColumnType, old: ColumnType) -> bool {
    match (new.element, old.element) {
        (Family::Float { .. }, Family::Integer { .. }) => false,
        (Family::Float { .. }, _) => holds(new, old),
        (new, old) => fraction_digits(new) >= fraction_digits(old),
    }
}

pub(super) fn has_fraction(family: Family) -> bool {
    fraction_digits(family) > 0
}

fn fraction_digits(family: Family) -> u64 {
    match family {
        Family::Decimal { fraction_digits, .. } => fraction_digits,
        Family::Float { .. } => u64::MAX,
        _ => 0,
    }
}

/// MySQL's `float(7,2)` rounds as a decimal does.
fn keeps_digits(new: ColumnType, old: ColumnType) -> bool {
    let digits = |float: ColumnType| Some((float.size?.saturating_sub(float.scale?), float.scale?));
    match (digits(new), digits(old)) {
        (Some((whole, fraction)), Some((old_whole, old_fraction))) => whole >= old_whole && fraction >= old_fraction,
        (limit, _) => limit.is_none(),
    }
}

/// Up to which it holds them all.
fn largest_whole_number(family: Family) -> u128 {
    match family {
        Family::Decimal { whole_digits, .. } => 10_u128.saturating_pow(whole_digits.try_into().unwrap_or(u32::MAX)) - 1,
        Family::Float { bits: 32 } => 1 << f32::MANTISSA_DIGITS,
        Family::Float { .. } => 1 << f64::MANTISSA_DIGITS,
        integer => (1 << integer.positive_bits().unwrap_or_default()) - 1,
    }
}
