//! Indexes, foreign keys and constraints.

use itertools::Itertools;

use super::failure::{Dependent, Failure, Needed, Place, Sought};
use super::scene::{Scene, Verdict};
use crate::app::Version;
use crate::catalog::{
    Catalog, Column, Constraint, DropOptions, ForeignKey, Index, KeyPart, Kind, NewName, Object, Relation, Rule,
};
use crate::dump::statements::Context;
use crate::sql::{Dialect, Expression, Name, Type};
use crate::text::is_word_char;

/// The start of the words that stand in an expression as a column does, and are none.
const NOT_COLUMNS: [&str; 7] = ["current_", "localtime", "session_user", "system_user", "user", "tableoid", "rowid"];
const PLAIN_TYPES: [&str; 6] = ["character varying", "text", "integer", "bigint", "date", "uuid"];
const MYSQL_INDEX_BYTES: u64 = 3072;

/// MySQL refuses to drop the last index that a foreign key can use. This holds only for a statement that does no more.
pub(in crate::migrations) fn of_dropping_mysql_index(
    context: &Context,
    catalog: &Catalog,
    table: &Relation,
    name: &str,
) -> Option<Failure> {
    let scene = Scene::new(context, catalog);
    let index = table.indexes.get(name).filter(|_| scene.is_on(Dialect::MySql) && scene.guards_foreign_keys())?;
    let own = table.foreign_keys().map(|(_, key)| (table, key, &key.columns[..]));
    let to_it = catalog.keys_to(&table.name).map(|(referrer, key)| (referrer, key, key.targets(table)));
    let (referrer, key, _) =
        own.chain(to_it).find(|(_, _, columns)| index.serves_key(columns) && table.indexes_serving(columns) == 1)?;
    Some(needed_index(table, name, Dependent::key(referrer, key)))
}

/// For a column of an SQLite table that a rename leaves without its key.
pub(in crate::migrations) fn of_losing_primary_key(
    catalog: &Catalog,
    table: &Relation,
    column: &str,
) -> Option<Failure> {
    let (referrer, key) = catalog.keys_to(&table.name).find(|(_, key)| key.targets(table) == [column])?;
    Some(Failure::Needed { what: Needed::NameOf(Place::of(table, column)), by: Dependent::key(referrer, key) })
}

fn needed_index(table: &Relation, name: &str, by: Dependent) -> Failure {
    Failure::Needed { what: Needed::Index { table: table.name.clone(), name: name.into() }, by }
}

/// The sets of columns that PostgreSQL lets a foreign key refer to.
fn unique_sets(table: &Relation) -> impl Iterator<Item = Vec<String>> {
    let whole = table.indexes.items().filter(|index| index.unique && index.predicate.is_none()).map(Index::columns);
    whole.chain(table.constraints.items().filter_map(Constraint::unique_columns))
}

fn is_same_set(one: &[String], other: &[String]) -> bool {
    one.len() == other.len() && one.iter().sorted().eq(other.iter().sorted())
}

