//! Applies an operation as its database would.

use super::budget::Cost;
use super::operation::{Action, CommentTarget, Object, Operation};
use super::parts::{Definition, Kind};
use super::position::{Located, Position};
use super::problem::{Cause, Problem, Reason, Refusal};
use super::relation::Relation;
use super::state::Catalog;
use crate::sql::Name;
use crate::text::numeric;

impl Catalog {
    /// What cannot be applied is kept as a problem, and the rest goes on. Only a limit is an error.
    pub(crate) fn apply(&mut self, Operation { at, action }: Operation) -> Result<(), Refusal> {
        let applied = match action {
            Action::CreateTable(table) => return self.create_table(*table, &at),
            Action::AlterTable(alter) => return self.alter_table(alter, &at),
            Action::Comment { target, text } => return self.comment(&target, text, at),
            Action::Unread { table, cause } => return self.lose(table.as_ref(), cause, at),
            Action::CreateView { name, if_not_exists: true, .. } if self.table_in_place_of(&name).is_some() => Ok(()),
            Action::CreateView { name, view, .. } => {
                // Dump tools write a stand-in first, some as a table, which this replaces.
                let mut relation = Relation::new(self.place(&name), at.clone(), self.dialect());
                relation.view = Some(view);
                self.insert(relation).map(drop).map_err(Cause::from)
            }
            Action::CreateEnum { name, values } => {
                let cost = Cost { objects: values.len(), bytes: 0 };
                self.enums.insert(self.place(&name), Located { at: at.clone(), item: values.into_iter().collect() });
                self.budget.spend(cost).map_err(Cause::from)
            }
            Action::AlterEnum { name, change } => self.alter_enum(&name, change),
            Action::Define { definition, or_replace } => self.define(*definition, or_replace, &at),
            Action::Drop { object, options } => self.drop_object(&object, options, &at),
            Action::Rename { object, to, if_exists } => match self.rename_object(&object, &to, &at) {
                Err(Cause::Missing { .. }) if if_exists => Ok(()),
                renamed => renamed,
            },
            Action::CreateTemporaryTable(name) => {
                self.temporary.insert(self.place(&name));
                Ok(())
            }
            Action::CheckForeignKeys(checks) => {
                self.check_foreign_keys(checks);
                Ok(())
            }
            Action::CreateExtension(name) => {
                self.extensions.insert(name);
                Ok(())
            }
            Action::CreateSchema(name) => {
                self.schemas.extend(self.in_schema(Some(&name), "").schema);
                Ok(())
            }
            Action::SetSearchPath(schemas) => {
                self.search_path = schemas;
                Ok(())
            }
            Action::RecordVersions(versions) => {
                for version in versions {
                    self.versions.insert(version.trim_start_matches('0').into());
                    self.raise_version(version);
                }
                Ok(())
            }
            Action::AssumeMigratedUpTo(version) => {
                self.assumed_version = Some(version.clone());
                self.raise_version(version);
                Ok(())
            }
        };
        applied.or_else(|cause| self.report(at, None, cause))
    }

    /// Applies an operation, and hands over its problems instead of keeping them.
    pub(crate) fn attempt(&mut self, operation: Operation) -> Result<Vec<Problem>, Refusal> {
        let known = self.problems.len();
        self.apply(operation)?;
        Ok(self.problems.split_off(known))
    }

    /// Tells whether they were checked until now.
    pub(crate) fn check_foreign_keys(&mut self, checks: bool) -> bool {
        !std::mem::replace(&mut self.ignores_foreign_keys, !checks)
    }

    fn raise_version(&mut self, version: String) {
        if self.version.as_ref().is_none_or(|newest| numeric(newest) < numeric(&version)) {
            self.version = Some(version);
        }
    }

    fn define(&mut self, mut definition: Definition, or_replace: bool, at: &Position) -> Result<(), Cause> {
        // Without its arguments, a function cannot be told from another of its name.
        if or_replace && (definition.kind != Kind::Function || definition.arguments.is_some()) {
            let Definition { kind, name, table, arguments, .. } = &definition;
            self.take_definition(&Object {
                kind: *kind,
                name: name.clone(),
                table: table.clone(),
                arguments: arguments.clone(),
            })?;
        }
        match &definition.table {
            Some(table) => definition.table = Some(self.resolve(table)?),
            None => definition.name = self.place(&definition.name),
        }
        self.add_definition(Located { at: at.clone(), item: definition });
        Ok(())
    }

