//! A catalog's table as the document has it.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::{Context, Enums};
use super::owners::owner;
use crate::app::Gems;
use crate::catalog::parts::{self, KeyPart, Rule};
use crate::catalog::position::Located;
use crate::catalog::position::Position;
use crate::catalog::problem::{Cause, Problem};
use crate::catalog::relation::Relation;
use crate::document::rails::Deferral;
use crate::document::{
    Action, Backing, BackingKind, Constraint, ConstraintKind, ForeignKey, Index, IndexPart, Initially, Nulls, Order,
    PartIds, Provenance, Table, TableId, digest, rails,
};
use crate::sql::{Dialect, Name};

pub(super) struct Builder<'a> {
    pub connection: &'a str,
    /// Its path.
    pub dump: &'a str,
    pub dialect: Dialect,
    pub enums: &'a Enums<'a>,
    pub gems: &'a Gems,
    /// Of each table that is listed, for the foreign keys that name no columns.
    pub primary_keys: FxHashMap<&'a Name, &'a [String]>,
}

/// A table of the document, while its indexes and constraints are added.
struct Draft<'a> {
    source: &'a Relation,
    table: Table,
    ids: PartIds<'a>,
}

impl Builder<'_> {
    pub(super) fn id(&self, name: &Name) -> TableId {
        TableId::new(self.connection, name.schema.as_deref(), &name.name)
    }

    /// An index or a key on a column that is not there is left out, and is a problem.
    pub(super) fn table(&self, source: &Relation) -> (Table, Vec<Problem>) {
        let id = self.id(&source.name);
        let mut draft = Draft { source, table: self.with_columns(source, id.clone()), ids: PartIds::new(&id) };
        let mut problems = Vec::new();
        let table = || Some(source.name.clone());
        for Located { at, item } in source.indexes.iter() {
            match with_own_columns(source, item.clone()) {
                Ok(index) => draft.table.indexes.push(self.index(index, at, &mut draft.ids)),
                Err(column) => {
                    problems.push(Problem { at: at.clone(), table: table(), cause: Cause::IndexWithoutColumn(column) });
                }
            }
        }
        for Located { at, item } in source.constraints.iter() {
            if let Err(cause) = self.add_constraint(&mut draft, item, at) {
                problems.push(Problem { at: at.clone(), table: table(), cause });
            }
        }
        if self.dialect == Dialect::MySql {
            self.index_foreign_keys(&mut draft);
        }
        let mut table = draft.table;
        table.indexes.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        table.foreign_keys.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        table.constraints.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        (table, problems)
    }

    fn with_columns(&self, source: &Relation, id: TableId) -> Table {
        let Relation { name, at, options, columns, .. } = source;
        let context = Context { table: source, dump: self.dump, dialect: self.dialect, enums: self.enums };
        let key_columns = source.primary_key().iter().filter_map(|name| columns.get(name));
        let primary_key: FxHashSet<&str> = key_columns.map(|column| &*column.name).collect();
        let mut converted = Vec::with_capacity(columns.len());
        converted.extend(columns.iter().map(|column| context.column(column, primary_key.contains(&*column.item.name))));
        let rails = rails::Table {
            charset: options.charset.clone(),
            collation: options.collation.clone(),
            inherits: options.inherits.iter().map(Name::to_string).collect(),
            file: at.file_beside(self.dump),
            line: at.line,
            options: (!options.others.is_empty()).then(|| options.others.join(" ")),
            partition_by: options.partition_by.clone(),
            ..rails::Table::default()
        };
        Table {
            columns: converted,
            comment: options.comment.clone().filter(|comment| !comment.is_empty()),
            constraints: Vec::new(),
            drift: Vec::new(),
            extensions: rails.into(),
            foreign_keys: Vec::new(),
            id,
            indexes: Vec::new(),
            name: name.name.clone(),
            note: None,
            owner: owner(&name.name, |column| columns.find(column).is_some(), self.gems),
            primary_key: Vec::new(),
            provenance: Provenance::DECLARED,
            schema: name.schema.clone(),
        }
    }

    /// The indexes of a view or a partition, whose columns are not listed.
    pub(super) fn unchecked_indexes(&self, source: &Relation) -> Vec<Index> {
        let id = self.id(&source.name);
        let mut ids = PartIds::new(&id);
        source.indexes.iter().map(|index| self.index(index.item.clone(), &index.at, &mut ids)).collect()
    }

    fn index(&self, index: parts::Index, at: &Position, ids: &mut PartIds) -> Index {
        let parts::Index { comment, invisible, nulls_not_distinct, storage, .. } = index;
        let id = match &index.name {
            Some(name) => ids.next("index", &[name]),
            None => ids.next("index", &index.parts.iter().map(|part| &part.text).collect::<Vec<_>>()),
        };
        // PostgreSQL always reports the method, and the others never report the usual one.
        let method = match self.dialect {
            Dialect::Postgres => index.method.or_else(|| Some("btree".into())),
            _ => index.method.filter(|method| method != "btree"),
        };
        Index {
            expression: index.parts.iter().any(|part| part.is_expression),
            extensions: rails::Index {
                comment,
                file: at.file_beside(self.dump),
                invisible,
                line: at.line,
                nulls_not_distinct,
                storage,
            }
            .into(),
            id,
            included: index.included,
            method,
            name: index.name,
            partial: index.predicate.is_some(),
            parts: index.parts.into_iter().map(index_part).collect(),
            predicate: index.predicate,
            unique: index.unique,
            ..Index::on(&[])
        }
    }

    fn add_constraint(&self, draft: &mut Draft, constraint: &parts::Constraint, at: &Position) -> Result<(), Cause> {
        match &constraint.rule {
            Rule::PrimaryKey(columns) => {
                draft.table.primary_key = own_names(draft.source, columns).map_err(Cause::KeyWithoutColumn)?;
            }
            Rule::Check { expression, .. } => {
                let id = draft.ids.next("check", &[constraint.name.clone().unwrap_or_else(|| digest("", expression))]);
                let check = plain_constraint(id, ConstraintKind::Check, constraint, at, self.dump);
                draft.table.constraints.push(Constraint { expression: Some(expression.clone()), ..check });
            }
            Rule::Unique(index) => self.add_unique(draft, constraint, index.clone(), at)?,
            Rule::Exclusion(exclusion) => draft.table.extensions.rails.exclusion_constraints.push(rails::Exclusion {
                deferrable: constraint.deferrable,
                expression: exclusion.elements.clone(),
                file: at.file_beside(self.dump),
                line: at.line,
                name: constraint.name.clone(),
                predicate: exclusion.predicate.clone(),
                using: exclusion.method.clone(),
            }),
            Rule::ForeignKey(key) => self.add_foreign_key(draft, constraint, key, at)?,
        }
        Ok(())
    }

    fn add_unique(
        &self,
        draft: &mut Draft,
        constraint: &parts::Constraint,
        mut index: parts::Index,
        at: &Position,
    ) -> Result<(), Cause> {
        index.parts.iter_mut().for_each(|part| part.is_expression = false);
        let index = with_own_columns(draft.source, index).map_err(Cause::KeyWithoutColumn)?;
        let columns: Vec<String> = index.parts.iter().map(|part| part.text.clone()).collect();
        let id = draft.ids.next("unique", &columns);
        let mut unique =
            Constraint { columns, ..plain_constraint(id.clone(), ConstraintKind::Unique, constraint, at, self.dump) };
        unique.extensions.rails.nulls_not_distinct = index.nulls_not_distinct;
        draft.table.constraints.push(unique);
        // SQLite's index behind a constraint has no name that anyone could use.
        if constraint.name.is_some() && self.dialect != Dialect::Sqlite {
            let index = parts::Index { name: constraint.name.clone(), unique: true, ..index };
            let backs = Some(Backing { constraint: Some(id), kind: BackingKind::UniqueConstraint });
            draft.table.indexes.push(Index { backs, ..self.index(index, at, &mut draft.ids) });
        }
        Ok(())
    }

    fn add_foreign_key(
        &self,
        draft: &mut Draft,
        constraint: &parts::Constraint,
        key: &parts::ForeignKey,
        at: &Position,
    ) -> Result<(), Cause> {
        let columns = own_names(draft.source, &key.columns).map_err(Cause::ForeignKeyWithoutColumn)?;
        let references = match &key.references[..] {
            [] => self.primary_keys.get(&key.table).copied().unwrap_or_default(),
            named => named,
        };
        if references.len() != columns.len() || references.is_empty() {
            return Err(Cause::ForeignKeyWithoutTarget { columns, table: key.table.clone() });
        }
        let is_stated = |action: &Action| match action {
            Action::NoAction => false,
            Action::Restrict => self.dialect != Dialect::MySql,
            _ => true,
        };
        let initially = |deferral| match deferral {
            Deferral::Deferred => Initially::Deferred,
            Deferral::Immediate => Initially::Immediate,
        };
        let parts::Constraint { not_enforced, not_valid, .. } = *constraint;
        draft.table.foreign_keys.push(ForeignKey {
            id: draft.ids.next("fk", &columns),
            columns,
            deferrable: Some(constraint.deferrable.is_some()),
            drift: Vec::new(),
            extensions: rails::ForeignKey {
                file: at.file_beside(self.dump),
                line: at.line,
                not_enforced,
                not_valid,
                set_columns: key.set_columns.clone(),
            }
            .into(),
            foreign_columns: references.to_vec(),
            foreign_table: self.id(&key.table),
            initially: constraint.deferrable.map(initially),
            name: constraint.name.clone(),
            on_delete: key.on_delete.filter(is_stated),
            on_update: key.on_update.filter(is_stated),
            provenance: Provenance::DECLARED,
        });
        Ok(())
    }

    /// MySQL indexes a foreign key that no index starts with. A real dump lists these; a hand-written one may not.
    fn index_foreign_keys(&self, Draft { table, ids, .. }: &mut Draft) {
        if table.foreign_keys.is_empty() {
            return;
        }
        let of_indexes = table.indexes.iter().map(|index| index.parts.iter().map(IndexPart::text).collect());
        let mut indexed: BTreeSet<Vec<&str>> = of_indexes.collect();
        indexed.insert(table.primary_key.iter().map(String::as_str).collect());
        let mut added = Vec::new();
        for key in &table.foreign_keys {
            let columns: Vec<&str> = key.columns.iter().map(String::as_str).collect();
            // In order, the lists that start with these columns come right after them.
            if !indexed.range(columns.clone()..).next().is_some_and(|next| next.starts_with(&columns)) {
                let index = parts::Index { name: key.name.clone(), ..parts::Index::on(&key.columns) };
                let rails::Place { file, line } = key.extensions.rails.place();
                added.push(self.index(index, &Position::start_of(file.unwrap_or(self.dump)).on_line(line), ids));
                indexed.insert(columns);
            }
        }
        table.indexes.extend(added);
    }
}

