//! `rails_model`: all that one model does, its own and inherited.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::associations::{Association, Describer, Owner};
use super::columns::{Labels, labels};
use crate::document::rails::{self, Options};
use crate::document::{self, Document, Source, Tables};
use crate::query::bounds::{Omitted, bounded};
use crate::query::lookup::Lookup;
use crate::query::{Answer, Failure};
use crate::sql::Dialect;
use crate::text::{casefold, clip};

const NEAREST: usize = 5;
const NOT_IN_DOCUMENT: &str =
    "This document does not hold what its models do. Build it again, or read the app with --root";
const UNKNOWN_NAMES: &str = "It has further attributes, whose names are only known at run time.";

answers! {
    struct Behaviour {
        name: String,
        ?
        table: Option<String>,
        source: Option<String>,
        parent: Option<String>,
        subclasses: Vec<String>,
        includes: Vec<String>,
        associations: Vec<Placed<Association>>,
        enums: Vec<Placed<Enum>>,
        state_machines: Vec<Placed<StateMachine>>,
        default_scopes: Vec<Placed<Scope>>,
        scopes: Vec<Placed<Scope>>,
        validations: Vec<Placed<Validation>>,
        callbacks: Vec<Placed<Callback>>,
        aliases: Vec<Placed<Attribute>>,
        stored: Vec<Placed<Attribute>>,
        encrypted: Vec<Placed<Attribute>>,
        attachments: Vec<Placed<Attribute>>,
        delegations: Vec<Placed<Delegation>>,
        ignored_columns: Vec<String>,
        warnings: Vec<String>,
        omitted: Omitted,
    }

    struct Enum {
        column: String,
        values: Labels,
        ?
        methods: Vec<String>,
        no_scopes: bool,
    }

    struct StateMachine {
        column: String,
        states: Vec<String>,
        ?
        initial: Option<String>,
        events: Vec<String>,
        partial: bool,
    }

    struct Scope {
        ?
        name: String,
        body: Option<String>,
        conditional: bool,
    }

    struct Validation {
        kind: String,
        ?
        attributes: Vec<String>,
        method: Option<String>,
        options: Options,
        conditional: bool,
    }

    struct Callback {
        on: String,
        ?
        method: Option<String>,
        options: Options,
        conditional: bool,
    }

    struct Delegation {
        methods: Vec<String>,
        to: String,
    }

    struct Attribute {
        name: String,
        ?
        column: Option<String>,
    }
}

/// A declaration, and where it comes from.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
pub(crate) struct Placed<T> {
    #[serde(flatten)]
    pub item: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#macro: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
}

