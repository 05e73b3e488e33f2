//! What PostgreSQL refuses of a partitioned table.

use super::failure::{Dependent, Failure};
use super::scene::{Scene, Verdict};
use crate::catalog::{Algorithm, Constraint, Relation, Rule};
use crate::sql::{self, Dialect};

impl Scene<'_> {
    fn partition_key(self, table: &Relation) -> Option<&str> {
        table.options.partition_by.as_deref().filter(|_| self.is_on(Dialect::Postgres))
    }

    /// For an index that is built or dropped.
    pub(super) fn check_algorithm(self, table: &Relation, algorithm: Option<Algorithm>) -> Verdict {
        let is_refused = algorithm == Some(Algorithm::Concurrently) && self.partition_key(table).is_some();
        self.fails_if(is_refused.then(|| Failure::ConcurrentlyOnPartitioned(table.name.clone())))
    }

    /// Values are unique only within a partition, so a unique key must have the columns that choose one.
    pub(super) fn check_has_partition_key(self, table: &Relation, columns: &[String]) -> Verdict {
        let mut names = table.columns.items().map(|column| &column.name);
        let lacking = names.find(|name| !columns.contains(name) && self.partitioning_by(table, name).is_some());
        self.fails_if(
            lacking
                .map(|column| Failure::KeyLacksPartitionColumn { table: table.name.clone(), column: column.clone() }),
        )
    }

    pub(super) fn check_is_validated(self, table: &Relation, constraint: &Constraint) -> Verdict {
        let is_refused = constraint.not_valid
            && matches!(constraint.rule, Rule::ForeignKey(_))
            && self.partition_key(table).is_some()
            && !self.is_new(table);
        self.fails_if(is_refused.then(|| Failure::UnvalidatedKeyOnPartitioned(table.name.clone())))
    }

    pub(super) fn partitioning_by(self, table: &Relation, column: &str) -> Option<Dependent> {
        let key = self.partition_key(table)?;
        sql::names_column(key, column, Dialect::Postgres).then_some(Dependent::PartitionKey)
    }
}
