//! From `database.yml`'s development entry, or a URL, to an address. No message quotes either.

use std::path::Path;

use percent_encoding::percent_decode_str;

use super::address::{Address, Server};
use super::entry::Settings;
use super::environments::in_development;
use super::erb::is_computed;
use super::find::engine_of;
use super::template::{DATABASE_YML, Variables, render};
use super::yaml::Yaml;
use crate::app::files::Files;
use crate::error::{Error, Result, bail, error};
use crate::sql::Dialect;

const POSTGRES_PORT: u16 = 5432;
const MYSQL_PORT: u16 = 3306;
const OTHER_WAY: &str = "Put the database's URL in a variable, and name that with --url-env";

pub(crate) struct Locator<'a> {
    pub root: &'a Path,
    pub files: &'a Files,
    pub variables: Variables<'a>,
}

/// What stands in a URL before its `?`, decoded.
#[derive(Default)]
struct UrlParts {
    user: Option<String>,
    password: Option<String>,
    host: Option<String>,
    port: Option<String>,
    /// With its first slash.
    path: Option<String>,
}

/// One database's settings, in which a URL's parameters count first, then its parts, and then the keys beside it.
struct Merged<'a> {
    settings: Settings<'a>,
    parts: UrlParts,
}

fn only_known_at_run_time(what: &str) -> Error {
    error!(
        "{what} in {DATABASE_YML} is only known to the running app, or needs a variable that is not set. {OTHER_WAY}"
    )
}

impl Locator<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        (self.variables)(name).filter(|value| !value.is_empty())
    }

    pub(crate) fn in_variable(&self, name: &str) -> Result<Address> {
        // A URL that is given in place of a name must not be repeated.
        if !name.chars().all(crate::text::is_word_char) {
            bail!("--url-env takes the name of a variable, such as DATABASE_URL, and not a URL");
        }
        let url = self.variable(name).ok_or_else(|| error!("the variable {name} is not set"))?;
        self.address(Settings::new(&Yaml::Text(url.trim().into()), None))
    }

    pub(crate) fn in_development(&self, database: &str, is_primary: bool) -> Result<Address> {
        let of_primary = || self.variable("DATABASE_URL").filter(|_| is_primary);
        let url = self.variable(&format!("{}_DATABASE_URL", database.to_uppercase())).or_else(of_primary);
        let template = if self.files.exists(DATABASE_YML) { self.files.read(DATABASE_YML) } else { Ok(String::new()) };
        let template = template.map_err(|cause| error!("{DATABASE_YML} {cause}"))?;
        let rendered =
            render(&template, self.files, self.variables).ok_or_else(|| only_known_at_run_time("The ERB"))?;
        let address_in = |yaml: &str| {
            let root =
                Yaml::parse(yaml).map_err(|line| error!("{DATABASE_YML} is not valid YAML, near line {line}"))?;
            let settings = in_development(&root, database, is_primary).unwrap_or(Settings::new(&Yaml::Null, None));
            let settings = settings.or_url(url.as_deref());
            if !settings.connects() {
                bail!("{DATABASE_YML} has no development entry for the database {database}. {OTHER_WAY}");
            }
            self.address(settings)
        };
        let address = address_in(&rendered.most);
        if rendered.least != rendered.most && address_in(&rendered.least) != address {
            return Err(only_known_at_run_time("A condition"));
        }
        address
    }

    fn address(&self, settings: Settings) -> Result<Address> {
        if settings.url().is_some_and(is_computed) {
            return Err(only_known_at_run_time("The url"));
        }
        let parts = settings.url().map(UrlParts::of).transpose()?.unwrap_or_default();
        let dialect = Dialect::of(settings.adapter().as_deref().and_then(engine_of));
        let merged = Merged { settings, parts };
        match dialect {
            Dialect::Postgres => self.postgres(&merged).map(Address::Postgres),
            Dialect::MySql => self.mysql(&merged).map(Address::MySql),
            Dialect::Sqlite => self.sqlite(&merged),
            Dialect::Unknown => bail!("the adapter is not PostgreSQL's, MySQL's, MariaDB's or SQLite's"),
        }
    }

    /// libpq takes from its variables what it is not given.
    fn postgres(&self, merged: &Merged) -> Result<Server> {
        let value =
            |keys: &[&str], variable: &str| merged.value(keys).map(|own| own.or_else(|| self.variable(variable)));
        refuse_client_file(value(&["service"], "PGSERVICE")?.as_deref())?;
        let host = value(&["hostaddr"], "PGHOSTADDR")?.or(value(&["host"], "PGHOST")?);
        Ok(Server {
            host,
            port: port(value(&["port"], "PGPORT")?, POSTGRES_PORT)?,
            user: value(&["username", "user"], "PGUSER")?,
            password: value(&["password"], "PGPASSWORD")?,
            database: named(value(&["database", "dbname"], "PGDATABASE")?)?,
            search_path: merged.value(&["schema_search_path", "schema_order"])?,
            tls_mode: value(&["sslmode"], "PGSSLMODE")?,
            tls_authority: merged.value(&["sslrootcert"])?,
            tls_certificate: merged.value(&["sslcert"])?,
            tls_key: merged.value(&["sslkey"])?,
        })
    }

    /// To mysql2, `localhost` means a socket. Trilogy takes a socket before any host.
    fn mysql(&self, merged: &Merged) -> Result<Server> {
        refuse_client_file(merged.value(&["default_file", "default_group"])?.as_deref())?;
        let (host, socket) = (merged.value(&["host"])?, merged.value(&["socket"])?);
        let host = if merged.settings.adapter().is_some_and(|adapter| adapter == "trilogy") {
            socket.or(host)
        } else {
            host.filter(|host| host != "localhost").or(socket).or_else(|| self.variable("MYSQL_UNIX_PORT"))
        };
        Ok(Server {
            host,
            port: port(merged.value(&["port"])?, MYSQL_PORT)?,
            user: merged.value(&["username", "user"])?,
            password: merged.value(&["password"])?,
            database: named(merged.value(&["database"])?)?,
            search_path: None,
            tls_mode: merged.value(&["ssl_mode", "ssl-mode"])?,
            tls_authority: merged.value(&["sslca", "ssl_ca"])?,
            tls_certificate: merged.value(&["sslcert", "ssl_cert"])?,
            tls_key: merged.value(&["sslkey", "ssl_key"])?,
        })
    }

    fn sqlite(&self, merged: &Merged) -> Result<Address> {
        let written = named(if merged.parts.path.is_some() {
            merged.parts.path.clone()
        } else {
            merged.value(&["database"])?
        })?;
        let path = written.strip_prefix("file:").and_then(|uri| uri.split('?').next()).unwrap_or(&written);
        let real = self.root.join(path).canonicalize().ok().filter(|real| real.is_file());
        real.map(Address::Sqlite)
            .ok_or_else(|| error!("the SQLite file does not exist; `bin/rails db:prepare` makes it"))
    }
}

