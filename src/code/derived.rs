//! The names of the methods that Active Record and a model's declarations make of a column.

use crate::document::{Association, rails};
use crate::ruby::Inflector;

/// What is called on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Receiver {
    Record,
    /// A class or a relation.
    Query,
    Either,
    /// It is an enum's label, and no method has its name.
    Nothing,
}

/// What a record's methods have before and after an attribute's name, apart from a final `?`, `!` or `=`.
const OF_RECORDS: [(&str, &str); 18] = [
    ("", ""),
    ("", "_before_last_save"),
    ("", "_before_type_cast"),
    ("", "_came_from_user"),
    ("", "_change"),
    ("", "_change_to_be_saved"),
    ("", "_changed"),
    ("", "_for_database"),
    ("", "_in_database"),
    ("", "_previous_change"),
    ("", "_previously_changed"),
    ("", "_previously_was"),
    ("", "_was"),
    ("", "_will_change"),
    ("clear_", "_change"),
    ("restore_", ""),
    ("saved_change_to_", ""),
    ("will_save_change_to_", ""),
];

/// The same for an association to one record.
const OF_ASSOCIATIONS: [(&str, &str); 7] = [
    ("", ""),
    ("", "_changed"),
    ("", "_previously_changed"),
    ("build_", ""),
    ("create_", ""),
    ("reload_", ""),
    ("reset_", ""),
];

pub(super) fn of_attribute(name: &str) -> impl Iterator<Item = (String, Receiver)> {
    let of_records = OF_RECORDS.iter().map(move |(before, after)| ([before, name, after].concat(), Receiver::Record));
    of_records.chain([(format!("find_by_{name}"), Receiver::Query)])
}

/// The attributes that a record's method could be made of, which include its own name.
pub(super) fn stems(method: &str) -> impl Iterator<Item = &str> {
    OF_RECORDS.iter().filter_map(move |(before, after)| method.strip_prefix(before)?.strip_suffix(after))
}

/// The attributes of a finder such as `find_by_shop_and_number`.
pub(super) fn found_by(method: &str) -> Vec<&str> {
    method.strip_prefix("find_by_").map_or_else(Vec::new, |names| names.split("_and_").collect())
}

pub(super) fn of_association(association: &Association, inflector: &Inflector) -> Vec<String> {
    let name = association.name;
    if association.is_collection() {
        vec![name.into(), format!("{}_ids", inflector.singularize(name))]
    } else {
        OF_ASSOCIATIONS.iter().map(|(before, after)| [before, name, after].concat()).collect()
    }
}

/// The association that a method such as `build_author` makes a record of.
pub(super) fn built_by(method: &str) -> Option<&str> {
    let name = ["build_", "create_", "reload_"].iter().find_map(|verb| method.strip_prefix(verb))?;
    Some(name.trim_end_matches('!'))
}

/// What one model's own declarations call a column, or the values in it.
pub(super) fn declared(model: &rails::Model, column: &str, inflector: &Inflector) -> Vec<(String, Receiver)> {
    let attributes = [&model.aliases, &model.stored, &model.encrypted].into_iter().flatten();
    let in_column = attributes.filter(|attribute| attribute.column.as_deref() == Some(column));
    let mut names: Vec<(String, Receiver)> = in_column.flat_map(|attribute| of_attribute(&attribute.name)).collect();
    for declared in model.enums.iter().filter(|declared| declared.column == column) {
        names.push((inflector.pluralize(column), Receiver::Query));
        for method in declared.methods() {
            names.extend((!declared.no_scopes).then(|| (format!("not_{method}"), Receiver::Query)));
            names.push((method, if declared.no_scopes { Receiver::Record } else { Receiver::Either }));
        }
    }
    for machine in model.state_machines.iter().filter(|machine| machine.column == column) {
        names.extend(machine.states.iter().map(|state| (state.clone(), Receiver::Either)));
        let events = machine.events.iter().flat_map(|event| ["", "may_", "can_"].map(|verb| format!("{verb}{event}")));
        names.extend(events.map(|name| (name, Receiver::Record)));
    }
    names
}

/// What a model's enum takes as a value of a column: its labels, and the strings that it stores.
pub(super) fn enum_values<'a>(model: &'a rails::Model, column: &'a str) -> impl Iterator<Item = &'a str> {
    let labels = model.enums.iter().filter(move |declared| declared.column == column).flat_map(|own| &own.labels);
    labels.flat_map(|(label, stored)| {
        let text = if let rails::Stored::Text(text) = stored { Some(&**text) } else { None };
        [&**label].into_iter().chain(text)
    })
}

/// The scopes that a model's enums and states give it.
pub(super) fn scopes(model: &rails::Model) -> impl Iterator<Item = String> {
    let labels = model.enums.iter().filter(|own| !own.no_scopes).flat_map(rails::ModelEnum::methods);
    let states = model.state_machines.iter().filter(|own| own.r#macro == "aasm").flat_map(|own| own.states.clone());
    labels.flat_map(|name| [format!("not_{name}"), name]).chain(states)
}
