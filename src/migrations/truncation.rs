//! `TRUNCATE`: which tables it empties, and whether the server allows it.

use indexmap::IndexSet;

use super::failures;
use super::migrator::{Manner, Migrator};
use super::risks::Emptied;
use super::step::{Effect, Step, Truncation};
use super::subject::Subject;
use crate::catalog::{Catalog, Position};
use crate::dump::statements::Context;
use crate::sql::{self, Dialect, Name};

pub(super) struct Truncate {
    pub tables: Vec<Name>,
    pub cascade: bool,
}

impl Truncate {
    /// Nothing for other SQL, and for the form with `ONLY`.
    pub(super) fn parse(statement: &str, dialect: Dialect) -> Option<Self> {
        let read = sql::read(statement, dialect, |cursor| {
            cursor.expect("TRUNCATE")?;
            cursor.eat("TABLE");
            let list = cursor.until(|ahead| ahead.at_any(&["RESTART", "CONTINUE", "CASCADE", "RESTRICT"]));
            let names = list.items().map(|mut item| item.name().and_then(|name| item.finish().map(|()| name)));
            let tables = names.collect::<Result<_, _>>()?;
            cursor.eat_any(&["RESTART IDENTITY", "CONTINUE IDENTITY"]);
            Ok(Self { tables, cascade: cursor.eat_any(&["CASCADE", "RESTRICT"]) == Some("CASCADE") })
        });
        read.ok()
    }

    /// `CASCADE` adds each table with a foreign key to one that is truncated, whatever the key's `ON DELETE`.
    fn on(&self, catalog: &Catalog) -> Truncation {
        let mut tables: IndexSet<Name> = self.tables.iter().map(|name| catalog.full_name(name)).collect();
        let named = tables.len();
        let mut next = 0;
        while let Some(table) = tables.get_index(next).filter(|_| self.cascade).cloned() {
            tables.extend(catalog.keys_to(&table).map(|(referrer, _)| referrer.name.clone()));
            next += 1;
        }
        let cascaded = tables.split_off(named).into_iter().collect();
        Truncation { named: tables.into_iter().collect(), cascaded }
    }
}

impl Migrator {
    pub(super) fn truncate(&mut self, statement: &Truncate, at: &Position, context: &Context, manner: Manner) {
        let truncation = statement.on(&self.catalog);
        if let Some(failure) = failures::of_truncation(context, &self.catalog, &truncation) {
            return self.raise_on(&truncation.named, &failure, at, context, manner);
        }
        let subject = Subject { owner: truncation.named.first().cloned(), parts: Vec::new() };
        let step = Step { at: at.clone(), effect: Effect::Truncate(truncation.clone()) };
        self.judge(&step, &[], &subject, context, manner);
        self.steps.push(step);
        truncation.tables().for_each(|table| self.empty(table, Emptied::Truncated, manner));
    }
}
