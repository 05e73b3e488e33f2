//! What an action is about.

use crate::catalog::{Action, Catalog, Change, CommentTarget, Constraint, Index, Kind, NewName, Object, Rule};
use crate::sql::Name;

/// A table, or something that is in no table, and the parts of it that an action names.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Subject {
    pub owner: Option<Name>,
    /// Columns, indexes, constraints and triggers.
    pub parts: Vec<String>,
}

impl Subject {
    pub(super) fn of(action: &Action) -> Self {
        let whole = |name: &Name| Self { owner: Some(name.clone()), parts: Vec::new() };
        let part = |owner: Option<&Name>, name: &str| Self { owner: owner.cloned(), parts: vec![name.into()] };
        match action {
            Action::CreateTable(table) => whole(&table.name),
            Action::AlterTable(alter) => Self {
                parts: alter.alterations.iter().flat_map(|alteration| parts_of(&alteration.change)).collect(),
                ..whole(&alter.table)
            },
            Action::CreateView { name, .. }
            | Action::CreateEnum { name, .. }
            | Action::AlterEnum { name, .. }
            | Action::Comment { target: CommentTarget::Table(name), .. } => whole(name),
            Action::Define { definition, .. } => match &definition.table {
                Some(table) => part(Some(table), &definition.name.name),
                None => whole(&definition.name),
            },
            Action::CreateExtension(name) | Action::CreateSchema(name) => whole(&Name::bare(name)),
            Action::Drop { object, .. } | Action::Rename { object, .. } if is_in_a_table(object) => {
                let mut subject = part(object.table.as_ref(), &object.name.name);
                if let Action::Rename { to: NewName::Name(to), .. } = action {
                    subject.parts.push(to.clone());
                }
                subject
            }
            Action::Drop { object, .. } | Action::Rename { object, .. } => whole(&object.name),
            Action::Comment { target: CommentTarget::Column { table, column }, .. } => part(Some(table), column),
            Action::Comment { target: CommentTarget::Index(index), .. } => part(None, &index.name),
            Action::Unread { table, .. } => Self { owner: table.clone(), parts: Vec::new() },
            _ => Self::default(),
        }
    }

    /// With full names, and with the columns of an index or a constraint that the action only names.
    pub(super) fn in_catalog(action: &Action, catalog: &Catalog) -> Self {
        let Self { mut owner, mut parts } = Self::of(action);
        if let Action::Drop { object, .. } | Action::Rename { object, .. } = action
            && object.kind == Kind::Index
        {
            owner = catalog.table_of_index(object).map(|table| table.name.clone());
        }
        if let Some((table, name)) = owner.as_ref().and_then(|owner| catalog.table(owner)).zip(parts.first().cloned()) {
            parts.extend(table.indexes.get(&name).into_iter().flat_map(columns_of_index));
            parts.extend(table.constraints.get(&name).into_iter().flat_map(columns_of_constraint));
        }
        Self { owner: owner.map(|owner| catalog.full_name(&owner)), parts }
    }
}

fn is_in_a_table(object: &Object) -> bool {
    matches!(object.kind, Kind::Index | Kind::Trigger | Kind::Policy | Kind::Rule)
}

fn parts_of(change: &Change) -> Vec<String> {
    match change {
        Change::AddColumn { column, .. } => vec![column.name.clone()],
        Change::ReplaceColumn { name, column, .. } => vec![name.clone(), column.name.clone()],
        Change::DropColumn { name, .. }
        | Change::SetType { column: name, .. }
        | Change::SetDefault { column: name, .. }
        | Change::SetNotNull { column: name, .. }
        | Change::SetIdentity { column: name, .. }
        | Change::DropExpression(name)
        | Change::DropIndex(name)
        | Change::SetIndexVisible { index: name, .. }
        | Change::SetDeferrable { constraint: name, .. }
        | Change::DropConstraint { name, .. }
        | Change::ValidateConstraint(name) => vec![name.clone()],
        Change::RenameColumn { from, to }
        | Change::RenameIndex { from, to }
        | Change::RenameConstraint { from, to } => {
            vec![from.clone(), to.clone()]
        }
        Change::AddIndex(index) => index.name.iter().cloned().chain(columns_of_index(index)).collect(),
        Change::AddConstraint(constraint) => {
            constraint.name.iter().cloned().chain(columns_of_constraint(constraint)).collect()
        }
        Change::AdoptIndex { index, constraint } => [index].into_iter().chain(&constraint.name).cloned().collect(),
        Change::AttachPartition { partition, .. } | Change::DetachPartition(partition) => vec![partition.to_string()],
        _ => Vec::new(),
    }
}

fn columns_of_index(index: &Index) -> Vec<String> {
    index.parts.iter().filter(|part| !part.is_expression).map(|part| part.text.clone()).collect()
}

fn columns_of_constraint(constraint: &Constraint) -> Vec<String> {
    match &constraint.rule {
        Rule::PrimaryKey(columns) => columns.clone(),
        Rule::Unique(index) => columns_of_index(index),
        Rule::ForeignKey(key) => key.columns.clone(),
        Rule::Check { .. } | Rule::Exclusion(_) => Vec::new(),
    }
}
