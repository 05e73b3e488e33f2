//! The models, associations and enums that depend on a table or a column.

use rustc_hash::FxHashSet;

use super::answer::{Dependent, Impact};
use super::target::Target;
use crate::document::{Document, Relationship, rails};
use crate::text::mentions;

pub(super) fn on_view(document: &Document, view: &str) -> Vec<Dependent> {
    let models = document.models.iter().filter(|model| model.rails().view.as_deref() == Some(view));
    models.map(|model| Dependent::new(&*model.class_name, "", model.source.clone())).collect()
}

pub(super) fn add(document: &Document, target: &Target, impact: &mut Impact) {
    let Target { table, column, .. } = *target;
    let is_it = |name: &String| column.is_none_or(|column| column.name == *name);
    for model in document.models.iter().filter(|model| model.tables.contains(&table.id)) {
        let rails = model.rails();
        let mut uses =
            |how: &str, at: &Option<_>| impact.models.push(Dependent::new(&*model.class_name, how, at.clone()));
        if column.is_none() {
            uses("", &model.source);
        } else {
            if model.primary_key.iter().any(is_it) && rails.parent.is_none() {
                uses("its primary key", &model.source);
            }
            if rails.default_scope && rails.parent.is_none() {
                uses("has a default_scope, which may use it", &model.source);
            }
            if rails.inheritance_column.as_ref().is_some_and(is_it) {
                uses("its inheritance column", &model.source);
            }
            rails
                .uniqueness
                .iter()
                .filter(|found| found.columns.iter().any(is_it))
                .for_each(|found| uses("validates its uniqueness", &found.source));
            rails
                .ignored_columns
                .iter()
                .filter(|found| is_it(&found.name))
                .for_each(|found| uses("already ignores it", &found.source));
        }
        for found in rails.enums.iter().filter(|found| is_it(&found.column)) {
            let labels: Vec<&str> = rails::by_value(&found.labels).into_iter().map(|(label, _)| &**label).collect();
            impact.enums.push(Dependent::new(
                format!("{}.{}", model.class_name, found.column),
                labels.join(", "),
                found.source.clone(),
            ));
        }
    }
    associations(document, target, impact);
}

fn associations(document: &Document, target: &Target, impact: &mut Impact) {
    let Target { table, column, .. } = *target;
    let describe = |id: String, r#type: &str, details: &rails::Relationship, at: &Option<_>| {
        let options = [("through", &details.through), ("dependent", &details.dependent)];
        let options = options.into_iter().filter_map(|(name, value)| Some(format!(", {name}: :{}", value.as_ref()?)));
        Dependent::new(id, format!("{type}{}", options.collect::<String>()), at.clone())
    };
    let own: Vec<_> =
        document.models.iter().filter(|model| model.tables.contains(&table.id)).map(|model| &model.id).collect();
    let touches = |found: &&Relationship| {
        found.tables().any(|id| *id == table.id) || found.rails().types.iter().any(|class| own.contains(&class))
    };
    let touching: Vec<&Relationship> = document.relationships.iter().filter(touches).collect();
    let writes = |found: &Relationship| {
        let mut written = found.written_columns().filter(|_| found.related_table.as_ref() == Some(&table.id));
        written.find(|(_, name)| column.is_some_and(|column| column.name == **name)).map(|(option, _)| option)
    };
    let joins_on_it = |found: &Relationship| {
        column.is_none_or(|column| found.columns().contains(&(&table.id, &column.name)) || writes(found).is_some())
    };
    let direct: FxHashSet<(&str, &str)> =
        touching.iter().filter(|found| joins_on_it(found)).map(|found| (&*found.table, &*found.name)).collect();
    for found in touching {
        let (details, last) = (found.rails(), found.through.as_ref().and_then(|tables| tables.last()));
        let parts = [details.through.as_ref().zip(Some(&found.table)), details.source.as_ref().zip(last)];
        let goes_through = parts.into_iter().flatten().any(|(name, table)| direct.contains(&(table, name)));
        let is_sure = direct.contains(&(&found.table, &found.name)) || goes_through;
        let in_scope = column.is_some_and(|c| {
            found.related_table.as_ref() == Some(&table.id)
                && found.constraints.iter().any(|scope| mentions(scope, &c.name))
        });
        if is_sure || in_scope {
            let how = writes(found).map_or(found.r#type.clone(), |option| format!("{}, {option}", found.r#type));
            impact.associations.push(Dependent {
                likely: !is_sure,
                ..describe(found.id.to_string(), &how, found.rails(), &found.source)
            });
        }
    }
    for model in &document.models {
        for found in model.rails().associations.iter().filter(|found| found.related_table.as_ref() == Some(&table.id)) {
            if target.is_among(if found.r#type == "belongs_to" {
                &found.details.primary_key
            } else {
                &found.details.foreign_key
            }) {
                impact.associations.push(describe(
                    format!("{}#{}", model.class_name, found.name),
                    &found.r#type,
                    &found.details,
                    &found.source,
                ));
            }
        }
    }
}
