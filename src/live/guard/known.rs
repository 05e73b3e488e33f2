//! What `grammars/live.tsv` says of a server's own tables and functions.

use wildmatch::WildMatch;

use crate::sql::Dialect;
use crate::text::rows;

#[derive(Clone, Copy, PartialEq, strum::AsRefStr)]
#[strum(serialize_all = "snake_case")]
pub(in crate::live) enum Known {
    ClosedCatalog,
    OpenCatalog,
    HiddenColumn,
    ClosedFunction,
    OpenFunction,
    NamingFunction,
    NamelessFunction,
    NamingType,
    OpenPragma,
}

pub(in crate::live) fn is_known(dialect: Dialect, kind: Known, name: &str) -> bool {
    let name = name.to_lowercase();
    let is_wanted = |[engine, own, _]: &[&str; 3]| *own == kind.as_ref() && Dialect::of_driver(Some(engine)) == dialect;
    let lists = rows::<3>(include_str!("../../../grammars/live.tsv")).filter(is_wanted);
    let mut patterns = lists.flat_map(|[.., names]| names.split(' '));
    patterns.any(|pattern| pattern == name || (pattern.contains('*') && WildMatch::new(pattern).matches(&name)))
}
