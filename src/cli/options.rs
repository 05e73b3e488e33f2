//! The options that several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use crate::app::{Files, find_root};
use crate::build::{Comparisons, Extent, Overrides, Place, Searched, Session, Warn};
use crate::diff::Diff;
use crate::document::{Request, Snapshot};
use crate::error::Result;
use crate::hide::Hiding;
use crate::render::{diff_markdown, diff_text};

#[derive(Args)]
pub(super) struct Root {
    /// The app's folder [default: the nearest Rails app above or below the current folder]
    #[arg(long, value_name = "APP")]
    root: Option<PathBuf>,
    /// Read the schema from the migrations, for an app that keeps no dump
    #[arg(long)]
    from_migrations: bool,
}

impl Root {
    pub(super) fn find(&self) -> Result<PathBuf> {
        find_root(self.root.as_deref())
    }

    pub(super) fn overrides(&self) -> Overrides {
        Overrides { from_migrations: self.from_migrations }
    }

    /// Reads something from the app's files, as the MCP tools see them.
    pub(super) fn with_files<T>(&self, read: impl FnOnce(&Files, Option<&Hiding>) -> Result<T>) -> Result<T> {
        let session = Session::of_app(&self.find()?, Comparisons::default(), super::output::warning);
        super::output::keep(session.with(self.overrides())).with_files(read)
    }
}

/// An app, or a document that was built from one.
#[derive(Args)]
pub(super) struct Input {
    #[command(flatten)]
    pub root: Root,
    /// Read this laranex document instead of an app
    #[arg(long, value_name = "FILE", conflicts_with_all = ["root", "from_migrations"])]
    pub snapshot: Option<PathBuf>,
}

impl Input {
    pub(super) fn session(&self, comparisons: Comparisons, warn: Warn) -> Result<Session> {
        match &self.snapshot {
            Some(path) => Session::of_document(path, comparisons, warn),
            None => Ok(Session::of_app(&self.root.find()?, comparisons, warn).with(self.root.overrides())),
        }
    }

    /// The document as the MCP tools see it.
    pub(super) fn document(&self, extent: Extent) -> Result<&'static Snapshot> {
        let session = super::output::keep(self.session(Comparisons::default(), super::output::warning)?);
        let snapshot: &Arc<Snapshot> = super::output::keep(session.document(extent)?);
        Ok(snapshot)
    }

    /// The same with the app's code.
    pub(super) fn searched(&self) -> Result<&'static Searched> {
        let session =
            super::output::keep(self.session(Comparisons::default(), super::output::warning)?.for_one_answer());
        Ok(super::output::keep(session.searched()?))
    }
}

#[derive(Args)]
pub(super) struct Compare {
    /// Store a comparison of two databases or DATABASE:SCHEMA scopes; the target may be * or DATABASE:*
    #[arg(long, value_name = "BASELINE=TARGET")]
    compare: Vec<Request>,
    /// How many differences each comparison lists
    #[arg(long, value_name = "N", default_value_t = 500)]
    compare_limit: usize,
}

impl From<Compare> for Comparisons {
    fn from(options: Compare) -> Self {
        Self { requests: options.compare, limit: options.compare_limit }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum DiffFormat {
    #[default]
    Text,
    Markdown,
    Json,
}

impl DiffFormat {
    pub(super) fn print(self, diff: &Diff) -> Result<()> {
        match self {
            Self::Text => super::output::styled(&diff_text::render(diff, super::output::width())),
            Self::Markdown => super::output::raw(diff_markdown::render(diff).as_bytes()),
            Self::Json => super::output::json(diff),
        }
    }
}

/// One of the app's live databases.
#[derive(Args)]
pub(super) struct LiveDatabase {
    /// Its name in database.yml [default: the primary one]
    pub database: Option<String>,
    /// The variable that holds its URL [default: database.yml's development entry]
    #[arg(long, value_name = "NAME")]
    pub url_env: Option<String>,
}

impl LiveDatabase {
    pub(super) fn locate(&self, root: &Path, files: &Files) -> Result<Place> {
        crate::live::check_that_there_are_drivers()?;
        crate::build::locate(root, files, self.database.as_deref(), self.url_env.as_deref())
    }
}

pub(super) fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse::<T>())
}
