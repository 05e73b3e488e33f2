//! What the statements of a dump say, the same for every dialect.

use super::Type;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Name {
    pub schema: Option<String>,
    pub name: String,
}

impl Name {
    pub(crate) fn bare(name: &str) -> Self {
        Self { schema: None, name: name.into() }
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.schema {
            Some(schema) => write!(f, "{schema}.{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Statement {
    /// Each change has its line.
    Table {
        name: Name,
        options: Box<TableOptions>,
        changes: Vec<(u32, Change)>,
    },
    /// Of a table, or for an index, of a materialized view.
    Alter {
        table: Name,
        changes: Vec<(u32, Change)>,
    },
    View {
        name: Name,
        materialized: bool,
        query: String,
    },
    Enum {
        name: Name,
        values: Vec<String>,
    },
    Domain {
        name: Name,
        base: Type,
        sql: String,
    },
    Definition(Definition),
    Comment {
        target: Target,
        text: Option<String>,
    },
    Extension(String),
    Schema(String),
    SearchPath(Vec<String>),
    /// The rows of `schema_migrations`.
    Versions(Vec<String>),
    /// Tables or views.
    DropTables(Vec<Name>),
    DropIndex {
        name: Name,
        table: Option<Name>,
    },
    /// Says nothing that we keep.
    Silent,
    Unreadable {
        table: Option<Name>,
        reason: String,
    },
}

#[derive(Debug)]
pub(crate) enum Target {
    Table(Name),
    Column(Name, String),
    Index(Name),
}

/// Something that is kept as its SQL.
#[derive(Debug)]
pub(crate) struct Definition {
    pub kind: DefinitionKind,
    pub name: Name,
    pub table: Option<Name>,
    pub sql: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum DefinitionKind {
    Function,
    Trigger,
    VirtualTable,
    Other,
}

#[derive(Debug, Default)]
pub(crate) struct TableOptions {
    pub comment: Option<String>,
    pub charset: Option<String>,
    pub collation: Option<String>,
    pub inherits: Vec<Name>,
    pub partition_by: Option<String>,
    /// The parent, and this partition's bound.
    pub partition_of: Option<(Name, String)>,
    /// The rest, less what is the default or only a counter.
    pub others: Vec<String>,
}

/// An element of `CREATE TABLE`, or an action of `ALTER TABLE`.
#[derive(Debug)]
pub(crate) enum Change {
    Column(Box<Column>),
    Index(Box<Index>),
    Constraint(Box<Constraint>),
    Default {
        column: String,
        sql: Option<String>,
    },
    NotNull {
        column: String,
        required: bool,
    },
    Identity {
        column: String,
        sql: String,
    },
    Attach {
        partition: Name,
        bound: String,
    },
    Inherit(Name),
    Validate(String),
    /// Removes a column or a constraint, which only matters if it is there: `pg_dump --clean` starts with these.
    Drop(String),
    Unreadable(String),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Column {
    pub name: String,
    pub r#type: Type,
    pub not_null: bool,
    pub default: Option<String>,
    pub on_update: Option<String>,
    /// By `AUTO_INCREMENT`, or as a serial whose sequence is not named.
    pub auto_increment: bool,
    pub identity: Option<String>,
    /// The expression, and whether its value is stored.
    pub generated: Option<(String, bool)>,
    pub collation: Option<String>,
    pub comment: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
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

impl KeyPart {
    pub(crate) fn column(name: &str) -> Self {
        Self { text: name.into(), ..Self::default() }
    }
}

#[derive(Debug, Default)]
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

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Timing {
    #[default]
    NotDeferrable,
    Immediate,
    Deferred,
}

#[derive(Debug)]
pub(crate) struct Constraint {
    pub name: Option<String>,
    pub rule: Rule,
    pub timing: Timing,
    pub not_valid: bool,
}

impl Constraint {
    pub(crate) fn new(name: Option<String>, rule: Rule) -> Self {
        Self { name, rule, timing: Timing::default(), not_valid: false }
    }
}

#[derive(Debug)]
pub(crate) enum Rule {
    PrimaryKey(Vec<String>),
    Unique(Index),
    ForeignKey(ForeignKey),
    Check { expression: String, inherited: bool },
    Exclusion(Exclusion),
}

#[derive(Debug, Default)]
pub(crate) struct ForeignKey {
    pub columns: Vec<String>,
    pub table: Name,
    /// Empty for the table's primary key.
    pub references: Vec<String>,
    /// In upper case.
    pub on_delete: Option<&'static str>,
    pub on_update: Option<&'static str>,
    pub set_columns: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Exclusion {
    pub elements: String,
    pub method: Option<String>,
    pub predicate: Option<String>,
}
