//! The columns of a table or a view that the running code has let go of.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::document::Model;

/// Those in the `ignored_columns` of every one of its models. A subclass ignores what its parent does, unless it has
/// assigned a list of its own.
pub(in crate::diff) fn ignored_by_all<'a>(models: &[&'a Model]) -> FxHashSet<&'a str> {
    let ids: FxHashSet<_> = models.iter().map(|model| &model.id).collect();
    let is_topmost = |model: &&&Model| model.rails().parent.as_ref().is_none_or(|parent| !ids.contains(parent));
    let topmost = models.iter().filter(is_topmost).collect_vec();
    let ignored_by = |model: &&&'a Model| model.rails().ignored_columns.iter().map(|ignored| &*ignored.name).unique();
    let counts = topmost.iter().flat_map(ignored_by).sorted().dedup_with_count();
    let heeded: FxHashSet<&str> =
        models.iter().flat_map(|model| &model.rails().heeded_columns).map(String::as_str).collect();
    counts.filter(|(count, name)| *count == topmost.len() && !heeded.contains(name)).map(|(_, name)| name).collect()
}
