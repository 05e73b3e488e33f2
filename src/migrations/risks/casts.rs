//! The changes of type for which PostgreSQL can keep the stored bytes.

use crate::catalog::{Catalog, Definition, Kind};
use crate::sql::{self, Cursor, Dialect, Tokens, Type};
use crate::text::mentions;

/// The most digits after the second, which is also what a type without a precision has.
const FINEST_TIME: u64 = 6;
/// Of domains over domains.
const DEEPEST_DOMAIN: usize = 16;

const TIMESTAMPS: [&str; 2] = ["timestamp without time zone", "timestamp with time zone"];

/// Without the schema that an extension is in.
fn name(r#type: &Type) -> &str {
    if r#type.base.ends_with(".citext") { "citext" } else { &r#type.base }
}

/// The domain that a type is, and those that it is built on.
fn domains<'a>(r#type: &Type, catalog: &'a Catalog) -> impl Iterator<Item = &'a Definition> {
    let domain = move |r#type: &Type| {
        let name = Cursor::new(&Tokens::of(&r#type.base, Dialect::Postgres), 1).name().ok()?;
        catalog
            .definitions_named(Kind::Type, &name)
            .into_iter()
            .find(|found| found.base.is_some() && r#type.dimensions == 0)
    };
    std::iter::successors(domain(r#type), move |outer| domain(outer.base.as_ref()?)).take(DEEPEST_DOMAIN)
}

fn stored_as<'a>(r#type: &'a Type, catalog: &'a Catalog) -> &'a Type {
    domains(r#type, catalog).last().and_then(|domain| domain.base.as_ref()).unwrap_or(r#type)
}

/// Each value is tested against such a domain, and PostgreSQL does that only in a rewrite.
pub(super) fn is_constrained_domain(r#type: &Type, catalog: &Catalog) -> bool {
    domains(r#type, catalog)
        .any(|domain| mentions(&domain.sql, "CHECK") || domain.sql.to_uppercase().contains("NOT NULL"))
}

pub(super) fn keeps_bytes(old: &Type, new: &Type, catalog: &Catalog) -> bool {
    if old == new {
        return true;
    }
    if is_constrained_domain(new, catalog) {
        return false;
    }
    let (old, new) = (stored_as(old, catalog), stored_as(new, catalog));
    match (old.dimensions > 0, new.dimensions > 0) {
        (false, false) if name(old) == name(new) => is_no_narrower(old, new),
        (false, false) => is_relabelled(old, new),
        // Any other change of an array goes through its elements.
        (true, true) => name(old) == name(new) && (new.arguments.is_none() || new.arguments == old.arguments),
        _ => false,
    }
}

fn numbers(r#type: &Type) -> (Option<u64>, Option<&str>) {
    let mut arguments = r#type.arguments.iter().flat_map(|arguments| arguments.split(',')).map(str::trim);
    (arguments.next().and_then(|size| size.parse().ok()), arguments.next())
}

/// Of one type with two lengths or precisions.
fn is_no_narrower(old: &Type, new: &Type) -> bool {
    if new.arguments.is_none() || new.arguments == old.arguments {
        return true;
    }
    let ((old_size, old_scale), (size, scale)) = (numbers(old), numbers(new));
    match name(new) {
        "character varying" | "bit varying" | "numeric" => old_size.is_some() && size >= old_size && scale == old_scale,
        time if time.starts_with("time") || time.starts_with("interval") => size >= old_size.or(Some(FINEST_TIME)),
        _ => false,
    }
}

/// Of two types. The cast forgets the old length, so any new one has to be tested.
fn is_relabelled(old: &Type, new: &Type) -> bool {
    match (name(old), name(new)) {
        // This holds in a session whose time zone is UTC, as Rails sets it.
        (old, name) if TIMESTAMPS.contains(&old) && TIMESTAMPS.contains(&name) => {
            numbers(new).0.is_none_or(|precision| precision >= FINEST_TIME)
        }
        ("character varying" | "text" | "citext", "character varying" | "text" | "citext")
        | ("xml", "character varying" | "text")
        | ("bit", "bit varying")
        | ("cidr", "inet") => new.arguments.is_none(),
        ("interval", _) => false,
        (fields, "interval") => fields.starts_with("interval") && new.arguments.is_none(),
        _ => false,
    }
}

/// Of two types that keep their bytes: whether an index's default operator class is the same for both.
pub(super) fn sort_alike(old: &Type, new: &Type, catalog: &Catalog) -> bool {
    let class = |r#type| match name(stored_as(r#type, catalog)) {
        "character varying" => "text",
        "cidr" => "inet",
        fields if fields.starts_with("interval") => "interval",
        other => other,
    };
    class(old) == class(new)
}

/// Whether `USING` says no more than PostgreSQL would do without it: the column, perhaps cast to the new type.
pub(super) fn is_plain_cast(using: &str, column: &str, new: &Type) -> bool {
    let cast = sql::read(sql::unwrap_parentheses(using), Dialect::Postgres, |cursor| {
        let is_call = cursor.eat("CAST");
        let mut inner = if is_call { cursor.group()? } else { cursor.rest() };
        let name = inner.identifier()?;
        let is_cast = if is_call { inner.eat("AS") } else { inner.eat_token(&sql::Token::DoubleColon) };
        let r#type = if is_cast { Some(Type::read(&mut inner, |_| false)?) } else { None };
        inner.finish()?;
        Ok((name, r#type))
    });
    let is_new_type = |cast: Type| cast == *new || cast == Type { arguments: None, ..new.clone() };
    cast.is_ok_and(|(name, r#type)| name == column && r#type.is_none_or(is_new_type))
}
