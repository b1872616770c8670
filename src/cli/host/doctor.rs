//! `asf doctor`.

use std::io::{Write, stdout};
use std::process::ExitCode;

use asf_core::text::one_line;
use asf_hosts::doctor::{Section, Status, examine};
use asf_hosts::store;
use serde_json::json;

/// Check each installed hook by running it, and say how to fix what is wrong
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  asf doctor\n  asf doctor --json")]
pub struct Args {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let sections = examine(&store::default_index_dir()?)?;
    let is_healthy = sections.iter().flat_map(|section| &section.checks).all(|check| check.status != Status::Problem);
    let mut out = stdout().lock();
    if args.json {
        writeln!(out, "{}", json!({"ok": is_healthy, "sections": sections}))?;
    } else {
        sections.iter().try_for_each(|section| print(&mut out, section))?;
    }
    Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(out: &mut impl Write, section: &Section) -> std::io::Result<()> {
    writeln!(out, "{}", section.name)?;
    for check in &section.checks {
        let status = match check.status {
            Status::Ok => "ok",
            Status::Warning => "warning",
            Status::Problem => "problem",
        };
        writeln!(out, "  {status:8}{}", one_line(&check.message))?;
        check.remedy.iter().try_for_each(|remedy| writeln!(out, "{:10}remedy: {}", "", one_line(remedy)))?;
    }
    Ok(())
}
