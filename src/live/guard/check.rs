//! Holds a statement, and each view that it reads, to the rules.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::findings::{Findings, element_type};
use super::functions::{self, Effects};
use super::known::{Known, is_known};
use super::relations::Seen;
use super::wildcards::{self, Guarded, MARK};
use crate::app::Address;
use crate::hide::{HiddenValues, Visibility, is_named_like_a_secret};
use crate::live::objects::Relation;
use crate::live::problem::Forbidden;
use crate::sql::Dialect;
use crate::sql::statement::{Change, Mention, Outline, Role, Source, Statement};
use crate::text::casefold;

type Result<T> = std::result::Result<T, Forbidden>;

/// PostgreSQL gives these to every table.
const SYSTEM_COLUMNS: [&str; 6] = ["cmax", "cmin", "ctid", "tableoid", "xmax", "xmin"];
/// To a superuser of PostgreSQL they give every setting, also those with a password.
const READING_SETTINGS: [&str; 3] = ["current_setting", "pg_settings", "pg_show_all_settings"];

#[derive(Clone, Copy, PartialEq)]
pub(in crate::live) enum Purpose {
    Query,
    /// MySQL's `SHOW`.
    Listing,
    /// It may act, since a person approves it. It still may not read what is hidden, nor copy it.
    Change(Change),
}

impl Purpose {
    pub(in crate::live) fn is_change(self) -> bool {
        matches!(self, Self::Change(_))
    }
}

/// A statement that may be sent.
pub(in crate::live) struct Checked {
    pub sql: String,
    pub hidden: Arc<HiddenValues>,
    pub has_masks: bool,
    /// It reads a table that has hidden columns.
    pub is_near_hidden: bool,
    /// It would give other rows to any role but the login's own.
    pub needs_own_role: bool,
}

pub(super) struct Guard<'a> {
    pub dialect: Dialect,
    /// MySQL's name for the connection's database.
    pub database: Option<&'a str>,
    pub findings: &'a Findings,
    pub hidden: &'a HiddenValues,
    /// The views that have passed.
    pub passed: FxHashSet<(Option<&'a str>, &'a str)>,
    is_near_hidden: bool,
    needs_own_role: bool,
}

pub(in crate::live) fn check(
    statement: &Statement,
    purpose: Purpose,
    address: &Address,
    findings: &Findings,
    hidden: HiddenValues,
) -> Result<Checked> {
    let mut guard = Guard {
        dialect: statement.dialect,
        database: if let Address::MySql(server) = address { Some(&server.database) } else { None },
        findings,
        hidden: &hidden,
        passed: FxHashSet::default(),
        is_near_hidden: false,
        needs_own_role: false,
    };
    let replaced = match purpose {
        Purpose::Listing => guard.check_catalog().map(|()| None)?,
        Purpose::Query | Purpose::Change(_) => guard.check_statement(statement, purpose, 0)?,
    };
    if guard.needs_own_role && findings.has_any(&READING_SETTINGS) {
        return Err(Forbidden::SettingsWithPowers);
    }
    // What runs must be what the person has read.
    if purpose.is_change() && replaced.is_some() {
        return Err(Forbidden::Wildcard);
    }
    Ok(Checked {
        has_masks: replaced.as_ref().is_some_and(|sql| sql.contains(MARK)),
        sql: replaced.unwrap_or_else(|| statement.text.clone()),
        is_near_hidden: guard.is_near_hidden,
        needs_own_role: guard.needs_own_role,
        hidden: Arc::new(hidden),
    })
}

