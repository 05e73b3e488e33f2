//! Finds the differences between the indexes, foreign keys and constraints of two tables.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::fields::{Fields, side};
use super::scopes::Scoped;
use crate::document::comparison::Difference;
use crate::document::{
    Action, Both, Certainty, Constraint, ConstraintKind, ForeignKey, Index, IndexPart, ObjectType, Order, Table,
};

pub(super) fn differences(sides: Both<&Scoped>, tables: Both<&Table>) -> Vec<Difference> {
    let mut differences = of_parts::<Index>(sides, tables);
    differences.extend(of_parts::<ForeignKey>(sides, tables));
    differences.extend(of_parts::<Constraint>(sides, tables));
    differences
}

#[derive(Clone, Copy, PartialEq)]
enum MatchedBy {
    Name,
    /// What it is on.
    Signature,
}

/// An index, a foreign key or a constraint, with what it can be matched by.
struct Part<'a, T> {
    entity: &'a T,
    id: &'a str,
    name: Option<&'a str>,
    signature: String,
    /// A check never matches a unique constraint.
    constraint_kind: Option<ConstraintKind>,
}

/// How one kind of part is matched and compared.
trait PartKind: Sized {
    const OBJECT_TYPE: ObjectType;
    /// What a difference's key calls the signature.
    const SIGNATURE_WORD: &str;
    const PASSES: [MatchedBy; 2];

    fn parts<'a>(side: &Scoped<'a>, table: &'a Table) -> Vec<Part<'a, Self>>;

    fn compare(fields: &mut Fields, sides: Both<&Scoped>, parts: Both<&Part<Self>>, matched_by: MatchedBy);
}

/// The changed, the missing and the extra parts of one kind.
fn of_parts<T: PartKind>(sides: Both<&Scoped>, tables: Both<&Table>) -> Vec<Difference> {
    let mut unmatched = sides.zip_with(tables, |side, table| {
        let mut parts = T::parts(side, table);
        parts.sort_by_key(|part| part.id);
        parts
    });
    let mut differences = Vec::new();
    for matched_by in T::PASSES {
        for pair in unmatched.take_pairs(|part| part.identity(matched_by)) {
            let mut fields = Fields::new();
            fields.when_both_known("name", pair.as_ref().map(|part| part.name));
            T::compare(&mut fields, sides, pair.as_ref(), matched_by);
            differences.extend(difference(tables, &pair.map(Some), matched_by, fields));
        }
    }
    for alone in unmatched.into_unpaired() {
        differences.extend(difference(tables, &alone, MatchedBy::Name, Fields::new()));
    }
    differences
}

impl<T> Part<'_, T> {
    fn identity(&self, matched_by: MatchedBy) -> Option<(Option<ConstraintKind>, String)> {
        let text = match matched_by {
            MatchedBy::Name => self.name?,
            MatchedBy::Signature => &self.signature,
        };
        Some((self.constraint_kind, text.to_owned()))
    }
}

fn difference<T: PartKind>(
    tables: Both<&Table>,
    parts: &Both<Option<Part<T>>>,
    matched_by: MatchedBy,
    fields: Fields,
) -> Option<Difference> {
    let first = parts.base.as_ref().or(parts.target.as_ref())?;
    let mut key = vec![tables.base.name.clone()];
    key.extend(first.constraint_kind.map(|kind| kind.to_string()));
    match first.name {
        Some(name) if matched_by == MatchedBy::Name => key.extend(["name".into(), name.into()]),
        _ => key.extend([T::SIGNATURE_WORD.into(), first.signature.clone()]),
    }
    let ends = tables.zip_with(parts.as_ref(), |table, part| {
        let part = part.as_ref()?;
        Some(side(table, Some(part.id), &format!(".{}", part.name.unwrap_or(&part.signature))))
    });
    fields.into_difference(T::OBJECT_TYPE, key, ends)
}

/// An index's columns and expressions as the contract lists them. `?` stands for an expression that is not known.
fn listed_parts(side: &Scoped, index: &Index) -> String {
    let describe = |part: &IndexPart| {
        let expression = || format!("expr:{}", side.normalize(part.expression.as_deref()));
        let order = if part.order == Some(Order::Desc) { " desc" } else { "" };
        part.column.clone().unwrap_or_else(expression) + order
    };
    let lacks_expression = index.expression && index.parts.iter().all(|part| part.expression.is_none());
    index.parts.iter().map(describe).join(",") + if lacks_expression { ",?" } else { "" }
}

impl PartKind for Index {
    const OBJECT_TYPE: ObjectType = ObjectType::Index;
    const SIGNATURE_WORD: &str = "parts";
    const PASSES: [MatchedBy; 2] = [MatchedBy::Name, MatchedBy::Signature];

