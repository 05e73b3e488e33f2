//! The columns on each side of an association.

use super::resolver::{Resolver, name, names};
use super::unresolved::{Resolved, Unresolved};
use crate::app::Version;
use crate::models::association::{ClassId, Declared, Macro};
use crate::models::places::Found;
use crate::ruby::Value;

impl Resolver<'_> {
    fn unknown(&self, class: ClassId, setting: &'static str) -> Unresolved {
        Unresolved::UnknownSetting { class: self.classes.all[class].name.clone(), setting }
    }

    pub(in crate::models) fn primary_key(&self, class: ClassId) -> Resolved<Vec<String>> {
        let own = &self.classes.all[class];
        let key = match (&own.primary_key, self.places.all[class].found) {
            (Some(set), _) => set.texts().ok_or_else(|| self.unknown(class, "primary key"))?,
            (None, Found::Table(table) | Found::Partition { of: table, .. }) => table.primary_key.clone(),
            // Rails asks the database, and a view has no key even if it has an `id`.
            (None, Found::View(_)) => Vec::new(),
            (None, Found::VirtualTable(_) | Found::Nothing(_)) => vec!["id".into()],
        };
        if key.is_empty() { Err(Unresolved::NoPrimaryKey(own.name.clone())) } else { Ok(key) }
    }

    /// Those that the class declares itself. A subclass derives no key from its parent's.
    fn query_constraints(&self, class: ClassId) -> Resolved<Option<Vec<String>>> {
        let setting = self.classes.all[class].settings.get("query_constraints");
        setting.map(|set| set.sure_value().texts().ok_or_else(|| self.unknown(class, "query_constraints"))).transpose()
    }

    /// The columns that a key of so many columns refers to. One column refers to the `id` in a composite key.
    pub(super) fn referenced(&self, class: ClassId, width: usize) -> Resolved<Vec<String>> {
        let constraints = self.query_constraints(class)?.or(self.query_constraints(self.classes.base(class))?);
        if let Some(constraints) = constraints.filter(|_| width > 1) {
            return Ok(constraints);
        }
        let key = self.primary_key(class)?;
        Ok(if width == 1 && key.iter().any(|column| column == "id") { vec!["id".into()] } else { key })
    }

    /// What an association's foreign key of so many columns refers to in `target`, if it names no `primary_key:`.
    pub(super) fn usual_primary_key(
        &self,
        declared: &Declared,
        target: ClassId,
        width: usize,
    ) -> Resolved<Vec<String>> {
        let belongs = declared.kind == Macro::BelongsTo;
        // Until 8.2, Rails takes the constraints even for one named column, and so joins on the wrong one.
        let is_exempt = belongs
            && !declared.option("foreign_key").is_nil()
            && self.rails.is_none_or(|rails| rails >= Version(8, 2));
        match self.query_constraints(if belongs { target } else { declared.class })? {
            Some(constraints) if !is_exempt => Ok(constraints),
            _ => self.referenced(target, width),
        }
    }

    /// With `related`, the key may come from the `inverse_of` there.
    pub(in crate::models) fn foreign_key(
        &self,
        declared: &Declared,
        related: Option<ClassId>,
    ) -> Resolved<Vec<String>> {
        if let Some(given) = names(declared, "foreign_key")?.or(names(declared, "query_constraints")?) {
            return Ok(given);
        }
        let derived = self.derived_foreign_key(declared, related)?;
        match (&derived[..], self.query_constraints(declared.class)?) {
            ([column], Some(constraints)) if declared.kind != Macro::HasAndBelongsToMany => {
                self.widened(declared.class, column, constraints)
            }
            _ => Ok(derived),
        }
    }

    fn derived_foreign_key(&self, declared: &Declared, related: Option<ClassId>) -> Resolved<Vec<String>> {
        let stem = if declared.kind == Macro::BelongsTo { Some(declared.name.clone()) } else { name(declared, "as")? };
        if let Some(stem) = stem {
            return Ok(vec![format!("{stem}_id")]);
        }
        if let Some(inverse) = related.and_then(|related| self.inverse_with_key(declared, related)) {
            return self.foreign_key(inverse, None);
        }
        let model_name = self.classes.all[declared.class].names.model.as_ref();
        Ok(vec![self.inflector.foreign_key(model_name.ok_or_else(|| self.unknown(declared.class, "model_name"))?)])
    }

    /// Since Rails 7.1, an association with no key of its own takes its inverse's.
    fn inverse_with_key(&self, declared: &Declared, related: ClassId) -> Option<&Declared> {
        let inverse = self.classes.association(related, declared.option("inverse_of").text()?)?;
        let has_key = *inverse.option("through") == Value::Nil && inverse.kind != Macro::HasAndBelongsToMany;
        (has_key && self.rails.is_none_or(|rails| rails >= Version(7, 1))).then_some(inverse)
    }

    /// The class's `query_constraints`, with the foreign key in the place of its primary key.
    fn widened(&self, class: ClassId, foreign_key: &str, constraints: Vec<String>) -> Resolved<Vec<String>> {
        let primary_key = self.primary_key(class)?;
        let position = constraints.iter().position(|column| primary_key == [&**column]);
        let mut widened = constraints;
        match position.filter(|_| widened.len() == 2) {
            Some(_) if widened.iter().any(|column| column == foreign_key) => widened = vec![foreign_key.into()],
            Some(position) => widened[position] = foreign_key.into(),
            None => return Err(Unresolved::UnusableQueryConstraints(self.classes.all[class].name.clone())),
        }
        Ok(widened)
    }
}
