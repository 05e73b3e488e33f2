//! The options of an association that the contract has no place for.

use crate::document::{ModelId, rails};
use crate::models::association::{Declared, Macro};
use crate::models::reflection::Resolver;
use crate::ruby::{Value, demodulize};

/// An option that is `true` for its default, or a name.
fn name_or_default(value: &Value, default: impl FnOnce() -> String) -> Option<String> {
    match value {
        Value::Bool(true) => Some(default()),
        other => other.text().filter(|name| !name.is_empty()).map(Into::into),
    }
}

fn counter_cache(declared: &Declared, resolver: &Resolver) -> Option<String> {
    let usual = || {
        let (class, inflector) = (&resolver.classes.all[declared.class].name, resolver.inflector);
        let counted = inflector.pluralize(&inflector.underscore(demodulize(class)));
        format!("{}_count", if declared.kind == Macro::BelongsTo { &counted } else { &declared.name })
    };
    match declared.option("counter_cache") {
        Value::Hash(options) if options.option("column").is_nil() => Some(usual()),
        Value::Hash(options) => name_or_default(options.option("column"), usual),
        other => name_or_default(other, usual),
    }
}

pub(super) fn details(declared: &Declared, resolver: &Resolver) -> rails::Relationship {
    let name = |option| declared.option(option).text().filter(|name| !name.is_empty()).map(Into::into);
    let types = if let Value::Array(types) = declared.option("types") { &types[..] } else { &[] };
    rails::Relationship {
        conditional: declared.is_conditional,
        counter_cache: counter_cache(declared, resolver),
        dependent: name("dependent"),
        r#macro: declared.gem_macro.as_deref().map(Into::into),
        optional: declared.optional(),
        through: name("through"),
        touch: name_or_default(declared.option("touch"), || "updated_at".into()),
        types: types.iter().map(|class| class.name().map(ModelId::new)).collect::<Option<_>>().unwrap_or_default(),
        unknown_options: declared.unknown_options(),
        ..rails::Relationship::default()
    }
}
