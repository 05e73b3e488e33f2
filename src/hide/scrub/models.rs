//! A visible model, and the associations between models.

use rustc_hash::FxHashSet;

use super::behaviour::Judge;
use super::shared::{Reveals, any_reveals, drop_foreign, scrub_labels, scrub_source};
use crate::document::rails::{self, Association, IgnoredColumn, Missing, ModelEnum, Uniqueness};
use crate::document::{Connection, Extensions, Join, Model, Polymorphic, Relationship, TableId};
use crate::hide::names::Names;
use crate::hide::secrets::Secrets;

/// Says that there is a scope, so that nobody takes the association for a plain join.
const HIDDEN_SCOPE: &str = "-> { … }";

/// The hidden columns of a model on a view, or on a table that no dump has.
fn columns_without_table(rails: &rails::Model, connections: &[Connection], secrets: &Secrets) -> Vec<Names> {
    let Some(name) = rails.view.as_ref().or(rails.table_name.as_ref()) else { return Vec::new() };
    connections.iter().map(|connection| secrets.column_patterns(connection, name)).collect()
}

pub(super) fn scrub_model(model: &mut Model, connections: &[Connection], secrets: &Secrets) {
    let Model { extensions: Extensions { rails, others }, primary_key, source, tables, class_name: _, id: _ } = model;
    let other_columns = columns_without_table(rails, connections, secrets);
    let reveals = |text: &str| {
        secrets.are_in_name(text)
            || tables.iter().any(|table| secrets.are_in_part_of(table, text))
            || other_columns.iter().any(|names| secrets.are_among(names, text))
    };
    if any_reveals(&*primary_key, &reveals) {
        primary_key.clear();
    }
    scrub_source(source, secrets);
    drop_foreign(others, &reveals);
    scrub_declarations(rails, &reveals, secrets);
}

fn scrub_declarations(rails: &mut rails::Model, reveals: Reveals, secrets: &Secrets) {
    let rails::Model {
        aliases,
        attachments,
        callbacks,
        default_scopes,
        delegations,
        extends,
        filled_in,
        includes,
        encrypted,
        needed_columns,
        scopes,
        skipped_callbacks,
        state_machines,
        stored,
        validations,
        virtual_attributes,
        associations,
        database,
        enums,
        heeded_columns,
        ignored_columns,
        inheritance_column,
        parent,
        sti_name,
        table_name,
        uniqueness,
        view,
        default_scope: _,
        foreign_macros: _,
        own_destroy: _,
        gem: _,
        read_only: _,
        resets: _,
        unknown_module: _,
        unknown_names: _,
        unmapped: _,
    } = rails;
    for name in [database, inheritance_column, sti_name, table_name, view] {
        name.take_if(|name| reveals(name));
    }
    parent.take_if(|parent| secrets.hide_model(parent));
    let judge = Judge { in_names: reveals, secrets };
    for attributes in [aliases, attachments, encrypted, needed_columns, stored] {
        attributes.retain_mut(|attribute| judge.keep_attribute(attribute));
    }
    for callbacks in [callbacks, skipped_callbacks] {
        callbacks.retain_mut(|callback| judge.keep_callback(callback));
    }
    for scopes in [default_scopes, scopes] {
        scopes.retain_mut(|scope| judge.keep_scope(scope));
    }
    for modules in [extends, includes] {
        modules.retain(|name| !judge.in_code(name));
    }
    delegations.retain_mut(|delegation| judge.keep_delegation(delegation));
    state_machines.retain_mut(|machine| judge.keep_state_machine(machine));
    validations.retain_mut(|validation| judge.keep_validation(validation));
    for names in [filled_in, virtual_attributes] {
        names.retain(|name| !reveals(name));
    }
    enums.retain_mut(|ModelEnum { column, labels, prefix, source, suffix, no_scopes: _, r#virtual: _ }| {
        for affix in [prefix, suffix] {
            affix.take_if(|word| reveals(word));
        }
        scrub_labels(labels, &|text| reveals(text) || secrets.are_in(text));
        scrub_source(source, secrets);
        !reveals(column)
    });
    heeded_columns.retain(|name| !reveals(name));
    ignored_columns.retain_mut(|IgnoredColumn { name, source, shared: _ }| {
        scrub_source(source, secrets);
        !reveals(name)
    });
    uniqueness.retain_mut(|Uniqueness { columns, source, allow_blank: _, case_insensitive: _, conditional: _ }| {
        scrub_source(source, secrets);
        !any_reveals(&*columns, reveals)
    });
    associations.retain_mut(|Association { details, name, related_model, related_table, source, r#type: _ }| {
        let on_either_side = |text: &str| {
            reveals(text) || related_table.as_ref().is_some_and(|table| secrets.are_in_part_of(table, text))
        };
        scrub_source(source, secrets);
        !related_model.as_ref().is_some_and(|model| secrets.hide_model(model))
            && !secrets.are_in_name(name)
            && keep_details(details, &on_either_side, secrets)
    });
}

