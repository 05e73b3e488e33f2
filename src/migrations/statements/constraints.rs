//! Finding, removing and validating foreign keys and constraints.

use itertools::Itertools;

use super::call::{Call, Made};
use crate::app::Version;
use crate::catalog::{Alteration, Change, Constraint, ForeignKey, Kind, Mistake, Reason, Relation, Rule, rails_name};
use crate::document::Action;
use crate::document::is_rails_name;
use crate::dump::statements::{Context, Options};
use crate::migrations::failures::{Failure, Sought};
use crate::ruby::Value;
use crate::sql::{self, Dialect, Name};

/// What a call says of the foreign key that it means.
pub(super) struct KeyQuery {
    target: Option<Name>,
    pub columns: Option<Vec<String>>,
    references: Option<Vec<String>>,
    name: Option<String>,
    on_delete: Option<String>,
    on_update: Option<String>,
}

impl KeyQuery {
    pub(super) fn new(context: &Context, target: Option<&str>, options: &mut Options) -> Made<Self> {
        let to_table = options.name("to_table")?;
        let mut action = |key| {
            // MySQL does not tell `RESTRICT` from no action.
            let is_told = |action: &String| action != "restrict" || context.dialect() != Dialect::MySql;
            Made::Ok(options.text(key)?.filter(is_told))
        };
        Ok(Self {
            on_delete: action("on_delete")?,
            on_update: action("on_update")?,
            target: target.or(to_table.as_deref()).map(|target| context.table_name(target)),
            columns: options.texts("column")?,
            references: options.texts("primary_key")?,
            // SQLite does not tell Rails a key's name.
            name: options.name("name")?.filter(|_| context.dialect() != Dialect::Sqlite),
        })
    }

    /// All but the name.
    fn describes(&self, key: &ForeignKey) -> bool {
        let is_action = |wanted: &Option<String>, action: Option<Action>| {
            wanted.as_deref().is_none_or(|wanted| action.and_then(Action::rails_word) == Some(wanted))
        };
        self.target.as_ref().is_none_or(|target| target.name == key.table.name)
            && self.columns.as_ref().is_none_or(|columns| *columns == key.columns)
            && self.references.as_ref().is_none_or(|columns| key.references.is_empty() || *columns == key.references)
            && is_action(&self.on_delete, key.on_delete)
            && is_action(&self.on_update, key.on_update)
    }

    fn sought(&self) -> Sought {
        match (&self.name, &self.columns) {
            (Some(name), _) => Sought::Named(name.clone()),
            (None, columns) => {
                Sought::Key { columns: columns.clone().unwrap_or_default(), target: self.target.clone() }
            }
        }
    }
}

impl<'a> Call<'a> {
    pub(super) fn key_query(&self, options: &mut Options) -> Made<KeyQuery> {
        let target = self.names(1)?.and_then(|names| names.into_iter().next());
        KeyQuery::new(self.context, target.as_deref(), options)
    }

    /// Of those that fit, Rails takes the first by name.
    pub(super) fn find_foreign_key(&self, table: &'a Relation, query: &KeyQuery) -> Made<Option<&'a Constraint>> {
        let mut keys = table.foreign_keys().filter(|(_, key)| query.describes(key)).collect_vec();
        if let Some(name) = &query.name {
            return self.find_named(table, keys.into_iter().map(|(constraint, _)| constraint), name);
        }
        if let Some(target) = query.target.as_ref().filter(|_| self.context.rules >= Version(8, 1)) {
            let usual = self.context.usual_key_columns(&target.name, &[]);
            if keys.iter().any(|(_, key)| key.columns == usual) {
                keys.retain(|(_, key)| key.columns == usual);
            }
        }
        if keys.len() > 1 && self.dialect() == Dialect::Sqlite {
            return Err(Reason::NotInTheDump(Kind::Constraint).into());
        }
        Ok(keys.into_iter().map(|(constraint, _)| constraint).min_by_key(|constraint| table.name_of(constraint)))
    }

    /// A name that Rails once made up may be that of any constraint whose name `schema.rb` leaves out.
    fn find_named(
        &self,
        table: &Relation,
        mut candidates: impl Iterator<Item = &'a Constraint> + Clone,
        name: &str,
    ) -> Made<Option<&'a Constraint>> {
        let is_it =
            |constraint: &&Constraint| table.constraint(name).is_some_and(|named| std::ptr::eq(named, *constraint));
        let found = candidates.clone().find(is_it);
        let may_be_hidden = is_rails_name(name) || !self.catalog.is_from_schema_rb();
        if found.is_none() && may_be_hidden && candidates.any(|constraint| constraint.name.is_none()) {
            return Err(Reason::NotInTheDump(Kind::Constraint).into());
        }
        Ok(found)
    }

