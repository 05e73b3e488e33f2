//! One part of a table as a row of text, with all that its JSON has.

use std::fmt::Display;
use std::sync::LazyLock;

use itertools::Itertools;
use regex_lite::Regex;

use super::terminal::{flag, labelled, labelled_names, listed};
use crate::query::rails_schema::{Association, Column, Constraint, ForeignKey, Index, Labels, Model, PerPart};
use crate::text::one_line;

/// `decimal(8, 2)[]`.
fn type_with_sizes(column: &Column) -> String {
    let mut text = column.r#type.clone();
    let sizes = listed([
        column.limit.as_ref().map(ToString::to_string),
        column.precision.map(|digits| digits.to_string()),
        column.scale.map(|digits| digits.to_string()),
        column.size.clone(),
    ]);
    if !sizes.is_empty() {
        text += &format!("({sizes})");
    }
    // A type from SQL already has its brackets.
    if column.array && !text.ends_with(']') {
        text += "[]";
    }
    text
}

/// A string, with the cast to text that PostgreSQL may have added, or a name with that cast.
static CAST_TO_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let cast = r"::(?:text|character varying)\b(?:\[\])?";
    let string = format!(r"(?<string>'[^']*')(?:{cast})*(?<length>\(\d+\))?");
    let name = r"(?<before>^|\W)\((?<name>\w+)\)::text\b(?:\[\])?";
    Regex::new(&format!("{string}|{name}")).expect("a valid pattern")
});

/// `state = 'open'` for PostgreSQL's `(state)::text = 'open'::text`. `--json` has the expression as it is.
fn as_written(sql: &str) -> String {
    let without_cast = |found: &regex_lite::Captures| match (found.name("string"), found.name("length")) {
        // A cast to a length may cut the string.
        (Some(_), Some(_)) => found[0].to_owned(),
        (Some(string), None) => string.as_str().to_owned(),
        (None, _) => format!("{}{}", &found["before"], &found["name"]),
    };
    CAST_TO_TEXT.replace_all(sql, without_cast).into_owned()
}

/// `draft: 0, live: 1`.
pub(super) fn label_pairs(labels: &Labels) -> String {
    labels.iter().map(|(label, value)| format!("{label}: {value}")).join(", ")
}

/// The same as a Ruby hash.
fn enum_labels(labels: &Labels) -> String {
    format!("{{ {} }}", label_pairs(labels))
}

