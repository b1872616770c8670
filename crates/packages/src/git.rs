//! Runs the user's own `git`. Nothing is checked out, so no hook, filter or submodule of the repository can run.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use anyhow::{Context, anyhow, bail, ensure};
use asf_hosts::store::config::Remote;

/// These are set when asf runs from a git hook, and would send git to the project's own repository.
const REPOSITORY_VARIABLES: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
];
const SETTINGS: [&str; 3] = ["core.hooksPath=/dev/null", "gc.auto=0", "maintenance.auto=false"];
/// A few kilobytes of nested trees can list billions of files.
pub const MAX_FILES: usize = 200_000;

/// A bare repository that holds one fetch.
pub struct Repository {
    folder: PathBuf,
}

/// One file of a commit.
#[derive(Clone)]
pub struct TreeEntry {
    pub kind: EntryKind,
    pub object: String,
    pub size: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    File,
    Executable,
    Link,
    Submodule,
}

impl Repository {
    pub fn create(folder: &Path) -> anyhow::Result<Self> {
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        let repository = Self { folder: folder.to_owned() };
        repository.run(["init", "--quiet", "--bare", "--template="])?;
        Ok(repository)
    }

    /// Fetches a branch, a tag or a commit, and returns the commit's full id.
    pub fn fetch(&self, url: &OsStr, revision: &str) -> anyhow::Result<String> {
        let fetch = |options: &[&str], refspecs: &[&str]| {
            let leading =
                ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"].iter().chain(options).chain(&["--"]);
            self.run(leading.map(OsString::from).chain([url.to_owned()]).chain(refspecs.iter().map(OsString::from)))
        };
        let commit_of = |name: &str| self.run(["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]);
        match fetch(&["--depth=1"], &[revision]) {
            Ok(_) => commit_of("FETCH_HEAD").map_err(|_| anyhow!("`{revision}` is not a commit")),
            // No server finds an abbreviated id, and some refuse a full one.
            Err(_) if revision.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                fetch(&[], &["+refs/heads/*:refs/fetched/heads/*", "+refs/tags/*:refs/fetched/tags/*"])?;
                commit_of(revision).map_err(|_| anyhow!("the repository has no commit {revision}"))
            }
            Err(error) => Err(error),
        }
    }

    /// Every file of a commit, with its path as git stores it.
    pub fn list(&self, commit: &str) -> anyhow::Result<Vec<(Vec<u8>, TreeEntry)>> {
        self.stream(&["ls-tree", "-r", "-l", "-z", commit], Stdio::null(), |output| {
            let records = output.split(0).take(MAX_FILES + 1);
            let entries = records.map(|record| parse_entry(&record?).context("cannot read git's list of files"));
            let entries = entries.collect::<anyhow::Result<Vec<_>>>()?;
            ensure!(entries.len() <= MAX_FILES, "the repository has more than {MAX_FILES} files");
            Ok(entries)
        })
    }

    /// Calls `on_file` with the key and the stored bytes of each entry.
    pub fn read<Key>(
        &self,
        entries: &[(Key, &TreeEntry)],
        mut on_file: impl FnMut(&Key, &TreeEntry, &mut dyn Read) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let objects: String = entries.iter().flat_map(|(_, entry)| [&entry.object, "\n"]).collect();
        let mut input = tempfile::tempfile_in(&self.folder)?;
        input.write_all(objects.as_bytes())?;
        input.rewind()?;
        self.stream(&["cat-file", "--batch"], input.into(), |output| {
            for (key, entry) in entries {
                let mut header = String::new();
                output.read_line(&mut header)?;
                ensure!(header == format!("{} blob {}\n", entry.object, entry.size), "git lacks {}", entry.object);
                on_file(key, entry, &mut output.take(entry.size))?;
                output.read_exact(&mut [0])?;
            }
            Ok(())
        })
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).env("GIT_ALLOW_PROTOCOL", Remote::allowed_protocols()).arg("--git-dir=.");
        for setting in SETTINGS {
            command.args(["-c", setting]);
        }
        for variable in REPOSITORY_VARIABLES {
            command.env_remove(variable);
        }
        command
    }

    fn run(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> anyhow::Result<String> {
        let output = match self.command().args(arguments).output() {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!("`git` is not on the PATH; install it"),
            output => output.context("cannot run git")?,
        };
        ensure!(output.status.success(), "git says: {}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn stream<T>(
        &self,
        arguments: &[&str],
        input: Stdio,
        read: impl FnOnce(&mut BufReader<ChildStdout>) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let mut git =
            self.command().args(arguments).stdin(input).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        // The pipe closes after this line, which stops git if `read` gave up early.
        let result = read(&mut BufReader::new(git.stdout.take().expect("stdout is piped")));
        let status = git.wait()?;
        ensure!(result.is_err() || status.success(), "`git {}` failed ({status})", arguments[0]);
        result
    }
}

/// `MODE TYPE OBJECT SIZE`, a tab, and the path.
fn parse_entry(record: &[u8]) -> Option<(Vec<u8>, TreeEntry)> {
    let mut halves = record.splitn(2, |&byte| byte == b'\t');
    let mut fields = str::from_utf8(halves.next()?).ok()?.split_whitespace();
    let kind = match fields.next()? {
        "100755" => EntryKind::Executable,
        "120000" => EntryKind::Link,
        "160000" => EntryKind::Submodule,
        _ => EntryKind::File,
    };
    let (object, size) = (fields.nth(1)?.to_owned(), fields.next()?.parse().unwrap_or(0));
    Some((halves.next()?.to_vec(), TreeEntry { kind, object, size }))
}
