//! Diagnostics for a terminal, each with its line of source.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::document::{Certainty, Diagnostic, Severity, Source};
use crate::text::{clip, printable};

/// `source` gives the text of a line, where that may be shown.
pub(crate) fn render(diagnostics: &[&Diagnostic], source: &mut dyn FnMut(&Source) -> Option<String>) -> String {
    let (renderer, mut text) = (Renderer::styled(), String::new());
    for diagnostic in diagnostics {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
        };
        let doubt = if diagnostic.certainty == Certainty::Likely { ", likely" } else { "" };
        let mut group = Group::with_title(
            level.primary_title(printable(&diagnostic.message)).id(format!("{}{doubt}", diagnostic.kind)),
        );
        for place in diagnostic.rails().locations.iter().take(3) {
            let (path, number) = (printable(&place.file), place.line.map(|line| line.get() as usize));
            let line = source(place).map(|line| printable(&clip(&line.replace('\t', "  "), 160)).trim_end().to_owned());
            group = match (line.filter(|line| !line.is_empty()), number) {
                (Some(line), Some(number)) => {
                    let span = line.len() - line.trim_start().len()..line.len();
                    group.element(
                        Snippet::source(line)
                            .line_start(number)
                            .path(path)
                            .annotation(AnnotationKind::Primary.span(span)),
                    )
                }
                (_, Some(number)) => group.element(Origin::path(path).line(number)),
                _ => group.element(Origin::path(path)),
            };
        }
        if let Some(fix) = &diagnostic.rails().fix {
            group = group.element(Level::HELP.with_name("fix").message(printable(fix)));
        }
        text += &renderer.render(&[group]);
        text += "\n\n";
    }
    text
}
