//! Which changes break the code that is running while they are deployed. One rule is one file.
//!
//! A rule gives the reason why a difference breaks, if it does. Of several, the first in its list is shown.

mod changed_database;
mod changed_table;
mod changed_type;
mod check_against_null;
mod colliding_values;
mod exact_case;
mod generated_column;
mod ignored;
mod lost_default;
mod lost_deferral;
mod new_unique_key;
mod not_null;
mod relabelled_enum;
mod removed_column;
mod removed_enum_value;
mod removed_primary_key;
mod removed_table;
mod removed_view_column;
mod required_column;
mod reserved_name;

pub(super) use changed_database::ChangedDatabase;
pub(super) use changed_table::ChangedTable;
pub(super) use ignored::ignored_by_all;

use super::difference::Difference;

type ObjectRule = fn(&Difference, &ChangedDatabase) -> Option<String>;
type TableRule = fn(&Difference, &ChangedTable) -> Option<String>;

const OBJECT_RULES: &[ObjectRule] = &[removed_table::check, removed_view_column::check, removed_enum_value::check_type];

const TABLE_RULES: &[TableRule] = &[
    removed_column::check,
    required_column::check,
    reserved_name::check,
    changed_type::check,
    colliding_values::check,
    exact_case::check,
    generated_column::check,
    not_null::check,
    check_against_null::check,
    lost_default::check,
    relabelled_enum::check,
    removed_enum_value::check_column,
    new_unique_key::check,
    lost_deferral::check,
    removed_primary_key::check,
];

/// Why a change to something outside a table, or the removal of a table, breaks.
pub(super) fn of_object(difference: &Difference, database: &ChangedDatabase) -> Option<String> {
    OBJECT_RULES.iter().find_map(|rule| rule(difference, database))
}

/// Why a change to a table, or inside it, breaks.
pub(super) fn in_table(difference: &Difference, table: &ChangedTable) -> Option<String> {
    TABLE_RULES.iter().find_map(|rule| rule(difference, table))
}
