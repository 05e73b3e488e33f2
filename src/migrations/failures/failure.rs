//! The ways in which a statement fails.

use crate::catalog::{Catalog, ForeignKey, Kind, Mistake, Relation, Rule};
use crate::sql::Name;
use crate::text::meant;

#[derive(Debug, Clone, PartialEq)]
pub(in crate::migrations) enum Failure {
    /// Rails refuses the call, whatever the database holds.
    Mistake {
        table: Option<Name>,
        column: Option<String>,
        mistake: Mistake,
    },
    /// `owner` is its table, or an enum value's enum.
    Missing {
        kind: Kind,
        owner: Option<Name>,
        name: String,
        meant: Option<String>,
    },
    Duplicate {
        kind: Kind,
        owner: Option<Name>,
        name: String,
    },
    NameTooLong {
        kind: Kind,
        name: String,
        limit: usize,
    },
    /// `is_a_name` if what is given for a column is the name of an index.
    NoIndexOn {
        table: Name,
        columns: Vec<String>,
        is_a_name: bool,
    },
    SeveralIndexes {
        table: Name,
        columns: Vec<String>,
        names: Vec<String>,
    },
    NoConstraint {
        table: Name,
        kind: &'static str,
        sought: Sought,
        others: Vec<String>,
    },
    /// Such as `DROP TABLE` of a view.
    WrongKind {
        name: Name,
        is: Kind,
    },
    /// On SQLite.
    NoTruncate,

    UnknownType {
        column: Place,
        name: String,
        meant: Option<String>,
    },
    NoExtension {
        column: Place,
        name: String,
        extension: &'static str,
    },
    /// The same, for a function or an operator class.
    NotEnabled {
        name: String,
        extension: &'static str,
    },
    /// PostgreSQL does not convert the values, or else the default, unless it is told how.
    NoCast {
        column: Place,
        from: String,
        to: String,
        is_default: bool,
    },
    NullInPrimaryKey(Place),
    SecondPrimaryKey(Name),
    SecondForeignKey {
        table: Name,
        columns: Vec<String>,
    },
    /// For `USING INDEX`.
    IndexIsNoKey {
        table: Name,
        name: String,
    },
    /// PostgreSQL cannot order or compare `json`.
    IndexOnJson(Place),
    /// The index's method has none for the column's type without this extension.
    NoOperatorClass {
        column: Place,
        extension: &'static str,
    },
    /// PostgreSQL replaces a view only with one that has all of its columns.
    ViewLosesColumn(Place),
    /// MySQL indexes only the start of a `text` or a `blob`.
    IndexWithoutLength(Place),
    /// MySQL's `text`, `blob` and `json` take only an expression.
    LiteralDefault(Place),
    /// MySQL's `varchar` holds at most this many characters of its set.
    StringTooLong {
        column: Place,
        most: u64,
    },
    DefaultTooLong(Place),
    IndexTooLong {
        table: Name,
        columns: Vec<String>,
    },
    /// A function in an index or a generated column.
    NotImmutable(String),
    /// The name of an index is that of another table's.
    NameTaken {
        name: String,
        holder: Name,
    },

    WordForNumber {
        column: Place,
        word: String,
    },
    /// The open transaction has added it.
    UncommittedValue {
        r#enum: Name,
        value: String,
    },

    ConcurrentlyOnPartitioned(Name),
    KeyLacksPartitionColumn {
        table: Name,
        column: String,
    },
    UnvalidatedKeyOnPartitioned(Name),

    KeyTypes {
        column: Place,
        r#type: String,
        target: Place,
        target_type: String,
    },
    KeyTargetNotUnique {
        table: Name,
        target: Name,
        columns: Vec<String>,
    },
    KeyNullifiesRequired(Place),

    /// Something cannot be dropped or truncated, or change its type, while another thing depends on it.
    Needed {
        what: Needed,
        by: Dependent,
    },
}

/// A column, with its table.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::migrations) struct Place {
    pub table: Name,
    pub column: String,
}

