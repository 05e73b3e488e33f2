//! Where each MCP client keeps its servers, and how it starts one.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::error::{Result, error};

/// What the editors put their folder's path in place of.
pub(super) const WORKSPACE: &str = "${workspaceFolder}";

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
}

impl Launch {
    pub(super) fn arguments(&self) -> Vec<String> {
        let root = self.root.iter().flat_map(|root| ["--root", root]);
        self.before_mcp.iter().map(String::as_str).chain(["mcp"]).chain(root).map(Into::into).collect()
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
    pub(super) fn launch(self, root: &Path, is_bundled: bool) -> Result<Launch> {
        let root = match self {
            Self::ClaudeDesktop => Some(path_text(root)?),
            Self::Cursor | Self::Vscode => Some(WORKSPACE.into()),
            Self::Claude | Self::Codex => None,
        };
        if self == Self::ClaudeDesktop {
            let binary = std::env::current_exe().map_err(|cause| error!("laranex cannot find itself: {cause}"))?;
            return Ok(Launch { command: path_text(&binary)?, before_mcp: Vec::new(), root });
        }
        // Cursor does not start a server in the project, where Bundler would find the Gemfile.
        if is_bundled && self != Self::Cursor {
            return Ok(Launch { command: "bundle".into(), before_mcp: vec!["exec".into(), "laranex".into()], root });
        }
        Ok(Launch { command: "laranex".into(), before_mcp: Vec::new(), root })
    }

    /// Whether its file is in the app, where a team shares it.
    pub(super) fn is_per_project(self) -> bool {
        self != Self::ClaudeDesktop
    }
}
