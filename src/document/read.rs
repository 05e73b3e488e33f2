//! Reads a stored document of any laranex producer.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::{Document, FORMAT, Snapshot, revision};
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
        let typed = || {
            let document: Document = serde_json::from_str(text).map_err(|cause| error!("{cause}"))?;
            document.validate().map(|()| document)
        };
        let as_written = || {
            let not_json = |cause| error!("is not JSON: {cause}; build it again");
            let revision = revision::of_json(text).map_err(not_json)?;
            match serde_json::from_str::<Header>(text) {
                Err(cause) if !cause.is_data() => Err(not_json(cause)),
                header => header.unwrap_or_default().check().map(|()| revision),
            }
        };
        let (document, revision) = rayon::join(typed, as_written);
        // The format and version come first, so that a foreign file gets one plain message.
        let revision = revision?;
        let document = document.map_err(|cause| error!("is not a valid {FORMAT} document: {cause}; build it again"))?;
        Ok(Self { document, revision: revision.into() })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    format: Value,
    version: Value,
}

impl Header {
    fn check(self) -> Result<()> {
        if self.format != FORMAT {
            bail!("is not a {FORMAT} document; `laranex build` writes one");
        }
        let minor = self.version.as_str().and_then(|version| version.strip_prefix("2."));
        if minor.is_none_or(|minor| minor.parse::<u32>().map(|number| number.to_string()).as_deref() != Ok(minor)) {
            bail!("has {FORMAT} version {}, and this laranex reads 2.x; build it again", self.version);
        }
        Ok(())
    }
}
