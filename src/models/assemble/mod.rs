//! Writes the evaluated classes into the document as models.

mod relationships;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::associations::Resolver;
use super::class::{Class, Classes, Gap, Macro};
use super::eval::DATABASE;
use super::places::{Found, Places};
use super::value::Value;
use crate::app::App;
use crate::document::rails::{self, Labels, Unmapped};
use crate::document::{
    Certainty, Diagnostic, DiagnosticKind, Document, Feature, Model, ModelId, Relationship, Severity, State, Subject,
    TableId, group,
};

struct Assembly<'a> {
    resolver: Resolver<'a>,
    ids: Vec<ModelId>,
    models: Vec<Model>,
    relationships: Vec<Relationship>,
    diagnostics: Vec<Diagnostic>,
    /// Whether models, and whether relationships, are short of something.
    short: [bool; 2],
}

pub(super) fn fill(app: &App, classes: &Classes, has_files: bool, document: &mut Document) {
    let places = Places::new(app, classes, document);
    let resolver =
        Resolver { classes, places: &places, inflector: &app.config.inflector, rails: app.gems.rails_version() };
    let ids = classes.all.iter().map(|class| ModelId::new(&class.name)).collect();
    let (models, relationships, diagnostics) = (Vec::new(), Vec::new(), Vec::new());
    let mut assembly = Assembly { resolver, ids, models, relationships, diagnostics, short: [false; 2] };
    for class in (0..classes.all.len()).filter(|class| !classes.all[*class].is_abstract) {
        assembly.model(class);
    }
    classes.gaps.iter().for_each(|gap| assembly.gap(gap));
    let Assembly { models, relationships, diagnostics, short, .. } = assembly;
    (document.models, document.relationships) = (models, relationships);
    document.diagnostics.extend(diagnostics);
    label_columns(document);
    for connection in document.connections.iter_mut().filter(|_| has_files) {
        for (feature, short) in [(Feature::Models, short[0]), (Feature::Relationships, short[0] || short[1])] {
            connection.set_coverage(feature, if short { State::Partial } else { State::Complete });
        }
    }
}

impl<'a> Assembly<'a> {
    /// The nearest superclass that is a model.
    fn parent(&self, class: usize) -> Option<usize> {
        let all = &self.resolver.classes.all;
        std::iter::successors(all[class].parent, |class| all[*class].parent).find(|class| !all[*class].is_abstract)
    }

    /// The parent, if it has the same table and so already lists what it declares.
    fn parent_on_table(&self, class: usize) -> Option<usize> {
        let place = |class: usize| {
            (self.resolver.places.all[class].connection.map(|c| &c.id), &self.resolver.classes.all[class].table_name)
        };
        self.parent(class).filter(|parent| place(*parent) == place(class))
    }

