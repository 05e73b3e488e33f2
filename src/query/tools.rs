//! The tools on offer: their names, when to call each, and what each takes.

use serde::Serialize;
use serde_json::{Map, Value};
use strum::{Display, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr, VariantNames};

use super::choices::{CompareSection, Detail, RelationshipKind, TableSection};
use super::parameter::Parameter;
use crate::document::{Certainty, Change, ObjectType, Severity};
use crate::error::{Result, error};
use crate::live::Level;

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
    RailsModel,
    RailsJoinPath,
    RailsImpact,
    RailsDiff,
    RailsDiagnostics,
    RailsStatus,
    AppRoutes,
    AppPackages,
    SchemaOverview,
    SchemaSearch,
    SchemaGetTable,
    SchemaGetModel,
    SchemaGetRelationships,
    SchemaCompare,
    ListConnections,
    RunQuery,
    ExplainQuery,
    ProposeQuery,
}

/// The tools that the settings list, or all of them, up to the level that a person has granted.
pub(crate) fn offered(listed: Option<&Vec<String>>, level: Level) -> Result<Vec<Tool>> {
    let granted = Tool::iter().filter(|tool| tool.level() <= level);
    let Some(listed) = listed else { return Ok(granted.collect()) };
    let mut chosen = Vec::new();
    for name in listed {
        let unknown = |_| error!(".laranex.yml lists the tool {name}; there are: {}", Tool::VARIANTS.join(", "));
        chosen.push(name.parse::<Tool>().map_err(unknown)?);
    }
    Ok(granted.filter(|tool| chosen.contains(tool)).collect())
}

impl Tool {
    /// Whether it is one of the six that every laranex server has, with their paging and their plain-text errors.
    pub(crate) fn is_laranex(self) -> bool {
        matches!(
            self,
            Self::SchemaOverview
                | Self::SchemaSearch
                | Self::SchemaGetTable
                | Self::SchemaGetModel
                | Self::SchemaGetRelationships
                | Self::SchemaCompare
        )
    }

    /// The least at which it is offered.
    pub(crate) fn level(self) -> Level {
        match self {
            Self::ListConnections => Level::Structure,
            Self::RunQuery | Self::ExplainQuery => Level::Read,
            Self::ProposeQuery => Level::Propose,
            _ => Level::Off,
        }
    }

    /// Such a tool is not offered for a snapshot.
    pub(crate) fn needs_files(self) -> bool {
        matches!(self, Self::AppRoutes | Self::AppPackages)
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::RailsSchema => {
                "Start here, before writing a query, migration or model. With no arguments: all tables, and the hubs. With table: columns, \
                 indexes, foreign keys, models, associations and enum meanings. With search: tables, columns and attributes by name."
            }
            Self::RailsModel => {
                "Call before querying or changing through a model. Gives its associations, scopes with their bodies, \
                 validations, callbacks, enums, states, and stored, aliased and encrypted attributes, own and inherited."
            }
            Self::RailsJoinPath => {
                "Call before joining two tables or models. Gives up to three paths, best first, with SQL, Active Record \
                 joins, and the hops that multiply rows."
            }
            Self::RailsImpact => {
                "Call before dropping, renaming or changing a table or column. Gives the foreign keys, cascades, \
                 associations, indexes, views, triggers, models and lines of code that depend on it."
            }
            Self::RailsDiff => {
                "Call after writing a migration, which need not have run, or to review a branch. Gives the schema \
                 changes since a git revision, breaking ones first, and what the new migrations risk."
            }
            Self::RailsDiagnostics => {
                "Call after writing code or a migration. Finds unknown columns in code, schema faults and the risks \
                 of pending migrations, with fixes; and what could not be read."
            }
            Self::RailsStatus => {
                "Call to learn the Rails version, the databases and adapters, and how completely each was read."
            }
            Self::AppRoutes => {
                "Call to learn which action serves a URL, or a route's path and name. Up to five routes come with \
                 their constraints and before_actions."
            }
            Self::AppPackages => "Call for the Ruby, Rails and gem versions, and the app's own engines and packs.",
            Self::SchemaOverview => {
                "Call for the IDs that the other schema_* tools take, with counts and coverage. Follow nextOffset to page."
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
            Self::ListConnections => "Call for the live databases that you may use, and how far.",
            Self::RunQuery => "Call to read a live database's rows with one SELECT. Secret columns are hidden.",
            Self::ExplainQuery => "Call to learn why a SELECT is slow: gives its estimated plan, without running it.",
            Self::ProposeQuery => {
                "Call to change a live database with one statement, which runs only if the person approves it."
            }
        }
    }

