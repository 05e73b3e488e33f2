//! A visible table: its columns, indexes, keys and constraints.

use rustc_hash::FxHashSet;

use super::shared::{Reveals, any_reveals, drop_foreign, scrub_drift, scrub_labels, scrub_place};
use crate::document::rails::{self, Exclusion, Partition, Spelling};
use crate::document::{
    Column, Constraint, DefaultValue, Enum, Extensions, ForeignKey, Generated, Index, IndexPart, OrmDefault, Table,
    TableId, compact, without_schema,
};
use crate::hide::secrets::Secrets;

/// What is judged for one table.
struct Judge<'a> {
    table: &'a TableId,
    /// The domains and composite types of its database.
    own_types: &'a FxHashSet<String>,
    secrets: &'a Secrets,
}

impl Judge<'_> {
    /// For names and expressions, where a word is one of the table's own columns if it can be.
    fn in_sql(&self, text: &str) -> bool {
        self.secrets.are_in_part_of(self.table, text)
    }

    /// For comments and values, which may speak of anything.
    fn in_prose(&self, text: &str) -> bool {
        self.in_sql(text) || self.secrets.are_in(text)
    }

    /// The database's own types stay, though a hidden column may be called `uuid` or `date`.
    fn in_type(&self, text: &str) -> bool {
        let base = text.trim_end_matches("[]");
        let is_users_own = base.contains(['.', '"', '\'']) || self.own_types.contains(base);
        self.secrets.hide_relation(without_schema(base).trim_matches('"')) || (is_users_own && self.in_sql(base))
    }
}

pub(super) fn scrub(table: &mut Table, own_types: &FxHashSet<String>, secrets: &Secrets) {
    let Table {
        columns,
        comment,
        constraints,
        drift,
        extensions: Extensions { rails, others },
        foreign_keys,
        id,
        indexes,
        note,
        primary_key,
        name: _,
        owner: _,
        provenance: _,
        schema: _,
    } = table;
    let judge = Judge { table: id, own_types, secrets };
    let (in_sql, in_prose) = (|text: &str| judge.in_sql(text), |text: &str| judge.in_prose(text));
    columns.retain(|column| !secrets.hide_column(id, &column.name));
    for column in &mut *columns {
        scrub_column(column, &judge);
    }
    if secrets.hide_any_column(id, primary_key) {
        primary_key.clear();
    }
    constraints.retain_mut(|constraint| keep_constraint(constraint, &judge));
    let kept: FxHashSet<&String> = constraints.iter().map(|constraint| &constraint.id).collect();
    indexes.retain_mut(|index| {
        index.extensions.rails.comment.take_if(|text| in_prose(text));
        let backed = index.backs.as_ref().and_then(|backs| backs.constraint.as_ref());
        backed.is_none_or(|constraint| kept.contains(constraint)) && keep_index(index, &in_sql)
    });
    foreign_keys.retain_mut(|key| keep_foreign_key(key, &judge));
    comment.take_if(|text| in_prose(text));
    note.take_if(|text| in_prose(text));
    scrub_drift(drift, &in_prose);
    drop_foreign(others, &in_prose);
    scrub_options(rails, &judge);
}

fn scrub_options(rails: &mut rails::Table, judge: &Judge) {
    let rails::Table {
        exclusion_constraints,
        inherits,
        options,
        partition_by,
        partitions,
        charset: _,
        collation: _,
        file,
        line,
        partial: _,
    } = rails;
    scrub_place(file, line);
    let in_sql = |text: &str| judge.in_sql(text);
    exclusion_constraints.retain_mut(
        |Exclusion { expression, file, line, name, predicate, deferrable: _, using: _ }| {
            scrub_place(file, line);
            !any_reveals(name.iter().chain(&*predicate).chain([&*expression]), &in_sql)
        },
    );
    inherits.retain(|parent| !judge.in_prose(parent));
    options.take_if(|text| judge.in_prose(text));
    partition_by.take_if(|text| in_sql(text));
    partitions.retain_mut(|Partition { bound, indexes, name }| {
        bound.take_if(|text| judge.in_prose(text));
        indexes.retain_mut(|index| keep_index(index, &in_sql));
        !judge.in_prose(name)
    });
}

