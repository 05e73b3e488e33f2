//! A document as it may be shown, with what it takes to search its app's code.

use std::sync::Arc;

use crate::app::Files;
use crate::code::{Code, Screen};
use crate::document::{Document, Snapshot};
use crate::hide::Hiding;

pub(crate) struct Searchable {
    pub snapshot: Arc<Snapshot>,
    pub(super) hidden: Option<Arc<Hidden>>,
    /// Nothing beside a stored document.
    pub(super) files: Option<Arc<Files>>,
}

type CodeIfAny<'a> = Option<Code<'a>>;

self_cell::self_cell! {
    /// With all that searches have learnt of its code, for the next search.
    pub(crate) struct Searched {
        owner: Searchable,
        #[not_covariant]
        dependent: CodeIfAny,
    }
}

impl Searched {
    pub(super) fn of(searchable: Searchable) -> Self {
        Self::new(searchable, Searchable::code)
    }

    /// Gives `search` the document, and the code unless the document is a stored one.
    pub(crate) fn with<T>(&self, search: impl FnOnce(&Document, Option<&Code>) -> T) -> T {
        self.with_dependent(|searchable, code| search(&searchable.snapshot.document, code.as_ref()))
    }
}

/// What the settings hide, and the document that still has it.
pub(super) struct Hidden {
    pub hiding: Hiding,
    pub whole: Document,
}

impl Hidden {
    pub(super) fn take_out_of(document: &mut Document, hiding: Hiding) -> Arc<Self> {
        let whole = document.clone();
        hiding.apply(document);
        Arc::new(Self { hiding, whole })
    }
}

impl Searchable {
    pub(crate) fn code(&self) -> Option<Code<'_>> {
        let files = self.files.as_deref()?;
        Some(match self.hidden.as_deref() {
            Some(hidden) => Code::new(files, &hidden.whole).behind(hidden),
            None => Code::new(files, &self.snapshot.document),
        })
    }
}

impl Screen for Hidden {
    fn shows_path(&self, path: &str) -> bool {
        self.hiding.may_show_path(path)
    }

    /// A file's name may be what tells whose column a line names.
    fn shows_line(&self, path: &str, line: &str) -> bool {
        self.hiding.may_show(&format!("{} {line}", crate::text::file_name(path)))
    }
}
