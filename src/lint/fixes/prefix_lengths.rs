//! How much of each column fits in a MySQL index.

use crate::document::{Column, Family};
use crate::lint::app_table::AppTable;
use crate::sql::Charset;

/// No number or time takes more.
const FIXED_COLUMN_BYTES: u64 = 32;

/// A column of text or bytes.
struct StringColumn<'a> {
    column: &'a Column,
    characters: u64,
    bytes_per_character: u64,
    /// A `text` or a `blob` needs a prefix, however short it is.
    is_large: bool,
}

/// The columns that need a prefix, each with the longest that fits beside the others. None on other databases.
pub(super) fn prefix_lengths<'a>(table: &AppTable, columns: &[&'a Column]) -> Vec<(&'a Column, u64)> {
    if !table.connection.is_mysql() {
        return Vec::new();
    }
    let mut strings: Vec<StringColumn> = columns.iter().filter_map(|column| sized(table, column)).collect();
    let fixed_bytes = (columns.len() - strings.len()) as u64 * FIXED_COLUMN_BYTES;
    let limits = Limits::of(table);
    let mut room = limits.key_bytes.saturating_sub(fixed_bytes);
    // The short ones go first, and leave what they do not need to the others.
    strings.sort_by_key(|string| string.characters.saturating_mul(string.bytes_per_character));
    let mut prefixes = Vec::new();
    for (done, string) in strings.iter().enumerate() {
        let share = (room / (strings.len() - done) as u64).min(limits.column_bytes);
        let length = string.characters.min(share / string.bytes_per_character);
        room -= length * string.bytes_per_character;
        if string.is_large || length < string.characters {
            prefixes.push((string.column, length));
        }
    }
    prefixes
}

struct Limits {
    key_bytes: u64,
    column_bytes: u64,
}

impl Limits {
    fn of(table: &AppTable) -> Self {
        let options = table.rails().options.as_deref().unwrap_or_default().to_uppercase();
        if options.contains("ENGINE=MYISAM") {
            Self { key_bytes: 1000, column_bytes: 1000 }
        } else if options.contains("ROW_FORMAT=COMPACT") || options.contains("ROW_FORMAT=REDUNDANT") {
            Self { key_bytes: 3072, column_bytes: 767 }
        } else {
            Self { key_bytes: 3072, column_bytes: 3072 }
        }
    }
}

fn sized<'a>(table: &AppTable, column: &'a Column) -> Option<StringColumn<'a>> {
    let column_type = table.connection.type_of(column);
    let (length, bytes_per_character) = match column_type.family() {
        Family::Text { length, .. } => (length, bytes_per_character(table, column)),
        Family::Bytes { length } => (length, 1),
        _ => return None,
    };
    // The length of a large type counts bytes.
    let is_large = column_type.name.ends_with("text") || column_type.name.ends_with("blob");
    let characters = if is_large { length / bytes_per_character } else { length };
    Some(StringColumn { column, characters, bytes_per_character, is_large })
}

/// A character set that the dump does not name is taken to be the widest.
fn bytes_per_character(table: &AppTable, column: &Column) -> u64 {
    let own = column.collation.as_deref().and_then(Charset::of_collation);
    let named = column.rails().charset.as_deref().or(table.rails().charset.as_deref()).map(Charset::named);
    let charset = own.or(named).unwrap_or(Charset::UTF8MB4);
    charset.most_bytes_for(charset)
}
