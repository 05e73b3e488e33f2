//! An index that PostgreSQL builds without `CONCURRENTLY`.

use super::ruby::{self, WITHOUT_TRANSACTION};
use super::situation::Altered;
use crate::catalog::{Algorithm, Change, Index, Relation};
use crate::document::RiskKind;
use crate::migrations::risk::Finding;

pub(super) fn check(altered: &Altered) -> Option<Finding> {
    let Change::AddIndex(index) = altered.change else { return None };
    if altered.alteration.algorithm == Some(Algorithm::Concurrently) {
        return None;
    }
    let fix = if altered.table.options.partition_by.is_some() {
        fix_for_partitions(altered, index)?
    } else {
        fix_for_table(altered, index)
    };
    let work =
        format!("PostgreSQL reads all of {} to build the index on ({}).", altered.name(), index.columns().join(", "));
    Some(altered.blocking(RiskKind::BlockingIndex, &work, fix))
}

fn fix_for_table(altered: &Altered, index: &Index) -> String {
    if let Some(key) =
        index.parts.last().filter(|part| part.text.ends_with("_id") && altered.has_just_added(&part.text))
    {
        return format!(
            "{WITHOUT_TRANSACTION}, give the reference that adds {}.{} `index: {{ algorithm: :concurrently }}`.",
            altered.name(),
            key.text
        );
    }
    format!(
        "{WITHOUT_TRANSACTION}, write `{}`.",
        ruby::add_index_concurrently(altered.name(), index, altered.situation.context)
    )
}

/// A partitioned table allows no `CONCURRENTLY`, but takes over the indexes that its partitions have.
/// Nothing if none is left to build.
fn fix_for_partitions(altered: &Altered, index: &Index) -> Option<String> {
    if altered.spares_partitions {
        return None;
    }
    let situation = altered.situation;
    let mut partitions = situation.catalog.partitions(altered.table).peekable();
    let first = "Build it on each partition first, so that this statement only attaches those.";
    // schema.rb may not show them.
    if partitions.peek().is_none() {
        return Some(first.into());
    }
    let lacking = partitions.find(|one| situation.table_in_use(&one.name).is_some() && !has_same_index(one, index))?;
    let example =
        ruby::add_index_concurrently(&lacking.name, &Index { name: None, ..index.clone() }, situation.context);
    Some(format!("{first} {WITHOUT_TRANSACTION}, write `{example}`, and the same for the others."))
}

fn has_same_index(partition: &Relation, index: &Index) -> bool {
    partition.indexes.items().any(|own| own.is_part_of(index))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use crate::migrations::risks::testing::POSTGRESQL;

    #[test]
    fn a_plain_index_blocks_writes() {
        assert_snapshot!(POSTGRESQL.risks("add_index :orders, :state"), @r"
        blocking_index: PostgreSQL reads all of orders to build the index on (state). Meanwhile it blocks writes to orders.
        fix: In a migration with `disable_ddl_transaction!`, write `add_index :orders, :state, algorithm: :concurrently`.
        ");
    }

    #[test]
    fn the_fix_keeps_the_options() {
        let migration =
            "add_index :orders, [:state, :total], order: { total: :desc }, where: \"state <> 'x'\", name: 'open'";
        assert_snapshot!(POSTGRESQL.risks(migration), @r#"
        blocking_index: PostgreSQL reads all of orders to build the index on (state, total). Meanwhile it blocks writes to orders.
        fix: In a migration with `disable_ddl_transaction!`, write `add_index :orders, '"state", "total" DESC', name: "open", where: "state <> 'x'", algorithm: :concurrently`.
        "#);
    }

    #[test]
    fn a_reference_also_holds_the_lock_of_its_new_column() {
        assert_snapshot!(POSTGRESQL.risks("add_reference :orders, :coupon"), @r"
        blocking_index: PostgreSQL reads all of orders to build the index on (coupon_id). Meanwhile it blocks reads and writes of orders.
        fix: In a migration with `disable_ddl_transaction!`, give the reference that adds orders.coupon_id `index: { algorithm: :concurrently }`.
        ");
    }

    #[test]
    fn a_concurrent_index_is_safe() {
        POSTGRESQL
            .is_safe("disable_ddl_transaction!\nadd_index :orders, :state, unique: true, algorithm: :concurrently");
    }

    #[test]
    fn a_table_from_an_earlier_migration_of_the_change_is_new() {
        POSTGRESQL.is_safe("create_table(:notes) { |t| t.text :body } >> add_index :notes, :body");
    }

    #[test]
    fn a_renamed_table_is_not_new() {
        assert!(
            POSTGRESQL.risks("rename_table :orders, :sales >> add_index :sales, :state").contains("writes to sales")
        );
    }
}
