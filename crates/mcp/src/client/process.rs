//! A server's process. Dropping the handle ends it and its children.

use std::io::{self, ErrorKind};
use std::process::Stdio;
use std::time::Duration;

use asf_hosts::mcp::Launch;
use rmcp::transport::child_process::process_wrap::tokio::{self as wrap, ChildWrapper, CommandWrap};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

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

    /// Whether the process itself has ended, whatever its children do.
    pub fn has_exited(&mut self) -> bool {
        self.0.inner_mut().try_wait().is_ok_and(|status| status.is_some())
    }

    /// Waits for a server whose stdin has been closed, then sends SIGTERM, then kills it.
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
    command.env_clear().envs(launch.inherited.iter().cloned());
    command.args(&launch.args).envs(launch.env.iter().cloned()).env(UPSTREAM_MARK, "1");
    // Servers print their settings on stderr, and asf's stderr is a host's log.
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    if let Some(cwd) = &launch.cwd {
        command.current_dir(cwd);
    }
    #[cfg(unix)]
    let group = wrap::ProcessGroup::leader();
    #[cfg(windows)]
    let group = wrap::JobObject;
    CommandWrap::from(command).wrap(group).spawn().map(Process)
}
