//! `laranex export`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::destination::{Destination, Inputs};
use super::options::{Input, one_of};
use super::outcome::Outcome;
use super::output;
use crate::build::{Comparisons, Extent};
use crate::document::Document;
use crate::error::{Result, bail};
use crate::query::lookup::Lookup;
use crate::render::{Columns, Diagram, Part, dbml, dictionary, mermaid};
use crate::text::Patterns;

/// Write a diagram or a data dictionary
#[derive(Args)]
#[command(
    after_help = "Examples:\n  laranex export --format mermaid --table orders --depth 1\n  laranex export --format mermaid --columns keys --exclude 'active_storage_*'\n  laranex export --format markdown --output docs/schema.md"
)]
pub(super) struct Export {
    /// What to write
    #[arg(long, value_enum)]
    format: Format,
    /// Draw only this table or model and its neighbours; may be repeated
    #[arg(long, value_name = "NAME")]
    table: Vec<String>,
    /// How many links away a neighbour may be
    #[arg(long, value_name = "N", default_value_t = 1, requires = "table")]
    depth: usize,
    /// Which columns to show; keys are those of primary keys and links
    #[arg(long, value_parser = one_of::<Columns>(), default_value = "all")]
    columns: Columns,
    /// Leave out a model's table, or the tables that match, as in 'active_storage_*'; may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Draw only this database [default: all]
    #[arg(long, value_name = "NAME")]
    database: Option<String>,
    /// Where to write it [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Mermaid,
    Dbml,
    Markdown,
}

impl Export {
    pub(super) fn run(self) -> Result<Outcome> {
        let session = output::keep(self.input.session(Comparisons::default(), output::warning)?);
        let document = &output::keep(session.document(Extent::Facts)?).document;
        let lookup = Lookup::new(document, self.database.as_deref())?;
        let centres = self.table.iter().map(|name| Ok(lookup.table(name)?.table)).collect::<Result<Vec<_>>>()?;
        let database = self.database.as_ref().map(|_| lookup.connections()[0]);
        let excluded: Vec<String> = self.exclude.iter().map(|pattern| table_of_model(&lookup, pattern)).collect();
        let part = Part { centres: &centres, depth: self.depth, excluded: &excluded, database, columns: self.columns };
        warn_of_idle_patterns(document, &excluded);
        let diagram = Diagram::of(document, part);
        if diagram.is_empty() && !self.exclude.is_empty() {
            bail!("--exclude leaves no table to draw");
        }
        let text = match self.format {
            Format::Mermaid => mermaid::render(&diagram)?,
            Format::Dbml if self.columns == Columns::None => {
                bail!("DBML needs the columns of each link; use --columns keys")
            }
            Format::Dbml => dbml::render(&diagram),
            Format::Markdown => dictionary::render(&diagram),
        };
        let inputs = Inputs { files: session.files(), snapshot: self.input.snapshot.as_deref() };
        let destination = Destination::given(self.output.as_deref().unwrap_or(Path::new("-")), &inputs)?;
        destination.write(|out| out.write_all(text.as_bytes()))?;
        document.damage().for_each(|damage| output::warning(&damage.message));
        Ok(Outcome::findings_if(document.damage().next().is_some()))
    }
}

/// Any other pattern stays as it is.
fn table_of_model(lookup: &Lookup, pattern: &str) -> String {
    let found = lookup.find(pattern).filter(|found| found.model.is_some());
    found.and_then(|found| Some(found.connection.name_of(found.table()?).into())).unwrap_or_else(|| pattern.into())
}

fn warn_of_idle_patterns(document: &Document, patterns: &[String]) {
    for pattern in patterns {
        let alone = Patterns::new(std::slice::from_ref(pattern));
        if !document.tables().any(|(connection, table)| Part::excludes(&alone, connection, table)) {
            output::warning(&format!("--exclude {pattern} matches no table"));
        }
    }
}
