//! The instance methods of a class and its ancestors, and which of them wins.

use rustc_hash::FxHashMap;

use crate::document::Source;
use crate::ruby::FullName;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
pub(super) enum Visibility {
    #[strum(serialize = "public")]
    Public,
    /// No request reaches such a method.
    #[strum(serialize = "private", serialize = "protected")]
    Restricted,
}

#[derive(Clone)]
pub(super) struct InstanceMethod {
    pub source: Source,
    pub visibility: Visibility,
}

#[derive(Default)]
pub(super) struct InstanceMethods {
    by_owner: FxHashMap<FullName, FxHashMap<String, InstanceMethod>>,
    /// The one that wins comes last.
    ancestors: Vec<FullName>,
}

impl InstanceMethods {
    /// A subclass, or a module that is prepended.
    pub(super) fn add_winning(&mut self, owner: &FullName) {
        self.ancestors.push(owner.clone());
    }

    pub(super) fn add_included(&mut self, module: &FullName, class: &FullName) {
        let position = self.ancestors.iter().position(|own| own == class).unwrap_or(0);
        self.ancestors.insert(position, module.clone());
    }

    pub(super) fn define(&mut self, owner: &FullName, name: &str, method: InstanceMethod) {
        self.by_owner.entry(owner.clone()).or_default().insert(name.into(), method);
    }

    pub(super) fn find(&self, name: &str) -> Option<&InstanceMethod> {
        self.ancestors.iter().rev().find_map(|owner| self.own(owner, name))
    }

    fn own(&self, owner: &FullName, name: &str) -> Option<&InstanceMethod> {
        self.by_owner.get(owner)?.get(name)
    }

    /// As the body of `owner` sees it.
    fn seen_from(&self, owner: &FullName, name: &str) -> Option<InstanceMethod> {
        self.own(owner, name).or_else(|| self.find(name)).cloned()
    }

    pub(super) fn set_visibility(&mut self, owner: &FullName, name: &str, visibility: Visibility) {
        if let Some(method) = self.seen_from(owner, name) {
            self.define(owner, name, InstanceMethod { visibility, ..method });
        }
    }

    /// The alias of a gem's method is put down to `source`, where it is made.
    pub(super) fn alias(&mut self, owner: &FullName, new: &str, old: &str, source: Source) {
        let method = self.seen_from(owner, old).unwrap_or(InstanceMethod { source, visibility: Visibility::Public });
        self.define(owner, new, method);
    }
}
