//! What Rails ignores and what it refuses in a migration's call. A dump, which Rails wrote itself, has neither.

use super::arguments::{Arguments, Options, Understood, Value};
use super::context::Context;
use super::table::TableBlock;
use super::types;
use crate::app::Version;
use crate::catalog::{Mistake, Rule};
use crate::sql::Dialect;
use crate::text::{clip, meant};

/// The options that every adapter takes, and those of each.
struct Known {
    common: &'static [&'static str],
    postgres: &'static [&'static str],
    mysql: &'static [&'static str],
    sqlite: &'static [&'static str],
}

const OF_COLUMN: Known = Known {
    common: &[
        "null",
        "default",
        "limit",
        "precision",
        "scale",
        "collation",
        "comment",
        "primary_key",
        "if_exists",
        "if_not_exists",
        "as",
        "type",
        "stored",
    ],
    postgres: &["array", "using", "cast_as", "enum_type"],
    mysql: &["auto_increment", "charset", "size", "unsigned", "first", "after"],
    sqlite: &[],
};

const OF_TABLE: Known = Known {
    common: &[
        "id",
        "primary_key",
        "force",
        "if_not_exists",
        "options",
        "comment",
        "charset",
        "collation",
        "temporary",
        "as",
        "limit",
        "default",
        "precision",
    ],
    postgres: &[],
    mysql: &["unsigned", "auto_increment"],
    sqlite: &[],
};

const OF_INDEX: Known = Known {
    common: &[
        "name",
        "unique",
        "where",
        "order",
        "length",
        "opclass",
        "type",
        "using",
        "comment",
        "algorithm",
        "include",
        "nulls_not_distinct",
        "if_not_exists",
        "internal",
    ],
    postgres: &[],
    mysql: &["enabled"],
    sqlite: &[],
};

/// The column methods that only PostgreSQL's adapter has, and that an app is not likely to define itself.
const POSTGRES_METHODS: [&str; 8] =
    ["jsonb", "hstore", "citext", "inet", "cidr", "tsvector", "timestamptz", "interval"];

/// A table's methods other than those of types.
const TABLE_METHODS: [&str; 7] =
    ["references", "belongs_to", "timestamps", "index", "column", "foreign_key", "check_constraint"];

impl Known {
    fn on(&self, dialect: Dialect) -> impl Iterator<Item = &'static str> + use<> {
        let own = match dialect {
            Dialect::Postgres => self.postgres,
            Dialect::MySql => self.mysql,
            Dialect::Sqlite | Dialect::Unknown => self.sqlite,
        };
        self.common.iter().chain(own).copied()
    }
}

impl Context<'_> {
    /// Of a table's or an index's name, in characters.
    fn name_limit(&self) -> usize {
        if self.dialect() == Dialect::Postgres { 63 } else { 64 }
    }

    /// For a name whose length Rails checks.
    pub(crate) fn mistake_in_name(&self, name: &str) -> Option<Mistake> {
        let limit = self.name_limit();
        (self.is_strict() && name.chars().count() > limit).then(|| Mistake::NameTooLong { name: name.into(), limit })
    }

    pub(crate) fn mistake_in_column_method(&self, method: &str) -> Option<Mistake> {
        if !self.is_strict() {
            return None;
        } else if self.dialect() != Dialect::Postgres && POSTGRES_METHODS.contains(&method) {
            return Some(Mistake::Unsupported(format!("t.{method}")));
        } else if types::is_column_method(method) {
            return None;
        }
        // Any other may be a gem's.
        let meant = meant(method, types::COMMON_TYPES.into_iter().chain(TABLE_METHODS))?;
        Some(Mistake::Misspelt { method: method.into(), meant })
    }

    fn mistake_in_type_options(&self, kind: &str, options: &Options) -> Option<Mistake> {
        let given = |key| options.peek(key).filter(|value| !value.is_nil());
        let number = |key| given(key).and_then(Value::number);
        let is_postgres = self.dialect() == Dialect::Postgres;
        let bad_value = |key, takes| Some(Mistake::BadValue { key, takes });
        match kind {
            "integer" if self.dialect() != Dialect::Sqlite && !(1..=8).contains(&number("limit")?) => {
                bad_value("limit", "an integer's size in bytes, from 1 to 8")
            }
            "decimal" | "numeric" if given("scale").is_some() && given("precision").is_none() => {
                Some(Mistake::MissingOption("precision"))
            }
            "datetime" | "timestamp" | "time" | "interval" if number("precision")? > 6 => {
                bad_value("precision", "a number from 0 to 6")
            }
            "text" | "binary" if is_postgres && number("limit")? >= 1 << 30 => bad_value("limit", "less than 1 GB"),
            "text" | "binary" | "blob" if !matches!(given("size")?.text()?, "tiny" | "medium" | "long") => {
                bad_value("size", "`:tiny`, `:medium` or `:long`")
            }
            "enum"
                if is_postgres
                    && self.rules >= Version(7, 1)
                    && given("enum_type").is_none()
                    && given("as").is_none() =>
            {
                Some(Mistake::MissingOption("enum_type"))
            }
            _ if is_postgres && number("limit").is_some() && types::takes_no_limit(kind, self) => {
                bad_value("limit", "nothing for this type")
            }
            _ => None,
        }
    }
}

