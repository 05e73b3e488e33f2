//! Where each MCP client keeps its servers, and how it starts one.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};

use crate::app::confined;
use crate::error::{Result, bail, error};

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

pub(super) struct Launch {
    pub command: String,
    pub arguments: Vec<String>,
}

impl Client {
    pub(super) fn file(self, root: &Path) -> Result<PathBuf> {
        match self {
            Self::Claude => confined(root, ".mcp.json"),
            Self::Codex => confined(root, ".codex/config.toml"),
            Self::Cursor => confined(root, ".cursor/mcp.json"),
            Self::Vscode => confined(root, ".vscode/mcp.json"),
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
        let text =
            |path: &Path| path.to_str().map(str::to_owned).ok_or_else(|| error!("{} is not UTF-8", path.display()));
        let mut words: Vec<String> = match self {
            Self::ClaudeDesktop => {
                vec![text(&std::env::current_exe().map_err(|cause| error!("laranex cannot find itself: {cause}"))?)?]
            }
            // Cursor does not start a server in the project, where Bundler would find the Gemfile.
            _ if is_bundled && self != Self::Cursor => ["bundle", "exec", "laranex"].map(Into::into).into(),
            _ => vec!["laranex".into()],
        };
        words.push("mcp".into());
        match self {
            Self::ClaudeDesktop => words.extend(["--root".into(), text(root)?]),
            Self::Cursor | Self::Vscode => words.extend(["--root".into(), WORKSPACE.into()]),
            Self::Claude | Self::Codex => {}
        }
        Ok(Launch { command: words.remove(0), arguments: words })
    }

    /// The file's text with our server in it. Comments, order and other servers stay.
    pub(super) fn merged(self, text: &str, launch: &Launch) -> Result<String> {
        if self == Self::Codex { merged_toml(text, launch) } else { self.merged_json(text, launch) }
    }

    fn merged_json(self, text: &str, launch: &Launch) -> Result<String> {
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let file =
            CstRootNode::parse(text, &ParseOptions::default()).map_err(|cause| error!("it is not JSON: {cause}"))?;
        let key = if self == Self::Vscode { "servers" } else { "mcpServers" };
        let server = file
            .object_value_or_create()
            .and_then(|top| top.object_value_or_create(key)?.object_value_or_create("laranex"));
        let Some(server) = server else { bail!("its {key} is not an object of servers") };
        let string = |text: &str| CstInputValue::String(text.into());
        let arguments = CstInputValue::Array(launch.arguments.iter().map(|argument| string(argument)).collect());
        let kind = (self != Self::ClaudeDesktop).then(|| ("type", string("stdio")));
        for (name, value) in kind.into_iter().chain([("command", string(&launch.command)), ("args", arguments)]) {
            match server.get(name) {
                Some(property) => property.set_value(value),
                None => _ = server.append(name, value),
            }
        }
        Ok(file.to_string())
    }
}

fn merged_toml(text: &str, launch: &Launch) -> Result<String> {
    use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};
    fn inner<'a>(outer: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
        let mut fresh = Table::new();
        fresh.set_implicit(true);
        if !outer.contains_key(key) {
            outer.insert(key, Item::Table(fresh));
        }
        outer.get_mut(key)?.as_table_like_mut()
    }
    let mut file: DocumentMut =
        text.parse().map_err(|cause: toml_edit::TomlError| error!("it is not TOML: {}", cause.message()))?;
    let server = inner(file.as_table_mut(), "mcp_servers").and_then(|servers| inner(servers, "laranex"));
    let Some(server) = server else { bail!("its mcp_servers is not a table of servers") };
    server.insert("command", value(&launch.command));
    server.insert("args", value(launch.arguments.iter().collect::<Array>()));
    Ok(file.to_string())
}