impl<'a> Guard<'a> {
    pub(super) fn seen(&self, relation: &'a Relation) -> Seen<'a> {
        Seen::of(relation, self.hidden, self.dialect)
    }

    /// Gives its text if a `*` had to be replaced.
    pub(super) fn check_statement(
        &mut self,
        statement: &Statement,
        purpose: Purpose,
        depth: usize,
    ) -> Result<Option<String>> {
        let outline = statement.outline();
        let implied = match purpose {
            Purpose::Change(change) if !statement.copies_nothing() => self.implied_sources(statement, &outline, change),
            _ => Vec::new(),
        };
        let mut guarded = Vec::new();
        for source in &outline.sources {
            let seen = self.check_source(source, depth)?;
            guarded.extend(seen.filter(Seen::has_hidden).map(|seen| (source, seen)));
        }
        let in_outline = guarded.len();
        guarded.extend(implied.iter().map(|(source, seen)| (source, seen.clone())));
        self.is_near_hidden |= !guarded.is_empty();
        self.check_names(statement, &guarded, purpose)?;
        if depth == 0 && !statement.copies_nothing() {
            self.check_unseen_sources(&outline)?;
        }
        if purpose == Purpose::Query {
            self.check_unseen_types(&outline)?;
        }
        let renames_rows = statement.renames_returned_rows();
        if let Some((source, _)) = guarded.iter().find(|(source, _)| !source.is_plain || renames_rows) {
            return Err(Forbidden::WholeRow(source.name().unwrap_or_default().into()));
        }
        for mention in &outline.mentions {
            // This is how an implied source is named.
            let may_be_meant = if mention.role == Role::Table { &guarded[..in_outline] } else { &guarded };
            self.check_mention(mention, may_be_meant.iter())?;
            self.check_call(mention, &outline, purpose)?;
        }
        for source in outline.sources.iter().filter(|_| self.dialect == Dialect::Postgres) {
            // `, users u` is no use of the row of another select's `users`.
            let is_itself =
                |other: &Source| std::ptr::eq(other, source) || (source.alias.is_some() && other.path == source.path);
            for mention in source.as_mentions() {
                self.check_mention(&mention, guarded.iter().filter(|(other, _)| !is_itself(other)))?;
                self.check_call(&mention, &outline, purpose)?;
            }
        }
        wildcards::replaced(statement, &outline, &guarded)
    }

    fn check_catalog(&self) -> Result<()> {
        if self.hidden.hide_names() { Err(Forbidden::Catalog) } else { Ok(()) }
    }

    /// The database's own tables, and those of other databases. Whether it is one of them.
    fn check_outside(&self, schema: Option<&str>, name: &str) -> Result<bool> {
        let is_catalog = match (self.dialect, schema) {
            (Dialect::MySql, Some(schema)) if schema.eq_ignore_ascii_case("information_schema") => true,
            (Dialect::MySql, Some(schema)) if Some(schema) != self.database => return Err(Forbidden::OtherDatabase),
            (Dialect::Sqlite, _) => {
                ["sqlite_", "pragma_", "dbstat"].iter().any(|start| casefold(name).starts_with(start))
            }
            (Dialect::Postgres, _) => self.findings.relation(schema, name).is_some_and(|own| own.is_catalog),
            _ => false,
        };
        if !is_catalog {
            return Ok(false);
        }
        let is_closed = match self.dialect {
            Dialect::MySql => !is_known(self.dialect, Known::OpenCatalog, name),
            Dialect::Sqlite if let Some(pragma) = casefold(name).strip_prefix("pragma_") => {
                !is_known(self.dialect, Known::OpenPragma, pragma)
            }
            _ => is_known(self.dialect, Known::ClosedCatalog, name),
        };
        if is_closed {
            return Err(Forbidden::ClosedCatalog(name.into()));
        }
        self.check_catalog().map(|()| true)
    }

    /// Nothing if it is no table or view of this database.
    fn check_source(&mut self, source: &Source, depth: usize) -> Result<Option<Seen<'a>>> {
        let Some(name) = source.name() else { return Ok(None) };
        if self.check_outside(source.schema(), name)? && self.dialect != Dialect::Postgres {
            return Ok(None);
        }
        let Some(relation) = self.findings.relation(source.schema(), name) else { return Ok(None) };
        let seen = self.seen(relation);
        if seen.is_absent {
            return Err(Forbidden::UnknownName);
        }
        self.needs_own_role |= relation.depends_on_role;
        if self.is_derived(relation, depth) {
            return Err(Forbidden::Derived(name.into()));
        }
        Ok(Some(seen))
    }

