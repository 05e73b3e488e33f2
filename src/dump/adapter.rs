//! Which database a dump is of: what the configuration declares, against what the dump's own text shows.

use crate::app::Adapter;
use crate::sql::{Dialect, Engine};

/// How much of a `structure.sql` is searched for signs.
const OPENING_BYTES: usize = 16 * 1024;

/// What a dump shows of the database that wrote it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Signs {
    /// The file loads on no other database.
    pub proof: Option<Engine>,
    /// Something that, of Rails' own adapters, only one dumps.
    pub strong: Option<Engine>,
    /// Something that one of them has, and that gems give to other adapters too.
    pub weak: Option<Engine>,
}

impl Signs {
    pub(super) fn engine(self, adapter: Adapter) -> Option<Engine> {
        let shown = self.proof.or(self.strong);
        let engine = match adapter {
            // The signs only tell Rails' own adapters apart. SQL Server's dumps `create_schema` too.
            Adapter::Declared(engine) | Adapter::Likely(engine) if Dialect::of(Some(engine)) == Dialect::Unknown => {
                engine
            }
            Adapter::Declared(engine) => self.proof.unwrap_or(engine),
            Adapter::Likely(engine) => shown.unwrap_or(engine),
            Adapter::Unknown => shown?,
            Adapter::Unstated => shown.or(self.weak)?,
        };
        // One adapter serves both, so either side may be the one that knows.
        let says_mariadb = adapter.engine() == Some(Engine::MariaDb) || shown == Some(Engine::MariaDb);
        Some(if engine == Engine::MySql && says_mariadb { Engine::MariaDb } else { engine })
    }
}

pub(super) fn of_sql(text: &str, adapter: Adapter) -> Option<Engine> {
    const STRONG: &[(Engine, &[&str])] = &[
        (Engine::MySql, &["/*!4", "/*m!", ") engine=", "auto_increment"]),
        (
            Engine::Postgres,
            &["set statement_timeout", "set client_encoding", "search_path", "create extension", " public."],
        ),
        (Engine::Sqlite, &[" autoincrement", "sqlite_sequence", "create virtual table", "without rowid"]),
    ];
    const WEAK: &[(Engine, &[&str])] = &[
        (Engine::MySql, &["create table `"]),
        (Engine::Postgres, &["character varying", "serial", "::"]),
        (Engine::Sqlite, &["create table \"", "create table if not exists \""]),
    ];
    let opening = text[..text.floor_char_boundary(OPENING_BYTES)].to_ascii_lowercase();
    let signs = Signs {
        proof: opening.lines().find_map(dump_tool),
        strong: earliest(&opening, STRONG),
        weak: earliest(&opening, WEAK),
    };
    let is_mariadb = ["/*m!", "mariadb dump", "_uca1400"].iter().any(|sign| opening.contains(sign));
    signs.engine(adapter).map(|engine| if engine == Engine::MySql && is_mariadb { Engine::MariaDb } else { engine })
}

/// The database whose dump tool alone writes a line like this.
fn dump_tool(line: &str) -> Option<Engine> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    if starts_with(&["/*!4", "/*m!", ") engine="]) {
        Some(Engine::MySql)
    } else if starts_with(&["set statement_timeout", "set client_encoding", "create extension "]) {
        Some(Engine::Postgres)
    } else if starts_with(&["create table "]) && line.contains(" integer primary key autoincrement") {
        Some(Engine::Sqlite)
    } else {
        None
    }
}

fn earliest(text: &str, signs: &[(Engine, &[&str])]) -> Option<Engine> {
    let found =
        signs.iter().flat_map(|(engine, signs)| signs.iter().filter_map(|sign| Some((text.find(sign)?, *engine))));
    found.min_by_key(|(at, _)| *at).map(|(_, engine)| engine)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_in_a_name_does_not_overrule_a_declared_adapter() {
        let dump = "CREATE TABLE settings (auto_increment boolean);";
        assert_eq!(of_sql(dump, Adapter::Declared(Engine::Postgres)), Some(Engine::Postgres));
    }

    #[test]
    fn a_dump_tools_own_header_does() {
        assert_eq!(of_sql("SET statement_timeout = 0;", Adapter::Declared(Engine::MySql)), Some(Engine::Postgres));
    }

    #[test]
    fn a_weak_sign_counts_only_where_no_adapter_is_named() {
        let signs = Signs { weak: Some(Engine::MySql), ..Signs::default() };
        assert_eq!(signs.engine(Adapter::Unstated), Some(Engine::MySql));
        assert_eq!(signs.engine(Adapter::Unknown), None);
    }
}
