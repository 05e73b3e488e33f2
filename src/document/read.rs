//! Reads a stored document of any laranex producer.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::root::FORMAT;
use super::{Document, Snapshot, revision};
use crate::error::{Result, bail, error};
use crate::limits::{DOCUMENT_BYTES, MIB};

impl Snapshot {
    /// The valid document in a file.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        read_text(path).and_then(|text| Self::parse(&text)).map_err(|problem| error!("{} {problem}", path.display()))
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let (document, revision) = rayon::join(|| valid_document(text), || checked_revision(text));
        // The format and version come first, so that a foreign file gets one plain message.
        let revision = revision?;
        let document = document.map_err(|cause| error!("is not a valid {FORMAT} document: {cause}; build it again"))?;
        Ok(Self::with_revision(document, revision))
    }
}

fn read_text(path: &Path) -> Result<String> {
    let unreadable = |cause| error!("cannot be read ({cause}); `laranex build` writes a document");
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        bail!("is not a file");
    }
    if metadata.len() > DOCUMENT_BYTES {
        bail!("is over the limit of {} MiB for a document; use --root instead", DOCUMENT_BYTES / MIB);
    }
    std::fs::read_to_string(path).map_err(unreadable)
}

fn valid_document(text: &str) -> Result<Document> {
    let document: Document = serde_json::from_str(text).map_err(|cause| error!("{cause}"))?;
    document.validate()?;
    Ok(document)
}

/// The revision of JSON that has our format and a version that we read.
fn checked_revision(text: &str) -> Result<String> {
    let not_json = |cause| error!("is not JSON: {cause}; build it again");
    let revision = revision::of_json(text).map_err(not_json)?;
    let header = match serde_json::from_str::<Header>(text) {
        Ok(header) => header,
        Err(cause) if cause.is_data() => Header::default(),
        Err(cause) => return Err(not_json(cause)),
    };
    if header.format != FORMAT {
        bail!("is not a {FORMAT} document; `laranex build` writes one");
    }
    if !header.version.as_str().is_some_and(is_readable_version) {
        bail!("has {FORMAT} version {}, and this laranex reads 2.x; build it again", header.version);
    }
    Ok(revision)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    format: Value,
    version: Value,
}

/// `2.` and then a number with no sign and no leading zero.
fn is_readable_version(version: &str) -> bool {
    version.strip_prefix("2.").is_some_and(|minor| minor.parse::<u32>().is_ok_and(|number| number.to_string() == minor))
}
