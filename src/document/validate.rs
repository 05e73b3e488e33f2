//! The contract's rules beyond the shape: ids are unique, and every reference resolves.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{InferenceKind, LinkState};
use super::provenance::{Drift, Observer};
use super::{
    BackingKind, Change, Comparison, Connection, ConstraintKind, Diagnostic, DiagnosticKind, Document, Endpoint, Mode,
    Provenance, SubjectType, Table, Tables, digest,
};
use crate::error::{Result, bail};

macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            bail!($($message)*);
        }
    };
}

impl Document {
    /// The first rule that the document breaks.
    pub(crate) fn validate(&self) -> Result<()> {
        let check = Check::new(self)?;
        for connection in &self.connections {
            check.connection(connection)?;
        }
        check.models()?;
        check.graph()?;
        self.diagnostics.iter().try_for_each(|diagnostic| check.diagnostic(diagnostic))?;
        self.comparisons.iter().try_for_each(|comparison| check.comparison(comparison))
    }
}

struct Check<'a> {
    document: &'a Document,
    tables: Tables<'a>,
    ids: FxHashMap<SubjectType, FxHashSet<&'a str>>,
    /// The kind and subject id of each diagnostic.
    reported: FxHashSet<(&'a DiagnosticKind, &'a str)>,
}

fn distinct<'a>(what: &str, ids: impl Iterator<Item = &'a str>) -> Result<FxHashSet<&'a str>> {
    let mut seen = FxHashSet::with_capacity_and_hasher(ids.size_hint().0, rustc_hash::FxBuildHasher);
    for id in ids {
        require!(!id.is_empty(), "an empty {what}");
        require!(seen.insert(id), "the {what} {id} occurs twice");
    }
    Ok(seen)
}

impl<'a> Check<'a> {
    fn new(document: &'a Document) -> Result<Self> {
        use SubjectType as Of;
        let tables = || document.tables().map(|(_, table)| table);
        let links = document.links.iter().map(|x| &*x.id).chain(document.derived_links.iter().map(|x| &*x.id));
        let inferred = document.inferred_associations.iter().map(|x| &*x.id);
        let ids = [
            (Of::Connection, distinct("connection id", document.connections.iter().map(|x| &*x.id))?),
            (Of::Table, distinct("table id", tables().map(|x| &*x.id))?),
            (Of::Index, distinct("index id", tables().flat_map(|t| &t.indexes).map(|x| &*x.id))?),
            (Of::ForeignKey, distinct("foreign key id", tables().flat_map(|t| &t.foreign_keys).map(|x| &*x.id))?),
            (Of::Constraint, distinct("constraint id", tables().flat_map(|t| &t.constraints).map(|x| &*x.id))?),
            (Of::Model, distinct("model id", document.models.iter().map(|x| &*x.id))?),
            (Of::Relationship, distinct("relationship id", document.relationships.iter().map(|x| &*x.id))?),
            (Of::Link, distinct("link id", links)?),
            (Of::Comparison, distinct("comparison id", document.comparisons.iter().map(|x| &*x.id))?),
            (Of::Migration, distinct("migration id", document.migrations.iter().map(|x| &*x.id))?),
            (Of::InferredAssociation, distinct("inferred association id", inferred)?),
        ];
        distinct("connection name", document.connections.iter().map(|x| &*x.name))?;
        distinct("diagnostic id", document.diagnostics.iter().map(|x| &*x.id))?;
        distinct("difference id", document.comparisons.iter().flat_map(|c| &c.differences).map(|x| &*x.id))?;
        let reported = document.diagnostics.iter().filter_map(|d| Some((&d.kind, d.subject.id.as_deref()?))).collect();
        Ok(Self { document, tables: document.tables_by_id(), ids: ids.into_iter().collect(), reported })
    }

    fn has(&self, kind: SubjectType, id: &str) -> bool {
        self.ids.get(&kind).is_some_and(|ids| ids.contains(id))
    }

    fn has_columns(&self, table: &str, columns: &[String]) -> bool {
        self.tables.get(table).is_some_and(|(_, table)| table.has_columns(columns))
    }

    fn joins(&self, from: &Endpoint, to: &Endpoint) -> bool {
        let resolves = |end: &Endpoint| !end.columns.is_empty() && self.has_columns(&end.table, &end.columns);
        resolves(from) && resolves(to) && from.columns.len() == to.columns.len()
    }

