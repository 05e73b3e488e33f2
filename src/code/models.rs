//! The document's models, as code reaches them: by a class, a table, an association or a scope.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::derived;
use super::types::{Ground, ModelIndex, Owners, Shape, Type};
use crate::document::rails::Scope;
use crate::document::{Association, Document, Model, TableRef, Tables, group, without_schema};
use crate::ruby::demodulize;
use crate::text::{is_word_char, mentions};

/// A name that more models have, such as `id`, tells nothing of any.
const FEW_HOLDERS: usize = 10;

pub(super) struct Models<'a> {
    pub document: &'a Document,
    pub tables: Tables<'a>,
    /// In the document's order.
    declared: Vec<Declared<'a>>,
    by_class: FxHashMap<&'a str, ModelIndex>,
    /// By the name of a module or an abstract class.
    including: FxHashMap<&'a str, Vec<ModelIndex>>,
    extending: FxHashMap<&'a str, Vec<ModelIndex>>,
    /// By the name of a table or a view, without its schema. One that has no model is here too.
    by_table_name: FxHashMap<&'a str, Vec<ModelIndex>>,
    /// By the name of a `has_many`, what each of that name leads to.
    collections: FxHashMap<&'a str, Vec<Option<ModelIndex>>>,
    /// By the name of a column or an association, the models that are the first of their lineage to have it.
    holders: FxHashMap<&'a str, Vec<ModelIndex>>,
}

/// What one model declares itself.
#[derive(Default)]
struct Declared<'a> {
    /// Itself, and then its superclasses.
    lineage: Vec<ModelIndex>,
    associations: FxHashMap<&'a str, Association<'a>>,
    scopes: FxHashMap<Cow<'a, str>, Rows>,
    /// Its table's, unless its parent is on that.
    columns: FxHashSet<&'a str>,
    /// Those that are no column.
    attributes: FxHashSet<&'a str>,
    has_subclass: bool,
}

/// Whose rows a scope gives.
#[derive(Clone, Copy, PartialEq)]
enum Rows {
    /// The table's, by a condition alone.
    Filtered,
    /// The table's, perhaps with more.
    Wider,
    /// Those of a subquery, which may have any columns.
    Unsure,
    /// Perhaps another model's.
    Foreign,
}

/// These often start a line of a scope, as an argument.
const NO_MODELS: [&str; 5] = ["Arel", "Time", "Date", "DateTime", "Rails"];

/// A statement that starts with a class, as `User.where(…)`, may be the scope's result.
fn rows_of(body: &str) -> Rows {
    let starts_query = |statement: &str| {
        let (constant, _) = statement.trim_start_matches([' ', ':']).split_once('.').unwrap_or_default();
        let is_constant =
            constant.starts_with(char::is_uppercase) && constant.chars().all(|c| is_word_char(c) || c == ':');
        is_constant && constant.contains(char::is_lowercase) && !NO_MODELS.contains(&constant)
    };
    if body.split(['{', '|', ';', '\n']).any(starts_query) {
        Rows::Foreign
    } else if mentions(body, "from") {
        Rows::Unsure
    } else {
        Rows::Wider
    }
}

fn rows_of_scope(scope: &Scope) -> Rows {
    scope.body.as_deref().map_or(Rows::Unsure, rows_of)
}

impl<'a> Declared<'a> {
    fn of(model: &'a Model, lineage: Vec<ModelIndex>) -> Self {
        let rails = model.rails();
        let own = rails.scopes.iter().map(|scope| (Cow::from(&scope.name), rows_of_scope(scope)));
        let scopes = derived::scopes(rails).map(|name| (name.into(), Rows::Filtered)).chain(own).collect();
        let kept = [&rails.aliases, &rails.stored, &rails.encrypted, &rails.attachments].into_iter().flatten();
        let attributes = kept.map(|attribute| &attribute.name).chain(&rails.virtual_attributes);
        Self { lineage, scopes, attributes: attributes.map(String::as_str).collect(), ..Self::default() }
    }
}

/// A model's table or view, without its schema.
fn table_name<'a>(model: &'a Model, tables: &Tables<'a>) -> Option<&'a str> {
    match model.tables.first() {
        Some(id) => tables.get(id).map(|found| &*found.table.name),
        None => model.rails().view.as_deref().or(model.rails().table_name.as_deref()).map(without_schema),
    }
}

