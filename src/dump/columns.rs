//! A catalog's column as the document has it, spelled the same from either dump.

use rustc_hash::FxHashMap;

use super::catalog::{self, Catalog};
use crate::document::{Column, DefaultKind, DefaultValue, Enum, Generated, Provenance, Storage, rails};
use crate::sql::{self, Dialect, Literal, Name, Type};

/// The enum that each type is, also by way of domains.
pub(super) struct Enums(FxHashMap<String, Enum>);

impl Enums {
    pub(super) fn new(catalog: &Catalog) -> Self {
        let entry = |(name, (_, values)): (&Name, &(u32, Vec<String>))| {
            (Type::name_text(name), Enum { name: Some(name.to_string()), values: values.clone() })
        };
        let mut enums: FxHashMap<_, _> = catalog.enums.iter().map(entry).collect();
        // A dump defines a domain after the type that it is built on.
        for name in catalog.definitions.iter().map(|(_, definition)| Type::name_text(&definition.name)) {
            if let Some(base) = catalog.domains.get(&name).and_then(|base| enums.get(&base.base)) {
                enums.insert(name, base.clone());
            }
        }
        Self(enums)
    }

    /// A bare type name means the one in its table's own schema, if there is one.
    fn of(&self, r#type: &mut Type, table: &Name) -> Option<Enum> {
        if let Some(values) = r#type.values.take() {
            return Some(Enum { name: None, values });
        }
        if table.schema.is_some() && !self.0.contains_key(&r#type.base) {
            let own = Type::name_text(&Name { schema: table.schema.clone(), name: r#type.base.clone() });
            if self.0.contains_key(&own) {
                r#type.base = own;
            }
        }
        self.0.get(&r#type.base).cloned()
    }
}

pub(super) struct Context<'a> {
    pub table: &'a Name,
    pub collation: Option<&'a String>,
    pub dialect: Option<Dialect>,
    pub enums: &'a Enums,
}

pub(super) fn column(column: catalog::Column, in_primary_key: bool, context: &Context) -> Column {
    let catalog::Column { line, mut sql, spelling, .. } = column;
    let (dialect, base) = (context.dialect.unwrap_or(Dialect::Unknown), &sql.r#type.base);
    let timezone =
        (base.starts_with("time") && context.dialect == Some(Dialect::Postgres)).then(|| !base.contains("without"));
    let default = match (sql.identity.take(), sql.default.take()) {
        (Some(value), _) => Some(DefaultValue { kind: DefaultKind::Identity, value }),
        (_, Some(text)) => default(&text, &sql.r#type, dialect),
        _ if sql.auto_increment && context.dialect == Some(Dialect::Postgres) => Some(serial(context.table, &sql.name)),
        _ => None,
    };
    let numbered = default.as_ref().is_some_and(|d| matches!(d.kind, DefaultKind::Identity | DefaultKind::Sequence));
    let storage = |stored| Some(if stored { Storage::Stored } else { Storage::Virtual });
    let on_update = sql.on_update.map(|text| expression(&text, dialect));
    Column {
        auto_increment: Some(sql.auto_increment || numbered),
        collation: sql.collation.filter(|own| Some(own) != context.collation),
        comment: sql.comment.filter(|comment| !comment.is_empty()),
        default,
        drift: Vec::new(),
        r#enum: context.enums.of(&mut sql.r#type, context.table).map(Box::new),
        extensions: rails::Column { line, on_update, spelling, ..rails::Column::default() }.into(),
        generated: sql.generated.map(|(expression, stored)| Box::new(Generated { expression, kind: storage(stored) })),
        name: sql.name,
        note: None,
        // SQLite alone lets a primary key be null.
        nullable: !(sql.not_null || (in_primary_key && dialect != Dialect::Sqlite)),
        orm_default: None,
        provenance: Provenance::DECLARED,
        timezone,
        r#type: sql.r#type.text(),
        type_name: Some(sql.r#type.base).filter(|base| !base.is_empty()),
    }
}

fn default(text: &str, r#type: &Type, dialect: Dialect) -> Option<DefaultValue> {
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
            Literal::Text(tight_json(&text))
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
    let is_now =
        dialect == Dialect::MySql && text.len() <= 20 && text.to_ascii_lowercase().starts_with("current_timestamp");
    if is_now { text.to_ascii_uppercase().replace("()", "") } else { text.into() }
}

/// JSON without the spaces between its tokens.
fn tight_json(text: &str) -> String {
    let (mut quoted, mut escaped) = (false, false);
    text.replace(
        |c: char| {
            quoted ^= c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            !quoted && c.is_whitespace()
        },
        "",
    )
}

/// The default of a serial column. PostgreSQL shortens the longer part of its sequence's name to fit 63 bytes.
fn serial(table: &Name, column: &str) -> DefaultValue {
    let mut parts = [&*table.name, column];
    while parts[0].len() + parts[1].len() + "__seq".len() > 63 {
        let longer = &mut parts[usize::from(parts[0].len() <= parts[1].len())];
        *longer = &longer[..longer.floor_char_boundary(longer.len() - 1)];
    }
    let sequence =
        Type::name_text(&Name { schema: table.schema.clone(), name: format!("{}_{}_seq", parts[0], parts[1]) });
    let value = format!("nextval({}::regclass)", sql::quote_string(&sequence, Dialect::Postgres));
    DefaultValue { kind: DefaultKind::Sequence, value }
}
