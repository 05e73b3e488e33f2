//! The command line: one file a command.

mod build;
mod connect;
mod destination;
mod diff;
mod drift;
mod export;
mod impact;
mod lint;
mod mcp;
mod model;
mod options;
mod outcome;
mod output;
mod packages;
mod path;
mod routes;
mod schema;
mod setup;
mod threads;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::Result;
use outcome::Outcome;

/// Reads a Rails app's schema and models, without Ruby, a boot or a database.
#[derive(Parser)]
#[command(
    name = "laranex",
    version,
    after_help = "\
Examples:
  laranex schema users      one table, with its models and associations
  laranex diff main...      what this branch does to the schema
  laranex setup claude      serve the schema to a coding agent

Exit status: 0 clean, 1 findings, 2 the job could not be done."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Build(build::Build),
    Mcp(mcp::Mcp),
    Schema(schema::Schema),
    Model(model::Model),
    Path(path::Path),
    Impact(impact::Impact),
    Routes(routes::Routes),
    Packages(packages::Packages),
    Diff(diff::Diff),
    Lint(lint::Lint),
    Export(export::Export),
    Setup(setup::Setup),
    Drift(drift::Drift),
    Connect(connect::Connect),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  laranex completions zsh > ~/.zfunc/_laranex")]
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self) -> Result<Outcome> {
        match self {
            Self::Build(command) => command.run(),
            Self::Mcp(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Model(command) => command.run(),
            Self::Path(command) => command.run(),
            Self::Impact(command) => command.run(),
            Self::Routes(command) => command.run(),
            Self::Packages(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Lint(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Setup(command) => command.run(),
            Self::Drift(command) => command.run(),
            Self::Connect(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "laranex", &mut script);
                output::raw(&script).map(|()| Outcome::Clean)
            }
        }
    }
}

/// Runs the command that the process was started with, and gives its exit status.
pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    match command {
        Command::Mcp(_) => threads::start_beside_this_one(),
        _ => threads::start_with_this_one(),
    }
    let outcome = crate::ruby::with_stack(|| command.run()).unwrap_or_else(|error| {
        output::note(&format!("error: {error}"));
        Outcome::Failed
    });
    ExitCode::from(outcome as u8)
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn every_command_has_an_example_and_is_in_the_manual_with_its_flags() {
        let manual = include_str!("../../docs/commands.md");
        for command in Cli::command().get_subcommands() {
            let name = command.get_name();
            assert!(
                command.get_after_help().is_some_and(|help| help.to_string().contains(&format!("laranex {name}"))),
                "{name}"
            );
            assert!(manual.contains(&format!("laranex {name}")), "{name}");
            for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
                assert!(manual.contains(&format!("--{flag}")), "{name} --{flag}");
            }
        }
    }

    #[test]
    fn every_tool_and_rule_is_in_the_manual() {
        let tools = concat!(include_str!("../../docs/mcp.md"), include_str!("../../docs/connections.md"));
        for tool in crate::query::Tool::iter() {
            assert!(
                tool.argument_names(crate::live::Level::Propose)
                    .iter()
                    .chain([&tool.into_str()])
                    .all(|name| tools.contains(&format!("`{name}`"))),
                "{tool}"
            );
        }
        let rules = concat!(include_str!("../../docs/rules.md"), include_str!("../../docs/risks.md"));
        for rule in crate::lint::names().chain(["damaged_dump", "missing_dump", "ignored_dump"].map(String::from)) {
            assert!(rules.contains(&format!("## {rule}\n")), "{rule}");
        }
    }
}
