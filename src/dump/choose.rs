//! Chooses among a database's dumps. An app that changed format often still has the old one.

use super::{schema_rb, structure_sql};
use crate::app::{App, Database, Dump, DumpFormat};
use crate::text::numeric;

pub(super) fn candidates<'a>(app: &App, database: &'a Database) -> impl Iterator<Item = &'a Dump> {
    database.named_dump.iter().chain(&database.usual_dumps).filter(|dump| app.files.exists(&dump.path))
}

/// The dump to read, and why the others are not.
pub(super) fn choose<'a>(app: &App, database: &'a Database) -> Option<(&'a Dump, String)> {
    let first = candidates(app, database).next()?;
    let of = |format| candidates(app, database).find(|dump| dump.format == format);
    let (Some(ruby), Some(sql), false) = (
        of(DumpFormat::Ruby),
        of(DumpFormat::Sql),
        database.named_dump.as_ref().is_some_and(|named| named.path == first.path),
    ) else {
        return Some((first, format!("this database's dump is {}", first.path)));
    };
    if let Some(format) = database.format.or(app.config.schema_format) {
        let chosen = if format == DumpFormat::Ruby { ruby } else { sql };
        return Some((chosen, format!("schema_format selects {}", chosen.path)));
    }
    let version = |dump: &Dump, read: fn(&str) -> Option<String>| {
        app.files.parsed(&dump.path, 0, |text| Ok(read(text))).ok().and_then(|version| (*version).clone())
    };
    let (of_ruby, of_sql) = rayon::join(|| version(ruby, schema_rb::version), || version(sql, structure_sql::version));
    Some(if of_sql.as_deref().map(numeric) > of_ruby.as_deref().map(numeric) {
        (sql, format!("no schema_format is set, and {} has a newer version", sql.path))
    } else {
        (ruby, format!("no schema_format is set, and {} is as new or newer", ruby.path))
    })
}
