//! The three shapes of an association: a key, a join table, or other associations.

use super::resolver::{PivotSide, Resolution, Resolver, Shape, name, names};
use super::unresolved::{Resolved, Unresolved};
use crate::document::{Cardinality, Polymorphic, Table};
use crate::models::association::{ClassId, Declared, Macro};
use crate::models::places::Found;
use crate::ruby::join_table_name;

/// Real associations go through a handful of others; a cycle goes through any number.
const THROUGH_DEPTH: usize = 12;

fn check_pairing(foreign_key: &[String], primary_key: &[String]) -> Resolved<()> {
    if foreign_key.len() == primary_key.len() {
        return Ok(());
    }
    Err(Unresolved::Unpaired { foreign_key: foreign_key.to_vec(), primary_key: primary_key.to_vec() })
}

fn tables_between(shape: Shape<'_>) -> Vec<Option<&Table>> {
    match shape {
        Shape::Keys { .. } => Vec::new(),
        Shape::Pivot { table, .. } => vec![table],
        Shape::Through { tables, .. } => tables,
    }
}

fn through_cardinality(kind: Macro, steps: [Cardinality; 2]) -> Cardinality {
    let is_shared = steps.iter().any(|step| matches!(step, Cardinality::ManyToOne | Cardinality::ManyToMany));
    match (kind.is_collection(), is_shared) {
        (true, true) => Cardinality::ManyToMany,
        (true, false) => Cardinality::OneToMany,
        (false, true) => Cardinality::ManyToOne,
        (false, false) => Cardinality::OneToOne,
    }
}