impl<'a> Models<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        let numbered = || document.models.iter().zip((0..).map(ModelIndex));
        let by_class: FxHashMap<&str, ModelIndex> = numbered().map(|(model, index)| (&*model.id, index)).collect();
        let (by_id, tables) = (document.models_by_id(), Tables::of(document));
        let lineage = |model: &'a Model| model.lineage(&by_id).map(|own| by_class[&*own.id]).collect();
        let mut declared: Vec<Declared> = document.models.iter().map(|own| Declared::of(own, lineage(own))).collect();
        for (model, own) in document.models.iter().zip(&mut declared).filter(|(model, _)| !model.is_subclass_on_table())
        {
            let table = model.tables.first().and_then(|id| tables.get(id));
            own.columns = table.into_iter().flat_map(|own| &own.table.columns).map(|own| &*own.name).collect();
        }
        for association in document.associations() {
            if let Some(ModelIndex(position)) = by_class.get(&**association.model) {
                declared[*position].associations.insert(association.name, association);
            }
        }
        for parent in document.models.iter().filter_map(|model| by_class.get(&**model.rails().parent.as_ref()?)) {
            declared[parent.0].has_subclass = true;
        }
        let related = |found: Association| found.related_model.and_then(|id| by_class.get(&**id)).copied();
        let collections = document.associations().filter(Association::is_collection);
        let collections = group(collections.map(|found| (found.name, related(found))));
        let topmost = numbered().filter(|(model, _)| !model.is_subclass_on_table());
        let with_table = topmost.filter_map(|(model, index)| Some((tables.get(model.tables.first()?)?.table, index)));
        let columns = with_table.flat_map(|(table, index)| table.columns.iter().map(move |own| (&*own.name, index)));
        let associations = document.associations().filter_map(|own| Some((own.name, *by_class.get(&**own.model)?)));
        let holders = group(columns.chain(associations));
        let by_module = |modules: fn(&Model) -> &[String]| {
            group(numbered().flat_map(|(model, index)| modules(model).iter().map(move |name| (&**name, index))))
        };
        let mut by_table_name = group(numbered().filter_map(|(own, index)| Some((table_name(own, &tables)?, index))));
        let views = document.connections.iter().flat_map(|connection| &connection.rails().views);
        for name in document.tables().map(|(_, table)| &*table.name).chain(views.map(|view| without_schema(&view.name)))
        {
            by_table_name.entry(name).or_default();
        }
        Self {
            including: by_module(|model| &model.rails().includes),
            extending: by_module(|model| &model.rails().extends),
            document,
            tables,
            declared,
            by_class,
            by_table_name,
            collections,
            holders,
        }
    }

    pub(super) fn model(&self, ModelIndex(position): ModelIndex) -> &'a Model {
        &self.document.models[position]
    }

    pub(super) fn indexes(&self) -> impl Iterator<Item = ModelIndex> + use<> {
        (0..self.document.models.len()).map(ModelIndex)
    }

    /// A model, and then its superclasses.
    pub(super) fn lineage(&self, ModelIndex(position): ModelIndex) -> &[ModelIndex] {
        &self.declared[position].lineage
    }

    pub(super) fn has_subclass(&self, ModelIndex(position): ModelIndex) -> bool {
        self.declared[position].has_subclass
    }

    /// The model that every `has_many` of a name leads to.
    pub(super) fn only_model_of_collection(&self, name: &str) -> Option<ModelIndex> {
        *self.collections.get(name)?.iter().all_equal_value().ok()?
    }

    /// Whether no model on another table has all of some columns and associations. Nor may one that a variable could
    /// be named after just as well, as `appeal` after `LegacyAppeal`, have any: it may have the rest as methods.
    pub(super) fn is_only_one_with(&self, model: ModelIndex, names: &[&str]) -> bool {
        let own = self.model(model);
        let holders = || names.iter().filter_map(|name| self.holders.get(*name));
        let is_other = |other: &&ModelIndex| !self.model(**other).shares_place_with(own);
        let has_all = |other: &ModelIndex| names.iter().all(|name| self.has(*other, name));
        let is_namesake = |other: &&ModelIndex| self.model(**other).class_name.ends_with(demodulize(&own.class_name));
        holders().min_by_key(|all| all.len()).is_some_and(|rarest| !rarest.iter().filter(is_other).any(has_all))
            && !holders()
                .filter(|all| all.len() <= FEW_HOLDERS)
                .flatten()
                .filter(is_namesake)
                .any(|other| is_other(&other))
    }

    fn inherited(&self, model: ModelIndex) -> impl Iterator<Item = &Declared<'a>> {
        self.lineage(model).iter().map(|ModelIndex(position)| &self.declared[*position])
    }

    pub(super) fn table_of(&self, model: ModelIndex) -> Option<&TableRef<'a>> {
        self.tables.get(self.model(model).tables.first()?)
    }

    pub(super) fn is_table(&self, name: &str) -> bool {
        self.by_table_name.contains_key(name)
    }

    /// The models on a table or a view of a name, in any schema or database.
    pub(super) fn on_table_named(&self, name: &str) -> &[ModelIndex] {
        self.by_table_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn with_class(&self, name: &str) -> Option<ModelIndex> {
        self.by_class.get(name).copied()
    }

    /// The models that have the methods of a module or an abstract class.
    pub(super) fn including(&self, module: &str) -> Option<Owners> {
        self.including.get(module).map(|models| Owners::of(models))
    }

    pub(super) fn extending(&self, module: &str) -> Option<Owners> {
        self.extending.get(module).map(|models| Owners::of(models))
    }

    fn default_scopes(&self, model: ModelIndex) -> impl Iterator<Item = &Scope> {
        self.lineage(model).iter().flat_map(|own| &self.model(*own).rails().default_scopes)
    }

    /// Whether its default scope may take its rows from a subquery.
    pub(super) fn has_unsure_rows(&self, model: ModelIndex) -> bool {
        self.default_scopes(model).any(|scope| scope.body.as_deref().map(rows_of) == Some(Rows::Unsure))
    }

    /// What a model's constant is.
    pub(super) fn class(&self, model: ModelIndex) -> Type {
        let is_plain_query = self.default_scopes(model).next().is_none();
        Type::Of(Shape::Class, Owners { is_plain_query, ..Owners::of(&[model]) })
    }

    pub(super) fn association(&self, model: ModelIndex, name: &str) -> Option<Association<'a>> {
        self.inherited(model).find_map(|own| own.associations.get(name)).copied()
    }

    /// Its own and its inherited ones.
    pub(super) fn associations(&self, model: ModelIndex) -> impl Iterator<Item = &Association<'a>> {
        self.inherited(model).flat_map(|own| own.associations.values())
    }

    /// What an association gives. Nothing if none of the models has one of that name.
    pub(super) fn through(&self, owners: &Owners, name: &str) -> Option<Type> {
        let found = owners.models.iter().filter_map(|model| self.association(*model, name));
        let related = found.map(|association| self.related(association)).reduce(Type::either)?;
        Some(related.given_by(owners))
    }

    fn related(&self, association: Association) -> Type {
        let Some(related) = association.related_model.and_then(|id| self.with_class(id)) else { return Type::Unknown };
        let shape = if association.is_collection() { Shape::Relation } else { Shape::Record };
        let is_direct = association.details.through.is_none() && association.r#type == "has_many";
        match association.scopes() {
            [] if is_direct => self.class(related).as_a(shape),
            scopes if scopes.iter().any(|body| rows_of(body) == Rows::Unsure) => {
                self.class(related).as_a(shape).guessed()
            }
            _ => Type::Of(shape, Owners::of(&[related])),
        }
    }

    /// What a scope gives. Nothing if none of the models has one of that name.
    pub(super) fn scoped(&self, owners: &Owners, name: &str) -> Option<Type> {
        let mut declared = owners.models.iter().flat_map(|model| self.inherited(*model));
        let owners = match declared.find_map(|own| own.scopes.get(name))? {
            Rows::Filtered => owners.clone(),
            Rows::Wider => owners.widened(),
            Rows::Unsure => owners.guessed(),
            Rows::Foreign => owners.no_surer_than(Ground::Doubtful),
        };
        Some(Type::Of(Shape::Relation, owners))
    }

    pub(super) fn has_column(&self, model: ModelIndex, name: &str) -> bool {
        let topmost = self.lineage(model).iter().find(|own| !self.model(**own).is_subclass_on_table());
        topmost.is_some_and(|own| self.declared[own.0].columns.contains(name))
    }

    /// Whether it has an association, or an attribute that is no column.
    pub(super) fn declares(&self, model: ModelIndex, name: &str) -> bool {
        self.inherited(model).any(|own| own.attributes.contains(name) || own.associations.contains_key(name))
    }

    pub(super) fn has(&self, model: ModelIndex, name: &str) -> bool {
        self.has_column(model, name) || self.declares(model, name)
    }

    /// Every class that a record of a model may have: those on its table.
    pub(super) fn kin(&self, model: ModelIndex) -> Vec<ModelIndex> {
        let own = self.model(model);
        let namesakes = table_name(own, &self.tables).map_or(&[][..], |name| self.on_table_named(name));
        namesakes.iter().copied().filter(|other| self.model(*other).shares_place_with(own)).collect_vec()
    }
}
