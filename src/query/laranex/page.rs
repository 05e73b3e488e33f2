//! The envelope of the six tools: paging, the revision and the byte limit.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::document::{Model, Snapshot, compact};
use crate::query::{Answer, Arguments};

const RESPONSE_BYTES: usize = 65_536;
/// Kept free for `nextOffset` while a page fills.
const RESERVED_BYTES: usize = 128;
const DEFAULT_LIMIT: usize = 25;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Page<'a> {
    #[serde(flatten)]
    context: &'a Value,
    revision: &'a str,
    total: usize,
    offset: usize,
    limit: usize,
    items: Vec<Box<RawValue>>,
    next_offset: Option<usize>,
}

/// A model that would take half a page goes without what it does, which `rails_model` gives.
pub(super) fn fitting(model: &Model) -> Cow<'_, Model> {
    let mut fitting = Cow::Borrowed(model);
    if compact(model).len() > RESPONSE_BYTES / 2 {
        fitting.to_mut().extensions.rails.forget_behaviour();
    }
    fitting
}

pub(super) struct Pager<'a> {
    pub snapshot: &'a Snapshot,
    pub arguments: &'a Arguments<'a>,
}

impl Pager<'_> {
    /// `context` is an object, whose members come first.
    pub(super) fn page(&self, context: &Value, items: impl IntoIterator<Item: Serialize>) -> Result<Answer, String> {
        self.page_of(context, items, |item| item)
    }

    /// The same, where only the items on the page are described.
    pub(super) fn page_of<T, U: Serialize>(
        &self,
        context: &Value,
        items: impl IntoIterator<Item = T>,
        describe: impl Fn(T) -> U,
    ) -> Result<Answer, String> {
        let (limit, offset) = (self.arguments.limit(DEFAULT_LIMIT)?, self.arguments.offset()?);
        let revision = self.snapshot.revision();
        if self.arguments.get("revision").is_some_and(|given| given != revision) {
            return Err("Document revision differs; restart pagination without revision".into());
        }
        let items: Vec<T> = items.into_iter().collect();
        let total = items.len();
        let mut page = Page { context, revision, total, offset, limit, items: Vec::new(), next_offset: None };
        page.fill(items.into_iter().skip(offset).take(limit).map(describe))?;
        page.next_offset = Some(offset + page.items.len()).filter(|next| *next < total);
        let answer = Answer::of(&page);
        if answer.text.len() > RESPONSE_BYTES {
            return Err("Response metadata exceeds the response byte limit".into());
        }
        Ok(answer)
    }
}

impl Page<'_> {
    /// Takes items until one does not fit.
    fn fill(&mut self, items: impl Iterator<Item: Serialize>) -> Result<(), String> {
        let mut bytes = compact(self).len();
        for item in items {
            let json = compact(&item);
            let comma = usize::from(!self.items.is_empty());
            bytes += comma + json.len();
            if bytes <= RESPONSE_BYTES - RESERVED_BYTES {
                self.items.push(RawValue::from_string(json).map_err(|cause| cause.to_string())?);
            } else if self.items.is_empty() {
                return Err("One result exceeds the response byte limit".into());
            } else {
                break;
            }
        }
        Ok(())
    }
}
