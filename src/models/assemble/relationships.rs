//! Writes a resolved association as the contract's relationship, with what that cannot hold beside it.

use super::Assembly;
use crate::document::rails::{self, Missing};
use crate::document::{
    Cardinality, Certainty, Diagnostic, DiagnosticKind, Endpoint, Keys, ModelId, Pivot, Relationship, RelationshipId,
    Subject, Table,
};
use crate::models::associations::{Shape, demodulize};
use crate::models::class::{Declared, Macro};
use crate::models::value::Value;

/// `counter` gives the column that `counter_cache: true` stands for.
fn details(declared: &Declared, counter: impl Fn() -> String) -> rails::Relationship {
    let word = |key| declared.option(key).text().filter(|word| !matches!(&**word, "" | "false"));
    let flag = |key| if let Value::Bool(flag) = declared.option(key) { Some(*flag) } else { None };
    rails::Relationship {
        conditional: declared.conditional,
        counter_cache: word("counter_cache").map(|set| if set == "true" { counter() } else { set }),
        dependent: word("dependent"),
        r#macro: declared.gem_macro.as_deref().map(Into::into),
        optional: flag("optional").or(flag("required").map(|required| !required)),
        through: word("through"),
        touch: word("touch").map(|set| if set == "true" { "updated_at".into() } else { set }),
        types: declared.option("types").names().iter().flatten().map(|class| ModelId::new(class)).collect(),
        ..rails::Relationship::default()
    }
}

