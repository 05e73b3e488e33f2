//! A name in the code, with what it belongs to.

use super::types::{Owners, Shape, Type};

/// What code takes for granted of a model, by naming something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Claim {
    /// It has the column: a key of `where`.
    Condition,
    /// It has the column: an argument of `pluck`, in a query that joins nothing.
    Selection,
    /// The same for `order`, after which the query may still join or select.
    Ordering,
    /// It has the association: an argument of `joins`.
    Association,
    /// It has the writer: a key of `create`.
    Assignment,
    /// It has the reader.
    Validation,
}

/// What a class gains.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Defined {
    /// Any method but a writer.
    Reader,
    Writer,
    /// A name that a query takes for a column.
    Alias,
    Association,
    /// Perhaps anything: the name is given to a macro that we do not know, or the code asks whether it exists.
    Perhaps,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A method that is called on a record, or on something unknown.
    Call,
    /// A method that is called on a model's class or on a relation.
    QueryCall,
    /// A symbol, a key, or a string that is just the name.
    Word,
    /// What a hash gives the column of an enum, as in `where(state: :paid)`.
    Label,
    /// A word of SQL.
    Sql,
    /// What an Arel table is asked for.
    ArelColumn,
    /// A word of other text.
    Prose,
    /// A class that is a model.
    Constant,
    /// A local or a parameter, with the number of its method or lambda; or with none, an instance variable.
    Variable {
        scope: Option<u32>,
    },
    /// What `unique_by:` is given, with a space between its names.
    UniqueKey,
    Defines(Defined),
    /// `by` is Active Record's method.
    Claims {
        claim: Claim,
        by: &'static str,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Owner {
    Unknown,
    /// Something that is no model.
    Other,
    Models(Owners),
    /// One of the tables that some SQL names.
    Tables(Vec<Box<str>>),
}

#[derive(Debug, Clone)]
pub(super) struct Mention {
    /// Without a final `?`, `!` or `=`.
    pub name: Box<str>,
    pub line: u32,
    pub role: Role,
    pub owner: Owner,
}

/// Stands for the names that a class defines at run time.
pub(super) const ANY_NAME: &str = "*";

/// Which mentions a walk gives.
#[derive(Clone, Copy)]
pub(super) enum Interest<'a> {
    /// Those of some names. `table` is the one that they lead to, which the document may no longer have.
    /// `lines` are those that hold one, in order. `enum_column` is set if some are its labels.
    Names {
        is_wanted: &'a (dyn Fn(&str) -> bool + Sync),
        table: &'a str,
        enum_column: Option<&'a str>,
        lines: &'a [u32],
    },
    /// Those that say that a model has a name.
    Claims,
    /// Those of `unique_by:`.
    UniqueKeys,
    /// In the first pass over a file, those that define a name.
    Definitions,
    /// In the first pass, none.
    Types,
}

/// A method's name without a final `?`, `!` or `=`.
pub(super) fn without_sign(name: &str) -> &str {
    name.strip_suffix(['?', '!', '=']).unwrap_or(name)
}

impl Interest<'_> {
    pub(super) fn wants(self, name: &str, role: Role) -> bool {
        match self {
            Self::Names { is_wanted, .. } => {
                !matches!(role, Role::Defines(Defined::Perhaps) | Role::UniqueKey) && is_wanted(without_sign(name))
            }
            Self::Claims => matches!(role, Role::Claims { .. }),
            Self::UniqueKeys => role == Role::UniqueKey,
            Self::Definitions => matches!(role, Role::Defines(_)),
            Self::Types => false,
        }
    }
}

impl Claim {
    /// As against one that an association or a method can meet.
    pub(crate) fn is_of_column(self) -> bool {
        matches!(self, Self::Condition | Self::Selection | Self::Ordering)
    }
}

impl Role {
    pub(super) fn is_in_query(self) -> bool {
        matches!(self, Self::Sql | Self::ArelColumn)
            || matches!(self, Self::Claims { claim, .. } if claim.is_of_column())
    }

    /// Of a method that is called on a `receiver`.
    pub(super) fn of_call_on(receiver: &Type) -> Self {
        if receiver.is_query() { Self::QueryCall } else { Self::Call }
    }
}

impl Owner {
    /// Whose the attributes are that a value has, or takes the names of.
    pub(super) fn of(value: &Type) -> Self {
        match value {
            Type::Unknown | Type::Nothing => Self::Unknown,
            Type::Plain => Self::Other,
            Type::Of(_, owners) => Self::Models(owners.clone()),
        }
    }

    /// Whose a value's methods are. Those of a form builder are its own.
    pub(super) fn of_methods(value: &Type) -> Self {
        if value.is(Shape::Fields) { Self::Other } else { Self::of(value) }
    }
}
