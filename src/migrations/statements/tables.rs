//! Dropping and renaming tables.

use super::call::{Call, Made};
use super::indexes;
use crate::app::Version;
use crate::catalog::{Action, Change, CommentTarget, DropOptions, Kind, Mistake, NewName, Object, Reason, Relation};
use crate::dump::statements::{Options, index_name};
use crate::ruby::Value;
use crate::sql::{Dialect, Name};

impl Call<'_> {
    pub(super) fn drop_tables(&self) -> Made {
        let arguments = self.arguments()?;
        let names = arguments.names()?.into_iter().map(|name| self.context.table_name(name)).collect();
        drop_all(names, arguments.options)
    }

    pub(super) fn drop_join_table(&self) -> Made {
        let mut options = self.arguments()?.options;
        drop_all(vec![self.context.join_table([self.name(0)?, self.name(1)?], &mut options)?], options)
    }

    pub(super) fn rename_table(&self) -> Made {
        let (old, new) = (self.table_name()?, self.context.table_name(self.name(1)?));
        if let Some(mistake) = self.context.mistake_in_name(&new.name).filter(|_| self.context.rules >= Version(7, 1)) {
            return Err(self.refuses(mistake));
        }
        let object = Object::new(Kind::Table, old.clone()).into();
        let mut actions = vec![Action::Rename { object, to: NewName::Name(new.name.clone()), if_exists: false }];
        let Some(table) = self.catalog.table(&old) else { return Ok(actions) };
        let new = Name { schema: old.schema, name: new.name };
        if self.dialect() == Dialect::Postgres {
            actions.extend(self.rename_primary_key(table, &new));
        }
        let mut renames = Vec::new();
        for index in indexes::listed(table) {
            let name_on = |table| index_name(table, &index.columns, self.context.rules);
            if index.name == name_on(&table.name) {
                if let Some(mistake) = self.context.mistake_in_name(&name_on(&new)) {
                    return Err(self.refuses(mistake));
                }
                renames.push(self.alteration(Change::RenameIndex { from: index.name, to: name_on(&new) }));
            }
        }
        actions.push(Action::alter(new, renames));
        Ok(actions)
    }

    /// Rails renames a key that has a sequence or a random default, and takes it to have the usual name.
    fn rename_primary_key(&self, table: &Relation, new: &Name) -> Vec<Action> {
        let [key] = table.primary_key() else { return Vec::new() };
        let Some(column) = table.columns.get(key) else { return Vec::new() };
        let is_made_by = |function: &str| column.default.as_ref().is_some_and(|default| default.contains(function));
        let is_numbered = column.auto_increment || column.identity.is_some() || is_made_by("nextval");
        if !is_numbered && !is_made_by("uuid_generate") && !is_made_by("gen_random_uuid") {
            return Vec::new();
        }
        let [from, to] = [&table.name, new].map(|table| with_suffix(&table.name, "_pkey"));
        let of_key = Action::alter(new.clone(), vec![self.alteration(Change::RenameIndex { from, to })]);
        let [from, to] = [&table.name, new].map(|table| with_suffix(&table.name, &format!("_{key}_seq")));
        let sequence = Object {
            table: Some(new.clone()),
            ..Object::new(Kind::Sequence, Name { schema: new.schema.clone(), name: from })
        };
        vec![of_key, Action::Rename { object: sequence.into(), to: NewName::Name(to), if_exists: true }]
    }

    pub(super) fn change_table_comment(&self) -> Made {
        Ok(vec![Action::Comment { target: CommentTarget::Table(self.table_name()?), text: self.new_comment(1)? }])
    }

    pub(super) fn new_comment(&self, position: usize) -> Made<Option<String>> {
        match self.new_value(position) {
            _ if self.dialect() == Dialect::Sqlite => {
                Err(self.refuses(Mistake::Unsupported(self.command.method.clone())))
            }
            Value::Nil => Ok(None),
            text => Ok(Some(text.text().ok_or(Reason::BadValue("comment"))?.into())),
        }
    }
}

fn drop_all(names: Vec<Name>, mut options: Options) -> Made {
    let options = DropOptions {
        if_exists: options.is("if_exists")?,
        cascade: options.take("force").is_some_and(|force| force.text() == Some("cascade")),
        algorithm: None,
        among_others: names.len() > 1,
    };
    Ok(names.into_iter().map(|name| Action::Drop { object: Object::new(Kind::Table, name).into(), options }).collect())
}

/// As much of the table's name as PostgreSQL has room for before a suffix.
fn with_suffix(table: &str, suffix: &str) -> String {
    table.chars().take(63_usize.saturating_sub(suffix.len())).chain(suffix.chars()).collect()
}
