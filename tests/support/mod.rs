//! Drives the real executable with a cleared environment and a throwaway home.

// Each test binary uses its own part of this module.
#![allow(dead_code)]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const ASF: &str = env!("CARGO_BIN_EXE_asf");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// A home folder, which is also the working directory.
pub struct Home(TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// Writes `folder/SKILL.md` with these frontmatter lines and this body.
    pub fn skill(&self, folder: &str, frontmatter: &str, body: &str) -> &Self {
        self.write(&format!("{folder}/SKILL.md"), format!("---\n{frontmatter}\n---\n{body}\n"))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(ASF);
        command
            .args(args)
            .current_dir(self.root())
            .env_clear()
            .env("HOME", self.root())
            .env("USERPROFILE", self.root());
        command
    }

    pub fn asf(&self, args: &[&str]) -> Run {
        self.asf_with_input(args, "")
    }

    pub fn asf_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        run(&mut self.command(args), input.as_ref())
    }
}

pub fn run(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The child may rightly exit without reading.
        scope.spawn(move || _ = stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} on stdout: {self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} on stderr: {self:#?}");
        self
    }
}

/// The ids of an answer's `ranking`, `bundle` or `plan`.
pub fn ids<'a>(answer: &'a Value, key: &str) -> Vec<&'a str> {
    answer[key].as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap()).collect()
}
