//! Writes a path as Active Record's `joins`, where associations make exactly its joins.

use super::associations::Associations;
use super::declared::Declared;
use super::edges;
use super::graph::Graph;
use super::step::{Ends, Step};
use crate::document::{Model, Relationship};
use crate::text::ruby_symbol;

pub(super) struct Joins<'a> {
    pub graph: &'a Graph<'a>,
    pub associations: &'a Associations<'a>,
    /// The models by which the two ends were named.
    pub named: Ends<Option<&'a Model>>,
}

impl Joins<'_> {
    /// `Story.joins(:tags)`, if that one association is the whole path, and the SQL has all that narrows it.
    pub(super) fn by_one_association(&self, path: &Declared) -> Option<String> {
        let owner = self.associations.model(&path.association.model)?;
        let related = self.associations.related_model(path.association);
        // The SQL has the type of a subclass at its start only if that was named.
        let start = self.named.from.or(Some(owner).filter(|own| !own.is_subclass_on_table()))?;
        let is_its_own =
            self.associations.find(&start.id, &path.association.name).is_some_and(|own| own.id == path.association.id);
        let subclass = self.named.to.filter(|model| model.is_subclass_on_table());
        let ends_there =
            subclass.is_none_or(|wanted| related.is_some_and(|own| self.associations.descends(own, wanted)));
        (!path.is_reversed && is_its_own && ends_there)
            .then(|| format!("{}.joins({})", start.class_name, ruby_symbol(&path.association.name)))
    }

    /// `Order.joins(customer: :country)`.
    pub(super) fn step_by_step(&self, path: &[Step]) -> Option<String> {
        let mut first_model = self.named.from;
        let mut model = self.named.from;
        let mut names = Vec::new();
        let mut rest = path;
        while let Some(&step) = rest.first() {
            let candidates = self.graph.edge(step).relationships.iter();
            let fitting = candidates.filter(|association| self.is_next(association, model, rest));
            let association = fitting.min_by_key(|association| (!association.collection, association.name.len()))?;
            first_model = first_model.or(self.associations.model(&association.model));
            model = Some(self.associations.related_model(association)?);
            names.push(ruby_symbol(&association.name));
            rest = &rest[steps_in(association)..];
        }
        Some(format!("{}.joins({})", first_model?.class_name, nested(&names)?))
    }

    /// Whether an association of `model`, or with none of any base class, makes exactly the first joins of `rest`.
    fn is_next(&self, association: &Relationship, model: Option<&Model>, rest: &[Step]) -> bool {
        let is_last = rest.len() == steps_in(association);
        let wanted_model = self.named.to.filter(|_| is_last);
        !association.rails().conditional
            && self.belongs_to_model(association, model)
            && self.takes_first_steps(association, rest)
            && self.reaches_rows_of(association, wanted_model)
    }

    fn belongs_to_model(&self, association: &Relationship, model: Option<&Model>) -> bool {
        match model {
            Some(model) => {
                self.associations.find(&model.id, &association.name).is_some_and(|nearest| nearest.id == association.id)
            }
            None => self.associations.model(&association.model).is_some_and(|owner| !owner.is_subclass_on_table()),
        }
    }

    /// An association with a scope joins fewer rows than the SQL, unless the step holds that scope too.
    fn takes_first_steps(&self, association: &Relationship, rest: &[Step]) -> bool {
        let filter = edges::filter_of(association, self.graph.scopes);
        if filter.is_none() && !self.graph.keeps_all_rows(association, self.associations) {
            return false;
        }
        match (&association.pivot, rest) {
            (None, [step, ..]) => step.towards == edges::related_end(association) && step.filter == filter,
            (Some(pivot), [down, up, ..]) => {
                let leads_on = self.graph.edge(*up).link.from.columns == pivot.related_pivot_columns
                    && self.graph.edges_of(association).any(|(edge, _)| edge == up.edge);
                !down.is_upward() && up.is_upward() && leads_on && down.filter.or(up.filter).is_none()
            }
            _ => false,
        }
    }

    /// An association to a subclass joins fewer rows than the SQL, unless that subclass is what was asked for.
    fn reaches_rows_of(&self, association: &Relationship, wanted: Option<&Model>) -> bool {
        let Some(related) = self.associations.related_model(association) else { return false };
        match wanted.filter(|wanted| wanted.is_subclass_on_table()) {
            Some(subclass) => related.id == subclass.id,
            None => !related.is_subclass_on_table(),
        }
    }
}

fn steps_in(association: &Relationship) -> usize {
    if association.pivot.is_some() { 2 } else { 1 }
}

/// `:a`, `a: :b`, `a: { b: :c }` and so on, from symbols.
fn nested(symbols: &[String]) -> Option<String> {
    let key = |symbol: &str| symbol.trim_start_matches(':').to_owned();
    Some(match symbols {
        [] => return None,
        [only] => only.clone(),
        [outer, inner] => format!("{}: {inner}", key(outer)),
        [outer, inner @ ..] => format!("{}: {{ {} }}", key(outer), nested(inner)?),
    })
}
