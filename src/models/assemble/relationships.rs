//! Writes a resolved association as the contract's relationship, with what that cannot hold beside it.

use super::assembly::Assembly;
use super::details::details;
use super::joins::{End, join};
use crate::document::{
    Certainty, Diagnostic, DiagnosticKind, ModelId, Relationship, RelationshipId, Severity, Subject, Table, rails,
};
use crate::models::association::{ClassId, Declared};
use crate::models::reflection::{Resolution, Shape, Unresolved};

impl<'a> Assembly<'a> {
    /// Adds the relationship. A model without a table can have none, and gets the association back to keep.
    pub(super) fn relate(
        &mut self,
        class: ClassId,
        model: &ModelId,
        declared: &Declared,
    ) -> Option<rails::Association> {
        let (id, table) = (RelationshipId::new(model, &declared.name), self.resolver.places.all[class].table());
        let subject = || if table.is_some() { Subject::relationship(&id) } else { Subject::model(model) };
        let resolution = self.resolver.resolve(class, declared);
        let resolution = resolution.inspect_err(|why| self.report_unresolved(subject(), &id, declared, why)).ok();
        let related = resolution.as_ref().and_then(|resolution| resolution.related);
        if let Some(related) = related.filter(|related| self.ids[*related].is_none()) {
            self.note_abstract_target(subject(), &id, declared, related);
        }
        let Some(table) = table else { return Some(self.association(declared, resolution)) };
        let mut relationship = self.relationship(class, model, table, declared, resolution.as_ref());
        if let Some(resolution) = resolution {
            let end = |class: Option<ClassId>| End { class, table: self.table_of(class) };
            join(&mut relationship, resolution.shape, end(Some(class)), end(related), self.resolver.classes);
        }
        self.relationships.push(relationship);
        None
    }

    fn table_of(&self, class: Option<ClassId>) -> Option<&'a Table> {
        self.resolver.places.all[class?].table()
    }

    fn report_unresolved(&mut self, subject: Subject, id: &RelationshipId, declared: &Declared, why: &Unresolved) {
        let message = format!("{id} is not resolved: {why}.");
        let unresolved = Diagnostic::extraction(DiagnosticKind::UnresolvedRelationship, subject, message);
        self.diagnostics.push(unresolved.certainty(Certainty::Likely).at(declared.source.clone()));
        self.lacks_relationships = true;
    }

    /// The contract wants a reason for a relationship that has no related model.
    fn note_abstract_target(&mut self, subject: Subject, id: &RelationshipId, declared: &Declared, related: ClassId) {
        let message = format!(
            "{id} leads to the table of {}, which is an abstract class.",
            self.resolver.classes.all[related].name
        );
        let note = Diagnostic::extraction(DiagnosticKind::UnresolvedRelationship, subject, message);
        self.diagnostics.push(note.severity(Severity::Info).at(declared.source.clone()));
    }

    fn association(&self, declared: &Declared, resolution: Option<Resolution>) -> rails::Association {
        let related = resolution.as_ref().and_then(|resolution| resolution.related);
        let mut details = details(declared, &self.resolver);
        if let Some(Shape::Keys { foreign_key, primary_key, .. }) = resolution.map(|resolution| resolution.shape) {
            (details.foreign_key, details.primary_key) = (foreign_key, primary_key);
        }
        rails::Association {
            details,
            name: declared.name.clone(),
            related_model: related.and_then(|related| self.ids[related].clone()),
            related_table: self.table_of(related).map(|table| table.id.clone()),
            source: declared.source.clone(),
            r#type: declared.kind.to_string(),
        }
    }

    /// With all but what it joins on.
    fn relationship(
        &self,
        class: ClassId,
        model: &ModelId,
        table: &Table,
        declared: &Declared,
        resolution: Option<&Resolution>,
    ) -> Relationship {
        let related = resolution.and_then(|resolution| resolution.related);
        Relationship {
            cardinality: resolution.map_or(declared.kind.cardinality(), |resolution| resolution.cardinality),
            collection: declared.kind.is_collection(),
            constraints: declared.scope.iter().map(|scope| crate::text::one_line(scope)).collect(),
            extensions: details(declared, &self.resolver).into(),
            id: RelationshipId::new(model, &declared.name),
            inverse: related.and_then(|related| self.inverse(class, declared, related)),
            join: None,
            keys: None,
            model: model.clone(),
            name: declared.name.clone(),
            note: declared.is_conditional.then(|| "Declared under a condition that is decided at run time.".into()),
            pivot: None,
            polymorphic: None,
            read_only: false,
            related_model: related.and_then(|related| self.ids[related].clone()),
            related_table: self.table_of(related).map(|table| table.id.clone()),
            source: declared.source.clone(),
            table: table.id.clone(),
            through: None,
            r#type: declared.kind.to_string(),
        }
    }

    /// The id under which the inverse is listed: on the related model, or on the first of its parents to have it.
    fn inverse(&self, class: ClassId, declared: &Declared, related: ClassId) -> Option<RelationshipId> {
        let inverse = self.resolver.inverse(class, declared, related)?;
        let has_it = |class: &ClassId| {
            self.resolver.classes.association(*class, &inverse.name).is_some_and(|found| found.class == inverse.class)
        };
        let holder =
            std::iter::successors(Some(related), |class| self.parent_on_table(*class)).take_while(has_it).last()?;
        self.table_of(Some(holder))?;
        Some(RelationshipId::new(self.ids[holder].as_ref()?, &inverse.name))
    }
}
