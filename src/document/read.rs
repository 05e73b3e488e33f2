//! Reads a stored document of any laranex producer.

use std::path::Path;

use serde_json::Value;

use super::{Document, FORMAT, Snapshot, canonical};
use crate::error::{Result, bail, error};
use crate::limits::{DOCUMENT_BYTES, MIB};

impl Snapshot {
    /// The valid document in a file.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let read = || {
            let unreadable = |cause| error!("cannot be read ({cause}); `laranex build` writes a document");
            let metadata = path.metadata().map_err(unreadable)?;
            if !metadata.is_file() {
                bail!("is not a file");
            }
            if metadata.len() > DOCUMENT_BYTES {
                bail!("is over the limit of {} MiB for a document; use --root instead", DOCUMENT_BYTES / MIB);
            }
            Self::parse(&std::fs::read_to_string(path).map_err(unreadable)?)
        };
        read().map_err(|problem| error!("{} {problem}", path.display()))
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let (document, revision) = rayon::join(
            || {
                let document: Document = serde_json::from_str(text).map_err(|cause| error!("{cause}"))?;
                document.validate().map(|()| document)
            },
            || revision_as_written(text),
        );
        // The format and version come first, so that a foreign file gets one plain message.
        let revision = revision?;
        let document = document.map_err(|cause| error!("is not a valid {FORMAT} document: {cause}; build it again"))?;
        Ok(Self { document, revision: revision.into() })
    }
}

/// The revision counts the properties that we do not know, so it is hashed from the JSON and not from our types.
fn revision_as_written(text: &str) -> Result<String> {
    let mut json: Value = serde_json::from_str(text).map_err(|cause| error!("is not JSON: {cause}; build it again"))?;
    if json["format"] != FORMAT {
        bail!("is not a {FORMAT} document; `laranex build` writes one");
    }
    let minor = json["version"].as_str().and_then(|version| version.strip_prefix("2."));
    if minor.is_none_or(|minor| minor.parse::<u32>().map(|number| number.to_string()).as_deref() != Ok(minor)) {
        bail!("has {FORMAT} version {}, and this laranex reads 2.x; build it again", json["version"]);
    }
    json.sort_all_objects();
    Ok(canonical::revision_of(&json))
}
