//! `create_table`, its implicit primary key, and the calls in its block.

use super::options::{Options, name_at};
use super::{Reader, Understood};
use crate::app::Version;
use crate::dump::problem::Loss;
use crate::ruby::{Call, Expr, Node};
use crate::sql::{self, Change, Constraint, Dialect, Name, Rule, TableOptions};

impl Reader<'_> {
    pub(super) fn table(&mut self, call: &Call, mut options: Options, line: u32) -> Understood {
        let (arguments, _) = call.split();
        let written = name_at(arguments, 0)?;
        let table = match &*call.method {
            "change_table" => self.table_name(written),
            "create_join_table" => self.join_table([written, name_at(arguments, 1)?], &mut options, line)?,
            _ if options.is("if_not_exists")? && self.catalog.table(&self.table_name(written)).is_some() => {
                return Ok(());
            }
            _ => {
                let (table, table_options) = (self.table_name(written), self.table_options(&mut options)?);
                self.catalog.create_table(&table, table_options, line);
                self.primary_key(&table, &mut options, line)?;
                table
            }
        };
        self.report_unread(options, Some(&table), line);
        let variable = call.block.as_ref().and_then(|block| block.parameters.first()).map(|parameter| &*parameter.name);
        for node in call.block.iter().flat_map(|block| &block.body) {
            let on_table = |inner: &&Call| inner.receiver_name().is_some_and(|name| variable.is_none_or(|t| t == name));
            let understood = match node.expr.call() {
                Some(inner) if on_table(&inner) && inner.block.is_none() => {
                    let (arguments, hash) = inner.split();
                    Options::of(hash)
                        .and_then(|options| self.table_call(&table, &inner.method, arguments, options, node.line))
                }
                _ => Err("it is not a plain call on the table".into()),
            };
            if let Err(reason) = understood {
                self.report(node.line, Loss::Anything, Some(&table), format!("A line is not read: {reason}"));
            }
        }
        self.last_table = Some(table);
        Ok(())
    }

    fn table_options(&self, options: &mut Options) -> Understood<TableOptions> {
        let written = options.text("options")?;
        let mut table =
            written.map(|sql| sql::table_options(&sql, self.catalog.grammar())).transpose()?.unwrap_or_default();
        table.comment = options.text("comment")?.or(table.comment);
        table.charset = options.text("charset")?.or(table.charset);
        // Elsewhere, a collation here is the primary key's.
        if self.catalog.dialect() == Some(Dialect::MySql) {
            table.collation = options.text("collation")?.or(table.collation);
        }
        Ok(table)
    }

    fn join_table(&mut self, mut names: [&str; 2], options: &mut Options, line: u32) -> Understood<Name> {
        let columns = names.map(|name| format!("{}_id", self.config.inflector.singularize(name)));
        names.sort_unstable();
        let table = options.text("table_name")?.unwrap_or_else(|| crate::app::join_table_name(names[0], names[1]));
        let (table, table_options) = (self.table_name(&table), self.table_options(options)?);
        self.catalog.create_table(&table, table_options, line);
        for name in columns {
            self.column(&table, &name, self.reference_type(), Options::default(), line, |column| {
                column.not_null = true;
            })?;
        }
        Ok(table)
    }

    fn primary_key(&mut self, table: &Name, options: &mut Options, line: u32) -> Understood {
        const OF_COLUMN: &[&str] =
            &["limit", "default", "precision", "scale", "unsigned", "auto_increment", "collation", "null"];
        let mut of_column = options.split_off(OF_COLUMN);
        let (id, key) = (options.take("id"), options.take("primary_key"));
        if let Some(hash @ Expr::Hash(_)) = id {
            of_column.merge(Options::of(Some(hash))?);
        }
        let written = of_column.text("type")?;
        let kind = match id {
            Some(Expr::Bool(false)) => return Ok(()),
            Some(Expr::Str(kind) | Expr::Symbol(kind)) => kind,
            None | Some(Expr::Hash(_) | Expr::Bool(true)) => written.as_deref().unwrap_or("primary_key"),
            Some(_) => return Err("the value of `id:` is not understood".into()),
        };
        let names =
            key.map_or(Some(vec!["id".into()]), Expr::texts).ok_or("the value of `primary_key:` is not understood")?;
        if matches!(key, Some(Expr::Array(_))) {
            self.constrain(table, Constraint::new(None, Rule::PrimaryKey(names)), line);
            return Ok(());
        }
        self.key_column(table, &names[0], kind, of_column, line)
    }

    /// Adds a column that is the primary key, numbered as Rails numbers it.
    pub(super) fn key_column(
        &mut self,
        table: &Name,
        name: &str,
        kind: &str,
        mut options: Options,
        line: u32,
    ) -> Understood {
        let (dialect, modern) = (self.catalog.dialect(), self.era.rules >= Version(5, 1));
        let has_default = options.has("default");
        let numbered = kind == "primary_key" || (modern && !has_default && matches!(kind, "integer" | "bigint"));
        let kind = match kind {
            _ if numbered && dialect == Some(Dialect::Sqlite) => {
                options.take("limit");
                "integer"
            }
            "primary_key" => self.reference_type(),
            "serial" if dialect.is_some_and(|dialect| dialect != Dialect::Postgres) => "integer",
            other => other,
        };
        let generator = if modern { "gen_random_uuid()" } else { "uuid_generate_v4()" };
        let is_generated = kind == "uuid" && !has_default && dialect == Some(Dialect::Postgres);
        self.column(table, name, kind, options, line, |column| {
            column.not_null = true;
            column.auto_increment |= numbered;
            column.default = column.default.take().or_else(|| is_generated.then(|| generator.into()));
        })?;
        self.constrain(table, Constraint::new(None, Rule::PrimaryKey(vec![name.into()])), line);
        Ok(())
    }

    /// The type of an implicit id, and of a reference to one.
    pub(super) fn reference_type(&self) -> &'static str {
        if self.era.rules >= Version(5, 1) && self.catalog.dialect() != Some(Dialect::Sqlite) {
            "bigint"
        } else {
            "integer"
        }
    }

    pub(super) fn constrain(&mut self, table: &Name, constraint: Constraint, line: u32) {
        self.catalog.alter(table, [(line, Change::Constraint(constraint.into()))]);
    }

    /// `t.method …`, or `add_method table, …`.
    pub(super) fn table_call(
        &mut self,
        table: &Name,
        method: &str,
        arguments: &[Node],
        mut options: Options,
        line: u32,
    ) -> Understood {
        let first = || name_at(arguments, 0);
        let names = || (0..arguments.len().max(1)).map(|position| name_at(arguments, position));
        match method {
            "index" => {
                let columns = arguments.first().map(|columns| &columns.expr);
                let texts = columns.and_then(Expr::texts).ok_or("its columns are not plain names")?;
                self.index(table, &texts, !matches!(columns, Some(Expr::Array(_))), &mut options, line)?;
            }
            "foreign_key" => self.foreign_key(table, first()?, None, &mut options, line)?,
            "check_constraint" | "unique_constraint" | "unique_key" | "exclusion_constraint" => {
                self.constraint(table, method, arguments, &mut options, line)?;
            }
            "timestamps" => return self.timestamps(table, &options, line),
            "references" | "belongs_to" | "reference" => {
                return names().try_for_each(|name| self.reference(table, name?, options.clone(), line));
            }
            "primary_key" => {
                return self.key_column(table, first()?, name_at(arguments, 1).unwrap_or(method), options, line);
            }
            "column" => return self.declared_column(table, first()?, name_at(arguments, 1)?, options, line),
            _ if method.starts_with("remove") || method.starts_with("rename") || method.starts_with("change") => {
                return Err(format!("`{method}` belongs in a migration"));
            }
            kind => {
                if !super::types::is_known(kind, self.catalog.dialect()) {
                    let message = format!("The column type `{kind}` is not one of Rails' own, and is kept as written");
                    first().map_err(|_| format!("`{kind}` is not known"))?;
                    self.report(line, Loss::Type, Some(table), message);
                }
                return match arguments {
                    [_] => self.declared_column(table, first()?, kind, options, line),
                    _ => names().try_for_each(|name| self.declared_column(table, name?, kind, options.clone(), line)),
                };
            }
        }
        self.report_unread(options, Some(table), line);
        Ok(())
    }
}
