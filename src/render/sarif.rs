//! Diagnostics as SARIF 2.1.0.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::document::{Diagnostic, Severity, Source};

fn location(place: &Source, prefix: &str) -> Value {
    let encode = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    let uri: String = format!("{prefix}{}", place.file).bytes().map(encode).collect();
    let region = json!({ "startLine": place.line.map_or(1, u32::from) });
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
}

/// `prefix` is the way from the repository's top to the app.
pub(crate) fn render(diagnostics: &[&Diagnostic], prefix: &str) -> Value {
    let kinds: BTreeSet<&str> = diagnostics.iter().map(|diagnostic| diagnostic.kind.as_ref()).collect();
    let rules: Vec<Value> = kinds
        .iter()
        .map(|kind| json!({ "id": kind, "shortDescription": { "text": kind.replace('_', " ") } }))
        .collect();
    let result = |diagnostic: &&Diagnostic| {
        let level = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "note",
        };
        // In a message, brackets make a link and braces a placeholder.
        let text =
            diagnostic.message_with_fix().replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
        let places: Vec<Value> = diagnostic.rails().locations.iter().map(|place| location(place, prefix)).collect();
        let (first, related) = places.split_at(places.len().min(1));
        json!({
            "ruleId": diagnostic.kind,
            "level": level,
            "message": { "text": text },
            "locations": first,
            "relatedLocations": related,
            "partialFingerprints": { "laranex/v1": diagnostic.id },
            "properties": { "certainty": diagnostic.certainty },
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "laranex", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "results": diagnostics.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
