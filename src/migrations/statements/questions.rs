//! What a migration can ask its connection.

use super::call::{Call, Made};
use super::{descriptions, indexes};
use crate::catalog::{Catalog, Constraint, Kind, Reason, Relation};
use crate::dump::statements::{Context, index_name};
use crate::migrations::command::Command;
use crate::migrations::failures::{self, Failure, Sought};
use crate::ruby::Value;
use crate::sql::{Dialect, Engine, Literal, quote_string};
use crate::text::rows;

/// Nothing if the command is no question. The answer is unknown where the catalog cannot say.
pub(in crate::migrations) fn answer(context: &Context, catalog: &Catalog, command: &Command) -> Option<Value> {
    let call = Call { context, catalog, command };
    let is_view = |relation: &Relation| relation.view.is_some();
    let answer = match &*command.method {
        "table_exists?" => call.relation_exists(Kind::Table, |relation| !is_view(relation)),
        "view_exists?" => call.relation_exists(Kind::View, is_view),
        "data_source_exists?" => call.relation_exists(Kind::Table, |_| true),
        "column_exists?" => call.column_exists(),
        "index_exists?" | "index_name_exists?" | "foreign_key_exists?" | "check_constraint_exists?"
            if call.lacks_table() =>
        {
            Ok(Value::Bool(false))
        }
        "index_exists?" => call.index_exists(),
        "index_name_exists?" => call.index_name_exists(),
        "foreign_key_exists?" => call.foreign_key_exists(),
        "check_constraint_exists?" => call.check_constraint_exists(),
        "extension_enabled?" => call.extension_enabled(),
        "schema_exists?" => call
            .name(0)
            .map(|name| call.is_there(catalog.has_schema(name), &Failure::missing(Kind::Schema, None, name, []))),
        "tables" => Ok(call.relation_names(|relation| !is_view(relation))),
        "data_sources" => Ok(call.relation_names(|_| true)),
        "columns" => call.described(descriptions::columns),
        "column_names" => call.described(descriptions::column_names),
        "indexes" => call.described(descriptions::indexes),
        "foreign_keys" => call.described(descriptions::foreign_keys),
        "primary_key" => call.primary_key(),
        "index_name" => call.index_name(),
        "adapter_name" => Ok(adapter_name(context.engine)),
        "mariadb?" if context.engine == Some(Engine::MariaDb) => Ok(Value::Bool(true)),
        "quote" => Ok(call.quote()),
        "quote_string" => call.name(0).map(|text| Value::string(unquoted(&quote_string(text, context.dialect())))),
        "quote_column_name" => call.name(0).map(|name| Value::string(&context.dialect().quote(name))),
        "quote_table_name" => call.name(0).map(|name| call.quote_table_name(name)),
        "quoted_true" | "quoted_false" => {
            Ok(Value::string(&Literal::Bool(command.method == "quoted_true").sql(context.dialect())))
        }
        method if method.starts_with("supports_") => Ok(supports(method, context.dialect())),
        method
            if method.ends_with("exists?")
                || matches!(method, "views" | "mariadb?" | "extension_available?" | "database_version") =>
        {
            Ok(Value::Unknown)
        }
        _ => return None,
    };
    Some(answer.unwrap_or(Value::Unknown))
}

fn unquoted(quoted: &str) -> &str {
    &quoted[1..quoted.len() - 1]
}

/// Trilogy's is another, for the same databases, and a question about one mostly asks about both.
fn adapter_name(engine: Option<Engine>) -> Value {
    match engine {
        Some(Engine::Postgres) => Value::string("PostgreSQL"),
        Some(Engine::MySql | Engine::MariaDb) => Value::string("Mysql2"),
        Some(Engine::Sqlite) => Value::string("SQLite"),
        Some(Engine::SqlServer) => Value::string("SQLServer"),
        _ => Value::Unknown,
    }
}

fn supports(method: &str, dialect: Dialect) -> Value {
    let mut features = rows(include_str!("../../../grammars/adapter_features.tsv"));
    let Some([_, postgres, mysql, sqlite]) = features.find(|[name, _, _, _]| *name == method) else {
        return Value::Unknown;
    };
    let cell = match dialect {
        Dialect::Postgres => postgres,
        Dialect::MySql => mysql,
        Dialect::Sqlite => sqlite,
        Dialect::Unknown => "",
    };
    cell.parse().map_or(Value::Unknown, Value::Bool)
}