/// It may name another server than the rest of the settings would give.
fn refuse_client_file(setting: Option<&str>) -> Result<()> {
    match setting {
        Some(_) => {
            bail!("the connection's settings are in a file of the client library's, which is not read. {OTHER_WAY}")
        }
        None => Ok(()),
    }
}

fn named(database: Option<String>) -> Result<String> {
    database.ok_or_else(|| error!("the connection's settings name no database"))
}

fn port(written: Option<String>, usual: u16) -> Result<u16> {
    written.map_or(Ok(usual), |port| port.parse().map_err(|_| error!("the connection's port is not a number")))
}

impl Merged<'_> {
    /// `keys` are the names of one setting, Rails' own first.
    fn value(&self, keys: &[&str]) -> Result<Option<String>> {
        let part = match keys[0] {
            "username" => self.parts.user.clone(),
            "password" => self.parts.password.clone(),
            "host" => self.parts.host.clone(),
            "port" => self.parts.port.clone(),
            "database" => self.parts.path.as_deref().map(|path| path.trim_start_matches('/').into()),
            _ => None,
        };
        let parameter = keys.iter().find_map(|key| self.settings.url_parameter(key));
        let own = || keys.iter().find_map(|key| self.settings.key(key)?.text()).map(String::from);
        match parameter.or(part.filter(|part| !part.is_empty())).or_else(own) {
            Some(text) if is_computed(&text) => Err(only_known_at_run_time(&format!("The {}", keys[0]))),
            text => Ok(text.filter(|text| !text.is_empty())),
        }
    }
}