    fn found(
        &self,
        table: &Relation,
        found: Option<&'a Constraint>,
        kind: &'static str,
        sought: Sought,
    ) -> Made<&'a Constraint> {
        found.ok_or_else(|| self.raises(Failure::no_constraint(table, kind, sought), Kind::Constraint))
    }

    pub(super) fn drop_constraint(&self, table: &Relation, constraint: &Constraint) -> Alteration {
        self.alteration(Change::DropConstraint { name: table.name_of(constraint), cascade: false })
    }

    pub(super) fn drop_foreign_key(&self, query: &KeyQuery, if_exists: bool) -> Made<Option<Alteration>> {
        if if_exists && self.lacks_table() {
            return Ok(None);
        }
        let table = self.table()?;
        let key = self.find_foreign_key(table, query)?;
        if key.is_none() && if_exists {
            return Ok(None);
        }
        Ok(Some(self.drop_constraint(table, self.found(table, key, "foreign key", query.sought())?)))
    }

    pub(super) fn remove_foreign_key(&self) -> Made {
        self.check_conditions()?;
        let mut options = self.arguments()?.options;
        let drop = self.drop_foreign_key(&self.key_query(&mut options)?, options.is("if_exists")?)?;
        drop.map_or(Ok(Vec::new()), |drop| self.alter_or_recreate([drop]))
    }

    pub(super) fn validate_foreign_key(&self) -> Made {
        let (table, query) = (self.table()?, self.key_query(&mut self.arguments()?.options)?);
        let key = self.found(table, self.find_foreign_key(table, &query)?, "foreign key", query.sought())?;
        self.alter([Change::ValidateConstraint(table.name_of(key))])
    }

    /// A check or an exclusion constraint, by its `name:` or else by the name that Rails makes of its expression.
    pub(super) fn find_by_expression(
        &self,
        table: &'a Relation,
        is_check: bool,
    ) -> Made<(Option<&'a Constraint>, Sought)> {
        let expression_of = move |constraint: &'a Constraint| match &constraint.rule {
            Rule::Check { expression, .. } if is_check => Some(expression),
            Rule::Exclusion(exclusion) if !is_check => Some(&exclusion.elements),
            _ => None,
        };
        let candidates =
            table.constraints.items().filter(|constraint| expression_of(constraint).is_some()).collect_vec();
        let mut options = self.arguments()?.options;
        if let Some(name) = options.name("name")? {
            return Ok((self.find_named(table, candidates.into_iter(), &name)?, Sought::Named(name)));
        }
        let written = match self.value(1) {
            Value::Nil | Value::Hash(_) => {
                options.text("expression")?.ok_or_else(|| self.refuses(Mistake::MissingOption("name")))?
            }
            written => written.text().ok_or(Reason::RunTimeSql)?.into(),
        };
        // `schema.rb` has no name for it, and has the expression as the server writes it.
        let says_the_same = |constraint: &&'a Constraint| {
            constraint.name.is_none()
                && expression_of(constraint).is_some_and(|own| sql::equivalent(own, &written, self.dialect()))
        };
        let prefix = if is_check { "chk" } else { "excl" };
        let found = match candidates.iter().copied().find(says_the_same) {
            Some(unnamed) => Some(unnamed),
            None => self.find_named(
                table,
                candidates.into_iter(),
                &rails_name(prefix, &self.table_name()?, &written, prefix),
            )?,
        };
        Ok((found, Sought::Expression(written)))
    }

    pub(super) fn remove_check_constraint(&self) -> Made {
        let mut options = self.arguments()?.options;
        let if_exists = options.is("if_exists")?;
        // Rails asks whether it exists by the options alone.
        if if_exists && !options.has("name") && !options.has("expression") {
            return Err(self.refuses(Mistake::MissingOption("name")));
        } else if if_exists && self.lacks_table() {
            return Ok(Vec::new());
        }
        let table = self.table()?;
        match self.find_by_expression(table, true)? {
            (None, _) if if_exists => Ok(Vec::new()),
            (check, sought) => self.alter_or_recreate([
                self.drop_constraint(table, self.found(table, check, "check constraint", sought)?)
            ]),
        }
    }

    pub(super) fn validate_check_constraint(&self) -> Made {
        let table = self.table()?;
        let (check, sought) = self.find_by_expression(table, true)?;
        self.alter([Change::ValidateConstraint(table.name_of(self.found(table, check, "check constraint", sought)?))])
    }

    pub(super) fn remove_exclusion_constraint(&self) -> Made {
        let table = self.table()?;
        let (found, sought) = self.find_by_expression(table, false)?;
        self.alter_with(vec![self.drop_constraint(table, self.found(table, found, "exclusion constraint", sought)?)])
    }

    pub(super) fn remove_unique_constraint(&self) -> Made {
        let (table, columns) = (self.table()?, self.names(1)?);
        let is_on_them = |constraint: &&Constraint| matches!(&constraint.rule, Rule::Unique(index) if columns.as_ref().is_none_or(|columns| *columns == index.columns()));
        let candidates = table.constraints.items().filter(is_on_them).collect_vec();
        let (found, sought) = match self.arguments()?.options.name("name")? {
            Some(name) => (self.find_named(table, candidates.into_iter(), &name)?, Sought::Named(name)),
            None => (candidates.first().copied(), Sought::Key { columns: columns.unwrap_or_default(), target: None }),
        };
        self.alter_with(vec![self.drop_constraint(table, self.found(table, found, "unique constraint", sought)?)])
    }
}
