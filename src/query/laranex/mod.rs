//! The six tools that every laranex server has. Their answers are fixed by the protocol, to the byte.

mod comparisons;
mod counts;
mod overview;
mod page;
mod relationships;
mod search;
mod table;

use super::{Answer, Arguments, Tool};
use crate::document::Snapshot;
use page::Pager;

pub(crate) fn call(snapshot: &Snapshot, tool: Tool, arguments: &Arguments) -> Result<Answer, String> {
    let (document, pager) = (&snapshot.document, Pager { snapshot, arguments });
    match tool {
        Tool::SchemaOverview => overview::answer(document, &pager),
        Tool::SchemaSearch => search::answer(document, arguments, &pager),
        Tool::SchemaGetTable => table::answer(document, arguments, &pager),
        Tool::SchemaGetModel => relationships::of_model(document, arguments, &pager),
        Tool::SchemaGetRelationships => relationships::of_table(document, arguments, &pager),
        Tool::SchemaCompare => comparisons::answer(document, arguments, &pager),
        other => Err(format!("{other} is not one of the laranex tools")),
    }
}
