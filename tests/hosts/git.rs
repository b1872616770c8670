//! Local git repositories, and users who reach them by URL.

use std::path::Path;
use std::process::Command;

use crate::support::{Home, run};
use crate::user::User;

/// Git's `insteadOf` sends this to the [`Server`]'s folder, so that no config holds a path of this machine.
const BASE: &str = "https://git.example/";

/// A folder of repositories.
pub struct Server {
    pub home: Home,
}

pub fn url(repository: &str) -> String {
    format!("{BASE}{repository}")
}

#[track_caller]
pub fn git(folder: &Path, args: &[&str]) -> String {
    let mut command = Command::new("git");
    command.current_dir(folder).env_clear().env("PATH", path()).env("GIT_CONFIG_NOSYSTEM", "1");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"]);
    run(command.args(args), b"").exits(0).stdout.trim().to_owned()
}

/// Commits everything in `folder`, which becomes a repository if it is none, and returns the commit.
pub fn commit(folder: &Path) -> String {
    git(folder, &["init", "--quiet"]);
    git(folder, &["add", "--all"]);
    git(folder, &["commit", "--quiet", "--allow-empty", "--message=Change"]);
    git(folder, &["rev-parse", "HEAD"])
}

fn path() -> String {
    std::env::var("PATH").unwrap()
}

impl Server {
    pub fn new() -> Self {
        Self { home: Home::new() }
    }

    /// Writes a skill whose folder is `repository/.../name`. `keys` are more lines of its frontmatter.
    pub fn skill(&self, folder: &str, description: &str, keys: &str) -> &Self {
        let name = folder.rsplit('/').next().unwrap();
        self.home.skill(folder, &format!("name: {name}\ndescription: {description}\n{keys}"), "Steps.");
        self
    }

    pub fn commit(&self, repository: &str) -> String {
        commit(&self.home.path(repository))
    }

    /// A user with an empty home, who has git and can reach this server.
    pub fn user(&self) -> User {
        let mut user = User::new();
        user.write(".gitconfig", format!("[url \"file://{}/\"]\ninsteadOf = {BASE}\n", self.home.root().display()));
        user.env.extend([("PATH", path()), ("GIT_CONFIG_NOSYSTEM", "1".to_owned())]);
        user
    }
}
