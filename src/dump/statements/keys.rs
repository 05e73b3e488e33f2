//! Indexes, foreign keys and constraints.

use rustc_hash::FxHashMap;

use super::arguments::{Options, Understood, Value, checked_name};
use super::names;
use super::table::TableBlock;
use crate::catalog::{Change, Constraint, Exclusion, ForeignKey, Index, KeyPart, Mistake, Reason, Rule, rails_name};
use crate::document::Action;
use crate::document::rails::Deferral;
use crate::dump::ddl;
use crate::sql::{self, Dialect};
use crate::text::is_word_char;

/// An index's option, which is given for all its columns or in a hash for each.
enum PerColumn<'a, T> {
    All(T),
    Each(FxHashMap<&'a str, T>),
}

impl<'a, T> PerColumn<'a, T> {
    fn take(options: &mut Options<'a>, key: &'static str, read: impl Fn(Value<'a>) -> Option<T>) -> Understood<Self> {
        let Some(value) = options.take(key) else { return Ok(Self::Each(FxHashMap::default())) };
        let read = |value| read(value).ok_or(Reason::BadValue(key));
        let Some(hash) = value.options()? else { return read(value).map(Self::All) };
        hash.into_pairs().map(|(column, value)| Ok((column, read(value)?))).collect::<Understood<_>>().map(Self::Each)
    }

    fn of(&self, column: &str) -> Option<&T> {
        match self {
            Self::All(value) => Some(value),
            Self::Each(values) => values.get(column),
        }
    }
}

impl TableBlock<'_> {
    /// `t.index`, whose one string may be SQL.
    pub(super) fn index_call(&mut self, columns: Option<Value>, mut options: Options) -> Understood {
        let mut names =
            columns.and_then(Value::texts).filter(|names| !names.is_empty()).ok_or(Reason::RunTimeColumns)?;
        if let Some(sql) = columns.and_then(Value::text).filter(|text| !text.chars().all(is_word_char)) {
            let name = options.name("name")?.unwrap_or_else(|| self.index_name(&names));
            return self.index(name, ddl::key_parts(sql, self.context.dialect())?, options);
        }
        // A string there is a storage parameter. schema_plus takes more columns.
        if options.peek("with").is_some_and(|with| !with.is_string()) {
            names.extend(options.texts("with")?.unwrap_or_default());
        }
        self.index_on(&names, None, options)
    }

    /// `usual_name` is for an index that Rails does not name after its columns.
    pub(super) fn index_on(
        &mut self,
        columns: &[String],
        usual_name: Option<String>,
        mut options: Options,
    ) -> Understood {
        let name = options.name("name")?.or(usual_name).unwrap_or_else(|| self.index_name(columns));
        self.index(name, columns.iter().map(|column| KeyPart::column(column)).collect(), options)
    }

    fn index(&mut self, name: String, mut parts: Vec<KeyPart>, mut options: Options) -> Understood {
        let is_mysql = self.context.dialect() == Dialect::MySql;
        self.check_index(&name, &mut options)?;
        self.refine_parts(&mut parts, &mut options)?;
        let predicate = options.read("where", Value::text)?.filter(|_| !is_mysql);
        let (kind, using) = (options.text("type")?, options.text("using")?);
        let spatial = options.is("spatial")?.then(|| if is_mysql { "spatial" } else { "gist" }.into());
        let index = Index {
            name: Some(name),
            parts,
            unique: options.is("unique")?,
            method: kind.or(using).or(spatial).map(|method| method.to_lowercase()),
            predicate: predicate.map(|sql| sql::unwrap_parentheses(sql).into()),
            included: options.texts("include")?.unwrap_or_default(),
            nulls_not_distinct: options.is("nulls_not_distinct")?,
            comment: options.text("comment")?,
            invisible: options.flag("enabled")? == Some(false),
            storage: options.text("with")?,
        };
        self.push_with(Change::AddIndex(index.into()), &mut options)?;
        self.report_unread(options)
    }

    /// Gives each part its `order:`, `length:` and `opclass:`.
    fn refine_parts(&self, parts: &mut [KeyPart], options: &mut Options) -> Understood {
        let ordered_part =
            |order: Value| ddl::key_parts(&format!("x {}", order.text()?), Dialect::Postgres).ok()?.pop();
        let orders = PerColumn::take(options, "order", ordered_part)?;
        let lengths = PerColumn::take(options, "length", Value::number)?;
        let opclasses = PerColumn::take(options, "opclass", |name| checked_name(name.text()?).ok())?;
        let has_lengths = self.context.dialect() == Dialect::MySql || self.context.engine.is_none();
        for part in parts {
            if let Some(order) = orders.of(&part.text) {
                part.descending = order.descending;
                part.nulls_first = order.nulls_first;
            }
            if let Some(length) = lengths.of(&part.text).filter(|_| has_lengths) {
                part.length = Some(*length);
            }
            if let Some(opclass) = opclasses.of(&part.text) {
                part.opclass = Some(self.context.name(opclass).name);
            }
        }
        Ok(())
    }

