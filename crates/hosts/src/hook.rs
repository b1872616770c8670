//! The hook process. It runs on every prompt, so it parses its own arguments, and exits 0 whatever happens.

use std::ffi::OsString;
use std::io::{Write, stderr, stdin, stdout};
use std::process::ExitCode;
use std::{env, panic, process, slice};

use anyhow::{Context, ensure};
use asf_core::text::one_line;

use crate::{Call, Event, Host, by_name, deadline};

/// Inside the timeout that is installed with the hooks.
const DEADLINE_SECONDS: u32 = 2;
/// Room for a usual reply.
const REPLY_BYTES: usize = 4096;

/// Runs the hook of the host that `args` name. A usage error would exit with 2, which blocks a prompt.
pub fn main(args: &[OsString]) -> ExitCode {
    let host = args.first().filter(|_| args.len() == 1).and_then(|name| by_name(name.to_str()?));
    host.map(run).unwrap_or_else(|| {
        deadline::start(DEADLINE_SECONDS);
        explain(&format!("the one argument has to name a host, and the arguments are {args:?}"));
        ExitCode::SUCCESS
    })
}

pub fn run(host: &'static dyn Host) -> ExitCode {
    deadline::start(DEADLINE_SECONDS);
    panic::set_hook(Box::new(|panic| {
        explain(&panic.to_string());
        process::exit(0)
    }));
    if let Err(reason) = answer(host) {
        explain(&format!("{reason:#}"));
    }
    ExitCode::SUCCESS
}

/// Whether the user has turned the hook off.
pub fn is_disabled() -> bool {
    is_set("ASF_DISABLE")
}

fn answer(host: &dyn Host) -> anyhow::Result<()> {
    // Read even when turned off: a host may report a pipe that closes under it.
    let event = Event::read(stdin().lock())?;
    ensure!(!is_disabled(), "ASF_DISABLE is set");
    let reply = host.respond(&Call::new(host, &event)?)?;
    let items = reply.as_array().map_or(slice::from_ref(&reply), Vec::as_slice);
    let mut lines = Vec::with_capacity(REPLY_BYTES);
    for item in items {
        serde_json::to_writer(&mut lines, item)?;
        lines.push(b'\n');
    }
    stdout().write_all(&lines).context("the reply cannot be written")
}

/// With `ASF_DEBUG=1`, says why the hook adds nothing.
pub fn explain(reason: &str) {
    if is_set("ASF_DEBUG") {
        _ = writeln!(stderr(), "asf: {}", one_line(reason));
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}
