//! One dump's text, through its reader and a catalog, to a connection.

use std::sync::Arc;

use super::script::Script;
use super::{adapter, conflicts, schema_rb, structure_sql};
use crate::app::{App, Database, Dump, DumpFormat, Version};
use crate::catalog::{self, Action, Basis, Catalog, Cause, Converted, Damage, Operations, Origin, Position, Refusal};
use crate::document::rails::Format;
use crate::error::{Error, Result, error};
use crate::sql::{Dialect, Engine};

/// What is kept of a dump for as long as its text stays the same.
pub(super) struct Parsed {
    /// More operations can be applied to a clone of it.
    pub catalog: Arc<Catalog>,
    pub converted: Converted,
}

/// The statements in which a live database describes itself. `label` stands for the dump's path.
pub(super) fn parse_definitions(
    app: &App,
    database: &Database,
    label: &str,
    engine: Engine,
    text: &str,
) -> Result<Parsed> {
    let mut operations = Operations::default();
    let script = Script { text, start: Position::start_of(label), dialect: Dialect::of(Some(engine)), conflicts: &[] };
    script.read_into(&mut operations);
    let origin = Origin { database: &database.name, config: &app.config, gems: &app.gems, file: label, text };
    apply(operations, Some(engine), None, &origin)
}

pub(super) fn parse(app: &App, database: &Database, dump: &Dump, text: &str) -> Result<Parsed> {
    let (text, conflicts) = conflicts::set_aside(text);
    let start = Position::start_of(&dump.path);
    let (mut operations, engine, rules) = match dump.format {
        DumpFormat::Ruby => {
            let schema = schema_rb::read(&text, &start, &conflicts, app, database.adapter)?;
            (schema.operations, schema.engine, Some(schema.rules))
        }
        DumpFormat::Sql => {
            let engine = adapter::of_sql(&text, database.adapter);
            (structure_sql::read(&text, &start, &conflicts, Dialect::of(engine)), engine, None)
        }
    };
    for conflict in &conflicts {
        let unread = Action::Unread { table: None, cause: Cause::Damage(Damage::Conflict) };
        operations.push(start.on_line(*conflict.lines.start()), unread);
    }
    let origin =
        Origin { database: &database.name, config: &app.config, gems: &app.gems, file: &dump.path, text: &text };
    apply(operations, engine, rules, &origin)
}

/// `rules` are those of a `schema.rb`.
fn apply(operations: Operations, engine: Option<Engine>, rules: Option<Version>, origin: &Origin) -> Result<Parsed> {
    let mut catalog = Catalog::new(engine);
    operations.into_iter().try_for_each(|operation| catalog.apply(operation))?;
    catalog.set_basis(rules.map_or(Basis::StructureSql, Basis::SchemaRb));
    let mut converted = catalog::convert(&catalog, origin)?;
    let rails = &mut converted.connection.extensions.rails;
    rails.dump = Some(origin.file.into());
    rails.format = Some(if rules.is_some() { Format::Ruby } else { Format::Sql });
    rails.rules = rules.map(|version| [version.0, version.1]);
    Ok(Parsed { catalog: Arc::new(catalog), converted })
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        error!("{refusal}")
    }
}