fn scrub_column(column: &mut Column, judge: &Judge) {
    let Column {
        comment,
        default,
        drift,
        r#enum,
        extensions: Extensions { rails: rails::Column { labels, on_update, spelling, charset: _, file, line }, others },
        generated,
        note,
        orm_default,
        r#type,
        type_name,
        auto_increment: _,
        collation: _,
        name: _,
        nullable: _,
        provenance: _,
        timezone: _,
    } = column;
    scrub_place(file, line);
    let in_prose = |text: &str| judge.in_prose(text);
    comment.take_if(|text| in_prose(text));
    note.take_if(|text| in_prose(text));
    on_update.take_if(|text| in_prose(text));
    orm_default.take_if(|default| matches!(&**default, OrmDefault { value, kind: _ } if in_prose(value)));
    let lost_default = default.take_if(|DefaultValue { value, kind: _ }| in_prose(value)).is_some();
    if let Some(Generated { expression, kind: _ }) = generated.as_deref_mut()
        && judge.in_sql(expression)
    {
        expression.clear();
    }
    let stand_in = match r#enum.as_deref_mut() {
        Some(Enum { name, values }) => {
            values.retain(|value| !in_prose(value));
            let is_named_after = name.take_if(|name| judge.secrets.are_in_name(name)).is_some();
            (is_named_after || judge.in_type(r#type)).then_some("enum")
        }
        None => judge.in_type(r#type).then_some("unknown"),
    };
    if let Some(stand_in) = stand_in {
        *r#type = format!("{stand_in}{}", if r#type.ends_with("[]") { "[]" } else { "" });
        *type_name = Some(stand_in.into());
    }
    if let Some(spelling) = spelling.as_deref_mut() {
        scrub_spelling(spelling, stand_in, lost_default, &in_prose);
    }
    scrub_labels(labels, &in_prose);
    scrub_drift(drift, &in_prose);
    drop_foreign(others, &in_prose);
}

fn scrub_spelling(spelling: &mut Spelling, stand_in: Option<&str>, lost_default: bool, reveals: Reveals) {
    let Spelling {
        default,
        enum_type,
        limit,
        r#type,
        array: _,
        implied_precision: _,
        precision: _,
        scale: _,
        size: _,
        unsigned: _,
    } = spelling;
    default.take_if(|json| lost_default || reveals(json));
    enum_type.take_if(|name| stand_in.is_some() || reveals(name));
    // Some gems put an enum's values here.
    limit.take_if(|json| json.starts_with('[') && reveals(json));
    if let Some(stand_in) = stand_in {
        *r#type = stand_in.into();
    }
}

/// Its id is made of its name or its parts, so it stays whole or goes.
pub(super) fn keep_index(index: &mut Index, reveals: Reveals) -> bool {
    let Index {
        dialect_options,
        drift,
        extensions:
            Extensions { rails: rails::Index { comment, storage, invisible: _, file, line, nulls_not_distinct: _ }, others },
        included,
        name,
        parts,
        predicate,
        backs: _,
        expression: _,
        id: _,
        method: _,
        partial: _,
        provenance: _,
        unique: _,
    } = index;
    scrub_place(file, line);
    comment.take_if(|text| reveals(text));
    storage.take_if(|text| reveals(text));
    scrub_drift(drift, reveals);
    drop_foreign(others, reveals);
    let part_reveals = |part: &IndexPart| {
        let IndexPart { column, expression, collation: _, length: _, nulls: _, opclass: _, order: _ } = part;
        any_reveals(column.iter().chain(expression), reveals)
    };
    !parts.iter().any(part_reveals)
        && !any_reveals(name.iter().chain(&*predicate).chain(&*included), reveals)
        && !dialect_options.as_ref().is_some_and(|options| reveals(&compact(options)))
}

fn keep_constraint(constraint: &mut Constraint, judge: &Judge) -> bool {
    let Constraint {
        columns,
        drift,
        expression,
        extensions:
            Extensions {
                rails: rails::Constraint { deferrable: _, file, line, not_valid: _, nulls_not_distinct: _ },
                others,
            },
        name,
        id: _,
        kind: _,
        provenance: _,
    } = constraint;
    scrub_place(file, line);
    let in_sql = |text: &str| judge.in_sql(text);
    scrub_drift(drift, &in_sql);
    drop_foreign(others, &in_sql);
    !judge.secrets.hide_any_column(judge.table, columns) && !any_reveals(name.iter().chain(&*expression), &in_sql)
}

fn keep_foreign_key(key: &mut ForeignKey, judge: &Judge) -> bool {
    let ForeignKey {
        columns,
        drift,
        // `set_columns` are some of `columns`.
        extensions:
            Extensions { rails: rails::ForeignKey { set_columns: _, file, line, not_enforced: _, not_valid: _ }, others },
        foreign_columns,
        foreign_table,
        name,
        deferrable: _,
        id: _,
        initially: _,
        on_delete: _,
        on_update: _,
        provenance: _,
    } = key;
    scrub_place(file, line);
    let (secrets, in_sql) = (judge.secrets, |text: &str| judge.in_sql(text));
    scrub_drift(drift, &in_sql);
    drop_foreign(others, &in_sql);
    // Its target need not be in the dump, and is then known by its names alone.
    !secrets.hide_table(foreign_table)
        && !secrets.are_in(foreign_table.name())
        && !secrets.hide_any_column(judge.table, columns)
        && !any_reveals(&*foreign_columns, &|column| secrets.are_in_part_of(foreign_table, column))
        && !any_reveals(&*name, &in_sql)
}
