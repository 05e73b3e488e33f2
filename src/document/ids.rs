//! Ids: readable ones for what people name, and digests for what the contract derives.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

macro_rules! id_types {
    ($($name:ident),+) => {$(
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub(crate) struct $name(Arc<str>);

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        /// A map of ids can be asked with text, such as an argument or a diagnostic's subject.
        impl std::borrow::Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.0)
            }
        }
    )+};
}

id_types!(TableId, ModelId, RelationshipId);

impl TableId {
    pub(crate) fn new(connection: &str, schema: Option<&str>, name: &str) -> Self {
        let mut id = String::new();
        push_escaped(&mut id, connection);
        id.push(':');
        if let Some(schema) = schema {
            push_escaped(&mut id, schema);
            id.push('.');
        }
        push_escaped(&mut id, name);
        Self(id.into())
    }

    /// What follows the connection, for naming a table that the document does not have.
    pub(crate) fn name(&self) -> &str {
        self.split_once(':').map_or(self, |(_, name)| name)
    }
}

impl ModelId {
    pub(crate) fn new(class_name: &str) -> Self {
        Self(class_name.into())
    }
}

impl RelationshipId {
    /// A class name holds no `#`, so the name needs no escape.
    pub(crate) fn new(model: &str, name: &str) -> Self {
        Self([model, "#", name].concat().into())
    }
}

/// Gives ids to one table's indexes, foreign keys and constraints.
pub(crate) struct PartIds<'a> {
    table: &'a TableId,
    /// How often each id has been given.
    given: FxHashMap<String, usize>,
}

impl<'a> PartIds<'a> {
    pub(crate) fn new(table: &'a TableId) -> Self {
        Self { table, given: FxHashMap::default() }
    }

    /// `primary:users/index:by_email`, and `~2` after a second of the same names.
    pub(crate) fn next<S: AsRef<str>>(&mut self, kind: &str, names: &[S]) -> String {
        let mut id = [&**self.table, "/", kind].concat();
        for (position, name) in names.iter().enumerate() {
            id.push(if position == 0 { ':' } else { ',' });
            push_escaped(&mut id, name.as_ref());
        }
        let times = self.given.entry(id.clone()).or_default();
        *times += 1;
        if *times == 1 { id } else { format!("{id}~{times}") }
    }
}

fn push_escaped(id: &mut String, name: &str) {
    for c in name.chars() {
        if matches!(c, '%' | ':' | '.' | '/' | ',' | '~') {
            id.push_str(&format!("%{:02X}", u32::from(c)));
        } else {
            id.push(c);
        }
    }
}

/// A letter and the first 16 hex digits of the SHA-256 of a compact JSON array.
pub(crate) fn digest(letter: &str, array: &impl Serialize) -> String {
    [letter, &hex::encode(&Sha256::digest(super::compact(array))[..8])].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_in_a_name_is_not_a_schema() {
        assert_eq!(&*TableId::new("primary", Some("audit"), "events"), "primary:audit.events");
        assert_eq!(&*TableId::new("primary", None, "audit.events"), "primary:audit%2Eevents");
    }

    #[test]
    fn equal_parts_get_distinct_ids() {
        let table = TableId::new("primary", None, "t");
        let mut ids = PartIds::new(&table);
        assert_eq!([ids.next("fk", &["a"]), ids.next("fk", &["a"])], ["primary:t/fk:a", "primary:t/fk:a~2"]);
    }
}
