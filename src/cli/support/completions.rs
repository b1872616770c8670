//! `asf completions`.

use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::cli::Cli;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  asf completions bash > ~/.local/share/bash-completion/completions/asf
  asf completions zsh > ~/.zfunc/_asf
  asf completions fish > ~/.config/fish/completions/asf.fish")]
pub struct Args {
    /// The shell that will load it
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator would offer hidden commands too, and panic on a closed pipe.
    let whole = Cli::command();
    let visible = whole.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut asf =
        Command::new("asf").version(env!("CARGO_PKG_VERSION")).args(whole.get_arguments()).subcommands(visible);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut asf, "asf", &mut script);
    stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