    /// Reports a statement that was lost whole, and remembers its table if nothing else is known of that.
    fn lose(&mut self, table: Option<&Name>, cause: Cause, at: Position) -> Result<(), Refusal> {
        let mut table = match table.map(|table| self.resolve(table)).transpose() {
            Ok(table) => table,
            Err(limit) => return self.report(at, None, limit.into()),
        };
        if let Some(name) = table.as_ref().filter(|name| self.id(name).is_none()) {
            // The first argument of a method that we do not know need not be a table.
            if matches!(cause, Cause::Statement(Reason::UnknownMethod(_))) {
                table = None;
            } else {
                self.unread.insert(name.clone());
            }
        }
        self.report(at, table, cause)
    }

    fn comment(&mut self, target: &CommentTarget, text: Option<String>, at: Position) -> Result<(), Refusal> {
        let owner = match target {
            CommentTarget::Table(table) | CommentTarget::Column { table, .. } => self.find(table),
            CommentTarget::Index(index) => self.index_owner(index, None),
        };
        let relation = match owner {
            Ok(Some(id)) => self.relation_mut(id),
            Ok(None) => return Ok(()),
            Err(limit) => return self.report(at, None, limit.into()),
        };
        match target {
            CommentTarget::Table(_) => relation.options.comment = text,
            // We list the columns of neither.
            CommentTarget::Column { .. } if relation.view.is_some() || relation.options.partition.is_some() => {}
            CommentTarget::Column { column, .. } => {
                let Ok(column) = relation.column_mut(column) else {
                    let table = relation.name.clone();
                    return self.report(at, Some(table), Cause::CommentWithoutColumn(column.clone()));
                };
                column.comment = text;
            }
            CommentTarget::Index(name) => {
                if let Some(index) = relation.indexes.get_mut(&name.name) {
                    index.item.comment = text;
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::operation::{Alteration, Change, DropOptions, Existing, NewTable};
    use super::super::parts::{Column, TableOptions};
    use super::*;
    use crate::sql::Engine;

    fn add_column(name: &str) -> Alteration {
        let column = Column { name: name.into(), ..Column::default() }.into();
        Alteration::new(7, Change::AddColumn { column, place: None })
    }

    fn apply(catalog: &mut Catalog, file: &str, action: Action) {
        catalog.apply(Operation { at: Position::start_of(file), action }).unwrap();
    }

    fn with_tables(names: &[&str]) -> Catalog {
        let mut catalog = Catalog::new(Some(Engine::Postgres));
        for name in names {
            let (options, elements) = (TableOptions::default(), vec![add_column("id")]);
            let table = NewTable { name: Name::bare(name), options, existing: Existing::Conflicts, elements };
            apply(&mut catalog, "dump", Action::CreateTable(table.into()));
        }
        catalog
    }

    fn table<'a>(catalog: &'a Catalog, name: &str) -> &'a Relation {
        catalog.relation(catalog.id(&Name::bare(name)).unwrap())
    }

    fn places(catalog: &Catalog, name: &str) -> Vec<String> {
        let columns = table(catalog, name).columns.iter();
        columns.map(|Located { at, item }| format!("{} {}:{}", item.name, at.file, at.line)).collect()
    }

    #[test]
    fn a_clone_is_changed_alone_and_shares_the_rest() {
        let original = with_tables(&["users", "posts"]);
        let mut clone = original.clone();
        apply(&mut clone, "migration", Action::alter(Name::bare("users"), vec![add_column("email")]));
        assert_eq!(places(&original, "users"), ["id dump:7"]);
        assert_eq!(places(&clone, "users"), ["id dump:7", "email migration:7"]);
        assert!(std::ptr::eq(table(&original, "posts"), table(&clone, "posts")));
    }

    #[test]
    fn a_drop_takes_only_its_own_kind() {
        let mut catalog = with_tables(&["users"]);
        let object = Object::new(Kind::View, Name::bare("users")).into();
        apply(&mut catalog, "migration", Action::Drop { object, options: DropOptions::default() });
        assert_eq!(places(&catalog, "users"), ["id dump:7"]);
        assert_eq!(catalog.problems[0].cause, Cause::missing(Kind::View, "users"));
    }

    #[test]
    fn a_second_table_of_one_name_is_a_problem() {
        assert_eq!(with_tables(&["users", "users"]).problems[0].cause, Cause::duplicate(Kind::Table, "users"));
    }

    #[test]
    fn a_list_of_versions_shows_the_skipped_ones_and_a_single_version_none() {
        let skipped = |action| {
            let mut catalog = Catalog::new(None);
            apply(&mut catalog, "dump", action);
            ["001", "2", "3", "10"].into_iter().filter(|version| catalog.has_skipped(version)).collect::<Vec<_>>()
        };
        assert_eq!(skipped(Action::RecordVersions(vec!["3".into(), "1".into()])), ["2"]);
        assert_eq!(skipped(Action::AssumeMigratedUpTo("3".into())), [""; 0]);
    }
}
