//! Reads `database.yml` without running its ERB. It holds passwords, so no message quotes it.

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use crate::app::{Files, Unread, fingerprint};
use crate::text::{narrow, words};

/// What stands for the output of an ERB tag, before a fingerprint of its code.
const COMPUTED: &str = "erb-output-";

/// One database's configuration.
#[derive(Debug, Clone, Default)]
pub(super) struct Entry {
    pub name: String,
    pub adapter: Option<String>,
    pub replica: bool,
    pub schema_dump: Option<String>,
    pub schema_format: Option<String>,
    pub migrations_paths: Vec<String>,
    /// A fingerprint of where it connects to.
    pub place: Option<u64>,
}

impl Entry {
    pub(super) fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// The databases of every environment, the primary one first.
pub(super) fn read(files: &Files, unread: &mut Vec<Unread>) -> Vec<Entry> {
    let is_template = |file: &String| {
        let has = |any: &[&str]| words(file).any(|word| any.contains(&word));
        has(&["database"]) && has(&["example", "sample", "dist", "template", "default", "tmpl"])
    };
    let candidates = files.files("config");
    let own = candidates.iter().find(|file| *file == "database.yml");
    let Some(file) = own.or_else(|| candidates.iter().find(|file| is_template(file))) else { return Vec::new() };
    let file = format!("config/{file}");
    let (line, problem) = match files.parsed(&file, 0, |text| Ok(parse(text))).as_deref() {
        Ok(Ok(entries)) => return entries.clone(),
        Ok(Err(line)) => (*line, "is not YAML until its ERB runs".into()),
        Err(error) => (0, error.to_string()),
    };
    let message = format!("The database configuration {problem}, so the databases are told from the dumps alone.");
    unread.push(Unread { file, line, message, affects_table_names: false });
    Vec::new()
}

/// The error is the line at which the YAML goes wrong.
fn parse(text: &str) -> Result<Vec<Entry>, u32> {
    let options = serde_saphyr::options! { duplicate_keys: serde_saphyr::options::DuplicateKeyPolicy::LastWins };
    let line = |error: serde_saphyr::Error| error.location().map_or(0, |at| narrow(at.line().try_into().unwrap_or(0)));
    let Yaml::Map(mut environments) = serde_saphyr::from_str_with_options(&without_erb(text), options).map_err(line)?
    else {
        return Ok(Vec::new());
    };
    // The dumps are written in development, so its word counts first.
    environments.sort_by_key(|(name, _)| {
        ["development", "production", "test"].iter().position(|usual| usual == name).unwrap_or(usize::MAX)
    });
    let (mut found, mut is_named): (Vec<Entry>, bool) = (Vec::new(), false);
    for (name, environment) in &environments {
        let Yaml::Map(keys) = environment else { continue };
        let is_several = keys.iter().all(|(_, value)| matches!(value, Yaml::Map(_)));
        // Beside the environments stand blocks that are only there to be merged, such as `variables:`.
        let connects = |(name, value): &&(String, Yaml)| {
            let is_plain = !name.is_empty() && !name.contains(COMPUTED);
            is_plain && (name == "primary" || ["adapter", "database", "url"].iter().any(|key| value.get(key).is_some()))
        };
        let mut entries: Vec<Entry> = if is_several {
            keys.iter().filter(connects).map(|(name, keys)| entry(name, keys)).collect()
        } else {
            vec![entry(found.first().map_or("primary", |primary| &primary.name), environment)]
        };
        entries.sort_by_key(|entry| entry.name != "primary");
        // An environment with one database does not name it; the first with several does.
        if let (Some(primary), Some(first), true) = (found.first_mut(), entries.first(), is_several && !is_named) {
            primary.name.clone_from(&first.name);
        }
        is_named |= is_several && !entries.is_empty();
        for (position, mut entry) in entries.into_iter().enumerate() {
            let known = found.iter().position(|known| known.name == entry.name);
            match known.or((position == 0 && entry.name == "primary" && !found.is_empty()).then_some(0)) {
                // A block that is no environment may be another database's.
                Some(_) if !is_several && !matches!(&**name, "development" | "test" | "production") => {}
                Some(known) => found[known].adapter = found[known].adapter.take().or(entry.adapter),
                None => {
                    entry.place = entry.place.map(|place| fingerprint(&(name, place)));
                    found.push(entry);
                }
            }
        }
    }
    Ok(found)
}

fn entry(name: &str, keys: &Yaml) -> Entry {
    let raw = |key| keys.get(key).and_then(Yaml::text);
    let text = |key| raw(key).filter(|text| !text.contains(COMPUTED)).map(str::to_owned);
    let scheme = raw("url").and_then(|url| url.split_once(':')).map(|(scheme, _)| scheme.replace('-', "_"));
    let migrations_paths = match keys.get("migrations_paths") {
        Some(Yaml::List(paths)) => paths.iter().filter_map(Yaml::text).map(Into::into).collect(),
        _ => text("migrations_paths").into_iter().collect(),
    };
    let place = ["database", "url", "host", "port", "schema_search_path"].map(raw);
    Entry {
        name: name.into(),
        adapter: text("adapter")
            .or(scheme.filter(|s| !s.contains("erb_output")))
            .map(|a| a.trim_matches(':').to_lowercase()),
        replica: raw("replica") == Some("true"),
        schema_dump: text("schema_dump").filter(|file| !matches!(&**file, "true" | "false")),
        schema_format: text("schema_format"),
        migrations_paths,
        place: place[0].or(place[1]).map(|_| fingerprint(&place)),
    }
}

/// Drops the code of ERB tags, and keeps the lines where they are.
fn without_erb(mut text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    while let Some((before, rest)) = text.split_once("<%") {
        let (code, after) = rest.split_once("%>").unwrap_or((rest, ""));
        plain += before;
        let alone = plain.rsplit('\n').next().is_none_or(|line| line.trim().is_empty())
            && after.lines().next().is_none_or(|line| line.trim().is_empty());
        if code.starts_with('=') && !alone {
            plain += &format!("{COMPUTED}{:x}", fingerprint(&code));
        }
        plain.extend(code.matches('\n'));
        text = after;
    }
    plain + text
}

/// Keys keep their order, since the first database is the primary one.
enum Yaml {
    Null,
    Text(String),
    List(Vec<Yaml>),
    Map(Vec<(String, Yaml)>),
}

impl Yaml {
    fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(pairs) = self else { return None };
        pairs.iter().rfind(|(name, _)| name.trim_start_matches(':') == key).map(|(_, value)| value)
    }

    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(YamlVisitor)
    }
}

struct YamlVisitor;

macro_rules! visit_as_text {
    ($($method:ident: $type:ty),+) => {$(
        fn $method<E>(self, value: $type) -> Result<Yaml, E> {
            Ok(Yaml::Text(value.to_string()))
        }
    )+};
}

impl<'de> Visitor<'de> for YamlVisitor {
    type Value = Yaml;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("any YAML")
    }

    visit_as_text!(visit_str: &str, visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| pairs.next_entry().transpose()).collect::<Result<_, _>>().map(Yaml::Map)
    }
}
