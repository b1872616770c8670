//! The commands that serve the catalog and show it.

mod list;
mod serve;
mod show;

use std::process::ExitCode;

use asf_mcp::view::{Root, View};

use super::catalog_args::CatalogArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    Serve(serve::Args),
    List(list::Args),
    Show(show::Args),
}

/// The flags that choose a catalog and say where its files are.
#[derive(clap::Args)]
struct ViewArgs {
    #[command(flatten)]
    catalog: CatalogArgs,
    /// Report paths as if the sources lay in DIR, as in a container; FROM=TO moves one folder
    #[arg(long, value_name = "DIR|FROM=TO")]
    skills_root: Vec<Root>,
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Serve(args) => serve::run(args),
        Command::List(args) => list::run(args),
        Command::Show(args) => show::run(args),
    }
}

impl ViewArgs {
    fn open(&self) -> anyhow::Result<View> {
        Ok(View::new(self.catalog.routing()?, &self.skills_root))
    }
}