    fn index_name(&self, columns: &[String]) -> String {
        names::index_name(&self.name, columns, self.context.rules)
    }

    /// `column` is the one that it is written on, if any.
    pub(super) fn foreign_key(&mut self, target: &str, column: Option<&str>, mut options: Options) -> Understood {
        self.check_referential_actions(&mut options)?;
        let references = options.texts("primary_key")?.unwrap_or_else(|| vec!["id".into()]);
        let columns = match (options.texts("column")?, column) {
            (Some(columns), _) => columns,
            (None, Some(column)) => vec![column.into()],
            (None, None) => self.context.usual_key_columns(target, &references),
        };
        if columns.len() != references.len() && self.context.is_migration {
            self.refuse(None, Mistake::BadValue { key: "column", takes: "as many columns as `primary_key:`" })?;
        }
        let usual_name = rails_name("fk", &self.name, &columns.join("_and_"), "fk");
        let on_delete = options.read("on_delete", referential_action)?;
        let key = ForeignKey {
            columns,
            table: self.context.table_name(target),
            references,
            // The foreigner gem's option.
            on_delete: on_delete.or(options.read("dependent", referential_action)?),
            on_update: options.read("on_update", referential_action)?,
            set_columns: Vec::new(),
        };
        self.constraint(Rule::ForeignKey(key), usual_name, options)
    }

    pub(super) fn check_constraint(&mut self, sql: &str, options: Options) -> Understood {
        let rule = Rule::Check { expression: sql::unwrap_parentheses(sql).into(), inheritable: true };
        self.constraint(rule, rails_name("chk", &self.name, sql, "chk"), options)
    }

    pub(super) fn unique_constraint(&mut self, columns: Option<Value>, mut options: Options) -> Understood {
        let columns = columns.filter(|columns| !columns.is_nil());
        if let Some(index) = options.name("using_index")? {
            if columns.is_some() {
                self.refuse(None, Mistake::Together("columns", "`using_index:`"))?;
            }
            let usual_name = rails_name("uniq", &self.name, &index, "unique");
            let constraint = self.read_constraint(Rule::Unique(Index::default()), usual_name, &mut options)?.into();
            return self.push(Change::AdoptIndex { index, constraint });
        }
        let columns = columns.and_then(Value::texts).filter(|names| !names.is_empty()).ok_or(Reason::RunTimeColumns)?;
        let index = Index { nulls_not_distinct: options.is("nulls_not_distinct")?, ..Index::on(&columns) };
        self.constraint(Rule::Unique(index), rails_name("uniq", &self.name, &columns.join("_and_"), "unique"), options)
    }

    pub(super) fn exclusion_constraint(&mut self, elements: &str, mut options: Options) -> Understood {
        let predicate = options.read("where", Value::text)?.map(|sql| sql::unwrap_parentheses(sql).into());
        let exclusion = Exclusion { elements: elements.into(), method: options.text("using")?, predicate };
        self.constraint(Rule::Exclusion(exclusion), rails_name("excl", &self.name, elements, "excl"), options)
    }

    fn constraint(&mut self, rule: Rule, usual_name: String, mut options: Options) -> Understood {
        let constraint = self.read_constraint(rule, usual_name, &mut options)?;
        self.push_with(Change::AddConstraint(constraint.into()), &mut options)?;
        self.report_unread(options)
    }

    /// A dump leaves out a name that Rails made up, and by then that need not be `usual_name`.
    fn read_constraint(&mut self, rule: Rule, usual_name: String, options: &mut Options) -> Understood<Constraint> {
        self.check_constraint_options(&rule, options)?;
        let deferrable = match options.take("deferrable").map(|value| (value.flag(), value.text())) {
            None | Some((Some(false), _)) => None,
            Some((_, Some("deferred" | "initially_deferred"))) => Some(Deferral::Deferred),
            Some((Some(true), _) | (_, Some("immediate"))) => Some(Deferral::Immediate),
            Some(_) => return Err(Reason::BadValue("deferrable")),
        };
        let not_enforced = options.flag("enforced")? == Some(false);
        let not_valid = options.flag("validate")? == Some(false) || not_enforced;
        let name = options.name("name")?.or(self.context.is_migration.then_some(usual_name));
        Ok(Constraint { name, rule, deferrable, not_valid, not_enforced })
    }
}

fn referential_action(value: Value) -> Option<Action> {
    Some(match value.text()? {
        // `delete` is the foreigner gem's word, and `set_null` is schema_plus's.
        "cascade" | "delete" => Action::Cascade,
        "nullify" | "set_null" => Action::SetNull,
        "restrict" => Action::Restrict,
        "set_default" => Action::SetDefault,
        "no_action" => Action::NoAction,
        _ => return None,
    })
}
