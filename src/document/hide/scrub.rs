//! Removes from each kind of entity whatever is hidden or names something hidden.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Hidden, Secrets};
use crate::document::{
    Column, Connection, Diagnostic, Document, Extensions, Index, Model, Relationship, Source, SubjectType, Table,
    TableId, compact, rails,
};
use crate::text::words;

pub(super) fn document(document: &mut Document, secrets: &Secrets, hidden: &Hidden) {
    let told = |text: &str| secrets.told(text);
    document.note.take_if(|note| told(note));
    foreign(&mut document.extensions, &told);
    for connection in &mut document.connections {
        self::connection(connection, secrets, hidden);
    }
    document.models.retain(|model| !secrets.models.contains(&*model.id));
    for model in &mut document.models {
        self::model(model, secrets, &document.connections, hidden);
    }
    relationships(&mut document.relationships, secrets);
    document.migrations.retain(|track| {
        document.connections.iter().any(|connection| connection.id == track.connection)
            && track.version_table.as_ref().is_none_or(|table| !secrets.tables.contains(table))
    });
    for track in &mut document.migrations {
        track.coverage.retain(|row| row.table.as_ref().is_none_or(|table| !secrets.tables.contains(table)));
    }
    let comparisons = std::mem::take(&mut document.comparisons);
    diagnostics(document, secrets);
    for stored in comparisons {
        let limit = if stored.omitted > 0 { stored.differences.len() } else { usize::MAX };
        document.compare(vec![(stored.baseline, stored.target)], limit);
    }
}

fn foreign<T>(extensions: &mut Extensions<T>, told: &impl Fn(&str) -> bool) {
    extensions.others.take_if(|others| told(&compact(others)));
}

/// The folders of a path are the same in every app; only a file's own name can tell.
fn told_by_path(path: &str, secrets: &Secrets) -> bool {
    secrets.told_in(None, path.rsplit_once("app/models/").or(path.rsplit_once('/')).map_or(path, |(_, own)| own))
}

fn source(source: &mut Option<Source>, secrets: &Secrets) {
    source.take_if(|source| told_by_path(source.file.trim_end_matches(".rb"), secrets));
}