/// Gives a name its column's own case. The error is a name that has no column.
pub(super) fn use_own_name(table: &Relation, name: &mut String) -> Result<(), String> {
    let column = table.columns.get(name).ok_or_else(|| name.clone())?;
    name.clone_from(&column.name);
    Ok(())
}

fn own_names(table: &Relation, names: &[String]) -> Result<Vec<String>, String> {
    let mut names = names.to_vec();
    names.iter_mut().try_for_each(|name| use_own_name(table, name))?;
    Ok(names)
}

fn with_own_columns(table: &Relation, mut index: parts::Index) -> Result<parts::Index, String> {
    let parts = index.parts.iter_mut().filter(|part| !part.is_expression).map(|part| &mut part.text);
    parts.chain(&mut index.included).try_for_each(|name| use_own_name(table, name))?;
    Ok(index)
}

fn plain_constraint(
    id: String,
    kind: ConstraintKind,
    constraint: &parts::Constraint,
    at: &Position,
    dump: &str,
) -> Constraint {
    let parts::Constraint { deferrable, not_valid, .. } = *constraint;
    Constraint {
        columns: Vec::new(),
        drift: Vec::new(),
        expression: None,
        extensions: rails::Constraint {
            deferrable,
            file: at.file_beside(dump),
            line: at.line,
            not_valid,
            nulls_not_distinct: false,
        }
        .into(),
        id,
        kind,
        name: constraint.name.clone(),
        provenance: Provenance::DECLARED,
    }
}

fn index_part(part: KeyPart) -> IndexPart {
    let (column, expression) = if part.is_expression { (None, Some(part.text)) } else { (Some(part.text), None) };
    // Nulls sort as the highest value unless the index says otherwise.
    let nulls_first = part.nulls_first.filter(|first| *first != part.descending);
    IndexPart {
        collation: part.collation,
        column,
        expression,
        length: part.length.and_then(NonZeroU32::new),
        nulls: nulls_first.map(|first| if first { Nulls::First } else { Nulls::Last }),
        opclass: part.opclass,
        order: part.descending.then_some(Order::Desc),
    }
}
