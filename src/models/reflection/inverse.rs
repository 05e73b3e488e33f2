//! The association that leads back.

use super::resolver::Resolver;
use crate::models::association::{ClassId, Declared, Macro};
use crate::ruby::{Value, demodulize};

/// Rails looks for an inverse by itself only between two such associations.
fn is_plain(declared: &Declared) -> bool {
    declared.option("through").is_nil() && declared.option("foreign_key").is_nil() && declared.scope.is_none()
}

impl<'a> Resolver<'a> {
    pub(in crate::models) fn inverse(
        &self,
        owner: ClassId,
        declared: &Declared,
        related: ClassId,
    ) -> Option<&'a Declared> {
        match declared.option("inverse_of") {
            Value::Nil if is_plain(declared) && declared.kind != Macro::HasAndBelongsToMany => {
                self.automatic_inverse(owner, declared, related)
            }
            named => self.classes.association(related, named.text()?),
        }
    }

    /// The one that is named after the declaring class.
    fn automatic_inverse(&self, owner: ClassId, declared: &Declared, related: ClassId) -> Option<&'a Declared> {
        let usual = self.inflector.underscore(demodulize(&self.classes.all[declared.class].name));
        let role = declared.option("as").text();
        let inverse = self.classes.association(related, role.unwrap_or(&usual)).filter(|inverse| is_plain(inverse))?;
        let leads_back =
            self.named_class(inverse).is_ok_and(|class| self.classes.lineage_ids(owner).any(|own| own == class));
        let is_opposite = (inverse.kind == Macro::BelongsTo) != (declared.kind == Macro::BelongsTo);
        (is_opposite && (role.is_some() || leads_back)).then_some(inverse)
    }
}