/// What an association is whole without is left out. Otherwise the association goes.
fn keep_details(details: &mut rails::Relationship, reveals: Reveals, secrets: &Secrets) -> bool {
    let rails::Relationship {
        counter_cache,
        foreign_key,
        missing,
        primary_key,
        source,
        through,
        touch,
        types,
        unknown_options,
        conditional: _,
        dependent: _,
        r#macro: _,
        optional: _,
    } = details;
    for name in [counter_cache, source, touch] {
        name.take_if(|name| reveals(name));
    }
    types.retain(|class| !secrets.hide_model(class) && !secrets.are_in_name(class));
    unknown_options.retain(|option| !reveals(option));
    let missing = missing.iter().flat_map(|Missing { column, table }| column.iter().chain([table]));
    !any_reveals(foreign_key.iter().chain(&*primary_key).chain(&*through).chain(missing), reveals)
}

pub(super) fn scrub_relationships(relationships: &mut Vec<Relationship>, secrets: &Secrets) {
    relationships.retain_mut(|relationship| keep_relationship(relationship, secrets));
    let kept: FxHashSet<_> = relationships.iter().map(|relationship| relationship.id.clone()).collect();
    for relationship in relationships {
        relationship.inverse.take_if(|inverse| !kept.contains(inverse));
    }
}

fn keep_relationship(relationship: &mut Relationship, secrets: &Secrets) -> bool {
    let tables: Vec<TableId> = relationship.tables().cloned().collect();
    let joins_on_hidden = relationship.columns().iter().any(|(table, column)| secrets.hide_column(table, column));
    if joins_on_hidden || tables.iter().any(|table| secrets.hide_table(table)) {
        return false;
    }
    let Relationship {
        constraints,
        extensions: Extensions { rails, others },
        join,
        model,
        name,
        note,
        polymorphic,
        related_model,
        source,
        // These hold its tables and columns, which are judged above.
        keys: _,
        pivot: _,
        related_table: _,
        table: _,
        through: _,
        // Made of its model and its name.
        id: _,
        inverse: _,
        cardinality: _,
        collection: _,
        read_only: _,
        r#type: _,
    } = relationship;
    let in_names = |text: &str| tables.iter().any(|table| secrets.are_in_part_of(table, text));
    let in_code = |text: &str| in_names(text) || secrets.are_in(text);
    if any_reveals(&*constraints, &in_code) {
        *constraints = vec![HIDDEN_SCOPE.into()];
    }
    note.take_if(|note| in_code(note));
    join.take_if(|join| {
        let Join { primary, secondary } = &**join;
        any_reveals(primary.iter().chain(secondary), &in_code)
    });
    scrub_source(source, secrets);
    drop_foreign(others, &in_code);
    let type_reveals = |Polymorphic { id_column, type_column, type_value }: &Polymorphic| {
        any_reveals([id_column, type_column].into_iter().chain(type_value), &|text| secrets.are_in_name(text))
    };
    !related_model.iter().chain([&*model]).any(|model| secrets.hide_model(model))
        && !polymorphic.as_deref().is_some_and(type_reveals)
        && !secrets.are_in_name(name)
        && keep_details(rails, &in_names, secrets)
}
