//! Models and their associations, from the Ruby source by Rails' own rules.
//!
//! The files are parsed in parallel. The `reader` then evaluates the initializers and each model's class body, as far
//! as that needs no running app. Over the plain classes that this leaves, `places` finds tables, `reflection` resolves
//! associations, and `assemble` writes both into the document.

mod assemble;
mod association;
mod behaviour;
mod class;
mod gap;
mod gems;
mod loader;
mod places;
mod reader;
mod reflection;
mod sources;

use crate::app::App;
use crate::document::Document;
use crate::error::Result;
pub(crate) use sources::{Sources, gather};

/// Adds the models, their relationships and what could not be read of them to the document of the app's dumps.
///
/// Evaluation is the work of one thread and needs no table until its end, so the dumps are read beside it.
pub(crate) fn read(
    app: &App,
    sources: &Sources,
    read_dumps: impl FnOnce() -> Result<Document> + Send,
) -> Result<Document> {
    let loader = loader::Loader::new(app, &sources.layout);
    crate::ruby::with_stack(|| {
        let mut dumps = None;
        let reading = rayon::in_place_scope(|scope| {
            scope.spawn(|_| dumps = Some(read_dumps()));
            reader::Reading::of_files(app, &loader, sources)
        });
        let mut document = dumps.expect("the scope waits for what it spawned")?;
        let classes = reading.finish(&document);
        assemble::fill(app, &classes, !sources.models.is_empty(), &mut document);
        Ok(document)
    })
}