impl Call<'_> {
    /// `absence` is the failure that using the thing would be, which tells whether the dump would have shown it.
    fn is_there(&self, is_found: bool, absence: &Failure) -> Value {
        if is_found || failures::is_sure(self.context, self.catalog, absence) {
            Value::Bool(is_found)
        } else {
            Value::Unknown
        }
    }

    fn relation_exists(&self, kind: Kind, counts: impl Fn(&Relation) -> bool) -> Made<Value> {
        let name = self.table_name()?;
        Ok(match self.catalog.table(&name) {
            Some(relation) => Value::Bool(counts(relation)),
            None => self.is_there(false, &Failure::missing(kind, None, &name.to_string(), [])),
        })
    }

    fn relation_names(&self, counts: impl Fn(&Relation) -> bool) -> Value {
        if self.context.config.ignores_tables || !self.catalog.lists_every_table() {
            return Value::Unknown;
        }
        let listed = self.catalog.relations().filter(|relation| relation.name.schema.is_none() && counts(relation));
        let mut names: Vec<&str> = listed.map(|relation| &*relation.name.name).collect();
        // A migration runs after Rails has made these, and `schema.rb` leaves them out.
        for own in ["schema_migrations", "ar_internal_metadata"] {
            names.extend((!names.contains(&own)).then_some(own));
        }
        Value::Array(names.into_iter().map(Value::string).collect())
    }

    fn described(&self, describe: fn(&Relation) -> Vec<Value>) -> Made<Value> {
        let table = self.table()?;
        let is_known = table.lists_columns() && self.catalog.is_table_read_in_full(&table.name);
        Ok(if is_known { Value::Array(describe(table)) } else { Value::Unknown })
    }

    fn column_exists(&self) -> Made<Value> {
        let (table, name, mut options) = (self.table()?, self.name(1)?, self.arguments()?.options);
        let Some(column) = table.columns.get(name).filter(|column| column.name == name) else {
            return Ok(self.is_there(false, &Failure::no_column(table, name)));
        };
        let has_type = match self.names(2)?.as_deref() {
            Some([r#type]) => descriptions::rails_type(column).map(|own| own == r#type),
            _ => Some(true),
        };
        let has_null = options.flag("null")?.is_none_or(|may_be_null| may_be_null != column.not_null);
        let asks_more =
            ["limit", "precision", "scale", "default", "collation", "comment"].iter().any(|key| options.has(key));
        Ok(match has_type {
            Some(has_type) if !(has_type && has_null && asks_more) => Value::Bool(has_type && has_null),
            _ => Value::Unknown,
        })
    }

    fn index_exists(&self) -> Made<Value> {
        let (table, mut options) = (self.table()?, self.arguments()?.options);
        let query = self.with_usual_name(self.index_query(&mut options)?, table);
        let is_met = query.is_met_in(table).ok_or(Reason::NotInTheDump(Kind::Index))?;
        let asks_more = ["valid", "include", "nulls_not_distinct", "enabled"].iter().any(|key| options.has(key));
        Ok(if is_met && asks_more {
            Value::Unknown
        } else {
            self.is_there(is_met, &Failure::no_index_on(table, Vec::new()))
        })
    }

    fn index_name_exists(&self) -> Made<Value> {
        let (table, name) = (self.table()?, self.name(1)?);
        let backs_constraint =
            self.dialect() == Dialect::Postgres && table.constraint(name).is_some_and(Constraint::has_index);
        let is_found = backs_constraint || indexes::listed(table).any(|index| index.name == name);
        Ok(self.is_there(is_found, &Failure::no_index(table, name)))
    }

    fn foreign_key_exists(&self) -> Made<Value> {
        let (table, query) = (self.table()?, self.key_query(&mut self.arguments()?.options)?);
        let absence = Failure::no_constraint(table, "foreign key", Sought::Key { columns: Vec::new(), target: None });
        Ok(self.is_there(self.find_foreign_key(table, &query)?.is_some(), &absence))
    }

    fn check_constraint_exists(&self) -> Made<Value> {
        let table = self.table()?;
        let (check, sought) = self.find_by_expression(table, true)?;
        Ok(self.is_there(check.is_some(), &Failure::no_constraint(table, "check constraint", sought)))
    }

    fn extension_enabled(&self) -> Made<Value> {
        let name = self.context.name(self.name(0)?).name;
        let is_found = name == "plpgsql" || self.catalog.extensions().any(|extension| extension == name);
        Ok(self.is_there(is_found, &Failure::missing(Kind::Extension, None, &name, [])))
    }

    fn primary_key(&self) -> Made<Value> {
        Ok(match self.table()?.primary_key() {
            [] => Value::Nil,
            columns => descriptions::one_or_all(columns),
        })
    }

    fn index_name(&self) -> Made<Value> {
        let mut options = self.arguments()?.options;
        let name = match self.names(1)?.or(options.texts("column")?) {
            Some(columns) => index_name(&self.table_name()?, &columns, self.context.running),
            None => options.name("name")?.ok_or(Reason::RunTimeName)?,
        };
        Ok(Value::string(&name))
    }

    fn quote(&self) -> Value {
        let literal = match self.value(0) {
            Value::Nil => Literal::Null,
            Value::Bool(flag) => Literal::Bool(*flag),
            Value::Integer(number) => Literal::Number(number.to_string()),
            Value::Str(text) | Value::Symbol(text) => Literal::Text(text.to_string()),
            _ => return Value::Unknown,
        };
        Value::string(&literal.sql(self.dialect()))
    }

    fn quote_table_name(&self, name: &str) -> Value {
        let parts: Vec<String> =
            name.split('.').map(|part| self.dialect().quote(part.trim_matches(['"', '`']))).collect();
        Value::string(&parts.join("."))
    }
}
