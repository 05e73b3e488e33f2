//! An entity's `extensions`: ours as a typed struct, and every other producer's as it came.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

pub(crate) type Namespaces = BTreeMap<String, Map<String, Value>>;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Extensions<T> {
    /// Left out of the JSON while it is all defaults.
    pub rails: T,
    pub others: Option<Namespaces>,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<T: Default + PartialEq> Extensions<T> {
    pub(crate) fn is_absent(&self) -> bool {
        self.others.is_none() && is_default(&self.rails)
    }
}

impl<T> From<T> for Extensions<T> {
    fn from(rails: T) -> Self {
        Self { rails, others: None }
    }
}

impl<T: Serialize + Default + PartialEq> Serialize for Extensions<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (namespace, value) in self.others.iter().flatten() {
            map.serialize_entry(namespace, value)?;
        }
        if !is_default(&self.rails) {
            map.serialize_entry("rails", &self.rails)?;
        }
        map.end()
    }
}

impl<'de, T: DeserializeOwned + Default + PartialEq> Deserialize<'de> for Extensions<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut others = Namespaces::deserialize(deserializer)?;
        // Another producer may use the namespace in its own way; then it is kept like any other.
        let ours = others.get("rails").and_then(|namespace| T::deserialize(namespace).ok());
        match ours.filter(|ours| !is_default(ours)) {
            Some(rails) => {
                others.remove("rails");
                Ok(Self { rails, others: (!others.is_empty()).then_some(others) })
            }
            None => Ok(Self { rails: T::default(), others: Some(others) }),
        }
    }
}
