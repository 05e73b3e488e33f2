//! An index's predicate or a check, and what follows from it. What cannot be shown to follow is taken not to.

use std::collections::BTreeSet;
use std::rc::Rc;

use sqlparser::ast::{BinaryOperator, Expr, InTarget, UnaryOperator, Value};

use super::comparison::Comparison;
use super::dialect::Dialect;
use super::simplify::call;
use super::{nulls, tree};

/// A proof is given up after this many steps, since nested `AND` and `OR` can need exponentially many.
const PROOF_STEPS: usize = 20_000;

/// Columns' names go in and out as [`Dialect::fold`] gives them.
pub(crate) struct Condition(Node);

/// Every `NOT` is moved inwards, onto a single test.
#[derive(PartialEq)]
enum Node {
    All(Vec<Node>),
    Any(Vec<Node>),
    Null(Expr),
    NotNull(Expr),
    Compared(Rc<Expr>, Comparison),
    /// It could not be parsed, and follows only from the same text.
    Unread {
        sql: String,
        is_negated: bool,
    },
}

/// A condition on null is neither true nor false. A check lets such a row in, and an index leaves it out.
#[derive(Clone, Copy)]
enum Outcome {
    True,
    NotFalse,
}

impl Condition {
    pub(crate) fn of(sql: &str, dialect: Dialect) -> Self {
        let unread = || Node::Unread { sql: sql.into(), is_negated: false };
        Self(tree::parse(sql, dialect).map_or_else(unread, Node::of))
    }

    /// What an index without a predicate has.
    pub(crate) fn always() -> Self {
        Self(Node::All(Vec::new()))
    }

    pub(crate) fn negated(self) -> Self {
        Self(self.0.negated())
    }

    /// The columns that are not null in any row of an index with this predicate.
    pub(crate) fn columns_never_null(&self) -> BTreeSet<String> {
        self.0.columns_needed_for(Outcome::True)
    }

    /// The columns in which it refuses null, as a check.
    pub(crate) fn columns_refusing_null(&self) -> BTreeSet<String> {
        self.0.columns_needed_for(Outcome::NotFalse)
    }

    /// Whether it is `column IS NOT NULL`, alone or beside other conditions that must hold too.
    pub(crate) fn states_not_null(&self, column: &str) -> bool {
        self.0.states_not_null(column)
    }

    /// Whether `other` is true of every row that this is true of. `is_not_null` tells what else is known of the rows.
    pub(crate) fn implies(&self, other: &Self, is_not_null: &dyn Fn(&str) -> bool) -> bool {
        let never_null = self.columns_never_null();
        let is_nullable = |column: &str| !never_null.contains(column) && !is_not_null(column);
        Proof { is_nullable: &is_nullable, steps_left: PROOF_STEPS }.shows(&self.0, &other.0)
    }
}

impl Node {
    fn of(expr: Expr) -> Self {
        if let Some(compared) = Self::compared_with_constants(&expr) {
            return compared;
        }
        match expr {
            Expr::BinaryOp { op: BinaryOperator::And, .. } => Self::All(Self::operands(expr, &BinaryOperator::And)),
            Expr::BinaryOp { op: BinaryOperator::Or, .. } => Self::Any(Self::operands(expr, &BinaryOperator::Or)),
            Expr::UnaryOp { op: UnaryOperator::Not, expr } => Self::of(*expr).negated(),
            Expr::IsNull(operand) => Self::Null(*operand),
            Expr::IsNotNull(operand) => Self::NotNull(*operand),
            Expr::IsTrue(operand) => Self::All(vec![Self::NotNull((*operand).clone()), Self::of(*operand)]),
            Expr::IsFalse(operand) => Self::All(vec![Self::NotNull((*operand).clone()), Self::of(*operand).negated()]),
            Expr::IsNotTrue(operand) => Self::of(Expr::IsTrue(operand)).negated(),
            Expr::IsNotFalse(operand) => Self::of(Expr::IsFalse(operand)).negated(),
            Expr::Value(constant) if constant.value == Value::Boolean(true) => Self::All(Vec::new()),
            other => Self::Compared(Rc::new(other), Comparison::IS_TRUE),
        }
    }

