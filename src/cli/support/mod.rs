//! Completions, the man page, and the commands of the Node tool.

mod completions;
mod man;
mod node_tool;

use std::process::ExitCode;

use clap::Parser;

use super::{Cli, ingest};

/// The end of `asf --help`.
pub const EXAMPLES: &str = "Examples:
  asf install
  asf query \"review this pull request\"
  asf query \"convert a PDF\" --sources ./skills --format openai
  asf doctor";

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
    Man(man::Args),
    #[command(hide = true)]
    Reindex(node_tool::Reindex),
    #[command(hide = true)]
    Pull(node_tool::Pull),
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Completions(args) => completions::run(args),
        Command::Man(args) => man::run(args),
        Command::Reindex(args) => ingest::run(args.ingest),
        Command::Pull(_) => node_tool::pull(),
    }
}

/// Reads the arguments, or exits with help or a usage error.
pub(super) fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| node_tool::with_advice(error).exit())
}
