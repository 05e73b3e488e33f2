//! Columns, the primary key's, and the shorthands that stand for several things.

use super::arguments::{Options, Understood, Value};
use super::defaults;
use super::table::TableBlock;
use crate::app::Version;
use crate::catalog::{Cause, Change, Column, Constraint, Generated, Limit, Place, Reason, Rule};
use crate::limits::STATEMENT_BYTES;
use crate::sql::{self, Dialect, Engine};

/// The options of `create_table` that are its id's.
const OF_ID: &[&str] = &["limit", "default", "precision", "scale", "unsigned", "auto_increment", "collation", "null"];

impl TableBlock<'_> {
    /// A column that may also ask to be the primary key, or to have an index or a foreign key.
    pub(super) fn declared_column(&mut self, name: &str, kind: &str, mut options: Options) -> Understood {
        let index = options.nested("index")?;
        // Rails itself makes no foreign key for a plain column. schema_plus does, and dumps it with `references:`.
        let key = options.peek("foreign_key").map(Value::options).transpose()?.flatten();
        let key = key.filter(|key| key.has("references"));
        if key.is_some() {
            options.take("foreign_key");
        }
        if options.is("primary_key")? || kind == "primary_key" {
            self.key_column(name, kind, options)?;
        } else {
            self.column(name, kind, options, |_| {})?;
        }
        if let Some(mut index) = index {
            // schema_plus dumps an index on its first column, with the others.
            let others = index.texts("with")?.unwrap_or_default();
            self.index_on(&[vec![name.into()], others].concat(), None, index)?;
        }
        let Some(mut key) = key else { return Ok(()) };
        let target = key.name("references")?.ok_or(Reason::BadValue("references"))?;
        self.foreign_key(&target, Some(name), key)
    }

    /// `adjust` has the last word on the column.
    pub(super) fn column(
        &mut self,
        name: &str,
        kind: &str,
        mut options: Options,
        adjust: impl FnOnce(&mut Column),
    ) -> Understood {
        let mut column = self.plain_column(name, kind, &mut options)?;
        let default = options.take("default");
        let is_default_read = default.is_none_or(|value| defaults::set(&mut column, value, self.context).is_some());
        if column.default.as_ref().is_some_and(|default| default.len() > STATEMENT_BYTES) {
            return Err(Limit::Statement.into());
        }
        adjust(&mut column);
        // MariaDB's JSON is text with a check.
        let is_checked_json = column.r#type.base == "json" && self.context.engine == Some(Engine::MariaDb);
        if is_checked_json {
            column.r#type.base = "longtext".into();
            column.collation = Some("utf8mb4_bin".into());
        }
        let place = self.place(&mut options)?;
        self.push_with(Change::AddColumn { column: column.into(), place }, &mut options)?;
        if is_checked_json {
            let expression = format!("json_valid({})", Dialect::MySql.quote(name));
            let check = Constraint::new(Some(name.into()), Rule::Check { expression, inheritable: true });
            self.push(Change::AddConstraint(check.into()))?;
        }
        if !is_default_read {
            self.report(Cause::RunTimeDefault { column: name.into() })?;
        }
        self.report_unread(options)
    }

    /// All of a column but its default.
    fn plain_column(&self, name: &str, kind: &str, options: &mut Options) -> Understood<Column> {
        let kind = match kind {
            "virtual" => options.read("type", Value::text)?.ok_or(Reason::MissingOption("type"))?,
            other => other,
        };
        let generated = match options.read("as", Value::text)? {
            Some(sql) => {
                Some(Generated { expression: sql::unwrap_parentheses(sql).into(), stored: options.is("stored")? })
            }
            None => None,
        };
        let (spelling, mut r#type) = self.context.column_type(kind, options)?;
        let is_serial = self.context.dialect() == Dialect::Postgres && r#type.take_serial();
        let is_identity = self.context.engine == Some(Engine::SqlServer) && options.is("is_identity")?;
        Ok(Column {
            name: name.into(),
            r#type,
            auto_increment: options.is("auto_increment")? || is_serial || is_identity,
            not_null: options.flag("null")? == Some(false) || is_serial,
            comment: options.text("comment")?,
            charset: options.text("charset")?,
            collation: options.text("collation")?,
            generated,
            spelling: Some(spelling.into()),
            ..Column::default()
        })
    }

    /// Only MySQL can add a column anywhere but last.
    fn place(&self, options: &mut Options) -> Understood<Option<Place>> {
        if self.context.dialect() != Dialect::MySql || self.creation.is_some() {
            return Ok(None);
        }
        Ok(if options.is("first")? { Some(Place::First) } else { options.name("after")?.map(Place::After) })
    }

    /// The key that `create_table` makes of its `id:` and `primary_key:`.
    pub(super) fn implicit_primary_key(&mut self, options: &mut Options) -> Understood {
        let mut of_column = options.split_off(OF_ID);
        let key = options.take("primary_key");
        let mut kind = "primary_key";
        if let Some(id) = options.take("id") {
            match (id.flag(), id.options()?) {
                (Some(false), _) => return Ok(()),
                (Some(true), _) => {}
                (_, Some(own)) => {
                    of_column.merge(own);
                    kind = of_column.read("type", Value::text)?.unwrap_or(kind);
                }
                _ => kind = id.text().ok_or(Reason::BadValue("id"))?,
            }
        }
        let not_understood = Reason::BadValue("primary_key");
        match key {
            None => self.key_column("id", kind, of_column),
            // A composite key adds no column.
            Some(key) if key.is_array() => self.primary_key(key.texts().ok_or(not_understood)?),
            Some(key) => self.key_column(key.text().ok_or(not_understood)?, kind, of_column),
        }
    }

    /// Adds a column that is the primary key, numbered as Rails numbers it.
    pub(super) fn key_column(&mut self, name: &str, kind: &str, mut options: Options) -> Understood {
        let dialect = self.context.dialect();
        let is_modern = self.context.rules >= Version(5, 1);
        let has_default = options.has("default");
        let is_integer = is_modern && !has_default && matches!(kind, "integer" | "bigint");
        let is_numbered = (kind == "primary_key" || is_integer) && self.context.engine != Some(Engine::ClickHouse);
        let kind = match kind {
            _ if is_numbered && dialect == Dialect::Sqlite => {
                options.take("limit");
                "integer"
            }
            "primary_key" => self.context.reference_type(),
            "serial" if matches!(dialect, Dialect::MySql | Dialect::Sqlite) => "integer",
            other => other,
        };
        let generator = if is_modern { "gen_random_uuid()" } else { "uuid_generate_v4()" };
        let is_generated = kind == "uuid" && !has_default && dialect == Dialect::Postgres;
        self.column(name, kind, options, |column| {
            column.not_null = true;
            column.auto_increment |= is_numbered;
            if is_generated {
                column.default = Some(generator.into());
            }
        })?;
        self.primary_key(vec![name.into()])
    }

    fn primary_key(&mut self, columns: Vec<String>) -> Understood {
        self.push(Change::AddConstraint(Constraint::new(None, Rule::PrimaryKey(columns)).into()))
    }

    pub(super) fn timestamps(&mut self, options: &Options) -> Understood {
        let rules = self.context.rules;
        let is_required = !options.has("null") && !(Version(4, 0)..Version(5, 0)).contains(&rules);
        let is_precise = !options.has("precision") && rules >= Version(6, 0);
        ["created_at", "updated_at"].into_iter().try_for_each(|name| {
            self.column(name, "datetime", options.clone(), |column| {
                column.not_null |= is_required;
                if is_precise {
                    column.r#type.arguments.get_or_insert_with(|| "6".into());
                }
            })
        })
    }

    pub(super) fn reference(&mut self, name: &str, mut options: Options) -> Understood {
        let context = self.context;
        let polymorphic = options.nested("polymorphic")?;
        let is_indexed_by_default = context.rules >= Version(5, 0) && !options.has("index");
        let index = options.nested("index")?.or_else(|| is_indexed_by_default.then(Options::default));
        let foreign_key = options.nested("foreign_key")?;
        let kind = options.read("type", Value::text)?.unwrap_or(context.reference_type());
        let id = format!("{name}_id");
        let mut columns = Vec::new();
        let mut index_name = None;
        if let Some(own) = polymorphic {
            let mut of_type = options.clone().split_off(&["null"]);
            of_type.merge(own);
            columns.push(format!("{name}_type"));
            self.column(&columns[0], "string", of_type, |_| {})?;
            index_name = (context.rules >= Version(6, 1)).then(|| self.index_name(&[name.into()]));
        }
        self.column(&id, kind, options, |_| {})?;
        columns.push(id.clone());
        if let Some(index) = index {
            self.index_on(&columns, index_name, index)?;
        }
        let Some(mut key) = foreign_key else { return Ok(()) };
        let config = context.config;
        let usual_table = || if config.pluralize_table_names { config.inflector.pluralize(name) } else { name.into() };
        self.foreign_key(&key.name("to_table")?.unwrap_or_else(usual_table), Some(&id), key)
    }
}
