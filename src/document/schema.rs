//! Connections and what their databases hold.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::{AsRefStr, Display, EnumIter, EnumString, IntoStaticStr};

use super::{Extensions, TableId, rails};

/// In key order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, EnumIter, IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub(crate) enum Feature {
    CheckConstraints,
    ColumnTypes,
    Columns,
    Comments,
    Defaults,
    ForeignKeys,
    IncludedColumns,
    IndexExpressions,
    IndexPredicates,
    Indexes,
    Models,
    PrimaryKeys,
    ReferentialActions,
    Relationships,
    Tables,
    UniqueConstraints,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Complete,
    Partial,
    Unavailable,
    NotApplicable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum OwnerKind {
    Application,
    Framework,
    Package,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DefaultKind {
    Literal,
    Expression,
    Sequence,
    Identity,
    Raw,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OrmDefaultKind {
    Scalar,
    Callable,
    Sequence,
    Expression,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Storage {
    Stored,
    Virtual,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Order {
    Asc,
    Desc,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Nulls {
    First,
    Last,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BackingKind {
    PrimaryKey,
    UniqueConstraint,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub(crate) enum ConstraintKind {
    Unique,
    Check,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Initially {
    Deferred,
    Immediate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub(crate) enum Action {
    Cascade,
    #[serde(rename = "SET NULL")]
    #[strum(serialize = "SET NULL")]
    SetNull,
    #[serde(rename = "SET DEFAULT")]
    #[strum(serialize = "SET DEFAULT")]
    SetDefault,
    Restrict,
    #[serde(rename = "NO ACTION")]
    #[strum(serialize = "NO ACTION")]
    NoAction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Observer {
    Database,
    Declared,
}

/// The kind of database server.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, AsRefStr, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Driver {
    Postgresql,
    Mysql,
    Mariadb,
    Sqlite,
    /// One whose SQL and types we do not know.
    #[serde(untagged)]
    #[strum(default, transparent)]
    Other(String),
}

/// Which sources observed an entity, in the order written.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Provenance(&'static [Observer]);

impl Provenance {
    pub(crate) const DECLARED: Self = Self(&[Observer::Declared]);

    pub(super) fn has(self, observer: Observer) -> bool {
        self.0.contains(&observer)
    }
}

impl<'de> Deserialize<'de> for Provenance {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use Observer::{Database, Declared};
        const VALID: [&[Observer]; 4] = [&[Declared], &[Database], &[Database, Declared], &[Declared, Database]];
        let written = Vec::<Observer>::deserialize(deserializer)?;
        let valid = VALID.into_iter().find(|valid| *valid == written);
        valid.map(Self).ok_or_else(|| serde::de::Error::custom("provenance lists database, declared or both, once"))
    }
}

entities! {
    struct Connection {
        coverage: Coverages,
        default_schema: Option<String>,
        driver: Option<Driver>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Connection>,
        id: String,
        name: String,
        /// Shared with the cache of the dump that they were read from.
        tables: Vec<Arc<Table>>,
    }

    struct Coverages {
        database: Option<Coverage>,
        declared: Option<Coverage>,
    }

    struct Coverage {
        complete: bool,
        features: BTreeMap<Feature, State>,
        schemas: Option<Vec<String>>,
    }

    struct Table {
        columns: Vec<Column>,
        comment: Option<String>,
        constraints: Vec<Constraint>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Table>,
        foreign_keys: Vec<ForeignKey>,
        id: TableId,
        indexes: Vec<Index>,
        name: String,
        note: Option<String>,
        owner: Owner,
        primary_key: Vec<String>,
        provenance: Provenance,
        schema: Option<String>,
    }

    struct Owner {
        kind: OwnerKind,
        package: Option<String>,
    }

    struct Drift {
        database: Value,
        declared: Value,
        field: String,
    }

    struct Column {
        auto_increment: Option<bool>,
        collation: Option<String>,
        comment: Option<String>,
        default: Option<DefaultValue>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        r#enum: Option<Box<Enum>>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Column>,
        generated: Option<Box<Generated>>,
        name: String,
        note: Option<Box<str>>,
        nullable: bool,
        orm_default: Option<Box<OrmDefault>>,
        provenance: Provenance,
        timezone: Option<bool>,
        r#type: String,
        type_name: Option<String>,
    }

    struct DefaultValue {
        kind: DefaultKind,
        value: String,
    }

    struct OrmDefault {
        kind: OrmDefaultKind,
        value: String,
    }

    struct Enum {
        name: Option<String>,
        values: Vec<String>,
    }

    struct Generated {
        expression: String,
        kind: Option<Storage>,
    }

    struct Index {
        backs: Option<Backing>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        dialect_options: Option<BTreeMap<String, IndexOptions>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        expression: bool,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Index>,
        id: String,
        included: Vec<String>,
        method: Option<String>,
        name: Option<String>,
        partial: bool,
        parts: Vec<IndexPart>,
        predicate: Option<String>,
        provenance: Provenance,
        unique: bool,
    }

    struct Backing {
        constraint: Option<String>,
        kind: BackingKind,
    }

    struct IndexOptions {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        included: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        method: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        options: Option<Map<String, Value>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        predicate: Option<String>,
    }

    #[derive(Default)]
    struct IndexPart {
        collation: Option<String>,
        column: Option<String>,
        expression: Option<String>,
        length: Option<NonZeroU32>,
        nulls: Option<Nulls>,
        opclass: Option<String>,
        order: Option<Order>,
    }

    struct ForeignKey {
        columns: Vec<String>,
        deferrable: Option<bool>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::ForeignKey>,
        foreign_columns: Vec<String>,
        foreign_table: TableId,
        id: String,
        initially: Option<Initially>,
        name: Option<String>,
        on_delete: Option<Action>,
        on_update: Option<Action>,
        provenance: Provenance,
    }

    struct Constraint {
        columns: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        drift: Vec<Drift>,
        expression: Option<String>,
        #[serde(default, skip_serializing_if = "Extensions::is_absent")]
        extensions: Extensions<rails::Constraint>,
        id: String,
        kind: ConstraintKind,
        name: Option<String>,
        provenance: Provenance,
    }
}

impl State {
    pub(crate) fn is_whole(self) -> bool {
        matches!(self, Self::Complete | Self::NotApplicable)
    }
}

impl Connection {
    pub(crate) fn rails(&self) -> &rails::Connection {
        &self.extensions.rails
    }

    pub(crate) fn is_mysql(&self) -> bool {
        matches!(self.driver, Some(Driver::Mysql | Driver::Mariadb))
    }

    pub(crate) fn is_sqlite(&self) -> bool {
        self.driver == Some(Driver::Sqlite)
    }

    pub(crate) fn is_postgresql(&self) -> bool {
        self.driver == Some(Driver::Postgresql)
    }

    /// What was read of the database itself, or else of its declaration.
    pub(crate) fn coverage(&self) -> Option<&Coverage> {
        self.coverage.database.as_ref().or(self.coverage.declared.as_ref())
    }

    pub(crate) fn covers(&self, feature: Feature) -> bool {
        self.coverage().and_then(|coverage| coverage.features.get(&feature)).is_some_and(|state| state.is_whole())
    }

    /// Whether every model was found, and all that each declares was read.
    pub(crate) fn covers_declarations(&self) -> bool {
        self.covers(Feature::Models) && self.covers(Feature::Relationships)
    }

    pub(crate) fn set_coverage(&mut self, feature: Feature, state: State) {
        if let Some(coverage) = &mut self.coverage.declared {
            coverage.features.insert(feature, state);
            coverage.complete = coverage.features.values().all(|state| state.is_whole());
        }
    }

    /// A table's name as Rails and people write it: `users`, or `audit.events` outside the default schema.
    pub(crate) fn name_of<'a>(&self, table: &'a Table) -> Cow<'a, str> {
        match &table.schema {
            Some(schema) if table.schema != self.default_schema => Cow::Owned(format!("{schema}.{}", table.name)),
            _ => Cow::Borrowed(&table.name),
        }
    }
}

/// `events` of `audit.events`.
pub(crate) fn without_schema(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, own)| own)
}

impl Table {
    pub(crate) fn rails(&self) -> &rails::Table {
        &self.extensions.rails
    }

    pub(crate) fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(crate) fn has_columns(&self, names: &[String]) -> bool {
        names.iter().all(|name| self.column(name).is_some())
    }

    /// The ids of its indexes, foreign keys and constraints.
    pub(crate) fn part_ids(&self) -> impl Iterator<Item = &str> {
        let indexes = self.indexes.iter().map(|index| &*index.id);
        indexes.chain(self.foreign_keys.iter().map(|key| &*key.id)).chain(self.constraints.iter().map(|c| &*c.id))
    }

    /// Every set of columns that is unique in all rows, with the id of what makes it so.
    pub(crate) fn keys(&self) -> impl Iterator<Item = (KeyKind, &str, Vec<&str>)> {
        fn names(columns: &[String]) -> Vec<&str> {
            columns.iter().map(String::as_str).collect()
        }
        let constraints = self.constraints.iter().filter(|constraint| constraint.kind == ConstraintKind::Unique);
        let indexes = self.indexes.iter().filter(|i| i.unique && !i.partial && !i.expression && !i.is_implied());
        std::iter::once((KeyKind::Primary, &*self.id, names(&self.primary_key)))
            .chain(constraints.map(|constraint| (KeyKind::Constraint, &*constraint.id, names(&constraint.columns))))
            .chain(indexes.map(|index| (KeyKind::Index, &*index.id, index.columns().collect())))
            .filter(|(_, _, columns)| !columns.is_empty())
    }

    /// Whether no two rows can agree on all of `columns`.
    pub(crate) fn is_unique(&self, columns: &[String]) -> bool {
        self.keys().any(|(_, _, key)| key.iter().all(|name| columns.iter().any(|column| column == name)))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum KeyKind {
    Primary,
    Constraint,
    Index,
}

impl Column {
    pub(crate) fn rails(&self) -> &rails::Column {
        &self.extensions.rails
    }

    /// The name of its type, if that is a named enum.
    pub(crate) fn enum_name(&self) -> Option<&str> {
        self.r#enum.as_ref()?.name.as_deref()
    }

    /// Whether the database numbers it, by whatever means.
    pub(crate) fn is_numbered(&self) -> bool {
        match &self.default {
            Some(default) => matches!(default.kind, DefaultKind::Identity | DefaultKind::Sequence),
            None => self.auto_increment == Some(true),
        }
    }
}

impl Index {
    /// A plain, unnamed index on some columns.
    pub(crate) fn on(columns: &[String]) -> Self {
        let part = |column: &String| IndexPart { column: Some(column.clone()), ..IndexPart::default() };
        Self {
            backs: None,
            dialect_options: None,
            drift: Vec::new(),
            expression: false,
            extensions: Extensions::default(),
            id: String::new(),
            included: Vec::new(),
            method: None,
            name: None,
            partial: false,
            parts: columns.iter().map(part).collect(),
            predicate: None,
            provenance: Provenance::DECLARED,
            unique: false,
        }
    }
    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| part.column.as_deref())
    }

    /// Whether it only restates the primary key or a constraint that is listed itself.
    pub(crate) fn is_implied(&self) -> bool {
        self.backs.as_ref().is_some_and(|backs| backs.kind == BackingKind::PrimaryKey || backs.constraint.is_some())
    }

    /// Its name, or else what it is on.
    pub(crate) fn label(&self) -> String {
        let parts = || format!("({})", self.parts.iter().map(IndexPart::text).collect::<Vec<_>>().join(", "));
        self.name.clone().unwrap_or_else(parts)
    }

    /// Its expressions and its predicate.
    pub(crate) fn sql(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| part.expression.as_deref()).chain(self.predicate.as_deref())
    }
}

impl IndexPart {
    /// Its column or its expression.
    pub(crate) fn text(&self) -> &str {
        self.column.as_deref().or(self.expression.as_deref()).unwrap_or_default()
    }
}

impl ForeignKey {
    pub(crate) fn deferral(&self) -> Option<rails::Deferral> {
        let deferred = self.initially == Some(Initially::Deferred);
        (self.deferrable == Some(true)).then_some(if deferred {
            rails::Deferral::Deferred
        } else {
            rails::Deferral::Immediate
        })
    }
}

impl Action {
    /// As `add_foreign_key` takes it; nothing for the default.
    pub(crate) fn rails_word(self) -> Option<&'static str> {
        match self {
            Self::Cascade => Some("cascade"),
            Self::SetNull => Some("nullify"),
            Self::SetDefault => Some("set_default"),
            Self::Restrict => Some("restrict"),
            Self::NoAction => None,
        }
    }
}
