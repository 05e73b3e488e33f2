//! A model whose table is not in its database's dump.

use rustc_hash::FxHashSet;

use super::context::Context;
use super::finding;
use crate::document::rails::{Format, Unmapped};
use crate::document::{Certainty, Diagnostic, LintRule, Subject};

const RULE: LintRule = LintRule::ModelWithoutTable;

pub(super) fn check(context: &Context) -> Vec<Diagnostic> {
    let models = &context.document.models;
    // A class whose subclasses have tables of their own is abstract in all but name.
    let placed = models.iter().filter(|model| model.rails().unmapped != Some(Unmapped::Missing));
    let bases: FxHashSet<_> = placed.filter_map(|model| model.rails().parent.as_ref()).collect();
    let names: FxHashSet<&str> = context.document.tables().map(|(_, table)| &*table.name).collect();
    // An inflection or a prefix that could not be read may give any model another table.
    let names_are_sure = !context.document.diagnostics.iter().any(|d| d.rails().affects_table_names);
    let mut findings = Vec::new();
    for model in
        models.iter().filter(|model| model.rails().unmapped == Some(Unmapped::Missing) && !bases.contains(&model.id))
    {
        let rails = model.rails();
        let connection = context
            .document
            .connections
            .iter()
            .find(|c| Some(&c.name) == rails.database.as_ref() && context.is_trusted(c));
        let parent = rails.parent.as_ref().and_then(|parent| context.models.get(&**parent));
        let (Some(connection), Some(table), None) = (connection, &rails.table_name, &rails.gem) else { continue };
        if parent.is_some_and(|parent| parent.rails().table_name == rails.table_name) {
            continue;
        }
        let dump = connection.rails();
        // schema.rb shows neither views nor other schemas, and the connection may be switched at run time.
        let may_be_unseen =
            dump.format == Some(Format::Ruby) && (rails.read_only || table.contains('.') || table.contains("view"));
        let is_sure =
            !(may_be_unseen || dump.may_omit || names.contains(&**table)) && dump.pending_migrations().is_empty();
        let message = format!(
            "{} is on the table {table}, which is not in the dump. Any query through it fails.",
            model.class_name
        );
        let fix = "self.abstract_class = true # or set self.table_name, create the table, or remove the model".into();
        findings.push(
            finding(RULE, Subject::model(&model.class_name), message)
                .certainty(Certainty::certain_if(is_sure && names_are_sure))
                .at(model.source.clone())
                .fix(fix),
        );
    }
    findings
}
