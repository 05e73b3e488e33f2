//! A catalog's column as the document has it, spelled the same from either dump.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::catalog::budget::Cost;
use crate::catalog::default_names::serial_default;
use crate::catalog::parts;
use crate::catalog::position::Located;
use crate::catalog::relation::Relation;
use crate::catalog::state::Catalog;
use crate::document::{Column, DefaultKind, DefaultValue, Enum, Generated, Provenance, Storage, rails};
use crate::limits::NESTING;
use crate::sql::{self, Dialect, Literal, Name, Type};

#[derive(Clone, Copy)]
struct EnumType<'a> {
    name: &'a Name,
    values: &'a IndexSet<String>,
    /// Of copying its values, as each of its columns does.
    work: usize,
}

/// The enum that each type is, also by way of domains, by the type's name as a column writes it.
pub(super) struct Enums<'a>(FxHashMap<String, EnumType<'a>>);

impl<'a> Enums<'a> {
    pub(super) fn of(catalog: &'a Catalog) -> Self {
        let mut enums = FxHashMap::default();
        for (name, Located { item: values, .. }) in &catalog.enums {
            enums.insert(Type::name_text(name), EnumType { name, values, work: Cost::of_list(values).work() });
        }
        let definitions = catalog.definitions.values().flatten().map(|located| &located.item);
        let domains: Vec<(String, &String)> =
            definitions.filter_map(|found| Some((Type::name_text(&found.name), &found.base.as_ref()?.base))).collect();
        let bases: FxHashMap<&String, &String> = domains.iter().map(|(name, base)| (name, *base)).collect();
        for (name, base) in &domains {
            let mut chain = std::iter::successors(Some(*base), |base| bases.get(base).copied()).take(NESTING);
            if let Some(found) = chain.find_map(|base| enums.get(base).copied()) {
                enums.insert(name.clone(), found);
            }
        }
        Self(enums)
    }

