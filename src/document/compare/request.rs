//! The requests that choose which scopes are compared.

use itertools::Itertools;

use crate::document::{Document, Scope};
use crate::error::{Error, Result, bail, error};

/// In a target, stands for every database or every schema.
const EVERY: &str = "*";

/// `BASELINE=TARGET`, each side a database or `DATABASE:SCHEMA`. The target's database or schema may be `*`.
#[derive(Debug, Clone)]
pub(crate) struct Request {
    baseline: String,
    target: String,
}

impl std::str::FromStr for Request {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_scope = |side: &str| !side.is_empty() && !side.ends_with(':');
        match text.split_once('=') {
            Some((baseline, target)) if is_scope(baseline) && is_scope(target) => {
                Ok(Self { baseline: baseline.into(), target: target.into() })
            }
            _ => bail!("write BASELINE=TARGET, such as primary=shard_two or primary:template=primary:*"),
        }
    }
}

impl Request {
    /// The baseline with each target that the request stands for.
    pub(crate) fn expand(&self, document: &Document) -> Result<Vec<(Scope, Scope)>> {
        self.pairs(document).map_err(|problem| error!("--compare {}={}: {problem}", self.baseline, self.target))
    }

    fn pairs(&self, document: &Document) -> Result<Vec<(Scope, Scope)>> {
        let baseline = find_scope(document, &self.baseline)?;
        let mut targets = self.targets(document)?;
        let baseline_in_full = with_default_schema(document, &baseline);
        targets.retain(|target| with_default_schema(document, target) != baseline_in_full);
        if targets.is_empty() {
            bail!("the target matches nothing but the baseline itself");
        }
        Ok(targets.into_iter().map(|target| (baseline.clone(), target)).collect())
    }

    fn targets(&self, document: &Document) -> Result<Vec<Scope>> {
        if self.target == EVERY {
            let ids = document.connections.iter().map(|connection| connection.id.clone());
            return Ok(ids.map(|connection| Scope { connection, schema: None }).collect());
        }
        let target = find_scope(document, &self.target)?;
        if target.schema.as_deref() != Some(EVERY) {
            return Ok(vec![target]);
        }
        let in_schema = |schema: &String| Scope { connection: target.connection.clone(), schema: Some(schema.clone()) };
        Ok(schemas(document, &target).iter().map(in_schema).collect())
    }
}

fn find_scope(document: &Document, label: &str) -> Result<Scope> {
    let Some(scope) = document.scope_named(label) else {
        let names = document.connections.iter().map(|connection| &connection.name).join(", ");
        bail!("{label} names no database; there are: {names}");
    };
    let known = schemas(document, &scope);
    if scope.schema.as_ref().is_some_and(|schema| schema != EVERY && !known.contains(schema)) {
        bail!("{label} names no schema; there are: {}", known.join(", "));
    }
    Ok(scope)
}

fn schemas<'a>(document: &'a Document, scope: &Scope) -> &'a [String] {
    document.connection_of(scope).and_then(|connection| connection.listed_schemas()).unwrap_or_default()
}

/// `primary` and `primary:public` are one scope.
fn with_default_schema(document: &Document, scope: &Scope) -> Scope {
    let default = || document.connection_of(scope)?.default_schema.clone();
    Scope { connection: scope.connection.clone(), schema: scope.schema.clone().or_else(default) }
}