    /// Of `a AND b AND c`, however it is bracketed.
    fn operands(chain: Expr, operator: &BinaryOperator) -> Vec<Self> {
        let (mut operands, mut pending) = (Vec::new(), vec![chain]);
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::BinaryOp { left, op, right } if op == *operator => pending.extend([*right, *left]),
                operand => operands.push(Self::of(operand)),
            }
        }
        operands
    }

    /// `a > 1`, `a IN (1, 2)`, or what PostgreSQL prints for that: `a = ANY (ARRAY[1, 2])`.
    fn compared_with_constants(expr: &Expr) -> Option<Self> {
        let each = |subject: &Expr, operator: &BinaryOperator, constants: &[Expr]| {
            let comparisons = constants.iter().map(|constant| Comparison::of(operator, constant));
            let comparisons: Vec<Comparison> = comparisons.collect::<Option<_>>()?;
            let subject = Rc::new(subject.clone());
            Some(comparisons.into_iter().map(|comparison| Self::Compared(Rc::clone(&subject), comparison)).collect())
        };
        match expr {
            Expr::BinaryOp { left, op, right } => each(left, op, std::slice::from_ref(right)).map(Self::All),
            Expr::In { expr, target: InTarget::List(list), negated: false, .. } => {
                each(expr, &BinaryOperator::Eq, list).map(Self::Any)
            }
            Expr::In { expr, target: InTarget::List(list), negated: true, .. } => {
                each(expr, &BinaryOperator::NotEq, list).map(Self::All)
            }
            Expr::AnyOp { left, compare_op, right, .. } => each(left, compare_op, elements(right)?).map(Self::Any),
            Expr::AllOp { left, compare_op, right } => each(left, compare_op, elements(right)?).map(Self::All),
            _ => None,
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::All(nodes) => Self::Any(nodes.into_iter().map(Self::negated).collect()),
            Self::Any(nodes) => Self::All(nodes.into_iter().map(Self::negated).collect()),
            Self::Null(operand) => Self::NotNull(operand),
            Self::NotNull(operand) => Self::Null(operand),
            Self::Compared(subject, comparison) => Self::Compared(subject, comparison.negated()),
            Self::Unread { sql, is_negated } => Self::Unread { sql, is_negated: !is_negated },
        }
    }

    fn states_not_null(&self, column: &str) -> bool {
        match self {
            Self::All(nodes) => nodes.iter().any(|node| node.states_not_null(column)),
            Self::Any(nodes) => !nodes.is_empty() && nodes.iter().all(|node| node.states_not_null(column)),
            Self::NotNull(Expr::Identifier(name)) => name.value == column,
            _ => false,
        }
    }

    /// The columns that must not be null for it to have this outcome.
    fn columns_needed_for(&self, outcome: Outcome) -> BTreeSet<String> {
        let needed = |node: &Self| node.columns_needed_for(outcome);
        match self {
            Self::All(nodes) => nodes.iter().flat_map(needed).collect(),
            Self::Any(nodes) => nodes.iter().map(needed).reduce(|a, b| &a & &b).unwrap_or_default(),
            Self::NotNull(operand) => nulls::nulling_columns(operand),
            Self::Compared(subject, comparison) => match (with_fallback(subject), outcome) {
                (Some((operand, fallback)), _) if comparison.is_failed_by(fallback) => nulls::nulling_columns(operand),
                (_, Outcome::True) => nulls::nulling_columns(subject),
                (_, Outcome::NotFalse) => BTreeSet::new(),
            },
            Self::Null(_) | Self::Unread { .. } => BTreeSet::new(),
        }
    }
}

fn elements(array: &Expr) -> Option<&[Expr]> {
    match array {
        Expr::Array(array) => Some(&array.elem),
        Expr::Cast { expr, .. } => elements(expr),
        _ => None,
    }
}

/// The two arguments of `coalesce(a, '')`.
fn with_fallback(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let (name, arguments) = call(expr)?;
    match (name, &arguments[..]) {
        ("coalesce" | "ifnull", [operand, fallback]) => Some((operand, fallback)),
        _ => None,
    }
}

struct Proof<'a> {
    is_nullable: &'a dyn Fn(&str) -> bool,
    steps_left: usize,
}

impl Proof<'_> {
    fn shows(&mut self, given: &Node, goal: &Node) -> bool {
        let Some(steps_left) = self.steps_left.checked_sub(1) else { return false };
        self.steps_left = steps_left;
        match (given, goal) {
            _ if given == goal => true,
            (_, Node::NotNull(operand)) if !nulls::may_be_null(operand, self.is_nullable) => true,
            (_, Node::All(goals)) => goals.iter().all(|goal| self.shows(given, goal)),
            (Node::Any(cases), _) => cases.iter().all(|case| self.shows(case, goal)),
            (Node::All(facts), _) if facts.iter().any(|fact| self.shows(fact, goal)) => true,
            (_, Node::Any(goals)) => goals.iter().any(|goal| self.shows(given, goal)),
            (Node::Compared(subject, known), Node::Compared(other, wanted)) => {
                known.implies(wanted) && subject == other
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn condition(sql: &str) -> Condition {
        Condition::of(sql, Dialect::Postgres)
    }

    fn implies(given: &str, goal: &str) -> bool {
        condition(given).implies(&condition(goal), &|column| column == "id")
    }

    #[test]
    fn a_narrower_condition_implies_a_wider_one_and_not_the_other_way() {
        for (narrow, wide) in [
            ("c AND (b IS NULL AND f(a))", "f(a) AND c"),
            ("a IS NULL", "a IS NULL OR b"),
            ("(s)::text = 'on'::text", "s = ANY ((ARRAY['on'::character varying, 'off'])::text[])"),
            ("s = 'on'", "s <> ALL (ARRAY['off', 'gone'])"),
            ("a >= 5", "a > -1"),
            ("lower(s) LIKE 'a%'", "s IS NOT NULL"),
            ("NOT (a OR b)", "a = false"),
            ("a IS FALSE", "a IS NOT TRUE"),
        ] {
            assert!(implies(narrow, wide), "{narrow}");
            assert!(!implies(wide, narrow), "{wide}");
        }
    }

    #[test]
    fn spellings_of_one_condition_imply_each_other() {
        for (a, b) in
            [("a", "a = true"), ("a", "a IS TRUE"), ("a IN (1, 2)", "a = 2 OR a = 1"), ("true", "id IS NOT NULL")]
        {
            assert!(implies(a, b) && implies(b, a), "{a}");
        }
    }

    #[test]
    fn a_check_refuses_null_only_where_null_makes_it_false() {
        let check = condition("a IS NOT NULL AND b > 0 AND (c IS NOT NULL OR d IS NOT NULL) AND coalesce(e, '') <> ''");
        assert_eq!(Vec::from_iter(check.columns_refusing_null()), ["a", "e"]);
        assert_eq!(Vec::from_iter(check.columns_never_null()), ["a", "b", "e"]);
    }

    #[test]
    fn a_proof_that_would_take_too_long_is_given_up() {
        let nested =
            |leaf: &str| (0..15).fold(leaf.into(), |inner: String, n| format!("(a{n} OR {inner}) AND {leaf}{n}"));
        assert!(!implies(&nested("x"), &nested("y")));
    }
}