    /// The work of listing the values of a table's enum columns.
    pub(super) fn work(&self, table: &Relation) -> usize {
        let found = table.columns.items().filter_map(|column| self.find(&column.r#type, &table.name));
        found.map(|(_, r#enum)| r#enum.work).sum()
    }

    /// The enum with its full name as a type. A bare name may mean the one in its table's own schema.
    fn find(&self, r#type: &Type, table: &Name) -> Option<(&String, &EnumType<'a>)> {
        let in_own_schema = || {
            let name = Name { schema: Some(table.schema.clone()?), name: r#type.base.clone() };
            self.0.get_key_value(&Type::name_text(&name))
        };
        self.0.get_key_value(&r#type.base).or_else(in_own_schema)
    }
}

pub(super) struct Context<'a> {
    pub table: &'a Relation,
    pub dump: &'a str,
    pub dialect: Dialect,
    pub enums: &'a Enums<'a>,
}

impl Context<'_> {
    pub(super) fn column(&self, Located { at, item: column }: &Located<parts::Column>, is_key: bool) -> Column {
        let mut r#type = column.r#type.clone();
        let default = self.default(column);
        let is_numbered =
            default.as_ref().is_some_and(|d| matches!(d.kind, DefaultKind::Identity | DefaultKind::Sequence));
        let has_zone = r#type.base.starts_with("time") && self.dialect == Dialect::Postgres;
        let generated = |generated: &parts::Generated| {
            let kind = if generated.stored { Storage::Stored } else { Storage::Virtual };
            Box::new(Generated { expression: generated.expression.clone(), kind: Some(kind) })
        };
        let is_own_charset = self.dialect == Dialect::MySql && column.charset != self.table.options.charset;
        let rails = rails::Column {
            charset: column.charset.clone().filter(|_| is_own_charset && column.collation.is_none()),
            file: at.file_beside(self.dump),
            line: at.line,
            on_update: column.on_update.as_ref().map(|sql| expression(sql, self.dialect)),
            spelling: column.spelling.clone(),
            ..rails::Column::default()
        };
        Column {
            auto_increment: Some(column.auto_increment || is_numbered),
            collation: column.collation.clone().filter(|own| Some(own) != self.table.options.collation.as_ref()),
            comment: column.comment.clone().filter(|comment| !comment.is_empty()),
            default,
            drift: Vec::new(),
            r#enum: self.r#enum(&mut r#type).map(Box::new),
            extensions: rails.into(),
            generated: column.generated.as_ref().map(generated),
            name: column.name.clone(),
            note: None,
            // SQLite alone lets a primary key be null.
            nullable: !(column.not_null || (is_key && self.dialect != Dialect::Sqlite)),
            orm_default: None,
            provenance: Provenance::DECLARED,
            timezone: has_zone.then(|| !r#type.base.contains("without")),
            r#type: r#type.text(),
            type_name: Some(r#type.base).filter(|base| !base.is_empty()),
        }
    }

    /// Also gives the type the enum's full name.
    fn r#enum(&self, r#type: &mut Type) -> Option<Enum> {
        if let Some(values) = r#type.values.take() {
            return Some(Enum { name: None, values });
        }
        let (base, found) = self.enums.find(r#type, &self.table.name)?;
        r#type.base.clone_from(base);
        Some(Enum { name: Some(found.name.to_string()), values: found.values.iter().cloned().collect() })
    }

    fn default(&self, column: &parts::Column) -> Option<DefaultValue> {
        if let Some(identity) = &column.identity {
            Some(DefaultValue { kind: DefaultKind::Identity, value: identity.clone() })
        } else if let Some(sql) = &column.default {
            written_default(sql, &column.r#type, self.dialect)
        } else if column.auto_increment && self.dialect == Dialect::Postgres {
            Some(DefaultValue { kind: DefaultKind::Sequence, value: serial_default(&self.table.name, &column.name) })
        } else {
            None
        }
    }
}

fn written_default(text: &str, r#type: &Type, dialect: Dialect) -> Option<DefaultValue> {
    if text.starts_with("nextval(") && text.ends_with("::regclass)") {
        return Some(DefaultValue { kind: DefaultKind::Sequence, value: text.replacen("('public.", "('", 1) });
    }
    let Some(literal) = Literal::parse(text, dialect) else {
        return Some(DefaultValue { kind: DefaultKind::Expression, value: expression(text, dialect) });
    };
    let literal = match literal {
        Literal::Null => return None,
        Literal::Text(text) if r#type.is_number() && sql::plain_number(&text).is_some() => Literal::Number(text),
        Literal::Text(text) if r#type.base.starts_with("json") && r#type.dimensions == 0 => {
            Literal::Text(without_json_spaces(&text))
        }
        // MySQL pads a time to its column's precision.
        Literal::Text(text) if r#type.base.contains("time") && text.contains('.') && dialect == Dialect::MySql => {
            Literal::Text(text.trim_end_matches('0').trim_end_matches('.').into())
        }
        other => other,
    };
    Some(DefaultValue { kind: DefaultKind::Literal, value: literal.sql(dialect) })
}

fn expression(text: &str, dialect: Dialect) -> String {
    let text = sql::unwrap_parentheses(text);
    // MariaDB writes `current_timestamp()`.
    let is_now = dialect == Dialect::MySql
        && text.len() <= "current_timestamp(6)".len()
        && text.to_ascii_lowercase().starts_with("current_timestamp");
    if is_now { text.to_ascii_uppercase().replace("()", "") } else { text.into() }
}

/// JSON without the spaces between its tokens.
fn without_json_spaces(json: &str) -> String {
    let mut tight = String::with_capacity(json.len());
    let mut is_in_string = false;
    let mut is_escaped = false;
    for c in json.chars() {
        if c == '"' && !is_escaped {
            is_in_string = !is_in_string;
        }
        is_escaped = c == '\\' && !is_escaped;
        if is_in_string || !c.is_whitespace() {
            tight.push(c);
        }
    }
    tight
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_inside_json_strings_stay() {
        assert_eq!(without_json_spaces(r#"{ "a b": [1, "c\" d"] }"#), r#"{"a b":[1,"c\" d"]}"#);
    }

    #[test]
    fn a_quoted_number_is_a_number_only_in_a_numeric_column() {
        let default = |r#type| {
            let r#type = Type::parse(r#type, Dialect::MySql).unwrap();
            written_default("'1.50'", &r#type, Dialect::MySql).unwrap().value
        };
        assert_eq!([default("decimal(5,2)"), default("varchar(5)")], ["1.5", "'1.50'"]);
    }
}
