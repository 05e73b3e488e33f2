//! A path is a list of steps, each of which is one join.

pub(super) const MOST_HOPS: usize = 8;

/// `column = 'value'`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Condition<'a> {
    pub column: &'a str,
    pub value: &'a str,
}

/// One of the two tables of a join.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum End {
    /// The table that has the key, as `orders` has `customer_id`.
    Holder,
    Referenced,
}

impl End {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Holder => Self::Referenced,
            Self::Referenced => Self::Holder,
        }
    }
}

/// What an association's scope adds to a join.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Filter<'a> {
    pub on: End,
    pub conditions: &'a [Condition<'a>],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step<'a> {
    /// Its position among the graph's edges.
    pub edge: usize,
    /// The end that it arrives at.
    pub towards: End,
    pub filter: Option<Filter<'a>>,
}

impl<'a> Step<'a> {
    /// From a row to the one that it refers to.
    pub(super) fn is_upward(self) -> bool {
        self.towards == End::Referenced
    }

    pub(super) fn reversed(self) -> Self {
        Self { towards: self.towards.other(), ..self }
    }

    /// What its filter asks of one of its tables.
    pub(super) fn filter_on(self, end: End) -> &'a [Condition<'a>] {
        self.filter.filter(|filter| filter.on == end).map_or(&[], |filter| filter.conditions)
    }
}

/// Something for a path's first table, and something for its last.
#[derive(Clone, Copy)]
pub(super) struct Ends<T> {
    pub from: T,
    pub to: T,
}
