//! What `resources` and `resource` make of a name and their own options.

use super::options::{Drawn, Options};
use crate::routes::problem::Part;
use crate::ruby::Inflector;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    /// `resource`.
    Singular,
    /// `resources`.
    Plural,
}

pub(super) struct Resource {
    pub number: Number,
    pub path: String,
    pub controller: String,
    pub parameter: String,
    pub member_name: String,
    pub collection_name: String,
}

impl Resource {
    pub(super) fn new(number: Number, name: &str, options: &mut Options, inflector: &Inflector) -> Drawn<Self> {
        let called = options.take_text("as", Part::Option)?.unwrap_or_else(|| name.into());
        let (member_name, collection_name, controller) = match number {
            Number::Singular => (called.clone(), called, inflector.pluralize(name)),
            Number::Plural => {
                let singular = inflector.singularize(&called);
                let collection = if singular == called { format!("{called}_index") } else { called };
                (singular, collection, name.into())
            }
        };
        Ok(Self {
            number,
            path: options.take_text("path", Part::Path)?.unwrap_or_else(|| name.into()),
            controller: options.take_text("controller", Part::Controller)?.unwrap_or(controller),
            parameter: options.take_text("param", Part::Path)?.unwrap_or_else(|| "id".into()),
            member_name,
            collection_name,
        })
    }

    pub(super) fn member_path(&self) -> String {
        self.path_with(&self.parameter)
    }

    pub(super) fn nested_parameter(&self) -> String {
        format!("{}_{}", self.member_name, self.parameter)
    }

    pub(super) fn nested_path(&self) -> String {
        self.path_with(&self.nested_parameter())
    }

    fn path_with(&self, parameter: &str) -> String {
        match self.number {
            Number::Singular => self.path.clone(),
            Number::Plural => format!("{}/:{parameter}", self.path),
        }
    }
}

/// `only:` and `except:`.
#[derive(Clone, Default)]
pub(super) struct Selection {
    pub only: Option<Vec<String>>,
    pub except: Option<Vec<String>>,
}

impl Selection {
    pub(super) fn take(options: &mut Options) -> Drawn<Self> {
        Ok(Self { only: options.take_words("only")?, except: options.take_words("except")? })
    }

    pub(super) fn is_given(&self) -> bool {
        self.only.is_some() || self.except.is_some()
    }
}
