//! `asf schema`.

use std::io::{Write, stdout};
use std::process::ExitCode;

use asf_core::catalog::Manifest;

/// Print the JSON Schema of a manifest
#[derive(clap::Args)]
#[command(after_help = "Example:\n  asf schema > manifest.schema.json")]
pub struct Args;

pub fn run(Args: Args) -> anyhow::Result<ExitCode> {
    writeln!(stdout(), "{:#}", schemars::schema_for!(Manifest).as_value())?;
    Ok(ExitCode::SUCCESS)
}
