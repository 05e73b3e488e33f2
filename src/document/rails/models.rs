//! What Rails adds to models and relationships.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::behaviour::{Attribute, Callback, Delegation, Scope, StateMachine, Validation};
use super::labels::{Labels, by_value};
use super::resets::{Reset, Resettable};
use crate::document::{Certainty, ModelId, Source, TableId};
use crate::text::words;

/// Why a model has neither a table nor a view.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unmapped {
    /// Its database's dump has nothing of that name.
    Missing,
    /// Its database has no dump.
    NoDump,
    /// Its table's name or database is decided at run time, or the table could not be read.
    Unknown,
}

sparse! {
    struct Model {
        aliases: Vec<Attribute>,
        /// Those of a model without a table, which the contract's relationships cannot hold.
        associations: Vec<Association>,
        attachments: Vec<Attribute>,
        callbacks: Vec<Callback>,
        /// Set when the model has no table.
        database: Option<String>,
        /// It has one, of its own or inherited.
        default_scope: bool,
        default_scopes: Vec<Scope>,
        delegations: Vec<Delegation>,
        encrypted: Vec<Attribute>,
        enums: Vec<ModelEnum>,
        /// The app's modules whose methods are its class methods.
        extends: Vec<String>,
        /// The attributes that Rails gives a value by itself: a secure token, or a `belongs_to` with a default.
        filled_in: Vec<String>,
        /// It uses a gem's module or macro that may give it more attributes or associations.
        foreign_macros: bool,
        /// The gem that defines the class.
        gem: Option<String>,
        /// Those that its parent on the table ignores, and it does not.
        heeded_columns: Vec<String>,
        ignored_columns: Vec<IgnoredColumn>,
        /// The app's modules and abstract classes whose methods it has.
        includes: Vec<String>,
        /// Set when the model shares its parent's table and is told apart by this column.
        inheritance_column: Option<String>,
        /// Those that a gem's macro reads or writes, so that the app's code need not name them.
        needed_columns: Vec<Attribute>,
        /// It has a `destroy` of its own.
        own_destroy: bool,
        /// The nearest superclass that is a model.
        parent: Option<ModelId>,
        read_only: bool,
        /// They apply to what it inherits from a parent on its table. Its own lists hold only what they leave.
        resets: Vec<Reset>,
        scopes: Vec<Scope>,
        skipped_callbacks: Vec<Callback>,
        state_machines: Vec<StateMachine>,
        /// What its inheritance column holds, when that is not the class's name.
        sti_name: Option<String>,
        stored: Vec<Attribute>,
        /// Set when the model has no table.
        table_name: Option<String>,
        uniqueness: Vec<Uniqueness>,
        /// It mixes in a module that is only known at run time, which may make it abstract or name its table.
        unknown_module: bool,
        /// It has an attribute whose name is only known at run time.
        unknown_names: bool,
        unmapped: Option<Unmapped>,
        validations: Vec<Validation>,
        view: Option<String>,
        /// Those that it declares with `attribute` or an accessor, and that need no column.
        virtual_attributes: Vec<String>,
    }

    struct ModelEnum {
        column: String,
        /// Empty when they are only known at run time.
        labels: Labels,
        /// `scopes: false`.
        no_scopes: bool,
        prefix: Option<String>,
        source: Option<Source>,
        suffix: Option<String>,
        /// The model declares the attribute itself, so that it needs no column, or has a type of its own.
        r#virtual: bool,
    }

    struct IgnoredColumn {
        name: String,
        /// Written in a base class or a concern, for many tables.
        shared: bool,
        source: Option<Source>,
    }

    struct Uniqueness {
        /// Blank values may repeat.
        allow_blank: bool,
        case_insensitive: bool,
        /// The attribute's columns, then the scope's.
        columns: Vec<String>,
        conditional: bool,
        source: Option<Source>,
    }

    struct Association {
        details: Relationship,
        name: String,
        related_model: Option<ModelId>,
        related_table: Option<TableId>,
        source: Option<Source>,
        r#type: String,
    }

    struct Relationship {
        /// Declared under a condition that is decided at run time.
        conditional: bool,
        counter_cache: Option<String>,
        dependent: Option<String>,
        /// With `primary_key`, the columns that it names when `keys` is null.
        foreign_key: Vec<String>,
        /// The macro of Rails or a gem that declares it.
        r#macro: Option<String>,
        /// What it names and the dump does not have.
        missing: Vec<Missing>,
        optional: Option<bool>,
        primary_key: Vec<String>,
        /// With `through`, the association that leads on from there.
        source: Option<String>,
        /// The association that it goes through.
        through: Option<String>,
        touch: Option<String>,
        /// The classes of a `delegated_type`.
        types: Vec<ModelId>,
        /// Options that Rails does not have. A gem may give them a meaning, and so other keys.
        unknown_options: Vec<String>,
    }

    struct Missing {
        /// Null when the table itself is missing.
        column: Option<String>,
        table: String,
    }
}

impl Model {
    /// Leaves out what `laranex model` adds to `laranex schema`, which can be most of a model's bytes.
    pub(crate) fn forget_behaviour(&mut self) {
        for attributes in [&mut self.aliases, &mut self.attachments, &mut self.encrypted, &mut self.stored] {
            attributes.clear();
        }
        for names in [&mut self.extends, &mut self.filled_in, &mut self.includes, &mut self.virtual_attributes] {
            names.clear();
        }
        self.callbacks.clear();
        self.needed_columns.clear();
        self.default_scopes.clear();
        self.delegations.clear();
        self.resets.clear();
        self.scopes.clear();
        self.skipped_callbacks.clear();
        self.state_machines.clear();
        self.validations.clear();
    }
}

impl Resettable for Uniqueness {
    fn chain(&self) -> &str {
        Reset::VALIDATIONS
    }

    fn make_conditional(&mut self) {
        self.conditional = true;
    }
}

impl ModelEnum {
    pub(crate) fn has_affix(&self) -> bool {
        self.prefix.is_some() || self.suffix.is_some()
    }

    /// The name of each label's scope, and of its predicate without the `?`.
    pub(crate) fn methods(&self) -> impl Iterator<Item = String> {
        let method = |label: &str| {
            self.prefix.as_deref().into_iter().chain(words(label)).chain(self.suffix.as_deref()).join("_")
        };
        by_value(&self.labels).into_iter().map(move |(label, _)| method(label))
    }
}

impl Relationship {
    /// How sure it is that the association joins on the columns that Rails' own rules give it.
    pub(crate) fn key_certainty(&self) -> Certainty {
        Certainty::certain_if(self.unknown_options.is_empty())
    }
}
