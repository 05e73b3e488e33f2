//! Diagnostics as SARIF 2.1.0.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::document::{Diagnostic, Severity, Source};
use crate::text::one_line;

/// What a URI's path cannot hold as it is.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// Each rule has a section there, under its name.
const MANUAL: [&str; 2] = [include_str!("../../docs/rules.md"), include_str!("../../docs/risks.md")];

/// Where in the repository the findings are.
pub(crate) struct Places<'a> {
    /// The way from the repository's top to the app.
    pub prefix: &'a str,
    /// For a finding about no line, since GitHub refuses a result without a location.
    pub fallback: &'a str,
}

pub(crate) fn render(diagnostics: &[&Diagnostic], places: &Places) -> Value {
    let kinds: BTreeSet<&str> = diagnostics.iter().map(|diagnostic| diagnostic.kind.as_ref()).collect();
    let rules: Vec<Value> = kinds.into_iter().map(rule).collect();
    let results: Vec<Value> = diagnostics.iter().map(|diagnostic| result(diagnostic, places)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "laranex", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "results": results,
        }],
    })
}

/// What the manual says under a rule's heading.
fn section(kind: &str) -> Option<&'static str> {
    let (_, rest) = MANUAL.iter().find_map(|page| page.split_once(&format!("## {kind}\n")))?;
    ["\n## ", "\n### "]
        .iter()
        .filter_map(|heading| rest.split(heading).next())
        .min_by_key(|text| text.len())
        .map(str::trim)
}

fn rule(kind: &str) -> Value {
    let name = kind.replace('_', " ");
    let help = section(kind).unwrap_or(&name);
    let summary = one_line(help.split("\n\n").next().unwrap_or(help));
    json!({
        "id": kind,
        "shortDescription": { "text": name },
        "fullDescription": { "text": as_plain_text(&summary) },
        "help": { "text": as_plain_text(help), "markdown": help.replace('{', "{{").replace('}', "}}") },
    })
}

fn result(diagnostic: &Diagnostic, Places { prefix, fallback }: &Places) -> Value {
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    };
    let mut locations: Vec<Value> =
        diagnostic.rails().locations.iter().map(|source| location(source, prefix)).collect();
    if locations.is_empty() {
        locations.push(location(&Source::new(*fallback, 1), prefix));
    }
    let (first, related) = locations.split_at(1);
    json!({
        "ruleId": diagnostic.kind,
        "level": level,
        "message": { "text": as_plain_text(&diagnostic.message_with_fix()) },
        "locations": first,
        "relatedLocations": related,
        "partialFingerprints": { "laranex/v1": diagnostic.id },
        "properties": { "certainty": diagnostic.certainty },
    })
}

/// In a message, brackets make a link and braces a placeholder.
fn as_plain_text(message: &str) -> String {
    message.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")
}

fn location(source: &Source, prefix: &str) -> Value {
    let uri = utf8_percent_encode(&format!("{prefix}{}", source.file), RESERVED).to_string();
    let region = json!({ "startLine": source.line.map_or(1, u32::from) });
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rules_help_is_its_own_section() {
        let help = section("stale_ignored_column").unwrap();
        assert!(help.starts_with("A name in") && !help.contains("Rules about code"), "{help}");
    }

    #[test]
    fn a_path_is_percent_encoded_but_for_its_slashes() {
        let written = location(&Source::new("app/models/café #1_a-b~.rb", 3), "my app/");
        assert_eq!(
            written["physicalLocation"]["artifactLocation"]["uri"],
            "my%20app/app/models/caf%C3%A9%20%231_a-b~.rb"
        );
    }
}
