//! Writes a route as SQL and as Active Record.

use super::declared::Declared;
use super::graph::{Graph, Step};
use super::search::meetings;
use super::{Hop, Route};
use crate::document::{Associations, Cardinality, Connection, Document, Model, Relationship, Table};
use crate::query::rails_schema::condition;
use crate::sql::{Dialect, quote_string};
use crate::text::ruby_symbol;

pub(super) struct Writer<'a> {
    document: &'a Document,
    connection: &'a Connection,
    graph: &'a Graph<'a>,
    dialect: Dialect,
    associations: &'a Associations<'a>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        document: &'a Document,
        associations: &'a Associations<'a>,
        connection: &'a Connection,
        graph: &'a Graph<'a>,
    ) -> Self {
        let dialect = Dialect::of_driver(connection.driver.as_ref().map(AsRef::as_ref));
        Self { document, connection, graph, dialect, associations }
    }

    /// `named` are the models by which the two ends were named.
    pub(super) fn route(&self, steps: &[Step], named: [Option<&Model>; 2], declared: &[Declared]) -> Route {
        let (graph, quote) = (self.graph, |name: &str| self.dialect.quote(name));
        let nodes = std::iter::once(graph.ends(steps[0])[0]).chain(steps.iter().map(|step| graph.ends(*step)[1]));
        let tables: Vec<&Table> = nodes.map(|node| graph.tables[node]).collect();
        // A table that comes twice, or shares its name with one of another schema, needs an alias.
        let alias = |(at, table): (usize, &&Table)| match tables[..at]
            .iter()
            .filter(|earlier| earlier.name == table.name)
            .count()
        {
            0 => table.name.clone(),
            earlier => format!("{}_{}", table.name, earlier + 1),
        };
        let aliases: Vec<String> = tables.iter().enumerate().map(alias).collect();
        let source = |at: usize| {
            let name: Vec<String> =
                tables[at].schema.iter().chain([&tables[at].name]).map(|part| quote(part)).collect();
            name.join(".")
                + &if aliases[at] == tables[at].name { String::new() } else { format!(" {}", quote(&aliases[at])) }
        };
        let (mut sql, mut hops) = (format!("FROM {}", source(0)), Vec::new());
        for (at, &step) in steps.iter().enumerate() {
            let edge = &graph.edges[step.edge];
            let (holder, target) = if step.upward { (at, at + 1) } else { (at + 1, at) };
            let mut on =
                condition((&aliases[holder], &edge.link.from.columns), (&aliases[target], &edge.link.to.columns));
            let pairs = edge.link.from.columns.iter().zip(&edge.link.to.columns);
            let mut terms: Vec<String> = pairs
                .map(|(from, to)| {
                    self.equality([(tables[holder], &aliases[holder], from), (tables[target], &aliases[target], to)])
                })
                .collect();
            if let Some((column, class)) = edge.typed {
                on += &format!(" AND {}.{column} = {}", aliases[holder], quote_string(class, self.dialect));
                terms.push(format!(
                    "{}.{} = {}",
                    quote(&aliases[holder]),
                    quote(column),
                    quote_string(class, self.dialect)
                ));
            }
            sql += &format!(" JOIN {} ON {}", source(at + 1), terms.join(" AND "));
            let to = self.connection.name_of(tables[at + 1]).into();
            hops.push(Hop {
                to,
                on,
                multiplies_rows: graph.multiplies(step),
                unenforced: !tables[holder]
                    .foreign_keys
                    .iter()
                    .any(|key| Some(&key.id) == edge.link.foreign_key.as_ref() && !key.extensions.rails.not_enforced),
            });
        }
        let narrowed: Vec<String> = named
            .iter()
            .zip([0, steps.len()])
            .filter_map(|(model, at)| self.subclass_condition((*model)?, &aliases[at]))
            .collect();
        if !narrowed.is_empty() {
            sql += &format!(" WHERE {}", narrowed.join(" AND "));
        }
        let meeting = meetings(graph, steps).max_by_key(|node| graph.referrers[*node]);
        let own: Vec<&Declared> = declared.iter().filter(|found| found.steps == steps).collect();
        let active_record = own.iter().find_map(|found| self.join(found, named)).or_else(|| self.joins(steps, named));
        let pairing = meeting.map(|node| format!("Pairs all rows that share a row of {}.", graph.tables[node].name));
        let narrower = own
            .first()
            .filter(|_| own.iter().all(|found| !found.is_plain))
            .map(|found| format!("{} joins fewer rows, by a scope or a subclass.", found.association.id));
        let warnings: Vec<String> = pairing.into_iter().chain(narrower).chain(self.default_scopes(&tables)).collect();
        Route { hops, sql, active_record, warning: Some(warnings.join(" ")).filter(|text| !text.is_empty()) }
    }

    fn default_scopes(&self, tables: &[&Table]) -> Option<String> {
        let is_scoped = |model: &&Model| {
            model.rails().default_scope
                && model.rails().inheritance_column.is_none()
                && tables.iter().any(|table| model.tables.contains(&table.id))
        };
        let names: Vec<&str> = self.document.models.iter().filter(is_scoped).map(|model| &*model.class_name).collect();
        (!names.is_empty()).then(|| format!("The SQL leaves out the default_scope of {}.", names.join(", ")))
    }

    /// `Story.joins(:tags)`, if that one association makes exactly the route's joins.
    fn join(&self, route: &Declared, named: [Option<&Model>; 2]) -> Option<String> {
        let owner = self.associations.models.get(&*route.association.model)?;
        let is_whole = named.iter().flatten().chain([owner]).all(|model| model.rails().inheritance_column.is_none());
        let is_named = named[0].is_none_or(|model| model.id == owner.id);
        (route.is_plain && !route.is_reversed && is_whole && is_named)
            .then(|| format!("{}.joins({})", owner.class_name, ruby_symbol(&route.association.name)))
    }

    /// PostgreSQL refuses to compare, say, a polymorphic key of text with an integer.
    fn equality(&self, sides: [(&Table, &String, &String); 2]) -> String {
        let [a, b] = sides.map(|(table, _, column)| table.column(column).map(|column| column.capacity(false)));
        let needs_cast = self.connection.is_postgresql() && a.zip(b).is_some_and(|(a, b)| !a.is_comparable_with(b));
        let written =
            sides.map(|(_, alias, column)| format!("{}.{}", self.dialect.quote(alias), self.dialect.quote(column)));
        written.map(|column| if needs_cast { format!("CAST({column} AS text)") } else { column }).join(" = ")
    }

    /// The rows of a subclass are those of its own type and its descendants'.
    fn subclass_condition(&self, model: &Model, alias: &str) -> Option<String> {
        let column = model.rails().inheritance_column.as_ref()?;
        let family = self.document.models.iter().filter(|other| {
            other.tables == model.tables && other.lineage(&self.associations.models).any(|m| m.id == model.id)
        });
        let names: Vec<String> = family
            .map(|member| quote_string(member.rails().sti_name.as_ref().unwrap_or(&member.class_name), self.dialect))
            .collect();
        Some(format!("{}.{} IN ({})", self.dialect.quote(alias), self.dialect.quote(column), names.join(", ")))
    }

    /// `Order.joins(customer: :country)`, if plain associations make exactly these joins.
    fn joins(&self, mut steps: &[Step], [mut current, last]: [Option<&'a Model>; 2]) -> Option<String> {
        let (mut start, mut names) = (current, Vec::new());
        while let [step, rest @ ..] = steps {
            let model = |id: &str| self.associations.models.get(id).copied();
            let is_subclass =
                |found: Option<&Model>| found.is_none_or(|found| found.rails().inheritance_column.is_some());
            let leads = |found: &&&Relationship| {
                let is_own = current.map_or(!is_subclass(model(&found.model)), |current| {
                    self.associations.of(&current.id, &found.name).is_some_and(|nearest| nearest.id == found.id)
                });
                let is_onward = match &found.pivot {
                    Some(pivot) => {
                        let next = rest.first().filter(|next| next.upward).map(|next| &self.graph.edges[next.edge]);
                        !step.upward
                            && next.is_some_and(|next| {
                                next.link.from.columns == pivot.related_pivot_columns
                                    && next.link.relationships.contains(&found.id)
                            })
                    }
                    None => (found.cardinality == Cardinality::ManyToOne) == step.upward,
                };
                // An association to a subclass, or with a scope, joins fewer rows than the SQL does.
                let related = found.related_model.as_ref().and_then(|id| model(id));
                let is_last = rest.len() == usize::from(found.pivot.is_some());
                let is_whole = if is_last && last.is_some_and(|last| is_subclass(Some(last))) {
                    related.map(|m| &m.id) == last.map(|m| &m.id)
                } else {
                    !is_subclass(related)
                };
                is_own && is_onward && is_whole && found.constraints.is_empty() && !found.rails().conditional
            };
            let found = self.graph.edges[step.edge]
                .relationships
                .iter()
                .filter(leads)
                .min_by_key(|found| (!found.collection, found.name.len()))?;
            (start, current) = (start.or(model(&found.model)), model(found.related_model.as_ref()?));
            names.push(ruby_symbol(&found.name));
            steps = &rest[usize::from(found.pivot.is_some())..];
        }
        let innermost = names.pop()?;
        let nested = names.iter().rev().enumerate().fold(innermost, |inner, (depth, name)| {
            if depth == 0 { format!("{}: {inner}", &name[1..]) } else { format!("{}: {{ {inner} }}", &name[1..]) }
        });
        Some(format!("{}.joins({nested})", start?.class_name))
    }
}
