//! Enums, schemas and extensions.

use indexmap::IndexSet;
use itertools::Itertools;

use super::failure::{Dependent, Failure, Needed, Place};
use super::scene::{Scene, Verdict};
use super::types::extension_of;
use crate::catalog::{self, DropOptions, EnumChange, Index, Kind, NewName, Object};
use crate::sql::{self, Dialect, Name, Type};

/// Those of uuid-ossp that serve as a default.
const UUID_FUNCTIONS: [&str; 3] = ["uuid_generate_v1", "uuid_generate_v1mc", "uuid_generate_v4"];

/// An operator class of pg_trgm.
fn trigram_class(index: &Index) -> Option<&String> {
    index.parts.iter().filter_map(|part| part.opclass.as_ref()).find(|class| class.ends_with("_trgm_ops"))
}

impl Scene<'_> {
    fn has_type(self, name: &Name) -> bool {
        self.catalog.enum_values(name).is_some() || self.catalog.has_definition(Kind::Type, name)
    }

    fn no_enum(self, name: &Name) -> Failure {
        Failure::missing(Kind::Type, None, &name.to_string(), self.catalog.enum_names().map(|other| &*other.name))
    }

    pub(super) fn create_enum(self, name: &Name, values: &[String]) -> Verdict {
        self.fails_if(self.has_type(name).then(|| Failure::duplicate(Kind::Type, None, &name.to_string())))?;
        // Each table has a type of its name.
        self.fails_if(
            self.catalog.table_in_place_of(name).map(|_| Failure::duplicate(Kind::Table, None, &name.to_string())),
        )?;
        self.fails_if(
            values.iter().duplicates().next().map(|value| Failure::duplicate(Kind::EnumValue, Some(name), value)),
        )
    }

    pub(super) fn alter_enum(self, name: &Name, change: &EnumChange) -> Verdict {
        let Some(values) = self.catalog.enum_values(name) else { return self.fails(self.no_enum(name)) };
        let (old, new) = match change {
            EnumChange::AddValue { value, if_not_exists: true, .. } if values.contains(value) => return Ok(()),
            EnumChange::AddValue {
                value,
                place: Some(catalog::Place::Before(other) | catalog::Place::After(other)),
                ..
            } => (Some(other), value),
            EnumChange::AddValue { value, .. } => (None, value),
            EnumChange::RenameValue { from, to } => (Some(from), to),
        };
        self.fails_if(old.filter(|old| !values.contains(*old)).map(|old| no_value(name, old, values)))?;
        self.fails_if(values.contains(new).then(|| Failure::duplicate(Kind::EnumValue, Some(name), new)))
    }

    pub(super) fn drop_other(self, object: &Object, options: DropOptions) -> Verdict {
        let name = &object.name;
        match object.kind {
            // `schema.rb` has no other types than enums.
            Kind::Type if !self.has_type(name) => self.fails_if((!options.if_exists).then(|| self.no_enum(name))),
            Kind::Type if !options.cascade => {
                let base = Type::name_text(name);
                let by = self.column_of_type(|other| other == base);
                self.fails_if(by.map(|by| Failure::Needed { what: Needed::Enum(name.clone()), by }))
            }
            Kind::Extension if !options.cascade && self.catalog.extensions().contains(&&*name.name) => {
                let by = self.user_of_extension(&name.name);
                self.fails_if(by.map(|by| Failure::Needed { what: Needed::Extension(name.name.clone()), by }))
            }
            Kind::Function if !options.cascade && !options.among_others => self.drop_function(object),
            Kind::Schema if !options.if_exists => self.has_schema(&name.name),
            _ => Ok(()),
        }
    }

    pub(super) fn check_operator_classes(self, index: &Index) -> Verdict {
        trigram_class(index).map_or(Ok(()), |class| self.check_is_enabled("pg_trgm", class))
    }

    /// Of a default.
    pub(super) fn check_functions_exist(self, sql: &str) -> Verdict {
        let mut called = sql::functions_called(sql, Dialect::Postgres).into_iter();
        let is_not_own = |function: &Name| self.catalog.definitions_named(Kind::Function, function).is_empty();
        let needed = called.find(|function| UUID_FUNCTIONS.contains(&&*function.name) && is_not_own(function));
        needed.map_or(Ok(()), |function| self.check_is_enabled("uuid-ossp", &function.name))
    }

    /// What is in use is there, whatever the dump lists.
    fn check_is_enabled(self, extension: &'static str, name: &str) -> Verdict {
        let is_missing = self.is_on(Dialect::Postgres)
            && self.catalog.extensions().all(|known| known != extension)
            && self.user_of_extension(extension).is_none();
        self.fails_if(is_missing.then(|| Failure::NotEnabled { name: name.into(), extension }))
    }

    fn user_of_extension(self, extension: &str) -> Option<Dependent> {
        match extension {
            "pg_trgm" => self.index_with(|index| trigram_class(index).is_some()),
            "uuid-ossp" => self.caller(|function| UUID_FUNCTIONS.contains(&&*function.name)),
            _ => self.column_of_type(|base| extension_of(base) == Some(extension)),
        }
    }

    fn has_schema(self, name: &str) -> Verdict {
        self.fails_if((!self.catalog.has_schema(name)).then(|| Failure::missing(Kind::Schema, None, name, [])))
    }

    pub(super) fn column_of_type(self, is_it: impl Fn(&str) -> bool) -> Option<Dependent> {
        self.catalog.relations().find_map(|table| {
            let column = table.columns.items().find(|column| is_it(&column.r#type.base))?;
            Some(Dependent::Column(Place::of(table, &column.name)))
        })
    }

    pub(super) fn rename_other(self, object: &Object, to: &NewName) -> Verdict {
        let name = &object.name;
        match (object.kind, to) {
            (Kind::Type, _) if !self.has_type(name) => self.fails(self.no_enum(name)),
            (Kind::Type, NewName::Name(to)) => {
                self.create_enum(&Name { schema: name.schema.clone(), name: to.clone() }, &[])
            }
            (Kind::Schema, NewName::Name(to)) => {
                self.has_schema(&name.name)?;
                self.fails_if(self.catalog.has_schema(to).then(|| Failure::duplicate(Kind::Schema, None, to)))
            }
            _ => Ok(()),
        }
    }
}

fn no_value(r#enum: &Name, value: &str, values: &IndexSet<String>) -> Failure {
    Failure::missing(Kind::EnumValue, Some(r#enum), value, values.iter().map(String::as_str))
}
