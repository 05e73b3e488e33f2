//! Resolves an association as Active Record's reflection does: its class, its keys and the tables between.

use super::class::{Classes, Declared, Macro};
use super::places::{Found, Places};
use super::value::Value;
use crate::app::{Inflector, Version, join_table_name};
use crate::document::{Cardinality, Polymorphic, Table};

/// Real associations go through a handful of others; a cycle goes through any number.
const THROUGH_DEPTH: usize = 12;

/// Why an association cannot be resolved, as the end of a sentence.
type Resolved<T> = Result<T, String>;

pub(super) struct Resolution<'a> {
    /// Nothing for a polymorphic `belongs_to`.
    pub related: Option<usize>,
    pub cardinality: Cardinality,
    pub shape: Shape<'a>,
}

pub(super) enum Shape<'a> {
    Keys {
        foreign_key: Vec<String>,
        primary_key: Vec<String>,
        polymorphic: Option<Polymorphic>,
    },
    /// The owner's side, then the related side: the join table's column, and the columns that it refers to.
    Pivot {
        name: String,
        table: Option<&'a Table>,
        sides: [(Vec<String>, Vec<String>); 2],
    },
    Through {
        /// Nothing stands for what is not a table of a dump.
        tables: Vec<Option<&'a Table>>,
        source: String,
    },
}

/// `Shop::LineItem` to `LineItem`.
pub(super) fn demodulize(class_name: &str) -> &str {
    class_name.rsplit("::").next().unwrap_or(class_name)
}

/// `Shop::LineItem` to `line_item_id`.
pub(super) fn foreign_key_of(class_name: &str, inflector: &Inflector) -> String {
    inflector.underscore(demodulize(class_name)) + "_id"
}

/// The class that an association names itself.
pub(super) fn class_name(declared: &Declared, inflector: &Inflector) -> Option<String> {
    match declared.option("class_name") {
        Value::Nil if *declared.option("through") != Value::Nil || declared.option("polymorphic").truth()? => None,
        Value::Nil if declared.kind.is_collection() => Some(inflector.camelize(&inflector.singularize(&declared.name))),
        Value::Nil => Some(inflector.camelize(&declared.name)),
        given => given.name().map(Into::into),
    }
}

fn at_run_time(option: &str) -> String {
    format!("its `{option}:` is only known at run time")
}

fn names(declared: &Declared, option: &str) -> Resolved<Option<Vec<String>>> {
    let names = declared.option(option).names().ok_or_else(|| at_run_time(option))?;
    Ok(Some(names).filter(|names| !names.is_empty() && names.iter().all(|name| !name.is_empty())))
}

fn name(declared: &Declared, option: &str) -> Resolved<Option<String>> {
    Ok(names(declared, option)?.and_then(|mut names| names.pop()))
}

pub(super) struct Resolver<'a> {
    pub classes: &'a Classes,
    pub places: &'a Places<'a>,
    pub inflector: &'a Inflector,
    pub rails: Option<Version>,
}

