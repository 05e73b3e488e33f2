//! Finding, removing and renaming an index.

use itertools::Itertools;

use super::call::{Call, Made, Unmade};
use crate::app::Version;
use crate::catalog::{Action, Algorithm, Alteration, Change, Index, Kind, Mistake, Reason, Relation, Rule};
use crate::dump::statements::{Options, index_name};
use crate::migrations::command::Sender;
use crate::migrations::failures::{self, Failure};
use crate::ruby::Value;
use crate::sql::{Dialect, Name};
use crate::text::{is_word_char, words};

/// An index as Rails' `indexes` has it.
pub(super) struct Listed<'a> {
    pub name: String,
    pub columns: Vec<String>,
    pub parts: &'a Index,
    pub is_unique: bool,
}

/// With those behind PostgreSQL's unique constraints.
pub(super) fn listed(table: &Relation) -> impl Iterator<Item = Listed<'_>> {
    let of_constraints = table.constraints.items().filter_map(|constraint| match &constraint.rule {
        Rule::Unique(index) => Some((table.name_of(constraint), index, true)),
        _ => None,
    });
    let plain = table.indexes.items().filter_map(|index| Some((index.name.clone()?, index, index.unique)));
    plain.chain(of_constraints).map(|(name, parts, is_unique)| Listed {
        name,
        columns: parts.columns(),
        parts,
        is_unique,
    })
}

/// What a call says of the index that it means.
pub(super) struct IndexQuery {
    columns: Option<Vec<String>>,
    /// The columns are one string of SQL.
    is_expression: bool,
    name: Option<String>,
    is_unique: Option<bool>,
}

impl IndexQuery {
    /// As `index_exists?` has it. Nothing if that turns on how the server writes an expression.
    pub(super) fn is_met_in(&self, table: &Relation) -> Option<bool> {
        let mut candidates = listed(table)
            .filter(|index| self.name.as_ref().is_none_or(|name| *name == index.name))
            .filter(|index| self.is_unique.is_none_or(|is_unique| is_unique == index.is_unique));
        match &self.columns {
            Some(_) if self.is_expression => (!candidates.any(|index| index.parts.has_expression())).then_some(false),
            columns => Some(candidates.any(|index| columns.as_ref().is_none_or(|columns| *columns == index.columns))),
        }
    }

    /// As `remove_index` has it, which knows an expression only by the name that it gives.
    fn names_in(&self, table: &Relation, rails: Version) -> Vec<String> {
        let of_expression =
            self.columns.as_ref().filter(|_| self.is_expression).map(|sql| index_name(&table.name, sql, rails));
        let name = self.name.clone().or(of_expression);
        let as_words = |columns: &[String]| columns.iter().map(|column| words(column).join("_")).collect_vec();
        let columns = self.columns.as_deref().filter(|_| !self.is_expression).map(as_words);
        let is_it = |index: &Listed| {
            name.as_ref().is_none_or(|name| *name == index.name)
                && columns.as_ref().is_none_or(|columns| *columns == as_words(&index.columns))
        };
        listed(table).filter(is_it).map(|index| index.name).collect()
    }
}