impl Scene<'_> {
    /// The table that has an index of a name. Only MySQL lets two tables use the same.
    fn holder_of_name(self, table: &Relation, name: &str) -> Option<Name> {
        if table.indexes.get(name).is_some() {
            return Some(table.name.clone());
        }
        let in_schema = Name { schema: table.name.schema.clone(), name: name.into() };
        let other = self.catalog.table_with_index(&in_schema).filter(|other| other.name.schema == table.name.schema);
        // The table of that name in the catalog may be one that `force:` drops.
        let is_own = |other: &&Relation| other.name == table.name && self.is_new(table);
        other.filter(|other| !self.is_on(Dialect::MySql) && !is_own(other)).map(|other| other.name.clone())
    }

    fn check_index_name(self, table: &Relation, name: &str) -> Verdict {
        self.check_length(Kind::Index, name)?;
        match self.holder_of_name(table, name) {
            Some(holder) if holder == table.name => self.fails(Failure::duplicate(Kind::Index, Some(&holder), name)),
            Some(holder) => self.fails(Failure::NameTaken { name: name.into(), holder }),
            None => Ok(()),
        }
    }

    pub(super) fn add_index(self, table: &Relation, index: &Index) -> Verdict {
        index.name.iter().try_for_each(|name| self.check_index_name(table, name))?;
        // Before its strict mode, which came with Rails 7.1, SQLite takes a quoted name that is no column for a string.
        let checks_columns = !self.is_on(Dialect::Sqlite) || self.context.running >= Version(7, 1);
        for part in &index.parts {
            if part.is_expression {
                self.check_expression(table, &part.text)?;
            } else if checks_columns && let Some(column) = self.column(table, &part.text)? {
                self.check_index_takes(table, index, &column.name, &column.r#type)?;
                let is_json = self.is_on(Dialect::Postgres) && column.r#type.text() == "json" && part.opclass.is_none();
                self.fails_if(is_json.then(|| Failure::IndexOnJson(Place::of(table, &column.name))))?;
                if part.opclass.is_none() {
                    self.check_method_takes(table, index, column)?;
                }
            }
        }
        index.included.iter().try_for_each(|name| self.column(table, name).map(drop))?;
        self.check_index_is_immutable(index)?;
        self.check_operator_classes(index)?;
        self.check_index_bytes(table, index)?;
        if index.unique {
            self.check_has_partition_key(table, &index.columns())?;
        }
        index.predicate.iter().try_for_each(|sql| self.check_expression(table, sql))
    }

    /// GIN and GiST take a plain value only with an extension.
    fn check_method_takes(self, table: &Relation, index: &Index, column: &Column) -> Verdict {
        let extension = match index.method.as_deref() {
            Some("gin") => "btree_gin",
            Some("gist") => "btree_gist",
            _ => return Ok(()),
        };
        let is_plain = column.r#type.dimensions == 0 && PLAIN_TYPES.contains(&&*column.r#type.base);
        let is_refused = self.is_on(Dialect::Postgres) && is_plain && !self.catalog.extensions().contains(&extension);
        self.fails_if(
            is_refused.then(|| Failure::NoOperatorClass { column: Place::of(table, &column.name), extension }),
        )
    }

    /// MariaDB shortens the only column of an index by itself, and hashes a unique one.
    pub(super) fn check_index_takes(self, table: &Relation, index: &Index, column: &str, r#type: &Type) -> Verdict {
        if !self.is_on(Dialect::MySql) || !r#type.is_large() {
            return Ok(());
        }
        let is_whole = index.method.as_deref() != Some("fulltext")
            && index.parts.iter().any(|part| part.text == column && part.length.is_none());
        let is_refused =
            self.is_mysql_itself() || (index.parts.len() > 1 && !index.unique && !r#type.base.starts_with("tiny"));
        self.fails_if((is_whole && is_refused).then(|| Failure::IndexWithoutLength(Place::of(table, column))))
    }

    /// MariaDB gets round the limit as it does for a `text`.
    fn check_index_bytes(self, table: &Relation, index: &Index) -> Verdict {
        let bytes_of = |part: &KeyPart| {
            let column = table.columns.get(&part.text)?;
            let characters = part.length.map(u64::from).or_else(|| self.string_length(column))?;
            let charset = table.charset_of(column).filter(|_| column.r#type.has_charset())?;
            Some(characters * charset.most_bytes_for(charset))
        };
        let is_too_long = self.is_on(Dialect::MySql)
            && matches!(index.method.as_deref(), None | Some("btree"))
            && index.parts.iter().filter_map(bytes_of).sum::<u64>() > MYSQL_INDEX_BYTES;
        let is_refused = is_too_long && ((index.parts.len() > 1 && !index.unique) || self.is_mysql_itself());
        self.fails_if(is_refused.then(|| Failure::IndexTooLong { table: table.name.clone(), columns: index.columns() }))
    }

    /// Elsewhere than on PostgreSQL, too many words look like columns for any but a misspelt one to be sure.
    fn check_expression(self, table: &Relation, sql: &str) -> Verdict {
        let has_other_names =
            sql.contains("=>") || sql.contains(":=") || (self.is_on(Dialect::Sqlite) && sql.contains('"'));
        let parsed =
            (table.lists_columns() && !has_other_names).then(|| Expression::parse(sql, self.context.dialect()));
        for name in parsed.flatten().iter().flat_map(Expression::columns) {
            let is_other = name == table.name.name
                || !name.chars().all(is_word_char)
                || NOT_COLUMNS.iter().any(|start| name.starts_with(start) && !name.ends_with("_id"));
            if !is_other && table.columns.get(&name).is_none() {
                let failure = Failure::no_column(table, &name);
                let is_misspelt = matches!(failure, Failure::Missing { meant: Some(_), .. }) && name.len() > 4;
                self.fails_if((self.is_on(Dialect::Postgres) || is_misspelt).then_some(failure))?;
            }
        }
        Ok(())
    }

    pub(super) fn has_index(self, table: &Relation, name: &str) -> Verdict {
        let is_there = table.indexes.get(name).is_some() || table.constraint(name).is_some_and(Constraint::has_index);
        self.fails_if((!is_there).then(|| Failure::no_index(table, name)))
    }

    pub(super) fn drop_index(self, table: &Relation, name: &str, cascade: bool) -> Verdict {
        self.has_index(table, name)?;
        match table.indexes.get(name) {
            _ if !self.is_on(Dialect::Postgres) => Ok(()),
            Some(index) if index.unique && index.predicate.is_none() && !cascade => {
                self.check_key_is_spare(table, name, &index.columns())
            }
            Some(_) => Ok(()),
            None => self.fails_if(
                table.constraint(name).map(|_| needed_index(table, name, Dependent::Constraint(name.into()))),
            ),
        }
    }

    /// On PostgreSQL, a foreign key depends on the unique index of what it refers to. Of two, we cannot say on which.
    fn check_key_is_spare(self, table: &Relation, name: &str, columns: &[String]) -> Verdict {
        let is_only = unique_sets(table).filter(|set| is_same_set(set, columns)).count() == 1;
        let mut keys = self.catalog.keys_to(&table.name);
        let key = keys.find(|(_, key)| is_only && is_same_set(key.targets(table), columns));
        self.fails_if(key.map(|(referrer, key)| needed_index(table, name, Dependent::key(referrer, key))))
    }

    pub(super) fn rename_index(self, table: &Relation, from: &str, to: &str) -> Verdict {
        self.has_index(table, from)?;
        if self.is_on(Dialect::MySql) && from.eq_ignore_ascii_case(to) {
            Ok(())
        } else {
            self.check_index_name(table, to)
        }
    }

    /// Of SQL that may name an index without its table.
    fn owner_of_index<'s>(&'s self, index: &Object, if_exists: bool) -> Result<Option<&'s Relation>, Box<Failure>> {
        let owner = match &index.table {
            Some(table) => self.table(table)?,
            None => self.catalog.table_with_index(&index.name),
        };
        if owner.is_none() && index.table.is_none() && !if_exists {
            let others = self
                .catalog
                .relations()
                .flat_map(|table| table.indexes.items().filter_map(|index| index.name.as_deref()));
            self.fails(Failure::missing(Kind::Index, None, &index.name.name, others))?;
        }
        Ok(owner.filter(|owner| !if_exists || index.table.is_none() || owner.indexes.get(&index.name.name).is_some()))
    }

    pub(super) fn drop_index_by_name(self, index: &Object, options: DropOptions) -> Verdict {
        let Some(table) = self.owner_of_index(index, options.if_exists)? else { return Ok(()) };
        self.drop_index(table, &index.name.name, options.cascade)?;
        self.check_algorithm(table, options.algorithm)?;
        self.fails_if(of_dropping_mysql_index(self.context, self.catalog, table, &index.name.name))
    }

    pub(super) fn rename_index_by_name(self, index: &Object, to: &NewName, if_exists: bool) -> Verdict {
        match (self.owner_of_index(index, if_exists)?, to) {
            (Some(table), NewName::Name(to)) => self.rename_index(table, &index.name.name, to),
            _ => Ok(()),
        }
    }

    pub(super) fn add_constraint(self, table: &Relation, constraint: &Constraint) -> Verdict {
        self.check_constraint_name(table, constraint)?;
        self.check_is_validated(table, constraint)?;
        match &constraint.rule {
            Rule::PrimaryKey(columns) => {
                self.fails_if(
                    (!table.primary_key().is_empty()).then(|| Failure::SecondPrimaryKey(table.name.clone())),
                )?;
                columns.iter().try_for_each(|name| self.column(table, name).map(drop))?;
                self.check_has_partition_key(table, columns)
            }
            Rule::Unique(index) => {
                self.add_index(table, index)?;
                self.check_has_partition_key(table, &index.columns())
            }
            Rule::ForeignKey(key) => self.add_foreign_key(table, key),
            Rule::Check { expression, .. } => self.check_expression(table, expression),
            Rule::Exclusion(_) => Ok(()),
        }
    }

    /// SQLite takes two of one name.
    fn check_constraint_name(self, table: &Relation, constraint: &Constraint) -> Verdict {
        let Some(name) = constraint.name.as_ref().filter(|_| !self.is_on(Dialect::Sqlite)) else { return Ok(()) };
        self.check_length(Kind::Constraint, name)?;
        if let Some(other) = table.constraint(name) {
            return self.fails(match (&other.rule, &constraint.rule) {
                (Rule::ForeignKey(other), Rule::ForeignKey(key)) if other.columns == key.columns => {
                    Failure::SecondForeignKey { table: table.name.clone(), columns: key.columns.clone() }
                }
                _ => Failure::duplicate(Kind::Constraint, Some(&table.name), name),
            });
        }
        if constraint.has_index() { self.check_index_name(table, name) } else { Ok(()) }
    }

    pub(super) fn adopt_index(self, table: &Relation, index: &str, constraint: &Constraint) -> Verdict {
        self.has_index(table, index)?;
        let is_second = matches!(constraint.rule, Rule::PrimaryKey(_)) && !table.primary_key().is_empty();
        self.fails_if(is_second.then(|| Failure::SecondPrimaryKey(table.name.clone())))?;
        let is_unfit = |found: &&Index| !found.unique || found.predicate.is_some() || found.has_expression();
        self.fails_if(
            table
                .indexes
                .get(index)
                .filter(is_unfit)
                .map(|_| Failure::IndexIsNoKey { table: table.name.clone(), name: index.into() }),
        )?;
        if constraint.name.as_deref() == Some(index) { Ok(()) } else { self.check_constraint_name(table, constraint) }
    }

    fn add_foreign_key(self, table: &Relation, key: &ForeignKey) -> Verdict {
        let columns: Vec<_> = key.columns.iter().map(|name| self.column(table, name)).try_collect()?;
        // SQLite looks at a key only when rows are written, as they are when Rails copies a table to add one.
        let is_copied = self.is_on(Dialect::Sqlite) && self.context.running >= Version(6, 0) && !self.is_new(table);
        if !self.guards_foreign_keys() && !is_copied {
            return Ok(());
        }
        let is_to_itself = self.catalog.full_name(&key.table) == table.name;
        let Some(target) = (if is_to_itself { Some(table) } else { self.table(&key.table)? }) else { return Ok(()) };
        let targets = key.targets(target);
        for (column, name) in columns.into_iter().zip(targets) {
            let (Some(column), Some(other)) = (column, self.column(target, name)?) else { continue };
            let place = Place::of(table, &column.name);
            if self.refuses_key(&column.r#type, &other.r#type) {
                let (r#type, target_type) = (column.r#type.text(), other.r#type.text());
                self.fails(Failure::KeyTypes { column: place, r#type, target: Place::of(target, name), target_type })?;
            } else if self.is_on(Dialect::MySql) && column.not_null && key.nullifies() {
                self.fails(Failure::KeyNullifiesRequired(place))?;
            }
        }
        let is_served = if self.is_on(Dialect::MySql) {
            target.indexes_serving(targets) > 0
        } else {
            unique_sets(target).any(|set| is_same_set(&set, targets))
        };
        self.fails_if((!is_served && target.lists_columns()).then(|| Failure::KeyTargetNotUnique {
            table: table.name.clone(),
            target: target.name.clone(),
            columns: targets.into(),
        }))
    }

    pub(super) fn has_constraint(self, table: &Relation, name: &str) -> Verdict {
        // On MySQL, and in an older `schema.rb`, a unique constraint is only an index.
        let is_there =
            table.constraint(name).is_some() || (self.is_on(Dialect::MySql) && table.indexes.get(name).is_some());
        self.fails_if((!is_there).then(|| Failure::no_constraint(table, "constraint", Sought::Named(name.into()))))
    }

    pub(super) fn drop_constraint(self, table: &Relation, name: &str, cascade: bool) -> Verdict {
        self.has_constraint(table, name)?;
        let columns = table
            .constraint(name)
            .and_then(Constraint::unique_columns)
            .filter(|_| self.is_on(Dialect::Postgres) && !cascade);
        columns.map_or(Ok(()), |columns| self.check_key_is_spare(table, name, &columns))
    }
}
