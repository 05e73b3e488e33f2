//! Finds the differences between the tables of two scopes.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{normalize, pair_up};
use crate::document::comparison::{Difference, Field, Side};
use crate::document::provenance::Observer;
use crate::document::{
    Action, Certainty, Change, Column, Connection, Constraint, ConstraintKind, Document, Extensions, ForeignKey, Index,
    Mode, ObjectType, Order, Provenance, Scope, Severity, Table,
};

/// One side of a comparison.
pub(super) struct Scoped<'a> {
    connection: &'a Connection,
    schema: Option<&'a str>,
    combined: bool,
    names: FxHashMap<&'a str, &'a str>,
}

impl<'a> Scoped<'a> {
    pub(super) fn new(document: &Document, connection: &'a Connection, scope: &'a Scope) -> Self {
        let names = connection.tables.iter().map(|table| (&*table.id, &*table.name)).collect();
        Self { connection, schema: scope.schema.as_deref(), combined: document.source == Mode::Combined, names }
    }

    fn counts(&self, provenance: Provenance) -> bool {
        !self.combined || provenance.has(Observer::Database)
    }

    fn tables(&self) -> impl Iterator<Item = (&'a str, &'a Table)> {
        let default = self.connection.default_schema.as_deref();
        let inside = move |t: &Table| t.schema.as_deref().or(default) == self.schema.or(default);
        self.connection.tables.iter().filter(move |t| inside(t) && self.counts(t.provenance)).map(|t| (&*t.name, &**t))
    }

    fn sql(&self, text: Option<&str>) -> String {
        normalize::sql(text.unwrap_or_default(), self.schema, self.connection.driver.as_ref())
    }

    fn target(&self, key: &'a ForeignKey) -> &'a str {
        self.names.get(&*key.foreign_table).copied().unwrap_or(&key.foreign_table)
    }
}

/// Each name that either side has, with what each side has under it.
fn by_name<'a, T>(sides: [impl Iterator<Item = (&'a str, &'a T)>; 2]) -> BTreeMap<&'a str, [Option<&'a T>; 2]> {
    let mut both: BTreeMap<_, [Option<&T>; 2]> = BTreeMap::new();
    for (side, items) in sides.into_iter().enumerate() {
        for (name, item) in items {
            both.entry(name).or_default()[side] = Some(item);
        }
    }
    both
}

pub(super) fn differences(sides: &[Scoped; 2]) -> Vec<Difference> {
    let mut found = Vec::new();
    for (name, tables) in by_name(sides.each_ref().map(Scoped::tables)) {
        let mut fields = Fields::default();
        if let [Some(a), Some(b)] = tables {
            fields.exact("comment", &a.comment, &b.comment);
            Matched { sides, tables: [a, b], found: &mut found }.compare();
        }
        let ends = tables.map(|table| Some(side(table?, None, "")));
        found.extend(difference(ObjectType::Table, vec![name.into()], ends, fields));
    }
    found
}

#[derive(Default)]
struct Fields {
    differing: Vec<Field>,
    /// One of them was compared as normalized text.
    likely: bool,
}

impl Fields {
    fn note<T: Serialize>(&mut self, field: &str, differs: bool, likely: bool, [a, b]: [T; 2]) {
        if differs {
            let json = |value| serde_json::to_value(value).unwrap_or_default();
            self.differing.push(Field { baseline: json(a), field: field.into(), target: json(b) });
            self.likely |= likely;
        }
    }

    fn exact<T: Serialize + PartialEq>(&mut self, field: &str, a: T, b: T) {
        self.note(field, a != b, false, [a, b]);
    }

    fn when_both_known<T: Serialize + PartialEq>(&mut self, field: &str, a: Option<T>, b: Option<T>) {
        self.note(field, a.is_some() && b.is_some() && a != b, false, [a, b]);
    }

    fn in_any_case(&mut self, field: &str, a: Option<&String>, b: Option<&String>) {
        self.note(field, a.zip(b).is_some_and(|(a, b)| a.to_lowercase() != b.to_lowercase()), false, [a, b]);
    }
}

fn side(table: &Table, id: Option<&str>, suffix: &str) -> Side {
    let schema = table.schema.as_ref().filter(|schema| !schema.is_empty()).map(|schema| format!("{schema}."));
    let label = format!("{}{}{suffix}", schema.unwrap_or_default(), table.name);
    Side { id: id.map(Into::into), label, table: table.id.clone() }
}

fn difference(
    object_type: ObjectType,
    key: Vec<String>,
    ends: [Option<Side>; 2],
    fields: Fields,
) -> Option<Difference> {
    let Fields { differing: mut fields, likely } = fields;
    let change = match ends {
        [Some(_), None] => Change::Missing,
        [None, Some(_)] => Change::Extra,
        _ if fields.is_empty() => return None,
        _ => Change::Changed,
    };
    fields.sort_by(|a, b| a.field.cmp(&b.field));
    let severity = match object_type {
        ObjectType::Table | ObjectType::Column if change != Change::Changed => Severity::Error,
        ObjectType::Table | ObjectType::Column if fields.iter().all(|f| f.field == "comment") => Severity::Info,
        ObjectType::PrimaryKey => Severity::Error,
        _ => Severity::Warning,
    };
    let ([baseline, target], extensions) = (ends, Extensions::default());
    let certainty = if likely { Certainty::Likely } else { Certainty::Certain };
    let id = String::new();
    Some(Difference { baseline, certainty, change, extensions, fields, id, key, object_type, severity, target })
}

/// An index, foreign key or constraint, with the two things that it can be matched by.
struct Part<'a, T> {
    entity: &'a T,
    id: &'a str,
    name: Option<&'a str>,
    signature: String,
    /// A constraint's kind, which both its identities start with.
    kind: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
enum By {
    Name,
    Signature,
}

impl<T> Part<'_, T> {
    fn identity(&self, by: By) -> Option<(Option<&'static str>, String)> {
        Some((self.kind, if by == By::Name { self.name? } else { &self.signature }.to_owned()))
    }
}

