//! A table's columns, indexes or constraints: kept in order, and found by name however many there are.

use rustc_hash::FxHashMap;

use super::default_names::postgres_identifier;
use super::parts::{Column, Constraint, Index};
use super::position::Located;

/// Up to this many, going through the list is quicker than keeping a map.
const SHORT: usize = 64;

pub(crate) trait Named {
    fn name(&self) -> Option<&str>;
}

impl Named for Column {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }
}

impl Named for Index {
    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

impl Named for Constraint {
    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

/// An item's place in its list. It holds until something is inserted before it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Slot(usize);

#[derive(Clone)]
pub(crate) struct NamedList<T> {
    /// What is removed leaves a gap, so that the others keep their slots.
    slots: Vec<Option<Located<T>>>,
    len: usize,
    /// By the name in lower case. Empty while the list is short.
    by_name: FxHashMap<String, Vec<usize>>,
    ignores_case: bool,
}

impl<T: Named> NamedList<T> {
    pub(super) fn new(ignores_case: bool) -> Self {
        Self { slots: Vec::new(), len: 0, by_name: FxHashMap::default(), ignores_case }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// How many slots a pass through the list visits.
    pub(super) fn extent(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Located<T>> {
        self.slots.iter().flatten()
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = &T> {
        self.iter().map(|located| &located.item)
    }

    /// Names are changed through [`Self::edit`] alone.
    pub(super) fn items_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten().map(|located| &mut located.item)
    }

    /// The last of that name. One in the same case comes before one in another.
    pub(super) fn find(&self, name: &str) -> Option<Slot> {
        let found = self.find_whole(name);
        // Only PostgreSQL heeds case, and it looks a long name up by its start.
        let start = postgres_identifier(name);
        if found.is_none() && !self.ignores_case && start != name { self.find_whole(start) } else { found }
    }

    fn find_whole(&self, name: &str) -> Option<Slot> {
        if self.slots.len() <= SHORT {
            self.find_among(0..self.slots.len(), name)
        } else {
            self.find_among(self.by_name.get(&name.to_ascii_lowercase())?.iter().copied(), name)
        }
    }

    fn find_among(&self, mut slots: impl DoubleEndedIterator<Item = usize> + Clone, name: &str) -> Option<Slot> {
        let is_in_other_case = |slot: &usize| self.name_at(*slot).is_some_and(|own| own.eq_ignore_ascii_case(name));
        match slots.clone().rfind(|slot| self.name_at(*slot) == Some(name)) {
            None if self.ignores_case => slots.rfind(is_in_other_case).map(Slot),
            exact => exact.map(Slot),
        }
    }

    pub(super) fn find_by(&self, is_wanted: impl Fn(&T) -> bool) -> Option<Slot> {
        self.slots.iter().position(|slot| slot.as_ref().is_some_and(|located| is_wanted(&located.item))).map(Slot)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&T> {
        self.slots[self.find(name)?.0].as_ref().map(|located| &located.item)
    }

    /// Names are changed through [`Self::edit`] alone.
    pub(super) fn get_mut(&mut self, name: &str) -> Option<&mut Located<T>> {
        let Slot(slot) = self.find(name)?;
        self.slots[slot].as_mut()
    }

    pub(super) fn push(&mut self, located: Located<T>) {
        self.slots.push(Some(located));
        self.len += 1;
        if self.slots.len() == SHORT + 1 {
            self.link_all();
        } else {
            self.link(self.slots.len() - 1);
        }
    }

    /// Puts it first, or after another. This takes a pass through the list.
    pub(super) fn insert(&mut self, after: Option<Slot>, located: Located<T>) {
        self.slots.insert(after.map_or(0, |Slot(slot)| slot + 1), Some(located));
        self.len += 1;
        self.link_all();
    }

    pub(super) fn remove(&mut self, Slot(slot): Slot) -> Option<Located<T>> {
        self.unlink(slot);
        let removed = self.slots[slot].take()?;
        self.len -= 1;
        Some(removed)
    }

    /// Changes an item, and its name too.
    pub(super) fn edit(&mut self, Slot(slot): Slot, change: impl FnOnce(&mut T)) {
        self.unlink(slot);
        if let Some(located) = &mut self.slots[slot] {
            change(&mut located.item);
        }
        self.link(slot);
    }

    pub(super) fn retain(&mut self, mut is_kept: impl FnMut(&mut T) -> bool) {
        for slot in (0..self.slots.len()).rev() {
            if self.slots[slot].as_mut().is_some_and(|located| !is_kept(&mut located.item)) {
                self.remove(Slot(slot));
            }
        }
    }

    fn name_at(&self, slot: usize) -> Option<&str> {
        self.slots[slot].as_ref()?.item.name()
    }

    /// Nothing while the list is short.
    fn key_at(&self, slot: usize) -> Option<String> {
        self.name_at(slot).filter(|_| self.slots.len() > SHORT).map(str::to_ascii_lowercase)
    }

    fn link(&mut self, slot: usize) {
        if let Some(key) = self.key_at(slot) {
            self.by_name.entry(key).or_default().push(slot);
        }
    }

    fn link_all(&mut self) {
        self.by_name.clear();
        (0..self.slots.len()).for_each(|slot| self.link(slot));
    }

    fn unlink(&mut self, slot: usize) {
        if let Some(slots) = self.key_at(slot).and_then(|key| self.by_name.get_mut(&key))
            && let Some(at) = slots.iter().rposition(|known| *known == slot)
        {
            slots.remove(at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::position::Position;
    use super::*;

    fn column(name: &str) -> Located<Column> {
        Located { at: Position::start_of("dump"), item: Column { name: name.into(), ..Column::default() } }
    }

    fn numbered(length: usize, ignores_case: bool) -> NamedList<Column> {
        let mut list = NamedList::new(ignores_case);
        (0..length).for_each(|number| list.push(column(&format!("c{number}"))));
        list
    }

    #[test]
    fn a_short_list_and_a_long_one_behave_alike() {
        for length in [3, SHORT - 1, SHORT, SHORT + 1, 3 * SHORT] {
            let mut list = numbered(length, false);
            list.remove(list.find("c0").unwrap());
            list.edit(list.find("c1").unwrap(), |column| column.name = "renamed".into());
            list.insert(list.find("renamed"), column("inserted"));
            list.insert(None, column("first"));
            let names: Vec<&str> = list.items().map(|column| &*column.name).take(4).collect();
            assert_eq!(names, ["first", "renamed", "inserted", "c2"]);
            assert!(names.iter().all(|name| list.get(name).unwrap().name == *name));
            assert_eq!((list.find("c0"), list.find("c1"), list.len()), (None, None, length + 1));
        }
    }

    #[test]
    fn another_case_is_found_only_where_the_database_ignores_case() {
        for length in [3, 3 * SHORT] {
            assert_eq!(numbered(length, true).get("C1").unwrap().name, "c1");
            assert_eq!(numbered(length, false).find("C1"), None);
        }
    }
}
