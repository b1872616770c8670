//! Measures asf beside its peers in one run. `eval/speed.sh` prepares the input and calls this.

mod hook;
mod peer;
mod samples;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use asf_core::index::Index;
use asf_core::route::{Query, Router, Sensitivity};
use samples::Samples;

const INGEST_RUNS: usize = 7;

fn main() -> Result<()> {
    let args: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    match (args.first().and_then(|mode| mode.to_str()), args.get(1..).unwrap_or_default()) {
        (Some("pool"), [asf, skills, prompts]) => pool(asf, skills, &Prompts::read(prompts)?),
        (Some("routing"), [asf, skills, prompts]) => routing(asf, skills, &Prompts::read(prompts)?),
        (Some("large"), [asf, skills, prompts]) => large(asf, skills, &Prompts::read(prompts)?),
        (Some("texts"), [skills]) => Ok(serde_json::to_writer(std::io::stdout().lock(), &peer::texts(skills)?)?),
        (Some("peak-memory"), [asf]) => hook::report_peak_memory(asf),
        _ => bail!("usage: asf-bench pool|routing|large ASF SKILLS PROMPTS.json"),
    }
}

struct Prompts {
    chat: Vec<String>,
    long: Vec<String>,
}

impl Prompts {
    fn read(path: &Path) -> Result<Self> {
        let mut json: serde_json::Value =
            serde_json::from_slice(&fs::read(path).with_context(|| path.display().to_string())?)?;
        Ok(Self {
            chat: serde_json::from_value(json["chat"].take())?,
            long: serde_json::from_value(json["long"].take())?,
        })
    }
}

fn pool(asf: &Path, skills: &Path, prompts: &Prompts) -> Result<()> {
    let home = tempfile::tempdir()?;
    let texts = peer::texts(skills)?;
    let (mut ours, mut theirs, mut peer) = (Samples::default(), Samples::default(), None);
    for _ in 0..INGEST_RUNS {
        ours.time(|| ingest(asf, skills, home.path()))?;
        peer = Some(theirs.time(|| peer::Tantivy::build(&texts))?);
    }
    let peer = peer.context("no runs")?;
    println!("ingest: asf, whole process from files: {ours}");
    println!("ingest: tantivy, from text in memory:  {theirs}");

    let index = Index::open(home.path().join(".asf"))?;
    let sources: u64 = fs::read_dir(skills)?
        .flatten()
        .filter_map(|skill| fs::metadata(skill.path().join("SKILL.md")).ok())
        .map(|file| file.len())
        .sum();
    println!("size: {} skills, index {} bytes, sources {sources} bytes", index.len(), index.as_bytes().len());

    compare_routing(&Router::new(index), &peer, prompts)?;
    hook::measure(asf, home.path(), &prompts.chat)?;
    hook::measure_start(asf, skills)
}

/// The one part of `pool` that a change to the router needs.
fn routing(asf: &Path, skills: &Path, prompts: &Prompts) -> Result<()> {
    let home = tempfile::tempdir()?;
    ingest(asf, skills, home.path())?;
    let peer = peer::Tantivy::build(&peer::texts(skills)?)?;
    compare_routing(&Router::new(Index::open(home.path().join(".asf"))?), &peer, prompts)
}

fn compare_routing(router: &Router, peer: &peer::Tantivy, prompts: &Prompts) -> Result<()> {
    let all = [&prompts.chat[..], &prompts.long].concat();
    for (name, prompts) in [("chat", &prompts.chat), ("long", &prompts.long), ("all", &all)] {
        let (mut ours, mut theirs) = (Samples::default(), Samples::default());
        for prompt in prompts.iter().cycle().take(prompts.len().max(1000)) {
            ours.time(|| route(router, prompt));
            black_box(theirs.time(|| peer.search(prompt))?);
        }
        println!(
            "route, {name} ({} prompts): asf {ours}; tantivy {theirs}; {:.1}x",
            prompts.len(),
            theirs.median() / ours.median()
        );
    }
    Ok(())
}

fn large(asf: &Path, skills: &Path, prompts: &Prompts) -> Result<()> {
    let home = tempfile::tempdir()?;
    let mut once = Samples::default();
    once.time(|| ingest(asf, skills, home.path()))?;
    let index = Index::open(home.path().join(".asf"))?;
    println!("ingest: {} skills in {:.0} ms, index {} bytes", index.len(), once.median(), index.as_bytes().len());
    let router = Router::new(index);
    for (name, prompts) in [("chat", &prompts.chat), ("long", &prompts.long)] {
        let mut ours = Samples::default();
        prompts.iter().for_each(|prompt| ours.time(|| route(&router, prompt)));
        println!("route, {name}: asf {ours}");
    }
    hook::measure(asf, home.path(), &prompts.chat)
}

fn route(router: &Router, prompt: &str) {
    black_box(router.find(Query::new(prompt).sensitivity(Sensitivity::Normal)));
}

fn ingest(asf: &Path, skills: &Path, home: &Path) -> Result<()> {
    succeed(in_home(asf, home).args(["ingest", "--out", ".asf", "--sources"]).arg(skills))
}

/// A command with a cleared environment and a throwaway home.
fn in_home(program: &Path, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home).current_dir(home).stdin(Stdio::null());
    command
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
