//! Who uses each table and each column: the models and the associations, and in what way.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::rails::{Missing, ModelEnum};
use super::{Association, Document, Model, Models, Source, TableId, Tables};

#[derive(Default)]
pub(crate) struct Uses<'a> {
    by_table: FxHashMap<&'a TableId, TableUses<'a>>,
    /// By the name that the code has for a table which the document does not tie it to.
    by_name: FxHashMap<&'a str, TableUses<'a>>,
    none: TableUses<'a>,
}

/// In the order of the document's models and associations. A column need not exist.
#[derive(Default)]
pub(crate) struct TableUses<'a> {
    pub by_models: Vec<ModelUse<'a>>,
    pub by_associations: Vec<AssociationUse<'a>>,
}

pub(crate) struct ModelUse<'a> {
    pub model: &'a Model,
    pub role: ModelRole<'a>,
    /// Nothing for the table as a whole.
    pub column: Option<&'a str>,
    pub source: Option<&'a Source>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ModelRole<'a> {
    /// The model is on the table.
    Table,
    PrimaryKey,
    /// With its body. Where that is not known, it may use any column.
    DefaultScope(Option<&'a str>),
    InheritanceColumn,
    Uniqueness,
    IgnoredColumn,
    /// This macro reads or writes it.
    NeededBy(&'a str),
    Enum(&'a ModelEnum),
}

pub(crate) struct AssociationUse<'a> {
    pub association: Association<'a>,
    pub role: AssociationRole,
    /// Nothing for the table as a whole.
    pub column: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AssociationRole {
    /// It starts at the table, ends at it or passes it.
    Table,
    Key,
    /// It needs a key that is neither a column nor an attribute of the model.
    MissingKey,
    /// It writes the column, because of this option.
    Writes(&'static str),
}

impl<'a> Uses<'a> {
    pub(crate) fn in_document(document: &'a Document) -> Self {
        Self::among(document, document.models.iter(), document.associations())
    }

    /// The uses of one table, without the work of indexing all others.
    pub(crate) fn of_one_table(document: &'a Document, table: &'a TableId) -> TableUses<'a> {
        let models = document.models.iter().filter(|model| model.tables.contains(table));
        let may_use_table = |association: &Association| {
            association.related_table == Some(table)
                || association.relationship.is_some_and(|relationship| relationship.touches(table))
                || !association.details.types.is_empty()
        };
        let mut uses = Self::among(document, models, document.associations().filter(may_use_table));
        uses.by_table.remove(table).unwrap_or_default()
    }

    fn among(
        document: &'a Document,
        models: impl Iterator<Item = &'a Model>,
        associations: impl Iterator<Item = Association<'a>>,
    ) -> Self {
        let mut uses = Self::default();
        for model in models {
            uses.add_model(model);
        }
        let (all_models, tables) = (document.models_by_id(), LazyCell::new(|| Tables::of(document)));
        for association in associations {
            uses.add_association(association, &all_models);
            for missing in &association.details.missing {
                uses.add_missing(association, missing, &tables);
            }
        }
        uses
    }

    pub(crate) fn of_table(&self, id: &TableId) -> &TableUses<'a> {
        self.by_table.get(id).unwrap_or(&self.none)
    }

    /// Those that only name a table: it is not in the dump, or is a join table that lacks a key.
    pub(crate) fn of_name(&self, name: &str) -> &TableUses<'a> {
        self.by_name.get(name).unwrap_or(&self.none)
    }

    fn add_model(&mut self, model: &'a Model) {
        for table in &model.tables {
            self.by_table.entry(table).or_default().by_models.extend(uses_by_model(model));
        }
        if let Some(name) = &model.rails().table_name {
            let on_table = ModelUse { model, role: ModelRole::Table, column: None, source: model.source.as_ref() };
            self.by_name.entry(name).or_default().by_models.push(on_table);
        }
    }

    fn add_association(&mut self, association: Association<'a>, models: &Models<'a>) {
        let mut add = |table, role, column| {
            self.by_table.entry(table).or_default().by_associations.push(AssociationUse { association, role, column });
        };
        let delegates = association.details.types.iter().filter_map(|class| models.get(class));
        let mut tables = association.tables();
        tables.extend(delegates.flat_map(|model| &model.tables));
        for table in tables.into_iter().sorted_unstable().dedup() {
            add(table, AssociationRole::Table, None);
        }
        for (table, column) in association.columns() {
            add(table, AssociationRole::Key, Some(&**column));
        }
        if let Some(table) = association.related_table {
            for written in association.written_columns() {
                add(table, AssociationRole::Writes(written.option), Some(written.name));
            }
        }
        let related_model = association.related_model.and_then(|id| models.get(id));
        if let Some(name) = related_model.and_then(|model| model.rails().table_name.as_ref()) {
            let ends_at_it = AssociationUse { association, role: AssociationRole::Table, column: None };
            self.by_name.entry(name).or_default().by_associations.push(ends_at_it);
        }
    }

    fn add_missing(&mut self, association: Association<'a>, missing: &'a Missing, tables: &Tables) {
        let column = missing.column.as_deref();
        let role = if column.is_some() { AssociationRole::MissingKey } else { AssociationRole::Table };
        let is_named = |id: &&TableId| tables.get(id).is_some_and(|table| table.name == missing.table);
        let uses = match association.tables().into_iter().find(is_named) {
            Some(table) if column.is_some() => self.by_table.entry(table).or_default(),
            _ => self.by_name.entry(&missing.table).or_default(),
        };
        uses.by_associations.push(AssociationUse { association, role, column });
    }
}

fn uses_by_model<'a>(model: &'a Model) -> Vec<ModelUse<'a>> {
    let rails = model.rails();
    let mut uses = Vec::new();
    let mut add = |role, column: Option<&'a String>, source: &'a Option<Source>| {
        uses.push(ModelUse { model, role, column: column.map(String::as_str), source: source.as_ref() });
    };
    add(ModelRole::Table, None, &model.source);
    // A subclass has these from its parent, where they are listed.
    if rails.parent.is_none() {
        for column in &model.primary_key {
            add(ModelRole::PrimaryKey, Some(column), &model.source);
        }
        if rails.default_scope && rails.default_scopes.is_empty() {
            add(ModelRole::DefaultScope(None), None, &model.source);
        }
    }
    for scope in &rails.default_scopes {
        add(ModelRole::DefaultScope(scope.body.as_deref()), None, &scope.source);
    }
    if let Some(column) = &rails.inheritance_column {
        add(ModelRole::InheritanceColumn, Some(column), &model.source);
    }
    for validation in &rails.uniqueness {
        for column in validation.columns.iter().unique() {
            add(ModelRole::Uniqueness, Some(column), &validation.source);
        }
    }
    for needed in &rails.needed_columns {
        add(ModelRole::NeededBy(needed.r#macro.as_deref().unwrap_or("a macro")), Some(&needed.name), &needed.source);
    }
    for ignored in &rails.ignored_columns {
        add(ModelRole::IgnoredColumn, Some(&ignored.name), &ignored.source);
    }
    for declared in &rails.enums {
        add(ModelRole::Enum(declared), Some(&declared.column), &declared.source);
    }
    uses
}
