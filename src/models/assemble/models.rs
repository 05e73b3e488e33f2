//! Writes one class as a model.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::assembly::Assembly;
use super::discard;
use crate::document::rails::{self, Unmapped};
use crate::document::{Certainty, Diagnostic, DiagnosticKind, Model, Severity, Subject};
use crate::models::association::{ClassId, Macro, Target};
use crate::models::behaviour::Behaviour;
use crate::models::class::{Class, DATABASE};
use crate::models::places::Found;
use crate::ruby::Value;

/// Those that are neither aliases nor stored.
fn virtual_attributes(classes: &[&Class]) -> Vec<String> {
    let stored: FxHashSet<&String> =
        classes.iter().flat_map(|class| &class.behaviour.stored).map(|own| &own.name).collect();
    let declared = classes.iter().flat_map(|class| &class.attributes);
    let plain = declared.filter(|(name, column)| column.is_none() && !stored.contains(name));
    plain.map(|(name, _)| name.clone()).sorted().dedup().collect()
}

/// A scope of the app's own replaces a gem's of the same name.
fn with_those_of_gems(mut own: Vec<rails::Scope>, mut of_gems: Vec<rails::Scope>) -> Vec<rails::Scope> {
    of_gems.retain(|scope| own.iter().all(|other| other.name != scope.name));
    own.extend(of_gems);
    own
}

/// `lineage` has the nearest class first.
fn has_default_scope<'a>(lineage: impl Iterator<Item = &'a Class>) -> bool {
    let lineage: Vec<&Class> = lineage.collect();
    let mut scopes = Vec::new();
    for own in lineage.iter().rev().map(|class| &class.behaviour) {
        rails::inherit(&mut scopes, &own.resets, &own.default_scopes);
    }
    !scopes.is_empty()
}

fn includes(classes: &[&Class]) -> Vec<String> {
    let mut names = Vec::new();
    for class in classes.iter().rev() {
        names.extend((class.is_abstract && class.source.is_some()).then(|| class.name.to_string()));
        names.extend(class.own_includes.iter().map(ToString::to_string));
    }
    names
}

impl<'a> Assembly<'a> {
    pub(super) fn add_model(&mut self, class: ClassId) {
        let Some(id) = self.ids[class].clone() else { return };
        let (classes, place) = (self.resolver.classes, self.resolver.places.all[class]);
        let (own, declaring_classes) = (&classes.all[class], self.declaring_classes(class));
        let mut behaviour = Behaviour::default();
        declaring_classes.iter().rev().for_each(|ancestor| behaviour.extend(&ancestor.behaviour));
        // An app does without such a column by giving the model a method of its name.
        let is_replaced = |name: &str| classes.has_instance_method(class, name) || classes.has_virtual(class, name);
        behaviour.needed_columns.retain(|column| !is_replaced(&column.name));
        let mut rails = rails::Model {
            aliases: behaviour.aliases,
            attachments: behaviour.attachments,
            callbacks: behaviour.callbacks,
            default_scopes: behaviour.default_scopes,
            delegations: behaviour.delegations,
            encrypted: behaviour.encrypted,
            filled_in: behaviour.filled_in,
            needed_columns: behaviour.needed_columns,
            own_destroy: classes.has_instance_method(class, "destroy"),
            scopes: with_those_of_gems(behaviour.scopes, discard::scopes(classes, class, &declaring_classes)),
            resets: behaviour.resets,
            skipped_callbacks: behaviour.skipped_callbacks,
            state_machines: behaviour.state_machines,
            stored: behaviour.stored,
            validations: behaviour.validations,
            virtual_attributes: virtual_attributes(&declaring_classes),
            includes: includes(&declaring_classes),
            extends: declaring_classes.iter().flat_map(|class| &class.own_extends).map(ToString::to_string).collect(),
            foreign_macros: classes.lineage(class).any(|class| class.has_foreign_macros),
            unknown_names: classes.lineage(class).any(|class| class.has_unknown_names),
            default_scope: has_default_scope(classes.lineage(class)),
            enums: self.enums(class, &declaring_classes),
            gem: own.gem.map(Into::into),
            heeded_columns: self.heeded_columns(class),
            ignored_columns: self.ignored_columns(class),
            inheritance_column: self.inheritance_column(class),
            parent: self.parent(class).and_then(|parent| self.ids[parent].clone()),
            read_only: classes.has_instance_method(class, "readonly?"),
            sti_name: own.names.sti.clone().filter(|name| **name != *own.name),
            uniqueness: behaviour
                .uniqueness
                .iter()
                .filter_map(|validation| self.in_columns(class, validation))
                .collect(),
            unknown_module: classes.lineage(class).any(|class| class.has_unknown_module),
            ..rails::Model::default()
        };
        self.add_place(class, &mut rails);
        for declared in declaring_classes.iter().flat_map(|ancestor| ancestor.associations.values()) {
            let is_overridden =
                classes.association(class, &declared.name).is_some_and(|winner| winner.class != declared.class);
            if !is_overridden && declared.target != Target::InMemory {
                rails.associations.extend(self.relate(class, &id, declared));
            }
        }
        self.models.push(Model {
            class_name: own.name.to_string(),
            extensions: rails.into(),
            id,
            primary_key: self.resolver.primary_key(class).unwrap_or_default(),
            source: own.source.clone(),
            tables: place.table().map(|table| table.id.clone()).into_iter().collect(),
        });
    }