pub(super) fn column_row(column: &Column) -> [String; 4] {
    let default = column.default.as_ref().map(ToString::to_string);
    let generated = if column.stored { "stored as" } else { "virtual as" };
    let notes = listed([
        flag(column.primary_key, "primary key"),
        flag(column.unsigned, "unsigned"),
        labelled("default", default.or_else(|| column.default_function.as_deref().map(as_written))),
        labelled(generated, column.r#as.as_deref().map(as_written)),
        flag(column.r#virtual && column.r#as.is_none(), "generated"),
        labelled("collate", column.collation.as_ref()),
        labelled("of type", column.enum_type.as_ref().filter(|name| !column.r#type.contains(*name))),
        (!column.values.is_empty()).then(|| format!("one of ({})", column.values.join(", "))),
        labelled("enum", (!column.r#enum.is_empty()).then(|| enum_labels(&column.r#enum))),
        labelled("#", column.comment.as_deref().map(one_line)),
    ]);
    let null = if column.null { "" } else { "not null" };
    [column.name.clone(), type_with_sizes(column), null.into(), notes]
}

pub(super) fn constraint_rows(kind: &str, constraints: &[Constraint]) -> impl Iterator<Item = [String; 2]> {
    constraints.iter().map(move |constraint| {
        let definition = constraint.expression.as_deref().map_or_else(|| constraint.columns.join(", "), as_written);
        let notes = listed([
            Some(format!("{kind} ({definition})")),
            labelled("using", constraint.using.as_ref()),
            labelled("where", constraint.r#where.as_deref().map(as_written)),
            flag(constraint.nulls_not_distinct, "nulls not distinct"),
            labelled("deferrable", constraint.deferrable),
            flag(constraint.validate.is_some(), "not valid"),
        ]);
        [constraint.name.clone().unwrap_or_default(), notes]
    })
}

pub(super) fn model_row(model: &Model) -> [String; 3] {
    let enums = model.enums.iter().map(|(column, labels)| Some(format!("enum {column} {}", enum_labels(labels))));
    let notes = [
        labelled("<", model.parent.as_ref()),
        labelled("told apart by", model.inheritance_column.as_ref()),
        labelled_names("primary key", &model.primary_key),
        flag(model.default_scope, "has a default scope"),
        labelled_names("ignores", &model.ignored_columns),
    ];
    [model.name.clone(), model.source.clone().unwrap_or_default(), listed(notes.into_iter().chain(enums))]
}

/// What an option of an index says of one of its parts.
fn of_part<T: Display>(option: Option<&PerPart<T>>, part: &str) -> Option<String> {
    match option? {
        PerPart::All(value) => Some(value.to_string()),
        PerPart::Each(values) => values.get(part).map(ToString::to_string),
    }
}

/// `title(20) text_pattern_ops desc`, as in SQL.
fn index_part(index: &Index, part: &str) -> String {
    let length = of_part(index.length.as_ref(), part).map(|length| format!("({length})")).unwrap_or_default();
    let after = [of_part(index.opclass.as_ref(), part), of_part(index.order.as_ref(), part)];
    std::iter::once(as_written(part) + &length).chain(after.into_iter().flatten()).join(" ")
}

pub(super) fn index_row(index: &Index) -> [String; 3] {
    let notes = listed([
        flag(index.unique, "unique"),
        labelled("using", index.using.as_ref().or(index.r#type.as_ref())),
        labelled_names("include", &index.include),
        flag(index.nulls_not_distinct, "nulls not distinct"),
        flag(index.enabled.is_some(), "disabled"),
        labelled("where", index.r#where.as_deref().map(as_written)),
    ]);
    let parts = index.columns.iter().map(|part| index_part(index, part)).join(", ");
    [index.name.clone().unwrap_or_default(), format!("({parts})"), notes]
}

pub(super) fn foreign_key_row(key: &ForeignKey) -> [String; 3] {
    let target = key.primary_key.as_ref().map_or("id".into(), ToString::to_string);
    let notes = listed([
        labelled("on delete", key.on_delete),
        labelled("on update", key.on_update),
        labelled("deferrable", key.deferrable),
        flag(key.validate.is_some(), "not valid"),
        labelled("named", key.name.as_ref()),
    ]);
    [format!("{}.{}", key.from_table, key.column), format!("→ {}.{target}", key.to_table), notes]
}

pub(super) fn association_row(association: &Association) -> [String; 5] {
    let types = association.types.iter().join(" or ");
    let notes = listed([
        association.on.clone(),
        labelled("through", association.through.as_ref()),
        labelled("polymorphic on", association.polymorphic.as_ref()),
        labelled("dependent", association.dependent.as_ref()),
        association.optional.map(|optional| if optional { "optional" } else { "required" }.into()),
        flag(association.conditional, "conditional"),
        association.scope.as_deref().map(one_line),
        association.problem.clone(),
    ]);
    [
        association.model.clone().unwrap_or_default(),
        association.r#type.clone(),
        association.name.clone(),
        association.class.clone().unwrap_or(types),
        notes,
    ]
}

#[cfg(test)]
mod tests {
    use super::as_written;

    #[test]
    fn the_casts_to_text_that_postgresql_adds_are_left_out() {
        assert_eq!(as_written("((state)::text = 'a b'::character varying::text)"), "(state = 'a b')");
        assert_eq!(as_written("lower((email)::text)"), "lower(email)");
    }

    #[test]
    fn other_casts_and_what_a_string_holds_stay() {
        for sql in ["'{}'::jsonb", "'(a)::text'", "max(id)::text", "'a'::text_format", "'abc'::character varying(2)"] {
            assert_eq!(as_written(sql), sql);
        }
    }
}
