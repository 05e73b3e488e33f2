//! A tool's arguments. Every complaint names the argument that it is about.

use std::str::FromStr;

use serde_json::{Map, Value};
use strum::VariantNames;

use super::Tool;
use crate::text::clip;

pub(crate) struct Arguments<'a>(&'a Map<String, Value>);

impl<'a> Arguments<'a> {
    pub(crate) fn new(tool: Tool, given: &'a Map<String, Value>) -> Result<Self, String> {
        let known = tool.argument_names();
        match given.keys().find(|name| !known.contains(&name.as_str())) {
            Some(unknown) if known.is_empty() => {
                Err(format!("Unknown argument {}; {tool} takes none", clip(unknown, 80)))
            }
            Some(unknown) => Err(format!("Unknown argument {}; {tool} takes {}", clip(unknown, 80), known.join(", "))),
            None => Ok(Self(given)),
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&'a Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    pub(crate) fn text(&self, name: &str) -> Result<Option<&'a str>, String> {
        self.get(name).map(|value| value.as_str().ok_or_else(|| format!("{name} must be a string"))).transpose()
    }

    /// For the `rails_*` tools, which take a blank as not given, as agents mean it.
    pub(crate) fn filled(&self, name: &str) -> Result<Option<&'a str>, String> {
        Ok(self.text(name)?.map(str::trim).filter(|text| !text.is_empty()))
    }

    pub(crate) fn required(&self, name: &str) -> Result<&'a str, String> {
        self.text(name)?.ok_or_else(|| format!("{name} is required"))
    }

    pub(super) fn word<T: VariantNames + FromStr>(&self, name: &str) -> Result<Option<T>, String> {
        let parse = |value: &Value| {
            value
                .as_str()
                .and_then(|word| word.parse().ok())
                .ok_or_else(|| format!("{name} must be one of {}", T::VARIANTS.join(", ")))
        };
        self.get(name).map(parse).transpose()
    }

    fn count(&self, name: &str, default: usize) -> Option<usize> {
        self.get(name).map_or(Some(default), |value| value.as_u64()?.try_into().ok())
    }

    pub(super) fn limit(&self, default: usize) -> Result<usize, String> {
        let limit = self.count("limit", default).filter(|limit| (1..=100).contains(limit));
        limit.ok_or_else(|| "limit must be an integer from 1 to 100".into())
    }

    pub(super) fn offset(&self) -> Result<usize, String> {
        self.count("offset", 0).ok_or_else(|| "offset must be a nonnegative integer".into())
    }
}
