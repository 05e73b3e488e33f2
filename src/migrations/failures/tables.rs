//! Creating, dropping, truncating and renaming tables and views.

use super::failure::{Dependent, Failure, Needed, Place};
use super::scene::{Scene, Verdict};
use crate::catalog::{DropOptions, Existing, Kind, NewName, NewTable, Object, Relation, View};
use crate::migrations::step::Truncation;
use crate::sql::{Dialect, Name, Outputs};

impl Scene<'_> {
    pub(super) fn make_room_for(self, new: &NewTable) -> Verdict {
        self.check_length(Kind::Table, &new.name.name)?;
        let parents =
            new.options.inherits.iter().chain(new.options.partition.as_ref().map(|partition| &partition.parent));
        parents.into_iter().try_for_each(|parent| self.table(parent).map(drop))?;
        self.check_schema(&new.name)?;
        match (self.catalog.table_in_place_of(&new.name), new.existing) {
            (Some(old), Existing::Dropped { cascade }) => self.can_drop(old, cascade),
            (Some(old), _) => self.fails(Failure::duplicate(old.kind(), None, &old.name.to_string())),
            (None, _) => Ok(()),
        }
    }

    /// That a view has the name is no failure by itself. It may have gone with a function or a type, which the catalog does not follow.
    pub(super) fn create_view(self, name: &Name, new: &View) -> Verdict {
        let Some(old) = self.catalog.table_in_place_of(name) else { return Ok(()) };
        match &old.view {
            None => self.fails(Failure::duplicate(Kind::Table, None, &old.name.to_string())),
            Some(view) if self.is_on(Dialect::Postgres) => {
                self.fails_if(lost_column(view, new).map(|column| Failure::ViewLosesColumn(Place::of(old, &column))))
            }
            Some(_) => Ok(()),
        }
    }

    fn check_schema(self, name: &Name) -> Verdict {
        let schema = name.schema.as_ref().filter(|schema| !self.catalog.has_schema(schema));
        self.fails_if(schema.map(|schema| Failure::missing(Kind::Schema, None, schema, [])))
    }

    pub(super) fn drop_relation(self, object: &Object, options: DropOptions) -> Verdict {
        let found = match self.catalog.table(&object.name) {
            Some(found) => found,
            None if options.if_exists => return Ok(()),
            None if object.kind == Kind::Table => return self.table(&object.name).map(drop),
            None => return self.fails(Failure::missing(Kind::View, None, &object.name.to_string(), [])),
        };
        if found.kind() != object.kind {
            let is_refused = !options.if_exists || !self.is_on(Dialect::MySql);
            return self
                .fails_if(is_refused.then(|| Failure::WrongKind { name: found.name.clone(), is: found.kind() }));
        }
        if options.among_others { Ok(()) } else { self.can_drop(found, options.cascade) }
    }

    fn can_drop(self, table: &Relation, cascade: bool) -> Verdict {
        if cascade && self.is_on(Dialect::Postgres) {
            return Ok(());
        }
        let mut keys = self.catalog.keys_to(&table.name).filter(|_| self.guards_foreign_keys());
        let key = keys.find(|(referrer, _)| referrer.name != table.name);
        let key = key.map(|(referrer, key)| Dependent::key(referrer, key));
        let by = key.or_else(|| self.view_needing(table, None));
        self.fails_if(by.map(|by| Failure::Needed { what: Needed::Table(table.name.clone()), by }))
    }

    pub(super) fn truncate(self, truncation: &Truncation) -> Verdict {
        self.fails_if(self.is_on(Dialect::Sqlite).then_some(Failure::NoTruncate))?;
        // A partition or a child is truncated with its parent.
        let is_left = |referrer: &Relation| {
            truncation.tables().all(|table| *table != referrer.name)
                && referrer.options.partition.is_none()
                && referrer.options.inherits.is_empty()
        };
        for name in &truncation.named {
            let Some(table) = self.table(name)? else { continue };
            let mut keys = self.catalog.keys_to(&table.name).filter(|_| self.guards_foreign_keys());
            let by = keys.find(|(referrer, _)| is_left(referrer)).map(|(referrer, key)| Dependent::key(referrer, key));
            self.fails_if(by.map(|by| Failure::Needed { what: Needed::RowsOf(table.name.clone()), by }))?;
        }
        Ok(())
    }

    /// Only PostgreSQL keeps track.
    pub(super) fn view_needing(self, table: &Relation, column: Option<&str>) -> Option<Dependent> {
        let mut views = self.is_on(Dialect::Postgres).then(|| self.catalog.views_needing(table, column))?;
        views.next().cloned().map(Dependent::View)
    }

    pub(super) fn rename_relation(self, object: &Object, to: &NewName, if_exists: bool) -> Verdict {
        let Some(old) = self.catalog.table(&object.name) else {
            // PostgreSQL's `ALTER TABLE` also renames an index or a sequence.
            let may_be_other = self.catalog.table_with_index(&object.name).is_some()
                || object.name.name.ends_with("_seq")
                || object.name.name.ends_with("_pkey");
            return if if_exists || may_be_other || object.kind == Kind::View {
                Ok(())
            } else {
                self.table(&object.name).map(drop)
            };
        };
        let new = match to {
            NewName::Name(name) => Name { schema: old.name.schema.clone(), name: name.clone() },
            NewName::Schema(schema) => Name { schema: Some(schema.clone()), name: old.name.name.clone() },
        };
        self.check_length(Kind::Table, &new.name)?;
        self.check_schema(&new)?;
        let other = self.catalog.table_in_place_of(&new).filter(|other| other.name != old.name || new == old.name);
        self.fails_if(other.map(|other| Failure::duplicate(other.kind(), None, &other.name.to_string())))
    }
}

/// Only where there are fewer, since a list after the view's name may give the columns other names.
fn lost_column(old: &View, new: &View) -> Option<String> {
    let [old, new] = [old, new].map(|view| Outputs::of(&view.query, Dialect::Postgres).filter(|own| !own.has_others));
    let (old, new) = old.zip(new).filter(|(old, new)| new.count < old.count)?;
    old.names.into_iter().find(|name| !new.names.contains(name))
}