impl<'a> Resolver<'a> {
    /// `owner` is the model that has the association, which may have inherited it.
    pub(super) fn resolve(&self, owner: usize, declared: &Declared) -> Resolved<Resolution<'a>> {
        self.resolve_at(owner, declared, 0)
    }

    fn resolve_at(&self, owner: usize, declared: &Declared, depth: usize) -> Resolved<Resolution<'a>> {
        if declared.options.iter().any(|(key, _)| !key.is_known()) {
            return Err("its options are only known at run time".into());
        }
        if let Some(through) = name(declared, "through")? {
            return self.through(owner, declared, &through, depth);
        }
        let is_polymorphic = declared.option("polymorphic").truth().ok_or_else(|| at_run_time("polymorphic"))?;
        let related =
            if is_polymorphic && declared.kind == Macro::BelongsTo { None } else { Some(self.named_class(declared)?) };
        let (cardinality, shape) = match (declared.kind, related) {
            (Macro::HasAndBelongsToMany, Some(related)) => {
                (Cardinality::ManyToMany, self.pivot(owner, declared, related)?)
            }
            (Macro::BelongsTo, _) => (Cardinality::ManyToOne, self.keys(owner, declared, related)?),
            (Macro::HasOne, _) => (Cardinality::OneToOne, self.keys(owner, declared, related)?),
            _ => (Cardinality::OneToMany, self.keys(owner, declared, related)?),
        };
        Ok(Resolution { related, cardinality, shape })
    }

    fn look_up(&self, declared: &Declared, written: String) -> Resolved<usize> {
        let key = (declared.class, written);
        match self.classes.lookups.get(&key) {
            Some(class) if self.classes.all[*class].is_abstract => Err(format!("{} is an abstract class", key.1)),
            Some(class) => Ok(*class),
            None => Err(format!("no model {} is in the repository", key.1)),
        }
    }

    fn named_class(&self, declared: &Declared) -> Resolved<usize> {
        self.look_up(declared, class_name(declared, self.inflector).ok_or_else(|| at_run_time("class_name"))?)
    }

    pub(super) fn primary_key(&self, class: usize) -> Resolved<Vec<String>> {
        let own = &self.classes.all[class];
        let key = match (&own.primary_key, self.places.all[class].table()) {
            (Some(set), _) => {
                set.names().ok_or_else(|| format!("the primary key of {} is only known at run time", own.name))?
            }
            (None, Some(table)) => table.primary_key.clone(),
            (None, None) => vec!["id".into()],
        };
        if key.is_empty() { Err(format!("{} has no primary key", own.name)) } else { Ok(key) }
    }

    /// The columns that a key of so many columns refers to. One column refers to the `id` in a composite key.
    fn referenced(&self, class: usize, width: usize) -> Resolved<Vec<String>> {
        let key = self.primary_key(class)?;
        Ok(if width == 1 && key.iter().any(|column| column == "id") { vec!["id".into()] } else { key })
    }

    pub(super) fn foreign_key(&self, declared: &Declared, related: Option<usize>) -> Resolved<Vec<String>> {
        if let Some(given) = names(declared, "foreign_key")?.or(names(declared, "query_constraints")?) {
            return Ok(given);
        }
        let stem = if declared.kind == Macro::BelongsTo { Some(declared.name.clone()) } else { name(declared, "as")? };
        if let Some(stem) = stem {
            return Ok(vec![format!("{stem}_id")]);
        }
        let inverse = related
            .zip(declared.option("inverse_of").name())
            .and_then(|(class, name)| self.classes.association(class, name));
        match inverse
            .filter(|inverse| inverse.kind == Macro::BelongsTo && self.rails.is_none_or(|v| v >= Version(7, 1)))
        {
            Some(inverse) => self.foreign_key(inverse, None),
            None => Ok(vec![foreign_key_of(&self.classes.all[declared.class].name, self.inflector)]),
        }
    }

    fn keys(&self, owner: usize, declared: &Declared, related: Option<usize>) -> Resolved<Shape<'a>> {
        let belongs = declared.kind == Macro::BelongsTo;
        let (holder, target) = if belongs { (Some(owner), related) } else { (related, Some(owner)) };
        let columns = |class: Option<usize>, names: Vec<String>| -> Vec<String> {
            names
                .into_iter()
                .map(|name| class.map_or(name.clone(), |class| self.classes.column_of(class, name)))
                .collect()
        };
        let foreign_key = columns(holder, self.foreign_key(declared, related)?);
        let primary_key = match (names(declared, "primary_key")?, target) {
            (Some(given), _) => columns(target, given),
            (None, Some(target)) => self.referenced(target, foreign_key.len())?,
            (None, None) => Vec::new(),
        };
        if target.is_some() && foreign_key.len() != primary_key.len() {
            return Err(format!(
                "its key ({}) does not pair with ({})",
                foreign_key.join(", "),
                primary_key.join(", ")
            ));
        }
        let stem =
            if related.is_none() { Some(declared.name.clone()) } else { name(declared, "as")?.filter(|_| !belongs) };
        let type_column = name(declared, "foreign_type")?;
        let polymorphic = stem.map(|stem| Polymorphic {
            id_column: foreign_key[foreign_key.len() - 1].clone(),
            type_column: type_column.unwrap_or_else(|| format!("{stem}_type")),
            type_value: self.classes.all[owner].polymorphic_name.clone().filter(|_| !belongs),
        });
        Ok(Shape::Keys { foreign_key, primary_key, polymorphic })
    }

    fn pivot(&self, owner: usize, declared: &Declared, related: usize) -> Resolved<Shape<'a>> {
        let table_name = |class: usize| self.classes.all[class].table_name.as_deref();
        let derived = || Some(join_table_name(table_name(owner)?, table_name(related)?));
        let name = name(declared, "join_table")?.or_else(derived).ok_or_else(|| at_run_time("join_table"))?;
        let found = self.places.all[owner].connection.and_then(|connection| self.places.find(connection, &name));
        let own = self.foreign_key(declared, None)?;
        let other =
            names(declared, "association_foreign_key")?.unwrap_or_else(|| match declared.option("class_name").name() {
                Some(class) => vec![foreign_key_of(class, self.inflector)],
                None => vec![self.inflector.singularize(&declared.name) + "_id"],
            });
        let side = |class, columns: Vec<String>| match self.referenced(class, columns.len())? {
            key if key.len() == columns.len() => Ok((columns, key)),
            key => Err(format!("its key ({}) does not pair with ({})", columns.join(", "), key.join(", "))),
        };
        let table = match found {
            Some(Found::Table(table)) => Some(table),
            Some(_) => return Err(format!("the columns of its join table {name} are not known")),
            None => None,
        };
        Ok(Shape::Pivot { name, table, sides: [side(owner, own)?, side(related, other)?] })
    }

    fn through(&self, owner: usize, declared: &Declared, through: &str, depth: usize) -> Resolved<Resolution<'a>> {
        if depth > THROUGH_DEPTH {
            return Err("it goes through itself".into());
        }
        // An error further along says which association it is in, once.
        let step = |class: usize, next: &Declared| {
            let explain = |why| if depth == 0 { format!("it goes through {}, and {why}", next.name) } else { why };
            self.resolve_at(class, next, depth + 1).map_err(explain)
        };
        let first =
            self.classes.association(owner, through).ok_or_else(|| format!("there is no association {through}"))?;
        let first = step(owner, first)?;
        let middle = first.related.ok_or_else(|| format!("it goes through {through}, which is polymorphic"))?;
        let wanted = name(declared, "source")?
            .map_or_else(|| vec![self.inflector.singularize(&declared.name), declared.name.clone()], |n| vec![n]);
        let source = wanted.iter().find_map(|name| self.classes.association(middle, name));
        let source =
            source.ok_or_else(|| format!("{} has no association {}", self.classes.all[middle].name, wanted[0]))?;
        let second = step(middle, source)?;
        let related = match (declared.option("class_name"), declared.option("source_type"), second.related) {
            (Value::Nil, Value::Nil, Some(class)) => class,
            (Value::Nil, Value::Nil, None) => {
                return Err(format!("its source {} is polymorphic, with no source_type", source.name));
            }
            (Value::Nil, written, _) | (written, ..) => {
                self.look_up(declared, written.name().ok_or_else(|| at_run_time("class_name"))?.into())?
            }
        };
        let between = |shape: Shape<'a>| match shape {
            Shape::Keys { .. } => Vec::new(),
            Shape::Pivot { table, .. } => vec![table],
            Shape::Through { tables, .. } => tables,
        };
        let any = |kinds: [Cardinality; 2]| kinds.contains(&first.cardinality) || kinds.contains(&second.cardinality);
        let cardinality = match (declared.kind.is_collection(), any([Cardinality::ManyToOne, Cardinality::ManyToMany]))
        {
            (true, true) => Cardinality::ManyToMany,
            (true, false) => Cardinality::OneToMany,
            (false, true) => Cardinality::ManyToOne,
            (false, false) => Cardinality::OneToOne,
        };
        let tables = [between(first.shape), vec![self.places.all[middle].table()], between(second.shape)].concat();
        Ok(Resolution {
            related: Some(related),
            cardinality,
            shape: Shape::Through { tables, source: source.name.clone() },
        })
    }

    /// The association that leads back: the one named, or the one that Rails finds by the class's name.
    pub(super) fn inverse(&self, owner: usize, declared: &Declared, related: usize) -> Option<&'a Declared> {
        let is_plain = |d: &Declared| {
            ["through", "foreign_key"].iter().all(|key| *d.option(key) == Value::Nil) && d.scope.is_none()
        };
        match declared.option("inverse_of") {
            Value::Nil if is_plain(declared) && declared.kind != Macro::HasAndBelongsToMany => {
                let own = foreign_key_of(&self.classes.all[declared.class].name, self.inflector);
                let name = declared.option("as").name().unwrap_or(&own[..own.len() - "_id".len()]);
                let inverse = self.classes.association(related, name).filter(|inverse| is_plain(inverse))?;
                let leads_back =
                    |class: usize| self.classes.lineage(owner).any(|own| own.name == self.classes.all[class].name);
                let fits = (inverse.kind == Macro::BelongsTo) != (declared.kind == Macro::BelongsTo)
                    && (*declared.option("as") != Value::Nil || self.named_class(inverse).is_ok_and(leads_back));
                fits.then_some(inverse)
            }
            named => self.classes.association(related, named.name()?),
        }
    }
}
