//! The scopes that a join can hold: a macro's `-> { where(name: "photo") }`, with nothing but literal strings.

use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashMap;

use super::associations::Associations;
use super::step::Condition;
use crate::document::{Document, Family, Relationship, RelationshipId, Tables};

/// `column: "value"` and then a comma or the end. A value with an escape or an interpolation is not taken.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(?<column>\w+):\s*(?:"(?<double>[^"\\#]*)"|'(?<single>[^'\\]*)')\s*(?:,|$)"#)
        .expect("a valid pattern")
});

pub(super) struct LiteralScopes<'a>(FxHashMap<&'a RelationshipId, Vec<Condition<'a>>>);

impl<'a> LiteralScopes<'a> {
    pub(super) fn of(document: &'a Document, tables: &Tables, associations: &Associations) -> Self {
        let mut scopes = FxHashMap::default();
        for relationship in document.relationships.iter().filter(|found| found.rails().r#macro.is_some()) {
            if let [scope] = &relationship.constraints[..]
                && let Some(conditions) = parse(scope)
                && conditions.iter().all(|condition| stores_text(relationship, condition.column, tables, associations))
            {
                scopes.insert(&relationship.id, conditions);
            }
        }
        Self(scopes)
    }

    /// The conditions on the related table, if they are the association's whole scope.
    pub(super) fn get(&self, relationship: &Relationship) -> Option<&[Condition<'a>]> {
        self.0.get(&relationship.id).map(Vec::as_slice)
    }
}

fn parse(scope: &str) -> Option<Vec<Condition<'_>>> {
    let body = scope.strip_prefix("->")?.trim().strip_prefix('{')?.strip_suffix('}')?;
    let mut arguments = body.trim().strip_prefix("where(")?.strip_suffix(')')?;
    let mut conditions = Vec::new();
    while !arguments.is_empty() {
        let pair = PAIR.captures(arguments)?;
        let value = pair.name("double").or(pair.name("single"))?.as_str();
        conditions.push(Condition { column: pair.name("column")?.as_str(), value });
        arguments = &arguments[pair.get(0)?.end()..];
    }
    (!conditions.is_empty()).then_some(conditions)
}

/// Whether the related table has the column, and Active Record gives it a string as it is. An enum's label is not.
fn stores_text(relationship: &Relationship, column: &str, tables: &Tables, associations: &Associations) -> bool {
    let Some(table) = relationship.related_table.as_ref().and_then(|id| tables.get(id)) else { return false };
    let Some(model) = associations.related_model(relationship) else { return false };
    let family = table.column(column).map(|column| table.connection.type_of(column).family());
    let mut enums = model.lineage(&associations.models).flat_map(|model| &model.rails().enums);
    matches!(family, Some(Family::Text { .. } | Family::Enum)) && enums.all(|declared| declared.column != column)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_literal_string_is_a_condition() {
        assert_eq!(
            parse(r#"-> { where(name: "a, b: 'c'", kind: 'd') }"#).unwrap(),
            [Condition { column: "name", value: "a, b: 'c'" }, Condition { column: "kind", value: "d" }]
        );
    }

    #[test]
    fn anything_else_in_a_scope_leaves_all_of_it_unread() {
        for scope in [
            "-> { where(name: name) }",
            r##"-> { where(name: "#{kind}_photo") }"##,
            r#"-> { where(name: "a", size: 1) }"#,
            r#"-> { where(name: "a").order(:id) }"#,
            r#"-> { where(name: "a").or(where(name: "b")) }"#,
            r#"-> { where.not(name: "a") }"#,
            r#"->(pet) { where(name: "a") }"#,
            "-> { where() }",
        ] {
            assert_eq!(parse(scope), None, "{scope}");
        }
    }
}