impl Assembly<'_> {
    /// Adds the relationship. A model without a table can have none, and gets the association back to keep.
    pub(super) fn relate(&mut self, class: usize, declared: &Declared) -> Option<rails::Association> {
        let (id, table) =
            (RelationshipId::new(&self.ids[class], &declared.name), self.resolver.places.all[class].table());
        let resolution = self.resolver.resolve(class, declared);
        let related = resolution.as_ref().ok().and_then(|resolution| resolution.related);
        let related_model = related.map(|related| self.ids[related].clone());
        let related_table = related.and_then(|related| self.resolver.places.all[related].table());
        let mut details = details(declared, || {
            let (class, inflector) = (&self.resolver.classes.all[declared.class].name, self.resolver.inflector);
            let counted = inflector.pluralize(&inflector.underscore(demodulize(class)));
            format!("{}_count", if declared.kind == Macro::BelongsTo { &counted } else { &declared.name })
        });
        if let Err(why) = &resolution {
            let subject = if table.is_some() { Subject::relationship(&id) } else { Subject::model(&self.ids[class]) };
            let unresolved = Diagnostic::extraction(
                DiagnosticKind::UnresolvedRelationship,
                subject,
                format!("{id} is not resolved: {why}."),
            );
            self.diagnostics.push(unresolved.certainty(Certainty::Likely).at(declared.source.clone()));
            self.short[1] = true;
        }
        let Some(table) = table else {
            if let Ok(Shape::Keys { foreign_key, primary_key, .. }) = resolution.map(|resolution| resolution.shape) {
                (details.foreign_key, details.primary_key) = (foreign_key, primary_key);
            }
            let (name, source, r#type) = (declared.name.clone(), declared.source.clone(), declared.kind.to_string());
            return Some(rails::Association {
                details,
                name,
                related_model,
                related_table: related_table.map(|t| t.id.clone()),
                source,
                r#type,
            });
        };
        let usual = match declared.kind {
            Macro::BelongsTo => Cardinality::ManyToOne,
            Macro::HasOne => Cardinality::OneToOne,
            Macro::HasMany => Cardinality::OneToMany,
            Macro::HasAndBelongsToMany => Cardinality::ManyToMany,
        };
        let mut relationship = Relationship {
            cardinality: resolution.as_ref().map_or(usual, |resolution| resolution.cardinality),
            collection: declared.kind.is_collection(),
            constraints: declared.scope.iter().map(|scope| crate::text::one_line(scope)).collect(),
            extensions: details.into(),
            id,
            inverse: related.and_then(|related| self.inverse(class, declared, related)),
            join: None,
            keys: None,
            model: self.ids[class].clone(),
            name: declared.name.clone(),
            note: declared.conditional.then(|| "Declared under a condition that is decided at run time.".into()),
            pivot: None,
            polymorphic: None,
            read_only: false,
            related_model,
            related_table: related_table.map(|table| table.id.clone()),
            source: declared.source.clone(),
            table: table.id.clone(),
            through: None,
            r#type: declared.kind.to_string(),
        };
        if let Ok(resolution) = resolution {
            self.join(&mut relationship, resolution.shape, [Some(class), related]);
        }
        self.relationships.push(relationship);
        None
    }

    /// The id under which the inverse is listed: on the related model, or on the first of its parents to have it.
    fn inverse(&self, class: usize, declared: &Declared, related: usize) -> Option<RelationshipId> {
        let inverse = self.resolver.inverse(class, declared, related)?;
        let has_it = |class: &usize| {
            self.resolver.classes.association(*class, &inverse.name).is_some_and(|found| std::ptr::eq(found, inverse))
        };
        let holder =
            std::iter::successors(Some(related), |class| self.parent_on_table(*class)).take_while(has_it).last()?;
        self.resolver.places.all[holder].table().map(|_| RelationshipId::new(&self.ids[holder], &inverse.name))
    }

    /// Fills in the columns that it joins on, if the tables have them.
    fn join(&self, relationship: &mut Relationship, shape: Shape, [own, related]: [Option<usize>; 2]) {
        let table = |class: Option<usize>| self.resolver.places.all[class?].table();
        let details = &mut relationship.extensions.rails;
        let mut has = |class: Option<usize>, table: Option<&Table>, columns: &[String]| {
            let Some(table) = table else { return false };
            let is_virtual = |column: &str| class.is_some_and(|class| self.resolver.classes.has_virtual(class, column));
            let absent = columns.iter().filter(|column| table.column(column).is_none() && !is_virtual(column));
            details
                .missing
                .extend(absent.map(|column| Missing { column: Some(column.clone()), table: table.name.clone() }));
            table.has_columns(columns)
        };
        match shape {
            Shape::Keys { foreign_key, primary_key, polymorphic } => {
                let (holder, target) =
                    if relationship.cardinality == Cardinality::ManyToOne { (own, related) } else { (related, own) };
                let held: Vec<String> =
                    foreign_key.iter().chain(polymorphic.as_ref().map(|p| &p.type_column)).cloned().collect();
                let found = [has(holder, table(holder), &held), has(target, table(target), &primary_key)];
                if let (Some(from), Some(to), [true, true]) = (table(holder), table(target), found) {
                    let (from, to) = (Endpoint::new(&from.id, &foreign_key), Endpoint::new(&to.id, &primary_key));
                    relationship.keys = Some(Keys { from, to });
                } else {
                    (details.foreign_key, details.primary_key) = (foreign_key, primary_key);
                }
                relationship.polymorphic = polymorphic.map(Box::new);
            }
            Shape::Pivot { name, table: None, .. } => details.missing.push(Missing { column: None, table: name }),
            Shape::Pivot { table: Some(pivot), sides, .. } => {
                let [(parent_pivot_columns, parent_columns), (related_pivot_columns, related_columns)] = sides;
                if has(None, Some(pivot), &[&parent_pivot_columns[..], &related_pivot_columns].concat()) {
                    let (columns, table) = (Vec::new(), pivot.id.clone());
                    let pivot = Pivot {
                        columns,
                        parent_columns,
                        parent_pivot_columns,
                        related_columns,
                        related_pivot_columns,
                        table,
                    };
                    relationship.pivot = Some(pivot.into());
                }
            }
            Shape::Through { tables, source } => {
                details.source = Some(source);
                // Rails writes only through one `has_many` to a `belongs_to`.
                relationship.read_only = tables.len() > 1 || relationship.cardinality == Cardinality::OneToMany;
                relationship.through = tables.into_iter().map(|table| Some(table?.id.clone())).collect();
            }
        }
    }
}