    /// The classes whose declarations a model is the first on its table to receive, nearest first.
    fn declaring_classes(&self, class: ClassId) -> Vec<&'a Class> {
        let (classes, stop) = (self.resolver.classes, self.parent_on_table(class));
        classes
            .lineage_ids(class)
            .take_while(|ancestor| Some(*ancestor) != stop)
            .map(|ancestor| &classes.all[ancestor])
            .collect()
    }

    fn enums(&self, class: ClassId, declaring_classes: &[&Class]) -> Vec<rails::ModelEnum> {
        let (classes, mut seen) = (self.resolver.classes, FxHashSet::default());
        let declared = declaring_classes.iter().flat_map(|ancestor| ancestor.enums.values());
        let in_columns = declared.map(|declared| (classes.column_of(class, &declared.name), declared));
        let nearest = in_columns.filter(|(column, _)| seen.insert(column.clone()));
        let written = nearest.map(|(column, declared)| rails::ModelEnum {
            r#virtual: classes.has_virtual(class, &column),
            column,
            labels: declared.labels.clone().into_iter().collect(),
            no_scopes: !declared.has_scopes,
            prefix: declared.prefix.clone(),
            suffix: declared.suffix.clone(),
            source: declared.source.clone(),
        });
        written.collect()
    }

    /// Those that its parent on the table does not list already.
    fn ignored_columns(&self, class: ClassId) -> Vec<rails::IgnoredColumn> {
        let (classes, parent) = (self.resolver.classes, self.parent_on_table(class));
        let listed: FxHashSet<ClassId> = parent.into_iter().flat_map(|parent| classes.lineage_ids(parent)).collect();
        let added = classes.ignored_columns(class).into_iter().filter(|(ancestor, _)| !listed.contains(ancestor));
        added
            .map(|(ancestor, column)| rails::IgnoredColumn {
                shared: column.shared || ancestor != class,
                ..column.clone()
            })
            .collect()
    }

    fn heeded_columns(&self, class: ClassId) -> Vec<String> {
        let classes = self.resolver.classes;
        let Some(parent) = self.parent_on_table(class) else { return Vec::new() };
        let own: FxHashSet<&String> =
            classes.ignored_columns(class).into_iter().map(|(_, column)| &column.name).collect();
        let inherited = classes.ignored_columns(parent).into_iter().map(|(_, column)| &column.name);
        inherited.filter(|name| !own.contains(name)).cloned().collect()
    }

    fn inheritance_column(&self, class: ClassId) -> Option<String> {
        self.parent_on_table(class)?;
        let setting = self.resolver.classes.setting(class, "inheritance_column");
        let column = setting.map_or(Some("type"), |setting| setting.value.text())?;
        self.resolver.places.all[class].table()?.column(column).map(|column| column.name.clone())
    }

    /// A validation may name a `belongs_to` for its columns.
    fn in_columns(&self, class: ClassId, validation: &rails::Uniqueness) -> Option<rails::Uniqueness> {
        let mut columns = Vec::new();
        for name in &validation.columns {
            match self.resolver.classes.association(class, name).filter(|declared| declared.kind == Macro::BelongsTo) {
                Some(declared) => {
                    if *declared.option("polymorphic") == Value::Bool(true) {
                        let given = declared.option("foreign_type").text();
                        columns.push(given.map_or_else(|| format!("{name}_type"), String::from));
                    }
                    columns.extend(self.resolver.foreign_key(declared, None).ok()?);
                }
                None => columns.push(self.resolver.classes.column_of(class, name)),
            }
        }
        Some(rails::Uniqueness { columns, ..validation.clone() })
    }

    /// What is known of where a model is, if that is not a table.
    fn add_place(&mut self, class: ClassId, rails: &mut rails::Model) {
        let (classes, place) = (self.resolver.classes, self.resolver.places.all[class]);
        match place.found {
            Found::Table(_) => return,
            Found::View(name) | Found::VirtualTable(name) | Found::Partition { name, .. } => {
                rails.view = Some(name.into());
            }
            Found::Nothing(why) => {
                (rails.unmapped, rails.table_name) = (Some(why), classes.all[class].names.table.clone());
            }
        }
        let named = || classes.setting(class, DATABASE)?.value.text().map(Into::into);
        rails.database = place.connection.map(|connection| connection.name.clone()).or_else(named);
        self.explain_unmapped(class, rails);
    }

    /// A table that is simply missing is the linter's to report.
    fn explain_unmapped(&mut self, class: ClassId, rails: &rails::Model) {
        let (why, unknown_setting) = match (rails.unmapped, &rails.database, &rails.table_name) {
            (Some(Unmapped::NoDump), Some(database), _) => (format!("its database {database} has no dump"), None),
            (Some(Unmapped::Unknown), None, _) => ("its database is only known at run time".into(), Some(DATABASE)),
            (Some(Unmapped::Unknown), _, None) => ("its name is only known at run time".into(), Some("table_name")),
            (Some(Unmapped::Unknown), _, Some(table)) => {
                (format!("the dump does not give the columns of {table}"), None)
            }
            _ => return,
        };
        let (classes, own) = (self.resolver.classes, &self.resolver.classes.all[class]);
        let setting = unknown_setting.and_then(|setting| classes.setting(class, setting));
        let message = format!("The table of {} is not known: {why}.", own.name);
        let diagnostic =
            Diagnostic::extraction(DiagnosticKind::UnsupportedMetadata, Subject::model(&own.name), message)
                .severity(if unknown_setting.is_some() { Severity::Warning } else { Severity::Info })
                .certainty(Certainty::certain_if(unknown_setting.is_none()));
        self.diagnostics.push(diagnostic.at(setting.map_or(&own.source, |setting| &setting.source).clone()));
        self.lacks_models |= unknown_setting.is_some();
    }
}
