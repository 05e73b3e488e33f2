//! Columns, and the shorthands that stand for several things.

use super::options::Options;
use super::{Reader, Understood, defaults};
use crate::app::Version;
use crate::dump::problem::Loss;
use crate::ruby::Expr;
use crate::sql::{self, Constraint, Dialect, Name, Rule};

/// The options of `index:` or `foreign_key:`, unless it is off.
fn enabled(value: Option<&Expr>, by_default: bool) -> Understood<Option<Options<'_>>> {
    match value {
        Some(Expr::Bool(true) | Expr::Hash(_)) => Options::of(value).map(Some),
        Some(Expr::Symbol(_)) => Err("the value of `index:` is not understood".into()),
        None if by_default => Ok(Some(Options::default())),
        _ => Ok(None),
    }
}

impl Reader<'_> {
    /// A column that may also ask to be the primary key or to have an index.
    pub(super) fn declared_column(
        &mut self,
        table: &Name,
        name: &str,
        kind: &str,
        mut options: Options,
        line: u32,
    ) -> Understood {
        let index = enabled(options.take("index"), false)?;
        if options.is("primary_key")? || kind == "primary_key" {
            self.key_column(table, name, kind, options, line)?;
        } else {
            self.column(table, name, kind, options, line, |_| {})?;
        }
        index.map_or(Ok(()), |mut index| self.index(table, &[name.into()], false, &mut index, line))
    }

    pub(super) fn column(
        &mut self,
        table: &Name,
        name: &str,
        kind: &str,
        mut options: Options,
        line: u32,
        adjust: impl FnOnce(&mut sql::Column),
    ) -> Understood {
        let mut column = sql::Column { name: name.into(), ..sql::Column::default() };
        let held = if kind == "virtual" { Some(options.text("type")?.ok_or("it has no `type:`")?) } else { None };
        if let Some(expression) = options.text("as")? {
            column.generated = Some((sql::unwrap_parentheses(&expression).into(), options.is("stored")?));
        }
        let (mut spelling, r#type) = self.column_type(held.as_deref().unwrap_or(kind), &mut options)?;
        column.r#type = r#type;
        let is_serial = self.catalog.dialect() == Some(Dialect::Postgres) && column.r#type.take_serial();
        column.auto_increment = options.is("auto_increment")? || is_serial;
        column.not_null = options.flag("null")? == Some(false) || is_serial;
        column.comment = options.text("comment")?;
        column.collation = options.text("collation")?;
        options.take("charset");
        if let Some(value) = options.take("default") {
            let context = defaults::Context { dialect: self.catalog.grammar(), rules: self.era.rules };
            if context.set(value, &mut column, &mut spelling).is_none() {
                self.report(
                    line,
                    Loss::Default,
                    Some(table),
                    format!("The default of {name} is only known at run time"),
                );
            }
        }
        adjust(&mut column);
        let is_checked_json = column.r#type.base == "json" && self.catalog.driver == Some("mariadb");
        if is_checked_json {
            (column.r#type.base, column.collation) = ("longtext".into(), Some("utf8mb4_bin".into()));
        }
        self.catalog.table(table).ok_or("its table is not in the dump")?.add_column(line, column, Some(spelling))?;
        if is_checked_json {
            let expression = format!("json_valid({})", Dialect::MySql.quote(name));
            self.constrain(
                table,
                Constraint::new(Some(name.into()), Rule::Check { expression, inherited: true }),
                line,
            );
        }
        self.report_unread(options, Some(table), line);
        Ok(())
    }

    pub(super) fn timestamps(&mut self, table: &Name, options: &Options, line: u32) -> Understood {
        let rules = self.era.rules;
        let required = !options.has("null") && !(Version(4, 0)..Version(5, 0)).contains(&rules);
        let precise = !options.has("precision") && rules >= Version(6, 0);
        ["created_at", "updated_at"].into_iter().try_for_each(|name| {
            self.column(table, name, "datetime", options.clone(), line, |column| {
                column.not_null |= required;
                column.r#type.arguments = column.r#type.arguments.take().or_else(|| precise.then(|| "6".into()));
            })
        })
    }

    pub(super) fn reference(&mut self, table: &Name, name: &str, mut options: Options, line: u32) -> Understood {
        let polymorphic = enabled(options.take("polymorphic"), false)?;
        let by_default = self.era.rules >= Version(5, 0) && !options.has("index");
        let index = enabled(options.take("index"), by_default)?;
        let foreign_key = enabled(options.take("foreign_key"), false)?;
        let kind = options.text("type")?;
        let mut columns = vec![format!("{name}_id")];
        if let Some(own) = polymorphic {
            columns.insert(0, format!("{name}_type"));
            let mut of_type = options.clone().split_off(&["null"]);
            of_type.merge(own);
            self.column(table, &columns[0], "string", of_type, line, |_| {})?;
        }
        let id = &columns[columns.len() - 1];
        self.column(table, id, kind.as_deref().unwrap_or(self.reference_type()), options, line, |_| {})?;
        let named_after =
            if self.era.rules >= Version(6, 1) && columns.len() > 1 { &[name.into()][..] } else { &columns };
        let index_name = Expr::Str(self.index_name(table, named_after));
        if let Some(given) = index {
            let mut index = Options::one("name", &index_name);
            index.merge(given);
            self.index(table, &columns, false, &mut index, line)?;
        }
        let Some(mut key) = foreign_key else { return Ok(()) };
        let plural =
            if self.config.pluralize_table_names { self.config.inflector.pluralize(name) } else { name.into() };
        self.foreign_key(table, &key.text("to_table")?.unwrap_or(plural), Some(id), &mut key, line)
    }
}
