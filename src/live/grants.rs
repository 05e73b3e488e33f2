//! The grants: which of an app's databases an agent may use, and how far. They are kept outside every app.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use super::level::Level;
use crate::error::{Result, bail, error};

const FILE: &str = "laranex/grants.toml";
const KEY: &str = "grant";

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Grant {
    /// Its name in `database.yml`, which is also the connection's.
    pub database: String,
    pub level: Level,
    /// The variable that holds its URL. Without one, `database.yml` says where it is.
    pub url_env: Option<String>,
    /// What the person was shown. The grant holds for nothing else.
    pub target: String,
}

/// The user's file, as it concerns one app.
#[derive(Clone)]
pub(crate) struct GrantFile {
    pub path: PathBuf,
    /// By its real path.
    app: PathBuf,
}

impl GrantFile {
    /// Nothing if the user has no folder for configuration.
    pub(crate) fn for_app(app: &Path) -> Option<Self> {
        let given = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let folder =
            given.or_else(|| Some(std::env::home_dir()?.join(".config"))).filter(|folder| folder.is_absolute())?;
        Some(Self { path: folder.join(FILE), app: app.into() })
    }

    /// A repository can set `HOME` for a server that it starts, so a file that it can hold counts for nothing.
    pub(crate) fn check_place(&self) -> Result<()> {
        let outermost = self.app.ancestors().filter(|above| above.join(".git").exists()).last().unwrap_or(&self.app);
        let mut real_paths = self.path.ancestors().filter_map(|part| part.canonicalize().ok());
        if real_paths.any(|real| real.starts_with(outermost)) {
            bail!("{} is inside the app or its repository, so it grants nothing", self.path.display());
        }
        Ok(())
    }

    fn document(&self) -> Result<DocumentMut> {
        let path = self.path.display();
        let text = match std::fs::read_to_string(&self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(DocumentMut::new()),
            read => read.map_err(|cause| error!("{path} cannot be read: {cause}"))?,
        };
        self.check_place()?;
        if others_may_write(&self.path) {
            bail!("other users may write to {path}, so it grants nothing; run chmod 600 on it");
        }
        text.parse().map_err(|cause: toml_edit::TomlError| {
            let line = cause.span().map_or(0, |span| crate::text::newlines(&text.as_bytes()[..span.start])) + 1;
            error!("{path}:{line} is not valid, so it grants nothing: {}", cause.message())
        })
    }

    fn is_for_this_app(&self, table: &Table) -> bool {
        text_at(table, "app").is_some_and(|app| Path::new(app) == self.app)
    }

    pub(crate) fn grants(&self) -> Result<Vec<Grant>> {
        if super::drivers::check_that_there_are_drivers().is_err() {
            return Ok(Vec::new());
        }
        let document = self.document()?;
        let tables = document.get(KEY).and_then(Item::as_array_of_tables).into_iter().flatten();
        let own = tables.filter(|table| self.is_for_this_app(table)).map(grant_in).collect::<Option<Vec<_>>>();
        let not_valid = || error!("a grant in {} lacks its database, its target or a known level", self.path.display());
        Ok(own.ok_or_else(not_valid)?.into_iter().filter(|grant| grant.level > Level::Off).collect())
    }

    /// Replaces the grant for one database, and leaves the rest of the file as it is.
    pub(crate) fn set(&self, database: &str, grant: Option<&Grant>) -> Result<()> {
        self.check_place()?;
        let mut document = self.document()?;
        let tables = document.entry(KEY).or_insert_with(|| ArrayOfTables::new().into()).as_array_of_tables_mut();
        let tables = tables.ok_or_else(|| error!("{} has a {KEY} that is not a list", self.path.display()))?;
        tables.retain(|table| !(self.is_for_this_app(table) && text_at(table, "database") == Some(database)));
        if let Some(grant) = grant {
            let app = self.app.to_str().ok_or_else(|| error!("the path of the app's folder is not UTF-8"))?;
            tables.push(table_of(app, grant));
        }
        self.write(&document.to_string()).map_err(|cause| error!("{} cannot be written: {cause}", self.path.display()))
    }

    fn write(&self, text: &str) -> std::io::Result<()> {
        self.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(self.path.canonicalize().as_ref().unwrap_or(&self.path))?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        file.write_all(text.as_bytes())?;
        file.commit()
    }
}

#[cfg(unix)]
fn others_may_write(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| std::os::unix::fs::PermissionsExt::mode(&found.permissions()) & 0o022 != 0)
}

#[cfg(not(unix))]
fn others_may_write(_: &Path) -> bool {
    false
}

fn text_at<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}

fn grant_in(table: &Table) -> Option<Grant> {
    Some(Grant {
        database: text_at(table, "database")?.into(),
        level: text_at(table, "level")?.parse().ok()?,
        url_env: text_at(table, "url_env").map(Into::into),
        target: text_at(table, "target")?.into(),
    })
}

fn table_of(app: &str, grant: &Grant) -> Table {
    let mut table = Table::new();
    table["app"] = value(app);
    table["database"] = value(&grant.database);
    table["level"] = value(grant.level.to_string());
    table["target"] = value(&grant.target);
    if let Some(name) = &grant.url_env {
        table["url_env"] = value(name);
    }
    table
}