impl Call<'_> {
    pub(super) fn index_query(&self, options: &mut Options) -> Made<IndexQuery> {
        let written = match self.value(1) {
            Value::Nil | Value::Hash(_) => options.peek("column").map_or(&Value::Nil, |column| column.0),
            columns => columns,
        };
        let columns = written.texts().ok_or(Reason::RunTimeColumns)?;
        // PostgreSQL's adapter takes a schema off.
        let name = options.name("name")?.map(|name| self.context.name(&name).name);
        Ok(IndexQuery {
            is_expression: matches!(written, Value::Str(sql) if !sql.chars().all(is_word_char)),
            columns: Some(columns).filter(|columns| !columns.is_empty()),
            name,
            is_unique: options.flag("unique")?,
        })
    }

    /// The rules of 4.2 look an index up only by its name, which is the usual one unless another is given.
    pub(super) fn with_usual_name(&self, mut query: IndexQuery, table: &Relation) -> IndexQuery {
        if let Some(columns) = query.columns.as_ref().filter(|_| self.own_rules() < Version(5, 0)) {
            query.name.get_or_insert_with(|| index_name(&table.name, columns, self.context.running));
        }
        query
    }

    pub(super) fn remove_index(&self) -> Made {
        self.check_conditions()?;
        let mut options = self.arguments()?.options;
        let (query, if_exists) = (self.index_query(&mut options)?, options.is("if_exists")?);
        let algorithm = self.removal_algorithm(&mut options)?;
        let drop = |table: Name, name| {
            Ok(vec![Action::alter(table, vec![Alteration { algorithm, ..self.alteration(Change::DropIndex(name)) }])])
        };
        let is_by_name_alone =
            self.command.options().keys().all(|key| matches!(key.text(), Some("name" | "algorithm")));
        match (&query.name, &query.columns) {
            (None, None) => Err(self.refuses(Mistake::Arguments { takes: "a table, and columns or `name:`" })),
            (Some(name), None) if is_by_name_alone => {
                self.check_index_is_spare(name)?;
                drop(self.table_of_index(name)?, name.clone())
            }
            _ if if_exists && self.lacks_table() => Ok(Vec::new()),
            _ => {
                let table = self.table()?;
                let query = self.with_usual_name(query, table);
                if if_exists && !query.is_met_in(table).ok_or(Reason::NotInTheDump(Kind::Index))? {
                    return Ok(Vec::new());
                }
                let name = self.only_index(table, query)?;
                self.check_index_is_spare(&name)?;
                drop(table.name.clone(), name)
            }
        }
    }

    fn removal_algorithm(&self, options: &mut Options) -> Made<Option<Algorithm>> {
        match options.text("algorithm")?.filter(|_| self.dialect() == Dialect::Postgres).as_deref() {
            None => Ok(None),
            Some("concurrently") => Ok(Some(Algorithm::Concurrently)),
            Some(_) => {
                Err(self.refuses(Mistake::BadValue { key: "algorithm", takes: "only `:concurrently` on PostgreSQL" }))
            }
        }
    }

    fn only_index(&self, table: &Relation, query: IndexQuery) -> Made<String> {
        let mut names = query.names_in(table, self.context.running);
        match (names.len(), query.name) {
            (1, _) => Ok(names.remove(0)),
            // Before Rails 5, the columns of an index that has the name do not matter.
            (0, Some(name)) if self.context.running < Version(5, 0) || table.indexes.get(&name).is_none() => Ok(name),
            (0, _) => Err(self.raises(Failure::no_index_on(table, query.columns.unwrap_or_default()), Kind::Index)),
            _ => {
                let columns = query.columns.unwrap_or_default();
                Err(Unmade::Raises(Failure::SeveralIndexes { table: table.name.clone(), columns, names }.into()))
            }
        }
    }

    /// In one statement with other changes, the index that takes its place may be among those.
    fn check_index_is_spare(&self, name: &str) -> Made<()> {
        let table = self.catalog.table(&self.table_name()?).filter(|_| self.command.sender != Sender::BulkTable);
        let failure =
            table.and_then(|table| failures::of_dropping_mysql_index(self.context, self.catalog, table, name));
        failure.map_or(Ok(()), |failure| Err(Unmade::Raises(failure.into())))
    }

    /// Only MySQL is told the table along with an index's name.
    fn table_of_index(&self, name: &str) -> Made<Name> {
        let given = self.table_name()?;
        let has_it = self.catalog.table(&given).is_some_and(|table| table.indexes.get(name).is_some());
        let other = self.catalog.table_with_index(&Name { schema: given.schema.clone(), name: name.into() });
        let other = other.filter(|_| !has_it && matches!(self.dialect(), Dialect::Postgres | Dialect::Sqlite));
        Ok(other.map_or(given, |table| table.name.clone()))
    }

    pub(super) fn rename_index(&self) -> Made {
        let (from, to) = (self.name(1)?, self.name(2)?);
        if let Some(mistake) = self.context.mistake_in_name(to) {
            return Err(self.refuses(mistake));
        }
        if self.dialect() != Dialect::Sqlite {
            let rename = self.alteration(Change::RenameIndex { from: from.into(), to: to.into() });
            return Ok(vec![Action::alter(self.table_of_index(from)?, vec![rename])]);
        }
        // Rails makes another on the same columns, with no order and no condition, if it finds the old one.
        let table = self.catalog.table(&self.table_name()?);
        let Some(old) = table.and_then(|table| table.indexes.get(from)) else { return Ok(Vec::new()) };
        let mut new = Index { name: Some(to.into()), predicate: None, ..old.clone() };
        new.parts.iter_mut().for_each(|part| part.descending = false);
        self.alter([Change::AddIndex(new.into()), Change::DropIndex(from.into())])
    }
}
