//! The facts of each kind of thing. A fact that is not listed here is one that a diff would miss.

use super::Object;
use super::facts::{Entity, Fact, Item, Side};
use crate::document::{
    Column, Constraint, ConstraintKind, DefaultKind, Document, ForeignKey, Index, IndexPart, Order, Table, rails,
};

/// A name unless it is one that Rails makes up, which `schema.rb` leaves out.
fn stated(name: Option<&String>) -> Option<String> {
    let is_made_up = |name: &&String| {
        name.split_once("_rails_")
            .is_some_and(|(_, hash)| hash.len() == 10 && hash.bytes().all(|b| b.is_ascii_hexdigit()))
    };
    name.filter(|name| !is_made_up(name)).cloned()
}

/// MySQL 8 reports `utf8` as `utf8mb3`.
fn charset(name: Option<&String>) -> Fact {
    Fact::text(name.map(|name| name.replace("utf8mb3", "utf8")))
}

fn quoted(values: &[String]) -> Fact {
    Fact::list(&values.iter().map(|value| format!("'{}'", value.replace('\'', "''"))).collect::<Vec<_>>())
}

pub(super) fn table<'a>(side: Side, table: &Table, other: Option<&Table>) -> Item<'a> {
    let (rails, across) = (table.rails(), side.is_across_formats());
    let knows_charset = [Some(table), other].iter().flatten().all(|table| table.rails().charset.is_some());
    let facts = vec![
        ("comment", Fact::text(table.comment.as_ref()).unless(side.predates([5, 0]))),
        ("charset", charset(rails.charset.as_ref()).unless(!knows_charset)),
        ("collation", charset(rails.collation.as_ref()).unless(!knows_charset)),
        ("options", Fact::sql(rails.options.as_ref()).unless(across && !side.connection.is_mysql())),
        ("partition_by", Fact::sql(rails.partition_by.as_ref()).unless(side.predates([8, 0]))),
        ("inherits", Fact::list(&rails.inherits).unless(side.predates([8, 0]))),
    ];
    Item::named(Object::Table, &side.connection.name_of(table), facts)
}

/// A table's columns, keys, indexes, constraints and partitions.
pub(super) fn contents<'a>(side: Side, table: &'a Table) -> Vec<Item<'a>> {
    let rails = table.rails();
    let mut items: Vec<Item> = table.columns.iter().map(|found| column(side, found)).collect();
    if !table.primary_key.is_empty() {
        let key = Item::named(Object::PrimaryKey, "", vec![("columns", Fact::list(&table.primary_key))]);
        items.push(key.with(Entity::Key(table.primary_key.iter().map(String::as_str).collect())));
    }
    items.extend(table.indexes.iter().filter(|found| !found.is_implied()).map(|found| index(side, found)));
    items.extend(table.constraints.iter().filter_map(|found| constraint(side, table, found)));
    items.extend(table.foreign_keys.iter().map(|key| foreign_key(side, key)));
    for found in rails.exclusion_constraints.iter().filter(|_| !side.predates([7, 1])) {
        let facts = vec![
            ("expression", Fact::Sql(found.expression.clone())),
            ("using", Fact::text(found.using.as_ref())),
            ("where", Fact::sql(found.predicate.as_ref())),
            ("deferrable", Fact::text(found.deferrable)),
        ];
        items.push(part(Object::Exclusion, stated(found.name.as_ref()), format!("({})", found.expression), facts));
    }
    for partition in rails.partitions.iter().filter(|_| !side.predates([8, 0])) {
        let bound = Fact::sql(partition.bound.as_ref()).unless(partition.bound.is_none());
        items.push(Item::named(Object::Partition, &partition.name, vec![("bound", bound)]));
        items.extend(partition.indexes.iter().map(|found| index(side, found)));
    }
    items
}

fn part<'a>(object: Object, name: Option<String>, signature: String, mut facts: Vec<(&'static str, Fact)>) -> Item<'a> {
    facts.push(("name", Fact::text(name.as_ref())));
    Item { object, name, signature: Some(signature), facts, entity: Entity::Other }
}

