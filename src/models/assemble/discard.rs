//! The scopes that the gem discard gives a model, written with the model's own column.

use crate::document::rails::Scope;
use crate::models::association::ClassId;
use crate::models::class::{Class, Classes};
use crate::text::ruby_symbol;

const MODULE: &str = "Discard::Model";
const SETTING: &str = "discard_column";
const USUAL_COLUMN: &str = "discarded_at";

/// `declaring` are the classes whose declarations the model is the first on its table to receive.
pub(super) fn scopes(classes: &Classes, class: ClassId, declaring: &[&Class]) -> Vec<Scope> {
    let includes = |class: &Class| class.included.contains(MODULE);
    let says_anything = declaring.iter().any(|own| includes(own) || own.settings.contains_key(SETTING));
    if !says_anything || !classes.lineage(class).any(includes) {
        return Vec::new();
    }
    let column = match classes.setting(class, SETTING) {
        Some(setting) => setting.sure_value().text().map(ruby_symbol),
        None => Some(ruby_symbol(USUAL_COLUMN)),
    };
    let scope = |name: &str, body: fn(&str) -> String| Scope {
        name: name.into(),
        body: column.as_deref().map(|column| format!("-> {{ {} }}", body(column))),
        r#macro: Some(MODULE.into()),
        ..Scope::default()
    };
    vec![
        scope("kept", |_| "undiscarded".into()),
        scope("undiscarded", |column| format!("where({column} => nil)")),
        scope("discarded", |column| format!("where.not({column} => nil)")),
        scope("with_discarded", |column| format!("unscope(where: {column})")),
    ]
}