    fn own_parameters(self) -> Vec<Parameter> {
        match self {
            Self::RailsSchema => vec![
                Parameter::text("table").about("Tables, views or model classes, comma-separated"),
                Parameter::text("search").about("Part of a name, in any case"),
                Parameter::choice::<Detail>("detail").about("Default: overview, or full with table"),
                Parameter::text("database").about("Default: the primary one"),
                Parameter::integer("offset").about("An overview's next_offset"),
            ],
            Self::RailsModel => vec![Parameter::text("model").required().about("Class, or its table")],
            Self::RailsJoinPath => vec![
                Parameter::text("from").required().about("Table or model"),
                Parameter::text("to").required().about("Table or model"),
            ],
            Self::RailsImpact => {
                vec![Parameter::text("table").required().about("Table or model"), Parameter::text("column")]
            }
            Self::RailsDiff => {
                vec![Parameter::text("base").about("Git revision. Default: the merge base with the default branch")]
            }
            Self::RailsDiagnostics => vec![
                Parameter::text("kind").about("Such as missing_index"),
                Parameter::choice::<Severity>("severity"),
                Parameter::choice::<Certainty>("certainty"),
                Parameter::text("table").about("Table or model"),
                Parameter::text("since").about("Git revision: only what is new"),
                Parameter::integer("limit").about("1-100, default 50"),
                Parameter::integer("offset").about("The last next_offset"),
            ],
            Self::AppRoutes => vec![
                Parameter::text("search").about("A URL, as in GET /users/1; or part of a path, name or controller"),
                Parameter::integer("offset").about("The last next_offset"),
            ],
            Self::AppPackages => vec![Parameter::text("name").about("A gem, for its dependencies; or part of a name")],
            Self::RailsStatus | Self::SchemaOverview | Self::ListConnections => Vec::new(),
            Self::RunQuery => {
                vec![Parameter::text("sql").required(), Parameter::integer("limit").about("1-1000, default 200")]
            }
            Self::ExplainQuery => vec![Parameter::text("sql").required()],
            Self::ProposeQuery => vec![Parameter::text("sql").required(), Parameter::text("reason").required()],
            Self::SchemaSearch => vec![Parameter::text("query_text").required().about("Substring, in any case")],
            Self::SchemaGetTable => vec![
                Parameter::text("table").required().about("ID, such as primary:users"),
                Parameter::choice::<TableSection>("section").about("Default: columns"),
            ],
            Self::SchemaGetModel => vec![Parameter::text("model").required().about("ID, such as Shop::Order")],
            Self::SchemaGetRelationships => vec![
                Parameter::text("table").about("ID"),
                Parameter::choice::<RelationshipKind>("kind").about("Default: orm"),
            ],
            Self::SchemaCompare => vec![
                Parameter::choice::<CompareSection>("section").about("Default: comparisons"),
                Parameter::text("comparison").about("ID"),
                Parameter::text("baseline").about("CONNECTION[:SCHEMA]"),
                Parameter::text("target").about("CONNECTION[:SCHEMA]"),
                Parameter::choice::<ObjectType>("object_type"),
                Parameter::choice::<Change>("change"),
                Parameter::choice::<Severity>("severity"),
                Parameter::choice::<Certainty>("certainty"),
            ],
        }
    }

    fn parameters(self, level: Level) -> Vec<Parameter> {
        let (mut parameters, connection) = (self.own_parameters(), Parameter::text("connection"));
        parameters.extend(match self {
            _ if level == Level::Off => None,
            Self::RailsSchema => Some(connection.about("Read this live database")),
            Self::RailsDiff => Some(connection.about("Give its drift from the dump")),
            Self::RunQuery | Self::ExplainQuery | Self::ProposeQuery => Some(connection),
            _ => None,
        });
        if self.is_laranex() {
            parameters.extend([
                Parameter::integer("limit").about("1-100, default 25"),
                Parameter::integer("offset").about("Default 0"),
                Parameter::text("revision").about("From the last page"),
            ]);
        }
        parameters
    }

    pub(crate) fn argument_names(self, level: Level) -> Vec<&'static str> {
        self.parameters(level).into_iter().map(|parameter| parameter.name).collect()
    }

    pub(crate) fn input_schema(self, level: Level) -> Map<String, Value> {
        Parameter::schema_of_all(&self.parameters(level))
    }
}