    fn parts<'a>(side: &Scoped<'a>, table: &'a Table) -> Vec<Part<'a, Self>> {
        let compared = table.indexes.iter().filter(|index| side.is_compared(index.provenance) && !index.is_implied());
        let part = |index: &'a Self| Part {
            entity: index,
            id: &index.id,
            name: index.name.as_deref(),
            signature: format!("{}({})", if index.unique { "unique " } else { "" }, listed_parts(side, index)),
            constraint_kind: None,
        };
        compared.map(part).collect()
    }

    fn compare(fields: &mut Fields, sides: Both<&Scoped>, parts: Both<&Part<Self>>, _: MatchedBy) {
        let indexes = parts.map(|part| part.entity);
        fields.exactly("unique", indexes.map(|index| index.unique));
        let listed = sides.zip_with(indexes, listed_parts);
        if listed.differ() {
            fields.add("parts", listed, Certainty::certain_if(indexes.iter().all(|index| !index.expression)));
        }
        fields.in_any_case("method", indexes.map(|index| index.method.as_deref()));
        if sides.zip_with(indexes, |side, index| (index.partial, side.normalize(index.predicate.as_deref()))).differ() {
            fields.add("predicate", indexes.map(|index| &index.predicate), Certainty::Likely);
        }
        if indexes.map(|index| index.included.iter().collect::<BTreeSet<_>>()).differ() {
            fields.add("included", indexes.map(|index| &index.included), Certainty::Certain);
        }
    }
}

/// Nothing for an action that does what no action does. On MySQL, `RESTRICT` is one.
fn effect(action: Option<Action>, sides: Both<&Scoped>) -> Option<Action> {
    match action? {
        Action::NoAction => None,
        Action::Restrict if sides.iter().any(|side| side.connection.is_mysql()) => None,
        other => Some(other),
    }
}

impl PartKind for ForeignKey {
    const OBJECT_TYPE: ObjectType = ObjectType::ForeignKey;
    const SIGNATURE_WORD: &str = "references";
    const PASSES: [MatchedBy; 2] = [MatchedBy::Signature, MatchedBy::Name];

    fn parts<'a>(side: &Scoped<'a>, table: &'a Table) -> Vec<Part<'a, Self>> {
        let part = |key: &'a Self| {
            let (columns, foreign_columns) = (key.columns.join(","), key.foreign_columns.join(","));
            let signature = format!("{columns}->{}({foreign_columns})", side.referenced_name(key));
            Part { entity: key, id: &key.id, name: key.name.as_deref(), signature, constraint_kind: None }
        };
        table.foreign_keys.iter().filter(|key| side.is_compared(key.provenance)).map(part).collect()
    }

    fn compare(fields: &mut Fields, sides: Both<&Scoped>, parts: Both<&Part<Self>>, _: MatchedBy) {
        let keys = parts.map(|part| part.entity);
        fields.exactly("columns", keys.map(|key| &key.columns));
        fields.exactly("foreignTable", sides.zip_with(keys, Scoped::referenced_name));
        fields.exactly("foreignColumns", keys.map(|key| &key.foreign_columns));
        let (on_delete, on_update) = (keys.map(|key| key.on_delete), keys.map(|key| key.on_update));
        for (field, actions) in [("onDelete", on_delete), ("onUpdate", on_update)] {
            if actions.map(|action| effect(action, sides)).differ() {
                fields.add(field, actions, Certainty::Certain);
            }
        }
        fields.when_both_known("deferrable", keys.map(|key| key.deferrable));
        fields.when_both_known("initially", keys.map(|key| key.initially));
    }
}

fn is_known_by_columns(constraint: &Constraint) -> bool {
    constraint.kind == ConstraintKind::Unique && !constraint.columns.is_empty()
}

impl PartKind for Constraint {
    const OBJECT_TYPE: ObjectType = ObjectType::Constraint;
    const SIGNATURE_WORD: &str = "definition";
    const PASSES: [MatchedBy; 2] = [MatchedBy::Name, MatchedBy::Signature];

    fn parts<'a>(side: &Scoped<'a>, table: &'a Table) -> Vec<Part<'a, Self>> {
        let part = |constraint: &'a Self| Part {
            entity: constraint,
            id: &constraint.id,
            name: constraint.name.as_deref(),
            signature: if is_known_by_columns(constraint) {
                constraint.columns.join(",")
            } else {
                side.normalize(constraint.expression.as_deref())
            },
            constraint_kind: Some(constraint.kind),
        };
        table.constraints.iter().filter(|constraint| side.is_compared(constraint.provenance)).map(part).collect()
    }

    fn compare(fields: &mut Fields, _: Both<&Scoped>, parts: Both<&Part<Self>>, matched_by: MatchedBy) {
        let constraints = parts.map(|part| part.entity);
        if parts.map(|part| &part.signature).differ() && !is_known_by_columns(constraints.base) {
            fields.add("expression", constraints.map(|constraint| &constraint.expression), Certainty::Likely);
        }
        if matched_by == MatchedBy::Name && constraints.base.kind == ConstraintKind::Unique {
            fields.exactly("columns", constraints.map(|constraint| &constraint.columns));
        }
    }
}
