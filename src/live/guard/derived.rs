//! The views and full-text indexes that are made from hidden values.

use super::check::{Guard, Purpose};
use super::findings::DEEPEST;
use crate::hide::Visibility;
use crate::live::objects::Relation;
use crate::live::problem::Forbidden;
use crate::sql::statement::{Mention, Outline, Role, Statement};

impl<'a> Guard<'a> {
    /// Should the outline have missed a source, its name is among the mentions or the aliases. So none of these may be
    /// that of a view or an index that is made from hidden values, unless a source has such a column.
    pub(super) fn check_unseen_sources(&mut self, outline: &Outline) -> Result<(), Forbidden> {
        let (findings, columns) = (self.findings, self.columns_of_sources(outline));
        let may_be_source = |mention: &&Mention| {
            mention.role != Role::Label
                && mention.qualifier().is_none_or(|own| self.may_be_schema_of(own, mention.name()))
        };
        let mentioned: Vec<&str> = outline.mentions.iter().filter(may_be_source).map(Mention::name).collect();
        let aliases = outline.sources.iter().filter_map(|source| source.alias.as_deref());
        for name in mentioned.into_iter().chain(aliases).filter(|name| !columns.contains(name)) {
            let relation = findings.relation(None, name).filter(|relation| !relation.is_catalog);
            if relation.is_some_and(|own| !self.seen(own).is_absent && self.is_derived(own, 0)) {
                return Err(Forbidden::Derived(name.into()));
            }
        }
        Ok(())
    }

    fn may_be_schema_of(&self, qualifier: &str, table: &str) -> bool {
        let schemas = self.findings.relations(table).iter().filter_map(|own| own.schema.as_deref());
        schemas.chain(self.database).chain(["main"]).any(|schema| schema.eq_ignore_ascii_case(qualifier))
    }

    /// Whether it is an index or a view that is made from hidden values.
    pub(super) fn is_derived(&mut self, relation: &'a Relation, depth: usize) -> bool {
        self.indexes_hidden(relation, depth) || !self.is_open_view(relation, depth)
    }

    /// A full-text index is searched across all its columns, and keeps their words in tables of its own. It may take
    /// them, and their names, from another table or a view.
    fn indexes_hidden(&mut self, relation: &'a Relation, depth: usize) -> bool {
        let (findings, mut names) = (self.findings, relation.module_words().collect::<Vec<_>>());
        let named: Vec<&Relation> = names.iter().flat_map(|name| findings.relations(name)).collect();
        let of_indexes = named.iter().filter(|own| own.module.is_some()).flat_map(|own| &own.columns);
        names.extend(of_indexes.map(|column| &*column.name));
        let has_hidden = |table: &&Relation| {
            self.seen(table)
                .hidden()
                .any(|(column, _)| names.iter().any(|name| self.dialect.is_same_name(name, &column.name)))
        };
        names.iter().any(|name| {
            self.hidden.hide_table(None, name) || self.hidden.of_column(None, &relation.name, name) != Visibility::Shown
        }) || named.iter().any(has_hidden)
            || named.iter().any(|own| !self.is_open_view(own, depth))
    }

    /// A view passes if its query would, with nothing to replace. A table has no query.
    fn is_open_view(&mut self, relation: &'a Relation, depth: usize) -> bool {
        let key = (relation.schema.as_deref(), &*relation.name);
        let Some(query) = relation.query.as_deref().filter(|_| !self.passed.contains(&key)) else { return true };
        let statement = Statement::parse(query, self.dialect).ok().filter(|_| depth < DEEPEST);
        let passes = statement.is_some_and(|own| self.check_statement(&own, Purpose::Query, depth + 1) == Ok(None));
        self.passed.extend(passes.then_some(key));
        passes
    }
}