    /// No word may be a hidden column of any table that is named, wherever the two stand.
    fn check_names(&self, statement: &Statement, guarded: &Guarded, purpose: Purpose) -> Result<()> {
        let names = statement.names();
        let mut tables: Vec<&str> = names.clone();
        tables.extend(guarded.iter().filter_map(|(source, _)| source.name()));
        tables.sort_unstable();
        tables.dedup();
        let named: Vec<Seen> =
            tables.iter().flat_map(|name| self.findings.relations(name)).map(|own| self.seen(own)).collect();
        if purpose.is_change() && named.iter().any(|seen| seen.is_absent) {
            return Err(Forbidden::UnknownName);
        }
        let folded: FxHashSet<_> = names.iter().map(|name| casefold(name)).collect();
        let mut hidden = named.iter().flat_map(Seen::hidden).peekable();
        if hidden.peek().is_some() && statement.has_natural_join() {
            return Err(Forbidden::NaturalJoin);
        }
        let used = hidden.filter(|(column, _)| folded.contains(&casefold(&column.name)));
        match used.max_by_key(|(_, visibility)| *visibility) {
            Some((_, Visibility::Absent)) => Err(Forbidden::UnknownName),
            Some((column, _)) => Err(Forbidden::HiddenColumn(column.name.clone())),
            None if self.dialect == Dialect::MySql => check_mysql_spellings(&names, &named),
            None => Ok(()),
        }
    }

