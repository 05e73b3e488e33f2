//! What a `schema.rb` does not state: which Rails' rules it is loaded by, and on which database.

use crate::app::Version;
use crate::dump::adapter::Signs;
use crate::ruby::tree::{Call, Expr, Node};
use crate::sql::Engine;

#[derive(Clone, Copy)]
pub(super) struct Era {
    pub rules: Version,
    /// It says `Schema[x.y]`, and so is not loaded by whichever Rails is running.
    pub stated: bool,
}

/// The call of `define`, from `Schema` to its block.
pub(super) fn header(text: &str) -> Option<&str> {
    let mut start = 0;
    let line = text.split_inclusive('\n').find(|line| {
        start += line.len();
        !line.trim_start().starts_with('#') && line.contains("::Schema")
    })?;
    let rest = text[start - line.len()..].split_once("::Schema")?.1;
    let rest = &rest[..rest.floor_char_boundary(200)];
    Some(rest.find(" do").or_else(|| rest.find('{')).map_or(rest, |end| &rest[..end]))
}

impl Era {
    pub(super) fn of(text: &str, locked: Option<Version>) -> Self {
        let header = header(text).unwrap_or_default();
        let stated = header
            .strip_prefix('[')
            .and_then(|rest| Version::parse(rest.split(']').next()?.trim_matches(['"', '\'', ' '])));
        Self { rules: stated.or(locked).unwrap_or_else(|| by_style(text, header)), stated: stated.is_some() }
    }
}

/// The last Rails that wrote dumps as this one is written.
fn by_style(text: &str, header: &str) -> Version {
    let has_timestamp = crate::text::words(header).any(|word| word.len() == 14 && word.starts_with("20"));
    if header.contains(":version =>") {
        Version(3, 2)
    } else if !has_timestamp {
        Version(6, 1)
    } else if text.contains("force: true") {
        Version(4, 1)
    } else if text.contains("\n  add_index") && !text.contains("t.index") {
        Version(4, 2)
    } else if ["id: :serial", "id: :integer", "t.bigint"].iter().any(|sign| text.contains(sign)) {
        Version(5, 1)
    } else {
        Version(5, 0)
    }
}

/// What a dump shows of the database that wrote it. None is proof, since `schema.rb` loads on any.
pub(super) fn signs(statements: &[Node]) -> Signs {
    let mut signs = Signs::default();
    Node::each_call(statements, &mut |call| {
        if signs.strong.is_none() {
            signs.strong = strong_sign(call);
            signs.weak = signs.weak.or_else(|| weak_sign(call));
        }
    });
    signs
}

fn strong_sign(call: &Call) -> Option<Engine> {
    let option = |key| call.keyword(key);
    let text = |key| option(key).and_then(Expr::text).unwrap_or_default();
    match &*call.method {
        "enable_extension" | "create_enum" | "create_schema" | "exclusion_constraint" => Some(Engine::Postgres),
        "create_virtual_table" => Some(Engine::Sqlite),
        "create_table" if text("collation").contains("_uca1400") => Some(Engine::MariaDb),
        "create_table" if option("charset").is_some() || text("options").starts_with("ENGINE=") => Some(Engine::MySql),
        _ => None,
    }
}

fn weak_sign(call: &Call) -> Option<Engine> {
    let has = |key| call.keyword(key).is_some();
    let is_serial = call.keyword("id").and_then(Expr::text) == Some("serial");
    if is_serial || has("array") || matches!(&*call.method, "jsonb" | "hstore" | "inet" | "citext" | "tsvector") {
        Some(Engine::Postgres)
    } else {
        (has("unsigned") || has("size")).then_some(Engine::MySql)
    }
}
