//! Indexes, foreign keys and constraints.

use sha2::{Digest, Sha256};

use super::options::{Options, name_at, number};
use super::{Reader, Understood};
use crate::app::Version;
use crate::ruby::{Expr, Node};
use crate::sql::{self, Change, Constraint, Dialect, Exclusion, ForeignKey, Index, KeyPart, Name, Rule, Timing};
use crate::text::{is_word_char, words};

impl Reader<'_> {
    /// `one_string` allows the columns to be SQL, as Rails does when they are not in an array.
    pub(super) fn index(
        &mut self,
        table: &Name,
        columns: &[String],
        one_string: bool,
        options: &mut Options,
        line: u32,
    ) -> Understood {
        let (dialect, grammar) = (self.catalog.dialect(), self.catalog.grammar());
        let mut parts = match columns {
            [] => return Err("it has no columns".into()),
            [sql] if one_string && !sql.chars().all(is_word_char) => sql::key_parts(sql, grammar)?,
            _ => columns.iter().map(|column| KeyPart::column(column)).collect(),
        };
        let [order, length, opclass] = ["order", "length", "opclass"].map(|key| options.take(key));
        for part in &mut parts {
            let [order, length, opclass] = [order, length, opclass].map(|all| for_column(all?, &part.text));
            if let Some(order) = order {
                let order = order.text().ok_or("the value of `order:` is not understood")?;
                let ordered = sql::key_parts(&format!("x {order}"), Dialect::Postgres)?;
                (part.descending, part.nulls_first) = (ordered[0].descending, ordered[0].nulls_first);
            }
            if let Some(length) = length.filter(|_| matches!(dialect, None | Some(Dialect::MySql))) {
                part.length = Some(number(length).ok_or("the value of `length:` is not understood")?);
            }
            if let Some(opclass) = opclass {
                part.opclass = Some(self.name(opclass.text().ok_or("the value of `opclass:` is not understood")?).name);
            }
        }
        let predicate = options.text("where")?.filter(|_| dialect != Some(Dialect::MySql));
        let (kind, using) = (options.text("type")?, options.text("using")?);
        let spatial =
            options.is("spatial")?.then(|| if dialect == Some(Dialect::MySql) { "spatial" } else { "gist" }.into());
        let index = Index {
            name: Some(options.text("name")?.unwrap_or_else(|| self.index_name(table, columns))),
            parts,
            unique: options.is("unique")?,
            method: kind.or(using).or(spatial).map(|method| method.to_lowercase()),
            predicate: predicate.map(|sql| sql::unwrap_parentheses(&sql).into()),
            included: options.texts("include")?.unwrap_or_default(),
            nulls_not_distinct: options.is("nulls_not_distinct")?,
            comment: options.text("comment")?,
            invisible: options.flag("enabled")? == Some(false),
            storage: options.text("with")?,
        };
        self.catalog.alter(table, [(line, Change::Index(index.into()))]);
        Ok(())
    }

    /// What Rails calls an index that a hand-written line leaves unnamed.
    pub(super) fn index_name(&self, table: &Name, columns: &[String]) -> String {
        let columns: Vec<String> = columns.iter().map(|sql| words(sql).collect::<Vec<_>>().join("_")).collect();
        let name = format!("index_{}_on_{}", table.name, columns.join("_and_"));
        if name.len() <= 62 || self.era.rules < Version(7, 1) {
            return name;
        }
        let short = format!("idx_on_{}", columns.join("_"));
        format!("{}_{}", &short[..short.floor_char_boundary(51)], hex::encode(&Sha256::digest(name)[..5]))
    }

    pub(super) fn foreign_key(
        &mut self,
        table: &Name,
        to: &str,
        column: Option<&str>,
        options: &mut Options,
        line: u32,
    ) -> Understood {
        let references = options.texts("primary_key")?.unwrap_or_else(|| vec!["id".into()]);
        let columns =
            options.texts("column")?.or_else(|| column.map(|column| vec![column.into()])).unwrap_or_else(|| {
                let singular = self.config.inflector.singularize(&self.name(to).name);
                match &references[..] {
                    [_] => vec![format!("{singular}_id")],
                    several => several.iter().map(|key| format!("{singular}_{key}")).collect(),
                }
            });
        let mut action = |key| {
            let read = |word: String| match &*word {
                // `delete` is the foreigner gem's word.
                "cascade" | "delete" => Ok("CASCADE"),
                "nullify" => Ok("SET NULL"),
                "restrict" => Ok("RESTRICT"),
                "set_default" => Ok("SET DEFAULT"),
                "no_action" => Ok("NO ACTION"),
                _ => Err(format!("the value of `{key}:` is not understood")),
            };
            options.text(key)?.map(read).transpose()
        };
        let (on_delete, on_update) = (action("on_delete")?.or(action("dependent")?), action("on_update")?);
        let key = ForeignKey {
            columns,
            table: self.table_name(to),
            references,
            on_delete,
            on_update,
            set_columns: Vec::new(),
        };
        self.add_rule(table, Rule::ForeignKey(key), options, line)
    }

    pub(super) fn constraint(
        &mut self,
        table: &Name,
        method: &str,
        arguments: &[Node],
        options: &mut Options,
        line: u32,
    ) -> Understood {
        let bare = |sql: &str| sql::unwrap_parentheses(sql).to_owned();
        let rule = match method {
            "check_constraint" => Rule::Check { expression: bare(name_at(arguments, 0)?), inherited: true },
            "exclusion_constraint" => Rule::Exclusion(Exclusion {
                elements: name_at(arguments, 0)?.into(),
                method: options.text("using")?,
                predicate: options.text("where")?.as_deref().map(bare),
            }),
            _ => {
                let columns =
                    arguments.first().and_then(|columns| columns.expr.texts()).filter(|names| !names.is_empty());
                let parts =
                    columns.ok_or("its columns are not plain names")?.iter().map(|c| KeyPart::column(c)).collect();
                Rule::Unique(Index { parts, nulls_not_distinct: options.is("nulls_not_distinct")?, ..Index::default() })
            }
        };
        self.add_rule(table, rule, options, line)
    }

    fn add_rule(&mut self, table: &Name, rule: Rule, options: &mut Options, line: u32) -> Understood {
        let timing = match options.take("deferrable") {
            None | Some(Expr::Bool(false)) => Timing::NotDeferrable,
            Some(value) if matches!(value.text(), Some("deferred" | "initially_deferred")) => Timing::Deferred,
            Some(Expr::Bool(true) | Expr::Symbol(_) | Expr::Str(_)) => Timing::Immediate,
            Some(_) => return Err("the value of `deferrable:` is not understood".into()),
        };
        let not_valid = options.flag("validate")? == Some(false) || options.flag("enforced")? == Some(false);
        self.constrain(table, Constraint { name: options.text("name")?, rule, timing, not_valid }, line);
        Ok(())
    }
}

/// An index's option is given for all its columns, or in a hash for each.
fn for_column<'a>(option: &'a Expr, column: &str) -> Option<&'a Expr> {
    let own = if matches!(option, Expr::Hash(_)) { option.get(column) } else { Some(option) };
    own.filter(|value| !matches!(value, Expr::Nil))
}
