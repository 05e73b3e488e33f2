//! Sets of one table's columns, such as its unique keys, that are searched without a pass over all of them.

use rustc_hash::FxHashMap;

/// A column is its position in the table.
#[derive(Default)]
pub(crate) struct ColumnSets {
    /// Each set is filed under one of its columns: the one that had the fewest sets.
    by_column: FxHashMap<usize, Vec<Vec<usize>>>,
    has_empty_set: bool,
}

impl ColumnSets {
    /// Whether one of the sets has no column but these.
    pub(crate) fn any_within(&self, columns: &[usize]) -> bool {
        let mut candidates = columns.iter().filter_map(|column| self.by_column.get(column)).flatten();
        self.has_empty_set || candidates.any(|set| set.iter().all(|column| columns.contains(column)))
    }

    fn insert(&mut self, set: Vec<usize>) {
        // A set that holds another can never change an answer.
        if self.any_within(&set) {
            return;
        }
        match set.iter().min_by_key(|column| self.by_column.get(column).map_or(0, Vec::len)) {
            Some(column) => self.by_column.entry(*column).or_default().push(set),
            None => self.has_empty_set = true,
        }
    }
}

impl FromIterator<Vec<usize>> for ColumnSets {
    fn from_iter<I: IntoIterator<Item = Vec<usize>>>(sets: I) -> Self {
        let mut all = Self::default();
        for set in sets {
            all.insert(set);
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_is_within_the_columns_that_hold_all_of_it() {
        let [id, shop, number, code, note] = [0, 1, 2, 3, 4];
        let keys = ColumnSets::from_iter([vec![shop, number], vec![shop, code], vec![id]]);
        assert!(keys.any_within(&[code, shop]));
        assert!(keys.any_within(&[note, id]));
        assert!(!keys.any_within(&[shop]));
        assert!(!keys.any_within(&[number, code]));
    }
}
