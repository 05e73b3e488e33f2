//! Diagnostics for a terminal, each with its line of source.

use annotate_snippets::renderer::DEFAULT_TERM_WIDTH;
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use itertools::Itertools;

use super::Width;
use super::terminal::inert_in_logs;
use crate::document::{Certainty, Diagnostic, Severity, Source};
use crate::text::{clip, printable};

/// The other places are only named.
const MOST_QUOTED: usize = 3;
const LONGEST_LINE: usize = 160;
/// For a line's number, and the bar after it.
const MARGIN: usize = 10;

/// `line_at` gives the text of a line, where that may be shown.
pub(crate) fn render(
    diagnostics: &[&Diagnostic],
    width: Width,
    line_at: &mut dyn FnMut(&Source) -> Option<String>,
) -> String {
    let renderer = Renderer::styled().term_width(width.columns().min(DEFAULT_TERM_WIDTH));
    let mut text = String::new();
    for diagnostic in diagnostics {
        let locations = &diagnostic.rails().locations;
        let (quoted, others) = locations.split_at(locations.len().min(MOST_QUOTED));
        let quoted = quoted.iter().map(|at| location(at, line_at(at).as_deref(), width));
        let others = (!others.is_empty()).then(|| printable(&others.iter().join(", ")).into_owned());
        let others = others.map(|places| Level::NOTE.with_name("also at").message(places));
        let fix = diagnostic.rails().fix.iter().map(|fix| Level::HELP.with_name("fix").message(printable(fix)));
        let group = title(diagnostic).elements(quoted).elements(others).elements(fix);
        for line in renderer.render(&[group]).lines().flat_map(|line| fitted(line, width)) {
            text += &inert_in_logs(line);
            text.push('\n');
        }
        text.push('\n');
    }
    text
}

/// The renderer leaves a message as long as it is.
fn fitted(line: &str, width: Width) -> Vec<String> {
    if textwrap::core::display_width(line) <= width.columns() { vec![line.into()] } else { width.wrap("", line, 4) }
}

fn title(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let id = match diagnostic.certainty {
        Certainty::Certain => diagnostic.kind.to_string(),
        Certainty::Likely => format!("{}, likely", diagnostic.kind),
    };
    Group::with_title(level.primary_title(printable(&diagnostic.message)).id(id))
}

/// A line of source, underlined; or only its place, if there is no text to show.
fn location<'a>(source: &'a Source, line: Option<&str>, width: Width) -> Element<'a> {
    let path = printable(&source.file);
    let Some(number) = source.line.map(|number| number.get() as usize) else { return Origin::path(path).into() };
    let line =
        printable(&clip(&line.unwrap_or_default().replace('\t', "  "), LONGEST_LINE.min(width.columns() - MARGIN)))
            .trim_end()
            .to_owned();
    if line.is_empty() {
        return Origin::path(path).line(number).into();
    }
    let indentation = line.len() - line.trim_start().len();
    let underline = AnnotationKind::Primary.span(indentation..line.len());
    Snippet::source(line).line_start(number).path(path).annotation(underline).into()
}
