//! One argument that a tool takes, and its JSON Schema.

use serde_json::{Map, Value, json};
use strum::VariantNames;

pub(super) struct Parameter {
    pub name: &'static str,
    takes: Takes,
    is_required: bool,
    description: Option<&'static str>,
}

enum Takes {
    Text,
    Integer,
    OneOf(&'static [&'static str]),
}

impl Parameter {
    fn new(name: &'static str, takes: Takes) -> Self {
        Self { name, takes, is_required: false, description: None }
    }

    pub(super) fn text(name: &'static str) -> Self {
        Self::new(name, Takes::Text)
    }

    pub(super) fn integer(name: &'static str) -> Self {
        Self::new(name, Takes::Integer)
    }

    pub(super) fn choice<T: VariantNames>(name: &'static str) -> Self {
        Self::new(name, Takes::OneOf(T::VARIANTS))
    }

    pub(super) fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    pub(super) fn about(self, description: &'static str) -> Self {
        Self { description: Some(description), ..self }
    }

    fn schema(&self) -> Value {
        let mut schema = match self.takes {
            Takes::Text => json!({ "type": "string" }),
            Takes::Integer => json!({ "type": "integer" }),
            Takes::OneOf(words) => json!({ "type": "string", "enum": words }),
        };
        if let Some(description) = self.description {
            schema["description"] = description.into();
        }
        schema
    }

    /// Flat, with no `$ref` and no list of types, which some clients cannot take.
    pub(super) fn schema_of_all(parameters: &[Self]) -> Map<String, Value> {
        let properties = parameters.iter().map(|parameter| (parameter.name, parameter.schema()));
        let required: Vec<&str> =
            parameters.iter().filter(|parameter| parameter.is_required).map(|parameter| parameter.name).collect();
        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), properties.collect());
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        schema
    }
}
