//! What a path's SQL asks of each table besides its keys: by scopes, subclasses and default scopes.

use itertools::Itertools;

use super::associations::Associations;
use super::declared::{Arrival, Declared};
use super::simple_scope::{Restriction, Scoped, Test};
use super::step::Ends;
use crate::document::rails::Stored;
use crate::document::{Document, Model, TableRef};

/// A scope with one of these words may take the default scope away.
const UNSCOPING_WORDS: [&str; 5] = ["unscope", "rewhere", "with_deleted", "with_discarded", "except("];

#[derive(Default)]
pub(super) struct Restrictions<'a> {
    /// For each of the path's tables.
    pub by_table: Vec<Vec<Restriction>>,
    /// The association whose scopes and subclasses are all among them.
    pub of_association: Option<&'a Declared<'a>>,
    /// The models whose default scopes are among them.
    pub default_scopes: Vec<&'a str>,
    /// Those whose default scopes are more than SQL is written for.
    pub left_out: Vec<&'a str>,
}

pub(super) struct Restrictor<'a> {
    pub document: &'a Document,
    pub associations: &'a Associations<'a>,
    /// The models by which the two ends were named.
    pub named: Ends<Option<&'a Model>>,
    /// Each of the path's joins has a foreign key, and so means something without any scope.
    pub is_enforced: bool,
}

impl<'a> Restrictor<'a> {
    /// `declarations` are the associations that make this path.
    pub(super) fn of(&self, tables: &[&'a TableRef<'a>], declarations: &[&'a Declared<'a>]) -> Restrictions<'a> {
        let mut found = Restrictions { by_table: vec![Vec::new(); tables.len()], ..Restrictions::default() };
        if let Some((path, by_table)) = self.meant_association(tables, declarations) {
            (found.of_association, found.by_table) = (Some(path), by_table);
        }
        let declaration = found.of_association.or_else(|| declarations.iter().copied().find(|path| !path.is_reversed));
        let arrivals = declaration.map_or(&[][..], |path| &path.arrivals);
        for (position, table) in tables.iter().enumerate() {
            let named =
                [(0, self.named.from), (tables.len() - 1, self.named.to)].into_iter().filter(|(at, _)| *at == position);
            let named = named.filter_map(|(_, model)| model).collect_vec();
            for restriction in named.iter().filter_map(|model| self.of_subclass(model)) {
                if !found.by_table[position].contains(&restriction) {
                    found.by_table[position].push(restriction);
                }
            }
            let arriving = arrivals.iter().filter(|arrival| arrival.position == position).collect_vec();
            self.add_default_scope(&mut found, position, table, named.first().copied(), &arriving);
        }
        found
    }

    /// The association with a scope or a subclass that the path stands for. Nothing if all the rows are meant.
    fn meant_association(
        &self,
        tables: &[&'a TableRef<'a>],
        declarations: &[&'a Declared<'a>],
    ) -> Option<(&'a Declared<'a>, Vec<Vec<Restriction>>)> {
        if declarations.iter().any(|path| path.is_exact && !path.is_reversed) {
            return None;
        }
        let is_plain_join_known = self.is_enforced && declarations.iter().any(|path| path.is_exact);
        let mut written = declarations.iter().filter_map(|path| Some((*path, self.of_declared(path, tables)?)));
        written.find(|(_, by_table)| !is_plain_join_known || !by_table.iter().flatten().any(Restriction::narrows))
    }

    /// Nothing unless SQL can say all that narrows the association.
    fn of_declared(&self, path: &Declared<'a>, tables: &[&'a TableRef<'a>]) -> Option<Vec<Vec<Restriction>>> {
        let mut by_table = vec![Vec::new(); tables.len()];
        for Arrival { association, position, holds_scope } in &path.arrivals {
            if path.is_reversed || association.rails().conditional {
                return None;
            }
            let model = self.associations.related_model(association)?;
            let scoped = Scoped { model, table: tables[*position], associations: self.associations };
            let scopes = association.constraints.iter().filter(|_| !holds_scope).map(|scope| scoped.read(scope));
            let mut own = scopes.collect::<Option<Vec<_>>>()?.concat();
            own.extend(self.of_subclass(model));
            own.retain(|restriction| !by_table[*position].contains(restriction));
            if share_a_column(&own, &by_table[*position]) {
                return None;
            }
            by_table[*position].extend(own);
        }
        Some(by_table)
    }

    fn add_default_scope(
        &self,
        found: &mut Restrictions<'a>,
        position: usize,
        table: &'a TableRef<'a>,
        named: Option<&'a Model>,
        arriving: &[&Arrival<'a>],
    ) {
        let reached = arriving.last().and_then(|arrival| self.associations.related_model(arrival.association));
        let on_table = self
            .document
            .models
            .iter()
            .filter(|model| model.tables.contains(&table.id) && !model.is_subclass_on_table());
        let models = named.or(reached).map_or_else(|| on_table.collect_vec(), |model| vec![model]);
        let mut scopes = arriving.iter().flat_map(|arrival| &arrival.association.constraints);
        let is_unwritten = found.of_association.is_none() && arriving.iter().any(|arrival| !arrival.holds_scope);
        let may_unscope = is_unwritten && scopes.any(|scope| UNSCOPING_WORDS.iter().any(|word| scope.contains(word)));
        // The warning about that scope then says all that is known.
        for model in models.iter().filter(|model| model.rails().default_scope && !may_unscope) {
            let earlier = &mut found.by_table[position];
            let is_lifted =
                |own: &Restriction| earlier.iter().any(|other| other.column == own.column && !other.narrows());
            let read = Scoped { model, table, associations: self.associations }.by_default();
            match read.map(|all| all.into_iter().filter(|own| !is_lifted(own)).collect_vec()) {
                Some(own) if own.is_empty() => {}
                Some(own) if models.len() == 1 && !share_a_column(&own, earlier) => {
                    earlier.extend(own);
                    found.default_scopes.push(&model.class_name);
                }
                _ => found.left_out.push(&model.class_name),
            }
        }
    }

    /// The rows of a subclass are those of its own type and its descendants'.
    fn of_subclass(&self, model: &Model) -> Option<Restriction> {
        let column = model.rails().inheritance_column.clone()?;
        let family = self
            .document
            .models
            .iter()
            .filter(|other| other.tables == model.tables && self.associations.descends(other, model));
        let stored_names = family.map(|member| member.rails().sti_name.as_ref().unwrap_or(&member.class_name));
        Some(Restriction { column, test: Test::OneOf(stored_names.cloned().map(Stored::Text).collect()) })
    }
}

/// Rails merges scopes, and then the later condition on a column may replace the earlier.
fn share_a_column(some: &[Restriction], others: &[Restriction]) -> bool {
    some.iter().any(|one| others.iter().any(|other| one.column == other.column))
}
