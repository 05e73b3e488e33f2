//! A document's revision: the hash of its canonical bytes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Document;
use super::canonical::{comma_and_line_break, line_break, python_float};

pub(super) fn of_document(document: &Document) -> String {
    struct Hashing(Sha256);

    impl Write for Hashing {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut hashing = Hashing(Sha256::new());
    document.write(&mut hashing).expect("hashing cannot fail");
    hex::encode(hashing.0.finalize())
}

/// The revision counts the properties that we do not know, so a stored document's comes from its JSON.
pub(super) fn of_json(text: &str) -> serde_json::Result<String> {
    let mut out = Vec::with_capacity(text.len() + 1);
    Rewriter { out: &mut out, depth: 0 }.deserialize(&mut serde_json::Deserializer::from_str(text))?;
    out.push(b'\n');
    Ok(hex::encode(Sha256::digest(out)))
}

/// Writes one JSON value canonically while it is read. A tree of it would take longer than the document's own types.
struct Rewriter<'a> {
    out: &'a mut Vec<u8>,
    depth: usize,
}

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Rewriter<'_> {
    fn inner(&mut self) -> Rewriter<'_> {
        Rewriter { out: self.out, depth: self.depth + 1 }
    }

    fn scalar<E: serde::de::Error>(&mut self, value: impl Serialize) -> Result<(), E> {
        serde_json::to_writer(&mut *self.out, &value).map_err(E::custom)
    }

    /// Every member was written after a comma. The first one's becomes the opening bracket.
    fn enclose(self, start: usize, open: u8, close: u8) {
        if let Some(comma) = self.out.get_mut(start) {
            *comma = open;
            self.out.extend_from_slice(line_break(self.depth));
        } else {
            self.out.push(open);
        }
        self.out.push(close);
    }
}

impl<'de> DeserializeSeed<'de> for Rewriter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Rewriter<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E: serde::de::Error>(mut self) -> Result<(), E> {
        self.scalar(())
    }

    fn visit_bool<E: serde::de::Error>(mut self, value: bool) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_i64<E: serde::de::Error>(mut self, value: i64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_u64<E: serde::de::Error>(mut self, value: u64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_f64<E: serde::de::Error>(self, value: f64) -> Result<(), E> {
        self.out.write_all(python_float(value).as_bytes()).map_err(E::custom)
    }

    fn visit_str<E: serde::de::Error>(mut self, value: &str) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let start = self.out.len();
        loop {
            let end = self.out.len();
            self.out.extend_from_slice(comma_and_line_break(self.depth + 1));
            if items.next_element_seed(self.inner())?.is_none() {
                self.out.truncate(end);
                self.enclose(start, b'[', b']');
                return Ok(());
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        let start = self.out.len();
        // Each key, with where its member is after `start`.
        let mut members = Vec::with_capacity(16);
        while let Some(key) = entries.next_key::<Key>()? {
            let from = self.out.len() - start;
            self.out.extend_from_slice(comma_and_line_break(self.depth + 1));
            self.scalar(&key)?;
            self.out.extend_from_slice(b": ");
            entries.next_value_seed(self.inner())?;
            members.push((key, from..self.out.len() - start));
        }
        if !members.is_sorted_by(|(earlier, _), (later, _)| earlier < later) {
            // Of two members with one key, the later counts.
            let written = self.out.split_off(start);
            for member in BTreeMap::from_iter(members).into_values() {
                self.out.extend_from_slice(&written[member]);
            }
        }
        self.enclose(start, b'{', b'}');
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_order_and_escapes_do_not_change_a_revision() {
        let canonical = "{\n  \"a\": [\n    1e-07,\n    {},\n    []\n  ],\n  \"b\": {\n    \"x\": null,\n    \"é\": \"\\n\"\n  }\n}\n";
        let other = r#"{"a": 0, "b": {"\u00e9": "\u000a", "x": null}, "a": [0.0000001, {}, []]}"#;
        let revision = hex::encode(Sha256::digest(canonical));
        assert_eq!(of_json(canonical).unwrap(), revision);
        assert_eq!(of_json(other).unwrap(), revision);
    }
}
