//! What the comparisons of all databases share.

use rustc_hash::FxHashMap;

use super::unread::Unread;
use super::users::Users;
use crate::document::{Both, Document, Model, TableId, group};

pub(super) struct Context<'a> {
    pub unread_in_target: &'a Unread<'a>,
    pub base_models: FxHashMap<&'a TableId, Vec<&'a Model>>,
    pub base_view_models: FxHashMap<&'a str, Vec<&'a Model>>,
    pub users: Users<'a>,
}

impl<'a> Context<'a> {
    pub(super) fn new(documents: Both<&'a Document>, unread_in_target: &'a Unread<'a>) -> Self {
        let on_views = documents.base.models.iter().filter_map(|model| Some((model.rails().view.as_deref()?, model)));
        Self {
            unread_in_target,
            base_models: documents.base.models_by_table(),
            base_view_models: group(on_views),
            users: Users::new(documents.target),
        }
    }
}
