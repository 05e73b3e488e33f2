//! The library's interface: the MCP tools, without the protocol.

use std::path::Path;

use serde_json::{Map, Value};

use crate::build::{Comparisons, Extent, Session};
use crate::error::{Error, error};
use crate::live::Level;

/// An app or a stored document, which answers as `laranex mcp` does: freshly, and within `.laranex.yml`. It never
/// connects to a database.
pub struct Schema(Session);

impl Schema {
    /// Reads the Rails app in a folder. Its files are read when an answer needs them.
    ///
    /// # Errors
    /// If there is no such folder.
    pub fn of_app(root: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(Session::of_app(&crate::app::find_root(Some(root.as_ref()))?, Comparisons::default(), |_| {})))
    }

    /// Reads a laranex-schema 2.x document.
    ///
    /// # Errors
    /// If the file is missing, too large, or not a valid document.
    pub fn of_document(path: impl AsRef<Path>) -> Result<Self, Error> {
        Session::of_document(path.as_ref(), Comparisons::default(), |_| {}).map(Self)
    }

    /// Calls an MCP tool with an object of arguments, and gives its JSON.
    ///
    /// # Errors
    /// With the tool's own error, or if it is not on offer.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<String, Error> {
        let answer =
            crate::mcp::call(&mut self.0, Level::Off, tool, arguments.as_object().unwrap_or(&Map::new()), &|_| {});
        let answer = answer.ok_or_else(|| error!("Unknown tool: {tool}"))?;
        if answer.is_error { Err(Error(answer.text)) } else { Ok(answer.text) }
    }

    /// The whole laranex-schema document as compact JSON, less what the settings hide.
    ///
    /// # Errors
    /// If the app has no dump, or a dump or the settings cannot be read.
    pub fn document(&mut self) -> Result<String, Error> {
        self.0.refresh()?;
        Ok(crate::document::compact(&self.0.document(Extent::Everything)?.document))
    }
}
