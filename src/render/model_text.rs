//! What a model does, for a terminal.

use itertools::Itertools;

use super::Width;
use super::schema_rows::{association_row, label_pairs};
use super::terminal::{DIM, PLAIN, Screen, YELLOW, flag, labelled, labelled_names, listed};
use crate::document::rails::{Options, Stored};
use crate::query::rails_schema::model::{Attribute, Behaviour, Placed, Scope};

pub(crate) fn render(model: &Behaviour, width: Width) -> String {
    let mut screen = Screen::new(width);
    let name = model.parent.as_ref().map_or_else(|| model.name.clone(), |parent| format!("{} < {parent}", model.name));
    screen.line(DIM, &listed([Some(name), labelled("on", model.table.as_ref()), model.source.clone()]));
    for warning in &model.warnings {
        screen.line(YELLOW, &format!("warning: {warning}"));
    }
    table(&mut screen, "Associations", &model.associations, |association| {
        let [_, kind, name, class, notes] = association_row(association);
        [format!("{kind} {name}"), listed([Some(class), Some(notes)].map(|part| part.filter(|part| !part.is_empty())))]
    });
    table(&mut screen, "Enums", &model.enums, |own| {
        let values = label_pairs(&own.values);
        let notes = [Some(values), labelled_names("methods", &own.methods), flag(own.no_scopes, "no scopes")];
        [own.column.clone(), notes.into_iter().flatten().join("; ")]
    });
    table(&mut screen, "State machines", &model.state_machines, |own| {
        let notes = [
            Some(own.states.join(", ")),
            labelled("first", own.initial.as_ref()),
            labelled_names("events", &own.events),
            flag(own.partial, "there may be more"),
        ];
        [own.column.clone(), notes.into_iter().flatten().join("; ")]
    });
    scopes(&mut screen, "Default scope", &model.default_scopes);
    scopes(&mut screen, "Scopes", &model.scopes);
    table(&mut screen, "Validations", &model.validations, |own| {
        let subject = own.method.clone().unwrap_or_else(|| own.attributes.join(", "));
        [subject, listed([Some(own.kind.clone()), options(&own.options)])]
    });
    table(&mut screen, "Callbacks", &model.callbacks, |own| {
        [
            own.on.clone(),
            listed([Some(own.method.clone().unwrap_or_else(|| "a block or an object".into())), options(&own.options)]),
        ]
    });
    let attribute = |own: &Attribute| [own.name.clone(), labelled("in", own.column.as_ref()).unwrap_or_default()];
    table(&mut screen, "Aliases", &model.aliases, attribute);
    table(&mut screen, "Stored attributes", &model.stored, attribute);
    table(&mut screen, "Encrypted attributes", &model.encrypted, attribute);
    table(&mut screen, "Attachments", &model.attachments, attribute);
    table(&mut screen, "Delegations", &model.delegations, |own| [format!("to {}", own.to), own.methods.join(", ")]);
    screen.list("Includes", &model.includes);
    screen.list("Ignored columns", &model.ignored_columns);
    screen.list("Subclasses", &model.subclasses);
    screen.into_text()
}

fn origin<T>(placed: &Placed<T>) -> String {
    listed([placed.at.clone(), labelled("by", placed.r#macro.as_ref())])
}

fn table<T>(screen: &mut Screen, heading: &str, items: &[Placed<T>], cells: impl Fn(&T) -> [String; 2]) {
    let row = |placed: &Placed<T>| {
        let [name, details] = cells(&placed.item);
        [name, details, origin(placed)]
    };
    screen.table(heading, items.iter().map(row));
}

fn options(options: &Options) -> Option<String> {
    let pair = |(key, value): (&String, &Stored)| match value {
        Stored::Text(ruby) => format!("{key}: {ruby}"),
        other => format!("{key}: {other}"),
    };
    (!options.is_empty()).then(|| options.iter().map(pair).join(", "))
}

/// A body keeps its lines, under its name.
fn scopes(screen: &mut Screen, heading: &str, scopes: &[Placed<Scope>]) {
    if !scopes.is_empty() {
        screen.heading(heading);
    }
    for scope in scopes {
        screen.line(
            PLAIN,
            &format!("  {}", [&scope.item.name, &origin(scope)].iter().filter(|part| !part.is_empty()).join("  ")),
        );
        for line in scope.item.body.iter().flat_map(|body| body.lines()) {
            screen.line(DIM, &format!("      {}", line.replace('\t', "  ")));
        }
    }
}
