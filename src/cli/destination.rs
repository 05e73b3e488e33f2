//! The one way in which commands write to a path. It never replaces an input, or anything of git's.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::output;
use crate::app::{Files, repository_top};
use crate::document::Blocks;
use crate::error::{Error, Result, error};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// What a command has read.
pub(super) struct Inputs<'a> {
    pub files: &'a Files,
    pub snapshot: Option<&'a Path>,
}

enum Place {
    StandardOutput,
    StandardError,
    /// A pipe, a device or another open descriptor, which is appended to.
    Stream,
    /// A plain file, which need not exist yet, by its real path.
    File(PathBuf),
}

pub(super) struct Destination {
    /// As the user knows it.
    path: PathBuf,
    place: Place,
}

impl Destination {
    /// A path that the user gave, or `-`.
    pub(super) fn given(path: &Path, inputs: &Inputs) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self { path: path.into(), place: Place::StandardOutput });
        }
        let absolute = std::path::absolute(path).map_err(|cause| refusal(path, &cause))?;
        let real = real_path(&absolute, MOST_LINKS).map_err(|cause| refusal(path, &cause))?;
        if is_inside_git(&real) || absolute.parent().is_some_and(|folder| folder.ends_with(".git")) {
            return Err(refusal(path, &"it is one of git's own files"));
        }
        if inputs.include(&real) || is_named_like_an_input(&real) || is_named_like_an_input(path) {
            return Err(refusal(path, &"laranex reads it as input. Choose another file"));
        }
        let is_special = absolute.metadata().is_ok_and(|found| !found.is_file());
        let place = open_descriptor(&absolute).unwrap_or(if is_special { Place::Stream } else { Place::File(real) });
        Ok(Self { path: path.into(), place })
    }

    /// A path in the app that laranex chose. The repository may have put a link there, which must stay inside it.
    pub(super) fn in_repository(path: &Path, root: &Path, inputs: &Inputs) -> Result<Self> {
        let destination = Self::given(path, inputs)?;
        let boundary = repository_top(root).unwrap_or(root);
        if !destination.file().is_some_and(|real| real.starts_with(boundary)) {
            return Err(refusal(path, &"it is behind a link that leads out of the repository, or is not a plain file"));
        }
        Ok(destination)
    }

    /// Its real path, unless it is a stream.
    pub(super) fn file(&self) -> Option<&Path> {
        match &self.place {
            Place::File(real) => Some(real),
            Place::StandardOutput | Place::StandardError | Place::Stream => None,
        }
    }

    /// All or nothing: a failure or a kill leaves an old file whole, and sends nothing to a stream.
    pub(super) fn write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if let Place::File(real) = &self.place {
            let replaced = AtomicWriteFile::open(real).and_then(|mut file| contents(&mut file).map(|()| file));
            return replaced.and_then(AtomicWriteFile::commit).map_err(|cause| refusal(&self.path, &cause));
        }
        let mut held = Blocks::default();
        contents(&mut held).map_err(|cause| error!("{cause}"))?;
        output::printed(match self.place {
            Place::StandardOutput => held.write_to(&mut io::stdout().lock()),
            Place::StandardError => held.write_to(&mut io::stderr().lock()),
            _ => {
                let stream = OpenOptions::new().append(true).open(&self.path);
                held.write_to(&mut stream.map_err(|cause| refusal(&self.path, &cause))?)
            }
        })
    }
}

fn refusal(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    error!("{} cannot be written, and is left as it was: {cause}", path.display())
}

impl Inputs<'_> {
    fn include(&self, real: &Path) -> bool {
        let snapshot = self.snapshot.and_then(|snapshot| snapshot.canonicalize().ok());
        snapshot.as_deref() == Some(real) || self.files.has_read(real)
    }
}

/// A run does not open every input: not a migration, a second dump, or anything of the app beside a snapshot.
fn is_named_like_an_input(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_source = path.extension().is_some_and(|ending| ["rb", "sql"].iter().any(|e| ending.eq_ignore_ascii_case(e)));
    is_source || name.contains("database.yml") || matches!(&*name, ".laranex.yml" | "gemfile.lock" | "gems.locked")
}

/// By its name, or by what git itself takes for a repository's folder, since `.git` may only point to it.
fn is_inside_git(real: &Path) -> bool {
    real.ancestors().any(|place| {
        place.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git"))
            || (place.join("HEAD").is_file() && place.join("objects").is_dir() && place.join("refs").is_dir())
    })
}

/// Where an absolute path leads, also when its last parts, or a link's target, do not exist yet.
fn real_path(path: &Path, links_left: usize) -> io::Result<PathBuf> {
    let missing = match path.canonicalize() {
        Ok(real) => return Ok(real),
        Err(cause) => cause,
    };
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Err(missing) };
    if missing.kind() != io::ErrorKind::NotFound || links_left == 0 {
        return Err(missing);
    }
    let folder = real_path(folder, links_left)?;
    match folder.join(name).read_link() {
        Ok(target) => real_path(&folder.join(target), links_left - 1),
        Err(_) => Ok(folder.join(name)),
    }
}

/// `/dev/stdout` and `/dev/fd/3` lead to a file when the shell has redirected them, but mean the open stream.
fn open_descriptor(path: &Path) -> Option<Place> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let own_descriptors = Path::new("/dev/fd").canonicalize().ok()?;
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).find_map(|step| {
        let folder = step.parent()?.canonicalize().ok()?;
        if folder != own_descriptors {
            return (folder.starts_with("/proc") && folder.ends_with("fd")).then_some(Place::Stream);
        }
        Some(match step.file_name()?.to_str() {
            Some("1") => Place::StandardOutput,
            Some("2") => Place::StandardError,
            _ => Place::Stream,
        })
    })
}
