//! A tool's arguments. Every complaint names the argument that it is about.

use std::str::FromStr;

use serde_json::{Map, Value};
use strum::VariantNames;

use super::tools::Tool;
use crate::live::Level;
use crate::text::clip;

pub(crate) struct Arguments<'a>(&'a Map<String, Value>);

impl<'a> Arguments<'a> {
    pub(crate) fn at_level(level: Level, tool: Tool, given: &'a Map<String, Value>) -> Result<Self, String> {
        let known = tool.argument_names(level);
        let Some(unknown) = given.keys().find(|name| !known.contains(&name.as_str())) else { return Ok(Self(given)) };
        let takes = if known.is_empty() { "none".into() } else { known.join(", ") };
        Err(format!("Unknown argument {}; {tool} takes {takes}", clip(unknown, 80)))
    }

    /// Null counts as not given.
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

    pub(super) fn choice<T: VariantNames + FromStr>(&self, name: &str) -> Result<Option<T>, String> {
        let Some(value) = self.get(name) else { return Ok(None) };
        match value.as_str().map(str::parse) {
            Some(Ok(choice)) => Ok(Some(choice)),
            _ => Err(format!("{name} must be one of {}", T::VARIANTS.join(", "))),
        }
    }

    fn count(&self, name: &str, default: usize) -> Option<usize> {
        self.get(name).map_or(Some(default), |value| whole_number(value)?.try_into().ok())
    }

    pub(super) fn limit(&self, default: usize) -> Result<usize, String> {
        self.limit_up_to(100, default)
    }

    pub(crate) fn limit_up_to(&self, most: usize, default: usize) -> Result<usize, String> {
        let limit = self.count("limit", default).filter(|limit| (1..=most).contains(limit));
        limit.ok_or_else(|| format!("limit must be an integer from 1 to {most}"))
    }

    pub(crate) fn offset(&self) -> Result<usize, String> {
        self.count("offset", 0).ok_or_else(|| "offset must be a nonnegative integer".into())
    }
}

/// To JSON Schema, `10.0` is an integer too.
fn whole_number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_f64()?.to_string().parse().ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::document::Severity;

    fn read<T>(given: &Value, read: impl Fn(&Arguments) -> Result<T, String>) -> Result<T, String> {
        read(&Arguments::at_level(Level::Off, Tool::RailsDiagnostics, given.as_object().unwrap())?)
    }

    #[test]
    fn an_unknown_argument_is_answered_with_the_known_ones() {
        assert_eq!(
            read(&json!({ "rule": "x" }), |_| Ok(())).unwrap_err(),
            "Unknown argument rule; rails_diagnostics takes kind, severity, certainty, table, since, limit, offset"
        );
    }

    #[test]
    fn a_wrong_word_is_answered_with_the_right_ones() {
        let severity = |word| read(&json!({ "severity": word }), |arguments| arguments.choice::<Severity>("severity"));
        assert_eq!(severity(json!("info")), Ok(Some(Severity::Info)));
        assert_eq!(severity(json!(null)), Ok(None));
        assert_eq!(severity(json!("fatal")).unwrap_err(), "severity must be one of error, warning, info");
    }

    #[test]
    fn a_limit_is_from_one_to_a_hundred() {
        let limit = |number: i64| read(&json!({ "limit": number }), |arguments| arguments.limit(50)).ok();
        assert_eq!([-1, 0, 1, 100, 101].map(limit), [None, None, Some(1), Some(100), None]);
        let limit = |number: f64| read(&json!({ "limit": number }), |arguments| arguments.limit(50)).ok();
        assert_eq!([10.0, 10.5, -1.0, 1e300].map(limit), [Some(10), None, None, None]);
    }
}
