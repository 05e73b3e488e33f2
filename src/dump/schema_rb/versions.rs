//! Which migrations a `schema.rb` says have run.

use super::era;
use crate::text::{numeric, words};

fn plain_version(written: &str) -> Option<String> {
    let is_version = !written.is_empty() && written.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    is_version.then(|| written.replace('_', ""))
}

/// The one that `define` is given, which stands for all up to it.
pub(super) fn given(text: &str) -> Option<String> {
    let (_, after) = era::header(text)?.split_once("version")?;
    plain_version(words(after).next()?)
}

/// Those after `__END__`.
pub(super) fn listed(text: &str) -> Vec<String> {
    let lines = text.rsplit_once("\n__END__\n").into_iter().flat_map(|(_, data)| data.lines());
    lines.filter_map(|line| plain_version(line.trim())).collect()
}

/// The newest.
pub(in crate::dump) fn version(text: &str) -> Option<String> {
    given(text).into_iter().chain(listed(text)).max_by(|a, b| numeric(a).cmp(&numeric(b)))
}