    fn connection(&self, connection: &Connection) -> Result<()> {
        let Connection { id, coverage, driver, .. } = connection;
        let alias = matches!(driver.as_ref().map(AsRef::as_ref), Some("pgsql" | "postgres" | "mssql" | "sqlserver"));
        require!(!alias, "connection {id} does not spell its driver as the contract does");
        let source = self.document.source;
        let fits = coverage.database.is_some() == (source != Mode::Declared)
            && coverage.declared.is_some() == (source != Mode::Database);
        require!(fits, "the coverage of connection {id} does not fit a {source} document");
        for entry in coverage.database.iter().chain(&coverage.declared) {
            let truthful = !entry.complete || entry.features.values().all(|state| state.is_whole());
            require!(truthful, "the coverage of connection {id} is complete, but not all its features are");
        }
        for table in &connection.tables {
            self.table(table)?;
            self.foreign_keys(connection, table)?;
        }
        Ok(())
    }

    fn observed(&self, provenance: Provenance, drift: &[Drift]) -> bool {
        let (database, declared) = (provenance.has(Observer::Database), provenance.has(Observer::Declared));
        let possible = match self.document.source {
            Mode::Declared => !database,
            Mode::Database => !declared,
            Mode::Combined => true,
        };
        possible && (drift.is_empty() || (database && declared))
    }

    fn table(&self, table: &Table) -> Result<()> {
        let id = &table.id;
        require!(!table.name.is_empty(), "table {id} has no name");
        let columns = distinct("column name", table.columns.iter().map(|column| &*column.name))?;
        let known = |names: &[String]| names.iter().all(|name| columns.contains(&**name));
        require!(known(&table.primary_key), "the primary key of {id} names an unknown column");
        let observed = self.observed(table.provenance, &table.drift)
            && table.columns.iter().all(|x| self.observed(x.provenance, &x.drift))
            && table.indexes.iter().all(|x| self.observed(x.provenance, &x.drift))
            && table.foreign_keys.iter().all(|x| self.observed(x.provenance, &x.drift))
            && table.constraints.iter().all(|x| self.observed(x.provenance, &x.drift));
        require!(observed, "a provenance or drift in {id} is not possible in a {} document", self.document.source);
        for index in &table.indexes {
            let id = &index.id;
            let parts = index.parts.iter().all(|part| match (&part.column, &part.expression) {
                (Some(column), None) => columns.contains(&**column),
                (None, Some(expression)) => index.expression && !expression.is_empty(),
                _ => false,
            });
            require!(parts && known(&index.included), "index {id} has a part that is no column or expression");
            require!(index.partial || index.predicate.is_none(), "index {id} has a predicate but is not partial");
            let backs = index.backs.as_ref().is_none_or(|backs| {
                let is_unique = |id| table.constraints.iter().any(|c| &c.id == id && c.kind == ConstraintKind::Unique);
                index.unique
                    && match backs.kind {
                        BackingKind::PrimaryKey => !index.expression && index.columns().eq(&table.primary_key),
                        BackingKind::UniqueConstraint => backs.constraint.as_ref().is_none_or(is_unique),
                    }
            });
            require!(backs, "index {id} does not match the key that it backs");
        }
        for constraint in &table.constraints {
            let said = constraint.kind == ConstraintKind::Check
                || !constraint.columns.is_empty()
                || constraint.expression.is_some();
            require!(said && known(&constraint.columns), "constraint {} names no known column", constraint.id);
        }
        Ok(())
    }

    fn foreign_keys(&self, connection: &Connection, table: &Table) -> Result<()> {
        for key in &table.foreign_keys {
            let id = &key.id;
            let paired = !key.columns.is_empty() && key.columns.len() == key.foreign_columns.len();
            require!(paired && table.has_columns(&key.columns), "foreign key {id} does not pair known columns");
            let home = self.tables.get(&*key.foreign_table).is_none_or(|(other, _)| other.id == connection.id);
            require!(home, "foreign key {id} crosses connections");
            let resolves = self.has_columns(&key.foreign_table, &key.foreign_columns)
                || self.reported.contains(&(&DiagnosticKind::UnresolvedForeignKey, id));
            require!(resolves, "foreign key {id} has an unknown target");
        }
        Ok(())
    }

