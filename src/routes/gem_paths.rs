//! Where the routes are that the app's gems add by themselves.

use super::route::{Gap, GapKind};
use crate::app::Gems;
use crate::text::rows;

const GEM_PATHS: &str = include_str!("../../grammars/gem_paths.tsv");

pub(super) fn gaps(gems: &Gems) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for [_, place, prefixes] in rows::<3>(GEM_PATHS).filter(|[gem, ..]| gems.has(gem)) {
        let position = if place == "first" { 0 } else { Gap::LAST };
        let gap = |prefix: &str| Gap { kind: GapKind::OfGem, engine: None, position, prefix: prefix.into() };
        gaps.extend(prefixes.split(' ').map(gap));
    }
    gaps
}
