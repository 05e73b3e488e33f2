//! Chooses among a database's dumps. An app that changed format often still has the old one.

use super::{schema_rb, structure_sql};
use crate::app::{App, Database, Dump, DumpFormat};
use crate::text::numeric;

pub(super) fn candidates<'a>(app: &App, database: &'a Database) -> impl Iterator<Item = &'a Dump> {
    database.named_dump.iter().chain(&database.usual_dumps).filter(|dump| app.files.exists(&dump.path))
}

pub(super) struct Choice<'a> {
    pub dump: &'a Dump,
    /// Why the others are not read.
    pub reason: String,
}

pub(super) fn choose<'a>(app: &App, database: &'a Database) -> Option<Choice<'a>> {
    let first = candidates(app, database).next()?;
    let is_named = database.named_dump.as_ref().is_some_and(|named| named.path == first.path);
    let in_format = |format| candidates(app, database).find(|dump| dump.format == format);
    let both = in_format(DumpFormat::Ruby).zip(in_format(DumpFormat::Sql)).filter(|_| !is_named);
    let Some((ruby, sql)) = both else {
        return Some(Choice { dump: first, reason: format!("this database's dump is {}", first.path) });
    };
    Some(match database.format.or(app.config.schema_format) {
        Some(DumpFormat::Ruby) => Choice { dump: ruby, reason: format!("schema_format selects {}", ruby.path) },
        Some(DumpFormat::Sql) => Choice { dump: sql, reason: format!("schema_format selects {}", sql.path) },
        None => newer(app, ruby, sql),
    })
}

/// The newest migration that a dump says has run.
struct NewestVersion(Option<String>);

fn newer<'a>(app: &App, ruby: &'a Dump, sql: &'a Dump) -> Choice<'a> {
    let version = |dump: &Dump, read: fn(&str) -> Option<String>| {
        app.files.parsed(&dump.path, 0, |text| Ok(NewestVersion(read(text)))).ok().and_then(|newest| newest.0.clone())
    };
    let (of_ruby, of_sql) = rayon::join(|| version(ruby, schema_rb::version), || version(sql, structure_sql::version));
    if of_sql.as_deref().map(numeric) > of_ruby.as_deref().map(numeric) {
        Choice { dump: sql, reason: format!("no schema_format is set, and {} has a newer version", sql.path) }
    } else {
        Choice { dump: ruby, reason: format!("no schema_format is set, and {} is as new or newer", ruby.path) }
    }
}
