//! A join's condition, for people to read.

use itertools::Itertools;

/// `orders.user_id = users.id`, with `AND` between the pairs of a composite key.
pub(super) fn join_condition(holder: &str, key: &[String], referenced: &str, referenced_key: &[String]) -> String {
    let pairs = key.iter().zip(referenced_key);
    pairs
        .map(|(column, referenced_column)| format!("{holder}.{column} = {referenced}.{referenced_column}"))
        .join(" AND ")
}