fn connection(connection: &mut Connection, secrets: &Secrets, hidden: &Hidden) {
    connection.tables.retain(|table| !secrets.tables.contains(&table.id));
    for table in &mut connection.tables {
        self::table(Arc::make_mut(table), secrets);
    }
    let told = |text: &str| secrets.told(text);
    foreign(&mut connection.extensions, &told);
    let mut rails = std::mem::take(&mut connection.extensions.rails);
    // A view's columns are only known from its SQL, so a pattern for them is matched against its words.
    let shows_hidden_column = |name: &str, sql: &str| words(sql).any(hidden.columns_of(connection, name));
    rails.views.retain(|view| !told(&view.name));
    for view in &mut rails.views {
        if told(&view.sql) || shows_hidden_column(&view.name, &view.sql) {
            view.sql.clear();
            view.indexes.clear();
        }
        view.indexes.retain(|index| !told_by_index(index, &told));
    }
    rails.virtual_tables.retain(|table| !shows_hidden_column(&table.name, &table.sql));
    for list in [&mut rails.functions, &mut rails.triggers, &mut rails.others, &mut rails.virtual_tables] {
        list.retain(|kept| !told(&format!("{} {} {}", kept.name, kept.table.as_deref().unwrap_or_default(), kept.sql)));
    }
    let used: FxHashSet<&str> = (connection.tables.iter().flat_map(|table| &table.columns))
        .filter_map(|column| column.r#enum.as_ref()?.name.as_deref())
        .collect();
    rails.enums.retain(|kept| used.contains(&*kept.name) && !told(&kept.name));
    for kept in &mut rails.enums {
        kept.values.retain(|value| !told(value));
    }
    rails.unread.retain(|name| !told(name));
    rails.migrations.retain(|path| !told_by_path(path, secrets));
    connection.extensions.rails = rails;
}

fn told_by_index(index: &Index, told: &impl Fn(&str) -> bool) -> bool {
    let texts = index.columns().chain(index.sql()).chain(index.included.iter().map(String::as_str));
    texts.chain(index.name.as_deref()).chain(index.extensions.rails.comment.as_deref()).any(told)
        || index.dialect_options.as_ref().is_some_and(|options| told(&compact(options)))
}

fn table(table: &mut Table, secrets: &Secrets) {
    let id = table.id.clone();
    let told = |text: &str| secrets.told_in(Some(&id), text);
    let any_hidden = |table: &TableId, columns: &[String]| columns.iter().any(|column| secrets.column(table, column));
    table.columns.retain(|column| !secrets.column(&id, &column.name));
    for column in &mut table.columns {
        self::column(column, &told);
    }
    if any_hidden(&id, &table.primary_key) {
        table.primary_key.clear();
    }
    table.constraints.retain(|c| !any_hidden(&id, &c.columns) && !c.name.iter().chain(&c.expression).any(|t| told(t)));
    table.indexes.retain(|index| {
        let backed = index.backs.as_ref().and_then(|backs| backs.constraint.as_ref());
        !told_by_index(index, &told) && backed.is_none_or(|id| table.constraints.iter().any(|c| c.id == *id))
    });
    table.foreign_keys.retain(|key| {
        !secrets.tables.contains(&key.foreign_table)
            && !any_hidden(&id, &key.columns)
            && !any_hidden(&key.foreign_table, &key.foreign_columns)
            && !key.name.as_deref().is_some_and(told)
            && !secrets.told_in(None, key.foreign_table.name())
    });
    for (drift, extensions) in (table.indexes.iter_mut().map(|x| (&mut x.drift, &mut x.extensions.others)))
        .chain(table.foreign_keys.iter_mut().map(|x| (&mut x.drift, &mut x.extensions.others)))
        .chain(table.constraints.iter_mut().map(|x| (&mut x.drift, &mut x.extensions.others)))
        .chain(table.columns.iter_mut().map(|x| (&mut x.drift, &mut x.extensions.others)))
        .chain([(&mut table.drift, &mut table.extensions.others)])
    {
        drift.retain(|drift| !told(&compact(&(&drift.database, &drift.declared))));
        extensions.take_if(|others| told(&compact(others)));
    }
    let rails = &mut table.extensions.rails;
    for text in [&mut table.comment, &mut table.note, &mut rails.partition_by, &mut rails.options] {
        text.take_if(|text| told(text));
    }
    rails.inherits.retain(|name| !told(name));
    rails.partitions.retain_mut(|partition| {
        partition.indexes.retain(|index| !told_by_index(index, &told));
        !told(&partition.name)
    });
    rails.exclusion_constraints.retain(|x| !x.name.iter().chain(&x.predicate).chain([&x.expression]).any(|t| told(t)));
}

fn column(column: &mut Column, told: &impl Fn(&str) -> bool) {
    column.comment.take_if(|text| told(text));
    column.note.take_if(|text| told(text));
    column.orm_default.take_if(|default| told(&default.value));
    let rails = &mut column.extensions.rails;
    let mut spelling = rails.spelling.as_deref_mut();
    if column.default.take_if(|default| told(&default.value)).is_some()
        && let Some(spelling) = &mut spelling
    {
        spelling.default = None;
    }
    if let Some(generated) = column.generated.as_mut().filter(|generated| told(&generated.expression)) {
        generated.expression.clear();
    }
    if let Some(found) = &mut column.r#enum {
        found.values.retain(|value| !told(value));
        if told(&column.r#type) {
            (found.name, column.r#type, column.type_name) = (None, "enum".into(), Some("enum".into()));
            if let Some(spelling) = spelling {
                (spelling.enum_type, spelling.r#type) = (None, "enum".into());
            }
        }
    }
    labels(&mut rails.labels, told);
}

fn labels(labels: &mut rails::Labels, told: &impl Fn(&str) -> bool) {
    labels.retain(|label, value| !told(label) && !matches!(value, rails::Stored::Text(text) if told(text)));
}

/// Whether an association's details name something hidden. What may simply be left out of them is.
fn told_by_details(details: &mut rails::Relationship, secrets: &Secrets, told: &impl Fn(&str) -> bool) -> bool {
    details.types.retain(|class| !secrets.models.contains(&**class));
    details.counter_cache.take_if(|column| told(column));
    details.source.take_if(|name| told(name));
    details.touch.take_if(|column| told(column));
    let missing = details.missing.iter().flat_map(|missing| missing.column.iter().chain([&missing.table]));
    details.foreign_key.iter().chain(&details.primary_key).chain(&details.through).chain(missing).any(|t| told(t))
}

fn model(model: &mut Model, secrets: &Secrets, connections: &[Connection], hidden: &Hidden) {
    let table = model.tables.first();
    let rails = &mut model.extensions.rails;
    rails.sti_name.take_if(|name| secrets.told_in(None, name));
    // A model may name columns that its table no longer has, or be on a view; the patterns still apply to those.
    let home = |connection: &Connection| {
        let own = || connection.tables.iter().find(|t| Some(&t.id) == table).map(|t| connection.name_of(t).into());
        let name: String = rails.view.clone().or_else(|| rails.table_name.clone()).or_else(own)?;
        Some(hidden.columns_of(connection, &name))
    };
    let patterns = connections.iter().find_map(home);
    let told = |text: &str| secrets.told_in(table, text) || patterns.as_ref().is_some_and(|is_hidden| is_hidden(text));
    if model.primary_key.iter().any(|column| told(column)) {
        model.primary_key.clear();
    }
    source(&mut model.source, secrets);
    rails.parent.take_if(|parent| secrets.models.contains(&**parent));
    rails.inheritance_column.take_if(|column| told(column));
    rails.enums.retain(|declared| !told(&declared.column));
    rails.ignored_columns.retain(|ignored| !told(&ignored.name));
    rails.uniqueness.retain(|validation| !validation.columns.iter().any(|column| told(column)));
    rails.associations.retain_mut(|association| {
        let related = |text: &str| told(text) || secrets.told_in(association.related_table.as_ref(), text);
        !association.related_model.as_ref().is_some_and(|model| secrets.models.contains(&**model))
            && !told(&association.name)
            && !told_by_details(&mut association.details, secrets, &related)
    });
    for declared in &mut rails.enums {
        labels(&mut declared.labels, &told);
    }
    (rails.enums.iter_mut().map(|x| &mut x.source))
        .chain(rails.ignored_columns.iter_mut().map(|x| &mut x.source))
        .chain(rails.uniqueness.iter_mut().map(|x| &mut x.source))
        .chain(rails.associations.iter_mut().map(|x| &mut x.source))
        .for_each(|place| source(place, secrets));
    foreign(&mut model.extensions, &told);
}

fn relationships(relationships: &mut Vec<Relationship>, secrets: &Secrets) {
    relationships.retain_mut(|relationship| {
        let tables: Vec<TableId> = relationship.tables().cloned().collect();
        let told = |text: &str| tables.iter().any(|table| secrets.told_in(Some(table), text));
        if relationship.constraints.iter().any(|scope| told(scope)) {
            // That there is a scope stays true, so that nobody takes the association for a plain join.
            relationship.constraints = vec!["-> { … }".into()];
        }
        relationship.note.take_if(|note| told(note));
        relationship.join.take_if(|join| join.primary.iter().chain(&join.secondary).any(|text| told(text)));
        source(&mut relationship.source, secrets);
        foreign(&mut relationship.extensions, &told);
        let mut models = relationship.related_model.iter().chain([&relationship.model]);
        let type_value = relationship.polymorphic.as_ref().and_then(|polymorphic| polymorphic.type_value.as_ref());
        !(tables.iter().any(|table| secrets.tables.contains(table))
            || models.any(|model| secrets.models.contains(&**model))
            || type_value.is_some_and(|class| secrets.models.contains(class))
            || secrets.told_in(None, &relationship.name)
            || relationship.columns().iter().any(|(table, column)| secrets.column(table, column))
            || told_by_details(&mut relationship.extensions.rails, secrets, &told))
    });
    let kept: FxHashSet<_> = relationships.iter().map(|relationship| relationship.id.clone()).collect();
    for relationship in relationships {
        relationship.inverse.take_if(|inverse| !kept.contains(inverse));
    }
}

fn diagnostics(document: &mut Document, secrets: &Secrets) {
    let mut diagnostics = std::mem::take(&mut document.diagnostics);
    let (subjects, models) = (document.subject_tables(), document.models_by_id());
    diagnostics.retain_mut(|diagnostic| {
        let Diagnostic { subject, message, extensions, .. } = diagnostic;
        let table = subjects.table(subject).map(|(_, table)| table);
        let id = subject.id.as_deref().unwrap_or_default();
        let exists = match subject.r#type {
            SubjectType::Document => true,
            SubjectType::Connection => document.connections.iter().any(|connection| connection.id == id),
            SubjectType::Model => models.contains_key(id),
            SubjectType::Migration => document.migrations.iter().any(|track| track.id == id),
            _ => table.is_some_and(|table| table.has_columns(subject.columns.as_deref().unwrap_or_default())),
        };
        let told = |text: &str| secrets.told(text) || secrets.told_in(table.map(|table| &table.id), text);
        let rails = &mut extensions.rails;
        // A statement that could not be read may hold a hidden name that no table knows.
        rails.statement = None;
        rails.fix.take_if(|fix| told(fix));
        rails.locations.retain(|place| !told_by_path(place.file.trim_end_matches(".rb"), secrets));
        foreign(extensions, &told);
        exists && !told(message) && !subject.label.as_deref().is_some_and(told)
    });
    document.diagnostics = diagnostics;
}
