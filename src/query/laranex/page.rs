//! The envelope of the six tools: paging, the revision and the byte limit.

use serde::Serialize;
use serde_json::Value;

use crate::document::{Snapshot, compact};
use crate::query::{Answer, Arguments};

const RESPONSE_BYTES: usize = 65_536;
/// Kept free for `nextOffset` while a page fills.
const RESERVED_BYTES: usize = 128;

pub(super) struct Pager<'a> {
    pub snapshot: &'a Snapshot,
    pub arguments: &'a Arguments<'a>,
}

impl Pager<'_> {
    pub(super) fn page<T: Serialize>(&self, context: &Value, items: impl Iterator<Item = T>) -> Result<Answer, String> {
        self.page_of(context, items, |item| item)
    }

    /// `context` is an object with at least one field. Only the items on the page are described.
    pub(super) fn page_of<T, U: Serialize>(
        &self,
        context: &Value,
        items: impl Iterator<Item = T>,
        describe: impl Fn(T) -> U,
    ) -> Result<Answer, String> {
        let (limit, offset, revision) = (self.arguments.limit(25)?, self.arguments.offset()?, self.snapshot.revision());
        if self.arguments.get("revision").is_some_and(|given| given != revision) {
            return Err("Document revision differs; restart pagination without revision".into());
        }
        let items: Vec<T> = items.collect();
        let (total, mut text) = (items.len(), compact(context));
        text.pop();
        text += &format!(r#","revision":"{revision}","total":{total},"offset":{offset},"limit":{limit},"items":["#);
        let mut end = offset;
        for item in items.into_iter().skip(offset).take(limit) {
            let (item, comma) = (compact(&describe(item)), if end > offset { "," } else { "" });
            if text.len() + comma.len() + item.len() + r#"],"nextOffset":null}"#.len() > RESPONSE_BYTES - RESERVED_BYTES
            {
                if end == offset {
                    return Err("One result exceeds the response byte limit".into());
                }
                break;
            }
            text.extend([comma, &item]);
            end += 1;
        }
        text += &format!(r#"],"nextOffset":{}}}"#, compact(&(end < total).then_some(end)));
        if text.len() > RESPONSE_BYTES {
            return Err("Response metadata exceeds the response byte limit".into());
        }
        Ok(Answer { text, is_error: false })
    }
}