fn column_type(side: Side, column: &Column) -> String {
    let (text, base) = (&*column.r#type, column.type_name.as_deref().unwrap_or_default());
    match base {
        "enum" if column.r#enum.is_some() => base.into(),
        _ if !side.is_across_formats() => text.into(),
        // What schema.rb writes these as.
        "character" => text.replacen(base, "character varying", 1),
        "char" | "binary" => format!("var{text}"),
        "timestamp" | "timestamp with time zone" => base.into(),
        _ => text.into(),
    }
}

fn column<'a>(side: Side, column: &'a Column) -> Item<'a> {
    let (rails, across) = (column.rails(), side.is_across_formats());
    let default = match &column.default {
        // Only SQL says by which sequence or identity, and the server respells an interval.
        Some(_) if column.is_numbered() && (across || rails.spelling.is_some()) => Fact::Absent,
        Some(default) if across && (column.r#type.starts_with("interval") || default.value.contains("::interval")) => {
            Fact::Unsaid
        }
        Some(default) if default.kind == DefaultKind::Literal => Fact::Text(default.value.clone()),
        default => Fact::sql(default.as_ref().map(|default| &default.value)),
    };
    // A named enum's values are compared once, on the type.
    let values =
        column.r#enum.as_ref().filter(|found| found.name.is_none() || side.connection.rails().enums.is_empty());
    let labels: Vec<String> =
        rails::by_value(&rails.labels).iter().map(|(label, value)| format!("{label}: {value}")).collect();

    let facts = vec![
        ("type", Fact::Text(column_type(side, column))),
        ("not_null", Fact::flag(!column.nullable)),
        ("auto_increment", Fact::flag(column.is_numbered())),
        ("default", default),
        ("on_update", Fact::sql(rails.on_update.as_ref()).unless(side.predates([7, 0]))),
        ("generated", Fact::sql(column.generated.as_ref().map(|generated| &generated.expression))),
        ("storage", Fact::text(column.generated.as_ref().and_then(|generated| generated.kind))),
        ("collation", charset(column.collation.as_ref()).unless(side.predates([5, 0]))),
        ("values", values.map_or(Fact::Absent, |found| quoted(&found.values))),
        ("comment", Fact::text(column.comment.as_ref()).unless(side.predates([5, 0]))),
        ("model_enum", Fact::list(&labels).unless(labels.is_empty() && !side.connection.covers_declarations())),
    ];
    Item::named(Object::Column, &column.name, facts).with(Entity::Column(column))
}

/// Lists one option of each part, or is absent when no part has it.
fn per_part(parts: &[IndexPart], option: impl Fn(&IndexPart) -> Option<String>) -> Fact {
    let set = parts
        .iter()
        .zip(1..)
        .filter_map(|(part, n)| Some(format!("{}: {}", part.column.clone().unwrap_or(n.to_string()), option(part)?)));
    Fact::list(&set.collect::<Vec<_>>())
}

pub(super) fn index<'a>(side: Side, index: &'a Index) -> Item<'a> {
    let (rails, parts) = (&index.extensions.rails, &index.parts);
    let texts: Vec<&str> = parts.iter().map(IndexPart::text).collect();
    let listed = format!("({})", texts.join(", "));
    let facts = vec![
        ("columns", if index.expression { Fact::Sql(listed.clone()) } else { Fact::Text(listed.clone()) }),
        ("unique", Fact::flag(index.unique)),
        ("where", Fact::sql(index.predicate.as_ref())),
        ("using", Fact::text(index.method.as_ref().filter(|method| *method != "btree"))),
        (
            "order",
            per_part(parts, |part| part.order.filter(|order| *order == Order::Desc).map(|order| order.to_string())),
        ),
        ("nulls", per_part(parts, |part| Some(part.nulls?.to_string()))),
        ("length", per_part(parts, |part| Some(part.length?.to_string()))),
        ("opclass", per_part(parts, |part| part.opclass.clone())),
        ("collation", per_part(parts, |part| part.collation.clone()).unless(side.is_across_formats())),
        ("include", Fact::list(&index.included).unless(side.predates([7, 1]))),
        ("nulls_not_distinct", Fact::flag(rails.nulls_not_distinct).unless(side.predates([7, 1]))),
        ("invisible", Fact::flag(rails.invisible).unless(side.predates([8, 1]))),
        ("with", Fact::sql(rails.storage.as_ref()).unless(side.is_across_formats())),
        ("comment", Fact::text(rails.comment.as_ref())),
        ("deferrable", Fact::Absent),
        ("constraint", Fact::Absent),
    ];
    let item = part(Object::Index, stated(index.name.as_ref()), listed, facts);
    if index.unique { item.with(Entity::Key(texts)) } else { item }
}