impl UrlParts {
    fn of(url: &str) -> Result<Self> {
        let decoded = |text: &str| (!text.is_empty()).then(|| percent_decode_str(text).decode_utf8_lossy().into());
        let not_valid = || error!("the URL is not valid. In a password, write / as %2F, ? as %3F and # as %23");
        let (_scheme, rest) = url.split_once(':').ok_or_else(not_valid)?;
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        let Some(address) = address.strip_prefix("//") else {
            return Ok(Self { path: decoded(address), ..Self::default() });
        };
        let (authority, path) = address.split_at(address.find('/').unwrap_or(address.len()));
        // A part of the password would be shown as the host or the database.
        let has_late_login = path.contains('@') || (path.is_empty() && !authority.contains('@') && query.contains('@'));
        if has_late_login && !authority.is_empty() {
            return Err(not_valid());
        }
        let (login, place) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (host, port) = place.rsplit_once(':').filter(|_| !place.ends_with(']')).unwrap_or((place, ""));
        Ok(Self {
            user: decoded(user),
            password: decoded(password),
            host: decoded(host.trim_matches(['[', ']'])),
            port: decoded(port),
            path: decoded(path),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The target with the password after it, or the error.
    fn located(yaml: &str, variables: &[(&str, &str)]) -> String {
        let files = Files::in_memory(&[(DATABASE_YML, yaml.as_bytes())]);
        let variables = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| (*value).into());
        match (Locator { root: Path::new("."), files: &files, variables: &variables }).in_development("primary", true) {
            Ok(ref address @ (Address::Postgres(ref server) | Address::MySql(ref server))) => {
                format!("{} {}", address.target(), server.password.as_deref().unwrap_or("-"))
            }
            Ok(file) => file.target(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn look_ups_and_conditions_are_resolved() {
        let yaml = r##"<% name = ENV["APP"].presence || "shop" %>
default: &default
  adapter: postgresql
  pool: <%= Concurrent.processor_count %>
  <% if ENV["DB_HOST"] %>
  host: <%= ENV["DB_HOST"] %>
  username: <%= ENV.fetch("DB_USER") { "ann" } %>
  password: <%= ENV.fetch("DB_PASSWORD", "open") %>
  <% end %>
development:
  <<: *default
  database: <%= "#{name}_#{Rails.env}" %> <%# a comment %>
production:
  <% if Rails.application.credentials.url %>
  url: <%= ENV.fetch("NOT_SET") %>
  <% end %>
"##;
        assert_eq!(located(yaml, &[]), "postgresql://[local socket]:5432/shop_development -");
        assert_eq!(located(yaml, &[("DB_HOST", "db"), ("APP", "a")]), "postgresql://ann@db:5432/a_development open");
        let of_libpq = [("PGHOST", "/run/pg"), ("PGPORT", "6432"), ("PGUSER", "bob")];
        assert_eq!(located(yaml, &of_libpq), "postgresql://bob@[/run/pg]:6432/shop_development -");
    }

    #[test]
    fn a_port_may_be_made_a_number() {
        let yaml = "development:\n  adapter: postgresql\n  database: a\n  port: <%= ENV.fetch('PORT', 1).to_i %>";
        assert_eq!(located(yaml, &[]), "postgresql://[local socket]:1/a -");
        assert_eq!(located(yaml, &[("PORT", "2")]), "postgresql://[local socket]:2/a -");
    }

    #[test]
    fn database_url_counts_unless_the_entry_has_a_url() {
        let url = [("DATABASE_URL", "mysql2://ann:p%40ss@[::1]:3307/shop?ssl_mode=required")];
        let expected = "mysql://ann@[::1]:3307/shop?sslmode=required p@ss";
        assert_eq!(located("development: { adapter: sqlite3, database: a }", &url), expected);
        assert_eq!(located("", &url), expected);
        assert_eq!(located("development: { url: 'postgres://b@/c?host=/d' }", &url), "postgresql://b@[/d]:5432/c -");
    }

    #[test]
    fn localhost_is_a_socket_to_mysql2() {
        let yaml =
            |adapter| format!("development: {{ primary: {{ adapter: {adapter}, host: localhost, database: a }} }}");
        assert_eq!(located(&yaml("mysql2"), &[]), "mysql://[local socket]:3306/a -");
        assert_eq!(located(&yaml("trilogy"), &[]), "mysql://localhost:3306/a -");
    }

    #[test]
    fn what_only_the_app_knows_is_not_guessed_and_no_message_has_a_password() {
        for (setting, start) in [
            ("password: <%= Rails.application.credentials.db %>", "The password in"),
            ("host: <%= ENV.fetch('NOT_SET') %>", "The host in"),
            ("<% if File.exist?('/.dockerenv') %>\n  host: db\n  <% end %>", "A condition in"),
            ("host: <%= File.basename(Rails.root) %>", "The host in"),
            ("host: <% ENV['H'] ||= 'db' %><%= ENV['H'] %>", "The host in"),
            ("service: reports", "the connection's settings are in a file of the client library's"),
            ("url: postgres://ann:12/SECRET@host/db", "the URL is not valid"),
            ("url: postgres://ann:SECRET?@host/db", "the URL is not valid"),
        ] {
            let message = located(&format!("development:\n  adapter: postgresql\n  database: a\n  {setting}\n"), &[]);
            assert!(message.starts_with(start) && !message.contains("SECRET"), "{message}");
        }
    }
}