impl TableBlock<'_> {
    /// Takes out the options that Rails does not know, and tells of the first if Rails refuses them.
    fn keep_known(&mut self, known: &Known, refuses: bool, column: Option<&str>, options: &mut Options) -> Understood {
        let dialect = self.context.dialect();
        let unknown = options.retain(|key| known.on(dialect).any(|known| known == key));
        let may_be_newer =
            |key: &&str| self.context.running > Version::NEWEST_RAILS && matches!(*key, "algorithm" | "lock");
        match unknown.into_iter().find(|key| refuses && !may_be_newer(key)) {
            Some(key) => {
                self.refuse(column, Mistake::UnknownOption { key: clip(key, 80), known: known.on(dialect).collect() })
            }
            None => Ok(()),
        }
    }

    pub(super) fn check_table_options(&mut self, options: &mut Options) -> Understood {
        let context = self.context;
        if !context.is_strict() {
            return Ok(());
        }
        let refuses = context.rules >= Version(7, 1);
        self.keep_known(&OF_TABLE, refuses, None, options)?;
        if let Some(mistake) = context.mistake_in_name(&self.name.to_string()).filter(|_| refuses) {
            self.refuse(None, mistake)?;
        }
        let is_forced = options.peek("force").and_then(Value::truth) == Some(true);
        if is_forced && options.has("if_not_exists") && context.running >= Version(7, 2) {
            self.refuse(None, Mistake::Together("`force:`", "`if_not_exists:`"))?;
        }
        options.split_off(match context.dialect() {
            Dialect::MySql => &["temporary"],
            Dialect::Sqlite => &["temporary", "charset", "collation", "comment"],
            _ => &["temporary", "charset", "collation"],
        });
        Ok(())
    }

    pub(super) fn check_column_options(&mut self, name: &str, kind: &str, options: &mut Options) -> Understood {
        // Gems give these types options of their own.
        let has_own_options = types::is_spatial(kind) || (kind == "enum" && !options.has("enum_type"));
        if !self.context.is_strict() || has_own_options {
            // Only `change_column` reads these.
            options.retain(|key| !self.context.is_migration || !matches!(key, "using" | "cast_as"));
            return Ok(());
        }
        self.keep_known(&OF_COLUMN, self.context.rules >= Version(7, 1), Some(name), options)?;
        let mut idle = vec!["if_exists", "using", "cast_as"];
        idle.extend((kind != "virtual").then_some("type"));
        idle.extend((!matches!(kind, "text" | "binary" | "blob" | "virtual")).then_some("size"));
        idle.extend((kind != "enum").then_some("enum_type"));
        idle.extend((!options.has("as")).then_some("stored"));
        idle.extend((self.context.dialect() == Dialect::Sqlite).then_some("comment"));
        options.split_off(&idle);
        Ok(())
    }

    pub(super) fn check_type_options(&mut self, name: &str, kind: &str, options: &Options) -> Understood {
        let is_checked = self.context.is_strict() && self.context.running >= Version(5, 0);
        let mistake = is_checked.then(|| self.context.mistake_in_type_options(kind, options)).flatten();
        mistake.map_or(Ok(()), |mistake| self.refuse(Some(name), mistake))
    }

    pub(super) fn check_index(&mut self, name: &str, options: &mut Options) -> Understood {
        let context = self.context;
        if !context.is_strict() {
            return Ok(());
        }
        let of_gems = options.split_off(&["spatial", "with"]);
        self.keep_known(&OF_INDEX, context.running >= Version(5, 0), None, options)?;
        options.merge(of_gems);
        if let Some(mistake) = context.mistake_in_name(name) {
            self.refuse(None, mistake)?;
        }
        let (algorithms, takes, idle): (&[&str], _, &[&str]) = match context.dialect() {
            Dialect::Postgres => (&["concurrently"], "only `:concurrently` on PostgreSQL", &["type"]),
            Dialect::MySql => (
                &["default", "copy", "inplace", "instant"],
                "`:default`, `:copy`, `:inplace` or `:instant` on MySQL",
                &["opclass", "include", "nulls_not_distinct"],
            ),
            _ => (&[], "nothing on SQLite", &["opclass", "include", "nulls_not_distinct", "using", "comment"]),
        };
        options.split_off(idle);
        let algorithm = options.peek("algorithm").and_then(Value::text);
        if algorithm.is_some_and(|algorithm| !algorithms.contains(&algorithm)) {
            options.take("algorithm");
            self.refuse(None, Mistake::BadValue { key: "algorithm", takes })?;
        }
        Ok(())
    }

    pub(super) fn check_referential_actions(&mut self, options: &mut Options) -> Understood {
        if !self.context.is_strict() || !(Version(4, 2)..=Version::NEWEST_RAILS).contains(&self.context.running) {
            return Ok(());
        }
        options.take("dependent");
        for key in ["on_delete", "on_update"] {
            let action = options.peek(key).and_then(Value::text);
            if action.is_some_and(|action| !matches!(action, "cascade" | "nullify" | "restrict")) {
                options.take(key);
                self.refuse(None, Mistake::BadValue { key, takes: "`:cascade`, `:nullify` or `:restrict`" })?;
            }
        }
        Ok(())
    }

    /// Rails ignores any option of a constraint that it does not know.
    pub(super) fn check_constraint_options(&mut self, rule: &Rule, options: &mut Options) -> Understood {
        let context = self.context;
        if !context.is_strict() {
            return Ok(());
        }
        let dialect = context.dialect();
        if matches!(rule, Rule::Unique(_) | Rule::Exclusion(_)) && dialect != Dialect::Postgres {
            let method = if matches!(rule, Rule::Unique(_)) { "unique_constraint" } else { "exclusion_constraint" };
            self.refuse(None, Mistake::Unsupported(method.into()))?;
        }
        options.retain(|key| match key {
            "name" => true,
            "deferrable" => dialect != Dialect::MySql && !matches!(rule, Rule::Check { .. }),
            // A new table has no rows that could go unchecked.
            "validate" => dialect == Dialect::Postgres && self.creation.is_none(),
            "enforced" => dialect == Dialect::Postgres && context.running > Version::NEWEST_RAILS,
            "if_not_exists" => dialect != Dialect::Sqlite && matches!(rule, Rule::ForeignKey(_) | Rule::Check { .. }),
            _ => false,
        });
        let is_refused = context.rules >= Version(7, 1) && context.running >= Version(7, 2) && self.creation.is_none();
        if is_refused && options.peek("deferrable").and_then(Value::flag) == Some(true) {
            self.refuse(None, Mistake::BadValue { key: "deferrable", takes: "`:immediate` or `:deferred`" })?;
        }
        Ok(())
    }

    /// One too many is sure only if it is a name: anything else may be the options.
    pub(super) fn check_argument_count(&mut self, method: &str, arguments: &Arguments) -> Understood {
        let (most, takes) = match method {
            "index" => (1, "its columns as one array"),
            "column" => (2, "one name and one type"),
            "foreign_key" => (1, "one table to refer to"),
            _ => return Ok(()),
        };
        let has_too_many = arguments.value(most).is_some_and(|extra| extra.text().is_some());
        if self.context.is_migration && has_too_many {
            self.refuse(None, Mistake::Arguments { takes })?;
        }
        Ok(())
    }
}