fn constraint<'a>(side: Side, table: &'a Table, found: &'a Constraint) -> Option<Item<'a>> {
    let (rails, name) = (&found.extensions.rails, stated(found.name.as_ref()));
    if found.kind == ConstraintKind::Check {
        let expression = found.expression.clone().unwrap_or_default();
        let facts = vec![("expression", Fact::Sql(expression.clone())), ("not_valid", Fact::flag(rails.not_valid))];
        return (!side.predates([6, 1])).then(|| part(Object::Check, name, format!("({expression})"), facts));
    }
    // Rails dumps a unique constraint as a unique index before 7.1, so the two are one kind of thing here.
    let backing = table
        .indexes
        .iter()
        .find(|index| index.backs.as_ref().is_some_and(|b| b.constraint.as_ref() == Some(&found.id)));
    let plain = Index::on(&found.columns);
    let mut item = index(side, backing.unwrap_or(&plain)).facts;
    let says_which = [side.connection, side.other]
        .iter()
        .all(|c| c.is_postgresql() && c.rails().rules.is_none_or(|rules| rules >= [7, 1]));
    item.pop();
    for (field, fact) in &mut item {
        match *field {
            "unique" => *fact = Fact::flag(true),
            "nulls_not_distinct" => *fact = Fact::flag(rails.nulls_not_distinct).unless(!says_which),
            "deferrable" => *fact = Fact::text(rails.deferrable).unless(!says_which),
            "constraint" => *fact = Fact::flag(true).unless(!says_which),
            _ => {}
        }
    }
    let item = part(Object::Index, name, format!("({})", found.columns.join(", ")), item);
    Some(item.with(Entity::Key(found.columns.iter().map(String::as_str).collect())))
}

fn foreign_key<'a>(side: Side, key: &ForeignKey) -> Item<'a> {
    let rails = &key.extensions.rails;
    let facts = vec![
        ("references", Fact::Text(format!("{} ({})", key.foreign_table.name(), key.foreign_columns.join(", ")))),
        ("on_delete", Fact::text(key.on_delete.and_then(crate::document::Action::rails_word))),
        ("on_update", Fact::text(key.on_update.and_then(crate::document::Action::rails_word))),
        ("set_columns", Fact::list(&rails.set_columns).unless(side.is_across_formats())),
        ("deferrable", Fact::text(key.deferral()).unless(side.predates([7, 0]))),
        ("not_valid", Fact::flag(rails.not_valid).unless(side.predates([6, 1]))),
        ("name", Fact::text(stated(key.name.as_ref())).unless(side.is_across_formats() && side.connection.is_sqlite())),
    ];
    // A key is known by its columns; its name is only a fact about it.
    Item {
        object: Object::ForeignKey,
        name: None,
        signature: Some(key.columns.join(", ")),
        facts,
        entity: Entity::Other,
    }
}

