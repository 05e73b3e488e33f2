//! One database's settings in one environment of `database.yml`.

use percent_encoding::percent_decode_str;

use super::erb::is_computed;
use super::yaml::Yaml;
use crate::app::store::fingerprint;

#[derive(Debug, Clone, Default)]
pub(in crate::app) struct Entry {
    pub name: String,
    pub adapter: Option<String>,
    /// Another environment or branch has another adapter, or the file is only an example.
    pub is_adapter_in_doubt: bool,
    pub is_replica: bool,
    /// `database_tasks: false`, or `schema_dump: false`.
    pub is_undumped: bool,
    pub schema_dump: Option<String>,
    pub schema_format: Option<String>,
    pub migrations_paths: MigrationsPaths,
    /// A fingerprint of where it connects to.
    pub target: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::app) enum MigrationsPaths {
    /// They are computed, or the database is only known by its dump.
    #[default]
    Unknown,
    /// The app's own.
    Default,
    Given(Vec<String>),
}

/// What Rails merges into one database's configuration. The URL counts first, and `shared` last.
pub(super) struct Settings<'a> {
    own: &'a Yaml,
    shared: Option<&'a Yaml>,
    url: Option<&'a str>,
}

impl<'a> Settings<'a> {
    /// `own` is a map of settings, or just a URL.
    pub(super) fn new(own: &'a Yaml, shared: Option<&'a Yaml>) -> Self {
        let mut settings = Self { own, shared, url: None };
        settings.url = own.text().or_else(|| settings.key("url")?.text());
        settings
    }

    /// Rails merges `DATABASE_URL` into settings that have no URL of their own.
    pub(super) fn or_url(self, url: Option<&'a str>) -> Self {
        Self { url: self.url.or(url), ..self }
    }

    pub(super) fn url(&self) -> Option<&'a str> {
        self.url
    }

    pub(super) fn adapter(&self) -> Option<String> {
        let adapter = self.url_parameter("adapter").or_else(|| self.scheme()).or_else(|| self.text("adapter"));
        adapter.map(|adapter| adapter.trim_matches(':').to_lowercase())
    }

    /// Whether it looks like a database's settings at all.
    pub(super) fn connects(&self) -> bool {
        self.url.is_some() || ["adapter", "database", "url"].iter().any(|key| self.key(key).is_some())
    }

    pub(super) fn entry(&self, name: &str) -> Entry {
        let is_dump_off = self.flag("schema_dump") == Some(false);
        let [database, host, port, search_path] =
            ["database", "host", "port", "schema_search_path"].map(|key| self.key(key).and_then(Yaml::text));
        // What follows the `?` says how to connect, and not to what.
        let address = self.url.and_then(|url| url.split('?').next());
        Entry {
            name: name.into(),
            adapter: self.adapter(),
            is_adapter_in_doubt: false,
            is_replica: self.flag("replica") == Some(true),
            is_undumped: is_dump_off || self.flag("database_tasks") == Some(false),
            schema_dump: self.text("schema_dump").filter(|file| !is_dump_off && file != "true"),
            schema_format: self.text("schema_format"),
            migrations_paths: self.migrations_paths(),
            target: database.or(address).map(|_| fingerprint(&[database, address, host, port, search_path])),
        }
    }

    pub(super) fn key(&self, key: &str) -> Option<&'a Yaml> {
        self.own.get(key).or_else(|| self.shared?.get(key))
    }

    /// Nothing if it is computed.
    fn text(&self, key: &str) -> Option<String> {
        self.url_parameter(key).or_else(|| self.key(key)?.text().filter(|text| !is_computed(text)).map(Into::into))
    }

    /// In a URL any word but `false` is on, and a key without a value is off. Nothing if ERB decides it.
    fn flag(&self, key: &str) -> Option<bool> {
        if let Some(word) = self.url_parameter(key) {
            return Some(word != "false");
        }
        match self.key(key)? {
            Yaml::Null => Some(false),
            value => value.text()?.parse().ok(),
        }
    }

    /// Rails hands these URLs to the adapter unread.
    fn resolved_url(&self) -> Option<&'a str> {
        self.url.filter(|url| !["jdbc:", "http:", "https:"].iter().any(|scheme| url.starts_with(scheme)))
    }

    fn scheme(&self) -> Option<String> {
        let (scheme, _) = self.resolved_url()?.split_once(':')?;
        let is_scheme = !scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        (is_scheme && !is_computed(scheme)).then(|| scheme.replace('-', "_"))
    }

    pub(super) fn url_parameter(&self, key: &str) -> Option<String> {
        let (_, query) = self.resolved_url()?.split_once('?')?;
        let (_, value) = query.split('&').filter_map(|pair| pair.split_once('=')).rfind(|(name, _)| *name == key)?;
        (!value.is_empty() && !is_computed(value)).then(|| percent_decode_str(value).decode_utf8_lossy().into())
    }

    fn migrations_paths(&self) -> MigrationsPaths {
        if let Some(path) = self.text("migrations_paths") {
            return MigrationsPaths::Given(vec![path]);
        }
        match self.key("migrations_paths") {
            None | Some(Yaml::Null) => MigrationsPaths::Default,
            Some(Yaml::List(paths)) => {
                MigrationsPaths::Given(paths.iter().filter_map(Yaml::text).map(Into::into).collect())
            }
            Some(_) => MigrationsPaths::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(yaml: &str) -> Entry {
        Settings::new(&Yaml::parse(yaml).unwrap(), None).entry("primary")
    }

    #[test]
    fn a_url_outweighs_the_keys_beside_it() {
        let entry = entry("{ adapter: mysql2, schema_dump: a.rb, url: 'postgres://host/db?schema_dump=b%2Fc.rb' }");
        assert_eq!((entry.adapter.as_deref(), entry.schema_dump.as_deref()), (Some("postgres"), Some("b/c.rb")));
    }

    #[test]
    fn a_web_address_names_no_adapter() {
        assert_eq!(entry("{ adapter: clickhouse, url: 'http://host:8123' }").adapter.as_deref(), Some("clickhouse"));
    }

    #[test]
    fn what_is_left_of_two_branches_is_neither_on_nor_off() {
        let entry = entry("{ replica: true false, database_tasks: false true }");
        assert!(!entry.is_replica && !entry.is_undumped);
        assert!(self::entry("replica: yes").is_replica);
    }

    #[test]
    fn an_empty_schema_dump_turns_the_dump_off() {
        assert!(entry("schema_dump:").is_undumped);
        assert!(!entry("schema_dump: a.rb").is_undumped);
    }
}
