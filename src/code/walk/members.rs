//! What a class's instance variables hold, and what its methods give.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::types::{ModelIndex, Type};

/// Those of one file.
#[derive(Default, Clone)]
pub(in crate::code) struct Members {
    pub(super) variables: FxHashMap<Box<str>, Type>,
    pub(super) methods: FxHashMap<Box<str>, Type>,
    pub(super) class_methods: FxHashMap<Box<str>, Type>,
    /// The methods that give the variable of their name.
    pub(super) readers: FxHashSet<Box<str>>,
    /// The superclasses and modules that it names, each as the full names that it may have, the likeliest first.
    pub ancestors: Vec<Vec<String>>,
}

/// The members of the app's other files.
pub(in crate::code) trait Elsewhere {
    /// Those of the file that is named after a class or a module.
    fn members_of(&self, constant: &str) -> Option<&Members>;

    /// Those of the files of a model, its concerns and its superclasses that may define a method, the nearest first.
    fn definers(&self, model: ModelIndex, method: &str) -> Vec<&Members>;

    /// Whether the file that is named after a class passes on the methods that it lacks, and does not name this one.
    fn forwards(&self, constant: &str, method: &str) -> bool;
}

/// It may also hold what it was given elsewhere in the file.
pub(super) fn add_to(members: &mut FxHashMap<Box<str>, Type>, name: &str, value: Type) {
    match members.get_mut(name) {
        Some(held) => *held = std::mem::take(held).either(value),
        None => _ = members.insert(name.into(), value),
    }
}

/// No real class has more superclasses and modules above it.
const MOST_ANCESTORS: usize = 30;

impl Members {
    /// Nothing if the file does not define the method.
    pub(super) fn result(&self, method: &str) -> Option<Type> {
        let of_reader =
            || self.readers.contains(method).then(|| self.variables.get(method).cloned().unwrap_or_default());
        self.methods.get(method).cloned().or_else(of_reader)
    }

    /// Those of its superclasses and modules, and of theirs, the nearest first.
    pub(in crate::code) fn inherited<'e>(&self, elsewhere: &'e dyn Elsewhere) -> Vec<&'e Self> {
        let of = |names: &Vec<String>| names.iter().find_map(|name| elsewhere.members_of(name));
        let mut found: Vec<&Self> = self.ancestors.iter().filter_map(of).collect();
        let mut next = 0;
        while next < found.len() && found.len() < MOST_ANCESTORS {
            let further: Vec<&Self> = found[next].ancestors.iter().filter_map(of).collect();
            found.extend(further);
            next += 1;
        }
        found
    }
}
