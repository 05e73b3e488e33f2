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
    diagnostics.iter().map(|diagnostic| annotation(diagnostic, prefix)).collect()
}

fn annotation(diagnostic: &Diagnostic, prefix: &str) -> String {
    let command = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let mut properties = vec![format!("title={}", property(diagnostic.kind.as_ref()))];
    if let Some(source) = diagnostic.rails().locations.first() {
        properties.push(format!("file={}", property(&format!("{prefix}{}", source.file))));
        properties.extend(source.line.map(|line| format!("line={line}")));
    }
    format!("::{command} {}::{}\n", properties.join(","), data(&diagnostic.message_with_fix()))
}
