//! The whole `asf-hook` process, interleaved with an empty one.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::samples::Samples;
use crate::{in_home, succeed};

const RUNS: usize = 1000;
const START_RUNS: usize = 200;
const MEMORY_RUNS: usize = 100;
/// Each conversation is this many prompts long.
const TURNS: usize = 10;
const TRANSCRIPT_BYTES: usize = 5 << 20;
const START_SKILLS: usize = 300;
const PAST_TRANSCRIPTS: usize = 1000;
const PAST_TRANSCRIPT_BYTES: usize = 50 << 10;

/// A home with asf installed in Claude Code, and a project in it.
struct Host<'a> {
    hook: PathBuf,
    home: &'a Path,
    project: PathBuf,
    transcripts: PathBuf,
}

impl<'a> Host<'a> {
    fn install(asf: &Path, home: &'a Path) -> Result<Self> {
        succeed(in_home(asf, home).args(["install", "claude"]))?;
        let project = home.join("app");
        let transcripts = project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let transcripts = home.join(".claude/projects").join(transcripts);
        fs::create_dir_all(project.join(".git"))?;
        fs::create_dir_all(&transcripts)?;
        fs::write(project.join("package.json"), json!({"dependencies": {"next": "15", "react": "19"}}).to_string())?;
        Ok(Self { hook: asf.with_file_name("asf-hook"), home, project, transcripts })
    }

    /// Writes a conversation that loads a skill and then reads files.
    fn write_transcript(&self, name: &str, bytes: usize, skill: &str) -> Result<()> {
        let row = |role: &str, block: Value| {
            format!("{}\n", json!({"type": role, "message": {"role": role, "content": [block]}}))
        };
        let load = row("assistant", json!({"type": "tool_use", "name": "Skill", "input": {"skill": skill}}));
        let turn = row("user", json!({"type": "tool_result", "content": "let total = 0;\n".repeat(200)}))
            + &row("assistant", json!({"type": "text", "text": "That part is done. Shall I go on?"}));
        Ok(fs::write(self.transcripts.join(name).with_extension("jsonl"), load + &turn.repeat(bytes / turn.len()))?)
    }

    fn event(&self, session: &str, name: &str, mut fields: Value) -> String {
        fields["session_id"] = session.into();
        fields["hook_event_name"] = name.into();
        fields["cwd"] = json!(self.project);
        fields["transcript_path"] = json!(self.transcripts.join("current.jsonl"));
        fields.to_string()
    }

    fn start(&self, session: &str) -> String {
        self.event(session, "SessionStart", json!({"source": "startup"}))
    }

    fn send(&self, event: &str) -> Result<String> {
        exchange(in_home(&self.hook, self.home).arg("claude").env("CLAUDE_PROJECT_DIR", &self.project), event)
    }

    /// Prints the times, and gives how many replies added context.
    fn compare(&self, what: &str, events: impl Iterator<Item = String>) -> Result<usize> {
        let (mut empty, mut ours, mut answered) = (Samples::default(), Samples::default(), 0);
        for event in events {
            empty.time(|| exchange(&mut in_home(Path::new("/bin/true"), self.home), &event))?;
            answered += usize::from(ours.time(|| self.send(&event))?.contains("additionalContext"));
        }
        println!("{what}: {ours}; empty process {empty}; {:.2}x; answered {answered}", ours.median() / empty.median());
        Ok(answered)
    }
}

/// Prompts and actions in long conversations, over the catalog that `home` has ingested.
pub fn measure(asf: &Path, home: &Path, prompts: &[String]) -> Result<()> {
    let host = Host::install(asf, home)?;
    host.write_transcript("current", TRANSCRIPT_BYTES, "none")?;
    let session = |run: usize| format!("session-{}", run / TURNS);
    (0..RUNS).step_by(TURNS).try_for_each(|run| host.send(&host.start(&session(run))).map(drop))?;
    let prompt =
        |(run, prompt): (usize, &String)| host.event(&session(run), "UserPromptSubmit", json!({"prompt": prompt}));
    let answered = host.compare("hook, a prompt", prompts.iter().cycle().take(RUNS).enumerate().map(prompt))?;
    ensure!(answered > RUNS / 4, "the hook answered {answered} of {RUNS} prompts, so it is not routing");

    let read = json!({"tool_name": "Read", "tool_input": {"file_path": host.project.join("src/index.ts")}});
    let stage = json!({"tool_name": "Bash", "tool_input": {"command": "git add -A"}});
    let action = |run: usize| host.event(&session(run), "PreToolUse", [&read, &stage][run % 2].clone());
    host.compare("hook, an action", (0..RUNS).map(action))?;

    let mut peak = 0;
    for event in prompts.iter().take(MEMORY_RUNS).enumerate().map(prompt) {
        let reply = exchange(in_home(&std::env::current_exe()?, home).arg("peak-memory").arg(&host.hook), &event)?;
        peak = peak.max(reply.trim().parse::<u64>()?);
    }
    println!("hook: at most {:.1} MB resident", peak as f64 * 1024.0 / 1e6);
    Ok(())
}

/// A conversation's start when nothing has changed since the last one.
pub fn measure_start(asf: &Path, skills: &Path) -> Result<()> {
    let home = tempfile::tempdir()?;
    let mut ids: Vec<_> = fs::read_dir(skills)?.flatten().map(|entry| entry.file_name()).collect();
    ids.sort();
    ids.truncate(START_SKILLS);
    for id in &ids {
        let folder = home.path().join(".claude/skills").join(id);
        fs::create_dir_all(&folder)?;
        fs::copy(skills.join(id).join("SKILL.md"), folder.join("SKILL.md"))?;
    }
    let host = Host::install(asf, home.path())?;
    for (number, id) in (0..PAST_TRANSCRIPTS).zip(ids.iter().cycle()) {
        host.write_transcript(&format!("past-{number}"), PAST_TRANSCRIPT_BYTES, &id.to_string_lossy())?;
    }
    // Files that were written a moment ago are not trusted to be unchanged.
    std::thread::sleep(std::time::Duration::from_secs(3));
    host.send(&host.start("first"))?;
    host.compare("hook, a warm start", (0..START_RUNS).map(|run| host.start(&format!("session-{run}")))).map(drop)
}

/// Runs in a fresh process, because a child's peak starts from the size of its parent.
pub fn report_peak_memory(hook: &Path) -> Result<()> {
    Command::new(hook).arg("claude").stdout(Stdio::null()).status()?;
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