    fn models(&self) -> Result<()> {
        for model in &self.document.models {
            let mapped = model.tables.iter().all(|table| self.has(SubjectType::Table, table));
            require!(mapped, "model {} has an unknown table", model.id);
        }
        for relationship in &self.document.relationships {
            let id = &relationship.id;
            require!(!relationship.name.is_empty(), "relationship {id} has no name");
            let related = match &relationship.related_model {
                Some(model) => self.has(SubjectType::Model, model),
                None => {
                    relationship.polymorphic.is_some()
                        || self.reported.contains(&(&DiagnosticKind::UnresolvedRelationship, id))
                }
            };
            require!(related && self.has(SubjectType::Model, &relationship.model), "{id} has an unknown model");
            let tables = relationship.tables().all(|table| self.has(SubjectType::Table, table));
            require!(tables, "relationship {id} has an unknown table");
            let keys = relationship.keys.as_ref().is_none_or(|keys| self.joins(&keys.from, &keys.to));
            let pivot = relationship.pivot.as_ref().is_none_or(|pivot| {
                pivot.parent_columns.len() == pivot.parent_pivot_columns.len()
                    && pivot.related_columns.len() == pivot.related_pivot_columns.len()
                    && [&pivot.parent_pivot_columns, &pivot.related_pivot_columns, &pivot.columns]
                        .iter()
                        .all(|columns| self.has_columns(&pivot.table, columns))
            });
            require!(keys && pivot, "relationship {id} does not pair known columns");
            let inverse = relationship.inverse.as_ref().is_none_or(|other| self.has(SubjectType::Relationship, other));
            require!(inverse, "relationship {id} has an unknown inverse");
        }
        for track in &self.document.migrations {
            let mut tables = track.coverage.iter().filter_map(|row| row.table.as_ref()).chain(&track.version_table);
            let known = self.has(SubjectType::Connection, &track.connection)
                && tables.all(|table| self.has(SubjectType::Table, table));
            require!(known, "migration track {} has an unknown connection or table", track.id);
        }
        Ok(())
    }

    fn graph(&self) -> Result<()> {
        for link in &self.document.links {
            let known = self.joins(&link.from, &link.to)
                && link.foreign_key.as_ref().is_none_or(|key| self.has(SubjectType::ForeignKey, key))
                && link.relationships.iter().all(|id| self.has(SubjectType::Relationship, id));
            require!(known, "link {} has an unknown reference", link.id);
            let fits = link.foreign_key.is_some() == (link.state != LinkState::Relationship)
                && link.relationships.is_empty() == (link.state == LinkState::ForeignKey);
            require!(fits, "the state of link {} does not match what it links", link.id);
        }
        for link in &self.document.derived_links {
            let known = link.via.iter().chain([&link.from, &link.to]).all(|id| self.has(SubjectType::Table, id))
                && self.has(SubjectType::Relationship, &link.relationship);
            require!(known, "derived link {} has an unknown reference", link.id);
        }
        for found in &self.document.inferred_associations {
            let mut tables = found.via.iter().chain([&found.table, &found.related_table]);
            let known = tables.all(|id| self.has(SubjectType::Table, id))
                && [&found.model, &found.related_model].iter().all(|id| self.has(SubjectType::Model, id))
                && found.foreign_keys.iter().all(|id| self.has(SubjectType::ForeignKey, id))
                && found.links.iter().all(|id| self.has(SubjectType::Link, id))
                && found.via.is_some() == (found.kind == InferenceKind::AssociationTable);
            require!(known, "inferred association {} has an unknown reference", found.id);
        }
        Ok(())
    }

    fn diagnostic(&self, diagnostic: &Diagnostic) -> Result<()> {
        let Diagnostic { id, subject, .. } = diagnostic;
        require!(*id == diagnostic.expected_id(), "diagnostic {id} does not have the id of its content");
        let columns = subject.columns.as_deref().unwrap_or_default();
        let known = match (subject.r#type, subject.id.as_deref()) {
            (SubjectType::Document, id) => id.is_none(),
            (SubjectType::Column, id) => !columns.is_empty() && id.is_none_or(|table| self.has_columns(table, columns)),
            (kind, id) => id.is_none_or(|id| self.has(kind, id)),
        };
        let names_the_missing =
            matches!(diagnostic.kind, DiagnosticKind::UnresolvedForeignKey | DiagnosticKind::UnresolvedRelationship);
        require!(known || names_the_missing, "diagnostic {id} has an unknown subject");
        Ok(())
    }

    fn comparison(&self, comparison: &Comparison) -> Result<()> {
        let Comparison { id, baseline, target, summary, differences, omitted, .. } = comparison;
        let known = [baseline, target].iter().all(|scope| self.has(SubjectType::Connection, &scope.connection));
        require!(known && baseline != target, "comparison {id} does not have two known scopes");
        require!(*id == super::compare::id(baseline, target), "comparison {id} does not have the id of its scopes");
        let total = |counts: &[usize]| counts.iter().try_fold(0_usize, |sum, count| sum.checked_add(*count));
        let counted =
            total(&[summary.missing, summary.extra, summary.changed]) == total(&[differences.len(), *omitted]);
        require!(counted && !(comparison.complete && *omitted > 0), "comparison {id} miscounts its differences");
        for difference in differences {
            let fits = difference.id == digest("x", &("difference", id, difference.object_type, &difference.key))
                && difference.baseline.is_some() == (difference.change != Change::Extra)
                && difference.target.is_some() == (difference.change != Change::Missing)
                && difference.fields.is_empty() == (difference.change != Change::Changed)
                && difference.baseline.iter().chain(&difference.target).all(|s| self.has(SubjectType::Table, &s.table));
            require!(fits, "difference {} does not match its id, change or tables", difference.id);
        }
        Ok(())
    }
}
