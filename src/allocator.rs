//! Parsing is mostly small allocations, which mimalloc makes about an eighth faster. Where the system lends it
//! huge pages, it also spares most page faults.

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Must come first in `main`.
#[allow(unsafe_code)]
pub(crate) fn install() {
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: there is no other thread yet, and tree-sitter has allocated nothing that it would free with these.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}