fn placed<T>(item: T, r#macro: Option<&String>, source: Option<&Source>) -> Placed<T> {
    Placed { item, r#macro: r#macro.cloned(), at: source.map(ToString::to_string) }
}

pub(crate) fn behaviour(document: &Document, name: &str) -> Result<Behaviour, Failure> {
    let model = find(document, name.trim())?;
    if !document.extensions.rails.behaviour {
        return Err(String::from(NOT_IN_DOCUMENT).into());
    }
    let (models, tables) = (document.models_by_id(), Tables::of(document));
    // A subclass on its parent's table lists only what it adds. Any other model lists all that it has.
    let mut lineage: Vec<&document::Model> =
        model.lineage(&models).take_while(|own| own.shares_place_with(model)).collect();
    lineage.reverse();
    let table = model.tables.first().and_then(|id| tables.get(id));
    let is_child = |other: &&document::Model| other.rails().parent.as_ref() == Some(&model.id);
    let mut behaviour = Behaviour {
        name: model.class_name.clone(),
        table: table.map(|table| table.full_name().into_owned()).or_else(|| model.rails().view.clone()),
        source: model.source.as_ref().map(ToString::to_string),
        parent: model.rails().parent.as_ref().map(ToString::to_string),
        subclasses: document.models.iter().filter(is_child).map(|child| child.class_name.clone()).collect(),
        default_scopes: model.in_force(&models, |own| &own.default_scopes).iter().map(scope).collect(),
        validations: model.in_force(&models, |own| &own.validations).iter().map(validation).collect(),
        callbacks: callbacks(&lineage).iter().map(callback).collect(),
        warnings: warnings(document, &lineage),
        ..Behaviour::default()
    };
    let dialect = table.map_or(Dialect::Unknown, |table| Dialect::of_driver(table.connection.driver_name()));
    let (describer, owner) = (Describer::new(document, &tables), behaviour.table.clone().unwrap_or_default());
    for own in &lineage {
        for association in document.associations().filter(|association| *association.model == own.id) {
            let item = describer.describe(association, Owner { name: &owner, dialect, has_several_models: false });
            behaviour.associations.retain(|inherited| inherited.item.name != item.name);
            behaviour.associations.push(placed(item, association.details.r#macro.as_ref(), association.source));
        }
        behaviour.add(own.rails());
    }
    Ok(behaviour)
}

/// By its class, or by its table, whose topmost model it then is.
fn find<'a>(document: &'a Document, name: &str) -> Result<&'a document::Model, Failure> {
    let class = name.trim_start_matches("::");
    let of_table = || {
        let table = Lookup::new(document, None).ok()?.find(name)?.table()?;
        let on_table = document.models.iter().filter(|model| model.tables.contains(&table.id));
        on_table.min_by_key(|model| (model.is_subclass_on_table(), model.class_name.len()))
    };
    let models = || document.models.iter();
    let found = models().find(|model| model.class_name == class).or_else(of_table);
    found.or_else(|| models().find(|model| model.class_name.eq_ignore_ascii_case(class))).ok_or_else(|| {
        let wanted = casefold(&clip(class, 100)).into_owned();
        let distance = |model: &&document::Model| {
            let name = casefold(&model.class_name);
            (!name.contains(&wanted), strsim::osa_distance(&wanted, &name))
        };
        let nearest = models().sorted_by_cached_key(distance).take(NEAREST).map(|model| &model.class_name).join(", ");
        let hint = if nearest.is_empty() { String::new() } else { format!(". The nearest are: {nearest}") };
        format!("Model not found: {}{hint}", clip(name, 200)).into()
    })
}

/// What could not be read in the files that declare something of the model.
fn warnings(document: &Document, lineage: &[&document::Model]) -> Vec<String> {
    let own_files = lineage.iter().filter_map(|model| Some(&*model.source.as_ref()?.file));
    let own_files: Vec<&str> = own_files.collect();
    let problems = document.diagnostics.iter().filter(|found| found.is_unread());
    let in_its_files = problems.filter_map(|problem| {
        let at = problem.rails().locations.iter().find(|at| own_files.contains(&&*at.file))?;
        Some(format!("{at}: {}", clip(&problem.message, 300)))
    });
    let has_unknown_names = lineage.iter().any(|model| model.rails().unknown_names);
    in_its_files.chain(has_unknown_names.then(|| UNKNOWN_NAMES.into())).collect()
}

impl Behaviour {
    /// What a subclass declares under the same name takes the inherited one's place.
    fn add(&mut self, model: &rails::Model) {
        for own in &model.enums {
            let methods = if own.has_affix() { own.methods().collect() } else { Vec::new() };
            let item =
                Enum { column: own.column.clone(), values: labels(&own.labels), methods, no_scopes: own.no_scopes };
            self.enums.retain(|inherited| inherited.item.column != item.column);
            self.enums.push(placed(item, None, own.source.as_ref()));
        }
        for rails::StateMachine { column, events, initial, r#macro, partial, source, states } in
            model.state_machines.iter().cloned()
        {
            self.state_machines.push(placed(
                StateMachine { column, states, initial, events, partial },
                Some(&r#macro),
                source.as_ref(),
            ));
        }
        let mut by_name: BTreeMap<String, _> = self.scopes.drain(..).map(|own| (own.item.name.clone(), own)).collect();
        by_name.extend(model.scopes.iter().map(|own| (own.name.clone(), scope(own))));
        self.scopes = by_name.into_values().collect();
        self.aliases.extend(model.aliases.iter().map(attribute));
        self.stored.extend(model.stored.iter().map(attribute));
        self.encrypted.extend(model.encrypted.iter().map(attribute));
        self.attachments.extend(model.attachments.iter().map(attribute));
        self.delegations.extend(model.delegations.iter().map(delegation));
        self.includes.extend_from_slice(&model.includes);
        self.ignored_columns.retain(|name| !model.heeded_columns.contains(name));
        self.ignored_columns.extend(model.ignored_columns.iter().map(|ignored| ignored.name.clone()));
    }
}

/// `lineage` has the topmost model first.
fn callbacks(lineage: &[&document::Model]) -> Vec<rails::Callback> {
    let is_same = |one: &rails::Callback, other: &rails::Callback| {
        one.method.is_some() && one.on == other.on && one.method == other.method
    };
    let mut all: Vec<rails::Callback> = Vec::new();
    for model in lineage.iter().map(|model| model.rails()) {
        for reset in &model.resets {
            reset.apply(&mut all);
        }
        for added in &model.callbacks {
            // Rails keeps only the last that calls a method at one time.
            all.retain(|own| !is_same(own, added));
            all.push(added.clone());
        }
        for skipped in &model.skipped_callbacks {
            all.retain(|own| skipped.conditional || !is_same(own, skipped));
            all.iter_mut().filter(|own| is_same(own, skipped)).for_each(|own| own.conditional = true);
        }
    }
    all
}

fn scope(own: &rails::Scope) -> Placed<Scope> {
    let item = Scope { name: own.name.clone(), body: own.body.clone(), conditional: own.conditional };
    placed(item, own.r#macro.as_ref(), own.source.as_ref())
}

fn validation(own: &rails::Validation) -> Placed<Validation> {
    let rails::Validation { attributes, conditional, kind, r#macro, method, options, source } = own.clone();
    placed(Validation { kind, attributes, method, options, conditional }, r#macro.as_ref(), source.as_ref())
}

fn callback(own: &rails::Callback) -> Placed<Callback> {
    let rails::Callback { conditional, r#macro, method, on, options, source } = own.clone();
    placed(Callback { on, method, options, conditional }, r#macro.as_ref(), source.as_ref())
}

fn attribute(own: &rails::Attribute) -> Placed<Attribute> {
    placed(Attribute { name: own.name.clone(), column: own.column.clone() }, own.r#macro.as_ref(), own.source.as_ref())
}

fn delegation(own: &rails::Delegation) -> Placed<Delegation> {
    let methods = own.methods.iter().map(|method| own.own_name(method)).collect();
    placed(Delegation { methods, to: own.to.clone() }, None, own.source.as_ref())
}

pub(crate) fn answer(behaviour: Behaviour) -> Answer {
    bounded(behaviour, |all, budget| {
        let omitted = &mut all.omitted;
        omitted.cut("associations", &mut all.associations, budget);
        omitted.cut("scopes", &mut all.scopes, budget);
        omitted.cut("default_scopes", &mut all.default_scopes, budget);
        omitted.cut("validations", &mut all.validations, budget);
        omitted.cut("callbacks", &mut all.callbacks, budget);
        omitted.cut("enums", &mut all.enums, budget);
        omitted.cut("state_machines", &mut all.state_machines, budget);
        omitted.cut("aliases", &mut all.aliases, budget);
        omitted.cut("stored", &mut all.stored, budget);
        omitted.cut("encrypted", &mut all.encrypted, budget);
        omitted.cut("attachments", &mut all.attachments, budget);
        omitted.cut("delegations", &mut all.delegations, budget);
        omitted.cut("includes", &mut all.includes, budget);
        omitted.cut("subclasses", &mut all.subclasses, budget);
        omitted.cut("ignored_columns", &mut all.ignored_columns, budget);
        omitted.cut("warnings", &mut all.warnings, budget / 10);
    })
}
