//! The queries, validations and assignments that name what their model does not have.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::app_code::Code;
use super::definitions::Definitions;
use super::mention::{ANY_NAME, Claim, Defined, Interest, Mention, Owner, Role, without_sign};
use super::models::Models;
use super::signs::Signs;
use super::sources::File;
use super::types::{Ground, ModelIndex};
use crate::document::{Certainty, Model, Source, TableRef, rails};
use crate::ruby::Inflector;
use crate::text::words;

/// The methods that every record has, or every one of the gem acts_as_paranoid.
const OF_EVERY_RECORD: [&str; 9] = [
    "id",
    "id_value",
    "attributes",
    "record_timestamps",
    "validation_context",
    "destroyed_by_association",
    "strict_loading",
    "paranoid_value",
    "base",
];

/// What a query may name although no dump lists it: the primary key by Rails' name, and the databases' own columns.
const OF_EVERY_TABLE: [&str; 8] = ["id", "id_value", "rowid", "oid", "ctid", "tableoid", "xmin", "xmax"];

/// What gems' macros put before and after a name that they are given, as in `remove_avatar` and `tag_list`.
const AROUND_ARGUMENT: [(&str, &str); 8] = [
    ("", "_attributes"),
    ("", "_cache"),
    ("", "_challenge"),
    ("", "_confirmation"),
    ("", "_currency"),
    ("", "_list"),
    ("remote_", "_url"),
    ("remove_", ""),
];

pub(crate) struct UnknownName<'a> {
    pub model: &'a Model,
    pub name: String,
    pub claim: Claim,
    pub certainty: Certainty,
    pub at: Source,
}

/// A model's table, and all that a record of it may be an instance of.
struct Family<'a> {
    models: &'a Models<'a>,
    definitions: &'a Definitions<'a>,
    inflector: &'a Inflector,
    table: &'a TableRef<'a>,
    classes: FxHashSet<ModelIndex>,
}

impl<'a> Code<'a> {
    pub(crate) fn unknown_names(&self) -> Vec<UnknownName<'a>> {
        let read = self.read();
        let (models, inflector) = (&read.known.models, &read.inflector);
        let (of_models, signs) = (read.paths_of_models(), Signs::new());
        let may_matter = |file: &File| {
            of_models.contains(&*file.path) || file.path.contains("/models/") || signs.are_in(&file.source.text)
        };
        let files = read.each_file(|file| may_matter(file).then(|| (file, read.mentions(file, &[], Interest::Claims))));
        let definitions = Definitions::among(files.iter().flat_map(|(_, mentions)| mentions));
        let lacks = |model: ModelIndex, mention: &Mention| {
            // Nearly every claim is of a column that is there.
            let is_of_association = matches!(mention.role, Role::Claims { claim: Claim::Association, .. });
            let table =
                models.table_of(model).filter(|table| is_of_association || table.column(&mention.name).is_none())?;
            let classes = models.kin(model).into_iter().flat_map(|own| models.lineage(own)).copied().collect();
            Family { models, definitions: &definitions, inflector, table, classes }.lacks(mention)
        };
        let mut unknown = Vec::new();
        for (file, mentions) in files.iter().filter(|(file, _)| file.source.is_understood()) {
            for mention in mentions {
                let (Role::Claims { claim, .. }, Owner::Models(owners)) = (mention.role, &mention.owner) else {
                    continue;
                };
                // A concern's code may be for only some of its models, so all must lack the name.
                let of_each = owners.models.iter().map(|model| lacks(*model, mention));
                let certainties: Option<Vec<Certainty>> = (!owners.is_guessed()).then(|| of_each.collect()).flatten();
                let of_model = Certainty::certain_if(owners.ground == Ground::Traced);
                let is_given = || claim.is_of_column() && is_given_in_sql(&mention.name, &file.source.text, models);
                unknown.extend(certainties.into_iter().flatten().max().filter(|_| !is_given()).map(|certainty| {
                    UnknownName {
                        model: models.model(owners.models[0]),
                        name: mention.name.to_string(),
                        claim,
                        certainty: certainty.and(of_model),
                        at: Source::new(&*file.path, mention.line),
                    }
                }));
            }
        }
        unknown
    }
}

/// Whether a file's SQL makes the name, as in `sum(price) AS total` or `JOIN users author`. PostgreSQL knows `count`.
fn is_given_in_sql(name: &str, text: &str, models: &Models) -> bool {
    let gives = |(before, after): (&str, &str)| {
        let is_before_table = before.eq_ignore_ascii_case("join") || before.eq_ignore_ascii_case("from");
        after.eq_ignore_ascii_case("as") || (is_before_table && models.is_table(after))
    };
    name == "count" || words(text).tuple_windows().any(|(first, second, word)| word == name && gives((first, second)))
}

