//! Where a path's SQL may give other rows than a person expects.

use itertools::Itertools;

use super::active_record::Joins;
use super::declared::Declared;
use super::graph::Graph;
use super::step::Step;
use crate::document::Relationship;
use crate::text::{clip, one_line};

const LONGEST_SCOPE: usize = 120;

pub(super) fn of_meeting(graph: &Graph, steps: &[Step]) -> Option<String> {
    let busiest = graph.meetings(steps).max_by_key(|node| graph.referrers(*node))?;
    Some(format!("Pairs all rows that share a row of {}.", graph.table(busiest).name))
}

pub(super) fn of_default_scopes(models: &[&str]) -> Option<String> {
    (!models.is_empty())
        .then(|| format!("The SQL leaves out the default_scope of {}.", models.iter().unique().join(", ")))
}

/// `declarations` are the associations that make the path. Those that start where it does count first.
pub(super) fn of_scope(joins: &Joins, steps: &[Step], declarations: &[&Declared]) -> Option<String> {
    let Some(declared) = declarations.iter().min_by_key(|path| (path.is_reversed, !path.is_exact)) else {
        return steps.iter().find_map(|step| only_scoped_over(joins, *step)).map(left_out);
    };
    let scoped =
        declared.arrivals.iter().find(|arrival| !arrival.holds_scope).map(|arrival| left_out(arrival.association));
    let otherwise = || format!("{} joins fewer rows, by a subclass or under a condition.", declared.association.id);
    scoped.or_else(|| (!declared.is_exact).then(otherwise))
}

/// An association over a join that neither a foreign key nor any association makes without a scope. Where some lead
/// the step's way, only those count.
fn only_scoped_over<'a>(Joins { graph, associations, .. }: &Joins<'a>, step: Step) -> Option<&'a Relationship> {
    let (edge, along) = (graph.edge(step), graph.associations_along(step).collect_vec());
    let meant = if along.is_empty() { &edge.relationships } else { &along };
    let is_plain = edge.link.foreign_key.is_some() || meant.iter().any(|own| graph.keeps_all_rows(own, associations));
    meant.first().copied().filter(|_| !is_plain && step.filter.is_none())
}

fn left_out(association: &Relationship) -> String {
    let scope = clip(&one_line(&association.constraints.join(" ")), LONGEST_SCOPE);
    format!("The SQL leaves out the scope of {}: {scope}", association.id)
}