    /// The classes whose declarations a model is the first on its table to receive, nearest first.
    fn givers(&self, class: usize) -> Vec<&'a Class> {
        let classes = self.resolver.classes;
        let stop = self.parent_on_table(class).map(|parent| &classes.all[parent].name);
        classes.lineage(class).take_while(|giver| Some(&giver.name) != stop).collect()
    }

    fn model(&mut self, class: usize) {
        let (classes, place) = (self.resolver.classes, self.resolver.places.all[class]);
        let (own, givers) = (&classes.all[class], self.givers(class));
        let mut rails = rails::Model {
            default_scope: classes.lineage(class).any(|class| class.has_default_scope),
            gem: own.gem.map(Into::into),
            inheritance_column: self.inheritance_column(class),
            parent: self.parent(class).map(|parent| self.ids[parent].clone()),
            read_only: classes.has_instance_method(class, "readonly?"),
            sti_name: own.sti_name.clone().filter(|name| **name != *own.name),
            ..rails::Model::default()
        };
        for giver in &givers {
            for declared in &giver.enums {
                let column = classes.column_of(class, declared.column.clone());
                if rails.enums.iter().all(|known| known.column != column) {
                    rails.enums.push(rails::ModelEnum {
                        r#virtual: classes.has_virtual(class, &column),
                        column,
                        ..declared.clone()
                    });
                }
            }
            let shared = giver.name != own.name;
            let ignored =
                giver.ignored_columns.iter().map(|c| rails::IgnoredColumn { shared: shared || c.shared, ..c.clone() });
            rails.ignored_columns.extend(ignored);
            rails
                .uniqueness
                .extend(giver.uniqueness.iter().filter_map(|validation| self.in_columns(class, validation)));
        }
        match place.found {
            Found::Table(_) => {}
            Found::View(name) => rails.view = Some(name.into()),
            Found::Nothing(why) => (rails.unmapped, rails.table_name) = (Some(why), own.table_name.clone()),
        }
        if place.table().is_none() {
            let named = || classes.setting(class, DATABASE)?.value.name().map(Into::into);
            rails.database = place.connection.map(|connection| connection.name.clone()).or_else(named);
            self.explain_unmapped(class, &rails);
        }
        for declared in givers.iter().flat_map(|giver| &giver.associations) {
            if classes.association(class, &declared.name).is_some_and(|winner| std::ptr::eq(winner, declared)) {
                rails.associations.extend(self.relate(class, declared));
            }
        }
        self.models.push(Model {
            class_name: own.name.to_string(),
            extensions: rails.into(),
            id: self.ids[class].clone(),
            primary_key: self.resolver.primary_key(class).unwrap_or_default(),
            source: own.source.clone(),
            tables: place.table().map(|table| table.id.clone()).into_iter().collect(),
        });
    }

    fn inheritance_column(&self, class: usize) -> Option<String> {
        self.parent_on_table(class)?;
        let setting = self.resolver.classes.setting(class, "inheritance_column");
        let column = setting.map_or(Some("type"), |setting| setting.value.name())?;
        self.resolver.places.all[class].table()?.column(column).map(|column| column.name.clone())
    }

    /// A validation may name a `belongs_to` for its columns.
    fn in_columns(&self, class: usize, validation: &rails::Uniqueness) -> Option<rails::Uniqueness> {
        let mut columns = Vec::new();
        for name in &validation.columns {
            match self.resolver.classes.association(class, name).filter(|declared| declared.kind == Macro::BelongsTo) {
                Some(declared) => {
                    columns
                        .extend((*declared.option("polymorphic") == Value::Bool(true)).then(|| format!("{name}_type")));
                    columns.extend(self.resolver.foreign_key(declared, None).ok()?);
                }
                None => columns.push(self.resolver.classes.column_of(class, name.clone())),
            }
        }
        Some(rails::Uniqueness { columns, ..validation.clone() })
    }

    /// A table that is simply missing is the linter's to report.
    fn explain_unmapped(&mut self, class: usize, rails: &rails::Model) {
        let classes = self.resolver.classes;
        let name = &classes.all[class].name;
        let (severity, why, setting) = match (rails.unmapped, &rails.database, &rails.table_name) {
            (Some(Unmapped::NoDump), Some(database), _) => {
                (Severity::Info, format!("its database {database} has no dump"), "")
            }
            (Some(Unmapped::Unknown), None, _) => {
                (Severity::Warning, "its database is only known at run time".into(), DATABASE)
            }
            (Some(Unmapped::Unknown), _, None) => {
                (Severity::Warning, "its name is only known at run time".into(), "table_name")
            }
            (Some(Unmapped::Unknown), _, Some(table)) => {
                (Severity::Info, format!("the dump does not give the columns of {table}"), "")
            }
            _ => return,
        };
        self.short[0] |= severity == Severity::Warning;
        let source = classes.setting(class, setting).map_or(&classes.all[class].source, |setting| &setting.source);
        let message = format!("The table of {name} is not known: {why}.");
        let diagnostic = Diagnostic::extraction(DiagnosticKind::UnsupportedMetadata, Subject::model(name), message);
        self.diagnostics.push(
            diagnostic
                .severity(severity)
                .certainty(Certainty::certain_if(severity == Severity::Info))
                .at(source.clone()),
        );
    }

    /// The app may well be right where we cannot follow it, so these are never certain.
    fn gap(&mut self, gap: &Gap) {
        let classes = self.resolver.classes;
        let is_listed =
            classes.by_name.get(&gap.class).copied().flatten().is_some_and(|class| !classes.all[class].is_abstract);
        let subject = if is_listed { Subject::model(&gap.class) } else { Subject::document() };
        let mut diagnostic = Diagnostic::extraction(DiagnosticKind::UnsupportedMetadata, subject, gap.message.clone())
            .certainty(Certainty::Likely);
        diagnostic.extensions.rails.broken_file = gap.is_broken_file;
        self.diagnostics.push(
            diagnostic.severity(if gap.minor { Severity::Info } else { Severity::Warning }).at(gap.source.clone()),
        );
        self.short[usize::from(!gap.of_model)] = true;
    }
}

/// Puts each enum's labels on its column, where the table's models agree on them.
fn label_columns(document: &mut Document) {
    let declared = document.models.iter().filter_map(|model| Some((model.tables.first()?, &model.rails().enums)));
    let by_table: FxHashMap<&TableId, Vec<&rails::ModelEnum>> =
        group(declared.flat_map(|(table, enums)| enums.iter().map(move |declared| (table, declared))));
    for table in document.connections.iter_mut().flat_map(|connection| &mut connection.tables) {
        let Some(enums) = by_table.get(&table.id) else { continue };
        for column in &mut Arc::make_mut(table).columns {
            let mut all =
                enums.iter().filter(|declared| declared.column == column.name).map(|declared| &declared.labels);
            let agreed: Option<&Labels> = all.next().filter(|first| all.all(|other| other == *first));
            column.extensions.rails.labels = agreed.cloned().unwrap_or_default();
        }
    }
}