/// A table that both sides have.
struct Matched<'a, 'b> {
    sides: &'a [Scoped<'a>; 2],
    tables: [&'a Table; 2],
    found: &'b mut Vec<Difference>,
}

impl<'a> Matched<'a, '_> {
    fn compare(&mut self) {
        let (sides, tables) = (self.sides, self.tables);
        let name = &tables[0].name;
        let columns = [0, 1].map(|n| {
            tables[n]
                .columns
                .iter()
                .filter(move |c| sides[n].counts(c.provenance))
                .map(|column| (&*column.name, column))
        });
        for (column, both) in by_name(columns) {
            let fields = if let [Some(a), Some(b)] = both { column_fields(sides, [a, b]) } else { Fields::default() };
            let ends = [0, 1].map(|n| both[n].map(|_| side(tables[n], None, &format!(".{column}"))));
            self.found.extend(difference(ObjectType::Column, vec![name.clone(), column.into()], ends, fields));
        }
        let mut fields = Fields::default();
        let ends = tables.map(|table| (!table.primary_key.is_empty()).then(|| side(table, None, " primary key")));
        if ends.iter().all(Option::is_some) {
            fields.exact("columns", &tables[0].primary_key, &tables[1].primary_key);
        }
        self.found.extend(difference(ObjectType::PrimaryKey, vec![name.clone()], ends, fields));
        self.indexes();
        self.foreign_keys();
        self.constraints();
    }

    fn indexes(&mut self) {
        let sides = self.sides;
        let parts = [0, 1].map(|n| {
            let compared = self.tables[n].indexes.iter().filter(|i| sides[n].counts(i.provenance) && !i.is_implied());
            let part = |index: &'a Index| {
                let signature = format!("{}({})", if index.unique { "unique " } else { "" }, parts(&sides[n], index));
                Part { entity: index, id: &index.id, name: index.name.as_deref(), signature, kind: None }
            };
            compared.map(part).collect()
        });
        self.pair(ObjectType::Index, "parts", [By::Name, By::Signature], parts, |fields, [a, b], _| {
            let both = [a.entity, b.entity];
            let [a, b] = both;
            fields.exact("unique", a.unique, b.unique);
            let listed = [0, 1].map(|n| self::parts(&sides[n], both[n]));
            fields.note("parts", listed[0] != listed[1], a.expression || b.expression, listed);
            fields.in_any_case("method", a.method.as_ref(), b.method.as_ref());
            let [x, y] = [0, 1].map(|n| (both[n].partial, sides[n].sql(both[n].predicate.as_deref())));
            fields.note("predicate", x != y, true, [&a.predicate, &b.predicate]);
            let [x, y] = both.map(|index| index.included.iter().collect::<BTreeSet<_>>());
            fields.note("included", x != y, false, [&a.included, &b.included]);
        });
    }

    fn foreign_keys(&mut self) {
        let sides = self.sides;
        let parts = [0, 1].map(|n| {
            let part = |key: &'a ForeignKey| {
                let (from, to) = (key.columns.join(","), key.foreign_columns.join(","));
                let signature = format!("{from}->{}({to})", sides[n].target(key));
                Part { entity: key, id: &key.id, name: key.name.as_deref(), signature, kind: None }
            };
            self.tables[n].foreign_keys.iter().filter(|key| sides[n].counts(key.provenance)).map(part).collect()
        });
        let mysql = sides.iter().any(|side| side.connection.is_mysql());
        let effect =
            |action: Option<Action>| action.filter(|a| *a != Action::NoAction && !(mysql && *a == Action::Restrict));
        self.pair(ObjectType::ForeignKey, "references", [By::Signature, By::Name], parts, |fields, [a, b], _| {
            let (a, b) = (a.entity, b.entity);
            fields.exact("columns", &a.columns, &b.columns);
            fields.exact("foreignTable", sides[0].target(a), sides[1].target(b));
            fields.exact("foreignColumns", &a.foreign_columns, &b.foreign_columns);
            fields.note("onDelete", effect(a.on_delete) != effect(b.on_delete), false, [a.on_delete, b.on_delete]);
            fields.note("onUpdate", effect(a.on_update) != effect(b.on_update), false, [a.on_update, b.on_update]);
            fields.when_both_known("deferrable", a.deferrable, b.deferrable);
            fields.when_both_known("initially", a.initially, b.initially);
        });
    }

    fn constraints(&mut self) {
        let by_columns = |c: &Constraint| c.kind == ConstraintKind::Unique && !c.columns.is_empty();
        let parts = [0, 1].map(|n| {
            let side = &self.sides[n];
            let part = |c: &'a Constraint| {
                let signature = if by_columns(c) { c.columns.join(",") } else { side.sql(c.expression.as_deref()) };
                Part { entity: c, id: &c.id, name: c.name.as_deref(), signature, kind: Some(c.kind.into_str()) }
            };
            self.tables[n].constraints.iter().filter(|c| side.counts(c.provenance)).map(part).collect()
        });
        self.pair(ObjectType::Constraint, "definition", [By::Name, By::Signature], parts, |fields, [a, b], by| {
            let differs = a.signature != b.signature && !by_columns(a.entity);
            fields.note("expression", differs, true, [&a.entity.expression, &b.entity.expression]);
            if by == By::Name && a.entity.kind == ConstraintKind::Unique {
                fields.exact("columns", &a.entity.columns, &b.entity.columns);
            }
        });
    }

    /// Matches parts in two passes, and records the changed, the missing and the extra.
    fn pair<T>(
        &mut self,
        object_type: ObjectType,
        signature_word: &str,
        passes: [By; 2],
        mut parts: [Vec<Part<'a, T>>; 2],
        compare: impl Fn(&mut Fields, [&Part<'a, T>; 2], By),
    ) {
        let mut record = |both: [Option<&Part<'a, T>>; 2], by: By, fields| {
            let Some(first) = both[0].or(both[1]) else { return };
            let identity = match first.name {
                Some(name) if by == By::Name => ["name", name],
                _ => [signature_word, &first.signature],
            };
            let key = [&*self.tables[0].name].into_iter().chain(first.kind).chain(identity).map(Into::into).collect();
            let ends = [0, 1].map(|n| {
                both[n].map(|p| side(self.tables[n], Some(p.id), &format!(".{}", p.name.unwrap_or(&p.signature))))
            });
            self.found.extend(difference(object_type, key, ends, fields));
        };
        for side in &mut parts {
            side.sort_by_key(|part| part.id);
        }
        let [mut left, mut right] = parts;
        for by in passes {
            for (a, b) in pair_up(&mut left, &mut right, |part| part.identity(by)) {
                let mut fields = Fields::default();
                fields.when_both_known("name", a.name, b.name);
                compare(&mut fields, [&a, &b], by);
                record([Some(&a), Some(&b)], by, fields);
            }
        }
        for both in left.iter().map(|part| [Some(part), None]).chain(right.iter().map(|part| [None, Some(part)])) {
            record(both, By::Name, Fields::default());
        }
    }
}

fn parts(side: &Scoped, index: &Index) -> String {
    let listed = index.parts.iter().map(|part| {
        let text = part.column.clone().unwrap_or_else(|| format!("expr:{}", side.sql(part.expression.as_deref())));
        text + if part.order == Some(Order::Desc) { " desc" } else { "" }
    });
    let unreported = index.expression && index.parts.iter().all(|part| part.expression.is_none());
    listed.collect::<Vec<_>>().join(",") + if unreported { ",?" } else { "" }
}

fn column_fields(sides: &[Scoped; 2], both: [&Column; 2]) -> Fields {
    let (mut fields, [a, b]) = (Fields::default(), both);
    let [driver, other_driver] = sides.each_ref().map(|side| side.connection.driver.as_ref());
    let same_driver = driver.is_some() && driver == other_driver;
    let [x, y] = both.map(|column| {
        if same_driver {
            normalize::type_text(&column.r#type)
        } else {
            normalize::portable_type(&column.r#type, column.timezone)
        }
    });
    fields.note("type", x != y, !same_driver, [&a.r#type, &b.r#type]);
    fields.exact("nullable", a.nullable, b.nullable);
    let [x, y] = [0, 1].map(|n| {
        let numbered = both[n].is_numbered();
        (numbered, both[n].default.as_ref().filter(|_| !numbered).map(|default| sides[n].sql(Some(&default.value))))
    });
    fields.note("default", x != y, true, [&a.default, &b.default]);
    fields.in_any_case("collation", a.collation.as_ref(), b.collation.as_ref());
    fields.exact("enum", a.r#enum.as_ref().map(|e| &e.values), b.r#enum.as_ref().map(|e| &e.values));
    let [x, y] = [0, 1].map(|n| both[n].generated.as_ref().map(|g| (g.kind, sides[n].sql(Some(&g.expression)))));
    fields.note("generated", x != y, true, [&a.generated, &b.generated]);
    fields.exact("comment", &a.comment, &b.comment);
    fields
}