/// All that a database holds besides its tables.
pub(super) fn others(side: Side<'_>) -> Vec<Item<'_>> {
    let rails = side.connection.rails();
    // schema.rb has these only where a gem writes them.
    let is_said = |list: fn(&rails::Connection) -> bool| side.only_ruby().is_none_or(|ruby| list(ruby.rails()));
    let mut items = Vec::new();
    let schemas = rails.schemas.iter().filter(|_| is_said(|ruby| !ruby.schemas.is_empty()));
    items.extend(schemas.map(|name| Item::named(Object::Schema, name, Vec::new())));
    // Every PostgreSQL has plpgsql, and only some dumps say so.
    items.extend(
        rails
            .extensions
            .iter()
            .filter(|name| *name != "plpgsql")
            .map(|name| Item::named(Object::Extension, name, Vec::new())),
    );
    for found in rails.enums.iter().filter(|_| !side.predates([7, 0])) {
        items.push(
            Item::named(Object::Enum, &found.name, vec![("values", quoted(&found.values))])
                .with(Entity::Values(&found.values)),
        );
    }
    for view in rails.views.iter().filter(|_| is_said(|ruby| !ruby.views.is_empty())) {
        let facts = vec![("sql", Fact::Sql(view.sql.clone())), ("materialized", Fact::flag(view.materialized))];
        items.push(Item::named(Object::View, &view.name, facts));
        items.extend(view.indexes.iter().map(|found| index(side, found)));
    }
    for (object, list, is_said) in [
        (Object::VirtualTable, &rails.virtual_tables, !side.predates([8, 0])),
        (Object::Function, &rails.functions, is_said(|ruby| !ruby.functions.is_empty())),
        (Object::Trigger, &rails.triggers, is_said(|ruby| !ruby.triggers.is_empty())),
        (Object::Definition, &rails.others, is_said(|ruby| !ruby.others.is_empty())),
    ] {
        for found in list.iter().filter(|_| is_said) {
            let name =
                found.table.as_ref().map_or_else(|| found.name.clone(), |table| format!("{table}.{}", found.name));
            let sql = Fact::Sql(found.sql.clone()).unless(side.is_across_formats() && object != Object::VirtualTable);
            items.push(Item::named(object, &name, vec![("sql", sql)]));
        }
    }
    items
}

/// Models and associations, without where they are written.
pub(super) fn models(document: &Document) -> Vec<Item<'_>> {
    fn json(value: &impl serde::Serialize) -> Fact {
        Fact::text(Some(crate::document::compact(value)).filter(|text| !matches!(&**text, "null" | "[]" | "{}")))
    }
    let models = document.models.iter().map(|model| {
        let rails = model.rails();
        let mut enums: Vec<_> = rails.enums.iter().map(|found| (&found.column, &found.labels)).collect();
        let mut ignored: Vec<_> = rails.ignored_columns.iter().map(|found| &found.name).collect();
        enums.sort();
        ignored.sort();
        let table =
            model.tables.first().map(|table| &**table).or(rails.view.as_deref()).or(rails.table_name.as_deref());
        let facts = vec![
            ("table", Fact::text(table)),
            ("primary_key", Fact::list(&model.primary_key)),
            ("parent", Fact::text(rails.parent.as_ref())),
            ("enums", json(&enums)),
            ("ignored_columns", json(&ignored)),
        ];
        Item::named(Object::Model, &model.class_name, facts)
    });
    let kept_on_models = document.models.iter().flat_map(|model| {
        model.rails().associations.iter().map(|found| {
            let facts = vec![
                ("type", Fact::text(Some(&found.r#type))),
                ("class", Fact::text(found.related_model.as_ref())),
                ("options", json(&found.details)),
            ];
            Item::named(Object::Association, &format!("{}#{}", model.id, found.name), facts)
        })
    });
    let relationships = document.relationships.iter().map(|found| {
        let facts = vec![
            ("type", Fact::Text(found.r#type.clone())),
            ("class", Fact::text(found.related_model.as_ref())),
            ("options", json(found.rails())),
            ("keys", json(&found.keys)),
            ("join_table", json(&found.pivot)),
            ("polymorphic", json(&found.polymorphic)),
            ("through", json(&found.through)),
            ("scope", Fact::list(&found.constraints)),
            ("inverse", Fact::text(found.inverse.as_ref())),
        ];
        Item::named(Object::Association, &found.id, facts)
    });
    models.chain(kept_on_models).chain(relationships).collect()
}
