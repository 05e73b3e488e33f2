//! The warning that a model near a table was not read in full, so that more may depend on the table.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::target::Target;
use crate::document::{Diagnostic, DiagnosticKind, Document, Model, Severity, SubjectType, TableId};

const MOST_NAMED: usize = 8;

pub(super) fn warning(document: &Document, target: &Target) -> Option<String> {
    if target.connection.covers_declarations() {
        return None;
    }
    if document.models.is_empty() {
        return Some("No model was read, so there may be more.".into());
    }
    let gaps = document.diagnostics.iter().filter(|found| is_gap_in_models(found)).collect_vec();
    let near = tables_near(document, target);
    let models = document.models.iter().filter(|model| model.tables.iter().any(|table| near.contains(table)));
    let partly_read = models.filter(|model| is_partly_read(model, &gaps)).map(|model| &*model.class_name);
    // A file that is no known model's may hold a model of any table.
    let of_no_model =
        gaps.iter().filter(|gap| gap.subject.r#type == SubjectType::Document && gap.severity != Severity::Info);
    let files = of_no_model.filter_map(|gap| gap.rails().locations.first()).map(|at| &*at.file);
    let names = partly_read.chain(files).unique().collect_vec();
    let mut listed = names.iter().take(MOST_NAMED).join(", ");
    if names.len() > MOST_NAMED {
        listed += &format!(" and {} more", names.len() - MOST_NAMED);
    }
    (!names.is_empty()).then(|| format!("Not read in full, so there may be more: {listed}. See the diagnostics."))
}

fn is_gap_in_models(diagnostic: &Diagnostic) -> bool {
    match diagnostic.kind {
        DiagnosticKind::UnresolvedRelationship => diagnostic.severity != Severity::Info,
        DiagnosticKind::UnsupportedMetadata => {
            matches!(diagnostic.subject.r#type, SubjectType::Model | SubjectType::Document)
        }
        _ => false,
    }
}

/// The table, and those whose models could join it by what is asked about.
fn tables_near<'a>(document: &'a Document, target: &Target<'a>) -> FxHashSet<&'a TableId> {
    let own = &target.table.id;
    let ends = document.links.iter().flat_map(|link| [(&link.from, &link.to), (&link.to, &link.from)]);
    let others = ends.filter(|(here, _)| here.table == *own && target.is_among(&here.columns));
    others.map(|(_, there)| &there.table).chain([own]).collect()
}

fn is_partly_read(model: &Model, gaps: &[&Diagnostic]) -> bool {
    let is_about_it = |gap: &&Diagnostic| {
        let of_subject = gap.subject.id.as_deref().and_then(|id| id.split('#').next());
        let in_its_file =
            gap.rails().locations.first().zip(model.source.as_ref()).is_some_and(|(at, own)| at.file == own.file);
        of_subject == Some(&model.id) || in_its_file
    };
    model.rails().unknown_module || gaps.iter().any(is_about_it) || has_gap_in_a_module(model, gaps)
}

/// Rails keeps the module `Shop::Priced` in `shop/priced.rb`.
fn has_gap_in_a_module(model: &Model, gaps: &[&Diagnostic]) -> bool {
    let letters = |name: &str| name.replace("::", "/").replace('_', "").to_lowercase();
    let files = gaps.iter().filter_map(|gap| gap.rails().locations.first()?.file.strip_suffix(".rb")).map(letters);
    let modules = model.rails().includes.iter().chain(&model.rails().extends).map(|name| format!("/{}", letters(name)));
    let modules = modules.collect_vec();
    !modules.is_empty() && files.into_iter().any(|file| modules.iter().any(|module| file.ends_with(module)))
}

#[cfg(test)]
mod tests {
    use crate::query::impact::impact;
    use crate::testing::App;

    #[test]
    fn a_model_is_named_only_where_it_could_matter() {
        let document = App::ruby("create_table(:users) { |t| t.text :name }\ncreate_table(:posts) { |t| t.references :user, foreign_key: true }\ncreate_table :tags")
            .model("User", "")
            .model("Post", "belongs_to ENV['OWNER']")
            .expecting_problem("only known at run time")
            .document();
        let warning = |name| impact(&document, None, name, None).unwrap().warning;
        assert_eq!(warning("users").unwrap(), "Not read in full, so there may be more: Post. See the diagnostics.");
        assert_eq!(warning("posts.user_id"), warning("users"));
        assert_eq!([warning("users.name"), warning("tags")], [None, None]);
    }
}
