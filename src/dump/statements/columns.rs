//! Columns, the primary key's, and the shorthands that stand for several things.

use super::arguments::{Options, Understood, Value};
use super::names;
use super::table::TableBlock;
use crate::app::Version;
use crate::catalog::{Change, Column, Constraint, Generated, Limit, Mistake, Place, Reason, Rule};
use crate::dump::ddl;
use crate::limits::STATEMENT_BYTES;
use crate::ruby::Value as Ruby;
use crate::sql::{self, Dialect, Engine, Type};

/// The options of `create_table` that are its id's.
const OF_ID: &[&str] = &["limit", "default", "precision", "scale", "unsigned", "auto_increment", "collation", "null"];

/// What a primary key gets if it is given no default.
#[derive(Clone, Copy)]
struct KeyDefaults {
    numbers_integers: bool,
    /// On PostgreSQL.
    uuid: Option<&'static str>,
}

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
            // The rules of 5.0 change only `create_table` and `t.primary_key`.
            let is_modern =
                if self.context.is_migration { self.context.running } else { self.context.rules } >= Version(5, 1);
            self.key_column(name, kind, KeyDefaults { numbers_integers: is_modern, uuid: None }, options)?;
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
        self.check_column_options(name, kind, &mut options)?;
        self.check_type_options(name, kind, &options)?;
        if self.context.is_migration && self.creation.is_some() && self.context.rules < Version(6, 0) {
            self.forget_column(name)?;
        }
        let (mut column, constraints) = match self.written_column(name, kind) {
            Some((written, constraints)) => {
                (with_clauses(self.plain_column(name, &written.r#type.text(), &mut options)?, written), constraints)
            }
            None => (self.plain_column(name, kind, &mut options)?, Vec::new()),
        };
        let default = options.take("default").map(|value| self.context.set_default(&mut column, value));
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
        constraints.into_iter().try_for_each(|constraint| self.push(constraint))?;
        if is_checked_json {
            let expression = format!("json_valid({})", Dialect::MySql.quote(name));
            let check = Constraint::new(Some(name.into()), Rule::Check { expression, inheritable: true });
            self.push(Change::AddConstraint(check.into()))?;
        }
        if let Some(Err(cause)) = default {
            self.report(cause)?;
        }
        self.report_unread(options)
    }

    /// Rails hands on a type as it is written, so a migration may put more SQL after it: `"bigint NOT NULL"`.
    fn written_column(&self, name: &str, kind: &str) -> Option<(Column, Vec<Change>)> {
        let dialect = self.context.dialect();
        let has_clauses = self.context.is_migration && kind.contains(' ') && Type::parse(kind, dialect).is_err();
        has_clauses.then(|| ddl::column_definition(&format!("{} {kind}", dialect.quote(name)), dialect).ok())?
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
            not_null: options.read("null", Value::truth)? == Some(false) || is_serial,
            comment: options.text("comment")?,
            charset: options.text("charset")?,
            collation: options.text("collation")?,
            generated,
            // A migration may write any other type in another way than `schema.rb` would.
            spelling: (!self.context.is_migration || spelling.enum_type.is_some()).then(|| spelling.into()),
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
        let is_modern = self.context.rules >= Version(5, 1);
        let defaults = KeyDefaults {
            numbers_integers: is_modern
                || (kind == "bigint" && self.context.is_migration && self.context.dialect() == Dialect::MySql),
            uuid: Some(if is_modern { "gen_random_uuid()" } else { "uuid_generate_v4()" }),
        };
        match key {
            None => self.key_column("id", kind, defaults, of_column),
            // A composite key adds no column.
            Some(key) if key.is_array() => self.primary_key(key.texts().ok_or(not_understood)?),
            Some(key) => self.key_column(key.text().ok_or(not_understood)?, kind, defaults, of_column),
        }
    }

    /// `t.primary_key`.
    pub(super) fn primary_key_call(&mut self, name: &str, kind: &str, options: Options) -> Understood {
        let is_modern = self.context.running >= Version(5, 1);
        let uuid = Some(if is_modern { "gen_random_uuid()" } else { "uuid_generate_v4()" });
        self.key_column(name, kind, KeyDefaults { numbers_integers: is_modern, uuid }, options)
    }

    /// Adds a column that is the primary key, numbered as Rails numbers it.
    fn key_column(&mut self, name: &str, kind: &str, defaults: KeyDefaults, mut options: Options) -> Understood {
        let dialect = self.context.dialect();
        let has_default = options.has("default");
        let is_unnumbered =
            dialect == Dialect::MySql && options.peek("auto_increment").and_then(Value::flag) == Some(false);
        let is_integer =
            defaults.numbers_integers && !has_default && !is_unnumbered && matches!(kind, "integer" | "bigint");
        let is_numbered = (kind == "primary_key" || is_integer) && self.context.engine != Some(Engine::ClickHouse);
        let kind = match kind {
            _ if is_numbered && dialect == Dialect::Sqlite => {
                options.take("limit");
                "integer"
            }
            // A serial has no smaller size.
            "integer" if is_numbered && dialect == Dialect::Postgres => {
                if options.take("limit").and_then(Value::number) == Some(8) { "bigint" } else { "integer" }
            }
            "primary_key" => self.context.reference_type(),
            "serial" if matches!(dialect, Dialect::MySql | Dialect::Sqlite) => "integer",
            other => other,
        };
        let generator = defaults.uuid.filter(|_| kind == "uuid" && !has_default && dialect == Dialect::Postgres);
        self.column(name, kind, options, |column| {
            column.not_null = true;
            column.auto_increment |= is_numbered;
            if let Some(generator) = generator {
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
        let is_required =
            options.peek("null").is_none_or(Value::is_nil) && !(Version(4, 0)..Version(5, 0)).contains(&rules);
        let is_precise = !options.has("precision") && rules >= Version(6, 0);
        let (off, digits) = (Ruby::Bool(false), Ruby::Integer(6));
        let mut options = options.clone();
        options.merge(Options::of(is_required.then_some(("null", &off)).as_slice()));
        options.merge(Options::of(is_precise.then_some(("precision", &digits)).as_slice()));
        ["created_at", "updated_at"].into_iter().try_for_each(|name| {
            if self.creation.is_some() {
                self.declared_column(name, "datetime", options.clone())
            } else {
                self.column(name, "datetime", options.clone(), |_| {})
            }
        })
    }

    pub(super) fn reference(&mut self, name: &str, mut options: Options) -> Understood {
        let context = self.context;
        let polymorphic = options.nested("polymorphic")?;
        let is_indexed_by_default = context.rules >= Version(5, 0) && !options.has("index");
        let index = options.nested("index")?.or_else(|| is_indexed_by_default.then(Options::default));
        let mut foreign_key = options.nested("foreign_key")?;
        let id = format!("{name}_id");
        if polymorphic.is_some() && foreign_key.is_some() && context.is_migration {
            self.refuse(Some(&id), Mistake::Together("`polymorphic:`", "`foreign_key:`"))?;
            foreign_key = None;
        }
        let mut kind = options.read("type", Value::text)?.unwrap_or(context.reference_type());
        let has_old_rules = context.rules < Version(6, 1) && context.running >= Version(6, 1);
        if context.dialect() == Dialect::Sqlite && has_old_rules && self.creation.is_none() {
            kind = "integer";
        }
        let condition = options.clone().split_off(&["if_not_exists"]);
        let mut columns = Vec::new();
        let mut index_name = None;
        if let Some(own) = polymorphic {
            let mut of_type = own;
            of_type.merge(options.clone().split_off(&["null", "first", "after", "if_not_exists"]));
            columns.push(format!("{name}_type"));
            self.column(&columns[0], "string", of_type, |_| {})?;
            index_name = (context.rules >= Version(6, 1)).then(|| names::long_index_name(&self.name, &[name.into()]));
        }
        self.column(&id, kind, options, |_| {})?;
        columns.push(id.clone());
        if let Some(mut index) = index {
            // `add_reference` leaves the name to the connection, which knows of no older rules.
            let by_connection =
                self.creation.is_none().then(|| names::index_name(&self.name, &columns, context.running));
            index.merge(condition.clone());
            self.index_on(&columns, index_name.or(by_connection), index)?;
        }
        let Some(mut key) = foreign_key else { return Ok(()) };
        key.take("column");
        key.merge(condition);
        self.foreign_key(&key.name("to_table")?.unwrap_or_else(|| context.referenced_table(name)), Some(&id), key)
    }
}

/// A column of a call's options, with the clauses that are written after its type.
fn with_clauses(column: Column, written: Column) -> Column {
    Column {
        r#type: Type { dimensions: column.r#type.dimensions, ..written.r#type },
        not_null: column.not_null || written.not_null,
        auto_increment: column.auto_increment || written.auto_increment,
        generated: column.generated.or(written.generated),
        charset: column.charset.or(written.charset),
        collation: column.collation.or(written.collation),
        comment: column.comment.or(written.comment),
        ..written
    }
}