impl Family<'_> {
    fn any(&self, holds: impl Fn(&rails::Model) -> bool) -> bool {
        self.classes.iter().any(|model| holds(self.models.model(*model).rails()))
    }

    fn declares(&self, name: &str) -> bool {
        self.classes.iter().any(|model| self.models.declares(*model, name))
    }

    fn has_association(&self, name: &str) -> bool {
        self.classes.iter().any(|model| self.models.association(*model, name).is_some())
            || self.may_define(name, Defined::Association)
    }

    fn may_define(&self, name: &str, defined: Defined) -> bool {
        self.definitions.may_be_anywhere(name, defined) || self.definitions.are_in(&self.classes, name, defined)
    }

    fn defines_unknown(&self, defined: Defined) -> bool {
        self.definitions.are_in(&self.classes, ANY_NAME, defined)
    }

    fn may_have_any_method(&self) -> bool {
        let kinds = [Defined::Reader, Defined::Writer, Defined::Alias, Defined::Association];
        self.any(|own| own.foreign_macros) || kinds.into_iter().any(|kind| self.defines_unknown(kind))
    }

    /// The code asks whether it exists, or gives the name to a macro that may do anything with it.
    fn perhaps_has(&self, name: &str) -> bool {
        self.definitions.may_be_anywhere(name, Defined::Perhaps)
            || (self.may_have_any_method() && self.definitions.are_in(&self.classes, name, Defined::Perhaps))
    }

    /// How sure it is that the model lacks a name, unless that is a column. Nothing if it has it, or may well have.
    fn lacks(&self, mention: &Mention) -> Option<Certainty> {
        let (Role::Claims { claim, by }, name) = (mention.role, &*mention.name) else { return None };
        let is_overridden = self.definitions.are_in(&self.classes, without_sign(by), Defined::Reader);
        if name.is_empty() || is_overridden || self.perhaps_has(name) || self.any(|own| own.gem.is_some()) {
            return None;
        }
        let certainty = match claim {
            Claim::Condition => self.lacks_column(name)?,
            Claim::Selection => self.lacks_column(name).filter(|_| !self.declares(name))?,
            Claim::Ordering => self.lacks_column(name)?.and(Certainty::Likely),
            Claim::Association => self.lacks_association(name)?,
            Claim::Assignment => self.lacks_method(name, Defined::Writer)?,
            Claim::Validation => self.lacks_method(name, Defined::Reader)?,
        };
        let is_open = self.any(|own| own.unknown_module || own.unknown_names);
        if is_open { claim.is_of_column().then_some(Certainty::Likely) } else { Some(certainty) }
    }

    fn lacks_column(&self, name: &str) -> Option<Certainty> {
        // A key may be a joined table's name, with its hash in a variable. MySQL and SQLite take a name in any case.
        let is_known = OF_EVERY_TABLE.contains(&name)
            || self.models.is_table(name)
            || self.has_association(name)
            || self.any(|own| own.aliases.iter().any(|alias| alias.name == name))
            || self.may_define(name, Defined::Alias)
            || self.table.columns.iter().any(|column| column.name.eq_ignore_ascii_case(name))
            || self.classes.iter().any(|model| self.models.has_unsure_rows(*model));
        (!is_known).then(|| {
            Certainty::certain_if(!self.defines_unknown(Defined::Alias) && !self.defines_unknown(Defined::Association))
        })
    }

    fn lacks_association(&self, name: &str) -> Option<Certainty> {
        // The join table of a `has_and_belongs_to_many` is an association that Rails does not list.
        let is_known =
            self.has_association(name) || (self.models.is_table(name) && self.models.on_table_named(name).is_empty());
        let may_have_more = self.any(|own| own.foreign_macros) || self.defines_unknown(Defined::Association);
        (!is_known && !may_have_more).then_some(Certainty::Certain)
    }

    fn lacks_method(&self, name: &str, defined: Defined) -> Option<Certainty> {
        let has = |name: &str| {
            self.table.column(name).is_some()
                || self.declares(name)
                || [defined, Defined::Alias, Defined::Association].iter().any(|kind| self.may_define(name, *kind))
        };
        let mut arguments =
            AROUND_ARGUMENT.iter().filter_map(|(before, after)| name.strip_prefix(before)?.strip_suffix(after));
        let is_delegated = |own: &rails::Model| {
            let mut methods =
                own.delegations.iter().flat_map(|call| call.methods.iter().map(|method| call.own_name(method)));
            methods.any(|method| without_sign(&method) == name)
        };
        let is_known = has(name)
            || OF_EVERY_RECORD.contains(&name)
            || arguments.any(|argument| has(argument) || has(&self.inflector.pluralize(argument)))
            // Which `has_many` that is depends on the app's inflections.
            || name.ends_with("_ids")
            || self.any(is_delegated);
        (!is_known && !self.may_have_any_method()).then_some(Certainty::Certain)
    }
}
