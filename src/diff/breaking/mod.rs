//! Which changes break the code that is running while they are deployed. One rule is one file.
//!
//! A rule gives the reason why a difference breaks, if it does. Of several, the first in its list is shown.

mod changed_table;
mod changed_type;
mod generated_column;
mod lost_default;
mod new_unique_key;
mod not_null;
mod relabelled_enum;
mod removed_column;
mod removed_enum_value;
mod removed_primary_key;
mod removed_table;
mod required_column;

pub(super) use changed_table::ChangedTable;

use super::difference::Difference;

type ObjectRule = fn(&Difference) -> Option<String>;
type TableRule = fn(&Difference, &ChangedTable) -> Option<String>;

const OBJECT_RULES: &[ObjectRule] = &[removed_table::check, removed_enum_value::check_type];

const TABLE_RULES: &[TableRule] = &[
    removed_column::check,
    required_column::check,
    changed_type::check,
    generated_column::check,
    not_null::check,
    lost_default::check,
    relabelled_enum::check,
    removed_enum_value::check_column,
    new_unique_key::check,
    removed_primary_key::check,
];

/// Why a change to something outside a table, or to a table as a whole, breaks.
pub(super) fn of_object(difference: &Difference) -> Option<String> {
    OBJECT_RULES.iter().find_map(|rule| rule(difference))
}

/// Why a change inside a table breaks.
pub(super) fn in_table(difference: &Difference, table: &ChangedTable) -> Option<String> {
    TABLE_RULES.iter().find_map(|rule| rule(difference, table))
}
