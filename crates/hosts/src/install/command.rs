//! Where asf's executables are, and the commands that run them.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use asf_core::atomic::{Draft, Durability};
use serde::{Deserialize, Serialize};

const ASF: &str = "asf";
const ASF_HOOK: &str = "asf-hook";

/// The shell that a host runs commands in.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// The start of a command line that runs `program`.
    pub fn call(self, program: &Path) -> String {
        let operator = if self == Self::PowerShell { "& " } else { "" };
        format!("{operator}{}", self.quote(&program.to_string_lossy()))
    }

    /// `text` as one word of a command line.
    pub fn quote(self, text: &str) -> String {
        match self {
            Self::Posix if text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+".contains(c)) => text.to_owned(),
            Self::Posix => format!("'{}'", text.replace('\'', r"'\''")),
            // PowerShell also ends a string at a typographic quote.
            Self::PowerShell => {
                let doubled = |text: String, quote: char| text.replace(quote, &format!("{quote}{quote}"));
                format!("'{}'", "'‘’‚‛".chars().fold(text.to_owned(), doubled))
            }
        }
    }

    /// The process that runs a command line. It is none if this shell is not installed.
    pub fn command(self, line: &str) -> Option<Command> {
        let (program, flags): (_, &[&str]) = match self {
            Self::Posix if cfg!(windows) => (on_path("bash")?, &["-c"]),
            Self::Posix => ("/bin/sh".into(), &["-c"]),
            Self::PowerShell => (on_path("pwsh").or_else(|| on_path("powershell"))?, &["-NoProfile", "-Command"]),
        };
        let mut command = Command::new(program);
        command.args(flags).arg(line);
        Some(command)
    }

    /// Makes a command line succeed whatever happens.
    fn success(self) -> &'static str {
        match self {
            Self::Posix => " || true",
            Self::PowerShell => "; exit 0",
        }
    }
}

/// The command that answers a host's events.
pub struct HookCommand<'a> {
    pub program: &'a Path,
    pub arguments: Vec<&'a str>,
}

impl<'a> HookCommand<'a> {
    /// `asf-hook HOST`, or `asf hook HOST` where there is no `asf-hook`.
    pub fn new(asf: &'a Path, asf_hook: Option<&'a Path>, host: &'a str) -> Self {
        match asf_hook {
            Some(program) => Self { program, arguments: vec![host] },
            None => Self { program: asf, arguments: vec!["hook", host] },
        }
    }

    /// The command line succeeds even if the program is gone, because some hosts would block the prompt.
    pub fn line(&self, shell: Shell) -> String {
        format!("{} {}{}", shell.call(self.program), self.arguments.join(" "), shell.success())
    }
}

/// Whether a hook's command line is one that `asf install` writes, or that an earlier release wrote.
pub fn is_asf_hook(line: &str) -> bool {
    let program = || {
        let line = [Shell::Posix, Shell::PowerShell].iter().find_map(|shell| line.strip_suffix(shell.success()))?;
        let (call, _) = line.rsplit_once(' ').filter(|(_, host)| crate::by_name(host).is_some())?;
        call.rsplit(['/', '\\']).next()
    };
    program().is_some_and(|name| match name.strip_suffix(" hook") {
        Some(name) => name.contains(ASF) || name.contains("agent-skill-finder"),
        None => name.trim_end_matches('\'').trim_end_matches(".exe") == ASF_HOOK,
    })
}

/// The `asf` executable, also when `asf-hook` is the running program. A link to it on the `PATH` is preferred,
/// since a package manager moves the link's target with each upgrade.
pub fn executable() -> io::Result<PathBuf> {
    let mut asf = env::current_exe()?;
    if asf.file_stem().is_some_and(|name| name == ASF_HOOK) {
        asf = sibling(&asf, ASF);
    }
    Ok(on_path(ASF).filter(|found| is_same_file(found, &asf)).unwrap_or(asf))
}

/// The `asf-hook` that came with the executable `asf`, unless that was copied or linked alone.
pub fn hook_executable(asf: &Path) -> Option<PathBuf> {
    let beside_target = sibling(&fs::canonicalize(asf).ok()?, ASF_HOOK);
    Some(sibling(asf, ASF_HOOK)).filter(|hook| is_same_file(hook, &beside_target))
}

/// How a model runs `asf` in `shell`.
pub fn invocation(shell: Shell) -> String {
    match executable() {
        Ok(asf) if on_path(ASF).as_ref() != Some(&asf) => shell.call(&asf),
        _ => ASF.to_owned(),
    }
}

/// Where hooks should find `executable`. That is where it lies, unless it lies in the cache of `npx` or a similar
/// runner. Then it is copied to asf's folder `dir`.
pub fn lasting_place(executable: &Path, dir: &Path) -> PathBuf {
    let is_cache = |name: &str| matches!(name, "_npx" | "dlx" | "archive-v0") || name.starts_with("bunx-");
    let is_cached =
        fs::canonicalize(executable).is_ok_and(|real| real.iter().filter_map(|name| name.to_str()).any(is_cache));
    executable
        .file_name()
        .filter(|_| is_cached)
        .map_or_else(|| executable.to_owned(), |name| dir.join("bin").join(name))
}

/// Replaces `to` by rename, since hooks may be running it.
pub fn copy_executable(from: &Path, to: &Path) -> asf_core::Result<()> {
    let copy = || {
        let mut source = File::open(from)?;
        let write = |file: &mut File| {
            io::copy(&mut source, file)?;
            file.set_permissions(source.metadata()?.permissions())
        };
        Draft::new(to, Durability::Lasting, write)?.commit()
    };
    copy().map_err(asf_core::Error::at(to))
}

/// The program of this name on the `PATH`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH")?).filter(|folder| folder.is_absolute()).collect();
    let candidates =
        folders.iter().flat_map(|folder| endings.iter().map(move |end| folder.join(format!("{name}{end}"))));
    candidates.into_iter().find(|path| path.is_file())
}

/// Whether both paths lead to one file or folder that exists.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}

fn sibling(executable: &Path, name: &str) -> PathBuf {
    executable.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX))
}
