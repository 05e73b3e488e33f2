//! `laranex export`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::destination::{Destination, Inputs};
use super::options::Input;
use super::outcome::Outcome;
use super::output;
use crate::build::{Comparisons, Extent};
use crate::error::Result;
use crate::query::lookup::Lookup;
use crate::render::{Diagram, dbml, dictionary, mermaid};

/// Write a diagram or a data dictionary
#[derive(Args)]
#[command(
    after_help = "Examples:\n  laranex export --format mermaid --table orders --depth 1\n  laranex export --format markdown --output docs/schema.md"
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
        let lookup = Lookup::new(document, None)?;
        let centres = self.table.iter().map(|name| Ok(lookup.table(name)?.table)).collect::<Result<Vec<_>>>()?;
        let diagram = Diagram::around(document, &centres, self.depth);
        let text = match self.format {
            Format::Mermaid => mermaid::render(&diagram)?,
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
