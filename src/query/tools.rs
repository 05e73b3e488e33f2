//! The tools on offer: their names, when to call each, and what each takes.

use serde::Serialize;
use serde_json::{Map, Value, json};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr, VariantNames};

use crate::document::{Certainty, Change, ObjectType, Severity};
use crate::error::{Result, error};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Display,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(crate) enum Tool {
    RailsSchema,
    RailsJoinPath,
    RailsImpact,
    RailsDiff,
    RailsDiagnostics,
    RailsStatus,
    SchemaOverview,
    SchemaSearch,
    SchemaGetTable,
    SchemaGetModel,
    SchemaGetRelationships,
    SchemaCompare,
}

/// The tools that the settings list, or all of them.
pub(crate) fn offered(listed: Option<&Vec<String>>) -> Result<Vec<Tool>> {
    let Some(listed) = listed else { return Ok(Tool::iter().collect()) };
    let unknown = |name| error!(".laranex.yml lists the tool {name}; there are: {}", Tool::VARIANTS.join(", "));
    let listed =
        listed.iter().map(|name| name.parse::<Tool>().map_err(|_| unknown(name))).collect::<Result<Vec<_>>>()?;
    Ok(Tool::iter().filter(|tool| listed.contains(tool)).collect())
}

enum Takes {
    Text,
    RequiredText,
    Names,
    Count,
    OneOf(&'static [&'static str]),
}

impl Tool {
    /// Whether it is one of the six that every laranex server has, with their paging and their plain-text errors.
    pub(crate) fn is_laranex(self) -> bool {
        self >= Self::SchemaOverview
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::RailsSchema => {
                "Call before writing a query, migration or model. With no arguments: all tables. With table: columns, \
                 indexes, foreign keys, models, associations and enum meanings. With search: tables and columns by name."
            }
            Self::RailsJoinPath => {
                "Call before joining two tables or models. Gives up to three routes, best first, with SQL, Active Record \
                 joins, and the hops that multiply rows."
            }
            Self::RailsImpact => {
                "Call before dropping, renaming or changing a table or column. Gives the foreign keys, cascades, \
                 associations, indexes, views, triggers and models that depend on it."
            }
            Self::RailsDiff => {
                "Call to review a branch or a migration. Gives the schema changes since a git revision, breaking ones first."
            }
            Self::RailsDiagnostics => {
                "Call to find schema faults, such as missing indexes, with fixes, and what could not be read."
            }
            Self::RailsStatus => {
                "Call to learn the Rails version, the databases and adapters, and how completely each was read."
            }
            Self::SchemaOverview => {
                "Call first for the laranex document's table IDs, counts and coverage. Follow nextOffset to page."
            }
            Self::SchemaSearch => {
                "Call to find the IDs of tables, columns, indexes, keys, models and relationships by name."
            }
            Self::SchemaGetTable => "Call for one section of a table in full detail, with exact SQL types.",
            Self::SchemaGetModel => "Call for a model's table, source line and declared relationships.",
            Self::SchemaGetRelationships => "Call to list ORM relationships or foreign keys, of one table or of all.",
            Self::SchemaCompare => {
                "Call for the stored comparisons between shards or tenant schemas, or their differences."
            }
        }
    }

    fn arguments(self) -> Vec<(&'static str, Takes, &'static str)> {
        use Takes::{Count, Names, OneOf, RequiredText, Text};
        let severity = || ("severity", OneOf(Severity::VARIANTS), "");
        let certainty = || ("certainty", OneOf(Certainty::VARIANTS), "");
        let mut arguments = match self {
            Self::RailsSchema => vec![
                ("table", Names, "Tables, views or model classes: one, a list, or comma-separated"),
                ("search", Text, "Part of a table or column name, in any case"),
                ("detail", OneOf(&["overview", "full"]), "Default: overview, or full with table"),
                ("database", Text, "Default: the primary one"),
                ("offset", Count, "An overview's next_offset"),
            ],
            Self::RailsJoinPath => {
                vec![("from", RequiredText, "Table or model"), ("to", RequiredText, "Table or model")]
            }
            Self::RailsImpact => vec![("table", RequiredText, "Table or model"), ("column", Text, "")],
            Self::RailsDiff => vec![("base", Text, "Git revision. Default: the merge base with the default branch")],
            Self::RailsDiagnostics => vec![
                ("kind", Text, "Such as missing_index"),
                severity(),
                certainty(),
                ("table", Text, "Table or model"),
                ("limit", Count, "1-100, default 50"),
                ("offset", Count, "The last next_offset"),
            ],
            Self::RailsStatus | Self::SchemaOverview => Vec::new(),
            Self::SchemaSearch => vec![("query_text", RequiredText, "Substring, in any case")],
            Self::SchemaGetTable => vec![
                ("table", RequiredText, "ID, such as primary:users"),
                ("section", OneOf(super::laranex::Section::VARIANTS), "Default: columns"),
            ],
            Self::SchemaGetModel => vec![("model", RequiredText, "ID, such as Shop::Order")],
            Self::SchemaGetRelationships => {
                vec![("table", Text, "ID"), ("kind", OneOf(&["orm", "foreign_key"]), "Default: orm")]
            }
            Self::SchemaCompare => vec![
                ("section", OneOf(&["comparisons", "differences"]), "Default: comparisons"),
                ("comparison", Text, "ID"),
                ("baseline", Text, "CONNECTION[:SCHEMA]"),
                ("target", Text, "CONNECTION[:SCHEMA]"),
                ("object_type", OneOf(ObjectType::VARIANTS), ""),
                ("change", OneOf(Change::VARIANTS), ""),
                severity(),
                certainty(),
            ],
        };
        if self.is_laranex() {
            arguments.extend([
                ("limit", Count, "1-100, default 25"),
                ("offset", Count, "Default 0"),
                ("revision", Text, "From the last page"),
            ]);
        }
        arguments
    }

    pub(crate) fn argument_names(self) -> Vec<&'static str> {
        self.arguments().into_iter().map(|(name, ..)| name).collect()
    }

    /// Flat, with no `$ref` and no list of types, which some clients cannot take.
    pub(crate) fn input_schema(self) -> Map<String, Value> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for (name, takes, description) in self.arguments() {
            required.extend(matches!(takes, Takes::RequiredText).then_some(name));
            let mut schema = match takes {
                Takes::Text | Takes::RequiredText => json!({"type": "string"}),
                Takes::Names => json!({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}),
                Takes::Count => json!({"type": "integer"}),
                Takes::OneOf(words) => json!({"type": "string", "enum": words}),
            };
            if !description.is_empty() {
                schema["description"] = description.into();
            }
            properties.insert(name.into(), schema);
        }
        let mut schema = Map::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
        schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
        schema
    }
}
