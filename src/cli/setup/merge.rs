//! Puts our entry into a client's JSON or TOML in place, so that comments, order and layout stay.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode, CstStringLit};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike};

use super::clients::{Client, Launch};
use super::entry::{Edit, Entry};
use crate::error::{Result, error};

const BYTE_ORDER_MARK: &str = "\u{feff}";
const GEMFILE: &str = "BUNDLE_GEMFILE";
const NOT_VARIABLES: &str = "the env or env_vars of its laranex entry has another form than the client takes";
const NOT_STRINGS: &str = "the args of its laranex entry are not a list of strings";

pub(super) struct Merged {
    pub text: String,
    pub note: Option<String>,
}

pub(super) fn merge(client: Client, file: &str, launch: &Launch) -> Result<Merged> {
    let text = file.trim_start_matches(BYTE_ORDER_MARK);
    let mut merged = if client == Client::Codex { into_toml(text, launch)? } else { into_json(client, text, launch)? };
    if text.contains("\r\n") {
        merged.text = merged.text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if file.starts_with(BYTE_ORDER_MARK) {
        merged.text.insert_str(0, BYTE_ORDER_MARK);
    }
    Ok(merged)
}

fn into_json(client: Client, text: &str, launch: &Launch) -> Result<Merged> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let file = CstRootNode::parse(text, &ParseOptions::default()).map_err(|cause| error!("it is not JSON: {cause}"))?;
    let key = if client == Client::Vscode { "servers" } else { "mcpServers" };
    let servers = file.object_value_or_create().and_then(|top| top.object_value_or_create(key));
    let server = servers.and_then(|servers| servers.object_value_or_create("laranex"));
    let server = server.ok_or_else(|| error!("its {key} is not an object of servers"))?;

    let command = server.get("command").and_then(|command| command.value()?.as_string_lit()?.decoded_value().ok());
    let words = json_arguments(&server).ok_or_else(|| error!("{NOT_STRINGS}"))?;
    let arguments = words.iter().map(|word| word.decoded_value().unwrap_or_default()).collect();
    let update = Entry { command, arguments }.update(client, launch);

    if client != Client::ClaudeDesktop {
        set_json_string(&server, "type", "stdio".into());
    }
    if let Some(command) = update.command {
        set_json_string(&server, "command", command);
    }
    let list = server.array_value_or_set("args");
    for edit in update.edits {
        match edit {
            Edit::Insert { position, word } => _ = list.insert(position, CstInputValue::String(word)),
            Edit::Replace { position, word } => _ = words[position].clone().replace_with(CstInputValue::String(word)),
        }
    }
    if let Some(gemfile) = launch.gemfile.clone().filter(|_| !update.keeps_own_launcher) {
        let variables = server.object_value_or_create("env").ok_or_else(|| error!("{NOT_VARIABLES}"))?;
        if variables.get(GEMFILE).is_none() {
            set_json_string(&variables, GEMFILE, gemfile);
        }
    }
    Ok(Merged { text: file.to_string(), note: update.note })
}

fn json_arguments(server: &CstObject) -> Option<Vec<CstStringLit>> {
    let Some(arguments) = server.get("args") else { return Some(Vec::new()) };
    arguments.array_value()?.elements().iter().map(jsonc_parser::cst::CstNode::as_string_lit).collect()
}

fn set_json_string(object: &CstObject, name: &str, text: String) {
    match object.get(name) {
        Some(property) => property.set_value(CstInputValue::String(text)),
        None => _ = object.append(name, CstInputValue::String(text)),
    }
}

fn into_toml(text: &str, launch: &Launch) -> Result<Merged> {
    let mut file: DocumentMut =
        text.parse().map_err(|cause: toml_edit::TomlError| error!("it is not TOML: {}", cause.message()))?;
    let server = inner_table(file.as_table_mut(), "mcp_servers").and_then(|servers| inner_table(servers, "laranex"));
    let server = server.ok_or_else(|| error!("its mcp_servers is not a table of servers"))?;

    let command = server.get("command").and_then(Item::as_str).map(str::to_owned);
    let arguments = toml_arguments(server).ok_or_else(|| error!("{NOT_STRINGS}"))?;
    let update = Entry { command, arguments }.update(Client::Codex, launch);

    if let Some(command) = update.command {
        set_toml_string(server, "command", &command);
    }
    let list = server.entry("args").or_insert(toml_edit::value(Array::new())).as_array_mut();
    let list = list.ok_or_else(|| error!("{NOT_STRINGS}"))?;
    for edit in update.edits {
        match edit {
            Edit::Insert { position, word } => list.insert(position, word),
            Edit::Replace { position, word } => _ = list.replace(position, word),
        }
    }
    if !update.keeps_own_launcher {
        add_toml_variables(server, launch).ok_or_else(|| error!("{NOT_VARIABLES}"))?;
    }
    Ok(Merged { text: file.to_string(), note: update.note })
}

/// Those that are there stay.
fn add_toml_variables(server: &mut dyn TableLike, launch: &Launch) -> Option<()> {
    for name in &launch.passed_variables {
        let passed = server.entry("env_vars").or_insert(toml_edit::value(Array::new())).as_array_mut()?;
        if !passed.iter().any(|own| own.as_str() == Some(name)) {
            passed.push(*name);
        }
    }
    if let Some(gemfile) = &launch.gemfile {
        let variables = server.entry("env").or_insert(toml_edit::value(InlineTable::new())).as_table_like_mut()?;
        if !variables.contains_key(GEMFILE) {
            set_toml_string(variables, GEMFILE, gemfile);
        }
    }
    Some(())
}

fn inner_table<'a>(outer: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    if !outer.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        outer.insert(key, Item::Table(table));
    }
    outer.get_mut(key)?.as_table_like_mut()
}

fn toml_arguments(server: &dyn TableLike) -> Option<Vec<String>> {
    let Some(arguments) = server.get("args") else { return Some(Vec::new()) };
    arguments.as_array()?.iter().map(|word| word.as_str().map(str::to_owned)).collect()
}

/// The comments above a key belong to the key, and the one after it to its value.
fn set_toml_string(table: &mut dyn TableLike, key: &str, text: &str) {
    let Some(value) = table.get_mut(key).and_then(Item::as_value_mut) else {
        table.insert(key, toml_edit::value(text));
        return;
    };
    let comments = value.decor().clone();
    *value = text.into();
    *value.decor_mut() = comments;
}