impl<'a> Resolver<'a> {
    /// `owner` is the model that has the association, which may have inherited it.
    pub(in crate::models) fn resolve(&self, owner: ClassId, declared: &Declared) -> Resolved<Resolution<'a>> {
        self.resolve_at(owner, declared, 0)
    }

    fn resolve_at(&self, owner: ClassId, declared: &Declared, depth: usize) -> Resolved<Resolution<'a>> {
        if !declared.options.is_closed() {
            return Err(Unresolved::UnknownOptions);
        }
        if let Some(through) = name(declared, "through")? {
            return self.through(owner, declared, &through, depth);
        }
        let is_polymorphic = declared.option("polymorphic").truth().ok_or(Unresolved::UnknownOption("polymorphic"))?;
        let related =
            if is_polymorphic && declared.kind == Macro::BelongsTo { None } else { Some(self.named_class(declared)?) };
        let shape = match (declared.kind, related) {
            (Macro::HasAndBelongsToMany, Some(related)) => self.pivot(owner, declared, related)?,
            _ => self.keys(owner, declared, related)?,
        };
        Ok(Resolution { related, cardinality: declared.kind.cardinality(), shape })
    }

    /// The columns behind some attributes of a class, if the class is known.
    fn columns(&self, class: Option<ClassId>, names: Vec<String>) -> Vec<String> {
        let Some(class) = class else { return names };
        names.iter().map(|name| self.classes.column_of(class, name)).collect()
    }

    fn keys(&self, owner: ClassId, declared: &Declared, related: Option<ClassId>) -> Resolved<Shape<'a>> {
        let belongs = declared.kind == Macro::BelongsTo;
        let (holder, target) = if belongs { (Some(owner), related) } else { (related, Some(owner)) };
        let foreign_key = self.columns(holder, self.foreign_key(declared, related)?);
        let primary_key = match (names(declared, "primary_key")?, target) {
            (Some(given), _) => self.columns(target, given),
            (None, Some(target)) => self.usual_primary_key(declared, target, foreign_key.len())?,
            (None, None) => Vec::new(),
        };
        if target.is_some() {
            check_pairing(&foreign_key, &primary_key)?;
        }
        let stem =
            if related.is_none() { Some(declared.name.clone()) } else { name(declared, "as")?.filter(|_| !belongs) };
        let type_column = name(declared, "foreign_type")?;
        let polymorphic = stem.map(|stem| {
            let usual = foreign_key.iter().find(|column| **column == format!("{stem}_id"));
            Polymorphic {
                id_column: usual.or(foreign_key.last()).cloned().unwrap_or_default(),
                type_column: type_column.unwrap_or_else(|| format!("{stem}_type")),
                type_value: self.classes.all[owner].names.polymorphic.clone().filter(|_| !belongs),
            }
        });
        Ok(Shape::Keys { foreign_key, primary_key, polymorphic })
    }

    fn pivot(&self, owner: ClassId, declared: &Declared, related: ClassId) -> Resolved<Shape<'a>> {
        let table_name = |class: ClassId| self.classes.all[class].names.table.as_deref();
        let derived = || Some(join_table_name(table_name(owner)?, table_name(related)?));
        let name = name(declared, "join_table")?.or_else(derived).ok_or(Unresolved::UnknownOption("join_table"))?;
        let table = match self.places.all[owner].connection.and_then(|connection| self.places.find(connection, &name)) {
            Some(Found::Table(table)) => Some(table),
            Some(_) => return Err(Unresolved::UnknownJoinTable(name)),
            None => None,
        };
        let usual_key = || match declared.option("class_name").name() {
            Some(class) => vec![self.inflector.foreign_key(class)],
            None => vec![self.inflector.singularize(&declared.name) + "_id"],
        };
        let own = self.pivot_side(owner, self.foreign_key(declared, None)?)?;
        let related =
            self.pivot_side(related, names(declared, "association_foreign_key")?.unwrap_or_else(usual_key))?;
        Ok(Shape::Pivot { name, table, own, related })
    }

    fn pivot_side(&self, class: ClassId, foreign_key: Vec<String>) -> Resolved<PivotSide> {
        let primary_key = self.referenced(class, foreign_key.len())?;
        check_pairing(&foreign_key, &primary_key).map(|()| PivotSide { foreign_key, primary_key })
    }

    fn through(&self, owner: ClassId, declared: &Declared, through: &str, depth: usize) -> Resolved<Resolution<'a>> {
        if depth > THROUGH_DEPTH {
            return Err(Unresolved::Cycle);
        }
        // An error further along says which association it is in, once.
        let step = |class: ClassId, next: &Declared| {
            let explain = |why| {
                if depth > 0 { why } else { Unresolved::Further { through: next.name.clone(), why: Box::new(why) } }
            };
            self.resolve_at(class, next, depth + 1).map_err(explain)
        };
        let first = self.classes.association(owner, through).ok_or_else(|| Unresolved::NoThrough(through.into()))?;
        let first = step(owner, first)?;
        let middle = first.related.ok_or_else(|| Unresolved::PolymorphicThrough(through.into()))?;
        let source = self.source(declared, middle)?;
        let second = step(middle, source)?;
        let related = if declared.option("class_name").is_nil() && declared.option("source_type").is_nil() {
            second.related.ok_or_else(|| Unresolved::PolymorphicSource(source.name.clone()))?
        } else {
            self.named_class(declared)?
        };
        let cardinality = through_cardinality(declared.kind, [first.cardinality, second.cardinality]);
        let tables = [tables_between(first.shape), vec![self.places.all[middle].table()], tables_between(second.shape)];
        let shape = Shape::Through { tables: tables.concat(), source: source.name.clone() };
        Ok(Resolution { related: Some(related), cardinality, shape })
    }

    /// The association that leads on from the class in the middle.
    fn source(&self, declared: &Declared, middle: ClassId) -> Resolved<&'a Declared> {
        let usual = || vec![self.inflector.singularize(&declared.name), declared.name.clone()];
        let wanted = names(declared, "source")?.unwrap_or_else(usual);
        let found = wanted.iter().find_map(|name| self.classes.association(middle, name));
        found.ok_or_else(|| Unresolved::NoSource {
            class: self.classes.all[middle].name.clone(),
            source: wanted[0].clone(),
        })
    }
}
