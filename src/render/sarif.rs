//! Diagnostics as SARIF 2.1.0.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::document::{Diagnostic, Severity, Source};

/// What a URI's path cannot hold as it is.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// `prefix` is the way from the repository's top to the app.
pub(crate) fn render(diagnostics: &[&Diagnostic], prefix: &str) -> Value {
    let kinds: BTreeSet<&str> = diagnostics.iter().map(|diagnostic| diagnostic.kind.as_ref()).collect();
    let rules: Vec<Value> = kinds.into_iter().map(rule).collect();
    let results: Vec<Value> = diagnostics.iter().map(|diagnostic| result(diagnostic, prefix)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "laranex", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "results": results,
        }],
    })
}

fn rule(kind: &str) -> Value {
    json!({ "id": kind, "shortDescription": { "text": kind.replace('_', " ") } })
}

fn result(diagnostic: &Diagnostic, prefix: &str) -> Value {
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    };
    let locations: Vec<Value> = diagnostic.rails().locations.iter().map(|source| location(source, prefix)).collect();
    let (first, related) = locations.split_at(locations.len().min(1));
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
    fn a_path_is_percent_encoded_but_for_its_slashes() {
        let written = location(&Source::new("app/models/café #1_a-b~.rb", 3), "my app/");
        assert_eq!(
            written["physicalLocation"]["artifactLocation"]["uri"],
            "my%20app/app/models/caf%C3%A9%20%231_a-b~.rb"
        );
    }
}
