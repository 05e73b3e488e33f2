//! Gives each tool the documents that it needs, and no more.

use serde_json::{Map, Value};

use crate::app::Settings;
use crate::build::{self, Extent, Session, Sides};
use crate::lint;
use crate::live::Level;
use crate::query::changes::Labelled;
use crate::query::rails_schema::model;
use crate::query::{
    self, Answer, Arguments, Failure, Tool, changes, diagnostics, impact, join_path, laranex, packages, rails_schema,
    routes, status,
};

pub(super) fn offered(session: &Session, settings: &Settings, level: Level) -> crate::error::Result<Vec<Tool>> {
    let mut tools = query::offered(settings.tools.as_ref(), level)?;
    tools.retain(|tool| !(tool.needs_files() && session.is_pinned()));
    Ok(tools)
}

/// Answers from the app's files alone. Nothing if no such tool is on offer. `log` gets what the user should see and the
/// agent should not.
pub(crate) fn call(
    session: &mut Session,
    level: Level,
    name: &str,
    arguments: &Map<String, Value>,
    log: &dyn Fn(&str),
) -> Option<Answer> {
    let tool = name.parse::<Tool>().ok()?;
    let result = match session.refresh().and_then(|settings| Ok((offered(session, &settings, level)?, settings))) {
        Ok((offered, _)) if !offered.contains(&tool) || tool.level() > Level::Off => return None,
        Ok((offered, settings)) => Arguments::at_level(level, tool, arguments)
            .map_err(Failure::from)
            .and_then(|arguments| answer(session, &settings, tool, &arguments, offered)),
        Err(_) if tool.level() > Level::Off => return None,
        // The cause may quote a name that the settings are there to hide.
        Err(cause) => {
            log(&cause.to_string());
            Err(String::from(
                "Nothing is served until .laranex.yml is mended; `laranex lint` says what is wrong with it",
            )
            .into())
        }
    };
    Some(result.unwrap_or_else(|failure| {
        if tool.is_laranex() { Answer { text: failure.error, is_error: true } } else { failure.into() }
    }))
}

/// The overview needs no models and no other database.
pub(crate) fn extent_of(request: &rails_schema::Request) -> Extent {
    if request.names_tables() || request.search.is_some() {
        Extent::Facts
    } else {
        Extent::Dump(request.database.clone())
    }
}

fn answer(
    session: &mut Session,
    settings: &Settings,
    tool: Tool,
    arguments: &Arguments,
    offered: Vec<Tool>,
) -> Result<Answer, Failure> {
    if tool == Tool::RailsSchema {
        let request = rails_schema::Request::new(arguments)?;
        return rails_schema::answer(&session.document(extent_of(&request))?.document, &request);
    }
    if tool == Tool::RailsDiagnostics {
        return findings(session, settings, arguments);
    }
    if tool == Tool::AppRoutes {
        let (search, offset) = (arguments.filled("search")?, arguments.offset()?);
        return Ok(routes::answer(session.with_files(|files, hiding| routes::routes(files, hiding, search))?, offset));
    }
    if tool == Tool::AppPackages {
        let name = arguments.filled("name")?;
        return Ok(packages::answer(session.with_files(|files, hiding| packages::packages(files, hiding, name))?));
    }
    let snapshot = session.document(Extent::Everything);
    if tool == Tool::RailsStatus {
        return Ok(status::answer(snapshot.as_ref().map(|snapshot| &snapshot.document), session.is_pinned(), offered));
    }
    let snapshot = snapshot?;
    let document = &snapshot.document;
    Ok(match tool {
        Tool::RailsModel => model::answer(model::behaviour(document, arguments.required("model")?)?),
        Tool::RailsJoinPath => {
            join_path::answer(join_path::paths(document, arguments.required("from")?, arguments.required("to")?)?)
        }
        Tool::RailsImpact => {
            let (table, column) = (arguments.required("table")?, arguments.filled("column")?);
            impact::answer(session.searched()?.with(|document, code| impact::impact(document, code, table, column))?)
        }
        Tool::RailsDiff => compare(session, settings, arguments)?,
        _ => laranex::call(&snapshot, tool, arguments)?,
    })
}

fn compare(session: &mut Session, settings: &Settings, arguments: &Arguments) -> Result<Answer, Failure> {
    let sides = session.sides(arguments.filled("base")?, &Extent::Facts)?;
    let label = if session.is_pinned() { "the snapshot" } else { "the work tree" };
    let answer = sides.derived.get_or_make(|| {
        let Sides { base, current, replays, notes, .. } = &*sides;
        let (base_label, base_code, current_code) = (base.label(), base.code(), current.code());
        let mut diff = changes::between(
            Labelled::new(&base.document, &base_label).with_code(Some(&base_code)),
            Labelled::new(&current.snapshot.document, label).with_code(current_code.as_ref()),
            replays,
            &settings.diff.accept,
        );
        diff.notes.extend_from_slice(notes);
        changes::answer(diff)
    });
    Ok(Answer::clone(&answer))
}

/// As `laranex lint` does, it judges the schema that the pending migrations will leave.
fn findings(session: &mut Session, settings: &Settings, arguments: &Arguments) -> Result<Answer, Failure> {
    let Some(revision) = arguments.filled("since")? else {
        let document = &session.document(Extent::Migrated)?.document;
        return diagnostics::answer(document, document.diagnostics.iter().collect(), Vec::new(), arguments);
    };
    let sides = session.sides(Some(revision), &Extent::Migrated)?;
    let Sides { base, current, replays, notes, .. } = &*sides;
    let document = &current.snapshot.document;
    let new = lint::since(&base.document, document, &document.diagnostics, replays);
    let risks = build::findings_of(replays, document, session.files(), settings);
    diagnostics::answer(document, new.iter().map(AsRef::as_ref).chain(&risks).collect(), notes.clone(), arguments)
}
