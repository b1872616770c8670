//! Arguments and printing. Each command has a module with its `Args` and its `run`.

mod audit;
mod catalog_args;
mod eval;
mod host;
mod indexing;
mod ingest;
mod live;
mod mcp;
mod print;
mod query;
mod render;
mod schema;
mod support;
mod team;
mod why;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Hands an AI coding CLI the few installed skills that fit each prompt.
#[derive(Parser)]
#[command(name = "asf", version, arg_required_else_help = true, max_term_width = 100, after_help = support::EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Ingest(ingest::Args),
    Query(query::Args),
    Why(why::Args),
    #[command(flatten)]
    Host(host::Command),
    #[command(flatten)]
    Team(team::Command),
    #[command(flatten)]
    Mcp(mcp::Command),
    #[command(flatten)]
    Audit(audit::Command),
    Eval(eval::Args),
    Schema(schema::Args),
    #[command(flatten)]
    Support(support::Command),
}

/// The whole executable.
pub fn main() -> ExitCode {
    // clap exits with 2 on a usage error, which a host reads as "block this prompt".
    if let [command, args @ ..] = &std::env::args_os().skip(1).collect::<Vec<_>>()[..]
        && command == "hook"
        && args.last().is_none_or(|last| last != "--help" && last != "-h")
    {
        return asf_hosts::hook::main(args);
    }
    let outcome = match support::parse().command {
        Command::Ingest(args) => ingest::run(args),
        Command::Query(args) => query::run(args),
        Command::Why(args) => why::run(args),
        Command::Host(command) => host::run(command),
        Command::Team(command) => team::run(command),
        Command::Mcp(command) => mcp::run(command),
        Command::Audit(command) => audit::run(command),
        Command::Eval(args) => eval::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Support(command) => support::run(command),
    };
    outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        print::message(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}
