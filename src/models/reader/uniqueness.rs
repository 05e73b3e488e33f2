//! Validations of uniqueness.

use super::state::{Declaration, Reader};
use crate::document::rails::Uniqueness;
use crate::ruby::Value;

impl Reader<'_> {
    pub(super) fn declare_uniqueness(&mut self, declaration: &mut Declaration) {
        let mut options = declaration.message.take_options();
        match options.option("uniqueness").clone() {
            _ if declaration.message.method == "validates_uniqueness_of" => {}
            Value::Hash(own) => options.extend(own),
            Value::Bool(true) => {}
            _ => return,
        }
        let is_set = |key| options.option(key).truth() != Some(false);
        let (Some(scope), source) = (options.option("scope").texts(), self.source_of(declaration)) else { return };
        for attribute in declaration.message.arguments.iter().filter_map(Value::texts).flatten() {
            self.classes.all[declaration.class].uniqueness.push(Uniqueness {
                allow_blank: is_set("allow_blank"),
                case_insensitive: *options.option("case_sensitive") == Value::Bool(false),
                columns: std::iter::once(attribute).chain(scope.iter().cloned()).collect(),
                conditional: declaration.is_conditional || ["if", "unless", "conditions", "on"].into_iter().any(is_set),
                source: source.clone(),
            });
        }
    }
}
