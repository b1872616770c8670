//! The whole `asf hook` process, interleaved with an empty one.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::samples::Samples;
use crate::{in_home, succeed};

const RUNS: usize = 1000;
const MEMORY_RUNS: usize = 100;
/// Each conversation is this many prompts long.
const TURNS: usize = 10;

pub fn measure(asf: &Path, home: &Path, prompts: &[String]) -> Result<()> {
    succeed(in_home(asf, home).args(["install", "claude"]))?;
    let event = |session: String, name: &str, prompt: &str| {
        json!({"session_id": session, "cwd": home, "hook_event_name": name, "source": "startup", "prompt": prompt})
            .to_string()
    };
    let hook = |event: &str| exchange(in_home(asf, home).args(["hook", "claude"]), event);
    hook(&event("first".to_owned(), "SessionStart", ""))?;

    let (mut empty, mut ours, mut spoken) = (Samples::default(), Samples::default(), 0);
    for (run, prompt) in prompts.iter().cycle().take(RUNS).enumerate() {
        let event = event(format!("session-{}", run / TURNS), "UserPromptSubmit", prompt);
        empty.time(|| exchange(&mut in_home(Path::new("/bin/true"), home), &event))?;
        spoken += usize::from(ours.time(|| hook(&event))?.contains("additionalContext"));
    }
    ensure!(spoken > RUNS / 4, "the hook spoke {spoken} times in {RUNS}, so it is not routing");
    println!(
        "hook: {ours}; empty process {empty}; {:.2}x; spoke on {spoken} of {RUNS}",
        ours.median() / empty.median()
    );

    let mut peak = 0;
    for prompt in prompts.iter().take(MEMORY_RUNS) {
        let event = event("memory".to_owned(), "UserPromptSubmit", prompt);
        let reply = exchange(in_home(&std::env::current_exe()?, home).arg("peak-memory").arg(asf), &event)?;
        peak = peak.max(reply.trim().parse::<u64>()?);
    }
    println!("hook: at most {:.1} MB resident", peak as f64 * 1024.0 / 1e6);
    Ok(())
}

/// Runs in a fresh process, because a child's peak starts from the size of its parent.
pub fn report_peak_memory(asf: &Path) -> Result<()> {
    Command::new(asf).args(["hook", "claude"]).stdout(Stdio::null()).status()?;
    // SAFETY: `rusage` is plain data, which `getrusage` fills in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    println!("{}", usage.ru_maxrss);
    Ok(())
}

fn exchange(command: &mut Command, input: &str) -> Result<String> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    // The empty process may be gone already.
    _ = child.stdin.take().context("stdin is piped")?.write_all(input.as_bytes());
    Ok(String::from_utf8(child.wait_with_output()?.stdout)?)
}
