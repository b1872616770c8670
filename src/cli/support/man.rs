//! `asf man`.

use std::fs;
use std::io::stdout;
use std::path::PathBuf;
use std::process::ExitCode;

use asf_core::error::Error;
use asf_hosts::store::expand_tilde;
use clap::CommandFactory;

use crate::cli::Cli;

/// Print the man page
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf man | man -l -\n  asf man --out ~/.local/share/man/man1")]
pub struct Args {
    /// Write it into this folder instead, with a page for each command
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let asf = Cli::command().disable_help_subcommand(true);
    match args.out.as_deref().map(expand_tilde) {
        Some(dir) => {
            fs::create_dir_all(&dir).and_then(|()| clap_mangen::generate_to(asf, &dir)).map_err(Error::at(&dir))?
        }
        None => clap_mangen::Man::new(asf).render(&mut stdout().lock())?,
    }
    Ok(ExitCode::SUCCESS)
}
