//! An enum's values, and the columns of a type.

use indexmap::IndexSet;

use super::budget::Limit;
use super::operation::{EnumChange, Place};
use super::parts::Kind;
use super::problem::Cause;
use super::state::{Catalog, DefinitionKey, RelationId};
use crate::sql::{Literal, Name, Type};

impl Catalog {
    /// The full name of an enum, a domain or a composite type that a statement refers to.
    pub(super) fn resolve_type(&mut self, name: &Name) -> Result<Name, Limit> {
        self.search(name, Self::has_type)
    }

    pub(crate) fn has_type(&self, name: &Name) -> bool {
        self.enums.contains_key(name)
            || self.definitions.contains_key(&DefinitionKey::new(Kind::Type, name.clone(), None))
    }

    pub(super) fn types_in(&mut self, schema: Option<&String>) -> Result<Vec<Name>, Limit> {
        self.budget.visit(self.enums.len() + self.definitions.len())?;
        let others = self.definitions.keys().filter(|key| key.kind == Kind::Type).map(|key| &key.name);
        Ok(self.enums.keys().chain(others).filter(|name| name.schema.as_ref() == schema).cloned().collect())
    }

    /// Each column that is of a type, or an array of it, with its table.
    pub(super) fn columns_of_type(&mut self, base: &str) -> Result<Vec<(RelationId, String)>, Limit> {
        let mut found = Vec::new();
        for id in self.visit_relations()? {
            self.budget.work(self.relation(id).columns.extent())?;
            let columns = self.relation(id).columns.items().filter(|column| column.r#type.base == base);
            found.extend(columns.map(|column| (id, column.name.clone())));
        }
        self.budget.visit(found.len())?;
        Ok(found)
    }

    pub(super) fn alter_enum(&mut self, name: &Name, change: EnumChange) -> Result<(), Cause> {
        let name = self.resolve_type(name)?;
        let values = &mut self.enums.get_mut(&name).ok_or_else(|| Cause::missing(Kind::Type, &name))?.item;
        match change {
            EnumChange::AddValue { value, if_not_exists: true, .. } if values.contains(&value) => Ok(()),
            EnumChange::AddValue { value: new, .. } | EnumChange::RenameValue { to: new, .. }
                if values.contains(&new) =>
            {
                Err(Cause::duplicate(Kind::EnumValue, &new))
            }
            EnumChange::AddValue { value, place, .. } => {
                let at = match &place {
                    None => values.len(),
                    Some(Place::First) => 0,
                    Some(Place::Before(other)) => position(values, other)?,
                    Some(Place::After(other)) => position(values, other)? + 1,
                };
                self.budget.visit(values.len() - at)?;
                values.shift_insert(at, value);
                Ok(())
            }
            EnumChange::RenameValue { from, to } => {
                let at = position(values, &from)?;
                values.insert(to.clone());
                values.swap_remove_index(at);
                self.rename_defaults(&name, from, to)
            }
        }
    }

    /// A default holds the value itself and not its spelling, so it follows a rename.
    fn rename_defaults(&mut self, r#enum: &Name, from: String, to: String) -> Result<(), Cause> {
        let dialect = self.dialect();
        let (old, new) = (Some(Literal::Text(from)), Literal::Text(to).sql(dialect));
        for (id, name) in self.columns_of_type(&Type::name_text(r#enum))? {
            let default = self.relation(id).columns.get(&name).and_then(|column| column.default.clone());
            let Some(default) = default else { continue };
            self.budget.work(default.len() + new.len())?;
            if Literal::parse(&default, dialect) == old {
                let column = self.relation_mut(id).column_mut(&name)?;
                column.default = Some(new.clone());
                column.spelling = None;
            }
        }
        Ok(())
    }
}

fn position(values: &IndexSet<String>, value: &str) -> Result<usize, Cause> {
    values.get_index_of(value).ok_or_else(|| Cause::missing(Kind::EnumValue, value))
}
