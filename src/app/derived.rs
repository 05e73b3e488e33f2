//! What is worth making only once from something that has not changed: one value of each type.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::store::lock;

#[derive(Default)]
pub(crate) struct Derived(Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Derived {
    pub(crate) fn get_or_make<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let known = lock(&self.0).get(&TypeId::of::<T>()).cloned();
        known.and_then(|made| made.downcast().ok()).unwrap_or_else(|| {
            let made = Arc::new(make());
            lock(&self.0).insert(TypeId::of::<T>(), made.clone());
            made
        })
    }

    pub(super) fn clear(&self) {
        lock(&self.0).clear();
    }
}
