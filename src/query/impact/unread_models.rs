//! The warning that a model near a table was not read in full, so that more may depend on the table.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::target::Target;
use crate::document::{Diagnostic, DiagnosticKind, Document, Model, Severity, Source, SubjectType, TableId};
use crate::ruby::plain_name;

const MOST_NAMED: usize = 8;

pub(super) fn warning(document: &Document, target: &Target) -> Option<String> {
    if target.connection.covers_declarations() {
        return None;
    }
    if document.models.is_empty() {
        return Some("No model was read, so there may be more.".into());
    }
    let near = tables_near(document, target);
    let models =
        document.models.iter().filter(|model| model.tables.iter().any(|table| near.contains(table))).collect_vec();
    let gaps = document.diagnostics.iter().filter(|found| is_gap_in_models(found));
    let places = gaps.filter_map(|gap| described(gap, &models)).unique().collect_vec();
    let mut listed = places.iter().take(MOST_NAMED).join(", ");
    if places.len() > MOST_NAMED {
        listed += &format!(" and {} more", places.len() - MOST_NAMED);
    }
    (!places.is_empty()).then(|| format!("There may be more, since these lines were not understood: {listed}."))
}

/// `app/models/post.rb:3 (Post)`. Nothing if it concerns none of the models.
fn described(gap: &Diagnostic, models: &[&Model]) -> Option<String> {
    let place = gap.rails().locations.first()?;
    // A file that is no known model's may hold a model of any table.
    let may_hide_a_model = gap.subject.r#type == SubjectType::Document && gap.severity != Severity::Info;
    let file = plain_name(&place.file);
    let concerned =
        models.iter().filter(|model| concerns(gap, place, &file, model)).map(|model| &model.class_name).collect_vec();
    match concerned[..] {
        [] => may_hide_a_model.then(|| place.to_string()),
        [one] => Some(format!("{place} ({one})")),
        [first, ..] => Some(format!("{place} ({first} and {} more)", concerned.len() - 1)),
    }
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

fn concerns(gap: &Diagnostic, place: &Source, plain_file: &str, model: &Model) -> bool {
    // An enum's unknown values hide no use of a column.
    if model.rails().enums.iter().any(|declared| declared.source.as_ref() == Some(place)) {
        return false;
    }
    let is_subject = gap.subject.id.as_deref().and_then(|id| id.split('#').next()) == Some(&model.id);
    is_subject || model.source.as_ref().is_some_and(|own| own.file == place.file) || mixes_in(model, plain_file)
}

/// Rails keeps the module `Shop::Priced` in `shop/priced.rb`. `file` is a [`plain_name`].
fn mixes_in(model: &Model, file: &str) -> bool {
    let is_its_file = |module: &String| {
        file.strip_suffix(".rb")
            .and_then(|stem| stem.strip_suffix(&plain_name(module)))
            .is_some_and(|folder| folder.ends_with('/'))
    };
    model.rails().includes.iter().chain(&model.rails().extends).any(is_its_file)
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
        assert_eq!(
            warning("users").unwrap(),
            "There may be more, since these lines were not understood: app/models/post.rb:2 (Post)."
        );
        assert_eq!(warning("posts.user_id"), warning("users"));
        assert_eq!([warning("users.name"), warning("tags")], [None, None]);
    }
}
