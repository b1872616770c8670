//! A child process that exchanges JSON lines with asf, within a timeout.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

const TIMEOUT: Duration = Duration::from_secs(15);
/// How long it has to end by itself once its input is closed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

/// The process is ended when this is dropped.
pub struct Child {
    process: process::Child,
    lines: Receiver<String>,
    deadline: Instant,
}

impl Child {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(process.stdout.take().expect("stdout is piped"));
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Ok(Self { process, lines, deadline: Instant::now() + TIMEOUT })
    }

    pub fn send(&mut self, message: &Value) -> Option<()> {
        self.process.stdin.as_mut()?.write_all(format!("{message}\n").as_bytes()).ok()
    }

    /// The next message that `is_wanted` takes, unless the program ends or runs out of time first.
    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        let next = || self.lines.recv_timeout(self.deadline.checked_duration_since(Instant::now())?).ok();
        std::iter::from_fn(next).filter_map(|line| serde_json::from_str(&line).ok()).find(is_wanted)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // A launcher that is killed leaves the real program behind, so it is first asked to stop.
        drop(self.process.stdin.take());
        self.deadline = Instant::now() + EXIT_TIMEOUT;
        self.receive(|_| false);
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
