//! A controller's `before_action`s, as Active Support keeps them.

use crate::document::Source;
use crate::routes::classes::{Class, Declaration};
use crate::ruby::{Pairs, Value};
use crate::text::one_line;

pub(crate) struct BeforeAction {
    /// A method's name, or the code of a block or an object.
    pub filter: String,
    /// Where it is declared.
    pub source: Source,
    /// Where its method is defined.
    pub definition: Option<Source>,
    /// It runs only if all of these hold, and none of `unless`.
    pub only_if: Vec<String>,
    pub unless: Vec<String>,
    /// It is declared or skipped under a condition, or for actions, that only the running app knows.
    pub is_conditional: bool,
}

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Change {
    Append,
    Prepend,
    Skip,
}

#[derive(Clone)]
enum Condition {
    /// Of `only:` or `except:`.
    ActionIn(Vec<String>),
    Code(String),
    Unknown,
}

#[derive(Clone, Default)]
struct Conditions {
    only_if: Vec<Condition>,
    unless: Vec<Condition>,
}

struct Callback {
    filter: String,
    /// Only a method is replaced when it is declared again.
    is_method: bool,
    conditions: Conditions,
    source: Source,
}

#[derive(Default)]
pub(super) struct Chain(Vec<Callback>);

fn code_of(value: &Value) -> Option<String> {
    match value {
        Value::Proc(closure) => Some(one_line(closure.text())),
        other => other.name().map(Into::into),
    }
}

impl Conditions {
    fn of(options: &Pairs) -> Self {
        let conditions = |actions: &str, code: &str| {
            let listed = Some(options.option(actions)).filter(|list| !list.is_nil());
            let listed = listed.map(|list| list.texts().map_or(Condition::Unknown, Condition::ActionIn));
            let asked = match options.option(code) {
                Value::Nil => &[],
                Value::Array(several) => &several[..],
                one => std::slice::from_ref(one),
            };
            listed
                .into_iter()
                .chain(asked.iter().map(|one| code_of(one).map_or(Condition::Unknown, Condition::Code)))
                .collect()
        };
        Self { only_if: conditions("only", "if"), unless: conditions("except", "unless") }
    }

    fn is_empty(&self) -> bool {
        self.only_if.is_empty() && self.unless.is_empty()
    }

    fn rule_out(&self, action: &str) -> bool {
        let lists = |condition: &Condition| match condition {
            Condition::ActionIn(actions) => Some(actions.iter().any(|listed| listed == action)),
            Condition::Code(_) | Condition::Unknown => None,
        };
        self.only_if.iter().any(|own| lists(own) == Some(false))
            || self.unless.iter().any(|own| lists(own) == Some(true))
    }
}

fn codes(conditions: &[Condition]) -> Vec<String> {
    conditions
        .iter()
        .filter_map(|own| if let Condition::Code(code) = own { Some(code.clone()) } else { None })
        .collect()
}

impl Chain {
    /// `own_filter` is that of a macro, whose arguments are no filters. Nothing if a filter is unknown.
    pub(super) fn apply(&mut self, change: Change, own_filter: Option<&str>, declaration: &Declaration) -> Option<()> {
        let mut filters = declaration.arguments.clone();
        let options = filters.pop_if(|last| matches!(last, Value::Hash(_)));
        let options = if let Some(Value::Hash(options)) = options { options } else { Pairs::default() };
        match own_filter {
            Some(filter) => {
                filters = vec![filter.strip_prefix(':').map_or_else(|| Value::string(filter), Value::symbol)];
            }
            None => filters.extend(declaration.block.clone()),
        }
        let is_prepended = change == Change::Append && options.option("prepend").truth() == Some(true);
        let change = if is_prepended { Change::Prepend } else { change };
        let conditions = Conditions::of(&options);
        let mut are_all_known = true;
        for filter in &filters {
            let Some(code) = code_of(filter) else {
                are_all_known = false;
                continue;
            };
            if change == Change::Skip {
                self.skip(&code, &conditions, declaration.is_conditional);
            } else {
                let (is_method, source) = (matches!(filter, Value::Symbol(_)), declaration.source.clone());
                let callback = Callback { filter: code, is_method, conditions: conditions.clone(), source };
                self.add(callback, change, declaration.is_conditional);
            }
        }
        are_all_known.then_some(())
    }

    fn add(&mut self, mut callback: Callback, change: Change, is_conditional: bool) {
        if callback.is_method {
            self.skip(&callback.filter, &Conditions::default(), is_conditional);
        }
        callback.conditions.only_if.extend(is_conditional.then_some(Condition::Unknown));
        self.0.insert(if change == Change::Prepend { 0 } else { self.0.len() }, callback);
    }

    /// The conditions of a skip are added to the callback's the other way round.
    fn skip(&mut self, filter: &str, conditions: &Conditions, is_conditional: bool) {
        let is_meant = |callback: &Callback| callback.filter == filter;
        if conditions.is_empty() && !is_conditional {
            return self.0.retain(|callback| !is_meant(callback));
        }
        for callback in self.0.iter_mut().filter(|callback| is_meant(callback)) {
            if is_conditional {
                callback.conditions.unless.push(Condition::Unknown);
            } else {
                callback.conditions.unless.extend(conditions.only_if.iter().cloned());
                callback.conditions.only_if.extend(conditions.unless.iter().cloned());
            }
        }
    }

    pub(super) fn before(self, action: &str, class: &Class) -> Vec<BeforeAction> {
        let applying = self.0.into_iter().filter(|callback| !callback.conditions.rule_out(action));
        let described = |Callback { filter, is_method, conditions, source }| BeforeAction {
            definition: class.methods.find(&filter).filter(|_| is_method).map(|method| method.source.clone()),
            filter,
            source,
            only_if: codes(&conditions.only_if),
            unless: codes(&conditions.unless),
            is_conditional: conditions
                .only_if
                .iter()
                .chain(&conditions.unless)
                .any(|own| matches!(own, Condition::Unknown)),
        };
        applying.map(described).collect()
    }
}
