//! Diagnostics as GitHub Actions' annotations.

use crate::document::{Diagnostic, Severity};
use crate::text::printable;

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// `prefix` is the way from the repository's top to the app.
pub(crate) fn render(diagnostics: &[&Diagnostic], prefix: &str) -> String {
    let line = |diagnostic: &&Diagnostic| {
        let command = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let place = diagnostic.rails().locations.first();
        let file = place.map(|place| format!(",file={}", property(&format!("{prefix}{}", place.file))));
        let line = place.and_then(|place| place.line).map(|line| format!(",line={line}"));
        let (title, message) = (property(diagnostic.kind.as_ref()), data(&diagnostic.message_with_fix()));
        format!("::{command} title={title}{}{}::{message}\n", file.unwrap_or_default(), line.unwrap_or_default())
    };
    diagnostics.iter().map(line).collect()
}
