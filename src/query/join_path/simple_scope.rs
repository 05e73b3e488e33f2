//! Reads a scope that only compares columns with plain values, so that SQL can say the same.

use super::associations::Associations;
use crate::document::rails::{ModelEnum, Scope, Stored, by_value};
use crate::document::{Family, Model, TableRef};
use crate::ruby;
use crate::ruby::tree::{Block, BlockArgument, Call, Expr, Node, Pair};

/// They leave the rows of a join as they are.
const NEUTRAL_METHODS: [&str; 8] =
    ["all", "distinct", "extending", "order", "preload", "readonly", "reorder", "strict_loading"];
/// Of scopes that name other scopes.
const DEEPEST: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Restriction {
    pub column: String,
    pub test: Test,
}

/// `Null` is always the only one of its values.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Test {
    OneOf(Vec<Stored>),
    NoneOf(Vec<Stored>),
    /// `unscope(where: :column)`, which lifts what the default scope asks of it.
    Any,
}

/// The model that a scope is of.
#[derive(Clone, Copy)]
pub(super) struct Scoped<'a> {
    pub model: &'a Model,
    pub table: &'a TableRef<'a>,
    pub associations: &'a Associations<'a>,
}

/// The part of a chain that a call is made on. The first call has none.
struct Start<'n>(Option<&'n Node>);

/// The one expression of a lambda, a block or a method that takes nothing.
fn only_expression(node: &Node) -> Option<&Node> {
    let block: &Block = match &node.expr {
        Expr::Lambda(block) => block,
        Expr::Method(method) => method.code()?,
        Expr::Call(call)
            if call.receiver.is_none() && matches!(&*call.method, "lambda" | "proc" | "default_scope" | "scope") =>
        {
            let Some(BlockArgument::Written(block)) = &call.block else { return None };
            block
        }
        _ => return None,
    };
    if let ([], [only]) = (&block.parameters[..], &block.body[..]) { Some(only) } else { None }
}

impl Restriction {
    pub(super) fn narrows(&self) -> bool {
        self.test != Test::Any
    }
}

impl<'a> Scoped<'a> {
    /// Nothing unless all of the scope is understood.
    pub(super) fn read(self, source: &str) -> Option<Vec<Restriction>> {
        self.read_within(source, DEEPEST)
    }

    /// Those of all its default scopes, own and inherited.
    pub(super) fn by_default(self) -> Option<Vec<Restriction>> {
        let scopes = self.model.in_force(&self.associations.models, |own| &own.default_scopes);
        // A stored document may say that there is one and not which, and a method of that name replaces the others.
        let is_replaced =
            scopes.len() > 1 && scopes.iter().filter_map(|own| own.body.as_ref()).any(|body| body.starts_with("def "));
        if is_replaced || (scopes.is_empty() && self.model.rails().default_scope) {
            return None;
        }
        let each = scopes.iter().map(|scope| self.read_declared(scope, DEEPEST));
        let all = each.collect::<Option<Vec<_>>>()?.concat();
        all.iter().all(Restriction::narrows).then_some(all)
    }

