//! Changing a column. PostgreSQL changes only what it is told to, while MySQL and SQLite define the column anew.

use super::call::{Call, Made};
use crate::app::Version;
use crate::catalog::{Action, Alteration, Cause, Change, Column, CommentTarget, Kind, Mistake, Place, Reason};
use crate::dump::statements::Value as Argument;
use crate::migrations::failures::Failure;
use crate::ruby::Value;
use crate::sql::Dialect;

/// A column as `add_column` would make it of the same arguments.
struct Definition {
    column: Column,
    place: Option<Place>,
    /// What Rails refuses or we cannot read in them.
    problems: Vec<Alteration>,
    /// Its primary key, or MariaDB's check of JSON.
    constraints: Vec<Alteration>,
}

impl<'a> Call<'a> {
    fn column(&self) -> Made<&'a Column> {
        let (table, name) = (self.table()?, self.name(1)?);
        table.columns.get(name).ok_or_else(|| self.raises(Failure::no_column(table, name), Kind::Column))
    }

    /// Its type, and the `USING` that older migrations write after that.
    fn type_and_using(&self) -> Option<(&'a str, &'a str)> {
        const USING: &str = " USING ";
        let written = self.value(2).text()?;
        let at = written.to_ascii_uppercase().find(USING)?;
        Some((&written[..at], &written[at + USING.len()..]))
    }

    fn definition(&self) -> Made<Definition> {
        let mut arguments = self.command.arguments.clone();
        if let Some((r#type, _)) = self.type_and_using() {
            arguments[2] = Value::string(r#type);
        }
        let (mut found, mut problems, mut constraints) = (None, Vec::new(), Vec::new());
        for alteration in self.additions("add_column", &arguments)? {
            match alteration.change {
                Change::AddColumn { column, place } => found = Some((*column, place)),
                Change::Unread(_) => problems.push(alteration),
                _ => constraints.push(alteration),
            }
        }
        let (column, place) = found.ok_or(Reason::RunTimeName)?;
        Ok(Definition { column, place, problems, constraints })
    }

    pub(super) fn change_column(&self) -> Made {
        self.check_conditions()?;
        let definition = self.definition()?;
        match self.dialect() {
            Dialect::MySql => self.redefine_on_mysql(definition),
            Dialect::Sqlite => self.redefine_on_sqlite(definition),
            Dialect::Postgres | Dialect::Unknown => self.change_what_is_given(definition),
        }
    }

    fn change_what_is_given(&self, Definition { column, problems, .. }: Definition) -> Made {
        let mut options = self.arguments()?.options;
        let Column { name, r#type, collation, default, not_null, comment, .. } = column;
        let cast = options.text("cast_as")?.map(|cast| format!("CAST({} AS {cast})", self.dialect().quote(&name)));
        let using = options.text("using")?.or(cast).or_else(|| self.type_and_using().map(|(_, sql)| sql.into()));
        let mut changes = vec![Change::SetType { column: name.clone(), r#type: r#type.into(), collation, using }];
        if options.has("default") {
            // In one statement, a default is dropped before the type changes. The rules of 5.1 make two.
            let goes_first = default.is_none() && self.own_rules() > Version(5, 1);
            changes.insert(usize::from(!goes_first), Change::SetDefault { column: name.clone(), sql: default });
        }
        if options.has("null") {
            changes.push(Change::SetNotNull { column: name.clone(), not_null });
        }
        let mut actions =
            self.alter_with(changes.into_iter().map(|change| self.alteration(change)).chain(problems).collect())?;
        if options.has("comment") {
            let target = CommentTarget::Column { table: self.table_name()?, column: name };
            actions.push(Action::Comment { target, text: comment });
        }
        Ok(actions)
    }

    /// Rails carries over some of the old definition. A length, a sign and a precision are not among that.
    fn redefine_on_mysql(&self, mut new: Definition) -> Made {
        let (old, options) = (self.column()?, self.arguments()?.options);
        self.keep_what_is_not_given(&mut new.column, old)?;
        if !options.has("comment") {
            new.column.comment.clone_from(&old.comment);
        }
        if !options.has("auto_increment") && self.context.running >= Version(7, 0) {
            new.column.auto_increment |= old.auto_increment;
        }
        // Rails looks the type up as SQL, where `:string` is none.
        let is_text = new.column.r#type.has_charset() && !matches!(self.name(2)?, "json" | "string");
        if is_text
            && new.column.collation.is_none()
            && new.column.charset.is_none()
            && self.own_rules() >= Version(7, 1)
        {
            (new.column.charset, new.column.collation) = (old.charset.clone(), old.collation.clone());
        }
        new.column.name.clone_from(&old.name);
        self.replace(new)
    }

    /// From Rails 7, nothing of the old definition is kept, and a column that is not there is added.
    fn redefine_on_sqlite(&self, mut new: Definition) -> Made {
        let table = self.table()?;
        if self.context.running < Version(7, 0) {
            self.keep_what_is_not_given(&mut new.column, self.column()?)?;
        } else if table.columns.get(&new.column.name).is_none() {
            return self.alter_or_recreate(self.additions("add_column", &self.command.arguments)?);
        } else if table.primary_key() == [&*new.column.name] {
            new.constraints.insert(0, self.alteration(Change::DropPrimaryKey));
            let (column, place) = (new.column.clone().into(), None);
            new.constraints
                .insert(1, self.alteration(Change::ReplaceColumn { name: new.column.name.clone(), column, place }));
            return self.alter_or_recreate(new.constraints.into_iter().chain(new.problems));
        }
        self.replace(new)
    }

    fn keep_what_is_not_given(&self, new: &mut Column, old: &Column) -> Made<()> {
        let options = self.arguments()?.options;
        if !options.has("default") && new.default.is_none() {
            (new.default, new.on_update) = (old.default.clone(), old.on_update.clone());
        }
        if !options.has("null") {
            new.not_null |= old.not_null;
        }
        Ok(())
    }

    fn replace(&self, Definition { column, place, problems, constraints }: Definition) -> Made {
        let replacement =
            self.alteration(Change::ReplaceColumn { name: column.name.clone(), column: column.into(), place });
        self.alter_or_recreate([replacement].into_iter().chain(constraints).chain(problems))
    }

    /// MySQL changes anything of a column but its default by defining it anew.
    fn replace_with(&self, change: impl FnOnce(&mut Column)) -> Made {
        let mut column = self.column()?.clone();
        change(&mut column);
        self.replace(Definition { column, place: None, problems: Vec::new(), constraints: Vec::new() })
    }

    pub(super) fn change_column_default(&self) -> Made {
        if self.command.arguments.len() < 3 && self.command.arguments.iter().all(Value::is_known) {
            return Err(self.refuses(Mistake::Arguments { takes: "a table, a column and a default" }));
        }
        let mut column = self.column()?.clone();
        let problem: Option<Cause> = self.context.set_default(&mut column, Argument(self.new_value(2))).err();
        let change = self.alteration(Change::SetDefault { column: column.name, sql: column.default });
        self.alter_or_recreate(problem.map(|cause| self.unread(cause)).into_iter().chain([change]))
    }

    pub(super) fn change_column_null(&self) -> Made {
        let may_be_null = match self.value(2) {
            Value::Bool(flag) => *flag,
            Value::Unknown => return Err(Reason::BadValue("null").into()),
            _ if self.own_rules() >= Version(7, 1) => return Err(self.refuses(Mistake::NullNotBoolean)),
            other => !other.is_nil(),
        };
        if self.dialect() == Dialect::MySql {
            return self.replace_with(|column| column.not_null = !may_be_null);
        }
        self.alter_or_recreate([
            self.alteration(Change::SetNotNull { column: self.name(1)?.into(), not_null: !may_be_null })
        ])
    }

    pub(super) fn change_column_comment(&self) -> Made {
        let text = self.new_comment(2)?;
        if self.dialect() == Dialect::MySql {
            return self.replace_with(|column| column.comment = text);
        }
        let target = CommentTarget::Column { table: self.table_name()?, column: self.name(1)?.into() };
        Ok(vec![Action::Comment { target, text }])
    }
}
