//! The new definitions of a column that InnoDB takes without copying the table.

use crate::catalog::{Column, Relation};
use crate::sql::{Charset, Engine, Type};

/// Up to this many bytes, a value's length takes one byte.
const SHORT_STRING: u64 = 255;
/// Up to this many, that byte reads the same in a longer column, which only MariaDB makes use of.
const TINY_STRING: u64 = 127;
/// Up to this many values, an enum takes one byte.
const SHORT_ENUM: usize = 255;

/// A column of a table, from which it may have its character set.
#[derive(Clone, Copy)]
struct Stored<'a> {
    column: &'a Column,
    table: &'a Relation,
}

impl<'a> Stored<'a> {
    /// Its own, or else both of the table's.
    fn charset_and_collation(self) -> (Option<&'a str>, Option<&'a str>) {
        match (self.column.charset.as_deref(), self.column.collation.as_deref()) {
            (None, None) => (self.table.options.charset.as_deref(), self.table.options.collation.as_deref()),
            own => own,
        }
    }

    fn charset(self) -> Charset<'a> {
        let (charset, collation) = self.charset_and_collation();
        collation.and_then(Charset::of_collation).or(charset.map(Charset::named)).unwrap_or(Charset::UTF8MB4)
    }

    fn most_bytes(self) -> Option<u64> {
        let length: u64 = self.column.r#type.arguments.as_ref()?.parse().ok()?;
        let width = if self.column.r#type.has_charset() { self.charset().most_bytes_for(self.charset()) } else { 1 };
        Some(length.saturating_mul(width))
    }
}

pub(super) fn needs_copy(table: &Relation, old: &Column, new: &Column, engine: Engine) -> bool {
    let is_mariadb = engine == Engine::MariaDb;
    let changes_numbering = new.auto_increment != old.auto_increment && (new.auto_increment || !is_mariadb);
    let is_stored = |column: &Column| column.generated.as_ref().is_some_and(|generated| generated.stored);
    let (old, new) = (Stored { column: old, table }, Stored { column: new, table });
    changes_numbering
        || (is_stored(new.column) && !is_stored(old.column))
        || !keeps_type(old, new, is_mariadb)
        || (new.column.r#type.has_charset() && !keeps_encoding(old, new, is_mariadb))
}

fn keeps_type(old: Stored, new: Stored, is_mariadb: bool) -> bool {
    let (old_type, new_type) = (&old.column.r#type, &new.column.r#type);
    match (&*new_type.base, old.most_bytes(), new.most_bytes()) {
        _ if old_type.base != new_type.base => false,
        ("varchar" | "varbinary", Some(old), Some(new)) => {
            let keeps_length_bytes = (old > SHORT_STRING) == (new > SHORT_STRING) || (is_mariadb && old <= TINY_STRING);
            new >= old && keeps_length_bytes
        }
        ("enum" | "set", ..) => only_appends(old_type, new_type),
        _ => old_type == new_type,
    }
}

/// Values are stored by their positions, in as few bytes as hold them all.
fn only_appends(old: &Type, new: &Type) -> bool {
    let bytes = |r#type: &Type| match &r#type.values {
        Some(values) => 1 + usize::from(values.len() > SHORT_ENUM),
        None => match r#type.text().split("','").count().div_ceil(8) {
            5.. => 8,
            bytes => bytes,
        },
    };
    let list = |r#type: &Type| format!("{},", r#type.arguments.as_deref().unwrap_or_default());
    list(new).starts_with(&list(old)) && bytes(old) == bytes(new)
}

/// Only MariaDB can sort an index anew while writes go on.
fn keeps_encoding(old: Stored, new: Stored, is_mariadb: bool) -> bool {
    let is_same_charset = old.charset() == new.charset();
    let keeps_bytes = is_same_charset || (old.charset(), new.charset()) == (Charset("utf8mb3"), Charset::UTF8MB4);
    let old_collation = old.charset_and_collation().1;
    let keeps_order = is_same_charset && new.charset_and_collation().1.is_none_or(|new| Some(new) == old_collation);
    keeps_bytes && (keeps_order || is_mariadb || !is_indexed(old))
}

fn is_indexed(Stored { column, table }: Stored) -> bool {
    let parts = table.indexes.items().flat_map(|index| &index.parts).map(|part| &part.text);
    parts.chain(table.primary_key()).any(|name| name.eq_ignore_ascii_case(&column.name))
}
