//! Which gems and packs may be shown. Each struct is taken apart in full, so that a new field must be dealt with here.

use itertools::Itertools;

use super::Hiding;
use crate::packages::{Local, Need, Package, Packages};

impl Hiding {
    pub(crate) fn apply_to_packages(&self, packages: &mut Packages) {
        let Packages { all, problems, ruby: _, rails: _, bundler: _ } = packages;
        all.retain_mut(|package| {
            let Package {
                name,
                groups,
                local,
                needs,
                version: _,
                is_direct: _,
                requirement: _,
                origin: _,
                revision: _,
            } = package;
            needs.retain(|Need { name, requirement: _ }| self.may_show_spelt_anyhow(name));
            let of_local =
                local.iter().flat_map(|Local { folder, namespace, kind: _ }| namespace.iter().chain([folder]));
            self.may_show_spelt_anyhow(&groups.iter().chain(of_local).chain([&*name]).join(" "))
        });
        problems
            .retain(|problem| self.may_show_spelt_anyhow(&problem.message()) && self.may_show_place(&problem.source));
    }
}
