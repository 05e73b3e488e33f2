//! What an `ActiveSupport::Inflector.inflections` block teaches the inflector.

use crate::ruby::{Inflections, Inflector, Message, Pattern, Value};

/// The `inflect` of such a block.
pub(super) struct Inflect;

/// Only English names tables.
pub(super) fn of_locale(locale: &Value) -> Value {
    if locale.is_nil() || locale.text() == Some("en") { Value::object(Inflect) } else { Value::Unknown }
}

/// Nothing if the rule cannot be read.
pub(super) fn add(inflector: &mut Inflector, message: &Message) -> Option<()> {
    let text = |position| message.argument(position).text();
    let pattern = || match message.argument(0) {
        Value::Regex(regex) => Some(Pattern::Regex(regex)),
        other => other.text().map(Pattern::Text),
    };
    match message.method {
        "acronym" => inflector.add_acronym(text(0)?),
        "irregular" => inflector.add_irregular(&text(0)?.to_lowercase(), &text(1)?.to_lowercase()),
        "uncountable" => inflector.add_uncountables(Value::Array(message.arguments.clone()).texts()?),
        "plural" => inflector.add_rule(Inflections::Plurals, pattern()?, text(1)?)?,
        "singular" => inflector.add_rule(Inflections::Singulars, pattern()?, text(1)?)?,
        "clear" if message.arguments.is_empty() => inflector.clear(Inflections::All),
        "clear" => text(0)?.parse().into_iter().for_each(|list| inflector.clear(list)),
        _ => {}
    }
    Some(())
}
