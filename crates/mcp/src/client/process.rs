//! A server's process, which ends with its handle and takes its own children along.

use std::io::{self, ErrorKind};
use std::process::Stdio;
use std::time::Duration;
use std::{env, ffi::OsStr};

use rmcp::transport::child_process::process_wrap::tokio::{self as wrap, ChildWrapper, CommandWrap};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::config::Launch;
use super::variables::FORWARDED;

/// Set for every server that asf starts, so that a gateway behind a wrapper script can refuse to nest.
pub const UPSTREAM_MARK: &str = "ASF_IS_UPSTREAM";

/// Clients give asf about two seconds to end, and its servers have to end within them.
const GRACE: Duration = Duration::from_millis(600);

pub struct Process(Box<dyn ChildWrapper>);

impl Process {
    pub fn spawn(launch: &Launch) -> io::Result<(Self, (ChildStdout, ChildStdin))> {
        let mut process = match spawn(&launch.command, launch) {
            // `npx` and its like are batch files, which only a shell finds without their extension.
            Err(error) if cfg!(windows) && error.kind() == ErrorKind::NotFound => {
                spawn(&format!("{}.cmd", launch.command), launch)?
            }
            spawned => spawned?,
        };
        let pipes = process.0.stdout().take().zip(process.0.stdin().take()).expect("both are piped");
        Ok((process, pipes))
    }

    /// Ends a server whose stdin has been closed, as politely as time allows.
    pub async fn end(mut self) {
        if timeout(GRACE, self.0.wait()).await.is_err() {
            #[cfg(unix)]
            if self.0.signal(libc::SIGTERM).is_ok() {
                _ = timeout(GRACE, self.0.wait()).await;
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.start_kill();
    }
}

fn spawn(program: &str, launch: &Launch) -> io::Result<Process> {
    let mut command = Command::new(program);
    let is_for_asf = |name: &OsStr| name == "ASF_TOKEN" || name.to_string_lossy().starts_with(FORWARDED);
    command.env_clear().envs(env::vars_os().filter(|(name, _)| !is_for_asf(name)));
    command.args(&launch.args).envs(launch.env.iter().cloned()).env(UPSTREAM_MARK, "1");
    // Servers print their settings on stderr, and asf's stderr is a host's log.
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    if let Some(cwd) = &launch.cwd {
        command.current_dir(cwd);
    }
    #[cfg(unix)]
    let family = wrap::ProcessGroup::leader();
    #[cfg(windows)]
    let family = wrap::JobObject;
    CommandWrap::from(command).wrap(family).spawn().map(Process)
}