/// How a call names a constraint.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::migrations) enum Sought {
    Named(String),
    Key { columns: Vec<String>, target: Option<Name> },
    Expression(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::migrations) enum Needed {
    Table(Name),
    RowsOf(Name),
    Column(Place),
    TypeOf(Place),
    NameOf(Place),
    /// Or a key.
    Index {
        table: Name,
        name: String,
    },
    Enum(Name),
    Extension(String),
    Function(Name),
}

#[derive(Debug, Clone, PartialEq)]
pub(in crate::migrations) enum Dependent {
    ForeignKey {
        table: Name,
        columns: Vec<String>,
    },
    View(Name),
    Column(Place),
    Constraint(String),
    UniqueIndex(String),
    Index {
        table: Name,
        name: String,
    },
    Trigger {
        table: Name,
        name: String,
    },
    PartitionKey,
    /// Its expression.
    Check(String),
}

impl Place {
    pub(super) fn of(table: &Relation, column: &str) -> Self {
        Self { table: table.name.clone(), column: column.into() }
    }
}

impl Dependent {
    pub(super) fn key(table: &Relation, key: &ForeignKey) -> Self {
        Self::ForeignKey { table: table.name.clone(), columns: key.columns.clone() }
    }
}

impl Failure {
    pub(in crate::migrations) fn missing<'a>(
        kind: Kind,
        owner: Option<&Name>,
        name: &str,
        others: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::Missing { kind, owner: owner.cloned(), name: name.into(), meant: meant(name, others).map(Into::into) }
    }

    pub(in crate::migrations) fn duplicate(kind: Kind, owner: Option<&Name>, name: &str) -> Self {
        Self::Duplicate { kind, owner: owner.cloned(), name: name.into() }
    }

    pub(in crate::migrations) fn no_table(catalog: &Catalog, name: &Name) -> Self {
        let schema = catalog.full_name(name).schema;
        let others = catalog.relations().filter(|other| other.name.schema == schema);
        Self::missing(Kind::Table, None, &name.to_string(), others.map(|other| &*other.name.name))
    }

    pub(in crate::migrations) fn no_column(table: &Relation, name: &str) -> Self {
        let names = || table.columns.items().map(|column| &*column.name);
        let as_reference = names().find(|own| own.strip_suffix("_id") == Some(name));
        let meant = as_reference.or_else(|| meant(name, names())).map(Into::into);
        Self::Missing { kind: Kind::Column, owner: Some(table.name.clone()), name: name.into(), meant }
    }

    pub(in crate::migrations) fn no_index(table: &Relation, name: &str) -> Self {
        Self::missing(
            Kind::Index,
            Some(&table.name),
            name,
            table.indexes.items().filter_map(|index| index.name.as_deref()),
        )
    }

    pub(in crate::migrations) fn no_index_on(table: &Relation, columns: Vec<String>) -> Self {
        let is_a_name = matches!(&columns[..], [name] if table.indexes.get(name).is_some());
        Self::NoIndexOn { table: table.name.clone(), columns, is_a_name }
    }

    pub(in crate::migrations) fn no_constraint(table: &Relation, kind: &'static str, sought: Sought) -> Self {
        let others = match sought {
            Sought::Key { .. } if kind == "foreign key" => {
                table.foreign_keys().map(|(_, key)| key.columns.join(", ")).collect()
            }
            Sought::Key { .. } => Vec::new(),
            Sought::Named(_) | Sought::Expression(_) => {
                let named = table.constraints.items().filter(|other| !matches!(other.rule, Rule::PrimaryKey(_)));
                named.filter_map(|other| other.name.clone()).collect()
            }
        };
        Self::NoConstraint { table: table.name.clone(), kind, sought, others }
    }

    /// The table or view, other than the statement's own, that it comes from.
    pub(in crate::migrations) fn other_table(&self) -> Option<&Name> {
        match self {
            Self::Needed {
                by:
                    Dependent::ForeignKey { table, .. }
                    | Dependent::View(table)
                    | Dependent::Index { table, .. }
                    | Dependent::Trigger { table, .. }
                    | Dependent::Column(Place { table, .. }),
                ..
            }
            | Self::NameTaken { holder: table, .. }
            | Self::KeyTypes { column: Place { table, .. }, .. } => Some(table),
            Self::Missing { owner, .. } | Self::Duplicate { owner, .. } => owner.as_ref(),
            _ => None,
        }
    }
}