    fn lineage(self) -> impl Iterator<Item = &'a Model> {
        self.model.lineage(&self.associations.models)
    }

    fn enums(self) -> impl Iterator<Item = &'a ModelEnum> {
        self.lineage().flat_map(|model| &model.rails().enums)
    }

    fn read_declared(self, scope: &Scope, depth_left: usize) -> Option<Vec<Restriction>> {
        self.read_within(scope.body.as_ref().filter(|_| !scope.conditional)?, depth_left.checked_sub(1)?)
    }

    fn read_within(self, source: &str, depth_left: usize) -> Option<Vec<Restriction>> {
        let program = ruby::parse_everything(source).ok()?;
        match (&program.statements[..], program.error) {
            ([scope], None) => self.chain(only_expression(scope)?, depth_left),
            _ => None,
        }
    }

    /// `active.where(a: 1).order(:b)`.
    fn chain(self, node: &Node, depth_left: usize) -> Option<Vec<Restriction>> {
        let call = match &node.expr {
            Expr::Name(name) => return self.named(name, depth_left),
            Expr::Call(call) if call.block.is_none() => call,
            _ => return None,
        };
        let start = Start(call.receiver.as_ref());
        let (Start(before), own) = match (&*call.method, &call.arguments[..]) {
            ("where", [conditions]) => (start, self.conditions(conditions)?),
            ("not", [conditions]) => (before_where(call)?, vec![negated(self.conditions(conditions)?)?]),
            ("unscope", [lifted]) => (start, vec![unscoped(lifted)?]),
            (method, _) if NEUTRAL_METHODS.contains(&method) => (start, Vec::new()),
            (method, []) => (start, self.named(method, depth_left)?),
            _ => return None,
        };
        let earlier = before.map_or(Some(Vec::new()), |receiver| self.chain(receiver, depth_left))?;
        let undoes =
            |lifted: &Restriction| lifted.test == Test::Any && earlier.iter().any(|own| own.column == lifted.column);
        (!own.iter().any(undoes)).then(|| [&earlier[..], &own].concat())
    }

    /// One of the model's scopes, or of an enum's.
    fn named(self, name: &str, depth_left: usize) -> Option<Vec<Restriction>> {
        let mut scopes = self.lineage().flat_map(|model| model.rails().scopes.iter().rev());
        if let Some(scope) = scopes.find(|scope| scope.name == name) {
            return self.read_declared(scope, depth_left);
        }
        if NEUTRAL_METHODS.contains(&name) {
            return Some(Vec::new());
        }
        self.enums().filter(|declared| !declared.no_scopes).find_map(|declared| {
            let (_, (label, _)) = declared.methods().zip(by_value(&declared.labels)).find(|(own, _)| own == name)?;
            Some(vec![self.restriction(&declared.column, vec![Stored::Text(label.clone())])?])
        })
    }

    fn conditions(self, hash: &Node) -> Option<Vec<Restriction>> {
        let Expr::Hash(pairs) = &hash.expr else { return None };
        let condition = |Pair { key, value }: &Pair| {
            let Stored::Text(column) = plain_value(key.as_ref()?)? else { return None };
            let values = if let Expr::Array(values) = &value.expr { &values[..] } else { std::slice::from_ref(value) };
            self.restriction(&column, values.iter().map(plain_value).collect::<Option<_>>()?)
        };
        pairs.iter().map(condition).collect()
    }

    fn restriction(self, column: &str, written: Vec<Stored>) -> Option<Restriction> {
        let values: Vec<Stored> = written.into_iter().map(|value| self.stored(column, value)).collect::<Option<_>>()?;
        let is_plain = values.len() == 1 || (values.len() > 1 && !values.contains(&Stored::Null));
        is_plain.then(|| Restriction { column: column.into(), test: Test::OneOf(values) })
    }

    /// What Active Record sends for a value. Nothing if it may cast or encrypt it.
    fn stored(self, column: &str, value: Stored) -> Option<Stored> {
        let family = self.table.connection.type_of(self.table.column(column)?).family();
        let is_encrypted = self.lineage().flat_map(|model| &model.rails().encrypted).any(|own| own.name == column);
        let value = match (self.enums().find(|declared| declared.column == column), value) {
            (_, Stored::Null) => return Some(Stored::Null),
            (Some(declared), Stored::Text(label)) => declared.labels.get(&label)?.clone(),
            (None, value) if !is_encrypted => value,
            _ => return None,
        };
        let fits = matches!(
            (&value, family),
            (Stored::Boolean(_), Family::Boolean)
                | (Stored::Integer(_), Family::Integer { .. })
                | (Stored::Text(_), Family::Text { .. } | Family::Enum)
        );
        fits.then_some(value)
    }
}

/// What stands before the `where` of `where.not(…)`. Nothing if `not` follows something else.
fn before_where(negation: &Call) -> Option<Start<'_>> {
    match &negation.receiver.as_ref()?.expr {
        Expr::Name(name) if &**name == "where" => Some(Start(None)),
        Expr::Call(call) if &*call.method == "where" && call.arguments.is_empty() => {
            Some(Start(call.receiver.as_ref()))
        }
        _ => None,
    }
}

/// With several conditions, the versions of Rails differ.
fn negated(conditions: Vec<Restriction>) -> Option<Restriction> {
    let [Restriction { column, test: Test::OneOf(values) }] = <[Restriction; 1]>::try_from(conditions).ok()? else {
        return None;
    };
    Some(Restriction { column, test: Test::NoneOf(values) })
}

/// `where: :deleted_at`.
fn unscoped(argument: &Node) -> Option<Restriction> {
    let Expr::Hash(pairs) = &argument.expr else { return None };
    let [Pair { key: Some(key), value }] = &pairs[..] else { return None };
    match (plain_value(key)?, plain_value(value)?) {
        (Stored::Text(clause), Stored::Text(column)) if clause == "where" => {
            Some(Restriction { column, test: Test::Any })
        }
        _ => None,
    }
}

fn plain_value(node: &Node) -> Option<Stored> {
    Some(match &node.expr {
        Expr::Nil => Stored::Null,
        Expr::Bool(flag) => Stored::Boolean(*flag),
        Expr::Integer(number) => Stored::Integer(*number),
        Expr::Str(text) | Expr::Symbol(text) => Stored::Text(text.to_string()),
        _ => return None,
    })
}