    /// In PostgreSQL a table's name or alias is its whole row, and `row.name` may call a function on that.
    fn check_mention<'g>(
        &self,
        mention: &Mention,
        guarded: impl Iterator<Item = &'g (&'g Source, Seen<'g>)> + Clone,
    ) -> Result<()> {
        let name = mention.name();
        let is_name = |own: Option<&str>| own.is_some_and(|own| self.dialect.is_same_name(own, name));
        if mention.role == Role::Definition && guarded.clone().any(|(source, _)| is_name(source.name())) {
            return Err(Forbidden::WholeRow(name.into()));
        }
        if mention.role == Role::Setting && (is_named_like_a_secret(name) || name.contains("auth")) {
            return Err(Forbidden::Setting(name.into()));
        }
        if self.dialect != Dialect::Postgres {
            return Ok(());
        }
        let may_be_type = matches!(mention.role, Role::Type | Role::Label) && self.hidden.hide_names();
        if may_be_type && (!self.hidden.may_show(name) || self.is_type_with_absent_names(name)) {
            return Err(Forbidden::UnknownName);
        }
        for (source, seen) in guarded {
            for position in mention.path.iter().positions(|part| Some(&**part) == source.handle()) {
                match mention.path.get(position + 1) {
                    None if position > 0 || matches!(mention.role, Role::Label | Role::Field) => {}
                    None => return Err(Forbidden::WholeRow(name.into())),
                    Some(column) if seen.shows(column, self.dialect) || SYSTEM_COLUMNS.contains(&&**column) => {}
                    Some(_) if self.hidden.hide_names() => return Err(Forbidden::UnknownName),
                    Some(column) => {
                        return Err(Forbidden::NotAColumn { table: seen.relation.name.clone(), name: column.clone() });
                    }
                }
            }
        }
        Ok(())
    }

    /// Each table is a type too, whose values have its columns' names.
    fn is_type_with_absent_names(&self, name: &str) -> bool {
        let mut relations = [name, element_type(name)].into_iter().flat_map(|own| self.findings.relations(own));
        relations.any(|own| self.seen(own).has_absent_names())
    }

    /// PostgreSQL has many places for a type, also as a function and as a field. So such a type's name may only be a
    /// source's column.
    fn check_unseen_types(&self, outline: &Outline) -> Result<()> {
        if self.dialect != Dialect::Postgres || !self.hidden.hide_names() {
            return Ok(());
        }
        let columns = self.columns_of_sources(outline);
        let is_column = |own: &&Mention| !own.has_arguments && own.role != Role::Field && columns.contains(own.name());
        let mut others = outline.mentions.iter().filter(|mention| !is_column(mention));
        if others.any(|own| self.is_type_with_absent_names(own.name())) { Err(Forbidden::UnknownName) } else { Ok(()) }
    }

    pub(super) fn columns_of_sources(&self, outline: &Outline) -> FxHashSet<&'a str> {
        let findings = self.findings;
        let sources = outline.sources.iter().filter_map(|source| findings.relation(source.schema(), source.name()?));
        sources.flat_map(|own| &own.columns).map(|column| &*column.name).collect()
    }

    fn check_call(&self, mention: &Mention, outline: &Outline, purpose: Purpose) -> Result<()> {
        let name = mention.name();
        let is_call = mention.has_arguments || self.may_call_without_brackets(mention, outline);
        let is_type = matches!(mention.role, Role::Type | Role::Label);
        let tells_names = is_known(self.dialect, Known::NamingFunction, name)
            && !is_known(self.dialect, Known::NamelessFunction, name);
        if ((is_call || is_type) && tells_names) || is_known(self.dialect, Known::NamingType, name) {
            self.check_catalog()?;
        }
        let is_allowed = match self.dialect {
            _ if !is_call => true,
            _ if is_known(self.dialect, Known::ClosedFunction, name) => false,
            Dialect::Postgres => {
                let effects = if purpose == Purpose::Query { Effects::Refused } else { Effects::Allowed };
                functions::is_harmless(name, effects, self.findings, self.hidden)
            }
            // Brackets then follow the names of tables and indexes too.
            Dialect::MySql if purpose == Purpose::Change(Change::Schema) => {
                let is_in_this_database = mention.qualifier().is_none_or(|own| Some(own) == self.database);
                is_in_this_database && self.findings.functions(&casefold(name)).is_empty()
            }
            Dialect::MySql => {
                let lists_columns = matches!(mention.role, Role::Definition);
                // What is built into one server is a stored function's name on another.
                let is_built_in = is_known(self.dialect, Known::OpenFunction, name)
                    && self.findings.functions(&casefold(name)).is_empty();
                mention.path.len() == 1 && mention.role != Role::Field && (lists_columns || is_built_in)
            }
            Dialect::Sqlite | Dialect::Unknown => true,
        };
        if is_allowed { Ok(()) } else { Err(Forbidden::Function(name.into())) }
    }

    /// PostgreSQL takes `a.b` for `b(a)` if `a` has no such column.
    fn may_call_without_brackets(&self, mention: &Mention, outline: &Outline) -> bool {
        let name = mention.name();
        let follows_dot = mention.role == Role::Field || mention.path.len() > 1;
        if !follows_dot || !self.findings.functions(name).iter().any(|own| own.takes_one_argument) {
            return false;
        }
        let is_defined = |source: &Source| {
            outline.mentions.iter().any(|own| own.role == Role::Definition && Some(own.name()) == source.name())
        };
        let relation_of = |source: &Source| self.findings.relation(source.schema(), source.name()?);
        // Such as `ROWS FROM (…)` and `CAST(…)`, whose handle is not what it seems.
        let is_of_other_kind = |source: &Source| {
            source.name().is_some() && (!source.is_plain || (relation_of(source).is_none() && !is_defined(source)))
        };
        if outline.sources.iter().any(is_of_other_kind) {
            return true;
        }
        let has_column = |source: &Source| {
            source.is_plain
                && !is_defined(source)
                && relation_of(source).is_some_and(|own| own.columns.iter().any(|column| column.name == name))
        };
        let mut owners = outline.sources.iter().filter(|source| source.handle() == mention.qualifier()).peekable();
        !(mention.role != Role::Field && owners.peek().is_some() && owners.all(has_column))
    }
}

/// MySQL compares names by rules of its own outside ASCII, and has a second name for a table's key.
fn check_mysql_spellings(names: &[&str], named: &[Seen]) -> Result<()> {
    let is_schemas_own = |name: &str| {
        named.iter().any(|seen| seen.relation.name == name || seen.relation.columns.iter().any(|own| own.name == name))
    };
    if names.iter().any(|name| name.eq_ignore_ascii_case("_rowid")) && named.iter().any(Seen::has_hidden) {
        return Err(Forbidden::HiddenColumn("_rowid".into()));
    }
    match names.iter().find(|name| !name.is_ascii() && !is_schemas_own(name)) {
        Some(name) => Err(Forbidden::ForeignLetters((*name).into())),
        None => Ok(()),
    }
}
