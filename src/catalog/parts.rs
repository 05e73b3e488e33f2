//! The things that a database holds, the same for every dialect and from every reader.

use super::budget::Cost;
use crate::document::Action;
use crate::document::rails::{Deferral, Spelling};
use crate::sql::{self, Dialect, Name, Type};
use crate::text::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Kind {
    Table,
    View,
    #[strum(serialize = "virtual table")]
    VirtualTable,
    Column,
    Index,
    Constraint,
    /// An enum, a domain or a composite type.
    Type,
    #[strum(serialize = "enum value")]
    EnumValue,
    /// Also a procedure or an aggregate.
    Function,
    Trigger,
    Policy,
    Rule,
    /// MySQL's events, and PostgreSQL's event triggers.
    Event,
    Extension,
    Schema,
    /// Known only by the defaults that use it.
    Sequence,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TableOptions {
    pub comment: Option<String>,
    pub charset: Option<String>,
    pub collation: Option<String>,
    pub inherits: Vec<Name>,
    pub partition_by: Option<String>,
    pub partition: Option<Partition>,
    /// The rest, less what is the default or only a counter.
    pub others: Vec<String>,
}

/// What makes a table a partition.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Partition {
    pub parent: Name,
    pub bound: String,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct View {
    pub materialized: bool,
    pub query: String,
}

/// Something that is kept as its SQL.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Definition {
    pub kind: Kind,
    pub name: Name,
    /// Of a trigger, a policy or a rule.
    pub table: Option<Name>,
    /// The types of a function's arguments, which tell it from others of its name.
    pub arguments: Option<Vec<String>>,
    /// The type that a domain is built on.
    pub base: Option<Type>,
    pub sql: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Column {
    pub name: String,
    pub r#type: Type,
    pub not_null: bool,
    pub default: Option<String>,
    pub on_update: Option<String>,
    /// By `AUTO_INCREMENT`, or as a serial whose sequence is not named.
    pub auto_increment: bool,
    pub identity: Option<String>,
    pub generated: Option<Generated>,
    pub charset: Option<String>,
    pub collation: Option<String>,
    pub comment: Option<String>,
    /// How Ruby writes it, as long as no SQL has changed its type or default.
    pub spelling: Option<Box<Spelling>>,
    /// The table has it from a parent, and does not define it itself.
    pub inherited: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Generated {
    pub expression: String,
    pub stored: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct KeyPart {
    /// A column's name, or an expression.
    pub text: String,
    pub is_expression: bool,
    pub descending: bool,
    pub nulls_first: Option<bool>,
    pub length: Option<u32>,
    pub collation: Option<String>,
    pub opclass: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Index {
    pub name: Option<String>,
    pub parts: Vec<KeyPart>,
    pub unique: bool,
    pub method: Option<String>,
    pub predicate: Option<String>,
    pub included: Vec<String>,
    pub nulls_not_distinct: bool,
    pub comment: Option<String>,
    pub invisible: bool,
    /// `WITH (…)`.
    pub storage: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Constraint {
    pub name: Option<String>,
    pub rule: Rule,
    pub deferrable: Option<Deferral>,
    /// The rows that were there before it have not been checked.
    pub not_valid: bool,
    /// No row is ever checked.
    pub not_enforced: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Rule {
    PrimaryKey(Vec<String>),
    Unique(Index),
    ForeignKey(ForeignKey),
    Check { expression: String, inheritable: bool },
    Exclusion(Exclusion),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ForeignKey {
    pub columns: Vec<String>,
    pub table: Name,
    /// Empty for the table's primary key.
    pub references: Vec<String>,
    pub on_delete: Option<Action>,
    pub on_update: Option<Action>,
    /// Of `ON DELETE SET NULL (…)`.
    pub set_columns: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Exclusion {
    pub elements: String,
    pub method: Option<String>,
    pub predicate: Option<String>,
}

/// The places in an index or a constraint that can name a column of its own table.
#[derive(Default)]
pub(super) struct ColumnUses<'a> {
    pub names: Vec<&'a mut String>,
    pub expressions: Vec<&'a mut String>,
}

impl TableOptions {
    pub(super) fn parents_mut(&mut self) -> impl Iterator<Item = &mut Name> {
        self.inherits.iter_mut().chain(self.partition.as_mut().map(|partition| &mut partition.parent))
    }

    /// Replaces the one of `others` that starts with a key.
    pub(super) fn set_other(&mut self, key: &str, text: Option<String>) {
        self.others.retain(|known| !words(known).next().is_some_and(|first| first.eq_ignore_ascii_case(key)));
        self.others.extend(text);
    }

    pub(super) fn cost(&self) -> Cost {
        Cost::of_object(&self.comment) + Cost::of_list(self.inherits.iter().map(|name| &name.name).chain(&self.others))
    }
}

impl Definition {
    pub(crate) fn new(kind: Kind, name: Name, sql: String) -> Self {
        Self { kind, name, table: None, arguments: None, base: None, sql }
    }

    /// Of one of PostgreSQL's triggers.
    pub(super) fn function_called(&self) -> Option<Name> {
        (self.kind == Kind::Trigger)
            .then(|| sql::name_after(&self.sql, &["FUNCTION", "PROCEDURE"], Dialect::Postgres))?
    }
}

impl Column {
    pub(super) fn cost(&self) -> Cost {
        let optional =
            [&self.r#type.arguments, &self.default, &self.on_update, &self.charset, &self.collation, &self.comment];
        let generated = self.generated.as_ref().map(|generated| &generated.expression);
        let spelled = self.spelling.iter().flat_map(|spelling| [&spelling.limit, &spelling.size]);
        let optional = optional.into_iter().chain(spelled).flatten();
        let texts = [&self.name, &self.r#type.base].into_iter().chain(optional).chain(generated);
        let brackets = Cost { objects: 0, bytes: "[]".len() * self.r#type.dimensions };
        Cost::of_object(texts) + Cost::of_list(self.r#type.values.iter().flatten()) + brackets
    }
}

impl KeyPart {
    pub(crate) fn column(name: &str) -> Self {
        Self { text: name.into(), ..Self::default() }
    }
}

impl Index {
    pub(crate) fn on(columns: &[String]) -> Self {
        Self { parts: columns.iter().map(|column| KeyPart::column(column)).collect(), ..Self::default() }
    }

    /// Its parts as they are written.
    pub(crate) fn columns(&self) -> Vec<String> {
        self.parts.iter().map(|part| part.text.clone()).collect()
    }

    pub(crate) fn has_expression(&self) -> bool {
        self.parts.iter().any(|part| part.is_expression)
    }

    /// Whether PostgreSQL takes it, on a partition, for a part of its table's index.
    pub(crate) fn is_part_of(&self, whole: &Self) -> bool {
        let method = |index: &'_ Self| index.method.clone().filter(|method| method != "btree");
        self.columns() == whole.columns()
            && (self.unique, &self.predicate, &self.included) == (whole.unique, &whole.predicate, &whole.included)
            && method(self) == method(whole)
    }

    /// Whether MySQL can check a foreign key on these columns with it.
    pub(crate) fn serves_key(&self, columns: &[String]) -> bool {
        let is_whole =
            |(part, column): (&KeyPart, &String)| part.length.is_none() && part.text.eq_ignore_ascii_case(column);
        self.parts.len() >= columns.len()
            && self.parts.iter().zip(columns).all(is_whole)
            && !matches!(self.method.as_deref(), Some("fulltext" | "spatial"))
    }

    pub(super) fn column_uses(&mut self) -> ColumnUses<'_> {
        let mut uses = ColumnUses::default();
        for part in &mut self.parts {
            let list = if part.is_expression { &mut uses.expressions } else { &mut uses.names };
            list.push(&mut part.text);
        }
        uses.names.extend(&mut self.included);
        uses.expressions.extend(&mut self.predicate);
        uses
    }

    pub(super) fn cost(&self) -> Cost {
        let texts = [&self.name, &self.method, &self.predicate, &self.comment, &self.storage];
        let parts = self.parts.iter().map(|part| Cost::of_object(part.opclass.iter().chain([&part.text])));
        Cost::of_object(texts.into_iter().flatten()) + parts.sum() + Cost::of_list(&self.included)
    }
}

impl ForeignKey {
    pub(crate) fn nullifies(&self) -> bool {
        [self.on_delete, self.on_update].contains(&Some(Action::SetNull))
    }
}

impl Constraint {
    pub(crate) fn new(name: Option<String>, rule: Rule) -> Self {
        Self { name, rule, deferrable: None, not_valid: false, not_enforced: false }
    }

    /// Whether PostgreSQL makes an index of its name.
    pub(crate) fn has_index(&self) -> bool {
        matches!(self.rule, Rule::PrimaryKey(_) | Rule::Unique(_) | Rule::Exclusion(_))
    }

    /// Of a primary key or a unique constraint.
    pub(crate) fn unique_columns(&self) -> Option<Vec<String>> {
        match &self.rule {
            Rule::PrimaryKey(columns) => Some(columns.clone()),
            Rule::Unique(index) => Some(index.columns()),
            _ => None,
        }
    }

    /// Whether the tables that inherit from its own get it too.
    pub(super) fn is_inheritable(&self) -> bool {
        matches!(self.rule, Rule::Check { inheritable: true, .. })
    }

    pub(super) fn column_uses(&mut self) -> ColumnUses<'_> {
        let mut uses = ColumnUses::default();
        match &mut self.rule {
            Rule::PrimaryKey(columns) => uses.names.extend(columns),
            Rule::Unique(index) => return index.column_uses(),
            Rule::ForeignKey(key) => uses.names.extend(key.columns.iter_mut().chain(&mut key.set_columns)),
            Rule::Check { expression, .. } => uses.expressions.push(expression),
            Rule::Exclusion(Exclusion { elements, predicate, .. }) => {
                uses.expressions.extend(predicate.iter_mut().chain([elements]));
            }
        }
        uses
    }

    pub(super) fn cost(&self) -> Cost {
        let rule = match &self.rule {
            Rule::PrimaryKey(columns) => Cost::of_list(columns),
            Rule::Unique(index) => index.cost(),
            Rule::ForeignKey(key) => Cost::of_list(key.columns.iter().chain(&key.references).chain(&key.set_columns)),
            Rule::Check { expression, .. } => Cost::of_object([expression]),
            Rule::Exclusion(exclusion) => Cost::of_object(exclusion.predicate.iter().chain([&exclusion.elements])),
        };
        Cost::of_object(&self.name) + rule
    }
}
