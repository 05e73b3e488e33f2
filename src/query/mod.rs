//! Every tool, as a function from its arguments and from documents, or the app's files, to an answer.

/// Declares the structs of an answer. The fields after a `?` are written only when they are set.
macro_rules! answers {
    ($($(#[$meta:meta])* struct $name:ident {
        $($field:ident: $type:ty,)*
        $(? $($optional:ident: $optional_type:ty,)+)?
    })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
        pub(crate) struct $name {
            $(pub $field: $type,)*
            $($(#[serde(skip_serializing_if = "crate::document::is_default")] pub $optional: $optional_type,)+)?
        }
    )+};
}

mod answer;
mod arguments;
mod bounds;
pub(crate) mod changes;
mod choices;
pub(crate) mod connections;
pub(crate) mod diagnostics;
mod dump_warning;
pub(crate) mod impact;
mod join_condition;
pub(crate) mod join_path;
pub(crate) mod laranex;
pub(crate) mod lookup;
pub(crate) mod packages;
mod parameter;
pub(crate) mod rails_schema;
pub(crate) mod routes;
pub(crate) mod status;
mod table_filter;
mod tools;

pub(crate) use answer::{Answer, Failure, Warning};
pub(crate) use arguments::Arguments;
pub(crate) use table_filter::TableFilter;
pub(crate) use tools::{Tool, offered};
