//! Where each MCP client keeps its servers, and how it starts one.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::project::Project;
use crate::error::{Result, error};

/// What the editors put their folder's path in place of.
pub(super) const WORKSPACE: &str = "${workspaceFolder}";

/// All that Codex gives a server of its own environment, besides the entry's `env_vars`.
const OF_CODEX: [&str; 11] =
    ["HOME", "LOGNAME", "PATH", "SHELL", "USER", "__CF_USER_TEXT_ENCODING", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ"];
/// The same for the TypeScript SDK's client, which Claude Desktop uses.
const OF_CLAUDE_DESKTOP: [&str; 6] = ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
/// By these, Bundler and the managers of Ruby's versions find the app's Ruby and its gems.
const FOR_BUNDLER: [&str; 8] = [
    "ASDF_DATA_DIR",
    "BUNDLE_APP_CONFIG",
    "BUNDLE_PATH",
    "GEM_HOME",
    "GEM_PATH",
    "RBENV_ROOT",
    "RBENV_VERSION",
    "RUBYLIB",
];
/// Where the person's grants are.
const FOR_GRANTS: &str = "XDG_CONFIG_HOME";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Client {
    /// Claude Code
    Claude,
    ClaudeDesktop,
    Codex,
    Cursor,
    Vscode,
}

/// How a client starts the server: `command`, the words up to `mcp`, and perhaps `--root`.
pub(super) struct Launch {
    pub command: String,
    /// `exec laranex`, under Bundler.
    pub before_mcp: Vec<String>,
    pub root: Option<String>,
    pub from_migrations: bool,
    /// The value of `BUNDLE_GEMFILE`, where Bundler would not find the file.
    pub gemfile: Option<String>,
    /// Those of its own variables that the client is asked to pass on.
    pub passed_variables: Vec<&'static str>,
}

impl Launch {
    pub(super) fn arguments(&self) -> Vec<String> {
        let root = self.root.iter().flat_map(|root| ["--root", root]);
        self.before_mcp
            .iter()
            .map(String::as_str)
            .chain(["mcp"])
            .chain(root)
            .chain(self.from_migrations.then_some("--from-migrations"))
            .map(Into::into)
            .collect()
    }
}

fn path_text(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| error!("{} is not UTF-8", path.display()))
}

impl Client {
    pub(super) fn file(self, root: &Path) -> Result<PathBuf> {
        match self {
            Self::Claude => Ok(root.join(".mcp.json")),
            Self::Codex => Ok(root.join(".codex/config.toml")),
            Self::Cursor => Ok(root.join(".cursor/mcp.json")),
            Self::Vscode => Ok(root.join(".vscode/mcp.json")),
            Self::ClaudeDesktop => {
                let home = std::env::home_dir().ok_or_else(|| error!("the home folder is not known; set HOME"))?;
                let folder = match std::env::consts::OS {
                    "macos" => "Library/Application Support",
                    "windows" => "AppData/Roaming",
                    _ => ".config",
                };
                Ok(home.join(folder).join("Claude/claude_desktop_config.json"))
            }
        }
    }

    /// A file that a team shares gets no path of this machine. Claude Desktop's is personal, and it has no project.
    pub(super) fn launch(self, project: &Project, is_bundled: bool) -> Result<Launch> {
        let mut launch = Launch {
            command: "laranex".into(),
            before_mcp: Vec::new(),
            root: self.way_to_app(project)?,
            from_migrations: false,
            gemfile: None,
            passed_variables: Vec::new(),
        };
        if self == Self::ClaudeDesktop {
            let binary = std::env::current_exe().map_err(|cause| error!("laranex cannot find itself: {cause}"))?;
            launch.command = path_text(&binary)?;
        } else if is_bundled {
            (launch.command, launch.before_mcp) = ("bundle".into(), vec!["exec".into(), "laranex".into()]);
            let starts_in_app = self.starts_in_project() && project.subfolder.is_none();
            launch.gemfile = launch.root.as_ref().filter(|_| !starts_in_app).map(|root| format!("{root}/Gemfile"));
        }
        if self == Self::Codex {
            launch.passed_variables.extend(FOR_BUNDLER.iter().filter(|_| is_bundled));
            launch.passed_variables.extend(std::env::var_os(FOR_GRANTS).map(|_| FOR_GRANTS));
        }
        Ok(launch)
    }

    /// Nothing if the server starts there.
    fn way_to_app(self, project: &Project) -> Result<Option<String>> {
        Ok(match (self, &project.subfolder) {
            (Self::ClaudeDesktop, _) => Some(path_text(&project.app)?),
            (Self::Cursor | Self::Vscode, None) => Some(WORKSPACE.into()),
            (Self::Cursor | Self::Vscode, Some(subfolder)) => Some(format!("{WORKSPACE}/{subfolder}")),
            (Self::Claude | Self::Codex, subfolder) => subfolder.clone(),
        })
    }

    /// Whether a server's working folder is the one that is open in the client.
    pub(super) fn starts_in_project(self) -> bool {
        !matches!(self, Self::Cursor | Self::ClaudeDesktop)
    }

    /// Nothing if a server gets all of the client's variables. On Windows the lists are others.
    pub(super) fn only_variables(self) -> Option<&'static [&'static str]> {
        match self {
            Self::Codex if cfg!(unix) => Some(&OF_CODEX),
            Self::ClaudeDesktop if cfg!(unix) => Some(&OF_CLAUDE_DESKTOP),
            _ => None,
        }
    }

    /// Where in a project it looks for skills.
    pub(super) fn skills_folder(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some(".claude/skills"),
            Self::Codex => Some(".agents/skills"),
            Self::Cursor => Some(".cursor/skills"),
            Self::Vscode => Some(".github/skills"),
            Self::ClaudeDesktop => None,
        }
    }

    /// Whether its file is in the app, where a team shares it.
    pub(super) fn is_per_project(self) -> bool {
        self != Self::ClaudeDesktop
    }
}
