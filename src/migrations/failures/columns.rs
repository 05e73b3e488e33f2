//! Adding, dropping, renaming and changing columns.

use super::failure::{Dependent, Failure, Needed, Place};
use super::scene::{Scene, Verdict};
use crate::catalog::{self, Column, ForeignKey, Kind, Relation, Rule};
use crate::sql::{self, Dialect, Engine, Literal, Type};

const MYSQL_ROW_BYTES: u64 = 65_535;

impl Scene<'_> {
    pub(super) fn add_column(self, table: &Relation, column: &Column, place: Option<&catalog::Place>) -> Verdict {
        self.check_new_name(table, &column.name)?;
        self.check_definition(table, column, place)
    }

    fn check_new_name(self, table: &Relation, name: &str) -> Verdict {
        self.check_length(Kind::Column, name)?;
        self.fails_if(table.columns.get(name).map(|_| Failure::duplicate(Kind::Column, Some(&table.name), name)))
    }

    fn check_definition(self, table: &Relation, column: &Column, place: Option<&catalog::Place>) -> Verdict {
        if let Some(catalog::Place::After(other)) = place {
            self.column(table, other)?;
        }
        let is_enum = column.spelling.as_ref().is_some_and(|spelling| spelling.enum_type.is_some());
        self.check_type(Place::of(table, &column.name), &column.r#type, is_enum)?;
        column
            .generated
            .iter()
            .filter(|how| how.stored)
            .try_for_each(|how| self.check_is_immutable(&how.expression))?;
        self.check_string_length(table, column)?;
        self.check_default(table, column, column.default.as_deref())
    }

    /// The limit of MySQL's `varchar`, in characters.
    pub(super) fn string_length(self, column: &Column) -> Option<u64> {
        let is_string = self.is_on(Dialect::MySql) && column.r#type.base == "varchar";
        column.r#type.arguments.as_ref().filter(|_| is_string)?.parse().ok()
    }

    fn check_string_length(self, table: &Relation, column: &Column) -> Verdict {
        let bytes = table.charset_of(column).map_or(1, |charset| charset.most_bytes_for(charset));
        let most = MYSQL_ROW_BYTES / bytes;
        let is_too_long = self.string_length(column).is_some_and(|length| length > most);
        self.fails_if(is_too_long.then(|| Failure::StringTooLong { column: Place::of(table, &column.name), most }))
    }

    fn check_default(self, table: &Relation, column: &Column, sql: Option<&str>) -> Verdict {
        let r#type = &column.r#type;
        let Some(sql) = sql.filter(|_| r#type.dimensions == 0) else { return Ok(()) };
        self.check_functions_exist(sql)?;
        if (r#type.is_large() || r#type.base == "json") && sql.starts_with('\'') && self.is_mysql_itself() {
            return self.fails(Failure::LiteralDefault(Place::of(table, &column.name)));
        }
        if let Some(length) = self.string_length(column)
            && let Some(Literal::Text(value)) = Literal::parse(sql, Dialect::MySql)
            && value.trim_end_matches(' ').chars().count() as u64 > length
        {
            return self.fails(Failure::DefaultTooLong(Place::of(table, &column.name)));
        }
        let name = self.context.name(&r#type.base);
        let Some(values) = self.catalog.enum_values(&name) else { return Ok(()) };
        match Literal::parse(sql, Dialect::Postgres) {
            Some(Literal::Text(value)) if !values.contains(&value) => {
                self.fails(Failure::missing(Kind::EnumValue, Some(&name), &value, values.iter().map(String::as_str)))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn replace_column(
        self,
        table: &Relation,
        name: &str,
        new: &Column,
        place: Option<&catalog::Place>,
    ) -> Verdict {
        let Some(old) = self.column(table, name)? else { return Ok(()) };
        if !new.name.eq_ignore_ascii_case(name) {
            self.check_new_name(table, &new.name)?;
        }
        self.check_definition(table, new, place)?;
        if !old.r#type.is_large() {
            table.indexes.items().try_for_each(|index| self.check_index_takes(table, index, &old.name, &new.r#type))?;
        }
        if new.not_null && !old.not_null && self.is_on(Dialect::MySql) {
            let is_nullified = table.foreign_keys().any(|(_, key)| key.nullifies() && key.columns.contains(&old.name));
            self.fails_if(
                (is_nullified && self.guards_foreign_keys())
                    .then(|| Failure::KeyNullifiesRequired(Place::of(table, name))),
            )?;
        }
        self.check_keys_take(table, old, &new.r#type)
    }

    pub(super) fn rename_column(self, table: &Relation, from: &str, to: &str) -> Verdict {
        self.column(table, from)?;
        // Where case does not matter, a column can be renamed to another case of its name, or to the same.
        let is_own_name = !self.is_on(Dialect::Postgres) && from.eq_ignore_ascii_case(to);
        if is_own_name { Ok(()) } else { self.check_new_name(table, to) }
    }

    pub(super) fn drop_column(self, table: &Relation, name: &str, cascade: bool) -> Verdict {
        let Some(column) = self.column(table, name)?.filter(|_| !cascade) else { return Ok(()) };
        let name = &column.name;
        // PostgreSQL drops a table's own key along, even one to itself.
        let stays = |(referrer, key): &(&Relation, &ForeignKey)| {
            self.is_on(Dialect::MySql) || referrer.name != table.name || !key.columns.contains(name)
        };
        let own_keys = table.foreign_keys().map(|(_, key)| (table, key)).filter(|(_, key)| key.columns.contains(name));
        let keys_to_it = self.catalog.keys_to(&table.name).filter(|(_, key)| key.targets(table).contains(name));
        let key = own_keys.chain(keys_to_it).find(|key| self.guards_foreign_keys() && stays(key));
        let by = key
            .map(|(referrer, key)| Dependent::key(referrer, key))
            .or_else(|| self.view_needing(table, Some(name)))
            .or_else(|| self.generated_from(table, name))
            .or_else(|| self.partitioning_by(table, name))
            .or_else(|| self.wider_unique_index(table, name))
            .or_else(|| self.check_on(table, name));
        self.fails_if(by.map(|by| Failure::Needed { what: Needed::Column(Place::of(table, name)), by }))
    }

    /// SQLite's `DROP COLUMN` takes no index along.
    pub(super) fn check_is_not_indexed(self, table: &Relation, name: &String) -> Verdict {
        let index = table.indexes.items().find(|index| index.columns().contains(name));
        let by = index.and_then(|own| Some(Dependent::Index { table: table.name.clone(), name: own.name.clone()? }));
        self.fails_if(by.map(|by| Failure::Needed { what: Needed::Column(Place::of(table, name)), by }))
    }

    fn generated_from(self, table: &Relation, name: &str) -> Option<Dependent> {
        let uses_it = |column: &&Column| {
            column
                .generated
                .as_ref()
                .is_some_and(|how| sql::names_column(&how.expression, name, self.context.dialect()))
        };
        table.columns.items().find(uses_it).map(|column| Dependent::Column(Place::of(table, &column.name)))
    }

    /// The other databases drop a check along.
    fn check_on(self, table: &Relation, name: &str) -> Option<Dependent> {
        table.constraints.items().filter(|_| self.is_on(Dialect::Sqlite)).find_map(|constraint| {
            match &constraint.rule {
                Rule::Check { expression, .. } if sql::names_column(expression, name, Dialect::Sqlite) => {
                    Some(Dependent::Check(expression.clone()))
                }
                _ => None,
            }
        })
    }

    /// MariaDB does not make such an index stricter by taking a column out of it, as MySQL does.
    fn wider_unique_index(self, table: &Relation, name: &String) -> Option<Dependent> {
        let mut indexes = table.indexes.items().filter(|_| self.context.engine == Some(Engine::MariaDb));
        let index = indexes.find(|index| index.unique && index.parts.len() > 1 && index.columns().contains(name))?;
        index.name.clone().map(Dependent::UniqueIndex)
    }

    pub(super) fn set_type(self, table: &Relation, name: &str, new: &Type, has_using: bool) -> Verdict {
        let Some(old) = self.column(table, name)?.filter(|_| self.is_on(Dialect::Postgres)) else { return Ok(()) };
        let column = Place::of(table, name);
        self.check_type(column.clone(), new, false)?;
        // `USING` is not applied to the default.
        let has_default = old.auto_increment
            || old.default.as_ref().is_some_and(|sql| Literal::parse(sql, Dialect::Postgres) != Some(Literal::Null));
        if self.needs_cast(&old.r#type, new) && (!has_using || has_default) {
            self.fails(Failure::NoCast {
                column: column.clone(),
                from: old.r#type.text(),
                to: new.text(),
                is_default: has_using,
            })?;
        }
        let by = self
            .view_needing(table, Some(name))
            .or_else(|| self.generated_from(table, name))
            .or_else(|| self.partitioning_by(table, name));
        self.fails_if(by.map(|by| Failure::Needed { what: Needed::TypeOf(column), by }))?;
        self.check_keys_take(table, old, new)
    }

    /// Whether the foreign keys from and to a column still hold when it has another type.
    fn check_keys_take(self, table: &Relation, old: &Column, new: &Type) -> Verdict {
        if old.r#type == *new || !self.guards_foreign_keys() {
            return Ok(());
        }
        let needed = |referrer: &Relation, key: &ForeignKey| Failure::Needed {
            what: Needed::TypeOf(Place::of(table, &old.name)),
            by: Dependent::key(referrer, key),
        };
        for (_, key) in table.foreign_keys() {
            let Some(target) = self.catalog.table(&key.table) else { continue };
            let paired = key.columns.iter().zip(key.targets(target)).find(|(own, _)| **own == old.name);
            let other = paired.and_then(|(_, other)| target.columns.get(other));
            self.fails_if(other.filter(|other| self.refuses_key(new, &other.r#type)).map(|_| needed(table, key)))?;
        }
        for (referrer, key) in self.catalog.keys_to(&table.name) {
            let paired = key.columns.iter().zip(key.targets(table)).find(|(_, own)| **own == old.name);
            let other = paired.and_then(|(other, _)| referrer.columns.get(other));
            self.fails_if(other.filter(|other| self.refuses_key(&other.r#type, new)).map(|_| needed(referrer, key)))?;
        }
        Ok(())
    }

    pub(super) fn set_default(self, table: &Relation, name: &str, sql: Option<&str>) -> Verdict {
        self.column(table, name)?.map_or(Ok(()), |column| self.check_default(table, column, sql))
    }

    pub(super) fn set_not_null(self, table: &Relation, name: &str, not_null: bool) -> Verdict {
        self.column(table, name)?;
        let is_refused =
            !not_null && self.is_on(Dialect::Postgres) && table.primary_key().iter().any(|key| key == name);
        self.fails_if(is_refused.then(|| Failure::NullInPrimaryKey(Place::of(table, name))))
    }
}
